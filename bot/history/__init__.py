"""Reading users' history files into one store of matches, competitors and prices."""
