"""Forecasts matches that the user names, with the saved model and only the results known by each match's day."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING

from bot.events import at
from bot.forecasting.directory import Directory
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.snapshots import Snapshots
from bot.forecasting.trained import current_model
from bot.history import store
from bot.period import midnight
from models.errors import UserError
from models.events import Forecast
from models.sport import State
from models.tennis.events import Billing, Level, Surface, TennisFixture

if TYPE_CHECKING:
    from models.history import History


def billing_for(surface: str, best_of: str) -> Billing:
    """Blanks are a hard court and three sets. Five sets are played at the Grand Slams."""
    if best_of not in ("", "3", "5"):
        raise UserError(f"A match is the best of 3 or 5 sets, not {best_of!r}.")
    level = Level.SLAM if best_of == "5" else Level.TOUR
    return Billing(surface=Surface.named(surface or "hard"), best_of=int(best_of or 3), level=level)


class Predictor:
    def __init__(self, home: Path, sport: str) -> None:
        self._home = home
        self._sport = sport_at_home(home, sport)
        self._latest, about = Snapshots(home, self._sport).latest()
        self.model, self._cutoff = current_model(home, self._sport)
        self.directory = Directory(home, about.names, about.appearances)
        self._reached = about.reached
        self._past: tuple[datetime, State] | None = None

    def fixture(self, a: str, b: str, day: date, billing: Billing, by_fame: bool = False) -> TennisFixture:
        a, b = self.directory.find(a, by_fame), self.directory.find(b, by_fame)
        names = self.directory.names
        if a == b:
            raise UserError(f"Both names mean {names[a]}.")
        return TennisFixture(
            **at(midnight(day)),
            match_id="",
            sport=self._sport.name,
            league=self._sport.name.upper(),
            starts_at=midnight(day),
            a=a,
            b=b,
            a_name=names[a],
            b_name=names[b],
            billing=billing,
        )

    def state_at(self, moment: datetime) -> State:
        """Quickest when asked in order of time."""
        if moment > self._reached:
            return self._latest
        known = self._history.matches["known_at"]
        if self._past is None or self._past[0] > moment:
            self._past = known.min(), self._sport.new_state()
        since, state = self._past
        state.catch_up(self._history.matches[(known >= since) & (known < moment)])
        self._past = moment, state
        return state

    def forecast(self, fixture: TennisFixture) -> Forecast:
        return self.model.forecast(self.state_at(fixture.known_at), fixture, fixture.known_at)[0]

    def cautions(self, fixture: TennisFixture, doubt: str) -> Iterator[str]:
        if doubt:
            yield f"The bot would not stake on this forecast, because {doubt}."
        if fixture.known_at < self._cutoff:
            yield "The model was trained on later matches than this. `fairline evaluate` gives a fair test."

    @cached_property
    def _history(self) -> "History":
        return store.load(self._home, self._sport.name)


def forecast_file(predictor: Predictor, path: Path, warn: Callable[[str], None]) -> list[dict[str, object]]:
    """Rows of the forecast CSV, in the file's order. A row with a name that cannot be resolved is skipped."""
    from bot.tables import read_table

    table = read_table(path, required=("date", "a", "b"))
    texts = (table.texts(column) for column in ("league", "a", "b", "surface", "best_of"))
    sets = table.numbers("best_of")
    found, cautions = [], dict[str, list[int]]()
    for row, (day, league, a, b, surface, best_of) in enumerate(zip(table.dates("date"), *texts, strict=True)):
        try:
            if day is None:
                raise UserError(f"{table.texts('date')[row]!r} is not a date.")
            billing = billing_for(surface, best_of if isnan(sets[row]) else f"{sets[row]:g}")
        except UserError as error:
            raise UserError(f"{table.where(row)}: {error}") from error
        try:
            fixture = predictor.fixture(a, b, day, billing)
            found.append((row, fixture, {"date": day, "league": league or fixture.league, "a": a, "b": b}))
        except UserError as error:
            warn(f"Skipped {table.where(row)}: {error}")
    for row, fixture, line in sorted(found, key=lambda item: item[1].known_at):
        forecast = predictor.forecast(fixture)
        line |= {"model": "ensemble", "p_draw": 0} | {f"p_{side}": p for side, p in forecast.probabilities.items()}
        for caution in predictor.cautions(fixture, forecast.doubt):
            cautions.setdefault(caution, []).append(row)
    for caution, rows in cautions.items():
        warn(f"{table.where(rows[0])}{f' and {len(rows) - 1:,} more' if rows[1:] else ''}: {caution}")
    return [line for _, _, line in found]
