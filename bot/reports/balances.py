"""Where the money is."""

from collections.abc import Sequence

from msgspec import Struct

from bot.ledger.statement import Statement
from strategies.bankroll import cash_at
from strategies.bets import Bet
from strategies.events import POOL
from strategies.money import MINOR


class Balance(Struct):
    """Amounts are in currency."""

    paid_in: float  # less what was taken out or moved away
    profit: float
    open_liability: float
    cash: float


class Balances(Struct):
    currency: str
    accounts: dict[str, Balance]
    total: Balance


def balances_of(record: Statement) -> Balances:
    bankroll, bets = record.bankroll, list(record.bankroll.bets.values())
    accounts = {
        book or "pool": _balance(bankroll.balances[cash_at(book)], [bet for bet in bets if bet.account == book])
        for book in (POOL, *sorted(bankroll.accounts))
    }
    return Balances(record.currency, accounts, _balance(bankroll.cash, bets))


def _balance(cash: int, bets: Sequence[Bet]) -> Balance:
    profit, reserved = sum(bet.profit for bet in bets), sum(bet.reserved for bet in bets)
    return Balance((cash + reserved - profit) / MINOR, profit / MINOR, reserved / MINOR, cash / MINOR)
