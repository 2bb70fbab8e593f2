"""`fairline ratings`."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, cast

import typer

from bot.cli.options import Json, SportName, day_option
from bot.cli.terminal import show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from models.tennis.standings import Rating

FIGURES = ("Rating", "±", "Form", "Surface", "Elo")


def command(
    sport: SportName,
    player: Annotated[str | None, typer.Argument(help="Show this player's history instead of the table.")] = None,
    surface: Annotated[
        str | None, typer.Option(help="hard, clay, grass or carpet. The table's default is hard.")
    ] = None,
    day: Annotated[date | None, day_option("--date", "As at the end of this day. By default, the last.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many players, or how many of the latest matches.")] = 20,
    as_json: Json = False,
) -> None:
    """The rating table on any surface and day, or one player's ratings match by match."""
    from bot.forecasting.directory import Directory
    from bot.forecasting.recipes import sport_at_home
    from bot.forecasting.snapshots import Snapshots
    from bot.history import store
    from bot.period import midnight
    from models.tennis.events import Surface
    from models.tennis.standings import career, standings
    from models.tennis.state import TennisState

    home, court = find_home(), Surface.named(surface or "hard")
    chosen = sport_at_home(home, sport)
    snapshots = Snapshots(home, chosen)
    state, about = snapshots.latest()
    day = min(day or date.max, about.reached.date())
    moment = midnight(day + timedelta(days=1))
    if player:
        player = Directory(home, about.names, about.appearances).find(player, by_fame=True)
        outings = career(cast(TennisState, chosen.new_state()), store.load(home, sport), player, moment)
        outings = [own for own in outings if not surface or own.surface == court.name.lower()][-top:]
        rows = [
            (own.day, own.tournament, own.surface, own.opponent, own.outcome, *_cells(own.rating)) for own in outings
        ]
        title, labels = (
            f"{about.names[player]}, going into each match",
            ("Day", "Tournament", "On", "Opponent", "Result"),
        )
        return show_json(outings) if as_json else show_table(title, (*labels, *FIGURES), rows, len(labels))
    if moment <= about.reached:
        state = snapshots.before(store.load(home, sport), moment)
    table = standings(cast(TennisState, state), about.names, court, moment)[:top]
    if not table:
        raise UserError(f"The {sport} history has no match in the year to {day}.")
    places = [(place, own.player, *_cells(own.rating)) for place, own in enumerate(table, 1)]
    title = f"{sport} ratings on {court.name.lower()}, {day}, in order of rating less its deviation"
    return show_json(table) if as_json else show_table(title, ("", "Player", *FIGURES), places, labels=2)


def _cells(rating: "Rating") -> tuple[object, ...]:
    return rating.rating, rating.deviation, f"{rating.form:+}", f"{rating.surface:+}", rating.elo
