"""Forecasts matches that the user names, with the saved model and only the results known by each match's day."""

from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from bot.events import at
from bot.forecasting.directory import Directory
from bot.forecasting.recipes import sport_at_home
from bot.forecasting.schedule import Visits, needs_rest, rest_details, visits_in
from bot.forecasting.snapshots import Snapshots
from bot.forecasting.trained import current_model
from bot.history import store
from models.errors import UnknownMatch
from models.events import Fixture, Forecast, Market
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

    @cached_property
    def visits(self) -> Visits:
        return visits_in(self.history.matches, self.history.fixtures)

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
        self.listed: Visits = {}  # the other matches that the user has named

    def fixture(self, a: str, b: str, day: date, details: Mapping[str, str], by_fame: bool = False) -> Fixture:
        past, league = self.past, details.get("league", "")
        moment = datetime.combine(day, time(), ZoneInfo(past.sport.zone)).astimezone(UTC)
        a, b = past.directory.find_pair(a, b, league, by_fame)
        if moment <= past.about.began:
            raise UnknownMatch(f"The history begins on {past.about.began:%Y-%m-%d}, so it says nothing of {day}.")
        if needs_rest(past.sport):
            known = past.about.visits if moment > past.about.reached else past.visits
            details = rest_details((a, b), day, known, self.listed) | {
                name: text for name, text in details.items() if text
            }
        sides = {"a": a, "b": b, "a_name": past.about.names[a], "b_name": past.about.names[b]}
        fields = {**at(moment), "match_id": "", "sport": past.sport.name, "league": league, "starts_at": moment}
        return past.sport.fixture(fields | sides, details, past.about.gazetteer)

    def forecast(self, fixture: Fixture, market: Market) -> Forecast:
        forecasts = self.model.forecast(self.past.state_at(fixture.known_at), fixture, fixture.known_at)
        return next(forecast for forecast in forecasts if forecast.market == market.name)

    def cautions(self, fixture: Fixture, doubt: str) -> Iterator[str]:
        if doubt:
            yield f"The bot would not stake on this forecast, because {doubt}."
        if fixture.known_at + timedelta(hours=2) < self._cutoff:  # a day can begin a little before UTC's
            yield "The model was trained on later matches than this. `fairline evaluate` gives a fair test."
