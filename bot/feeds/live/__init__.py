"""Real services as feeds. An adapter reports in its source's own words, and `hub` turns that into events."""
