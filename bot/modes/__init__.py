"""Each way of running the bot, as a choice of clock, feed, venue and ledger."""
