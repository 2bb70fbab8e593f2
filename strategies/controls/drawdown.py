"""The bankroll never falls further from its highest point than the user allowed."""

from datetime import datetime, timedelta
from typing import NamedTuple

from strategies.bankroll import Bankroll
from strategies.controls.control import Limit, Proposal, Scope
from strategies.rules import Rules

# Of the greatest drawdown allowed. Much later, and what room is left would be staked at more than Kelly: even a true
# edge would then grind down to the limit and stay there.
HALT_AT = 0.5
REASON = "drawdown limit"


class _Mark(NamedTuple):
    peak: int = 0
    until: datetime | None = None  # the end of the halt, if there has been one since that peak

    def after(self, points: list[tuple[datetime, int]], rules: Rules) -> "_Mark":
        peak, until = self
        for at, value in points:
            if value >= peak:
                peak, until = value, None
            elif until is None and value <= peak * (1 - HALT_AT * rules.max_drawdown):
                until = at + timedelta(days=rules.cooling_off_days)
        return _Mark(peak, until)


class Drawdown:
    """Halfway down, betting halts to cool off. Below there, stakes shrink with the room that is left.

    It reads the bankroll's curve, so it survives a restart, and a deposit or withdrawal is no gain or loss.
    """

    def __init__(self, bankroll: Bankroll, rules: Rules) -> None:
        self._bankroll = bankroll
        self._rules = rules
        self._start = self._read = 0
        self._final = self._mark = _Mark()
        self._height = 1.0  # the bankroll as a share of its peak

    def catch_up(self) -> None:
        curve, start = self._bankroll.curve, self._bankroll.path.start
        if start != self._start:
            self._start, self._read, self._final = start, start, _Mark()
        if curve and not self._rules.fixed_bankroll:
            final = curve[self._read : -1]  # the last point can still move, so it leaves no mark
            self._final, self._read = self._final.after(final, self._rules), self._read + len(final)
            self._mark = self._final.after(curve[-1:], self._rules)
            self._height = curve[-1][1] / self._mark.peak if self._mark.peak > 0 else 0.0

    @property
    def halted_until(self) -> datetime | None:
        return self._mark.until

    @property
    def taper(self) -> float:
        """The share of its usual size that a stake gets."""
        most = self._rules.max_drawdown
        return min(max((self._height - 1 + most) / most / (1 - HALT_AT), 0.0), 1.0)

    def __call__(self, proposal: Proposal) -> Limit | None:
        if self._rules.fixed_bankroll:
            return None
        if self._mark.until and proposal.opportunity.at < self._mark.until:
            return Limit(0, "drawdown halt")
        # Even if every open bet loses.
        room = 1 - (1 - self._rules.max_drawdown) / self._height if self._height > 0 else 0
        return Limit(self._bankroll.total * room - self._bankroll.liability, REASON, Scope.ALL)
