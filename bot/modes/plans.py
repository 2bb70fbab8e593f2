"""What a paper run plays, from the user's options and from what the last run played."""

import asyncio
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path

import msgspec

from bot.core.wiring import Core
from bot.feeds.history import HistoryPlayback
from bot.feeds.merged import MergedPlayback
from bot.feeds.playback import Playback
from bot.forecasting.recipes import sport_at_home
from bot.history import store
from bot.home import replacing
from bot.ledger.ledger import find_ledger, ledger_path
from bot.ledger.places import Schema
from bot.ledger.statement import Statement
from bot.ledger.teller import only_bot
from bot.ledger.upkeep import replace_schema
from bot.period import Period
from models.errors import UserError
from models.events import Fixture
from models.history import History
from models.sport import find_sport
from strategies.rules import Rules


class Plan(msgspec.Struct, frozen=True):
    sports: tuple[str, ...] = ()  # none stands for all that are imported
    fixtures: bool = False  # real matches still to come, rather than history

    def follow(self, home: Path, core: Core) -> None:
        """It becomes the last plan with its first match, so a run that is refused or idle changes nothing."""

        @cache
        def keep() -> None:
            with replacing(_plan_path(home)) as draft:
                draft.write_bytes(msgspec.json.encode(self))

        core.bus.subscribe(Fixture, lambda _: keep())

    def histories(self, home: Path) -> dict[str, History]:
        names = [find_sport(name).name for name in self.sports] or store.sports(home)
        if not names:
            raise UserError("There is no history to play. Run `fairline import PATH` first, or try `fairline demo`.")
        return {name: store.load(home, name) for name in names}


def last_plan(home: Path) -> Plan:
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(_plan_path(home).read_bytes(), type=Plan)
    return Plan()


def played_history(home: Path) -> bool:
    return _plan_path(home).exists() and not last_plan(home).fixtures


def history_playback(
    home: Path,
    histories: Mapping[str, History],
    days: tuple[date | None, date | None],
    rules: Rules,
    record: Statement,
    say: Callable[[str], None],
    together: bool,
) -> Playback:
    """By default, from where the ledger stopped, or else the last year of any sport, or of all `together`."""
    first, last = days[0], days[1] or date.max
    latest = {name: min(day, last) for name, history in histories.items() if (day := _last_offer(history))}
    if lacking := [name for name in histories if name not in latest and (together or not latest)]:
        raise UserError(f"The {lacking[0]} history has no odds from before the start to bet at. Import its odds files.")
    if first is None and record.reached:
        first = min(record.reached.date(), max(latest.values()))
    first = first or date((min if together else max)(latest.values()).year, 1, 1)
    owed = {bet.intent.sport for bet in record.bets if bet.reserved}
    parts, faults = [], {}
    for name in latest:
        # A sport whose history has run out is still played for the results that its open bets need.
        period = Period(min(first, latest[name]) if name in owed else first, last)
        try:
            parts.append(HistoryPlayback(home, sport_at_home(home, name, first), histories[name], period, rules, say))
        except UserError as fault:
            faults[name] = fault
    if not parts:
        raise next(iter(faults.values()))
    for name, cause in faults.items():
        say(f"Leaving out {name}. {cause}")
    return MergedPlayback(parts)


def retire_ledger(home: Path) -> Path | None:
    """Moves the paper ledger and its journals to a folder of their own, so that the next run starts afresh."""
    with only_bot(home, "paper"):
        folder, name = home / "retired" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}", ledger_path(home).name
        place = find_ledger(home)
        emptied = isinstance(place, Schema) and asyncio.run(replace_schema(place, None, folder / name))
        files: Sequence[Path] = [*home.glob(f"{name}*"), *home.glob("journal")]
        if not (files or emptied):
            return None
        folder.mkdir(parents=True, exist_ok=True)
        for path in [*files, *home.glob(_plan_path(home).name)]:
            shutil.move(path, folder)
        return folder


def _last_offer(history: History) -> date | None:
    """The day of the last match that can be bet on. Closing prices cannot."""
    matches, prices = history.matches, history.prices
    early = prices.loc[prices["at"] < prices["match_id"].map(matches.set_index("match_id")["starts_at"]), "match_id"]
    days = matches.loc[matches["match_id"].isin(early.unique()), "day"]
    return days.max().date() if len(days) else None


def _plan_path(home: Path) -> Path:
    return home / "run.json"
