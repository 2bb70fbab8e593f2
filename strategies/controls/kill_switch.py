"""The user's own stop, and the bot's."""

from strategies.controls.control import Limit, Proposal


class KillSwitch:
    on = False
    reason = "kill switch"
    pause = ""  # why the bot has stopped itself

    def __call__(self, proposal: Proposal) -> Limit | None:
        return Limit(0, self.reason if self.on else self.pause) if self.on or self.pause else None
