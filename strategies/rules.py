"""The user's rules for what to bet and how much. `config/paper.toml` explains each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from strategies.books import Terms, usual_terms
from strategies.prices import Devig
from strategies.reference import USUAL_SOURCES

Share = Annotated[float, Meta(gt=0, le=1)]
Amount = Annotated[float, Meta(ge=0.01, le=1e12)]
Multiple = Annotated[float, Meta(gt=1, le=1e6)]


class Rules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    strategy: str = "value"
    books: tuple[str, ...] = ()  # where the user can bet; empty for every book
    references: Annotated[tuple[str, ...], Meta(min_length=1)] = USUAL_SOURCES
    devig: Devig = "power"
    min_edge: Annotated[float, Meta(ge=0, le=1)] = 0.02

    staking: Literal["kelly", "flat"] = "kelly"
    kelly_fraction: Share = 0.25
    flat_stake: Share = 0.005
    fall: Annotated[float, Meta(ge=0.01, le=0.99)] = 0.2
    fall_chance: Annotated[float, Meta(ge=1e-6, le=1)] = 1.0
    fixed_bankroll: bool = False
    min_stake: Amount = 1.0
    top_up: bool = True

    max_bet: Share = 0.02
    max_match: Share = 0.03
    max_day: Share = 0.25
    max_open: Share = 0.35
    max_daily_loss: Share = 0.1
    max_drawdown: Share = 0.6
    cooling_off_days: Annotated[int, Meta(ge=0, le=36_500)] = 14

    min_odds: Multiple = 1.01
    max_odds: Multiple = 10.0
    max_overlay: Multiple = 1.25
    max_book_gap: Share = 0.08
    max_forecast_gap: Share = 0.12
    max_age_seconds: Annotated[float, Meta(gt=0, le=1e7)] = 300.0
    max_lag_seconds: Annotated[float, Meta(ge=0, le=1e7)] = 30.0
    terms: dict[str, Terms] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.min_odds > self.max_odds:
            raise ValueError("`min_odds` is above `max_odds`")

    def terms_at(self, book: str) -> Terms:
        return self.terms.get(book) or usual_terms(book)
