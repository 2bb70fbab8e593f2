"""Soccer and hockey previews and ratings on the terminal."""

from datetime import datetime, timedelta
from typing import cast

from bot.cli.sports import Asked, pricer, show_drivers
from bot.cli.terminal import err, out, show_json, show_table
from bot.forecasting.predictor import Past, Predictor
from models.errors import UserError
from models.teams.ensemble import Ensemble
from models.teams.events import TeamFixture
from models.teams.gazetteer import Gazetteer
from models.teams.preview import preview
from models.teams.standings import Rating, career, standings
from models.teams.state import TeamState

PREVIEW_OPTIONS = ("league",)
TABLE_OPTIONS = ("league",)
FIGURES = ("Strength", "±", "Scores", "Concedes")
MEANING = "In goals a match, against the division's average side on neutral ground."
FEW = 3  # teams from each league, where there are several


def show_preview(predictor: Predictor, fixture: TeamFixture, asked: Asked) -> None:
    model, state = cast(Ensemble, predictor.model), cast(TeamState, predictor.past.state_at(fixture.known_at))
    found = preview(model, state, fixture, fixture.known_at)
    for caution in predictor.cautions(fixture, found.doubt):
        err.print(caution, style="yellow")
    if asked.as_json:
        return show_json(found)
    names, priced = {"a": found.a, "draw": "Draw", "b": found.b}, pricer()
    title = f"{fixture.title}, {fixture.league}{', on neutral ground' * fixture.billing.neutral}"
    for market, chances in found.markets.items():
        rows = [(names[outcome], *priced(p)) for outcome, p in chances.items()]
        show_table(f"{title}: {market}", ("", "Chance", "Fair odds"), rows)
    show_drivers(found.drivers, found.a, found.b)
    return out.print(f"Goals expected: {found.goals:.1f}.\nUncertainty: {found.uncertainty:.2f} in log-odds.")


def show_standings(past: Past, moment: datetime, top: int | None, asked: Asked) -> None:
    gazetteer, day = Gazetteer.read(past.about.gazetteer), (moment - timedelta(days=1)).date()
    typed = asked.options.get("league")  # which is shown as it last stood, however long ago
    since = past.about.began if typed else moment - timedelta(days=365)
    tables = standings(cast(TeamState, past.state_at(moment)), past.about.names, since)
    if typed:
        wanted = {gazetteer.named(league.strip()).division for league in typed.split(",")}
        tables = {division: table for division, table in tables.items() if division in wanted}
    if not tables:
        raise UserError(f"The {past.sport.name} history has no such match in the year to {day}.")
    most = top or (None if typed or len(tables) == 1 else FEW)
    shown = {gazetteer.named(division).code: table[:most] for division, table in sorted(tables.items())}
    if asked.as_json:
        return show_json(shown)
    rows = [
        (league, place, own.team, *_cells(own.rating))
        for league, table in shown.items()
        for place, own in enumerate(table, 1)
    ]
    show_table(f"{past.sport.name} ratings, from results up to {day}", ("League", "", "Team", *FIGURES), rows, labels=3)
    return out.print(MEANING + (" --league shows a whole table." if most == FEW and not top else ""))


def show_career(past: Past, competitor: str, moment: datetime, top: int, asked: Asked) -> None:
    outings = career(cast(TeamState, past.sport.new_state()), past.history, competitor, moment, top)
    if not outings:
        raise UserError(f"{past.about.names[competitor]} has no match in the history by that day.")
    if asked.as_json:
        return show_json(outings)
    rows = [(own.day, own.league, own.venue, own.opponent, own.score, *_cells(own.rating)[:2]) for own in outings]
    columns = ("Day", "League", "", "Opponent", "Score", *FIGURES[:2])
    show_table(f"{past.about.names[competitor]}, after each match", columns, rows, labels=5)
    return out.print(MEANING)


def _cells(rating: Rating) -> tuple[str, ...]:
    return f"{rating.strength:+.2f}", f"{rating.deviation:.2f}", f"{rating.scores:.2f}", f"{rating.concedes:.2f}"
