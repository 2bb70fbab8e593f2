"""After a deep fall, stop for a while."""

from datetime import datetime, timedelta
from typing import NamedTuple

from strategies.controls.control import Limit, Proposal
from strategies.rules import Rules


class _Mark(NamedTuple):
    peak: int = 0
    until: datetime | None = None

    def after(self, points: list[tuple[datetime, int]], rules: Rules) -> "_Mark":
        peak, until = self
        for at, total in points:
            peak = max(peak, total)
            if total <= peak * (1 - rules.max_drawdown):
                peak, until = total, at + timedelta(days=rules.cooling_off_days)
        return _Mark(peak, until)


class DrawdownHalt:
    """Reads the bankroll's curve, so a halt survives a restart. Afterwards the peak starts again from the low."""

    def __init__(self) -> None:
        self._read = 0
        self._mark = _Mark()

    def __call__(self, proposal: Proposal) -> Limit | None:
        rules, curve = proposal.rules, proposal.bankroll.curve
        if rules.fixed_bankroll:
            return None
        final = curve[self._read : -1]  # the last point can still move, so it leaves no mark
        self._mark, self._read = self._mark.after(final, rules), self._read + len(final)
        until = self._mark.after(curve[-1:], rules).until
        return Limit(0, "drawdown halt") if until and proposal.at < until else None
