"""What a result is worth to the bets on it, by each book's rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from math import inf

from msgspec import Struct

from models.events import MATCH, Result, Status
from models.teams.events import NINETY_MINUTES, REGULATION
from strategies.bets import Bet
from strategies.books import Terms
from strategies.events import Authority, Settlement, Verdict
from strategies.money import commission_on, share_out

_SETS_NEEDED = {"any-play": 0, "one-set": 1, "full-match": inf}
_PERIODS = {NINETY_MINUTES.name: 2, REGULATION.name: 3}  # after which a market is decided, whatever follows
DECIDED = (Verdict.WON, Verdict.LOST)


class Ruling(Struct, frozen=True):
    """A word on a bet, not yet turned into money."""

    verdict: Verdict
    by: Authority
    revision: int
    note: str
    winnings: int = 0  # of a cash-out


def stands(market: str, result: Result, terms: Terms) -> bool:
    """Whether enough was played for bets on the market to count."""
    if result.status is Status.RETIRED:
        return result.periods >= _SETS_NEEDED[terms.retirement]
    if result.status is Status.ABANDONED:
        late_enough = market == NINETY_MINUTES.name and result.minutes >= terms.abandonment_minutes
        return late_enough or result.periods >= _PERIODS.get(market, inf)
    return result.status is Status.COMPLETED


def on_result(bet: Bet, result: Result, terms: Terms) -> Ruling | None:
    """None if the result is old news or cannot decide the market, or a higher authority has spoken."""
    intent, last = bet.intent, bet.settlement
    if intent.market in result.undecided:
        return None
    winner = result.winners.get(intent.market)
    victor = winner and {"a": result.a, "b": result.b}.get(winner, winner)
    if victor and stands(intent.market, result, terms):
        verdict = Verdict.WON if bet.wins_on(victor) else Verdict.LOST
    else:
        verdict = Verdict.VOID
    said = {intent.a: f"{intent.a_name} won", intent.b: f"{intent.b_name} won"}.get(victor or "", victor or "no winner")
    if result.status is not Status.COMPLETED:
        said += f", {result.status}" + f" after {result.periods} completed" * (result.status is Status.RETIRED)
    if last is None or (last.by, last.revision) < (Authority.RESULT, result.revision):
        return Ruling(verdict, Authority.RESULT, result.revision, said)
    # A correction has a higher revision, so another story under the same one is a second opinion.
    rival = (last.by, last.revision) == (Authority.RESULT, result.revision) and said != last.note
    if rival and last.verdict not in (verdict, Verdict.DISPUTED):
        return Ruling(Verdict.DISPUTED, Authority.RESULT, result.revision, f"{last.note}, or {said}")
    return None


def on_postponement(bet: Bet, starts_at: datetime, now: datetime, terms: Terms) -> Ruling | None:
    """Void only once the book's time is up, since a match that was moved can be moved back."""
    deadline = bet.intent.starts_at + timedelta(hours=terms.postponement_hours)
    if starts_at > deadline <= now and bet.intent.market != MATCH.name and not bet.settlement:
        return Ruling(Verdict.VOID, Authority.RULE, 0, f"postponed by over {terms.postponement_hours:g} hours")
    return None


def settle(
    bets: Sequence[Bet],
    rulings: Mapping[str, Ruling],
    terms_at: Callable[[str], Terms],
    now: datetime,
    closes: Mapping[str, float | None],
) -> Iterator[Settlement]:
    """A settlement for each of a match's bets that `rulings` (by ref) or `closes` change.

    Commission is on a market's net winnings at one book, so a ruling on one bet can change what another pays.
    """
    markets = defaultdict(list)
    for bet in bets:
        if ruling := rulings.get(bet.intent.ref) or standing(bet):
            markets[bet.intent.book, bet.intent.market].append((bet, ruling))
    for (book, _), own in markets.items():
        touched = any(bet.intent.ref in rulings for bet, _ in own)
        # A venue's own figures are final.
        worked_out = [pair for pair in own if touched and pair[1].by is not Authority.VENUE]
        amounts = _amounts(worked_out, terms_at(book).commission)
        for bet, ruling in own:
            ref, last = bet.intent.ref, bet.settlement
            before = (last.winnings, last.commission) if last else (0, 0)
            winnings, commission = amounts.get(ref, before)
            close_p = bet.close_p or closes.get(ref)
            if last and (ruling, (winnings, commission), close_p) == (standing(bet), before, last.close_p):
                continue
            yield Settlement(
                happened_at=now,
                known_at=now,
                ref=ref,
                verdict=ruling.verdict,
                winnings=winnings,
                commission=commission,
                close_p=close_p,
                by=ruling.by,
                revision=ruling.revision,
                restated=last.restated + 1 if last and (last.by, last.revision) == (ruling.by, ruling.revision) else 0,
                note=ruling.note,
            )


def standing(bet: Bet) -> Ruling | None:
    if (last := bet.settlement) is None:
        return None
    return Ruling(last.verdict, last.by, last.revision, last.note, last.winnings * (last.verdict is Verdict.CASHED))


def _amounts(market: list[tuple[Bet, Ruling]], rate: float) -> dict[str, tuple[int, int]]:
    """Winnings and commission by ref. The market's commission is shared among its winners, to the penny."""
    amounts = {bet.intent.ref: (ruling.winnings, 0) for bet, ruling in market}
    played = {bet.intent.ref: bet.winnings(own.verdict is Verdict.WON) for bet, own in market if own.verdict in DECIDED}
    shares = share_out(commission_on(sum(played.values()), rate), played)
    return amounts | {ref: (amount, shares[ref]) for ref, amount in played.items()}
