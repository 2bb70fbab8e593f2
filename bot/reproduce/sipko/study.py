"""Sipko's division of the years, and the matches that each stage may see."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import Struct

from bot.reproduce.sipko.bookmaker import Bookmaker
from models.errors import UserError
from models.history import History
from models.scoring import Floats
from models.tennis.sipko.examples import Archive, Examples
from models.tennis.sipko.settings import Settings, surface_correlations

Forecaster = Callable[[Examples], Floats]

FIRST_YEAR, TRAINING_ENDS = 2004, 2010
SELECTION, VALIDATION, TEST = (2009, 2010), (2011, 2012), (2013, 2014)
JUDGED_SHARE = 0.5
FEWEST_MATCHES = 100  # in a year, or priced in a period


class Tuning(Struct, frozen=True):
    """The defaults are those of Tables B.1 and B.2."""

    discount: float = 0.8
    noise: float = 0.8  # the share of training matches, most uncertain first, to leave out
    c: float = 0.2


class Study:
    def __init__(self, history: History) -> None:
        self.archive = archive = Archive(history.matches)
        self.bookmaker = Bookmaker(history.prices, archive.matches["match_id"])
        self._check_cover()
        tour = archive.completed(FIRST_YEAR, TRAINING_ENDS) & archive.matches["headline"].to_numpy()
        self.published = Settings(surface_correlations(archive.log[tour]))
        self.last_year = int(archive.matches["day"][self.bookmaker.priced].dt.year.max())
        self._described = cache(self._describe)

    def settings(self, tuning: Tuning) -> Settings:
        return self.published._replace(discount=tuning.discount)

    def training(self, settings: Settings, noise: float, last_year: int) -> Examples:
        return self._years(settings, FIRST_YEAR, last_year).most_certain(1 - noise)

    def judged(self, settings: Settings, years: tuple[int, int]) -> Examples:
        """The most certain half of the priced matches. The published settings pick them, so that all face the same."""
        priced = self._years(self.published, *years).among(self.bookmaker.priced)
        if years[0] > TEST[1]:  # outside his years, the threshold must be known beforehand
            chosen = priced.where(priced.uncertainty <= self.judged(self.published, TEST).uncertainty.max())
        else:
            chosen = priced.most_certain(JUDGED_SHARE)
        examples = self._years(settings, *years)
        return examples.where(np.isin(examples.rows, chosen.rows))

    def _years(self, settings: Settings, first: int, last: int) -> Examples:
        described = self._described(settings, last > VALIDATION[1])
        return described.among(self.archive.completed(first, last))

    def _describe(self, settings: Settings, with_test: bool) -> Examples:
        """Until the final stage asks for them, the test years are not even described."""
        matches = self.archive.completed(FIRST_YEAR, TEST[1] if with_test else VALIDATION[1])
        if with_test:
            matches |= self.archive.completed(TEST[1], self.last_year) & self.bookmaker.priced
        return self.archive.examples(matches, settings)

    def _check_cover(self) -> None:
        counted = np.isfinite(self.archive.log["serve_points"]).all(axis=1)
        years = range(FIRST_YEAR, TEST[1] + 1)
        if thin := [year for year in years if (self.archive.completed(year, year) & counted).sum() < FEWEST_MATCHES]:
            raise UserError(
                f"Sipko's study needs ATP matches with serve statistics for {FIRST_YEAR}-{TEST[1]}, and the history "
                f"has too few in {', '.join(map(str, thin))}. Add Sackmann's or TennisMyLife's with `fairline import`."
            )
        for first, last in (SELECTION, VALIDATION, TEST):
            if (self.archive.completed(first, last) & self.bookmaker.priced).sum() < FEWEST_MATCHES:
                raise UserError(
                    f"Sipko's study needs Pinnacle's odds for {first}-{last}, and the history has too few. "
                    "Add tennis-data.co.uk's ATP files with `fairline import`."
                )
