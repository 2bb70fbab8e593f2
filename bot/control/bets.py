"""Bets as the operator refers to them: by their number in the ledger."""

from datetime import datetime
from pathlib import Path

import numpy as np
from msgspec import Struct

from bot.config import Config
from bot.control.reply import Reply, counted
from bot.ledger.daybook import Mask, Rows, checksum
from bot.ledger.index import Reading, open_daybook
from bot.ledger.ledger import find_ledger
from bot.ledger.places import Place
from bot.venues.manual import worst_odds
from models.errors import UserError
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import backing
from strategies.money import MINOR
from strategies.odds import show_odds

LINES = 20
TO_CONFIRM = "to confirm"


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
    worst_price: str  # at which a manual bet is still worth placing
    stake: float
    liability: float
    edge: float | None
    clv: float | None
    status: str  # "to confirm", "matching", "not matched", "open" or a verdict
    profit: float | None
    reason: str


def status_of(bet: Bet, config: Config) -> str:
    if bet.pending:
        return TO_CONFIRM if config.mode == "manual" else "matching"
    return bet.status if bet.stake else "not matched"


def slip_of(number: int, bet: Bet, config: Config) -> Slip:
    intent, status = bet.intent, status_of(bet, config)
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
        worst_price=show_odds(worst_odds(intent, config.betting), config.odds_format) if status == TO_CONFIRM else "",
        stake=(bet.stake + bet.unmatched) / MINOR,
        liability=bet.reserved / MINOR,
        edge=intent.edge,
        clv=bet.close_p and bet.value_at(bet.close_p),
        status=status,
        profit=bet.profit / MINOR if bet.settled else None,
        reason=intent.reason,
    )


async def read_slip(home: Path, config: Config, typed: str) -> Slip:
    number, bet, _ = await find_bet(home, config, typed)
    return slip_of(number, bet, config)


async def find_bet(home: Path, config: Config, typed: str) -> tuple[int, Bet, int]:
    """The bet's number, the bet, and the bankroll as it now stands."""
    name = typed.strip().removeprefix("#")
    async with open_daybook(find_ledger(home, config.mode)) as reading:
        bets = _in_order(reading)
        fitting = bets.ref == checksum(name)
        if name.isdecimal():
            fitting |= np.arange(1, len(bets) + 1) == float(name)
        for number, bet in await _numbered(reading, bets, fitting):
            if name in (bet.intent.ref, str(number)):
                return number, bet, int(reading.book.totals[-1])
    raise UserError(f"There is no bet {typed!r}. `fairline bets` lists them by number.")


async def last_bets(place: Place, only_open: bool, most: int | None) -> tuple[list[tuple[int, Bet]], int]:
    """With how many there are in all. One that was never matched is not counted."""
    async with open_daybook(place) as reading:
        bets = _in_order(reading)
        found = np.flatnonzero((bets.reserved > 0) | ((bets.stake > 0) & (not only_open)))
        return await _numbered(reading, bets, np.isin(np.arange(len(bets)), found[::-1][:most])), len(found)


async def latest_slips(reading: Reading, config: Config, most: int = 0) -> list[Slip]:
    """Every open bet, and the last `most` that were matched."""
    wanted = (bets := _in_order(reading)).reserved > 0
    wanted[np.flatnonzero(bets.stake)[::-1][:most]] = True
    return [slip_of(number, bet, config) for number, bet in await _numbered(reading, bets, wanted)]


def _in_order(reading: Reading) -> Rows:
    bets = reading.book.standing(len(reading.book))
    return bets[np.argsort(bets.bet)]


async def _numbered(reading: Reading, bets: Rows, wanted: Mask) -> list[tuple[int, Bet]]:
    """No other bet's entries are read."""
    events = await reading.events(np.flatnonzero(np.isin(reading.book.rows.bet, bets.bet[wanted])).tolist())
    return list(zip((np.flatnonzero(wanted) + 1).tolist(), Bankroll(events).bets.values(), strict=True))


async def open_bets(home: Path, config: Config) -> Reply[list[Slip]]:
    async with open_daybook(find_ledger(home, config.mode)) as reading:
        slips = await latest_slips(reading, config)
    if not slips:
        return Reply(slips, "There are no open bets.")
    heading = (
        f"{counted(len(slips), 'open bet')}, risking {sum(slip.liability for slip in slips):,.2f} {config.currency}"
    )
    heading += f". The last {LINES}:" if len(slips) > LINES else ":"
    return Reply(slips, "\n".join([heading, *map(in_words, slips[-LINES:])]))


def in_words(slip: Slip) -> str:
    bet = f"{slip.stake:,.2f} on {slip.pick} at {slip.price} with {slip.book}"
    return f"#{slip.number} {bet} ({slip.match}): {slip.status}"
