"""Betfair Exchange: its stream, live or recorded, and its orders."""
