"""The register of file formats and sports. To add one, write its module and name it here."""

from collections.abc import Callable, Mapping

import pandas as pd

from bot.history.reading import Reading, Tally
from bot.history.sources import Source
from bot.history.teams import assemble as teams
from bot.history.teams import challenge, football_data, ids, nhl_workbook, openfootball, plain
from bot.history.tennis import assemble, sackmann, tennis_data
from models.history import History

Reader = Callable[[Source, Tally], list[Reading]]  # nothing for a file in another format
Builder = Callable[[str, Mapping[str, pd.DataFrame], Mapping[str, str], Tally], History]  # sport, rows, aliases

READERS: dict[str, Reader] = {
    "openfootball": openfootball.read,
    "Sackmann or TennisMyLife results": sackmann.read,
    "tennis-data odds": tennis_data.read,
    "football-data": football_data.read,
    "NHL workbook": nhl_workbook.read,
    "Soccer Prediction Challenge or thesis": challenge.read,
    "plain soccer or hockey": plain.read,
}
BUILDERS: dict[str, Builder] = {
    "atp": assemble.history,
    "wta": assemble.history,
    "soccer": teams.history,
    "hockey": teams.history,
}
# Where an id depends on which files there are: gives a rebuilt history the ids of the one before it.
ID_KEEPERS: dict[str, Callable[[History, History], History]] = {"soccer": ids.keep_ids, "hockey": ids.keep_ids}
