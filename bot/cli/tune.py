"""`fairline tune`."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Cluster, First, Json, Last, SportName, WorkerCount
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.forecasting.tuning import Part, Tuning

COLUMNS = ("Part", "Days", "Matches", "Current", "Best", "Best less current")


def command(
    sport: SportName,
    first: First,
    last: Last,
    what: Annotated[str, typer.Option(help="ratings or networks.")] = "ratings",
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many to add. By default, a few minutes' worth.")
    ] = None,
    count: WorkerCount = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Search for better constants or hyper-parameters on a period. Run it again to continue the search."""
    if not find_spec("optuna"):
        raise UserError('`tune` needs Optuna. In Fairline\'s checkout, run: pip install ".[tune]"')

    from bot.forecasting.recipes import recipe_path, sport_at_home
    from bot.forecasting.tuning import tune
    from bot.history import store
    from bot.period import Period
    from bot.workers import Workers

    home, period, workers = find_home(), Period(first, last), Workers(cluster, count)
    with progress() as step:
        chosen, history = sport_at_home(home, sport), store.load(home, sport)
        found = tune(home, chosen, history, period, what.casefold(), trials, step, workers)
    if as_json:
        return show_json(found)
    _show(found, f"Tuning the {sport} {what}: {found.trials:,} trials")
    if found.adopted:
        return out.print(
            f"The best recipe also wins on the held-out matches, and is now in {recipe_path(home, sport)}.\n"
            f"Run `fairline train --sport {sport}` again to use it."
        )
    why = (
        "The best recipe is not clearly better on the held-out matches"
        if found.changes
        else "No trial beat the current recipe"
    )
    return out.print(f"{why}, so nothing was changed.")


def _show(found: "Tuning", title: str) -> None:
    if found.changes:
        rows = [(name, f"{old:.4g}", f"{new:.4g}") for name, (old, new) in found.changes.items()]
        show_table("What the best recipe changes", ("Setting", "Current", "Best"), rows)
    show_table(title, COLUMNS, [("Searched", *_row(found.searched)), ("Held out", *_row(found.held_out))], labels=2)
    out.print(f"{found.measure}. ± is a 95% interval, paired by match.")


def _row(part: "Part") -> tuple[str, ...]:
    losses = f"{part.current:.4f}", f"{part.best:.4f}", f"{part.gap:+.4f} ± {part.gap_margin:.4f}"
    return f"{part.first} to {part.last}", f"{part.matches:,}", *losses
