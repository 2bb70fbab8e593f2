"""Whether an account at a real venue is fit to bet from."""

from collections.abc import Container

from bot.config import Config
from bot.venues.exchange import Account
from models.errors import UserError
from strategies.bankroll import Bankroll
from strategies.events import Authority
from strategies.money import pretty, to_minor

SLACK = 0.01  # of the bankroll, for rounding and for charges that belong to no bet


def require_fit(account: Account, config: Config, opening: bool) -> None:
    """`opening` says that the ledger is about to be opened with the `bankroll` setting."""
    if fault := unfit(account, config, Bankroll())[1]:
        raise UserError(fault)
    if opening and account.available < (bankroll := to_minor(config.bankroll)):
        raise UserError(
            f"`bankroll` is {pretty(bankroll)}, but the account has only {pretty(account.available)} free. "
            "Lower the setting, or pay in."
        )


def unfit(account: Account, config: Config, bankroll: Bankroll, unbooked: Container[str] = ()) -> tuple[str, str]:
    """The reason for a refusal and a sentence for the user, both empty if all is well.

    `unbooked` are the bets whose latest settlement may not have reached the bankroll.
    """
    if account.delayed:
        return "delayed prices", "The venue's prices are delayed, so real money is refused. It takes a live key."
    if account.currency != config.currency:
        return "wrong currency", f"The account is in {account.currency}, and `currency` is {config.currency}."
    held, least = account.available + account.exposure, _least_held(bankroll, unbooked)
    if held < least * (1 - SLACK):
        return "account short of the ledger", (
            f"The account holds {pretty(held)}, and by the ledger it should hold {pretty(least)} or more. "
            "If you took money out, record it with `fairline ledger withdraw`."
        )
    return "", ""


def _least_held(bankroll: Bankroll, unbooked: Container[str]) -> int:
    """As if every bet were lost that the venue is not known to have settled, since either side may be ahead."""
    unsure = (
        bet
        for ref, bet in bankroll.bets.items()
        if not bet.settlement or bet.settlement.by is not Authority.VENUE or ref in unbooked
    )
    return bankroll.total - sum(bet.profit + bet.risked for bet in unsure)
