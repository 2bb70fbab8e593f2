"""Amounts are whole minor units inside, and currency only where people read or type them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from math import floor, isfinite

from models.errors import UserError
from strategies.events import Side

MINOR = 100
# A comma is a thousands mark before three digits, and a decimal one before fewer.
_AMOUNT = re.compile(r"[£$€]? ?([1-9]\d{0,2}(?:,\d{3}){1,3}(?!,)|\d{1,12}|(?=\.\d))(?:[.,](\d{0,2}))?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")


def to_minor(amount: float) -> int:
    return round(amount * MINOR)


def read_amount(text: str) -> int:
    """As typed: 20, 12.50, 12,50, 1,000 or £5."""
    if not (found := _AMOUNT.fullmatch(text.strip())):
        raise UserError(f"{text!r} is not an amount. Write it as 25 or 1250.50.")
    return int(found[1].replace(",", "") or 0) * MINOR + int((found[2] or "").ljust(2, "0"))


def read_number(text: str) -> float:
    """As typed: 0.02, 0,02, 2% or 10,000."""
    typed = text.strip()
    digits = typed.removesuffix("%").rstrip()
    digits = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
    with suppress(ValueError):
        if isfinite(number := float(f"{digits}e-2" if typed.endswith("%") else digits)):
            return number
    raise UserError(f"{text!r} is not a number. Write it as 0.02 or 2%.")


def round_down(minor: float) -> int:
    """A stake never exceeds what was allowed, but 16.90 stays 16.90 despite binary fractions."""
    return floor(minor + 1e-6)


def pretty(minor: int, sign: str = "-") -> str:
    return f"{minor / MINOR:{sign},.2f}"


def liability(side: Side, stake: int, odds: float) -> int:
    """What a bet can lose."""
    return stake if side is Side.BACK else round(stake * (odds - 1))


def prize(side: Side, stake: int, odds: float) -> int:
    """What a bet can win, which is what its other side can lose."""
    return liability(Side.LAY if side is Side.BACK else Side.BACK, stake, odds)


def commission_on(net_winnings: int, rate: float) -> int:
    return round(max(net_winnings, 0) * rate)


def share_out(owed: int, winnings: Mapping[str, int]) -> dict[str, int]:
    """A market's commission among its winners, to the penny."""
    shares, won = {}, sum(max(amount, 0) for amount in winnings.values())
    for bet, amount in winnings.items():
        shares[bet] = round(owed * amount / won) if amount > 0 else 0
        owed, won = owed - shares[bet], won - max(amount, 0)
    return shares
