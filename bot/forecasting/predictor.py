"""Forecasts matches that the user names, with the saved model and only the results known by each match's day."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.events import at
from bot.forecasting.directory import Directory
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.snapshots import Snapshots
from bot.forecasting.trained import current_model
from bot.history import store
from bot.period import midnight
from models.errors import UnknownMatch, UserError
from models.events import Fixture, Forecast
from models.sport import State

if TYPE_CHECKING:
    from models.history import History


class Past:
    """A sport's state at any moment, and its names. The latest needs no history to be loaded."""

    def __init__(self, home: Path, sport: str) -> None:
        self.sport, self._home = sport_at_home(home, sport), home
        self._latest, self.about = Snapshots(home, self.sport).latest()
        self._earlier: tuple[datetime, State] | None = None

    @cached_property
    def directory(self) -> Directory:
        return Directory(self._home, self.about.names, self.about.fame, self.about.spellings)

    @cached_property
    def history(self) -> "History":
        return store.load(self._home, self.sport.name)

    def state_at(self, moment: datetime) -> State:
        """Quickest when asked in order of time."""
        if moment > self.about.reached:
            return self._latest
        known = self.history.matches["known_at"]
        if self._earlier is None or self._earlier[0] > moment:
            self._earlier = known.min(), self.sport.new_state()
        since, state = self._earlier
        if since < moment:
            state.catch_up(self.history.matches[(known >= since) & (known < moment)])
        self._earlier = moment, state
        return state


class Predictor:
    def __init__(self, home: Path, sport: str) -> None:
        self.model, self._cutoff = current_model(home, sport_at_home(home, sport))
        self.past = Past(home, sport)

    def fixture(self, a: str, b: str, day: date, details: Mapping[str, str], by_fame: bool = False) -> Fixture:
        past, league, moment = self.past, details.get("league", ""), midnight(day)
        a, b = past.directory.find_pair(a, b, league, by_fame)
        if moment <= past.about.began:
            raise UnknownMatch(f"The history begins on {past.about.began:%Y-%m-%d}, so it says nothing of {day}.")
        sides = {"a": a, "b": b, "a_name": past.about.names[a], "b_name": past.about.names[b]}
        fields = {**at(moment), "match_id": "", "sport": past.sport.name, "league": league, "starts_at": moment}
        return past.sport.fixture(fields | sides, details, past.about.gazetteer)

    def forecast(self, fixture: Fixture) -> Forecast:
        return self.model.forecast(self.past.state_at(fixture.known_at), fixture, fixture.known_at)[0]

    def cautions(self, fixture: Fixture, doubt: str) -> Iterator[str]:
        if doubt:
            yield f"The bot would not stake on this forecast, because {doubt}."
        if fixture.known_at < self._cutoff:
            yield "The model was trained on later matches than this. `fairline evaluate` gives a fair test."


def forecast_file(predictor: Predictor, path: Path, warn: Callable[[str], None]) -> list[dict[str, object]]:
    """Rows of the forecast CSV, in the file's order. A row that the history cannot place is skipped."""
    from bot.tables import read_table

    table, sport = read_table(path, required=("date", "a", "b")), predictor.past.sport
    columns = {column: table.texts(column) for column in ("league", "a", "b", *sport.details)}
    found, cautions = [], dict[str, list[int]]()
    for row, day in enumerate(table.dates("date")):
        cells = {column: texts[row] for column, texts in columns.items()}
        details = cells | {name: re.sub(r"(?<=\d)[.,]0+$", "", cells[name]) for name in sport.details}  # 3.0 is 3
        try:
            if day is None:
                raise UserError(f"{table.texts('date')[row]!r} is not a date.")
            fixture = predictor.fixture(cells["a"], cells["b"], day, details)
        except UnknownMatch as error:
            warn(f"Skipped {table.where(row)}: {error}")
        except UserError as error:
            raise UserError(f"{table.where(row)}: {error}") from error
        else:
            line = {"date": day, "league": cells["league"] or fixture.league, "a": cells["a"], "b": cells["b"]}
            found.append((row, fixture, dict[str, object](line)))
    for row, fixture, own in sorted(found, key=lambda item: item[1].known_at):
        forecast = predictor.forecast(fixture)
        own |= {"model": "ensemble", "p_draw": 0} | {f"p_{side}": p for side, p in forecast.probabilities.items()}
        for caution in predictor.cautions(fixture, forecast.doubt):
            cautions.setdefault(caution, []).append(row)
    for caution, rows in cautions.items():
        warn(f"{table.where(rows[0])}{f' and {len(rows) - 1:,} more' if rows[1:] else ''}: {caution}")
    return [own for _, _, own in found]
