"""Times `fairline replay` beside flumine's simulation, and prints Markdown.

    python benchmarks/replay.py DATA_FOLDER --peer PYTHON

PYTHON is an interpreter that has `flumine[speed]`. The markets are copies, under new ids, of the largest match-odds
recording in DATA_FOLDER that has full ladders. Fairline bets only before play, so an update in play costs it less:
the second table leaves those out of the files. Orders are for 2 at the best back price, and stop at the start.
"""

import argparse
import bz2
import json
import os
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import Cost, hardware, measure
from run import FAIRLINE

PEER = Path(__file__).absolute().with_name("replay_peer.py")
EVERY = 30
CONFIG = "bankroll = 1000000\n[betting]\nfixed_bankroll = true\ntop_up = true\nmax_odds = 1000\n"
STRATEGY = f"""
from collections import Counter

from strategies.strategy import Signal

USES_MODEL = False
seen, sent = Counter(), Counter()


def choose(opportunity):
    seen[match := opportunity.fixture.match_id] += 1
    if seen[match] // {EVERY} > sent[match] and (offer := next(opportunity.offers("a"), None)):
        sent[match] += 1
        outcomes = opportunity.market.outcomes
        in_all = sent[match] * 2 / 20_000  # of the limit per bet
        return Signal(offer, dict.fromkeys(outcomes, 1 / len(outcomes)), "its turn", share=in_all)
"""


def recording(folder: Path) -> list[bytes]:
    """The lines of a file that holds one market."""
    files = [path.read_bytes() for path in sorted(folder.rglob("1.*")) if path.is_file()]
    texts = [bz2.decompress(data) if data.startswith(b"BZh") else data for data in files]
    fit = [text for text in texts if b'"atb"' in text and b'"MATCH_ODDS"' in text and b"SUB_IMAGE" not in text]
    if not fit:
        sys.exit(f"{folder} has no historical match-odds file with full ladders.")
    return max(fit, key=len).splitlines(keepends=True)


def write_copies(folder: Path, lines: list[bytes], markets: int) -> int:
    """Gives the number of updates in all."""
    folder.mkdir()
    text, old = b"".join(lines), json.loads(lines[0])["mc"][0]["id"]
    for number in range(markets):
        new = f"1.{900_000_000 + number}"
        (folder / new).write_bytes(text.replace(old.encode(), new.encode()))
    return markets * sum(len(json.loads(line)["mc"]) for line in lines)


def compare(home: Path, folder: Path, updates: int, peer: str | None, repeats: int) -> None:
    ours = (*FAIRLINE, "replay", str(folder), "--json", "--strategy")
    pairs = {"`price-only`, and idle": ("price-only", 0), f"An order every {EVERY}th update": ("busy.py", EVERY)}
    print("| Strategy | Program | Orders | Matched | CPU | Updates per CPU second | Against Fairline | Peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    for title, (strategy, every) in pairs.items():
        commands = {"Fairline": (*ours, strategy)}
        commands |= {"flumine": (peer, "-I", str(PEER), str(folder), str(every))} if peer else {}
        runs: dict[str, list[tuple[Cost, str]]] = {name: [] for name in commands}
        for _ in range(repeats):  # in turn, so that a busy spell slows them all
            for name, command in commands.items():
                runs[name].append(measure(command, home))
        for name, own in runs.items():
            _, cpu, peak = map(median, zip(*(cost for cost, _ in own), strict=True))
            said, ratio = json.loads(own[0][1]), cpu / median(cost.cpu for cost, _ in runs["Fairline"])
            if said.get("updates", updates) != updates:
                sys.exit(f"{name} saw {said['updates']} of {updates} updates.")
            figures = f"{cpu:.1f} s | {updates / cpu:,.0f} | {ratio:.1f}x | {peak / 1e6:.0f} MB"
            print(f"| {title} | {name} | {said['orders']:,} | {said['bets']:,} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with Betfair's historical stream files")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--markets", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    peer = args.peer and str(Path(shutil.which(args.peer) or args.peer).absolute())
    lines = recording(args.data)
    start = next((place for place, line in enumerate(lines) if b'"inPlay":true' in line), len(lines) - 1)
    print(f"{args.markets} copies of one recording, uncompressed; median of {args.repeats}. {hardware()}.")
    with TemporaryDirectory(prefix="fairline-benchmark-") as folder:
        home = Path(folder)
        (home / "fairline.toml").write_text(CONFIG)
        (home / "busy.py").write_text(STRATEGY)
        # An installed package is compiled already, and a checkout may not be.
        os.environ.update(PYTHONPYCACHEPREFIX=str(home / "compiled"), PYTHONDONTWRITEBYTECODE="")
        write_copies(home / "warm-up", lines[:1], 1)
        measure((*FAIRLINE, "replay", "warm-up", "--json", "--strategy", "busy.py"), home)
        for title, own in {"Whole markets": lines, "Before play only": [*lines[:start], lines[-1]]}.items():
            updates = write_copies(home / title, own, args.markets)
            print(f"\n{title}: {updates:,} updates.\n")
            compare(home, home / title, updates, peer, args.repeats)


if __name__ == "__main__":
    main()
