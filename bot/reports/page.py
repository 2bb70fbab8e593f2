"""A report as one HTML file, which needs no network and runs no script."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.reports import words
from bot.reports.charts import charts
from bot.reports.csv_files import spare_records
from bot.reports.report import Report
from strategies.returns import Roi

_TEMPLATES = Environment(
    loader=PackageLoader("bot.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def page(report: Report) -> str:
    drawn = charts(report.trend, closes=report.so_far.with_close > 0)
    helpers = {"words": words, "aside": _aside, "clear_of_zero": _clear_of_zero}
    return _TEMPLATES.get_template("page.html").render(helpers, report=report, charts=drawn)


def _aside(figure: str) -> tuple[str, str]:
    """A figure, and whatever qualifies it."""
    main, *rest = re.split(r", | (?=\(|on )", figure, maxsplit=1)
    return main, "".join(rest)


def _clear_of_zero(rate: Roi | None) -> bool:
    """Only then is it coloured as good or bad."""
    return rate is not None and rate.low * rate.high > 0


def write_page(path: Path, report: Report) -> None:
    spare_records(path)
    path.write_text(page(report), encoding="utf-8")
