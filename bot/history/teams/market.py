"""The odds in team matches' rows: as a table of prices, and as what the market thought."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

import numpy as np
import pandas as pd

from bot.history.devig import power_rows
from bot.history.reading import Tally
from models.events import Market
from models.teams.events import MARKETS
from strategies.books import EXCHANGES, SHARP
from strategies.prices import SOUND_OVERROUND

AVERAGE = "average"  # of many books: a guide to the market, but no price that anyone offers
VEGAS = "vegas"  # the NHL workbooks name no bookmaker
OUTCOMES = ("a", "draw", "b")
PINNACLE_STALE_FROM = pd.Timestamp("2025-07-23")  # football-data's copy has lagged the market since
# An exchange with little money in it shows a wide spread, or a stray offer far from the books' view.
WIDEST_EXCHANGE, FARTHEST_EXCHANGE = 1.06, 0.05

Board = dict[str, np.ndarray]  # by book, a row of odds a match


class Moment(StrEnum):
    """The column that says when such odds appear."""

    EARLIER = "opens_at"
    ON_THE_DAY = "day_opens_at"
    CLOSING = "starts_at"


def odds_column(moment: Moment, market: Market, book: str, outcome: str) -> str:
    return f"odds:{moment}:{market.name}:{book}:{outcome}"


def fair(odds: np.ndarray) -> np.ndarray:
    """The chances in a row of odds a match. NaN where they are missing or unsound."""
    sound, found = _is_sound(odds), np.full(odds.shape, np.nan)
    found[sound] = power_rows(odds[sound])
    return found


def first_line(offers: Iterable[tuple[pd.Series, ...]], size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each match's line and the chance of beating it, from the first offer (line, odds for, odds against) with one."""
    lines, chances = np.full(size, np.nan), np.full(size, np.nan)
    for line, *odds in offers:
        chance = fair(np.column_stack(odds))[:, 0]
        new = np.isnan(chances) & ~np.isnan(chance + line.to_numpy())
        lines[new], chances[new] = line.to_numpy()[new], chance[new]
        if not np.isnan(chances).any():
            break
    return lines, chances


class Odds:
    """The whole and believable prices in some matches' rows."""

    def __init__(self, sport: str, matches: pd.DataFrame, offers: pd.DataFrame, tally: Tally) -> None:
        """`offers` has the odds columns, for some of the `matches`."""
        self._all, self._offers = matches.index, offers[offers.index.isin(matches.index)]
        self._matches = matches = matches.loc[self._offers.index, ["day", "sources", "file", "line"]]
        self._market = MARKETS[sport][0]
        self._boards = {(moment, one): self._board(moment, one) for moment in Moment for one in MARKETS[sport]}
        self._nothing = np.full((len(matches), len(self._market.outcomes)), np.nan)
        self._published = self._first(self._sharp(Moment.EARLIER, Moment.ON_THE_DAY))
        for (moment, _), board in self._boards.items():
            for cause, book, wrong in self._doubts(moment, board):
                tally.add_rows(f"Prices left out: {cause}", matches[wrong & _is_whole(board[book])])
                board[book] = np.where(wrong[:, None], np.nan, board[book])

    def appear_early(self) -> pd.Series:
        """Whether a book prices each match before its day."""
        board = self._boards[Moment.EARLIER, self._market]
        return self._spread(_is_whole(self._first(odds for book, odds in board.items() if book != AVERAGE)))

    def prices(self, matches: pd.DataFrame) -> pd.DataFrame:
        """Of some of the same matches, which now have their ids and moments."""
        matches = matches.loc[matches.index.isin(self._offers.index), ["match_id", *Moment]].sort_values("match_id")
        places = self._offers.index.get_indexer(matches.index)
        offered = sorted({(book, market.name) for (_, market), board in self._boards.items() for book in board})

        def rows(moment: Moment, market: Market, offer: int, odds: np.ndarray) -> pd.DataFrame:
            whole = np.flatnonzero(_is_whole(odds[places]))
            given = dict(zip(market.outcomes, odds[places[whole]].T, strict=True))
            table = {"at": matches[moment].array[whole], "match": whole, "offer": offer}
            return pd.DataFrame(table | {f"odds_{outcome}": given.get(outcome, np.nan) for outcome in OUTCOMES})

        # Numbers stand in for the texts until the rows are sorted, which saves time and memory.
        found = [
            rows(moment, market, offered.index((book, market.name)), odds)
            for (moment, market), board in self._boards.items()
            for book, odds in board.items()
            if book != AVERAGE
        ]
        table, order = (
            pd.concat(found or [rows(Moment.EARLIER, self._market, 0, self._nothing)]),
            ["at", "match", "offer"],
        )
        table = table.sort_values(order).drop_duplicates(order, ignore_index=True)
        texts = pd.DataFrame(offered, columns=["book", "market"], dtype="str").take(table.pop("offer").to_numpy())
        ids = matches["match_id"].take(table.pop("match").to_numpy())
        return pd.concat([part.reset_index(drop=True) for part in (ids, texts[["market", "book"]], table)], axis=1)

    def views(self) -> dict[str, pd.Series]:
        """The close is the sharp books', else the others', else the sharp books' earlier price, else the others'."""
        sharp, opening = (
            fair(self._first([*self._sharp(*moments), *self._exchanges(*moments)]))
            for moments in ([Moment.CLOSING], [Moment.EARLIER, Moment.ON_THE_DAY])
        )
        closing, on_the_day, earlier = (self._crowd(self._boards[moment, self._market]) for moment in reversed(Moment))
        chances = {"opening": opening, "close": self._first([sharp, closing, opening, on_the_day, earlier])}
        published = dict(zip(self._market.outcomes, self._published.T, strict=True))
        views = (
            {f"{name}_{side}": p[:, place] for name, p in chances.items() for side, place in (("a", 0), ("b", -1))}
            | {f"odds_{outcome}": published.get(outcome, self._nothing[:, 0]) for outcome in OUTCOMES}
            | {"close_is_sharp": _is_whole(sharp)}
        )

        return {name: self._spread(values) for name, values in views.items()}

    def _exchanges(self, *moments: Moment) -> list[np.ndarray]:
        boards = (self._boards[moment, self._market] for moment in moments)
        return [odds for board in boards for book, odds in board.items() if book in EXCHANGES]

    def _spread(self, values: np.ndarray) -> pd.Series:
        """Over all the matches, with or without odds."""
        return pd.Series(values, self._offers.index).reindex(
            self._all, fill_value=False if values.dtype == bool else np.nan
        )

    def _board(self, moment: Moment, market: Market) -> Board:
        start = odds_column(moment, market, "", "")[:-1]
        books = {
            column.removeprefix(start).rpartition(":")[0] for column in self._offers.columns if column.startswith(start)
        }
        columns = {book: [odds_column(moment, market, book, outcome) for outcome in market.outcomes] for book in books}
        return {book: self._offers[columns[book]].to_numpy(float) for book in sorted(books)}

    def _doubts(self, moment: Moment, board: Board) -> Iterator[tuple[str, str, np.ndarray]]:
        if SHARP in board and moment != Moment.ON_THE_DAY:
            stale = (self._matches["day"] >= PINNACLE_STALE_FROM) & self._matches["sources"].str.contains(
                "football-data"
            )
            yield f"Pinnacle's, stale since {PINNACLE_STALE_FROM:%Y-%m-%d}", SHARP, stale.to_numpy()
        for book, odds in board.items():
            yield "an impossible margin", book, ~_is_sound(odds)
        for book in sorted(board.keys() & EXCHANGES):
            others = {other: odds for other, odds in board.items() if other != book}
            far = (np.abs(fair(board[book]) - self._crowd(others)) > FARTHEST_EXCHANGE).any(axis=1) if others else False
            yield "an exchange's, too thin to trust", book, far | ((1 / board[book]).sum(axis=1) > WIDEST_EXCHANGE)

    def _sharp(self, *moments: Moment) -> list[np.ndarray]:
        boards = (self._boards[moment, self._market] for moment in moments)
        return [board[book] for board in boards for book in (SHARP, VEGAS) if book in board]

    def _crowd(self, board: Board) -> np.ndarray:
        """The chances in the average odds, or else the median of the books' own."""
        if not board:
            return self._nothing
        found = fair(board[AVERAGE]) if AVERAGE in board else np.full(next(iter(board.values())).shape, np.nan)
        if (lacking := ~_is_whole(found)).any():
            views = np.ma.masked_invalid([fair(odds[lacking]) for odds in board.values()])
            median = np.ma.median(views, axis=0).filled(np.nan)  # type: ignore[no-untyped-call]
            found[lacking] = median / median.sum(axis=1, keepdims=True)
        return found

    def _first(self, choices: Iterable[np.ndarray]) -> np.ndarray:
        """For each match, the first whole row."""
        found = self._nothing
        for rows in choices:
            found = np.where((_is_whole(rows) & ~_is_whole(found))[:, None], rows, found)
        return found


def _is_whole(rows: np.ndarray) -> np.ndarray:
    return np.asarray(~np.isnan(rows.sum(axis=1)))


def _is_sound(odds: np.ndarray) -> np.ndarray:
    total = (1 / odds).sum(axis=1)
    return np.asarray((SOUND_OVERROUND[0] <= total) & (total <= SOUND_OVERROUND[1]))
