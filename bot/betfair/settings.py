"""The config's `[betfair]`. The secrets are BETFAIR_APP_KEY, BETFAIR_USERNAME and BETFAIR_PASSWORD."""

from typing import Annotated

from msgspec import Meta, Struct

from bot.feeds.live.settings import Seconds

SECRETS = ("BETFAIR_APP_KEY", "BETFAIR_USERNAME", "BETFAIR_PASSWORD")

Https = Annotated[str, Meta(pattern=r"^https://[^\s?#@]+$")]


class Betfair(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    certificate: str = ""  # a PEM file, from the home. Without one, the login is by password alone
    certificate_key: str = ""  # if it is not in the same file
    competitions: tuple[str, ...] = ()  # by Betfair's name or id; empty for all
    hours_ahead: Annotated[float, Meta(gt=0, le=8760)] = 48.0
    max_markets: Annotated[int, Meta(ge=1, le=10_000)] = 200  # what a key may follow, unless Betfair has raised it
    min_stake: Annotated[float, Meta(ge=0, le=1e6)] = 0.0  # 0 for the usual one in the account's currency

    catalogue_seconds: Seconds = 240.0
    keep_alive_seconds: Seconds = 600.0  # a session in Italy or Spain lasts 20 minutes
    timeout_seconds: Seconds = 15.0
    late_order_seconds: Seconds = 20.0  # Betfair may take 5 to give up on an order, and 15 more to show it

    login_url: Https = "https://identitysso.betfair.com/api"
    certificate_login_url: Https = "https://identitysso-cert.betfair.com/api"
    api_url: Https = "https://api.betfair.com/exchange"
    stream_host: str = "stream-api.betfair.com"
    stream_port: Annotated[int, Meta(ge=1, le=65535)] = 443
    trusted_certificates: str = ""  # a PEM file, in place of the system's
