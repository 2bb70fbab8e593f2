"""Player state on disk, so that a restart takes in only the results since. One that is out of date is rebuilt."""

import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from bot.forecasting import files
from bot.forecasting.schedule import Visits, latest_visits, needs_rest
from bot.history import store
from models.errors import UserError
from models.sport import Sport, State

if TYPE_CHECKING:
    import pandas as pd

    from models.history import History


FAME_HALF_LIFE = timedelta(days=2 * 365)


class About(msgspec.Struct):
    origin: str  # the history and constants that it came from
    reached: datetime  # it has every result known before this, and none known later
    began: datetime = datetime.min.replace(tzinfo=UTC)
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    fame: dict[str, float] = {}  # headline matches, the recent ones counting for more
    visits: Visits = {}  # each team's last match, and its fixtures
    gazetteer: bytes = b""


class Snapshots:
    def __init__(self, home: Path, sport: Sport) -> None:
        self._home = home
        self._sport = sport
        self._origin = f"{store.edition(home, sport.name)} {zlib.crc32(msgspec.json.encode(sport.recipe))}"

    def latest(self) -> tuple[State, About]:
        """After all history, with the competitors' names. When it is on disk, no history is loaded."""
        if found := self._fetch("latest"):
            return found
        history = store.load(self._home, self._sport.name)
        matches, state = history.matches, self._sport.new_state()
        state.catch_up(matches)
        known, headline, competitors = matches["known_at"], matches[matches["headline"]], history.competitors
        weight = 0.5 ** ((known.max() - headline["known_at"]) / FAME_HALF_LIFE)
        fame = weight.groupby(headline["a"]).sum().add(weight.groupby(headline["b"]).sum(), fill_value=0)
        about = About(
            self._origin,
            reached=known.max().to_pydatetime(),
            began=known.min().to_pydatetime(),
            names=_by_id(competitors["name"]),
            spellings=_by_id(competitors["spellings"]) if "spellings" in competitors else {},
            fame=_by_id(fame.round(2)),
            visits=latest_visits(history) if needs_rest(self._sport) else {},
            gazetteer=self._sport.gazetteer(matches),
        )
        self._keep("latest", state, about)
        return state, about

    def before(self, history: "History", moment: datetime) -> State:
        """With the results known before `moment`, from where the last run stopped if that is no later."""
        found, known = self._fetch("run"), history.matches["known_at"]
        if found and found[1].reached <= moment:
            state, missing = found[0], (known >= found[1].reached) & (known < moment)
        else:
            state, missing = self._sport.new_state(), known < moment
        state.catch_up(history.matches[missing])
        return state

    def keep_run(self, state: State, reached: datetime) -> None:
        self._keep("run", state, About(self._origin, reached))

    def _keep(self, name: str, state: State, about: About) -> None:
        with suppress(OSError):  # it only saves time
            files.keep(self._path(name), state.save(), about)

    def _fetch(self, name: str) -> tuple[State, About] | None:
        with suppress(UserError):
            saved, about = files.fetch(self._path(name), About)
            if about.origin == self._origin:
                return self._sport.load_state(saved), about
        return None

    def _path(self, name: str) -> Path:
        return self._home / "snapshots" / f"{self._sport.name}-{name}.json"


def _by_id(column: "pd.Series[Any]") -> dict[str, Any]:
    return dict(zip(column.index.tolist(), column.tolist(), strict=True))
