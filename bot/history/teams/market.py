"""The odds in team matches' rows: as a table of prices, and as what the market finally thought."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bot.history.teams.rows import AVERAGE, OUTCOMES
from models.events import Market
from strategies.prices import SOUND_OVERROUND

SHARPEST = {"soccer": "pinnacle", "hockey": "vegas"}
MOMENTS = {"early": "opens_at", "late": "starts_at"}


def fair(odds: np.ndarray) -> np.ndarray:
    """The power method, for a row of odds a match. NaN where they are missing or unsound."""
    implied = 1 / odds
    total = implied.sum(axis=1)
    sound = (SOUND_OVERROUND[0] <= total) & (total <= SOUND_OVERROUND[1])
    logs, exponent = np.log(implied[sound]), np.ones((sound.sum(), 1))
    for _ in range(8):
        chances = np.exp(exponent * logs)
        exponent -= (chances.sum(axis=1, keepdims=True) - 1) / (chances * logs).sum(axis=1, keepdims=True)
    found = np.full(odds.shape, np.nan)
    found[sound] = np.exp(exponent * logs)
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


def boards(matches: pd.DataFrame, moment: str, market: Market) -> dict[str, np.ndarray]:
    """By book, a row of odds a match."""
    books = {column.partition(":")[2].rpartition("_")[0] for column in matches if column.startswith(f"{moment}:")}
    return {
        book: matches.reindex(columns=[f"{moment}:{book}_{outcome}" for outcome in market.outcomes]).to_numpy(float)
        for book in sorted(books)
    }


def is_priced(matches: pd.DataFrame, market: Market) -> "pd.Series[bool]":
    """Whether a book offers odds before the close."""
    whole = [~np.isnan(odds).any(axis=1) for book, odds in boards(matches, "early", market).items() if book != AVERAGE]
    return pd.Series(np.any([np.zeros(len(matches), bool), *whole], axis=0), matches.index)


def prices(matches: pd.DataFrame, market: Market) -> pd.DataFrame:
    def offers(at: str, book: str, odds: np.ndarray) -> pd.DataFrame:
        whole = ~np.isnan(odds).any(axis=1)
        table = {"match_id": matches["match_id"][whole], "market": market.name, "book": book, "at": matches[at][whole]}
        given = dict(zip(market.outcomes, odds[whole].T, strict=True))
        return pd.DataFrame(table | {f"odds_{outcome}": given.get(outcome, np.nan) for outcome in OUTCOMES})

    found = [
        offers(at, book, odds)
        for moment, at in MOMENTS.items()
        for book, odds in boards(matches, moment, market).items()
        if book != AVERAGE
    ]
    none = offers("opens_at", "", np.full((len(matches), len(market.outcomes)), np.nan))
    return pd.concat(found or [none]).sort_values(["at", "match_id", "book"], ignore_index=True)


def closes(sport: str, matches: pd.DataFrame, market: Market) -> dict[str, np.ndarray]:
    """The sharp book's close, else the other closes, its earlier price, and the other earlier prices, in that order."""
    nothing = np.full((len(matches), len(market.outcomes)), np.nan)
    views = []
    for moment in ("late", "early"):
        chances = {book: fair(odds) for book, odds in boards(matches, moment, market).items()}
        sharp, average = (chances.pop(book, nothing) for book in (SHARPEST[sport], AVERAGE))
        views += [sharp, average, _middle(list(chances.values()) or [nothing])]
    close = nothing
    for view in views:
        close = np.where(np.isnan(close), view, close)
    pairs = {"close_a": close[:, 0], "close_b": close[:, -1], "opening_a": views[3][:, 0], "opening_b": views[3][:, -1]}
    return pairs | {"close_is_sharp": ~np.isnan(views[0][:, 0])}


def _middle(views: list[np.ndarray]) -> np.ndarray:
    median = np.ma.median(np.ma.masked_invalid(views), axis=0).filled(np.nan)
    return np.asarray(median / median.sum(axis=1, keepdims=True))
