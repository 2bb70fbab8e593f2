"""The feeds and services that `init` offers and `doctor` knows the needs of."""

from functools import reduce
from typing import Any, NamedTuple

from bot.alerts.settings import Slack
from bot.betfair import settings as betfair
from bot.config import Config
from bot.feeds.live import settings as feeds
from bot.feeds.mqtt import settings as mqtt
from models.sport import SPORTS

EVERY = tuple(SPORTS)
LEAGUES = {"leagues": "soccer's, by code"}


class Offer(NamedTuple):
    table: str
    settings: type[Any]
    about: str
    notes: dict[str, str]  # on the settings that are most often changed
    secrets: tuple[str, ...] = ()
    odds: bool = False  # that can be bet at
    results: tuple[str, ...] = ()  # by sport

    def chosen(self, config: Config) -> Any:
        """Its settings, or None."""
        return reduce(getattr, self.table.split("."), config)


OFFERS = {
    "odds_api": Offer(
        "feeds.odds_api",
        feeds.OddsApi,
        "The Odds API: bookmakers' odds, and soccer and hockey scores",
        {"regions": "each costs a credit a call", **LEAGUES, "monthly_credits": "polling slows to stay within this"},
        ("ODDS_API_KEY",),
        odds=True,
        results=("soccer", "hockey"),
    ),
    "betfair": Offer(
        "betfair",
        betfair.Betfair,
        "Betfair Exchange: prices, and real orders in live mode",
        {"certificate": "a PEM file, from the home", "competitions": "by name; empty for all"},
        betfair.SECRETS,
        odds=True,
    ),
    "kalshi": Offer("feeds.kalshi", feeds.Kalshi, "Kalshi: reference prices", LEAGUES),
    "polymarket": Offer("feeds.polymarket", feeds.Polymarket, "Polymarket: reference prices", LEAGUES),
    "api_tennis": Offer(
        "feeds.api_tennis", feeds.ApiTennis, "api-tennis: results", {}, ("API_TENNIS_KEY",), results=("atp", "wta")
    ),
    "football_data": Offer(
        "feeds.football_data",
        feeds.FootballData,
        "football-data.org: soccer results",
        LEAGUES,
        ("FOOTBALL_DATA_KEY",),
        results=("soccer",),
    ),
    "nhl": Offer("feeds.nhl", feeds.Nhl, "The NHL: results", {}, results=("hockey",)),
    "folder": Offer(
        "feeds.folder", feeds.Folder, "A folder whose new files are imported", {"path": "from the home"}, results=EVERY
    ),
    "mqtt": Offer(
        "mqtt",
        mqtt.Mqtt,
        "MQTT: your own collectors in, and bets out",
        {"url": "mqtts:// for TLS", "username": f"its password is the secret {mqtt.PASSWORD}"},
        odds=True,
        results=EVERY,
    ),
}
SLACK = Offer(
    "slack",
    Slack,
    "Alerts in Slack",
    {"quiet_hours": 'such as "22:00-07:00"', "users": "member IDs that may give commands, with SLACK_APP_TOKEN"},
    ("SLACK_WEBHOOK_URL",),
)
TABLES = OFFERS | {"slack": SLACK}


def secrets_needed(config: Config) -> dict[str, tuple[str, ...]]:
    """By feed or service, for each that is configured."""
    needs = {name: offer.secrets for name, offer in TABLES.items() if offer.chosen(config)}
    if config.mqtt and config.mqtt.username:
        needs["mqtt"] += (mqtt.PASSWORD,)
    if config.slack and config.slack.users:
        needs["slack"] += ("SLACK_APP_TOKEN",)
    return needs
