"""Runs the benchmarks one after another, and writes what they print into docs/benchmarks.md.

    python benchmarks/page.py DATA_FOLDER --peers FOLDER [SECTION...]

`make benchmarks DATA=FOLDER` installs the peers first. A section lies between `<!-- NAME -->` and `<!-- end -->`.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).absolute().parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
# In this order, later ones find the history and models that earlier ones left in the home.
SECTIONS = {
    "commands": "run.py {data} --home {home}",
    "forecasts": "quality.py {data} forecasts --home {home}",
    "money": "quality.py {data} money --home {home}",
    "dixon-coles": "dixon_coles.py {data} --peer {peers}/penaltyblog/bin/python",
    "backtest": "backtest.py {data}/soccer --peer {peers}/penaltyblog/bin/python",
    "replay": "replay.py {data}/betfair --peer {peers}/flumine/bin/python",
    "feeds": "feeds.py {home}",
    "staking": "staking.py",
    "latency": "latency.py",
    "soak": "soak.py",
    "kills": "kills.py",
    "report": "report.py",
    "tenfold": "tenfold.py {data}",
}


def rewrite(section: str, figures: str) -> None:
    parts = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    text, found = parts.subn(lambda old: f"{old[1]}{figures.strip()}\n{old[2]}", PAGE.read_text("utf-8"))
    if not found:
        sys.exit(f"{PAGE} has no section {section}.")
    PAGE.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="with tennis, soccer, hockey and betfair in it")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"by default, all of: {', '.join(SECTIONS)}")
    parser.add_argument("--peers", type=Path, required=True, help="with the environments penaltyblog and flumine")
    asked = parser.parse_intermixed_args()
    if unknown := set(asked.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)!r}. Choose from: {', '.join(SECTIONS)}")
    failed = []
    with TemporaryDirectory(prefix="fairline-benchmark-") as home:
        places = {"data": asked.data.absolute(), "peers": asked.peers.absolute(), "home": home}
        for section in (name for name in SECTIONS if name in (asked.sections or SECTIONS)):
            script, *words = (word.format(**places) for word in SECTIONS[section].split())
            done = subprocess.run([sys.executable, HERE / script, *words], stdout=subprocess.PIPE, encoding="utf-8")
            print(f"## {section}\n\n{done.stdout}", flush=True)
            if done.returncode:
                failed.append(section)
            else:
                rewrite(section, done.stdout)
    sys.exit(f"These failed, and keep their old figures: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
