"""What the bot asks of a sport. To add one, write these three and name its module in `SPORTS`."""

from collections.abc import Iterator, Sequence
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

SPORTS = {
    "atp": "models.tennis.sport",
    "wta": "models.tennis.sport",
    "soccer": "models.teams.sport",
    "hockey": "models.teams.sport",
}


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

    def fit(self, cutoff: datetime) -> tuple[Model, "pd.DataFrame"]:
        """On results known before `cutoff`. Also gives the ensemble's out-of-sample forecasts of those matches."""

    def forecasts(self, model: Any, match_ids: Sequence[str]) -> "pd.DataFrame":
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
    market: Market  # the one that `evaluate` scores and the blend is fitted on
    models: tuple[str, ...]
    breakdown: str  # what `groups` divides matches by
    recipe: Any  # its constants and hyper-parameters, with the day `chosen_until`

    def new_state(self) -> State: ...

    def load_state(self, saved: Saved) -> State: ...

    def load_model(self, saved: Saved) -> Model: ...

    def can_fit(self, history: "History", cutoff: datetime) -> bool: ...

    def study(self, history: "History") -> Study: ...

    def search(self, history: "History", what: str) -> Search: ...

    def groups(self, matches: "pd.DataFrame") -> list[str]: ...

    def fixtures(self, history: "History", matches: "pd.DataFrame") -> Iterator[Fixture]: ...

    def results(self, matches: "pd.DataFrame") -> Iterator[Result]: ...


def find_sport(name: str, recipe: bytes | None = None) -> Sport:
    """`recipe` is JSON, in place of the built-in one."""
    if name not in SPORTS:
        raise UserError(f"There is no sport {name!r}. Choose from: {', '.join(SPORTS)}.")
    return cast(Sport, import_module(SPORTS[name]).build(name, recipe))
