"""Times a `price-only` soccer backtest beside penaltyblog's `Backtest`, and prints Markdown.

    python benchmarks/backtest.py DATA_FOLDER --peer PYTHON

PYTHON is an interpreter that has penaltyblog. Both play the same matches by the same rule, as whole processes.
The peer gets a file of just the columns that it needs, and keeps no ledger, closing prices or reasons.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import Cost, hardware, measure
from run import FAIRLINE

PEER = Path(__file__).absolute().with_name("backtest_peer.py")


def write_table(first: str, last: str, out: str) -> None:
    """A row for each match, with every book's earlier prices."""
    from bot.history import store
    from bot.home import find_home

    history = store.load(find_home(), "soccer")
    matches = history.matches[history.matches["day"].between(first, last)]
    prices = history.prices.merge(matches[["match_id", "starts_at"]]).query("at < starts_at")
    table = prices.pivot_table(["odds_a", "odds_draw", "odds_b"], "match_id", "book")
    table.columns = [f"{book}:{odds.removeprefix('odds_')}" for odds, book in table.columns]
    table = table.join(matches.set_index("match_id")[["day", "result"]]).rename(columns={"day": "date"})
    table.to_csv(out, index=False)
    print(len(table))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="football-data files, or a home that has imported them")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--from", dest="first", default="2015-07-01")
    parser.add_argument("--to", dest="last", default="2023-06-30")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with TemporaryDirectory(prefix="fairline-benchmark-") as folder:
        home, table = Path(folder), f"{folder}/matches.csv"
        if (args.data / "history").is_dir():
            shutil.copytree(args.data / "history", home / "history")
        else:
            measure((*FAIRLINE, "import", str(args.data.absolute())), home)
        script = (
            f"import sys; sys.path[:0] = [{str(PEER.parent)!r}]; from backtest import *; write_table(*sys.argv[1:])"
        )
        matches = int(measure((sys.executable, "-c", script, args.first, args.last, table), home)[1])
        ours = f"backtest --sport soccer --from {args.first} --to {args.last} --strategy price-only --json"
        commands = {"Fairline": (*FAIRLINE, *f"{ours} --bankroll 10000 --fixed-bankroll --slippage 0".split())}
        if args.peer:
            peer = (str(Path(shutil.which(args.peer) or args.peer).absolute()), "-I", str(PEER), table)
            commands["penaltyblog, with its own de-vig"] = (*peer, "library")
            commands["penaltyblog, with a faster de-vig written for it"] = (*peer, "newton")
        runs: dict[str, list[tuple[Cost, str]]] = {name: [] for name in commands}
        for _ in range(args.repeats):  # in turn, so that a busy spell slows them all
            for name, command in commands.items():
                runs[name].append(measure(command, home))
    print(f"{matches:,} soccer matches, {args.first} to {args.last}; median of {args.repeats}. {hardware()}.\n")
    print("| Backtest | Bets | Profit | Wall | CPU | Matches per CPU second | CPU against Fairline's | Peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    for name, own in runs.items():
        wall, cpu, peak = map(median, zip(*(cost for cost, _ in own), strict=True))
        said, ratio = json.loads(own[0][1]), cpu / median(cost.cpu for cost, _ in runs["Fairline"])
        figures = f"{wall:.1f} s | {cpu:.1f} s | {matches / cpu:,.0f} | {ratio:.1f}x | {peak / 1e6:.0f} MB"
        print(f"| {name} | {said['bets']:,} | {said['profit']:+,.0f} | {figures} |")


if __name__ == "__main__":
    main()
