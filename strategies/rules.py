"""The user's rules for what to bet and how much. `config/paper.toml` explains each."""

from typing import Annotated

from msgspec import Meta, Struct, field

from strategies.books import Terms, usual_terms
from strategies.reference import USUAL_SOURCES

Share = Annotated[float, Meta(gt=0, le=1)]
Amount = Annotated[float, Meta(ge=0.01, le=1e12)]


class Rules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    strategy: str = "value"
    books: tuple[str, ...] = ()  # where the user can bet; empty for every book
    references: Annotated[tuple[str, ...], Meta(min_length=1)] = USUAL_SOURCES
    min_edge: Annotated[float, Meta(ge=0, le=1)] = 0.02
    kelly_fraction: Share = 0.25
    fixed_bankroll: bool = False
    min_stake: Amount = 1.0
    max_bet: Share = 0.02
    max_match: Share = 0.03
    max_day: Share = 0.25
    max_odds: Annotated[float, Meta(gt=1)] = 10.0
    max_overlay: Annotated[float, Meta(gt=1)] = 1.25
    max_drawdown: Share = 0.3
    cooling_off_days: Annotated[int, Meta(ge=1, le=36_500)] = 14
    terms: dict[str, Terms] = field(default_factory=dict)

    def terms_at(self, book: str) -> Terms:
        return self.terms.get(book) or usual_terms(book)
