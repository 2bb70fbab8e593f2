"""What the forecasts score and what the backtests earn, on real files. Prints Markdown.

    python benchmarks/quality.py DATA_FOLDER [--home DIR] [forecasts] [money]

The folder holds `tennis`, `soccer` and `hockey`, and the challenge's parquet file somewhere. Nothing here is timed.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from measure import measure
from run import fairline

MODELS = ("elo", "rating", "price-rating", "linear", "ann", "gnn", "ensemble", "blend")
FIXED = "--bankroll 10000 --fixed-bankroll"
SOFT_BOOKS = "--reference consensus --books B365,BW,IW,LB,WH,VC"


class Seasons(NamedTuple):
    title: str
    sport: str
    first: str
    last: str
    files: str
    apart: bool = False  # in a home of its own, where it shares no match with other files


ATP = Seasons("ATP 2015-2022", "atp", "2015-01-01", "2022-12-31", "tennis")
WTA = Seasons("WTA 2015-2018", "wta", "2015-01-01", "2018-12-31", "tennis")
SOCCER = Seasons("Soccer 2015/16-2022/23", "soccer", "2015-07-01", "2023-06-30", "soccer")
NHL = Seasons("NHL 2015/16-2020/21", "hockey", "2015-09-01", "2021-08-31", "hockey")
CHALLENGE = Seasons("Challenge, July 2015 to March 2017", "soccer", "2015-07-01", "2017-03-31", "**/*.parquet", True)
BACKTESTS = (
    (SOCCER, "", "--slippage 0"),
    (SOCCER, ", six books and no Pinnacle", f"--slippage 0 {SOFT_BOOKS}"),
    (SOCCER, ", 1% slippage", ""),
    (ATP, ", 1% slippage", ""),
    (WTA, ", 1% slippage", ""),
)


class Desk:
    def __init__(self, data: Path, home: Path) -> None:
        self._data, self._home, self._imported = data, home, set[str]()

    def ask(self, command: str, seasons: Seasons, options: str) -> Any:
        (home := self._home / "apart" if seasons.apart else self._home).mkdir(parents=True, exist_ok=True)
        if seasons.files not in self._imported:
            measure(fairline("import", *map(str, self._data.glob(seasons.files))), home)
            self._imported.add(seasons.files)
        period = f"--sport {seasons.sport} --from {seasons.first} --to {seasons.last}"
        return json.loads(measure(fairline(f"{command} {period} {options} --json"), home)[1])


def forecasts(desk: Desk) -> None:
    columns = {}
    for seasons in (ATP, WTA, NHL, SOCCER, CHALLENGE):
        models = MODELS[:-1] if seasons.apart else MODELS
        scores = desk.ask("evaluate", seasons, f"--models {','.join(models)}")["overall"]
        name, own, gap = ("RPS", "rps", "rps_gap") if seasons.sport == "soccer" else ("Log loss", "log_loss", "gap")
        cells = {"Score": name, "Matches": f"{scores['ensemble']['matches']:,}", "The market": "No odds"}
        for model, score in scores.items():
            beside = "{:+.4f} ± {:.4f}".format(score[gap], score[f"{gap}_margin"]) if score[gap] is not None else ""
            cells["The market" if model == "market" else f"`{model}`"] = beside or f"{score[own]:.4f}"
        columns[seasons.title] = cells
    print(f"| | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|")
    for row in ("Score", "Matches", "The market", *(f"`{model}`" for model in MODELS)):
        print(f"| {row} | {' | '.join(cells.get(row, '') for cells in columns.values())} |")


def money(desk: Desk) -> None:
    print("| Matches | Strategy | Bets | CLV | Closing value | ROI | Worst drawdown |\n|---|---" + "|--:" * 5 + "|")
    for seasons, remark, options in BACKTESTS:
        for strategy in ("value", "price-only"):
            said = desk.ask("backtest", seasons, f"{FIXED} {options} --strategy {strategy}")
            closes = (
                f"{_interval(said['clv_interval'])} | {said['closing_value']:,.0f}" if said["clv"] else "No close |"
            )
            figures = f"{said['bets']:,} | {closes} | {_interval(said['roi'])} | {said['drawdown']:.1%}"
            print(f"| {seasons.title}{remark} | `{strategy}` | {figures} |", flush=True)


def _interval(rate: dict[str, float]) -> str:
    return "{value:+.2%} ({low:+.2%} to {high:+.2%})".format(**rate)


def main() -> None:
    tables = {"forecasts": forecasts, "money": money}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="forecasts or money; by default both")
    parser.add_argument("--home", type=Path, help="keep history and models here, and use them again")
    asked = parser.parse_args()
    with TemporaryDirectory(prefix="fairline-benchmark-") as scratch:
        desk = Desk(asked.data.absolute(), (asked.home or Path(scratch)).absolute())
        for name in asked.tables or tables:
            tables[name](desk)


if __name__ == "__main__":
    main()
