"""What to bet, and how much? Prices, the blend, Kelly, risk controls and settlement. No network or database."""
