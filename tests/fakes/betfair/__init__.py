"""Betfair on loopback, over TLS, with its limits and errors. It runs in the caller's loop; the bot may run anywhere.

async with FakeBetfair(folder) as betfair:
    market = betfair.list_market("Ann Roe", "Bea Poe", starts_at)
    betfair.offer(market, {"Ann Roe": (2.1, 2.12), "Bea Poe": (1.89, 1.91)})
    ...  # run a bot with `betfair.toml()` in its config and `SECRETS` in its environment
    betfair.close(market, winner="Ann Roe")
"""

from tests.fakes.betfair.server import SECRETS, FakeBetfair

__all__ = ["SECRETS", "FakeBetfair"]
