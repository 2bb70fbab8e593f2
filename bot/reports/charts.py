"""The geometry of the page's charts. Places are percentages from the top left, so that a chart fits any screen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import ceil, floor, log10

from bot.reports.report import Point

STEPS = 4  # between gridlines, roughly
MARGIN = 0.05


@dataclass
class Chart:
    title: str
    days: Sequence[date]
    gridlines: list[tuple[float, str, bool]]  # place, label, and whether it is zero
    lines: list[tuple[str, str]] = field(default_factory=list)  # name and points
    band: str = ""

    @property
    def dates(self) -> list[tuple[int, date]]:
        first, last = self.days[0], self.days[-1]
        return [(0, first), *([(50, first + (last - first) / 2)] if (last - first).days > 9 else []), (100, last)]


def charts(trend: Sequence[Point], closes: bool) -> list[Chart]:
    """Each needs two days."""
    found, days = [], [point.day for point in trend]
    if len(trend) > 1:
        profits = {"Actual": [point.profit for point in trend], "Expected": [point.expected_profit for point in trend]}
        profits |= {"At closing prices": [point.closing_value for point in trend]} if closes else {}
        found += [
            _chart("Bankroll so far", days, {"Bankroll": [point.bankroll for point in trend]}, "{:,.12g}".format),
            _chart("Profit so far, after commission", days, profits, "{:,.12g}".format, (0,)),
        ]
    if len(known := [(p.day, p.clv, p.clv_low, p.clv_high) for p in trend if p.clv is not None]) > 1:
        when, means, lows, highs = zip(*known, strict=True)
        title = "Closing line value so far, with its 95% interval"
        found.append(_chart(title, when, {"CLV": means}, lambda rate: f"{100 * rate:g}%", (0,), (lows, highs)))
    return found


def _chart(
    title: str,
    days: Sequence[date],
    lines: Mapping[str, Sequence[float]],
    label: Callable[[float], str],
    also: Sequence[float] = (),
    band: Sequence[Sequence[float]] = (),
) -> Chart:
    values = [value for own in (*lines.values(), *band, also) for value in own]
    spare = (max(values) - min(values)) * MARGIN or 1
    low, high = min(values) - spare, max(values) + spare

    def height(value: float) -> float:
        return round(100 * (high - value) / (high - low), 2)

    def points(values: Sequence[float]) -> list[str]:
        across = [100 * ((day - days[0]) / (days[-1] - days[0])) for day in days]
        return [f"{x:.2f},{height(value)}" for x, value in zip(across, values, strict=True)]

    gridlines = [(height(tick), label(tick), not tick) for tick in _ticks(low, high)]
    outline = [*points(band[0]), *reversed(points(band[1]))] if band else []
    return Chart(
        title, days, gridlines, [(name, " ".join(points(own))) for name, own in lines.items()], " ".join(outline)
    )


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers between them."""
    power = 10.0 ** floor(log10((high - low) / STEPS))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * (STEPS + 2) >= high - low)
    return [round(count * step, 10) for count in range(ceil(low / step), floor(high / step) + 1)]
