"""From the rows of soccer or hockey files to the sport's `History`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from msgspec import structs

from bot.history.reading import Tally, translate
from bot.history.teams.identity import identify
from bot.history.teams.ids import match_ids
from bot.history.teams.market import OUTCOMES, Odds
from bot.history.teams.names import key
from bot.history.teams.repeats import distinct
from bot.history.teams.rows import PRICED, SIDES, UNPRICED
from bot.history.teams.timing import is_called_off, moments, schedule
from models.events import Status
from models.history import History
from models.teams.events import Billing, Play

_PERIODS = {"soccer": 2, "hockey": 3}
_SHARED = ("match_id", "league", "day", "opens_at", "starts_at", "known_at", *SIDES, "sources")


def history(sport: str, tables: Mapping[str, pd.DataFrame], aliases: Mapping[str, str], tally: Tally) -> History:
    parts = [tables[kind] for kind in (PRICED, UNPRICED) if kind in tables]
    rows = pd.concat([part.filter(regex="^(?!odds:)") for part in parts], ignore_index=True)
    written = {key(league): league for league in rows["league"].value_counts(ascending=True).index}
    rows["league"] = translate(rows["league"], lambda league: written[key(league)])
    played = rows["goals_a"].notna() | rows["final_a"].notna()
    score = (100 * rows["goals_a"] + rows["goals_b"]).fillna(-1).astype(int)  # one number to compare, or -1
    rows, competitors = identify(rows.assign(played=played, score=score), aliases, tally)
    rows, offers = distinct(sport, rows, parts[0].filter(regex="^odds:"), tally)
    listed = rows[~rows["played"]]
    called_off = listed[is_called_off(sport, listed, rows.loc[rows["played"], ["division", "day"]])]
    tally.add_rows("Fixtures dropped: not played as listed", called_off)
    rows = rows.drop(called_off.index).drop(columns=["event", "name_a", "name_b"]).sort_values(["day", "a", "b"])
    odds = Odds(sport, rows, offers, tally)
    rows = rows.assign(match_id=match_ids(sport, rows), **moments(sport, rows, odds.appear_early()), **odds.views())
    past, upcoming = rows[rows["played"]], rows[~rows["played"]]
    matches, prices = _matches(sport, past.join(schedule(past))), odds.prices(past)
    fixtures = _table(
        upcoming.join(schedule(rows)) if len(upcoming) else upcoming, Billing(), given=("earliest_start",)
    )
    tally.add("Matches", len(matches))
    tally.add("Matches with odds", prices["match_id"].nunique())
    tally.add("Fixtures without a result", len(fixtures))
    tally.add("Teams", len(competitors))
    return History(sport, matches, competitors, prices, fixtures, odds.prices(upcoming))


def _matches(sport: str, rows: pd.DataFrame) -> pd.DataFrame:
    lead = (rows["final_a"] - rows["final_b"]).fillna(rows["goals_a"] - rows["goals_b"])
    result = pd.array(np.select([lead > 0, lead < 0], SIDES, "draw"), "str")
    given = ("result", *(f"odds_{outcome}" for outcome in OUTCOMES))
    table = _table(rows.assign(result=result), Billing(), Play(), given=given)
    return table.assign(status=str(Status.COMPLETED), periods=np.int8(_PERIODS[sport]), headline=True)


def _table(rows: pd.DataFrame, *blanks: Billing | Play, given: tuple[str, ...] = ()) -> pd.DataFrame:
    columns = {name: rows[name] for name in (*_SHARED, *given)}
    for name, default in (field for facts in blanks for field in structs.asdict(facts).items()):
        pair = isinstance(default, tuple)
        for column, blank in zip((f"{name}_a", f"{name}_b"), default, strict=True) if pair else [(name, default)]:
            columns[column] = (rows[column] if column in rows else pd.Series(blank, rows.index)).astype(type(blank))
    return pd.DataFrame(columns).sort_values(["known_at", "match_id"], ignore_index=True)
