"""Soccer and ice hockey: a home side, an away side, and goals."""
