"""Results in Jeff Sackmann's layout, which TennisMyLife follows with its own player ids and an `indoor` column."""

import re
from pathlib import PurePath

import pandas as pd

from bot.history.names import is_name, plain
from bot.history.reading import Cells, Reading, Tally, translate
from bot.history.sources import Source
from bot.history.tennis.rounds import DAY, QUALIFYING, STAGES
from bot.history.tennis.scores import is_score, read_scores
from bot.history.tennis.tournaments import indoors, level, place, surfaces
from bot.tables import find_tables
from models.errors import UserError
from models.tennis.events import Entry

SACKMANN, TENNISMYLIFE = 0, 1  # where both have a match, the first is believed
LONGEST_EVENT = 21 * DAY

_MARKS = ("winner_name", "loser_name", "winner_id", "loser_id")
_REQUIRED = ("winner_name", "loser_name", "tourney_name", "tourney_date", "tourney_level", "round", "score")
_SIDES = {"w": "winner", "l": "loser"}
_ENTRIES = {"Q": Entry.QUALIFIER, "LL": Entry.LUCKY_LOSER, "WC": Entry.WILD_CARD}
_ENTRIES |= dict.fromkeys(("PR", "SR"), Entry.PROTECTED)
_SERVE = {
    "aces": "ace",
    "double_faults": "df",
    "serve_points": "svpt",
    "first_in": "1stin",
    "first_won": "1stwon",
    "second_won": "2ndwon",
    "serve_games": "svgms",
    "breaks_saved": "bpsaved",
    "breaks_faced": "bpfaced",
}
_STROKES = {"unforced_errors": "ue", "winners": "winners", "net_approaches": "netpt", "net_won": "netwon"}
_SPEEDS = {"first_speed": "1stspeed", "second_speed": "2ndspeed"}
_BETWEEN_TOURS = 179  # cm: the women average 173, and the men 185


def read(source: Source, tally: Tally) -> list[Reading]:
    return [_read(Cells(table, tally)) for table in find_tables(source.name, source.data, _MARKS, enough=2)]


def _read(cells: Cells) -> Reading:
    cells.table.require(_REQUIRED)
    ids = cells.texts("winner_id").str.removesuffix(".0")
    own_ids = cells.table.has("indoor") or ids.str.isdigit().mean() < 0.5
    rows = _billing(cells, TENNISMYLIFE if own_ids else SACKMANN)
    players = [_player(cells, side, rows).add_suffix(f"_{side}") for side in _SIDES]
    rows = pd.concat([rows, *players], axis=1)
    cells.drop("a player has no name", ~(translate(rows["name_w"], is_name) & translate(rows["name_l"], is_name)))
    cells.drop("the same player is on both sides", rows["key_w"] == rows["key_l"])
    play = [_play(cells, side).add_suffix(f"_{side}") for side in _SIDES]
    scores = cells.choices("score", "scores such as 6-4 7-5", is_score)
    rows = cells.kept(pd.concat([rows, read_scores(cells, scores), *play], axis=1))
    return Reading(_tour(cells, rows), "results", rows)


def _billing(cells: Cells, publisher: int) -> pd.DataFrame:
    dates, names, rounds = cells.days("tourney_date"), cells.names("tourney_name"), cells.texts("round").str.upper()
    stage = rounds.mask((rounds == "") & (cells.texts("score") != ""), "RR").replace("3RD/4TH", "BR").map(STAGES)
    cells.table.expect("round", "rounds such as R32, QF or Q1", stage.notna())
    cells.drop("tourney_date is not a date", dates.isna())
    cells.drop("the round is not one such as R32, QF or Q1", stage.isna())
    stage = stage.fillna(0).astype("int8")
    tourney = cells.texts("tourney_id") + " " + translate(names, plain)
    start, day = _start_and_day(dates, tourney, stage, publisher)
    return pd.DataFrame(
        {
            "publisher": publisher,
            "tourney": tourney,
            "event": tourney + " " + start.astype("str"),
            "start": start,
            "day": day,
            "stage": stage,
            "draw": cells.numbers("draw_size", 2, 256),
            "tournament": translate(names, place),
            "level": translate(cells.texts("tourney_level") + "|" + names, lambda both: level(*both.split("|", 1))),
            "surface": surfaces(cells),
            "indoor": indoors(cells, "indoor"),
            "best_of": cells.numbers("best_of", 1, 5).fillna(3),
            "minutes": cells.numbers("minutes", 1, 700),
        }
    )


def _start_and_day(
    dates: pd.Series, tourney: pd.Series, stage: pd.Series, publisher: int
) -> tuple[pd.Series, pd.Series]:
    """TennisMyLife dates some tournaments by their week, and others match by match."""
    by_draw = dates.groupby([tourney, QUALIFYING[stage]])
    first = by_draw.transform("min")
    by_match = (by_draw.transform("max") - first).between(DAY, LONGEST_EVENT) & (publisher == TENNISMYLIFE)
    start = first.where(by_match, dates)
    main_start = start.mask(QUALIFYING[stage]).groupby(tourney).transform("min")
    return start.mask(QUALIFYING[stage] & ((main_start - start).abs() < 8 * DAY), main_start), dates.where(by_match)


def _player(cells: Cells, side: str, billing: pd.DataFrame) -> pd.DataFrame:
    role = _SIDES[side]
    name, given_id = cells.names(f"{role}_name"), cells.texts(f"{role}_id").str.removesuffix(".0").str.upper()
    return pd.DataFrame(
        {
            "key": billing["publisher"].astype("str") + ":" + given_id.mask(given_id == "", name.str.casefold()),
            "name": name,
            "country": cells.names(f"{role}_ioc").str.upper(),
            "entry": translate(cells.names(f"{role}_entry"), lambda entry: int(_ENTRIES.get(entry.upper(), 0))),
            "rank": cells.numbers(f"{role}_rank", 1, 5_000),
            "rank_points": cells.numbers(f"{role}_rank_points", 0, 50_000),
            "age": cells.numbers(f"{role}_age", 10, 80, whole=False),
            "height": cells.numbers(f"{role}_ht", 140, 225),
            "left_handed": cells.names(f"{role}_hand").str.upper().map({"L": 1.0, "R": 0.0}),
        }
    )


def _play(cells: Cells, side: str) -> pd.DataFrame:
    def counts(columns: dict[str, str], low: int, high: int) -> pd.DataFrame:
        read = {name: cells.numbers(f"{side}_{c}", low, high, False, "Statistics") for name, c in columns.items()}
        return pd.DataFrame(read, dtype="float32")

    serve, strokes = counts(_SERVE, 0, 600), counts(_STROKES, 0, 600)
    points, first_in = serve["serve_points"], serve["first_in"]
    bad_serve = (first_in > points) | (serve["first_won"] > first_in) | (serve["second_won"] > points - first_in)
    bad_serve |= (serve["aces"] > points) | (serve["double_faults"] > points)
    bad_breaks = serve["breaks_saved"] > serve["breaks_faced"]
    bad_net = strokes["net_won"] > strokes["net_approaches"]
    cells.note("Statistics dropped, rows kept: impossible", bad_serve | bad_breaks | bad_net)
    serve.loc[bad_serve | (points == 0)] = None
    serve.loc[bad_breaks, ["breaks_saved", "breaks_faced"]] = None
    serve.loc[serve["serve_games"] == 0, "serve_games"] = None  # TennisMyLife's way of leaving it blank
    strokes.loc[bad_net, ["net_approaches", "net_won"]] = None
    return pd.concat([serve, strokes, counts(_SPEEDS, 60, 270)], axis=1)


def _tour(cells: Cells, rows: pd.DataFrame) -> str:
    """The layout is the same for both tours, so the rows vote, on the surest clues first."""
    levels, ids, heights = cells.texts("tourney_level").str.upper(), cells.texts("winner_id"), rows["height_w"]
    file = PurePath(cells.table.name).name.casefold()
    clues = [
        (
            rows["tourney"].str.contains(r"-[mM]-|davis cup| ch$| f\d+$| m[12]5\b").sum(),
            rows["tourney"].str.contains(r"-[wW]-|fed cup|bjk cup|billie jean| w\d+\b|\bwta\b").sum()
            + levels.str.fullmatch(r"PM?|I|T[1-5]|W|WTA.*").sum(),
        ),
        ((rows["best_of"] == 5).mean() > 0.1 or ids.str.fullmatch(r"[A-Z][A-Z\d]{3}|1\d{5}").mean() > 0.5, 0),
        (heights.mean() > _BETWEEN_TOURS, heights.mean() <= _BETWEEN_TOURS) if heights.count() >= 10 else (0, 0),
        (levels.isin(["A", "M", "S"]).sum(), 0),
        (bool(re.search("atp|challenger", file)), "wta" in file),
        ((heights > _BETWEEN_TOURS).sum(), (heights <= _BETWEEN_TOURS).sum()),
    ]
    for men, women in clues:
        if men != women:
            return "atp" if men > women else "wta"
    raise UserError(f"{cells.table.name}: nothing shows whether these are men or women. Put atp or wta in its name.")
