"""A report as one HTML file, which needs no network and runs no script."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.reports import words
from bot.reports.charts import charts
from bot.reports.csv_files import spare_records
from bot.reports.report import Report

_TEMPLATES = Environment(
    loader=PackageLoader("bot.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def page(report: Report) -> str:
    drawn = charts(report.trend, closes=report.so_far.with_close > 0)
    return _TEMPLATES.get_template("page.html").render(report=report, words=words, charts=drawn)


def write_page(path: Path, report: Report) -> None:
    spare_records(path)
    path.write_text(page(report), encoding="utf-8")
