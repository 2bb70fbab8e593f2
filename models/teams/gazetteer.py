"""Where each team plays, so that two names are enough to make a fixture."""

from collections.abc import Mapping
from functools import lru_cache
from math import nan
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from models.errors import UnknownMatch, UserError
from models.teams.events import Billing

if TYPE_CHECKING:
    import pandas as pd

_ANSWERS = dict.fromkeys(("", "0", "no", "n", "false"), False) | dict.fromkeys(("1", "yes", "y", "true"), True)


class League(Struct, frozen=True):
    code: str
    division: str
    country: str
    tier: int


class Gazetteer(Struct):
    leagues: dict[str, League]  # by its code and by its division, in lower case
    homes: dict[str, str]  # each team's last league

    @classmethod
    def of(cls, matches: "pd.DataFrame") -> "Gazetteer":
        rows = matches[["league", "division", "country", "tier"]].drop_duplicates(keep="last").to_numpy().tolist()
        found = [League(*row) for row in rows]
        leagues = {own.division.casefold(): own for own in found} | {own.code.casefold(): own for own in found}
        sides = zip(*(matches[column].tolist() for column in ("a", "b", "league")), strict=True)
        return cls(leagues, {team: league.casefold() for *teams, league in sides for team in teams})

    @staticmethod
    @lru_cache(2)
    def read(text: bytes) -> "Gazetteer":
        return msgspec.json.decode(text, type=Gazetteer)

    def named(self, league: str) -> League:
        if league.casefold() not in self.leagues:
            codes = sorted({own.code for own in self.leagues.values()})
            raise UserError(f"There is no league {league!r} in this history. It has: {', '.join(codes)}.")
        return self.leagues[league.casefold()]

    def home(self, team: str) -> League | None:
        return self.leagues.get(self.homes.get(team, ""))

    def place(self, fields: Mapping[str, Any], details: Mapping[str, str]) -> tuple[str, Billing]:
        """The league named, which is how a promoted team is known to be one. Failing that, the higher of the two."""
        homes = [self.home(fields[side]) for side in "ab"]
        if homes[0] is None or homes[1] is None:
            raise UnknownMatch(
                f"{fields['a_name' if homes[0] is None else 'b_name']} has no result in the history yet."
            )
        if homes[0].country != homes[1].country:
            raise UnknownMatch(
                f"{fields['a_name']} and {fields['b_name']} play in different countries, "
                "and no match in the history says how those compare."
            )
        league = self.leagues.get(fields["league"].casefold())
        if league is None or league.country != homes[0].country:
            league = homes[0] if homes[0].tier <= homes[1].tier else homes[1]
        if (neutral := _ANSWERS.get(details.get("neutral", "").casefold())) is None:
            raise UserError(f"`neutral` is yes or no, not {details['neutral']!r}.")
        rest = _days(details.get("rest_a", "")), _days(details.get("rest_b", ""))
        travelled = _days(details.get("travelled_a", "")), _days(details.get("travelled_b", ""))
        billing = Billing(
            division=league.division,
            country=league.country,
            tier=league.tier,
            neutral=neutral,
            rest=rest,
            travelled=travelled,
        )
        return league.code, billing


def _days(typed: str) -> float:
    if typed and not (typed.isdecimal() and typed.isascii()):
        raise UserError(f"Rest is the whole days since a team's previous match, not {typed!r}.")
    return float(typed) if typed else nan
