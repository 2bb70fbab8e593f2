"""What the bot asks of a sport. To add one, write these three and name its package in `SPORTS`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

from models.errors import UserError
from models.events import Fixture, Forecast, Market, Result
from models.saved import Saved

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History
    from models.scoring import Floats

SPORTS = {"atp": "tennis", "wta": "tennis", "soccer": "teams", "hockey": "teams"}


class State(Protocol):
    """All that past results say about the competitors."""

    def learn(self, result: Result) -> bool:
        """Takes in one result, however late or often it comes. True if it rewrote the past."""

    def catch_up(self, matches: "pd.DataFrame") -> None:
        """The same for rows of `History.matches` that follow all it has learnt."""

    def save(self) -> Saved: ...


class Model(Protocol):
    def forecast(self, state: Any, fixture: Fixture, at: datetime) -> list[Forecast]:
        """One for each of the fixture's markets."""

    def save(self) -> Saved: ...


class Study(Protocol):
    """A history, described once for any number of fits.

    Its tables of forecasts have `match_id`, `model`, `uncertainty`, `doubt`, and for each outcome such as `a`,
    its probability in `a` and its tilt in `tilt_a`.
    """

    recipe: Any

    def fit(self, cutoff: datetime) -> tuple[Model, "pd.DataFrame"]:
        """On results known before `cutoff`. Also gives the ensemble's out-of-sample forecasts of those matches."""

    def forecasts(self, model: Any, match_ids: Sequence[str], market: Market) -> "pd.DataFrame":
        """By every model, of headline matches, as each stood when it opened."""


class Range(NamedTuple):
    low: float
    high: float
    log: bool


class Search(Protocol):
    """The part of a recipe that `tune` changes."""

    trials: int  # that a run makes, unless told otherwise
    measure: str  # what `losses` are, in words

    def ranges(self, start: Any) -> dict[str, Range]:
        """Around the recipe `start`, by paths such as `bag.rate`."""

    def losses(self, recipe: Any, matches: "pd.DataFrame") -> "Floats":
        """Of each of these completed headline matches, forecast from earlier ones only."""


class Sport(Protocol):
    name: str
    market: Market  # the main one, which the blend is fitted on
    markets: tuple[Market, ...]
    models: tuple[str, ...]
    baselines: tuple[str, ...]  # published methods, which need no training of ours
    zone: str  # where its days begin
    first_month: int  # of a season, when the models are refitted
    details: tuple[str, ...]  # that a user may give about a fixture
    breakdown: str  # what `groups` divides matches by
    recipe: Any  # its constants and hyper-parameters, with the day `chosen_until`

    def new_state(self) -> State: ...

    def load_state(self, saved: Saved) -> State: ...

    def load_model(self, saved: Saved) -> Model: ...

    def can_fit(self, history: "History", cutoff: datetime) -> bool: ...

    def study(self, history: "History") -> Study: ...

    def search(self, history: "History", what: str) -> Search: ...

    def baseline(self, name: str, history: "History", matches: "pd.DataFrame", market: Market) -> "Floats":
        """By match and outcome, each from the results known when it opened."""

    def winners(self, matches: "pd.DataFrame", market: Market) -> list[str]:
        """Each match's winning outcome, or "" where the market has none."""

    def gazetteer(self, matches: "pd.DataFrame") -> bytes:
        """JSON of whatever `fixture` needs to know of the history."""

    def fixture(self, fields: dict[str, Any], details: Mapping[str, str], gazetteer: bytes) -> Fixture:
        """A match that a user names. `fields` are `Fixture`'s, and `details` are as typed, or blank."""

    def groups(self, matches: "pd.DataFrame") -> list[str]: ...

    def fixtures(self, history: "History", matches: "pd.DataFrame") -> Iterator[Fixture]: ...

    def results(self, matches: "pd.DataFrame") -> Iterator[Result]: ...


def family(name: str) -> str:
    """The package under `models` that has the sport."""
    if name not in SPORTS:
        raise UserError(f"There is no sport {name!r}. Choose from: {', '.join(SPORTS)}.")
    return SPORTS[name]


def find_sport(name: str, recipe: bytes | None = None) -> Sport:
    """`recipe` is JSON, in place of the built-in one."""
    return cast(Sport, import_module(f"models.{family(name)}.sport").build(name, recipe))


def find_market(sport: Sport, name: str | None) -> Market:
    """With no name, its main one."""
    markets = {market.name: market for market in sport.markets}
    if (found := markets.get((name or sport.market.name).strip().casefold())) is None:
        raise UserError(f"{sport.name} has no market {name!r}. Choose from: {', '.join(markets)}.")
    return found
