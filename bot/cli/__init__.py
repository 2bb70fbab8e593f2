"""The `fairline` command. Each command imports its heavy libraries itself, so that start-up stays quick."""
