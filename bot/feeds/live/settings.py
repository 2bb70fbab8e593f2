"""The config's `[feeds]`. A feed runs if it has a table there, even an empty one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from bot.feeds.live.adapter import Adapter

Seconds = Annotated[float, Meta(gt=0, le=86400)]
Url = Annotated[str, Meta(pattern=r"^https?://[^\s?#@]+$")]  # with no room for a key or password


class Service(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    timeout_seconds: Seconds = 20.0
    poll_seconds: Seconds = 120.0


class OddsApi(Service, frozen=True, kw_only=True):
    """Its key is the secret ODDS_API_KEY."""

    url: Url = "https://api.the-odds-api.com"
    regions: Annotated[tuple[str, ...], Meta(min_length=1)] = ("eu",)
    bookmakers: tuple[str, ...] = ()  # in place of regions
    leagues: tuple[str, ...] = ("E0",)  # soccer's, by code or by the service's own key
    monthly_credits: Annotated[int, Meta(ge=1)] = 500
    poll_seconds: Seconds = 60.0  # in the last hour before a start, if the credits allow
    scores: bool = True


class Kalshi(Service, frozen=True, kw_only=True):
    url: Url = "https://external-api.kalshi.com/trade-api/v2"
    leagues: tuple[str, ...] = ("E0",)
    poll_seconds: Seconds = 30.0


class Polymarket(Service, frozen=True, kw_only=True):
    url: Url = "https://gamma-api.polymarket.com"
    books_url: Url = "https://clob.polymarket.com"
    leagues: tuple[str, ...] = ("E0",)
    poll_seconds: Seconds = 30.0


class ApiTennis(Service, frozen=True, kw_only=True):
    """Its key is the secret API_TENNIS_KEY."""

    url: Url = "https://api.api-tennis.com/tennis"


class FootballData(Service, frozen=True, kw_only=True):
    """Its key is the secret FOOTBALL_DATA_KEY."""

    url: Url = "https://api.football-data.org/v4"
    leagues: tuple[str, ...] = ("E0",)
    poll_seconds: Seconds = 300.0
    calls_a_minute: Annotated[float, Meta(gt=0)] = 10.0


class Nhl(Service, frozen=True, kw_only=True):
    url: Url = "https://api-web.nhle.com/v1"


class Folder(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    path: str = "downloads"  # from the home
    poll_seconds: Seconds = 30.0


class Feeds(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    odds_api: OddsApi | None = None
    kalshi: Kalshi | None = None
    polymarket: Polymarket | None = None
    api_tennis: ApiTennis | None = None
    football_data: FootballData | None = None
    nhl: Nhl | None = None
    folder: Folder | None = None

    def adapters(self, home: Path) -> list["Adapter"]:
        """Each is `Feed` in the module of its table's name. None reads a secret or connects until it is used."""
        from importlib import import_module

        chosen = {name: own for name in self.__struct_fields__ if (own := getattr(self, name))}
        return [import_module(f"bot.feeds.live.services.{name}").Feed(own, home) for name, own in chosen.items()]
