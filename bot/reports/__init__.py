"""What the ledger and the forecasts add up to."""
