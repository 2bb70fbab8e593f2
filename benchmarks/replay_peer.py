"""flumine's side of replay.py: `python replay_peer.py FOLDER EVERY`. With 0 for EVERY, its strategy is idle."""

import json
import logging
import sys
from collections import Counter
from pathlib import Path

from flumine import BaseStrategy, FlumineSimulation, clients
from flumine.order.ordertype import LimitOrder
from flumine.order.trade import Trade
from flumine.streams.betfairhistoricalstream import BetfairHistoricalStream

EVERY = int(sys.argv[2])
seen, orders = Counter(), []


class Idle(BaseStrategy):
    def check_market_book(self, market, market_book):
        return True

    def process_market_book(self, market, market_book):
        pass


class Busy(BaseStrategy):
    def check_market_book(self, market, market_book):
        early = market_book.publish_time < market_book.market_definition.market_time
        return early and market_book.status == "OPEN" and not market_book.inplay

    def process_market_book(self, market, market_book):
        seen[market.market_id] += 1
        runner = market_book.runners[0]
        if seen[market.market_id] % EVERY == 0 and runner.ex.available_to_back:
            trade = Trade(market.market_id, runner.selection_id, runner.handicap, self)
            order = trade.create_order("BACK", LimitOrder(runner.ex.available_to_back[0]["price"], 2.0))
            if market.place_order(order):
                orders.append(order)


logging.disable()
framework = FlumineSimulation(client=clients.SimulatedClient(transaction_limit=None))
framework.add_strategy(
    (Busy if EVERY else Idle)(
        streams=[BetfairHistoricalStream(str(path)) for path in sorted(Path(sys.argv[1]).iterdir())],
        max_selection_exposure=1e6,
        max_live_trade_count=10**6,
    )
)
framework.run()
print(json.dumps({"orders": len(orders), "bets": sum(order.size_matched > 0 for order in orders)}))
