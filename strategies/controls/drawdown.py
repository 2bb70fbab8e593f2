"""After a deep fall, stop for a while."""

from datetime import datetime, timedelta

from strategies.controls.control import Limit, Proposal


class DrawdownHalt:
    """Reads the bankroll's curve, so a halt survives a restart. Afterwards the peak starts again from the low."""

    def __init__(self) -> None:
        self._read = 0
        self._peak = 0
        self._until: datetime | None = None

    def __call__(self, proposal: Proposal) -> Limit | None:
        rules, curve = proposal.rules, proposal.bankroll.curve
        if rules.fixed_bankroll:
            return None
        for at, total in curve[max(self._read - 1, 0) :]:  # the last point read may have moved since
            self._peak = max(self._peak, total)
            if total < self._peak * (1 - rules.max_drawdown):
                self._peak, self._until = total, at + timedelta(days=rules.cooling_off_days)
        self._read = len(curve)
        return Limit(0, "drawdown halt") if self._until and proposal.at < self._until else None
