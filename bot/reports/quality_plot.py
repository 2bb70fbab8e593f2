"""Forecast quality as a picture: calibration, and the gap to the market in each breakdown."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bot.reports.quality import MARKET, Quality, Scores


def plot_quality(quality: Quality, title: str, path: Path) -> None:
    figure = Figure(figsize=(5 + 5 * len(quality.breakdowns), 4.5), layout="constrained")
    figure.suptitle(f"{title}, with 95% intervals")
    first, *others = figure.subplots(1, 1 + len(quality.breakdowns))
    colours = {model: "black" if model == MARKET else f"C{place}" for place, model in enumerate(quality.overall)}
    for model, buckets in quality.calibration.items():
        said, misses = [own.said for own in buckets.values()], [own.happened - own.said for own in buckets.values()]
        margins = [own.margin for own in buckets.values()]
        first.errorbar(said, misses, margins, fmt="o-", capsize=2, linewidth=1, color=colours[model], label=model)
    first.axhline(0, color="grey", linewidth=0.8)
    first.set(title="Calibration", xlabel="Chance given to the favourite", ylabel="Share that won, less that chance")
    figure.legend(loc="outside lower center", ncols=len(colours), frameon=False)
    for axes, (by, groups) in zip(others, quality.breakdowns.items(), strict=True):
        _gaps(axes, groups, colours)
        axes.set_title(f"By {by}")
    figure.savefig(path, dpi=120)


def _gaps(axes: Axes, groups: dict[str, dict[str, Scores]], colours: dict[str, str]) -> None:
    models = [model for model in colours if model != MARKET]
    for turn, model in enumerate(models):
        for place, scores in enumerate(groups.values()):
            if (own := scores.get(model)) and (own.gap is not None or MARKET not in colours):
                x, y = place + 0.6 * ((turn + 0.5) / len(models) - 0.5), own.log_loss if own.gap is None else own.gap
                axes.errorbar(x, y, own.gap_margin, fmt="o", capsize=2, linewidth=1, color=colours[model])
    axes.set_xticks(range(len(groups)), list(groups), rotation=90 if len(groups) > 6 else 0)
    axes.set_ylabel("Log loss less the market's (lower is better)" if MARKET in colours else "Log loss")
    if MARKET in colours:
        axes.axhline(0, color="black", linewidth=0.8)
