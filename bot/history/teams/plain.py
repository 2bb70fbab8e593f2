"""Fairline's own layout, for any soccer or hockey league: a row a match, with odds if there are any."""

import numpy as np
import pandas as pd

from bot.history.reading import Cells, Reading, Tally, translate
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.divisions import Division, country_code, division, from_code
from bot.history.teams.market import Moment, odds_column
from bot.history.teams.names import key
from bot.history.teams.timing import kick_offs
from bot.tables import find_tables
from models.errors import UserError
from models.teams.events import MONEYLINE, NINETY_MINUTES, REGULATION, ZONES
from strategies.books import book_name

UNNAMED_BOOK = "book"

_MARKS = ("home", "away")
_REQUIRED = ("date", "league", "home_goals", "away_goals")
_COUNTS = ("half_time", "shots", "on_target", "corners", "red_cards")
_SPORTS = {"soccer": False, "football": False, "hockey": True, "ice hockey": True}
_YES, _NO = ("yes", "y", "true", "1", "x", "ot", "so", "aet"), ("no", "n", "false", "0", "", "-", "reg")
_HEADINGS = {"a": "home", "draw": "draw", "b": "away"}


def read(source: Source, tally: Tally) -> list[Reading]:
    found = []
    for table in find_tables(source.name, source.data, _MARKS):
        table.require(_REQUIRED)
        found += _read(Cells(table, tally))
    return found


def _read(cells: Cells) -> list[Reading]:
    leagues = cells.texts("league")
    sports = cells.texts("sport").str.casefold()
    sports = sports.mask((sports == "") & (translate(leagues, key) == "nhl"), "hockey").replace("", "soccer")
    _refuse(cells, "sport", ~sports.isin(_SPORTS), "soccer or hockey")
    hockey = sports.map(_SPORTS).astype(bool)
    tiers = cells.numbers("tier", 1, 20).fillna(0).astype(int).astype("str")
    given = {"league": leagues, **rows.divisions(tiers + "|" + cells.names("country") + "|" + leagues, _division)}
    given |= _times(cells, hockey) | _goals(cells, hockey) | _odds(cells, hockey)
    given["neutral"] = _flags(cells, "neutral")
    for side in rows.SIDES:
        given[f"name_{side}"] = cells.names(_HEADINGS[side])
        given |= {f"{count}_{side}": cells.numbers(f"{_HEADINGS[side]}_{count}", 0, 150) for count in _COUNTS}
    return rows.readings(rows.PRICED, rows.usable(rows.Origin.PLAIN, cells, given), hockey)


def _division(cells: str) -> Division:
    tier, country, league = cells.split("|", 2)
    usual = from_code(league)
    if not country or not league or usual.country == "NHL":
        return usual._replace(tier=int(tier) or usual.tier)
    return division(country_code(country), int(tier) or usual.tier)


def _times(cells: Cells, hockey: "pd.Series[bool]") -> dict[str, pd.Series]:
    """With a time, the day is that of the sport's own zone, however the file writes the moment."""
    days = cells.days("date")
    starts = kick_offs(cells, days, "UTC")
    soccer_day, hockey_day = (starts.dt.tz_convert(ZONES[sport]).dt.tz_localize(None) for sport in ("soccer", "hockey"))
    return {"day": soccer_day.mask(hockey, hockey_day).dt.floor("D").fillna(days), "kick_off": starts}


def _goals(cells: Cells, hockey: "pd.Series[bool]") -> dict[str, pd.Series]:
    """A hockey game that went to overtime was level in regulation."""
    home, away = (cells.numbers(f"{side}_goals", 0, rows.MOST_GOALS) for side in ("home", "away"))
    overtime = _flags(cells, "overtime") & hockey
    cells.drop("overtime ends with a lead of one goal", overtime & ((home - away).abs() > 1))
    level = np.minimum(home, away)
    found = {"goals_a": home.mask(overtime, level), "goals_b": away.mask(overtime, level)}
    if not cells.table.has("overtime"):  # any lead of one goal may have come after regulation
        unknown = hockey & ((home - away).abs() == 1)
        cells.note("Regulation scores unknown, rows kept: no column overtime", unknown)
        found = {column: goals.mask(unknown) for column, goals in found.items()}
    return found | {"final_a": home.where(hockey), "final_b": away.where(hockey)}


def _odds(cells: Cells, hockey: "pd.Series[bool]") -> dict[str, pd.Series]:
    """Hockey odds with a draw are for regulation, and without one for the moneyline."""
    books = translate(cells.names("book"), lambda book: book_name(book) or UNNAMED_BOOK)
    found = {}
    for moment, prefix in ((Moment.ON_THE_DAY, "odds"), (Moment.CLOSING, "close")):
        odds = {outcome: cells.odds(f"{prefix}_{heading}") for outcome, heading in _HEADINGS.items()}
        three_way = pd.Series(cells.table.filled(f"{prefix}_draw"))
        cells.note("Odds dropped, rows kept: soccer needs the draw's too", ~hockey & ~three_way & odds["a"].notna())
        # Every draw is a one-goal game, so without those a backtest would see only the bets that could not lose to one.
        blind = hockey & three_way & pd.Series(cells.table.filled("home_goals")) & (not cells.table.has("overtime"))
        cells.note("Regulation odds dropped, rows kept: no column overtime", blind)
        markets = {NINETY_MINUTES: ~hockey, MONEYLINE: hockey & ~three_way, REGULATION: hockey & three_way & ~blind}
        for market, where in markets.items():
            for book in books[where & odds["a"].notna()].unique():
                for outcome in market.outcomes:
                    found[odds_column(moment, market, book, outcome)] = odds[outcome].where(where & (books == book))
    return found


def _flags(cells: Cells, column: str) -> "pd.Series[bool]":
    texts = cells.texts(column).str.casefold()
    _refuse(cells, column, ~texts.isin(_YES + _NO), "yes or no")
    return texts.isin(_YES)


def _refuse(cells: Cells, column: str, wrong: "pd.Series[bool]", wanted: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise UserError(f"{cells.table.where(row)}: {column} should be {wanted}, not {cells.texts(column)[row][:40]!r}")
