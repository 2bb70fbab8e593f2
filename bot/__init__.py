"""Running the bot: the core, history, feeds, venues, the ledger, reports and the command line."""
