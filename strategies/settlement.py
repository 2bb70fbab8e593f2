"""What a result is worth to the bets on it, by each book's rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf

from models.events import Result, Status
from strategies.bets import Bet
from strategies.books import Terms
from strategies.events import Intent, Settlement, Side, Verdict
from strategies.money import liability, prize

_SETS_NEEDED = {"any-play": 0, "one-set": 1, "full-match": inf}


def verdict(intent: Intent, result: Result, terms: Terms) -> Verdict:
    retirement_stands = result.status is Status.RETIRED and result.periods >= _SETS_NEEDED[terms.retirement]
    winner = result.winners.get(intent.market)
    if winner is None or not (result.status is Status.COMPLETED or retirement_stands):
        return Verdict.VOID
    victor = {"a": result.a, "b": result.b}.get(winner, winner)
    return Verdict.WON if (intent.pick_id == victor) == (intent.side is Side.BACK) else Verdict.LOST


def settle(
    bets: Sequence[Bet], result: Result, terms_at: Callable[[str], Terms], closes: Mapping[str, float | None]
) -> Iterator[Settlement]:
    """One settlement for each matched bet. Commission is on a market's net winnings, shared among its winners."""
    markets = defaultdict(list)
    for bet in bets:
        if bet.stake:
            markets[bet.intent.book, bet.intent.market].append(bet)
    for (book, _), own in markets.items():
        terms = terms_at(book)
        verdicts = [verdict(bet.intent, result, terms) for bet in own]
        amounts = list(map(_winnings, own, verdicts))
        owed, won = round(max(sum(amounts), 0) * terms.commission), sum(max(amount, 0) for amount in amounts)
        for bet, outcome, amount in zip(own, verdicts, amounts, strict=True):
            share = round(owed * amount / won) if amount > 0 else 0
            owed, won = owed - share, won - max(amount, 0)
            yield Settlement(
                happened_at=result.happened_at,
                known_at=result.known_at,
                ref=bet.intent.ref,
                verdict=outcome,
                winnings=amount,
                commission=share,
                close_p=bet.settlement.close_p if bet.settlement else closes[bet.intent.ref],
                revision=result.revision,
            )


def _winnings(bet: Bet, outcome: Verdict) -> int:
    if outcome is Verdict.WON:
        return prize(bet.intent.side, bet.stake, bet.odds)
    return -liability(bet.intent.side, bet.stake, bet.odds) if outcome is Verdict.LOST else 0
