"""`fairline train`."""

from datetime import date, timedelta
from typing import Annotated

from bot.cli.options import Json, SportName, day_option
from bot.cli.terminal import out, progress, show_json
from bot.home import find_home


def command(
    sport: SportName,
    until: Annotated[date | None, day_option("--until", "The last day to learn from. By default, all history.")] = None,
    as_json: Json = False,
) -> None:
    """Fit the ensemble and its blend with the market, and save them for `predict`."""
    from bot.forecasting.recipes import sport_at_home
    from bot.forecasting.snapshots import Snapshots
    from bot.forecasting.trained import keep_model, model_path
    from bot.forecasting.trainer import Trainer
    from bot.history import store
    from bot.period import midnight

    home = find_home()
    chosen, history = sport_at_home(home, sport), store.load(home, sport)
    until = min(until or date.max, history.matches["known_at"].max().date())
    with progress() as step:
        step("Training the ensemble")
        trained = Trainer(chosen, history).train(midnight(until + timedelta(days=1)))
        keep_model(model_path(home, sport), trained)
        step("Saving the ratings")
        Snapshots(home, chosen).latest()
    if as_json:
        show_json(
            {"sport": sport, "until": until, "file": str(model_path(home, sport)), "blended": bool(trained.blends)}
        )
        return
    out.print(f"Trained the {sport} ensemble on matches up to {until}, and saved it as {model_path(home, sport)}.")
    if not trained.blends:
        out.print("Too few of those matches have odds to fit a blend with the market.")
