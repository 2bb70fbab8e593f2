"""Events about invented players, and small ways to pass them through the real core."""

from datetime import UTC, datetime, timedelta

from msgspec import structs

from bot.clock import SimulatedClock
from bot.config import Config, with_options
from bot.core.wiring import Core
from bot.engine import Engine
from bot.events import Fault, at
from bot.history import store
from bot.journal import Opening, new_journal
from bot.ledger.ledger import find_ledger, open_ledger
from bot.ledger.statement import read_ledger
from bot.venues.paper import PaperVenue
from models.events import Event, Fixture, Forecast, Result, Status
from strategies.events import Deposit, Fill, Intent, Refusal, Side
from strategies.quotes import Coupon, Quotes

START = datetime(2021, 7, 1, tzinfo=UTC)
EVENS = (1.95, 1.95)  # a fair chance of exactly 0.5
NO_CAPS = {"max_bet": 1, "max_match": 1, "max_day": 1, "max_open": 1, "max_daily_loss": 1, "max_drawdown": 1}
NO_CAPS["max_book_gap"] = 1  # large edges make round stakes


def hour(hours):
    return START + timedelta(hours=hours)


def settings(**options):
    return with_options(Config(), **{"slippage": 0} | options)


def deposit(amount=1000_00):
    return Deposit(**at(START), ref="opening", amount=amount)


def fixture(match="m", when=0, starts=12, **changes):
    sides = {"a": "alpha", "b": "bravo", "a_name": "Abe Alpha", "b_name": "Ben Bravo"}
    return Fixture(
        **at(hour(when)), match_id=match, sport="atp", league="SIM", starts_at=hour(starts), **sides | changes
    )


def odds(*prices):
    return dict(zip(("a", "b") if len(prices) == 2 else ("a", "draw", "b"), prices, strict=True))


def quotes(match="m", when=1, market="match", in_play=False, standing=True, **books):
    """By default, Unibet's 2.10 on `a` has an edge of 5%."""
    books = books or {"pinnacle": EVENS, "unibet": (2.1, 1.75)}
    board = {book: prices if isinstance(prices, dict) else odds(*prices) for book, prices in books.items()}
    status = {"in_play": in_play, "standing": standing}
    return Quotes(**at(hour(when)), source="test", match_id=match, market=market, books=board, **status)


def live(match="m", when=1, depth=None, suspended=(), doubt="", source="test", age=0, **books):
    """Quotes from a feed rather than a file, last confirmed `age` seconds ago."""
    facts = {"depth": depth or {}, "suspended": suspended, "doubt": doubt, "source": source}
    made = structs.replace(quotes(match, when, standing=False, **books), **facts)
    return structs.replace(made, happened_at=made.known_at - timedelta(seconds=age))


def coupon(*prices):
    return Coupon(**at(prices[0].known_at), quotes=prices)


def forecast(*chances, match="m", when=0, **changes):
    facts = {"market": "match", "probabilities": odds(*chances), "uncertainty": 1.0}
    return Forecast(**at(hour(when)), match_id=match, **facts | changes)


def result(winner="a", match="m", when=14, **changes):
    facts = {"a": "alpha", "b": "bravo", "status": Status.COMPLETED, "winners": {"match": winner}, "periods": 2}
    return Result(**at(hour(when)), match_id=match, sport="atp", **facts | changes)


def intent(stake=10_00, price=2.0, ref="m/1", when=1, **changes):
    about = structs.asdict(fixture(ref.partition("/")[0], when))
    del about["markets"], about["doubt"]
    order = {"market": "match", "selection": "a", "side": Side.BACK, "book": "unibet", "odds": price, "stake": stake}
    why = {"p": 0.55, "model_p": None, "reference_p": 0.5, "strategy": "value", "reason": "a test"}
    return Intent(ref=ref, **about | order | why | changes)


def fill(matched=10_00, price=2.0, ref="m/1", when=1, done=True):
    return Fill(**at(hour(when)), ref=ref, matched=matched, odds=price, done=done)


def bet(stake=10_00, price=2.0, ref="m/1", when=1, **changes):
    """An order, matched in full."""
    return intent(stake, price, ref, when, **changes), fill(stake, price, ref, when)


class Desk:
    """A funded core with no venue, and all that was said on its bus."""

    def __init__(self, *events, **options):
        config = settings(**options)
        self.core = Core(config.betting, config.zone)
        self.bankroll, self.heard = self.core.bankroll, []
        self.core.bus.subscribe(Event, self.heard.append)
        self.see(config.opening_deposit(START), *events)

    def see(self, *events):
        for event in events:
            self.core.bus.publish(event)
        return self

    def said(self, kind):
        return [event for event in self.heard if isinstance(event, kind)]

    @property
    def orders(self):
        return [(order.book, order.selection, order.odds, order.stake) for order in self.said(Intent)]

    @property
    def reasons(self):
        return [refusal.reason for refusal in self.said(Refusal)]

    @property
    def faults(self):
        return [fault.message for fault in self.said(Fault)]

    @property
    def profit(self):
        return self.bankroll.total - self.bankroll.capital


async def feed(*events):
    for event in events:
        yield event


async def trade(home, *events, **options):
    """Paper-trades the events into the home's ledger, and reads that back from disk."""
    config = settings(**options)
    home.mkdir(exist_ok=True)
    async with open_ledger(find_ledger(home), config.currency) as ledger:
        core = Core(config.betting, config.zone, [entry.cause for entry in await ledger.entries()])
        engine = Engine(core, ledger, PaperVenue(core, config.paper), SimulatedClock(START))
        await engine.run(feed(*events), config.opening_deposit(START))
    return await read_ledger(home, config.currency)


def write_journal(folder, *events, budget=2**20, **options):
    opening = Opening(**at(START), config=settings(**options), sports=(), booked=0)
    with new_journal(folder, budget, opening, ()) as journal:
        for event in events:
            journal.write(event)
    return max(folder.glob("*.journal"))


def shelve(home, history):
    """As if it had been imported."""
    tables = store.write_tables(home, {table: getattr(history, table) for table in store.TABLES})
    store.switch(home, store.Manifest(sports={history.sport: store.Shelf(tables)}))
    return home
