"""The strategies that can be named on the command line."""

from pathlib import Path

from models.errors import UserError
from strategies.own import load_strategy
from strategies.sipko import SIPKO
from strategies.strategy import Strategy
from strategies.value import PRICE_ONLY, VALUE

STRATEGIES = {"value": VALUE, "price-only": PRICE_ONLY, **SIPKO}


def strategy_name(typed: str, folder: Path) -> str:
    """A built-in's one name, or the whole path of a file that was named from `folder`. The file is not run."""
    name = typed.strip()
    if name.casefold() in STRATEGIES:
        return name.casefold()
    if not name.casefold().endswith(".py") or "\0" in name:
        raise UserError(f"There is no strategy {typed!r}. Choose from: {', '.join(STRATEGIES)}; or give a .py file.")
    return str(folder.absolute() / (Path(name).expanduser() if name.startswith("~/") else name))


def find_strategy(typed: str) -> Strategy:
    name = strategy_name(typed, Path())
    return STRATEGIES.get(name) or load_strategy(Path(name))
