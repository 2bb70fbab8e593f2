"""Who hears what, and in which order. The whole way from a quote to an intent can be read here."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, tzinfo

from bot.core.bookkeeper import Bookkeeper
from bot.core.bus import Bus
from bot.core.commands import Command
from bot.core.markets import KEPT, Markets
from bot.core.scorer import Scorer
from bot.core.trader import Trader
from bot.events import Gap, Halt, ModelSwap, Pause, Recap, Snapshot, Tick
from models.events import Fixture, Forecast, Result
from strategies.bankroll import Bankroll
from strategies.events import Deposit, Fill, Intent, MoneyEvent, Settlement, Transfer
from strategies.quotes import Coupon, Quotes
from strategies.rules import Rules


class Core:
    """`past` is what the ledger already holds. Events known before `since` restore the markets, and place no bet."""

    def __init__(
        self,
        rules: Rules,
        zone: tzinfo,
        past: Iterable[MoneyEvent] = (),
        since: datetime | None = None,
        scoring: Callable[[Bus], Scorer] = Scorer,
    ) -> None:
        self.bus = bus = Bus()
        self.bankroll = bankroll = Bankroll(past, zone)
        self.markets = markets = Markets(bus)
        self.scorer = scorer = scoring(bus)
        self.trader = trader = Trader(bus, markets, bankroll, rules, since)
        self.bookkeeper = bookkeeper = Bookkeeper(bus, markets, bankroll, rules)
        self._day: date | None = None

        bus.subscribe(Snapshot, scorer.on_snapshot)
        bus.subscribe(Recap, markets.on_recap)
        bus.subscribe(Recap, bookkeeper.on_recap)

        bus.subscribe(ModelSwap, trader.on_model_swap)
        bus.subscribe(ModelSwap, scorer.on_model_swap)

        bus.subscribe(Fixture, markets.on_fixture)
        bus.subscribe(Fixture, bookkeeper.on_time)
        bus.subscribe(Fixture, scorer.on_fixture)

        bus.subscribe(Forecast, markets.on_forecast)
        bus.subscribe(Forecast, trader.on_news)

        bus.subscribe(Quotes, markets.on_quotes)
        bus.subscribe(Quotes, bookkeeper.on_time)
        bus.subscribe(Quotes, trader.on_news)

        bus.subscribe(Coupon, markets.on_coupon)
        bus.subscribe(Coupon, bookkeeper.on_time)
        bus.subscribe(Coupon, trader.on_coupon)

        bus.subscribe(Halt, trader.on_halt)
        bus.subscribe(Pause, trader.on_pause)
        bus.subscribe(Gap, markets.on_gap)

        bus.subscribe(Tick, bookkeeper.on_time)
        bus.subscribe(Tick, trader.on_tick)
        bus.subscribe(Tick, self._forget)

        bus.subscribe(Result, bookkeeper.on_result)  # first, while the closing prices are still there
        bus.subscribe(Result, markets.on_result)
        bus.subscribe(Result, scorer.on_result)

        bus.subscribe(Command, bookkeeper.on_command)
        bus.subscribe(Deposit, bookkeeper.on_money)
        bus.subscribe(Transfer, bookkeeper.on_money)
        bus.subscribe(Intent, bookkeeper.on_money)
        bus.subscribe(Fill, bookkeeper.on_fill)
        bus.subscribe(Settlement, bookkeeper.on_settlement)

    def turn_page(self) -> None:
        """Forgets what a recap cannot tell a new core, and which could lead to a bet or a settlement."""
        self.trader.forget_pauses()
        self.bookkeeper.next_round = self._day = None

    def _forget(self, tick: Tick) -> None:
        """Once a day, since it looks at every match."""
        if tick.known_at.date() != self._day:
            self._day = tick.known_at.date()
            self.markets.forget(tick.known_at - KEPT)
            self.scorer.forget(tick.known_at - KEPT)
