"""`fairline predict`."""

from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, cast

import typer

from bot.cli.options import ForecastCsv, Json, SportName, day_option, given, only
from bot.cli.sports import Asked, pricer, views
from bot.cli.terminal import err, out, show_json, show_table
from bot.home import find_home
from models.errors import UserError
from models.tennis.scoreline import FinalSet

TENNIS, TEAMS = "Tennis", "Soccer and hockey"


def _option(panel: str, help: str, metavar: str | None = None) -> object:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


def command(
    sport: SportName,
    a: Annotated[str | None, typer.Argument(metavar="A", help="A name as you would say it; the home side.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B")] = None,
    day: Annotated[date | None, day_option("--date", "The day of play. By default, today.")] = None,
    fixtures: Annotated[Path | None, typer.Option(metavar="FILE", help="Many matches: date,league,a,b.")] = None,
    csv: ForecastCsv = None,
    as_json: Json = False,
    surface: Annotated[str | None, _option(TENNIS, "hard (the default), clay, grass or carpet.")] = None,
    best_of: Annotated[int | None, _option(TENNIS, "3 (the default) or 5 sets.")] = None,
    score: Annotated[str | None, _option(TENNIS, "Price it in play, from A's side: '6-4 3-2 30-15'.")] = None,
    server: Annotated[str | None, _option(TENNIS, "With --score, who serves next: a, b or a name.")] = None,
    final_set: Annotated[FinalSet | None, _option(TENNIS, ", ".join(FinalSet), "RULE")] = None,
    market: Annotated[str | None, _option(TEAMS, "For a hockey file: moneyline or regulation.", "M")] = None,
    league: Annotated[str | None, _option(TEAMS, "By default, where the teams last played.", "L")] = None,
    neutral: Annotated[bool, typer.Option("--neutral", help="Neither is at home.", rich_help_panel=TEAMS)] = False,
    rest_a: Annotated[int | None, _option(TEAMS, "Days since A's last match, if it is not imported.", "N")] = None,
    rest_b: Annotated[int | None, _option(TEAMS, "The same for B.", "N")] = None,
) -> None:
    """Forecast one match in full, or a file of fixtures."""
    options = given(surface=surface, best_of=best_of, score=score, server=server, final_set=final_set)
    options |= given(league=league, neutral=neutral, rest_a=rest_a, rest_b=rest_b)
    if fixtures and not (a or day or options):
        return _many(sport, fixtures, market, csv, as_json)
    if fixtures or csv or not (a and b):
        raise UserError("Give two names, or else --fixtures FILE with --csv OUT and no details of one match.")

    from bot.forecasting.predictor import Predictor
    from models.sport import find_market

    predictor, shown = Predictor(find_home(), sport), views(sport)
    only(options, (*predictor.past.sport.details, *shown.PREVIEW_OPTIONS), sport)
    fixture = predictor.fixture(a, b, day or datetime.now(UTC).date(), options, by_fame=True)
    find_market(predictor.past.sport, market)  # one match is shown in all of them
    return shown.show_preview(predictor, fixture, Asked(options, as_json))


def _many(sport: str, fixtures: Path, named: str | None, csv: Path | None, as_json: bool) -> None:
    from bot.forecasting.fixtures_file import forecast_file
    from bot.forecasting.predictor import Predictor
    from bot.reports.csv_files import FORECAST_COLUMNS, write_csv
    from models.sport import find_market

    if csv and csv.resolve() == fixtures.resolve():
        raise UserError("--csv names the fixtures file, which would be overwritten.")
    predictor = Predictor(find_home(), sport)
    market = find_market(predictor.past.sport, named)
    rows = forecast_file(predictor, fixtures, market, err.print)
    if csv:
        write_csv(csv, FORECAST_COLUMNS, rows)
    if as_json:
        show_json(rows)
    elif csv:
        out.print(f"Forecasts written to {csv}: {len(rows):,}")
    else:
        outcomes, priced = market.outcomes, pricer()
        lines = [
            (row["date"], row["a"], row["b"], *(priced(cast(float, row[f"p_{side}"]))[1] for side in outcomes))
            for row in rows
        ]
        show_table("Fair odds", ("Date", "A", "B", *(f"On {side.title()}" for side in outcomes)), lines, labels=3)
