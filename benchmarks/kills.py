"""Kills a real-money bot with SIGKILL at random moments, against a fake Betfair that drops replies and repeats itself.

python benchmarks/kills.py [KILLS] [SEED]

Prints Markdown, and fails unless the ledger and the venue end up agreeing.
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog

sys.path.append(str(Path(__file__).parents[1]))

from tests.killing import Trial


def main(kills: int = 200, seed: int = 0) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    with TemporaryDirectory(prefix="fairline-kills-") as folder:
        trial = Trial(Path(folder), seed)
        differences = asyncio.run(trial.run(kills))
    print(f"| Simulated, with seed {seed} | Count |\n|---|--:|")
    for name, count in (*trial.counts.items(), *differences.items()):
        print(f"| {name[0].upper()}{name[1:]} | {count:,} |")
    sys.exit(any(differences.values()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
