"""Bets as the operator refers to them: by their number in the ledger."""

from datetime import datetime

from msgspec import Struct

from bot.config import Config
from bot.control.reply import Reply, counted
from models.errors import UserError
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import backing
from strategies.money import MINOR, pretty
from strategies.odds import show_odds

LINES = 20


class Slip(Struct, frozen=True, kw_only=True):
    """Amounts are in currency."""

    number: int
    ref: str
    placed_at: datetime
    starts_at: datetime
    league: str
    match: str
    pick: str
    book: str
    odds: float
    price: str  # the odds as the user likes to see them
    stake: float
    liability: float
    edge: float | None
    clv: float | None
    status: str  # "to confirm", "matching", "not matched", "open" or a verdict
    profit: float | None
    reason: str


def slip_of(number: int, bet: Bet, config: Config) -> Slip:
    intent, waiting = bet.intent, "to confirm" if config.mode == "manual" else "matching"
    return Slip(
        number=number,
        ref=intent.ref,
        placed_at=intent.known_at,
        starts_at=intent.starts_at,
        league=intent.league,
        match=intent.title,
        pick=backing(intent),
        book=intent.book,
        odds=bet.odds,
        price=show_odds(bet.odds, config.odds_format),
        stake=(bet.stake + bet.unmatched) / MINOR,
        liability=bet.reserved / MINOR,
        edge=intent.edge,
        clv=bet.close_p and bet.value_at(bet.close_p),
        status=waiting if bet.pending else bet.status if bet.stake else "not matched",
        profit=bet.profit / MINOR if bet.settled else None,
        reason=intent.reason,
    )


def find_bet(bankroll: Bankroll, typed: str) -> tuple[int, Bet]:
    name = typed.strip().removeprefix("#")
    for number, (ref, bet) in enumerate(bankroll.bets.items(), 1):
        if name in (ref, str(number)):
            return number, bet
    raise UserError(f"There is no bet {typed!r}. `fairline bets` lists them by number.")


def open_bets(bankroll: Bankroll, config: Config) -> Reply[list[Slip]]:
    slips = [slip_of(number, bet, config) for number, bet in enumerate(bankroll.bets.values(), 1) if bet.reserved]
    if not slips:
        return Reply(slips, "There are no open bets.")
    heading = f"{counted(len(slips), 'open bet')}, risking {pretty(bankroll.liability)} {config.currency}"
    heading += f". The last {LINES}:" if len(slips) > LINES else ":"
    return Reply(slips, "\n".join([heading, *map(in_words, slips[-LINES:])]))


def in_words(slip: Slip) -> str:
    bet = f"{slip.stake:,.2f} on {slip.pick} at {slip.price} with {slip.book}"
    return f"#{slip.number} {bet} ({slip.match}): {slip.status}"
