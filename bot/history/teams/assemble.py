"""From the rows of soccer or hockey files to the sport's `History`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from msgspec import structs

from bot.history.names import plain
from bot.history.reading import Tally, translate
from bot.history.teams import market
from bot.history.teams.franchises import franchise
from bot.history.teams.rows import KIND, SIDES
from bot.history.teams.timing import moments, schedule
from models.events import Status
from models.history import History
from models.teams.events import MARKETS, Billing, Play

_PERIODS = {"soccer": 2, "hockey": 3}
_BLANKS = {
    name + side: default[0] if side else default
    for name, default in (structs.asdict(Billing()) | structs.asdict(Play())).items()
    for side in (("_a", "_b") if isinstance(default, tuple) else ("",))
}


def history(sport: str, tables: Mapping[str, pd.DataFrame], aliases: Mapping[str, str], tally: Tally) -> History:
    rows = tables[KIND].copy()
    if "kick_off" not in rows:
        rows["kick_off"] = pd.Series(pd.NaT, rows.index, "datetime64[us, UTC]")
    for side in SIDES:
        if sport == "hockey":
            rows[f"name_{side}"] = translate(rows[f"name_{side}"], lambda name: franchise(name, 2020) or name)
        rows[side] = translate(rows["country"] + " " + rows[f"name_{side}"], plain).str.replace(" ", "-")
        rows[f"final_{side}"] = rows.get(f"final_{side}", rows[f"goals_{side}"])
    rows = rows.dropna(subset=["final_a", "final_b"])
    rows["match_id"] = f"{sport}-" + rows["day"].astype("str").str.replace("-", "") + "-" + rows["a"] + "-" + rows["b"]
    rows = rows.drop_duplicates("match_id").reset_index(drop=True)
    main = MARKETS[sport][0]
    rows = rows.assign(**moments(sport, rows, market.is_priced(rows, main)), **market.closes(sport, rows, main))
    rows = rows.assign(**schedule(rows))
    names = pd.concat([rows.set_index(side)[f"name_{side}"] for side in SIDES]).groupby(level=0).last()
    names = names.mask(names.duplicated(keep=False), names + " (" + names.index.str[:3].str.upper() + ")")
    tally.add("Matches", len(rows))
    tally.add("Teams", len(names))
    return History(sport, _matches(sport, rows), names.rename_axis("id").to_frame("name"), market.prices(rows, main))


def _matches(sport: str, rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(**{name: rows.get(name, blank) for name, blank in _BLANKS.items() if name not in rows})
    lead = rows["final_a"] - rows["final_b"]
    columns = {name: rows[name] for name in ("match_id", "league", "day", "opens_at", "starts_at", "known_at", *SIDES)}
    columns["result"] = pd.Series(np.select([lead > 0, lead < 0], SIDES, "draw"), rows.index, dtype="str")
    table = pd.DataFrame(columns).assign(status=str(Status.COMPLETED), periods=np.int8(_PERIODS[sport]), headline=True)
    for column, blank in _BLANKS.items():
        table[column] = rows[column].astype(type(blank))
    return table.sort_values(["known_at", "match_id"], ignore_index=True)
