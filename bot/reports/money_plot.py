"""Bankroll and closing line value over time, for one run or several."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from bot.ledger.statement import Statement
from bot.reports.summary import WARM_UP, running_clv
from strategies.money import MINOR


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
    closed = (bets := record.daybook.standing(len(record.daybook)))[bets.closed]
    if not len(closed):
        return False
    days, (mean, margin) = closed.at.astype("datetime64[s]"), running_clv(closed)
    earned = np.cumsum(closed.stake * closed.clv - closed.commission)
    money.plot(days, (record.bankroll.curve[0][1] + earned) / MINOR, "--", color=colour, linewidth=1)
    shown = slice(min(WARM_UP, len(closed) // 2), None)
    clv.plot(days[shown], mean[shown], color=colour)
    clv.fill_between(days[shown], (mean - margin)[shown], (mean + margin)[shown], color=colour, alpha=0.12, linewidth=0)
    clv.axhline(0, color="black", linewidth=0.8)
    return True
