"""Fairline's `price-only` rule in penaltyblog's `Backtest`. `backtest.py` runs this with the peer's interpreter.

It takes one bet at a time, so it has no joint Kelly and no limit per day, and its figures differ a little.
"""

import json
import sys
from math import log

import pandas as pd
from penaltyblog.backtest import Backtest
from penaltyblog.implied import calculate_implied

OUTCOMES = ("a", "draw", "b")
BANKROLL, KELLY_FRACTION, MIN_EDGE, MIN_STAKE, MAX_BET, MAX_ODDS, MAX_OVERLAY = 10_000, 0.25, 0.02, 1, 0.02, 10, 1.25


def library(odds):
    return calculate_implied(odds, method="power").probabilities


def newton(odds):
    exponent = -1.0
    for _ in range(4):
        exponent -= (sum(price**exponent for price in odds) - 1) / sum(price**exponent * log(price) for price in odds)
    return [price**exponent for price in odds]


def logic(context):
    row = context.fixture.to_dict()
    sharp = [row[f"pinnacle:{outcome}"] for outcome in OUTCOMES]
    if not sum(sharp) > 0:
        return
    for outcome, p in zip(OUTCOMES, devig(sharp), strict=True):
        allowed = min(MAX_ODDS, MAX_OVERLAY / p)
        odds = max((row[column] for column in columns[outcome] if row[column] <= allowed), default=0)
        if (edge := p * odds - 1) > MIN_EDGE:
            stake = BANKROLL * min(KELLY_FRACTION * edge / (odds - 1), MAX_BET)
            if stake >= MIN_STAKE:
                context.account.place_bet(odds, stake, int(row["result"] == outcome))


table, devig = pd.read_csv(sys.argv[1]), {"library": library, "newton": newton}[sys.argv[2]]
columns = {outcome: [column for column in table if column.endswith(f":{outcome}")] for outcome in OUTCOMES}
backtest = Backtest(table, table["date"].min(), table["date"].max())
backtest.start(BANKROLL, logic)
results = backtest.results()
print(json.dumps({"bets": results["Total Bets"], "profit": results["Profit"]}))
