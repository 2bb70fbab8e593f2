"""Pereverzeva's networks, which learn an embedding of each team from results alone."""
