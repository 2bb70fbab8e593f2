"""Times joint Kelly, and the way from a quote to a decision, on simulated prices. Prints Markdown.

python benchmarks/staking.py
"""

import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median, quantiles
from time import thread_time

from measure import hardware

from bot.config import Config
from bot.core.wiring import Core
from bot.events import at
from models.events import Fixture
from models.teams.events import NINETY_MINUTES as MARKET
from strategies.joint_kelly import joint_kelly
from strategies.kelly import Gamble, Wager
from strategies.quotes import Coupon, Quotes
from strategies.rules import Rules

NOW, ROUNDS, TICKS = datetime(2025, 1, 1, tzinfo=UTC), 200, 20_000
BOOKS = {"pinnacle": 1.025, **{f"book-{number}": 1.06 for number in range(6)}}  # with their overrounds

Job = Callable[[], object]
luck = random.Random(0)


def chances() -> list[float]:
    weights = [luck.uniform(1, 3) for _ in MARKET.outcomes]
    return [weight / sum(weights) for weight in weights]


def solve(markets: int, outcomes: int, budget: float) -> Iterator[Job]:
    """Each opportunity has an edge of 2% to 10%, and room for 8% of the Kelly bankroll, as under the defaults."""
    for _ in range(ROUNDS):
        gambles = []
        for fair in (chances() for _ in range(markets)):
            prices = [luck.uniform(1.02, 1.1) / p for p in fair[:outcomes]]
            returns = [[price * (won == own) - 1 for won in range(len(fair))] for own, price in enumerate(prices)]
            gambles.append(Gamble(fair, [0.0] * len(fair), [Wager(row, 0.08) for row in returns]))
        yield partial(joint_kelly, gambles, budget)


def desk(matches: int) -> Core:
    core, sides = Core(Rules(strategy="price-only"), UTC), {"a": "a", "b": "b", "a_name": "A", "b_name": "B"}
    core.bus.publish(Config(bankroll=10_000).opening_deposit(NOW))
    about = {"sport": "soccer", "league": "SIM", "starts_at": NOW + timedelta(days=1), "markets": (MARKET,)}
    for match in range(matches):
        core.bus.publish(Fixture(**at(NOW), match_id=str(match), **about, **sides))
    return core


def quotes(match: int, now: datetime, odds: dict[str, list[float]]) -> Quotes:
    books = {book: dict(zip(MARKET.outcomes, prices, strict=True)) for book, prices in odds.items()}
    return Quotes(**at(now), source="simulated", match_id=str(match), market=MARKET.name, books=books)


def coupons(matches: int) -> Iterator[Job]:
    for _ in range(ROUNDS):
        boards = []
        for fair in (chances() for _ in range(matches)):
            board = {book: [1 / p / overround for p in fair] for book, overround in BOOKS.items()}
            board["book-0"][0] *= luck.uniform(1.1, 1.16)
            boards.append(board)
        coupon = Coupon(**at(NOW), quotes=tuple(quotes(match, NOW, board) for match, board in enumerate(boards)))
        yield partial(desk(matches).bus.publish, coupon)


def ticks(matches: int) -> Iterator[Job]:
    core, fairs = desk(matches), [chances() for _ in range(matches)]
    for tick in range(TICKS):
        match, book = luck.randrange(matches), luck.choice(list(BOOKS))
        odds = [luck.gauss(1, 0.01 if book == "pinnacle" else 0.035) / p / BOOKS[book] for p in fairs[match]]
        yield partial(core.bus.publish, quotes(match, NOW + timedelta(milliseconds=10 * tick), {book: odds}))


def milliseconds(job: Job) -> float:
    start = thread_time()
    job()
    return 1000 * (thread_time() - start)


def main() -> None:
    print(f"CPU time on simulated prices. {hardware()}.\n\n| Job | Median | 99th percentile |\n|---|---|---|")
    for title, jobs in {
        "Joint Kelly, 50 opportunities in 50 markets": solve(50, 1, 1),
        "The same, under a limit that binds": solve(50, 1, 0.3),
        "Joint Kelly, 50 opportunities in 25 markets": solve(25, 2, 1),
        "Joint Kelly, 200 opportunities": solve(200, 1, 1),
        "50 markets with 7 books, from a coupon to 50 booked intents": coupons(50),
        "One book's tick, from quote to decision": ticks(100),
    }.items():
        times = list(map(milliseconds, jobs))
        print(f"| {title} | {median(times):.2f} ms | {quantiles(times, n=100)[-1]:.2f} ms |")


if __name__ == "__main__":
    main()
