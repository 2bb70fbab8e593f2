"""Times `fairline report` as a whole process, and the dashboard, on a simulated ledger. Prints Markdown.

python benchmarks/report.py [--bets 100000] [--home DIR] [--database postgresql://...]
"""

import argparse
import asyncio
import os
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from timeit import repeat
from urllib.request import ProxyHandler, build_opener

from measure import hardware, measure

from bot.events import Entry, at
from bot.ledger.database import exists
from bot.ledger.index import index_path
from bot.ledger.ledger import find_ledger, open_ledger
from strategies.bankroll import Bankroll
from strategies.events import Deposit, Fill, Intent, MoneyEvent, Settlement, Side, Verdict
from strategies.money import commission_on, prize

FAIRLINE = str(Path(sys.executable).with_name("fairline"))
START, A_DAY, RUNS = datetime(2015, 1, 1, tzinfo=UTC), 40, 5
LEAGUES = {"atp": ["ATP"], "wta": ["WTA"], "hockey": ["NHL"], "soccer": ["E0", "E1", "D1", "I1", "SP1", "F1"]}
COMMANDS = ("--help", "report", "report --json", "report --all", "report --all --html page.html", "status", "bets")
VIEWS = ("/", "/api/now", "/api/ledger", "/api/why?match=match-77")


def simulated(bets: int) -> Iterator[MoneyEvent]:
    chance = random.Random(1)
    yield Deposit(**at(START), ref="opening", amount=10_000_00)
    for number in range(bets):
        moment, ref, stake = START + timedelta(number / A_DAY), f"match-{number}/1", chance.randint(2_00, 30_00)
        sport, book = chance.choice(list(LEAGUES)), chance.choice(["bet365", "betfair", "pinnacle", "unibet"])
        p = chance.uniform(0.2, 0.75)
        odds, close = round(1.04 / p, 2), p * chance.gauss(0.98, 0.04)
        a, b = (f"Competitor {code}" for code in chance.sample(range(500), 2))
        yield Intent(
            **at(moment),
            **{"ref": ref, "match_id": f"match-{number}", "sport": sport, "league": chance.choice(LEAGUES[sport])},
            **{"starts_at": moment, "a": a, "b": b, "a_name": a, "b_name": b, "market": "match", "selection": "a"},
            **{"side": Side.BACK, "book": book, "odds": odds, "stake": stake, "p": p, "model_p": p, "reference_p": p},
            strategy=chance.choice(["value", "price-only"]),
            reason=f"a chance of {p:.1%} at {odds} is an edge of 4%",
        )
        yield Fill(**at(moment), ref=ref, matched=stake, odds=odds)
        winnings = prize(Side.BACK, stake, odds) if chance.random() < close else -stake
        yield Settlement(
            **at(moment + timedelta(minutes=30)),
            **{"ref": ref, "verdict": Verdict.WON if winnings > 0 else Verdict.LOST, "winnings": winnings},
            commission=commission_on(winnings, 0.02 * (book == "betfair")),
            close_p=close if chance.random() < 0.93 else None,
        )


async def write(home: Path, bets: int) -> None:
    if await exists(place := find_ledger(home)):
        return
    bankroll = Bankroll()
    async with open_ledger(place, "GBP") as ledger:
        for number, event in enumerate(simulated(bets)):
            ledger.record(Entry(**at(event.known_at), cause=event, postings=bankroll.book(event) or {}))
            if number % 20_000 == 0:
                await ledger.commit(event.known_at)
        await ledger.commit(event.known_at)


def browse(home: Path) -> Iterator[tuple[str, float, float]]:
    """Wall seconds for each of the dashboard's views, at first and again."""
    variables = os.environ | {"FAIRLINE_HOME": str(home)}
    with Popen([FAIRLINE, "dashboard"], env=variables, stdout=PIPE, stderr=DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address, _, token = server.stdout.readline().strip().partition("/#token=")
            browser = build_opener(ProxyHandler({}))
            browser.addheaders = [("Authorization", f"Bearer {token}")]
            for view in VIEWS:
                first, again = repeat(lambda view=view: browser.open(address + view).read(), number=1, repeat=2)
                yield view, first, again
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bets", type=int, default=100_000)
    parser.add_argument("--home", type=Path, help="keep the ledger here, and use it again")
    parser.add_argument("--database", default="", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        home = (options.home or Path(folder)).absolute()
        home.mkdir(exist_ok=True)
        (home / "fairline.toml").write_text(
            f'timezone = "Europe/London"\ndatabase = "{options.database}"\n[dashboard]\nport = 0\n'
        )
        asyncio.run(write(home, options.bets))
        kind = "PostgreSQL" if options.database else "SQLite"
        print(f"{options.bets:,} simulated bets in {kind}; the median of {RUNS} runs. {hardware()}\n")
        print("| Command | Wall (s) | CPU (s) |\n|---|---:|---:|")
        for command in COMMANDS:
            costs = [measure([FAIRLINE, *command.split()], home)[0] for _ in range(RUNS)]
            print(f"| `{command}` | {median(c.wall for c in costs):.2f} | {median(c.cpu for c in costs):.2f} |")
        index_path(find_ledger(home)).unlink(missing_ok=True)
        cost, _ = measure([FAIRLINE, "report"], home)
        print(f"| `report`, once, with the index deleted | {cost.wall:.2f} | {cost.cpu:.2f} |")
        print("\n| The dashboard | At first (s) | Again (s) |\n|---|---:|---:|")
        for view, first, again in browse(home):
            print(f"| `{view}` | {first:.3f} | {again:.3f} |")


if __name__ == "__main__":
    main()
