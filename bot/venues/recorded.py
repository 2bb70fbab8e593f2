"""The venue of a replay, whose reports are already in the journal."""

from strategies.events import Fill, Intent


class RecordedVenue:
    async def place(self, intent: Intent) -> list[Fill]:
        return []

    reconcile = place
