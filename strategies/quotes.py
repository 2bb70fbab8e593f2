"""Prices as events."""

from models.events import Event


class Quotes(Event, frozen=True, kw_only=True):
    """Back prices on one market that arrived together, so that the best of them can be chosen."""

    source: str
    match_id: str
    market: str
    books: dict[str, dict[str, float]]  # book -> outcome -> decimal odds
    in_play: bool = False  # play may begin before the listed start
