"""Pereverzeva's thesis on soccer and ice hockey: her matches, her networks and her tables."""

from pathlib import Path

from bot.history import store
from bot.reproduce import Report, Step
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva.setups import FEWEST_MATCHES, NEEDS, set_ups
from models.errors import UserError
from models.teams.events import MARKETS

PLOT = Path("reports", "pereverzeva.png")


def reproduce(home: Path, search: bool, step: Step) -> Report:
    step("Loading the history")
    found = [one for sport in MARKETS if sport in store.sports(home) for one in set_ups(store.load(home, sport))]
    if not found:
        raise UserError(
            f"The history has none of her sets of matches, or under {FEWEST_MATCHES} of each. Download her "
            f"GER1_all.csv or NHL.csv, or {NEEDS[her.ALL]}, and run: fairline import PATH"
        )
    from bot.reproduce.pereverzeva.report import report  # torch takes seconds to import

    return report(found, home / PLOT, search, step)
