"""Keeps player state up to date, and forecasts a fixture when it appears or its players' state changes."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import structs

from bot.core.bus import Bus
from bot.events import Fault, ModelSwap, Snapshot, at
from models.errors import UserError
from models.events import Fixture, Forecast, Result
from models.sport import Model, State, find_sport


class Scorer:
    def __init__(self, bus: Bus) -> None:
        self.states: dict[str, State] = {}
        self._bus = bus
        self._models: dict[str, Model] = {}
        self._upcoming: dict[str, Fixture] = {}
        self._failing: set[str] = set()  # sports

    def on_snapshot(self, snapshot: Snapshot) -> None:
        self.states[snapshot.sport] = find_sport(snapshot.sport).load_state(snapshot.state)

    def on_model_swap(self, swap: ModelSwap) -> None:
        self._models[swap.sport] = find_sport(swap.sport).load_model(swap.model)
        self._failing.discard(swap.sport)
        self._score([fixture for fixture in self._upcoming.values() if fixture.sport == swap.sport], swap.known_at)

    def on_fixture(self, fixture: Fixture) -> None:
        self._upcoming[fixture.match_id] = fixture
        self._score([fixture], fixture.known_at)

    def on_result(self, result: Result) -> None:
        self._upcoming.pop(result.match_id, None)
        if result.rated and (state := self.states.get(result.sport)):
            everyone, players = state.learn(result), (result.a, result.b)
            moved = [
                fixture
                for fixture in self._upcoming.values()
                if fixture.sport == result.sport and (everyone or fixture.a in players or fixture.b in players)
            ]
            self._score(moved, result.known_at)

    def forget(self, long_ago: datetime) -> None:
        self._upcoming = {key: fixture for key, fixture in self._upcoming.items() if fixture.starts_at >= long_ago}

    def _score(self, fixtures: Iterable[Fixture], now: datetime) -> None:
        for fixture in fixtures:
            if fixture.sport in self._models and now < fixture.starts_at:
                for forecast in self._forecasts(fixture, now):
                    self._bus.publish(structs.replace(forecast, doubt=fixture.doubt) if fixture.doubt else forecast)

    def _forecasts(self, fixture: Fixture, now: datetime) -> list[Forecast]:
        """A model that no longer fits the state, as after `tune`, must not stop a bot that has bets to settle."""
        try:
            return self._models[fixture.sport].forecast(self.states[fixture.sport], fixture, now)
        except UserError as error:
            if fixture.sport not in self._failing:
                self._failing.add(fixture.sport)
                self._bus.publish(Fault(**at(now), message=f"The {fixture.sport} model gives no forecast: {error}"))
            return []
