"""The venue of a replay, whose reports are already in the journal."""

from datetime import datetime

from strategies.events import Fill, Intent


class RecordedVenue:
    async def place(self, intent: Intent) -> list[Fill]:
        return []

    reconcile = place

    def due(self, before: datetime | None) -> list[Fill]:
        return []
