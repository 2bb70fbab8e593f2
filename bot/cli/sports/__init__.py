"""How `predict` and `ratings` show each family of sports. A module here is named as the family's package is."""

from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from bot.cli.terminal import show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.forecasting.predictor import Past, Predictor
    from models.events import Fixture

SLIGHT = 0.005  # log-odds not worth a line


class Asked(NamedTuple):
    options: dict[str, str]  # by flag, as typed; only those given
    as_json: bool


class Views(Protocol):
    PREVIEW_OPTIONS: tuple[str, ...]  # beside the sport's details of a fixture
    TABLE_OPTIONS: tuple[str, ...]

    def show_preview(self, predictor: "Predictor", fixture: "Fixture", asked: Asked) -> None: ...

    def show_standings(self, past: "Past", moment: datetime, top: int | None, asked: Asked) -> None: ...

    def show_career(self, past: "Past", competitor: str, moment: datetime, top: int, asked: Asked) -> None: ...


def views(sport: str) -> Views:
    from models.sport import family

    return cast(Views, import_module(f"{__name__}.{family(sport)}"))


def pricer() -> Callable[[float], tuple[str, str]]:
    """From a chance to its percentage, and its fair odds in the user's format."""
    from bot.config import load_config
    from strategies.odds import show_odds

    style = load_config(find_home()).odds_format
    return lambda p: (f"{p:.1%}", show_odds(1 / p, style) if 1e-6 < p < 1 - 1e-6 else "-")


def show_drivers(drivers: dict[str, float], a: str, b: str) -> None:
    rows = [(topic, a if z > 0 else b, f"{abs(z):.2f}") for topic, z in drivers.items() if abs(z) > SLIGHT]
    show_table("What drives it, before play", ("", "Favours", "Log-odds"), rows, labels=2)
