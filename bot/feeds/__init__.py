"""Sources of events. A feed is an async iterator, in the order that things became known."""
