"""Small history files about invented players, in the publishers' layouts."""

import csv
import zlib
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from openpyxl import Workbook

MONDAY = date(2021, 6, 7)
PLAYERS = ["Abe Alpha", "Ben Bravo", "Cal Charlie", "Dan Delta", "Eli Echo", "Fin Foxtrot", "Gus Golf", "Hal Hotel"]
ODDS_ROUNDS = {"R32": "1st Round", "R16": "2nd Round", "QF": "Quarterfinals", "SF": "Semifinals", "F": "The Final"}
SERVE = {
    "ace": 4,
    "df": 2,
    "svpt": 60,
    "1stIn": 36,
    "1stWon": 27,
    "2ndWon": 12,
    "SvGms": 10,
    "bpSaved": 3,
    "bpFaced": 5,
}


@dataclass(frozen=True)
class Match:
    winner: str
    loser: str
    round: str = "R32"
    day: int = 1  # after the start
    score: str = "6-4 6-3"
    start: date = MONDAY
    tournament: str = "Testville"
    level: str = "A"
    odds: tuple = (1.5, 2.7)  # on the winner, then the loser
    cells: dict = field(default_factory=dict)  # columns to set in its row

    def reversed(self):
        return replace(self, winner=self.loser, loser=self.winner, odds=self.odds[::-1])


def knockout(players=PLAYERS, **tournament):
    """Quarter-finals on Thursday, semi-finals on Saturday and the final on Sunday. The earlier in the list wins."""
    matches = []
    for name, day in (("QF", 3), ("SF", 5), ("F", 6)):
        for place, (winner, loser) in enumerate(zip(players[::2], players[1::2], strict=True)):
            matches.append(Match(winner, loser, name, day, f"6-{place} 6-{day - 2}", **tournament))
        players = players[::2]
    return matches


def short(name):
    given, _, surname = name.partition(" ")
    return name if name.endswith(".") else f"{surname} {given[0]}."


def results_row(match, number=1):
    row = {
        "tourney_id": f"{match.start.year}-{match.tournament[:4]}",
        "tourney_name": match.tournament,
        "surface": "Clay",
        "draw_size": 128 if match.level == "G" else 32,
        "tourney_level": match.level,
        "tourney_date": f"{match.start:%Y%m%d}",
        "match_num": number,
    }
    for role, name in (("winner", match.winner), ("loser", match.loser)):
        serial = zlib.crc32(name.encode()) % 90_000
        age = round((match.start - date(1995, 1, 1)).days / 365.25 - serial % 7, 1)
        facts = {"id": 100_000 + serial, "name": name, "hand": "R", "ioc": "ATL", "age": age, "rank": 1 + serial % 200}
        row |= {f"{role}_{column}": value for column, value in facts.items()}
    row |= {"score": match.score, "best_of": 3, "round": match.round, "minutes": 90}
    return row | {f"{side}_{column}": count for side in "wl" for column, count in SERVE.items()} | match.cells


def odds_row(match, tour="ATP"):
    row = {
        tour: 1,
        "Location": match.tournament,
        "Tournament": f"{match.tournament} Open",
        "Date": match.start + timedelta(match.day),
        "Series" if tour == "ATP" else "Tier": f"{tour}250",
        "Court": "Indoor",
        "Surface": "Clay",
        "Round": ODDS_ROUNDS.get(match.round, "Round Robin"),
        "Best of": 3,
        "Winner": short(match.winner),
        "Loser": short(match.loser),
    }
    sets = [games.split("-") for games in match.score.split() if "-" in games]
    for number, (won, lost) in enumerate(sets, 1):
        row |= {f"W{number}": int(won), f"L{number}": int(lost)}
    row["Comment"] = {"RET": "Retired", "W/O": "Walkover"}.get(match.score[-3:], "Completed")
    for book in ("B365", "PS", "Max"):
        row |= {f"{book}W": match.odds[0], f"{book}L": match.odds[1]}
    return row | match.cells


def write_rows(path: Path, rows):
    """A workbook if the name ends in .xlsx, else CSV."""
    header = list(dict.fromkeys(column for row in rows for column in row))
    lines = [header, *([row.get(column) for column in header] for row in rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".xlsx":
        book = Workbook()
        for line in lines:
            book.active.append(line)
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(lines)
    return path


def write_results(path, matches):
    return write_rows(path, [results_row(match, number) for number, match in enumerate(matches, 1)])


def write_tennismylife(path, matches):
    """With the publisher's own player ids, and each match under its own day."""
    rows = []
    for match in matches:
        row = results_row(match) | {"indoor": "O", "tourney_date": f"{match.start + timedelta(match.day):%Y%m%d}"}
        ids = {key: f"X{row[key] % 4096:03X}" for key in ("winner_id", "loser_id") if key not in match.cells}
        rows.append(row | ids | match.cells)
    return write_rows(path, rows)


def write_odds(path, matches, tour="ATP"):
    return write_rows(path, [odds_row(match, tour) for match in matches])
