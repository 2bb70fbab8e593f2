"""One sport's imported history, as the tables that training, evaluation and playback all read."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class History:
    """Moments are `datetime64[us, UTC]`, with `opens_at < starts_at < known_at`.

    `matches`, sorted by `known_at` and `match_id`, has the sport's own columns and these:

    match_id   the same in every source and every import
    league     the division code, or ATP, WTA, NHL
    day        the day of play (naive midnight), real or estimated
    opens_at   when the fixture and its first price appear, which is when it is forecast
    starts_at  when betting on it ends
    known_at   when its result is known
    a, b       competitor ids: the home side, or in tennis the canonical name that sorts first, is `a`
    result     "a", "draw", "b", or "" for none
    status     a `Status` value
    periods    sets or periods completed
    headline   whether `evaluate` covers it when completed; in tennis, a tour-level main draw

    `competitors` is indexed by id and has the canonical `name`, which no two share.

    `prices` has a row per match, market, book and moment: `match_id`, `market`, `book`, `at`, and `odds_a`,
    `odds_draw`, `odds_b`, which are decimal odds above 1, or NaN for none.

    `fixtures` are matches that a file lists with no result yet, with the columns that are known before play, and
    `fixture_prices` their odds. They are kept apart, so that nothing trains on them or takes them for void. Their
    `earliest_start` is `starts_at`, or the start of the day if the file gives no time.

    Soccer and hockey add to `matches` the `sources` that have each, and `odds_a`, `odds_draw`, `odds_b`: the sharp
    book's first odds as published, even where `prices` leaves them out as false. To `competitors` they add the
    `country` and all `spellings`, joined by "|".
    """

    sport: str
    matches: pd.DataFrame
    competitors: pd.DataFrame
    prices: pd.DataFrame
    fixtures: pd.DataFrame = field(default_factory=pd.DataFrame)
    fixture_prices: pd.DataFrame = field(default_factory=pd.DataFrame)
