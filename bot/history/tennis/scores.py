"""Tennis scores as results files write them, the winner's games first: `7-6(4) 3-6 [10-8]`, `6-3 2-1 RET`."""

import re
from math import nan
from typing import NamedTuple

import pandas as pd

from bot.history.reading import Cells
from models.events import Status

_SET = re.compile(r"(\[)?(\d{1,2})-(\d{1,2})\]?(?: ?\([\d-]*\))?")
_ENDINGS = {
    Status.WALKOVER: re.compile(r"\b(w/?o|w\.o|walk ?over)\b"),
    Status.ABANDONED: re.compile(r"\b(played and )?(abandoned|unfinished|abd|abn|in progress|susp\w*|cancel\w*)\b"),
    Status.RETIRED: re.compile(r"(?<![a-z])(ret'?d?|re|retired|def|default|disq\w*)\b"),
}

Games = tuple[int, int]


class Score(NamedTuple):
    status: str
    shape: str = ""  # the sets with the larger number first, which is the same whoever won; blank if unknown
    sets_w: float = nan
    sets_l: float = nan
    games_w: float = nan
    games_l: float = nan
    sound: bool = True


def parse_score(text: str) -> Score:
    """A score that cannot be right, such as one that a spreadsheet turned into a date, keeps only its ending."""
    text = text.casefold().replace("\u2013", "-")
    status = next((status for status, ending in _ENDINGS.items() if ending.search(text)), Status.COMPLETED)
    if status is Status.WALKOVER:
        return Score(status.value)
    if status is not Status.COMPLETED:
        text = _ENDINGS[status].sub("", text)
    if _SET.sub("", text).strip(" .,;"):
        return Score(status.value, sound=False)
    written = [(bool(bracket), (int(won), int(lost))) for bracket, won, lost in _SET.findall(text)]
    return _count(status, [(tiebreak, games) for tiebreak, games in written if any(games)])


def is_score(text: str) -> bool:
    """Whether it looks like one. It may still be impossible."""
    return bool(re.match(r"\d\d? ?[-\u2013:] ?\d", text)) or any(
        own.search(text.casefold()) for own in _ENDINGS.values()
    )


def read_scores(cells: Cells, texts: "pd.Series[str]") -> pd.DataFrame:
    places, distinct = pd.factorize(texts)
    scores = pd.DataFrame(map(parse_score, distinct)).iloc[places].reset_index(drop=True)
    cells.note("Scores dropped, rows kept: impossible", ~scores.pop("sound"))
    return scores


def _count(status: Status, written: list[tuple[bool, Games]]) -> Score:
    if not written and status is Status.COMPLETED:
        return Score(status.value)
    short_sets = len(written) > 1 and all(max(games) == 4 for _, games in written[:-1])
    sets, games = [0, 0], [0, 0]
    unfinished = False
    for tiebreak, pair in written:
        high, low = max(pair), min(pair)
        leader = pair.index(high)
        decider = status is Status.COMPLETED and sets[0] == sets[1] > 0 and (high, low) == (1, 0)
        if tiebreak:
            finished = decider or (high >= 7 + 3 * (status is not Status.COMPLETED) and high - low >= 2)
            games[leader] += finished
        else:
            finished = decider or _is_set(high, low) or (short_sets and high == 4 > low)
            games = [games[0] + pair[0], games[1] + pair[1]]
        sets[leader] += finished
        unfinished = not finished
    if status is Status.COMPLETED and unfinished:
        status = Status.RETIRED
    shape = " ".join(f"{max(pair)}-{min(pair)}" for _, pair in written)
    if status is Status.COMPLETED and sets[0] <= sets[1]:
        return Score(status.value, shape, sound=False)
    return Score(status.value, shape, sets[0], sets[1], games[0], games[1])


def _is_set(high: int, low: int) -> bool:
    return (high >= 6 and high - low >= 2) or (high, low) in ((7, 6), (13, 12))
