"""Results with odds, in the layout of tennis-data.co.uk."""

import re

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from bot.history.names import is_name, plain
from bot.history.reading import Cells, Reading, Tally, translate
from bot.history.sources import Source
from bot.history.tennis.rounds import DAY, STAGES, dated_by_match
from bot.history.tennis.scores import read_scores
from bot.history.tennis.tournaments import indoors, level, place, surfaces
from bot.tables import find_tables
from models.errors import UserError
from models.tennis.events import Level
from strategies.books import book_name

LONGEST_BREAK = 12 * DAY  # between two days of one tournament
STRAYS = 4  # so few rows, far from the rest of their tournament, have the wrong date

_MARKS = ("winner", "loser")
_REQUIRED = (*_MARKS, "date", "location", "round")
_TOURS = {"atp": "atp", "wta": "wta", "series": "atp", "tier": "wta"}
_NOT_BOOKS = ("max", "avg")
_NAMED_ROUNDS = {"quarter": "QF", "semi": "SF", "third place": "BR", "final": "F", "robin": "RR"}
_ROUND = re.compile(rf"^[1-4](?![\d.,/-])|{'|'.join(_NAMED_ROUNDS)}", re.IGNORECASE)
_ENDINGS = {"completed": "", "walkover": "W/O", "cancelled": "ABD", "sched": "ABD"}
_ENDINGS |= dict.fromkeys(("retired", "disqualified", "awarded"), "RET")


def read(source: Source, tally: Tally) -> list[Reading]:
    return [_read(Cells(table, tally)) for table in find_tables(source.name, source.data, _MARKS)]


def _read(cells: Cells) -> Reading:
    cells.table.require(_REQUIRED)
    tour = next((tour for column, tour in _TOURS.items() if cells.table.has(column)), None)
    if tour is None:
        raise UserError(f"{cells.table.name}: the header has no column ATP or WTA to show the tour")
    rows = _billing(cells)
    for side, role in (("w", "winner"), ("l", "loser")):
        rows[f"name_{side}"] = cells.names(role)
        rows[f"rank_{side}"] = cells.numbers(f"{side}rank", 1, 5_000)
        rows[f"rank_points_{side}"] = cells.numbers(f"{side}pts", 0, 50_000)
        cells.drop("a player has no name", ~translate(rows[f"name_{side}"], is_name))
    return Reading(
        tour, "odds", cells.kept(pd.concat([rows, read_scores(cells, _scores(cells)), _odds(cells)], axis=1))
    )


def _billing(cells: Cells) -> pd.DataFrame:
    location, title = cells.names("location"), cells.names("tournament")
    tourney = translate(location + " " + title, plain)
    rows = _dates(cells, tourney)
    rows["event"] = tourney + " " + rows["start"].astype("str")
    rows["level"] = translate(cells.texts("series") + cells.texts("tier"), lambda code: level(code, ""))
    rows["tournament"] = translate(location.mask(rows["level"] == Level.SLAM, title), place)
    rounds = cells.choices("round", "rounds such as 1st Round or Semifinals", _ROUND.search)
    rows["stage"], rows["draw"] = _stages(rounds.str.casefold(), rows)
    rows["day"] = rows["day"].where(dated_by_match(rows, rows["event"]))
    return rows.assign(
        surface=surfaces(cells),
        indoor=indoors(cells, "court"),
        best_of=cells.numbers("best_of", 1, 5).fillna(3),
    )


def _dates(cells: Cells, tourney: "pd.Series[str]") -> pd.DataFrame:
    """A sheet may hold several seasons, so a tournament is a spell of days under one name."""
    rows = pd.DataFrame({"tourney": tourney, "day": cells.days("date")}).sort_values(["tourney", "day"])
    spell = (~(rows.groupby("tourney")["day"].diff() <= LONGEST_BREAK)).cumsum()
    size = rows.groupby(spell)["day"].transform("count")
    stray = (size == 0) | ((size <= STRAYS) & (size.groupby(rows["tourney"]).transform("max") > 2 * size))
    rows["day"] = rows["day"].mask(stray)
    rows["start"] = rows.groupby(spell)["day"].transform("min")
    rows = rows.sort_index()
    rows["start"] = rows.groupby("tourney")["start"].ffill().groupby(tourney).bfill()
    cells.drop("the tournament has no date", rows["start"].isna())
    cells.note("Dates dropped, rows kept: blank, or far from the rest of the tournament", rows["day"].isna())
    return rows[["start", "day"]]


def _stages(rounds: "pd.Series[str]", rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """`2nd Round` is R64, R32 or R16, by the size of the draw, which the numbers of rounds and matches show."""
    nth = rounds.str.extract(r"^([1-4])", expand=False).astype(float)
    events = rows["event"].fillna("")  # one with no date is dropped later
    matches = nth.groupby([events, rounds]).transform("count").clip(lower=8)
    draw = (2 ** (np.ceil(np.log2(matches)) + nth)).groupby(events).transform("max")
    draw = draw.clip(32, 128).mask(rows["level"] == Level.SLAM, 128)
    numbered = translate((draw / 2 ** (nth - 1)).astype("str"), lambda left: f"R{left}".removesuffix(".0"))
    named = translate(rounds, lambda text: next((code for word, code in _NAMED_ROUNDS.items() if word in text), "RR"))
    return numbered.where(nth.notna(), named).map(STAGES).astype("int8"), draw


def _scores(cells: Cells) -> "pd.Series[str]":
    """In the results files' notation."""
    score = translate(cells.names("comment"), _ending).astype("str")
    for number in range(5, 0, -1):
        won, lost = (cells.numbers(f"{side}{number}", 0, 99).astype("Int64").astype("str") for side in "wl")
        score = (won + "-" + lost + " ").fillna("") + score
    return score


def _ending(comment: str) -> str:
    """Comments are typed by hand."""
    nearest = process.extractOne(comment.casefold(), list(_ENDINGS), scorer=fuzz.ratio, score_cutoff=65)
    return _ENDINGS[nearest[0]] if nearest else ""


def _odds(cells: Cells) -> pd.DataFrame:
    """Two columns a book: `odds:pinnacle_w` and `odds:pinnacle_l`."""
    columns = cells.table.columns
    prefixes = [column[:-1] for column in columns if re.fullmatch(r"[\w&]{2,12}w", column)]
    books = [prefix for prefix in prefixes if f"{prefix}l" in columns and prefix not in _NOT_BOOKS]
    return pd.DataFrame({f"odds:{book_name(book)}_{side}": cells.odds(book + side) for book in books for side in "wl"})
