"""The user's own stop."""

from strategies.controls.control import Limit, Proposal


class KillSwitch:
    on = False

    def __call__(self, proposal: Proposal) -> Limit | None:
        return Limit(0, "kill switch") if self.on else None
