"""Several playbacks as one, so that their sports share a clock and a bankroll."""

from collections.abc import Sequence, Set
from contextlib import AsyncExitStack, aclosing
from datetime import datetime

from bot.core.scorer import Scorer
from bot.feeds.playback import Feed, Playback


class MergedPlayback:
    """At one moment the sports take turns in the order of their names, however the user listed them."""

    def __init__(self, parts: Sequence[Playback]) -> None:
        self._parts = sorted(parts, key=lambda part: part.sports)
        self.sports = tuple(sport for part in self._parts for sport in part.sports)
        self.start, self.end = min(part.start for part in parts), max(part.end for part in parts)

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        async with AsyncExitStack() as stack:
            feeds = [part.events(max(since, part.start), awaited) for part in self._parts]
            for feed in feeds:
                await stack.enter_async_context(aclosing(feed))
            heads = {feed: event for feed in feeds if (event := await anext(feed, None))}
            while heads:
                feed = min(heads, key=lambda feed: heads[feed].known_at)
                yield heads[feed]
                if event := await anext(feed, None):
                    heads[feed] = event
                else:
                    del heads[feed]

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        for part in self._parts:
            part.stopped(scorer, min(reached, part.end))
