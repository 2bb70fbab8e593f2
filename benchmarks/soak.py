"""Soaks a whole paper run in simulated Betfair updates. Prints Markdown, and fails if a result or an order is lost.

Another process streams over TLS on loopback, a message each millisecond. Every update moves one best offer of a random
market: its size, and one time in five its price too. Each second a match starts and another gets its result, and one
match in four is worth a bet shortly before its start. New ones come in with each reading of the catalogue.
"""

import argparse
import asyncio
import multiprocessing
import os
import socket
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, process_time

import msgspec
from measure import hardware, resident
from soak_sender import SECRETS, Plan, send
from stopwatch import made_up_teams, noting, trade, waits

from bot.betfair.feed import MarketFeed
from bot.betfair.messages import Message
from bot.betfair.session import Session
from bot.betfair.settings import Betfair
from bot.betfair.stream import Stream
from bot.config import Config
from bot.control.reply import counted
from bot.core.wiring import Core
from bot.events import Fault
from bot.feeds.live.adapter import Line
from bot.feeds.live.hub import LiveFeeds
from bot.feeds.live.reports import Score
from bot.journal import journal_folder
from bot.ledger.statement import Statement
from models.events import Result
from strategies.blend import Blend, Weights
from strategies.events import Intent, Verdict
from strategies.quotes import Coupon
from strategies.rules import Rules

# Small bets, so that the day's limit does not end the betting.
CONFIG = Config(bankroll=1e6, betting=Rules(max_bet=1e-5))
BLEND = Blend((Weights(model=0.03), Weights(model=0.035, hours=48)))  # which moves with the time to the start
SAMPLES = 10  # of memory
WARM_UP, DRAIN = 2.0, 3.0  # seconds


class TimedFeed(MarketFeed):
    note: Callable[[Sequence[int], int], None]

    async def _next(self, stream: Stream) -> Message:
        message = await super()._next(stream)
        self.note([0], (message.pt or 0) * 1000)
        return message


class ScoreFeed:
    name, patience = "scores", 86400.0

    def __init__(self, wire: socket.socket) -> None:
        self.wire = wire

    async def run(self, line: Line) -> None:
        reader, _writer = await asyncio.open_connection(sock=self.wire)
        async for text in reader:
            await line.send(msgspec.json.decode(text, type=Score))

    async def check(self) -> str:
        return ""


class Soak:
    """The bot's side. It keeps a line for each result and order, and nothing for an update."""

    def __init__(self, home: Path, plan: Plan, sender: Connection) -> None:
        self.home, self.plan, self.sender = home, plan, sender
        self.priced = asyncio.Event()
        self.heard: dict[str, str] = {}  # the winner, by home team
        self.orders: set[str] = set()
        self.faults: Counter[str] = Counter()
        self.memory: list[int] = []

    async def run(self, settings: Betfair, results: socket.socket) -> Statement:
        os.environ.update(SECRETS)
        async with Session(settings, self.home) as session:
            with noting(self.home / "read") as note:
                stream = TimedFeed(session, CONFIG.currency)
                stream.note = note
                feeds = LiveFeeds(self.home, ["soccer"], [stream, ScoreFeed(results)], rated=False)
                teams = made_up_teams(self.plan.matches)
                return await trade(self.home, CONFIG, feeds, teams, BLEND, self.conduct(), self.follow)

    def follow(self, core: Core) -> None:
        def on_result(result: Result) -> None:
            self.heard[result.a.rpartition("-")[2].title()] = result.winners["90 minutes"]

        core.bus.subscribe(Result, on_result)
        core.bus.subscribe(Intent, lambda intent: self.orders.add(intent.ref))
        core.bus.subscribe(Fault, lambda fault: self.faults.update([fault.message]))
        core.bus.subscribe(Coupon, lambda _: self.priced.set())

    async def conduct(self) -> None:
        await asyncio.wait_for(self.priced.wait(), 600)
        await asyncio.sleep(WARM_UP)
        self.sender.send("start")
        began, cpu = monotonic(), process_time()
        for sample in range(1, SAMPLES + 1):
            await asyncio.sleep(began + self.plan.seconds * sample / SAMPLES - monotonic())
            self.memory.append(resident(os.getpid()))
        self.winners, self.fewest_open, self.logins = await asyncio.to_thread(self.sender.recv)
        size = -1
        while (grown := (self.home / "decided").stat().st_size) > size:  # until any backlog is dealt with
            size = grown
            await asyncio.sleep(DRAIN)
        self.cpu = process_time() - cpu

    def report(self, record: Statement) -> bool:
        """True if nothing was lost."""
        times, plan, bets = waits(self.home), self.plan, record.bankroll.bets
        updates, matched = len(times.working), [bet for bet in bets.values() if bet.stake]
        due = [bet for bet in matched if bet.intent.a_name in self.winners]
        won = {bet.intent.ref: bet.wins_on(_victor(bet.intent, self.winners[bet.intent.a_name])) for bet in due}
        verdicts = {bet.intent.ref: bet.settlement.verdict for bet in due if bet.settlement}
        counts = {
            "Results sent, and those that reached the core": (
                len(self.winners),
                len(self.winners.items() & self.heard.items()),
            ),
            "Orders decided on, and those in the ledger with the venue's answer": (
                len(self.orders),
                sum(ref in bets and not bets[ref].pending for ref in self.orders),
            ),
            "Matched bets with a result, and those that the ledger settled by it": (
                len(due),
                sum(verdicts.get(ref) is (Verdict.WON if wins else Verdict.LOST) for ref, wins in won.items()),
            ),
        }
        journals = max(int(path.stem) for path in journal_folder(self.home).glob("*.journal"))
        print(f"{hardware()}.\n")
        print(
            f"{updates:,} simulated updates in {plan.seconds:g} s ({updates / plan.seconds:,.0f} a second), on never "
            f"fewer than {self.fewest_open:,} open markets, each with a forecast. "
            f"{updates - times.gave_way - times.undecided:,} were decided, {times.gave_way:,} gave way to newer ones "
            f"and waited for their decisions, and {times.undecided:,} were overtaken by the end of their market and "
            f"count as an endless wait. The bot used {self.cpu / updates * 1e6:.0f} µs of CPU an update, "
            f"{counted(self.logins, 'connection')} and {counted(journals, 'journal file')}.\n"
        )
        print(times.table(), end="\n\n")
        minutes = [f"{plan.seconds * sample / SAMPLES / 60:.3g}" for sample in range(1, SAMPLES + 1)]
        print(f"| Minute | {' | '.join(minutes)} |\n|---|{'--:|' * SAMPLES}")
        print(f"| Resident MB | {' | '.join(f'{own / 1e6:.0f}' for own in self.memory)} |\n")
        print("| Nothing lost | Expected | Found |\n|---|--:|--:|")
        for name, (expected, found) in counts.items():
            print(f"| {name} | {expected:,} | {found:,} |")
        for message, count in self.faults.most_common(5):
            print(f"\nFault, {count} times: {message}")
        return all(0 < expected == found for expected, found in counts.values())


def _victor(intent: Intent, outcome: str) -> str:
    return {"a": intent.a, "b": intent.b}.get(outcome, outcome)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1200, help="under 40, no bet is settled and the run fails")
    parser.add_argument("--markets", type=int, default=5000)
    parser.add_argument("--rate", type=float, default=10_000, help="updates a second")
    parser.add_argument("--catalogue-seconds", type=float, default=Betfair().catalogue_seconds)
    plan, spawn = Plan(**vars(parser.parse_args())), multiprocessing.get_context("spawn")
    (ours, theirs), (sender, bot) = socket.socketpair(), spawn.Pipe()
    with TemporaryDirectory(prefix="fairline-soak-") as folder:
        process = spawn.Process(target=send, args=(Path(folder), plan, theirs, bot), daemon=True)
        process.start()
        bot.close()  # so that a sender that dies is an error here, and not a wait
        soak = Soak(Path(folder), plan, sender)
        record = asyncio.run(soak.run(sender.recv(), ours))
        process.kill()
        sys.exit(not soak.report(record))


if __name__ == "__main__":
    main()
