"""`fairline ratings`."""

from datetime import date, timedelta
from typing import Annotated

import typer

from bot.cli.options import Json, Leagues, SportName, day_option, given, only
from bot.cli.sports import Asked, views
from bot.home import find_home

LATEST_MATCHES = 20


def command(
    sport: SportName,
    name: Annotated[str | None, typer.Argument(help="Show this player's or team's history instead.")] = None,
    surface: Annotated[str | None, typer.Option(help="In tennis: hard (the default), clay, grass or carpet.")] = None,
    leagues: Leagues = None,
    day: Annotated[date | None, day_option("--date", "As at the end of this day. By default, the last.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="How many places, or how many of the latest matches.")] = None,
    as_json: Json = False,
) -> None:
    """The rating table on any day, or one player's or team's ratings match by match."""
    from bot.forecasting.predictor import Past
    from bot.period import midnight

    shown, asked = views(sport), Asked(given(surface=surface, league=leagues), as_json)
    only(asked.options, shown.TABLE_OPTIONS, sport)
    past = Past(find_home(), sport)
    moment = midnight(min(day or date.max, past.about.reached.date()) + timedelta(days=1))
    if name:
        competitor = past.directory.find(name, leagues or "", by_fame=True)
        return shown.show_career(past, competitor, moment, top or LATEST_MATCHES, asked)
    return shown.show_standings(past, moment, top, asked)
