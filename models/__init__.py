"""Who will win? Matches, player state, forecasters and their evaluation. No money, network or database."""
