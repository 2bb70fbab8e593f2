"""Which constants a sport runs on: the user's tuned ones, or the built-in."""

from datetime import date
from pathlib import Path

import msgspec
import structlog

from bot.home import replacing
from models.errors import UserError
from models.sport import Sport, find_sport

log = structlog.get_logger()


def recipe_path(home: Path, sport: str) -> Path:
    return home / "recipes" / f"{sport}.json"


def keep_recipe(home: Path, sport: str, recipe: object) -> None:
    with replacing(recipe_path(home, sport)) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(recipe)))


def sport_at_home(home: Path, name: str, tested_from: date | None = None) -> Sport:
    """Constants tuned on the days under test would flatter the result, so the built-in ones stand in for them."""
    sport, path = find_sport(name), recipe_path(home, name)
    if path.exists():
        try:
            tuned = find_sport(name, path.read_bytes())
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UserError(f"{path}: {error}. Delete it to go back to the built-in constants.") from error
        if tested_from is None or tested_from > tuned.recipe.chosen_until:
            return tuned
        log.warning(f"Your constants were tuned on matches up to {tuned.recipe.chosen_until}: using the built-in ones")
    if tested_from and tested_from <= sport.recipe.chosen_until:
        log.warning(
            f"The built-in constants were chosen on matches up to {sport.recipe.chosen_until}, which flatters them"
        )
    return sport
