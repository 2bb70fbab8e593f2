"""Bankroll and closing line value over time, for one run or several."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from bot.ledger.statement import Statement
from bot.reports.summary import decided
from models.scoring import Z95
from strategies.money import MINOR

WARM_UP = 30  # bets, before which a running mean swings too widely to share an axis with the rest


@rc_context({"date.converter": "concise"})
def plot_runs(runs: Mapping[str, Statement], title: str, path: Path) -> None:
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    money, clv = figure.subplots(2, 1, sharex=True)
    closed = False
    for place, (name, record) in enumerate(runs.items()):
        if curve := record.bankroll.curve:
            moments, totals = zip(*curve, strict=True)
            label = name.replace("$", r"\$")
            money.step(np.array(moments), np.array(totals) / MINOR, where="post", color=f"C{place}", label=label)
            closed |= _closing_value(money, clv, record, f"C{place}")
    if closed:
        money.plot([], [], "--", color="grey", label="if each bet had earned its CLV")
    else:
        clv.text(0.5, 0.5, "No bet has a later price to compare with.", ha="center", transform=clv.transAxes)
        clv.set_yticks([])
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    money.set(title="Bankroll", ylabel=next(iter(runs.values())).currency)
    money.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    clv.set_title("Closing line value so far, weighted by stake, with its 95% interval")
    clv.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (money, clv):
        axes.grid(alpha=0.25)
    figure.savefig(path, dpi=120)


def _closing_value(money: Axes, clv: Axes, record: Statement, colour: str) -> bool:
    closed = sorted(
        (bet.settlement.known_at, bet.stake, bet.value_at(p), bet.commission)
        for bet in decided(record.bets)
        if bet.settlement and (p := bet.close_p)
    )
    if not closed:
        return False
    days, (stakes, values, paid) = np.array([row[0] for row in closed]), np.array([row[1:] for row in closed]).T
    earned, turnover = np.cumsum(stakes * values), np.cumsum(stakes)
    money.plot(days, (record.bankroll.curve[0][1] + earned - np.cumsum(paid)) / MINOR, "--", color=colour, linewidth=1)
    mean, (plain, once, twice) = earned / turnover, (np.cumsum(stakes**2 * values**power) for power in range(3))
    margin = Z95 * np.sqrt(np.maximum(twice - 2 * mean * once + mean**2 * plain, 0)) / turnover
    shown = slice(min(WARM_UP, len(closed) // 2), None)
    clv.plot(days[shown], mean[shown], color=colour)
    clv.fill_between(days[shown], (mean - margin)[shown], (mean + margin)[shown], color=colour, alpha=0.12, linewidth=0)
    clv.axhline(0, color="black", linewidth=0.8)
    return True
