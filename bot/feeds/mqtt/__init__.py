"""Quotes and results in from users' own collectors, and forecasts, bets and settlements out."""
