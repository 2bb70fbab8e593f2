"""What the user can tell the bookkeeper to do. A command that comes twice is carried out once."""

from collections.abc import Callable, Iterator

from msgspec import structs

from bot.events import at
from models.errors import UserError
from models.events import Event
from strategies.bankroll import Bankroll, cash_at
from strategies.bets import Bet
from strategies.books import Terms
from strategies.events import POOL, Authority, Deposit, Fill, MoneyEvent, Transfer, Verdict
from strategies.money import liability, pretty
from strategies.settlement import Ruling, settle, standing

LARGEST_RETURN = 10**14
FURTHEST_ODDS = 5  # times the price asked, or under it. Any further is a slipped point, or 150 for +150.


class Command(Event, frozen=True, kw_only=True):
    id: str
    by: str = ""  # who gave it
    note: str = ""


class MoveCash(Command, frozen=True, kw_only=True):
    """Between two accounts, each a book or the pool. None is the outside world."""

    amount: int
    source: str | None
    target: str | None


class ResetDrawdown(Command, frozen=True, kw_only=True):
    """Takes the bankroll as it stands for its peak."""


class BetCommand(Command, frozen=True, kw_only=True):
    ref: str


class Settle(BetCommand, frozen=True, kw_only=True):
    verdict: Verdict
    returned: int = 0  # all that a cash-out paid, the stake included


class Amend(BetCommand, frozen=True, kw_only=True):
    """What was really matched. None leaves a figure as it is."""

    stake: int | None = None
    odds: float | None = None
    first: bool = False  # it answers a suggestion, and must not overwrite an earlier answer


class Answer(Event, frozen=True, kw_only=True):
    id: str
    refusal: str  # empty if it was done


def carry_out(command: Command, bankroll: Bankroll, terms_at: Callable[[str], Terms]) -> Iterator[MoneyEvent]:
    """Each event must be booked before the next is asked for. A refusal comes before the first."""
    if isinstance(command, MoveCash | ResetDrawdown):
        if not bankroll.has_moved(command.id):
            yield _move(command, bankroll) if isinstance(command, MoveCash) else _reset(command, bankroll)
        return
    if not isinstance(command, Settle | Amend):
        raise UserError("This Fairline does not know that command.")
    if (bet := bankroll.bets.get(command.ref)) is None:
        raise UserError(f"There is no bet {command.ref!r}.")
    if isinstance(command, Settle):
        ruling: Ruling | None = _settled(command, bet)
    else:
        yield from _amended(command, bet, bankroll.balances[cash_at(bet.account)])
        ruling = _restated(bet, bankroll.bets[command.ref])
    if ruling:
        yield from settle(bankroll.on_match(bet.intent.match_id), {command.ref: ruling}, terms_at, command.known_at, {})


def _move(move: MoveCash, bankroll: Bankroll) -> Deposit | Transfer:
    source, target, times = move.source, move.target, at(move.known_at)
    if move.amount <= 0 or source == target:
        raise UserError("Give an amount above 0, and two different accounts.")
    if source is None:
        return Deposit(**times, ref=move.id, amount=move.amount, book=target or POOL, note=move.note)
    if move.amount > (cash := bankroll.balances[cash_at(source)]):
        raise UserError(f"There is only {_free(cash, source)}.")
    if target is None:
        return Deposit(**times, ref=move.id, amount=-move.amount, book=source, note=move.note)
    return Transfer(**times, ref=move.id, amount=move.amount, source=source, target=target, note=move.note)


def _free(cash: int, account: str) -> str:
    return f"{pretty(cash)} free {f'at {account}' if account else 'in the pool'}"


def _reset(command: ResetDrawdown, bankroll: Bankroll) -> Deposit:
    if bankroll.total <= 0:
        raise UserError("There is no bankroll to measure from. Pay in with `fairline ledger deposit` first.")
    return Deposit(**at(command.known_at), ref=command.id, amount=0, note=command.note, new_peak=True)


def _settled(command: Settle, bet: Bet) -> Ruling:
    if bet.pending or not bet.stake:
        state = "is still being matched" if bet.pending else "was not matched"
        raise UserError(f"Bet {command.ref} {state}. Say what you got with `fairline bets amend` first.")
    winnings = command.returned - bet.risked if command.verdict is Verdict.CASHED else 0
    if command.verdict is Verdict.CASHED and not -bet.risked <= winnings <= bet.winnings(won=True):
        raise UserError(f"Bet {command.ref} can return from 0 to {pretty(bet.risked + bet.winnings(won=True))}.")
    last = standing(bet)
    revision = last.revision if last and last.by is Authority.USER else 0
    return Ruling(command.verdict, Authority.USER, revision, command.note, winnings)


def _amended(command: Amend, bet: Bet, cash: int) -> Iterator[Fill]:
    asked = bet.intent.stake if bet.pending else bet.stake
    stake, odds = asked if command.stake is None else command.stake, command.odds or bet.odds
    if stake * odds > LARGEST_RETURN:
        raise UserError("That stake and those odds come to more than any book pays.")
    if odds != bet.odds and not 1 / FURTHEST_ODDS <= odds / bet.intent.odds <= FURTHEST_ODDS:
        raise UserError(f"Bet {command.ref} was asked at {bet.intent.odds:g}, so {odds:g} looks like a typing error.")
    if (more := liability(bet.intent.side, stake, odds) - bet.risked) > max(cash, 0):
        short = f"That risks {pretty(more)} more, and there is only {_free(cash, bet.account)}"
        raise UserError(f"{short}. If it is right, record the money with `fairline ledger deposit` first.")
    if bet.pending or (stake, odds) != (bet.stake, bet.odds):
        if command.first and not bet.pending:
            raise UserError("That bet has just been answered. `fairline bets amend` corrects it.")
        revision = bet.fill.revision + 1 if bet.fill else 1
        yield Fill(
            **at(command.known_at), ref=command.ref, matched=stake, odds=odds, revision=revision, note=command.note
        )


def _restated(before: Bet, after: Bet) -> Ruling | None:
    """The same verdict on the amended bet. A cash-out still returned what it did."""
    if (ruling := standing(before)) is None or after is before:
        return None
    if ruling.verdict is Verdict.CASHED:
        winnings = ruling.winnings + before.risked - after.risked if after.stake else 0
        ruling = structs.replace(ruling, winnings=winnings)
    return structs.replace(ruling, by=Authority.USER) if ruling.by is Authority.VENUE else ruling
