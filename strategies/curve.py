"""The bankroll's path with deposits and withdrawals taken out, on which drawdown is measured."""

from datetime import datetime


class Curve:
    """Each profit or loss moves it by the share of the bankroll that it was.

    Money withdrawn since a bet was placed still counts for that bet, which was sized on it. Otherwise one small loss
    could be all of what was left.
    """

    def __init__(self) -> None:
        self.points: list[tuple[datetime, int]] = []  # after each moment at which it moved
        self.start = 0  # the point from which its peak is taken
        self._level = 0.0
        self._capitals: list[int] = []  # before each withdrawal
        self._missed: dict[str, int] = {}  # by bet, how many of those came before it

    def open(self, moment: datetime, total: int) -> None:
        self.points[:], self.start, self._level = [(moment, total)], 0, total

    def restart(self, moment: datetime, total: int) -> None:
        if not self.points or self.points[-1][1] <= 0:  # nothing grows from nothing
            self._level = max(total, 0)
        self.start = len(self.points)
        self.points.append((moment, round(self._level)))

    def on_withdrawal(self, capital_before: int) -> None:
        self._capitals.append(capital_before)

    def on_bet(self, ref: str) -> None:
        if self._capitals:
            self._missed[ref] = len(self._capitals)

    def on_profit(self, moment: datetime, ref: str, profit: int, total_before: int, capital: int) -> None:
        withdrawn = max([capital, *self._capitals[self._missed.get(ref, 0) :]]) - capital
        if (base := total_before + withdrawn) > 0:
            self._level *= max(1 + profit / base, 0)
        if len(self.points) > self.start + 1 and self.points[-1][0] == moment:
            self.points.pop()  # bets settled together have no order, and so no drawdown between them
        self.points.append((moment, round(self._level)))
