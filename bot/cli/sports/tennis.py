"""Tennis previews and ratings on the terminal."""

from datetime import datetime, timedelta
from itertools import accumulate
from typing import cast

from bot.cli.sports import Asked, pricer, show_drivers
from bot.cli.terminal import err, out, show_json, show_table
from bot.forecasting.predictor import Past, Predictor
from bot.history.names import Names
from models.errors import UserError
from models.tennis.ensemble import Ensemble
from models.tennis.events import Surface, TennisFixture
from models.tennis.preview import Preview, preview
from models.tennis.scoreline import FinalSet, Rules, parse
from models.tennis.standings import career, standings
from models.tennis.state import TennisState

PREVIEW_OPTIONS = ("score", "server", "final_set")
TABLE_OPTIONS = ("surface",)
GAME_LINES = 5
USUAL_TOP = 20


def show_preview(predictor: Predictor, fixture: TennisFixture, asked: Asked) -> None:
    score, server, billing = asked.options.get("score"), asked.options.get("server"), fixture.billing
    if server and not score:
        raise UserError("--server goes with --score.")
    rules = Rules(billing.best_of, FinalSet(asked.options.get("final_set", FinalSet.TIEBREAK)))
    a_serves = _serves(server or "a", {"a": fixture.a_name, "b": fixture.b_name}) == "a"
    model, state = cast(Ensemble, predictor.model), cast(TennisState, predictor.past.state_at(fixture.known_at))
    found = preview(model, state, fixture, fixture.known_at, rules, parse(score, a_serves, rules) if score else None)
    for caution in predictor.cautions(fixture, found.doubt):
        err.print(caution, style="yellow")
    if asked.as_json:
        return show_json(found)
    now = f", at {score} with {found.a if a_serves else found.b} to serve" if score else ""
    return _show(found, f"{fixture.title}, {billing.surface.name.lower()}, best of {billing.best_of}{now}")


def _serves(typed: str, players: dict[str, str]) -> str:
    sides = Names(players, {}).find(typed.casefold())
    if len(sides) != 1:
        raise UserError(f"--server must be a, b, {' or '.join(players.values())}.")
    return sides[0]


def _show(found: Preview, title: str) -> None:
    columns, priced = ("Chance", "Fair odds"), pricer()
    show_table(title, ("To win", *columns), [(found.a, *priced(found.p_a)), (found.b, *priced(found.p_b))])
    show_table("Set score", (f"For {found.a}", *columns), [(sets, *priced(p)) for sets, p in found.set_scores.items()])

    under = dict(zip(found.total_games, accumulate(found.total_games.values()), strict=True))
    lines = sorted(sorted(under, key=lambda games: abs(under[games] - 0.5))[:GAME_LINES])
    mean = sum(games * p for games, p in found.total_games.items())
    rows = [(f"{games}.5", *priced(max(1 - under[games], 0)), *priced(under[games])) for games in lines]
    show_table(f"Total games: {mean:.1f} on average", ("Line", "Over", "Fair odds", "Under", "Fair odds"), rows)

    show_drivers(found.drivers, found.a, found.b)
    out.print(
        f"Before play: {found.p_a_before_play:.1%} for {found.a}.\n"
        f"Uncertainty, with form on the day: {found.uncertainty:.2f} in log-odds."
    )


def show_standings(past: Past, moment: datetime, top: int | None, asked: Asked) -> None:
    court, day = Surface.named(asked.options.get("surface", "hard")), (moment - timedelta(days=1)).date()
    table = standings(cast(TennisState, past.state_at(moment)), past.about.names, court, moment)[: top or USUAL_TOP]
    if not table:
        raise UserError(f"The {past.sport.name} history has no match in the year to {day}.")
    if asked.as_json:
        return show_json(table)
    rows = [
        (place, own.player, it.rating, it.deviation, f"{it.form:+}", f"{it.surface:+}", it.elo)
        for place, own in enumerate(table, 1)
        for it in [own.rating]
    ]
    title = f"{past.sport.name} ratings on {court.name.lower()}, {day}, in order of rating less its deviation"
    return show_table(title, ("", "Player", "Rating", "±", "Form", "Surface", "Elo"), rows, labels=2)


def show_career(past: Past, competitor: str, moment: datetime, top: int, asked: Asked) -> None:
    surface = "surface" in asked.options and Surface.named(asked.options["surface"]).name.lower()
    outings = career(cast(TennisState, past.sport.new_state()), past.history, competitor, moment)
    outings, name = [own for own in outings if surface in (False, own.surface)][-top:], past.about.names[competitor]
    if not outings:
        raise UserError(f"{name} has no such match in the history by that day.")
    if asked.as_json:
        return show_json(outings)
    rows = [(own.day, own.tournament, own.surface, own.opponent, own.outcome, own.rating.rating) for own in outings]
    columns = ("Day", "Tournament", "On", "Opponent", "Result", "Rating")
    return show_table(f"{name}, going into each match", columns, rows, labels=5)
