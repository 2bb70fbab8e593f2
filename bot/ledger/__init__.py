"""The append-only, double-entry record of all money, and of the reasoning behind each bet."""
