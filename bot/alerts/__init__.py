"""Telling the user what happens as it happens."""
