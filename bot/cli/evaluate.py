"""`fairline evaluate`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Cluster, First, ForecastCsv, Json, Last, Leagues, Plot, SportName, WorkerCount, listed
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.reports.quality import Quality, Scores


def command(
    sport: SportName,
    first: First,
    last: Last,
    models: Annotated[
        str | None,
        typer.Option(metavar="M,M", help="Such as elo, rating, ann, gnn, ensemble, blend or dixon-coles."),
    ] = None,
    leagues: Leagues = None,
    csv: ForecastCsv = None,
    market: Annotated[str | None, typer.Option(metavar="M", help="In hockey: moneyline or regulation.")] = None,
    plot: Plot = None,
    count: WorkerCount = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Walk-forward forecast quality, beside the market's on the same matches."""
    from bot.forecasting.evaluation import USUAL_MODELS, evaluate, season_word
    from bot.forecasting.recipes import sport_at_home
    from bot.history import store
    from bot.period import Period
    from bot.reports.csv_files import FORECAST_COLUMNS, write_csv
    from bot.reports.quality import quality
    from bot.workers import Workers
    from models.sport import find_market

    home, period, workers = find_home(), Period(first, last, listed(leagues)), Workers(cluster, count)
    chosen, wanted = sport_at_home(home, sport, first), listed(models and models.casefold()) or USUAL_MODELS
    scored = find_market(chosen, market)
    with progress() as step:
        table = evaluate(home, chosen, store.load(home, sport), period, wanted, scored, step, workers)
    found = quality(table, scored, [season_word(chosen), chosen.breakdown])
    title = f"{sport}{f' ({scored.name})' * (len(chosen.markets) > 1)}, {first} to {last}"
    if csv:
        rows = zip(*(table[column].tolist() for column in FORECAST_COLUMNS), strict=True)
        write_csv(csv, FORECAST_COLUMNS, (dict(zip(FORECAST_COLUMNS, row, strict=True)) for row in rows))
    if plot:
        from bot.reports.quality_plot import plot_quality

        plot_quality(found, title, plot)
    return show_json(found) if as_json else _show(found, title, ranked=len(scored.outcomes) > 2)


def _show(found: "Quality", title: str, ranked: bool) -> None:
    """With a draw, the gap to the market is in RPS, which for two outcomes is the Brier score."""
    from bot.reports.quality import MARKET

    columns = ("Model", "Matches", "Log loss", "RPS" if ranked else "Brier", "Right", "Less market")
    for by, groups in found.breakdowns.items():
        rows = [(group, *_row(*scored, ranked)) for group, scores in groups.items() for scored in scores.items()]
        show_table(f"By {by}", (by.title(), *columns), rows, labels=2)
    buckets = [
        (
            f"{tenth}0-{tenth + 1}0%",
            model,
            f"{own.matches:,}",
            f"{own.said:.1%}",
            f"{own.happened:.1%} ± {own.margin:.1%}",
        )
        for model, tenths in found.calibration.items()
        for tenth, own in tenths.items()
    ]
    show_table("Calibration", ("Favourite at", "Model", "Matches", "Said", "Won"), sorted(buckets), labels=2)
    if found.unpriced:
        rows = [_row(*scored, ranked)[:-1] for scored in found.unpriced.items()]
        show_table("The other matches, which the sharp book did not price", columns[:-1], rows)
    show_table(f"Walk-forward: {title}", columns, [_row(*scored, ranked) for scored in found.overall.items()])
    if MARKET in found.overall:
        out.print(
            "The market is the sharp book's first price, de-vigged proportionally.\n"
            f"The last column is in {'RPS' if ranked else 'log loss'}. ± is a 95% interval, paired by match."
        )
    else:
        out.print("These matches have no sharp book's odds, so there is no market to compare with.")


def _row(model: str, scores: "Scores", ranked: bool) -> tuple[str, ...]:
    gap, margin = (scores.rps_gap, scores.rps_gap_margin) if ranked else (scores.gap, scores.gap_margin)
    figures = f"{scores.matches:,}", f"{scores.log_loss:.4f}", f"{scores.rps:.4f}", f"{scores.accuracy:.1%}"
    return model, *figures, "" if gap is None else f"{gap:+.4f} ± {margin:.4f}"
