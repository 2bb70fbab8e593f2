"""Tennis history: results and odds files, and how they become one list of matches."""
