"""Finds a match in a ledger as the user typed it, with all that was decided about it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, tzinfo
from functools import cache

from msgspec import Struct

from bot.history.names import Names, words
from bot.history.teams.names import TeamNames
from strategies.bets import Bet
from strategies.events import Intent, Refusal, Side, backing
from strategies.money import MINOR

BETWEEN = frozenset({"v", "vs", "vs.", "versus", "at", "against"})
SHORTEST_PREFIX = 3

Said = Intent | Refusal
Record = Mapping[str, Sequence[Said]]  # by match, in order


class Decision(Struct, kw_only=True):
    """A bet or a refusal. Probabilities are that the pick wins, and amounts are in currency."""

    at: datetime
    market: str
    pick: str
    side: Side
    book: str
    odds: float | None
    model_p: float | None
    reference: str
    reference_p: float | None
    p: float | None
    edge: float | None
    wanted: float | None
    refused: str = ""
    ref: str = ""
    strategy: str = ""
    reason: str = ""
    stake: float = 0
    cut_by: str = ""
    matched: float = 0
    matched_odds: float | None = None
    close_p: float | None = None
    clv: float | None = None
    status: str = ""
    note: str = ""
    profit: float | None = None


class Match(Struct):
    match_id: str
    title: str
    league: str
    starts_at: datetime


def by_match(said: Iterable[Said]) -> Record:
    found = defaultdict(list)
    for event in sorted(said, key=lambda event: event.known_at):
        found[event.match_id].append(event)
    return found


def describe(said: Sequence[Said]) -> Match:
    last = next((event for event in reversed(said) if event.a_name), said[-1])
    title = f"{last.a_name} v {last.b_name}" if last.a_name else last.match_id
    return Match(last.match_id, title, last.league, last.starts_at or last.known_at)


def find_matches(
    typed: str, record: Record, aliases: Mapping[str, str], day: date | None, zone: tzinfo
) -> tuple[list[Match], list[str]]:
    """By a match's id, a bet's reference, one name or two. The latest comes first. Without any, near misses."""
    if match_id := next((own for own in (typed, typed.rpartition("/")[0]) if own in record), None):
        return [describe(record[match_id])], []
    sides = {own: (said[-1].a_name, said[-1].b_name) for own, said in record.items()}
    everyone = {name: name for pair in sides.values() for name in pair if name}
    names, teams = Names(everyone, aliases), TeamNames(everyone, {}, aliases)
    parts = [part for part in typed.split() if words(part)]
    parts = [part for place, part in enumerate(parts) if not (place and part.casefold() in BETWEEN)]

    @cache
    def fitting(text: str, loosely: bool) -> set[str]:
        if loosely:
            return {name for name in everyone if _begins(words(text), words(name))}
        return set(names.find(text) or teams.find(text))

    # One name before two, and whole names before their beginnings.
    for loosely, cut in ((loosely, cut) for loosely in (False, True) for cut in range(len(parts))):
        first, second = fitting(" ".join(parts[:cut]), loosely) if cut else everyone, " ".join(parts[cut:])
        if not (other := fitting(second, loosely)):
            continue
        ids = [own for own, (a, b) in sides.items() if (a in first and b in other) or (b in first and a in other)]
        found = [describe(record[own]) for own in ids]
        if found := [match for match in found if day in (None, match.starts_at.astimezone(zone).date())]:
            return sorted(found, key=lambda match: match.starts_at, reverse=True), []
    return [], [name for name in names.suggest(typed, 3) if words(name) != words(typed)]


def _begins(typed: list[str], name: list[str]) -> bool:
    """Djok will do for Novak Djokovic."""
    return all(
        any(word == one or (len(one) >= SHORTEST_PREFIX and word.startswith(one)) for word in name) for one in typed
    )


def decision(said: Said, bets: Mapping[str, Bet]) -> Decision:
    shared = ("market", "side", "book", "odds", "model_p", "reference", "reference_p", "p", "edge")
    found = Decision(
        at=said.known_at,
        pick=backing(said),
        wanted=None if said.wanted is None else said.wanted / MINOR,
        **{name: getattr(said, name) for name in shared},
    )
    if isinstance(said, Refusal):
        found.refused = said.reason
        return found
    bet = bets[said.ref]
    found.ref, found.strategy, found.reason, found.cut_by = said.ref, said.strategy, said.reason, said.cut_by
    found.stake, found.matched, found.matched_odds = said.stake / MINOR, bet.stake / MINOR, bet.odds
    found.status = bet.status if bet.stake or bet.pending else "not matched"
    found.close_p, found.clv = bet.close_p, bet.close_p and bet.value_at(bet.close_p)
    found.note = bet.settlement.note if bet.settlement else ""
    found.profit = bet.profit / MINOR if bet.settled else None
    return found
