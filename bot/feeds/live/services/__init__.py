"""One adapter for each service, named as its table in the config is."""
