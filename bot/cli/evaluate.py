"""`fairline evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import First, ForecastCsv, Json, Last, Leagues, SportName, listed, output_option
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.reports.quality import Quality, Scores

COLUMNS = ("Model", "Matches", "Log loss", "Less the market's", "Brier", "Accuracy")
PICTURES = (".png", ".svg", ".pdf")


def command(
    sport: SportName,
    first: First,
    last: Last,
    models: Annotated[
        str | None,
        typer.Option(metavar="M,M", help="Of elo, rating, price-rating, linear, ann, gnn, ensemble and blend."),
    ] = None,
    leagues: Leagues = None,
    csv: ForecastCsv = None,
    plot: Annotated[Path | None, output_option("--plot", "Draw the results in this PNG, SVG or PDF file.")] = None,
    as_json: Json = False,
) -> None:
    """Walk-forward forecast quality, beside the market's on the same matches."""
    from bot.forecasting.evaluation import USUAL_MODELS, evaluate
    from bot.forecasting.recipes import sport_at_home
    from bot.history import store
    from bot.period import Period
    from bot.reports.csv_files import FORECAST_COLUMNS, write_csv
    from bot.reports.quality import quality

    if plot and plot.suffix.lower() not in PICTURES:
        raise UserError(f"--plot takes a file name that ends in {', '.join(PICTURES)}.")
    home, period = find_home(), Period(first, last, listed(leagues))
    chosen, wanted = sport_at_home(home, sport, first), listed(models and models.casefold()) or USUAL_MODELS
    with progress() as step:
        table = evaluate(home, chosen, store.load(home, sport), period, wanted, step)
    found, title = quality(table, chosen.market, ["year", chosen.breakdown]), f"{sport}, {first} to {last}"
    if csv:
        rows = zip(*(table[column].tolist() for column in FORECAST_COLUMNS), strict=True)
        write_csv(csv, FORECAST_COLUMNS, (dict(zip(FORECAST_COLUMNS, row, strict=True)) for row in rows))
    if plot:
        from bot.reports.quality_plot import plot_quality

        plot_quality(found, title, plot)
    return show_json(found) if as_json else _show(found, title)


def _show(found: "Quality", title: str) -> None:
    from bot.reports.quality import MARKET

    for by, groups in found.breakdowns.items():
        rows = [(group, *_row(*scored)) for group, scores in groups.items() for scored in scores.items()]
        show_table(f"By {by}", (by.title(), *COLUMNS), rows, labels=2)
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
    show_table(f"Walk-forward: {title}", COLUMNS, [_row(*scored) for scored in found.overall.items()])
    if MARKET in found.overall:
        out.print("The market is Pinnacle, de-vigged proportionally. ± is a 95% interval, paired by match.")
        if found.unpriced:
            out.print(f"{found.unpriced:,} matches without its odds are left out of these tables.")
    else:
        out.print("These matches have no Pinnacle odds, so there is no market to compare with.")


def _row(model: str, scores: "Scores") -> tuple[str, ...]:
    gap = "" if scores.gap is None else f"{scores.gap:+.4f} ± {scores.gap_margin:.4f}"
    return model, f"{scores.matches:,}", f"{scores.log_loss:.4f}", gap, f"{scores.brier:.4f}", f"{scores.accuracy:.1%}"
