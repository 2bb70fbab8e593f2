"""Times Fairline's commands on real files, in a new home, and prints Markdown.

    python benchmarks/run.py DATA_FOLDER [NAME...] [--home DIR]

The folder holds `tennis`, with the ATP from before 2013 to 2022, and `soccer`, with football-data's seasons to 2022/23.
This process imports nothing heavy, since a child's peak memory starts from its parent's.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from measure import Cost, hardware, measure

HERE = Path(__file__).absolute().parent
FAIRLINE = (sys.executable, "-P", "-c", "from bot.cli.app import main; main()")
STATE = (sys.executable, str(HERE / "state.py"))
BACKTEST = "backtest --sport atp --from 2021-01-01 --to 2022-12-31"

SOCCER = "--sport soccer --from 2015-07-01 --to 2023-06-30"


class Job(NamedTuple):
    title: str
    command: Sequence[str]
    needs: Sequence[str] = ("import", "kernels")  # run first, off the record, unless they already have
    rehearse: bool = False  # once, so that kernels of its own are compiled
    no_models: bool = False


def fairline(words: str, *more: str) -> tuple[str, ...]:
    return (*FAIRLINE, *words.split(), *more)


def jobs(data: Path) -> dict[str, Job]:
    return {
        "import": Job("`import`, all tennis", fairline("import", str(data / "tennis")), ()),
        "kernels": Job("", (*STATE, "features", "atp", "--limit", "1000"), ["import"]),
        "features": Job("Features for every ATP match", (*STATE, "features", "atp")),
        "train": Job("`train`, ATP", fairline("train --sport atp")),
        "predict": Job("`predict`, in a new process", fairline("predict Djokovic Nadal --sport atp"), ["train"], True),
        "fixture-file": Job("", (*STATE, "fixtures", "fixtures.csv")),
        "fixtures": Job(
            "`predict --fixtures`, 1,000 rows",
            fairline("predict --sport atp --fixtures fixtures.csv --csv forecasts.csv"),
            ["train", "fixture-file"],
        ),
        "ratings": Job("`ratings`", fairline("ratings --sport atp"), ["train"], True),
        "evaluate": Job(
            "`evaluate` ATP 2015-2022, no cached models",
            fairline("evaluate --sport atp --from 2015-01-01 --to 2022-12-31"),
            no_models=True,
        ),
        "backtest": Job("`backtest` ATP 2021-2022, no cached models", fairline(BACKTEST), no_models=True),
        "backtest-cached": Job("The same, with cached models", fairline(BACKTEST), ["backtest"]),
        "price-only": Job("The same, `--strategy price-only`", fairline(f"{BACKTEST} --strategy price-only")),
        "demo": Job("`demo`", fairline("demo"), ["kernels"]),
        "help": Job("`--help`", fairline("--help"), (), True),
        "learn": Job("One tennis result", (*STATE, "learn", "atp")),
        "forecast": Job("One live tennis forecast", (*STATE, "forecast", "atp"), ["train"]),
        "soccer-import": Job("`import`, 20 soccer seasons", fairline("import", str(data / "soccer")), ()),
        "soccer-kernels": Job("", (*STATE, "features", "soccer", "--limit", "1000"), ["soccer-import"]),
        "soccer-train": Job("`train`, soccer", fairline("train --sport soccer"), ["soccer-kernels"]),
        "soccer-predict": Job("`predict`, soccer", fairline("predict Leeds Luton --sport soccer"), ["soccer-train"]),
        "soccer-evaluate": Job(
            "`evaluate` soccer 2015-2023, no cached models", fairline(f"evaluate {SOCCER}"), ["soccer-kernels"]
        ),
        "soccer-backtest": Job("`backtest`, with those models", fairline(f"backtest {SOCCER}"), ["soccer-evaluate"]),
        "soccer-learn": Job("One soccer result", (*STATE, "learn", "soccer"), ["soccer-kernels"]),
        "soccer-forecast": Job("One live soccer forecast", (*STATE, "forecast", "soccer"), ["soccer-train"]),
        "bag": Job("The bag beside scikit-learn's", (sys.executable, str(HERE / "bag.py"))),
    }


class Bench:
    def __init__(self, jobs: dict[str, Job], home: Path) -> None:
        self._jobs, self._home, self._done = jobs, home, set[str]()

    def run(self, name: str) -> tuple[Cost, str]:
        job = self._jobs[name]
        for need in job.needs:
            if need not in self._done:
                self.run(need)
        if job.no_models:
            shutil.rmtree(self._home / "models" / "walk-forward", ignore_errors=True)
        if job.rehearse:
            measure(job.command, self._home)
        self._done.add(name)
        return measure(job.command, self._home)

    def row(self, name: str) -> str:
        job, (cost, said) = self._jobs[name], self.run(name)
        if tuple(job.command[:2]) == STATE:  # it timed itself
            cost = cost._replace(**json.loads(said))
        return f"| {job.title} | {_time(cost.wall)} | {_time(cost.cpu)} | {cost.peak / 1e6:,.0f} MB |"


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.01 else f"{seconds * 1e6:,.0f} µs"


def main() -> None:
    names = [name for name, job in jobs(Path()).items() if job.title]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="with tennis and soccer in it")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default, all of: {', '.join(names)}")
    parser.add_argument("--home", type=Path, help="an empty folder, in which history and models are then left")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(names):
        parser.error(f"there is no benchmark {min(unknown)!r}. Choose from: {', '.join(names)}")
    chosen = [name for name in names if name in (asked.names or names)]
    with TemporaryDirectory(prefix="fairline-benchmark-") as scratch:
        bench = Bench(jobs(asked.data.absolute()), (asked.home or Path(scratch)).absolute())
        print(hardware())
        if timed := [name for name in chosen if name != "bag"]:
            print("\n| Benchmark | Wall | CPU | Peak memory |\n|---|--:|--:|--:|")
        for name in timed:
            print(bench.row(name), flush=True)
        if "bag" in chosen:
            print("\n" + bench.run("bag")[1], end="")


if __name__ == "__main__":
    main()
