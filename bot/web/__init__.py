"""The dashboard: a few JSON views of the bot, and the static page that draws them."""
