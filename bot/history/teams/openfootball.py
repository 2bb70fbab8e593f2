"""Results in the JSON files of openfootball, old and new."""

import re
from pathlib import PurePath

import msgspec

from bot.history.names import plain
from bot.history.reading import Cells, Reading, Tally
from bot.history.sources import Source
from bot.history.teams import rows
from bot.history.teams.divisions import is_country
from bot.sheets import PACKED
from bot.tables import Table
from models.errors import UserError
from models.text import decoded

# For a file that has lost its name. The titles are those of the project's largest leagues.
_TITLES = {
    "en.1": "(english )?premier league",
    "en.2": "(english )?championship",
    "en.3": "(english )?league one",
    "en.4": "(english )?league two",
    "de.1": "(deutsche )?(1 )?bundesliga",
    "de.2": "(deutsche )?2 bundesliga",
    "de.3": "(deutsche )?3 liga",
    "at.1": "osterr(eichische)? bundesliga",
    "es.1": "(spanish |spain )?(primera division( de espana)?|la liga)",
    "es.2": "(spanish |spain )?segunda division( de espana)?",
    "it.1": "(italian )?serie a",
    "it.2": "(italian )?serie b",
    "fr.1": "(french )?ligue 1",
    "fr.2": "(french )?ligue 2",
    "nl.1": "(dutch |netherlands )?eredivisie",
    "pt.1": "(portuguese )?primeira liga",
    "sco.1": "scottish premiership",
}
_NOT_PLAYED = ("awarded", "cancelled", "canceled", "abandoned", "postponed")
_COLUMNS = ("date", "home", "away", "goalsa", "goalsb", "halfa", "halfb")

Goals = list[int | None]


class _Team(msgspec.Struct):
    name: str


class _Score(msgspec.Struct):
    ft: Goals | None = None  # after 90 minutes
    ht: Goals | None = None


class _Match(msgspec.Struct):
    team1: str | _Team
    team2: str | _Team
    date: str | None = None
    score: _Score | Goals | None = None
    score1: int | None = None
    score2: int | None = None
    status: str | None = None

    def cells(self) -> list[str]:
        score = self.score if isinstance(self.score, _Score) else _Score(self.score or [self.score1, self.score2])
        if (self.status or "").casefold() in _NOT_PLAYED:
            score = _Score()
        teams = (team if isinstance(team, str) else team.name for team in (self.team1, self.team2))
        goals = (goal for pair in (score.ft, score.ht) for goal in [*(pair or ()), None, None][:2])
        return [self.date or "", *teams, *("" if goal is None else str(goal) for goal in goals)]


class _Round(msgspec.Struct):
    matches: list[_Match] = []


class _Season(_Round):
    name: str = ""
    rounds: list[_Round] = []


def read(source: Source, tally: Tally) -> list[Reading]:
    text = "" if source.data.startswith(PACKED) else decoded(source.data) or ""
    if not text.lstrip().startswith("{") or '"team1"' not in text:
        return []
    try:
        season = msgspec.json.decode(text, type=_Season, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{source.name}: not sound openfootball JSON ({error})") from error
    matches = [match.cells() for part in (season, *season.rounds) for match in part.matches]
    if not matches:
        raise UserError(f"{source.name}: has no list of `matches` or `rounds`")
    columns = dict(zip(_COLUMNS, zip(*matches, strict=True), strict=True))
    columns["league"] = (_league(source.name, season.name),) * len(matches)
    cells = Cells(Table(source.name, range(1, len(matches) + 1), dict(columns), "match"), tally)
    leagues = cells.texts("league")
    # Its kick-off times name no zone, so only the days are used.
    given = {"league": leagues, **rows.divisions(leagues), "day": cells.days("date")}
    for side, team in zip(rows.SIDES, ("home", "away"), strict=True):
        given[f"name_{side}"] = cells.texts(team)
        given[f"goals_{side}"] = cells.numbers(f"goals{side}", 0, rows.MOST_GOALS)
        given[f"half_time_{side}"] = cells.numbers(f"half{side}", 0, rows.MOST_GOALS)
    return [Reading("soccer", rows.UNPRICED, rows.usable(rows.Origin.OPENFOOTBALL, cells, given))]


def _league(file: str, title: str) -> str:
    """The code that the project names its files by, such as `en.1`, or else the title without its season."""
    title = re.sub(r"\d{4}([/-]\d+)?", "", title).strip()
    titled = [code for code, pattern in _TITLES.items() if re.fullmatch(pattern, plain(title))]
    named = re.findall(r"(?<![a-z])[a-z]{2,3}\.\d(?!\d)", PurePath(file).name.lower())
    # Many countries have a Premier League, so a name comes first, but not one such as `new.1`.
    return next(iter([*(code for code in named if is_country(code[:-2])), *titled, *named, title]))
