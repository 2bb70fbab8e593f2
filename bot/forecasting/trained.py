"""A trained model with its blends, and where the one from `fairline train` is kept."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from bot.events import ModelSwap, at
from bot.forecasting import files
from bot.history import store
from models.errors import TooNew, UserError
from models.sport import Model, Sport
from strategies.blend import Blend


class _About(Struct):
    sport: str
    cutoff: datetime
    blends: dict[str, Blend]
    origin: str


def model_path(home: Path, sport: str) -> Path:
    return home / "models" / f"{sport}.json"


def keep_model(path: Path, trained: ModelSwap, origin: str = "") -> None:
    """`origin` is a digest of what it was made from."""
    files.keep(path, trained.model, _About(trained.sport, trained.happened_at, trained.blends, origin))


def fetch_model(path: Path) -> tuple[ModelSwap, str]:
    """And its origin. The swap's time is the training cut-off."""
    saved, about = files.fetch(path, _About)
    return ModelSwap(**at(about.cutoff), sport=about.sport, model=saved, blends=about.blends), about.origin


def current_model(home: Path, sport: Sport) -> tuple[Model, datetime]:
    """And its training cut-off."""
    path, remedy = model_path(home, sport.name), f"Run: fairline train --sport {sport.name}"
    if not path.exists():
        first = "" if sport.name in store.sports(home) else ", nor any history: `fairline import PATH` comes first"
        raise UserError(f"There is no {sport.name} model yet{first}. {remedy}")
    try:
        trained, _ = fetch_model(path)
        return sport.load_model(trained.model), trained.happened_at
    except TooNew:
        raise
    except UserError as error:
        raise UserError(f"The model {path} cannot be used: {error}. {remedy}") from error
