"""`fairline predict`."""

from datetime import UTC, date, datetime
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from bot.cli.options import ForecastCsv, Json, SportName, day_option
from bot.cli.terminal import err, out, show_json, show_table
from bot.home import find_home
from models.errors import UserError
from models.tennis.scoreline import FinalSet, Rules, parse

if TYPE_CHECKING:
    from models.tennis.preview import Preview

GAME_LINES = 5
SLIGHT = 0.005  # log-odds not worth a line


def command(
    sport: SportName,
    a: Annotated[str | None, typer.Argument(metavar="A", help="A name, as you would say it.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B")] = None,
    surface: Annotated[str, typer.Option(help="hard, clay, grass or carpet.")] = "hard",
    best_of: Annotated[int, typer.Option(help="3 or 5 sets.")] = 3,
    day: Annotated[date | None, day_option("--date", "The day of play. By default, today.")] = None,
    score: Annotated[str | None, typer.Option(help="Price it in play, from A's side: '6-4 3-2 30-15'.")] = None,
    server: Annotated[str | None, typer.Option(help="With --score, who serves next: a, b or a name.")] = None,
    final_set: Annotated[FinalSet, typer.Option(metavar="RULE", help=", ".join(FinalSet))] = FinalSet.TIEBREAK,
    fixtures: Annotated[Path | None, typer.Option(metavar="FILE", help="Many matches: date,league,a,b.")] = None,
    csv: ForecastCsv = None,
    as_json: Json = False,
) -> None:
    """Forecast one match in full, or a file of fixtures."""
    if fixtures and not (a or score):
        return _many(sport, fixtures, csv, as_json)
    if fixtures or csv or not (a and b):
        raise UserError("Give two names, or else --fixtures FILE with --csv OUT.")
    if server and not score:
        raise UserError("--server goes with --score.")

    from bot.forecasting.predictor import Predictor, billing_for
    from models.tennis.ensemble import Ensemble
    from models.tennis.preview import preview
    from models.tennis.state import TennisState

    billing, rules = billing_for(surface, str(best_of)), Rules(best_of, final_set)
    predictor = Predictor(find_home(), sport)
    fixture = predictor.fixture(a, b, day or datetime.now(UTC).date(), billing, by_fame=True)
    a_serves = _serves(server or "a", {"a": fixture.a_name, "b": fixture.b_name}) == "a"
    model, state = cast(Ensemble, predictor.model), cast(TennisState, predictor.state_at(fixture.known_at))
    found = preview(model, state, fixture, fixture.known_at, rules, parse(score, a_serves, rules) if score else None)
    for caution in predictor.cautions(fixture, found.doubt):
        err.print(caution, style="yellow")
    if as_json:
        return show_json(found)
    now = f", at {score} with {found.a if a_serves else found.b} to serve" if score else ""
    return _show(found, f"{fixture.title}, {billing.surface.name.lower()}, best of {best_of}{now}")


def _serves(typed: str, players: dict[str, str]) -> str:
    from bot.history.names import Names

    sides = Names(players, {}).find(typed.casefold())
    if len(sides) != 1:
        raise UserError(f"--server must be a, b, {' or '.join(players.values())}.")
    return sides[0]


def _many(sport: str, fixtures: Path, csv: Path | None, as_json: bool) -> None:
    from bot.forecasting.predictor import Predictor, forecast_file
    from bot.reports.csv_files import FORECAST_COLUMNS, write_csv

    if csv and csv.resolve() == fixtures.resolve():
        raise UserError("--csv names the fixtures file, which would be overwritten.")
    rows = forecast_file(Predictor(find_home(), sport), fixtures, err.print)
    if csv:
        write_csv(csv, FORECAST_COLUMNS, rows)
    if as_json:
        show_json(rows)
    elif csv:
        out.print(f"Forecasts written to {csv}: {len(rows):,}")
    else:
        lines = [
            (row["date"], row["a"], row["b"], *(_priced(cast(float, row[p]))[1] for p in ("p_a", "p_b")))
            for row in rows
        ]
        show_table("Fair odds", ("Date", "A", "B", "On A", "On B"), lines, labels=3)


def _priced(p: float) -> tuple[str, str]:
    return f"{p:.1%}", f"{1 / p:,.2f}" if p > 1e-6 else "-"


def _show(found: "Preview", title: str) -> None:
    priced = ("Chance", "Fair odds")
    show_table(title, ("To win", *priced), [(found.a, *_priced(found.p_a)), (found.b, *_priced(found.p_b))])
    show_table("Set score", (f"For {found.a}", *priced), [(sets, *_priced(p)) for sets, p in found.set_scores.items()])
    under = dict(zip(found.total_games, accumulate(found.total_games.values()), strict=True))
    lines = sorted(sorted(under, key=lambda games: abs(under[games] - 0.5))[:GAME_LINES])
    mean = sum(games * p for games, p in found.total_games.items())
    rows = [(f"{games}.5", *_priced(max(1 - under[games], 0)), *_priced(under[games])) for games in lines]
    show_table(f"Total games: {mean:.1f} on average", ("Line", "Over", "Fair odds", "Under", "Fair odds"), rows)
    drivers = [
        (topic, found.a if z > 0 else found.b, f"{abs(z):.2f}") for topic, z in found.drivers.items() if abs(z) > SLIGHT
    ]
    show_table("What drives it, before play", ("", "Favours", "Log-odds"), drivers, labels=2)
    out.print(
        f"Before play: {found.p_a_before_play:.1%} for {found.a}.\n"
        f"Uncertainty, with form on the day: {found.uncertainty:.2f} in log-odds."
    )
