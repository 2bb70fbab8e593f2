import numpy as np
import pandas as pd
import pytest

from bot.history import closing
from models.events import Market
from strategies.reference import USUAL_SOURCES, reference
from tests.builders import hour

THREE_WAY = Market("90 minutes", ("a", "draw", "b"))
BOOKS = ("pinnacle", "vegas", "betfair", "one", "two", "three", "four")


@pytest.fixture(scope="module")
def prices():
    """With gaps, outliers, unsound books and another market, in no order."""
    random, rows = np.random.default_rng(0), []
    for match in range(150):
        truth = random.dirichlet([4, 3, 3])
        for when, book in ((when, book) for when in (1, 2) for book in BOOKS if random.random() < 0.5):
            chances = truth * np.exp(random.normal(0, random.choice([0.03, 0.4]), 3))
            odds = np.maximum(chances.sum() / chances / random.choice([0.9, 1.02, 1.08, 1.3]), 1.01)
            odds[0] = np.nan if random.random() < 0.05 else odds[0]
            rows.append((f"m{match}", random.choice([THREE_WAY.name, "other"], p=[0.9, 0.1]), book, hour(when), *odds))
    columns = ["match_id", "market", "book", "at", "odds_a", "odds_draw", "odds_b"]
    return pd.DataFrame(rows, columns=columns).sample(frac=1, random_state=0)


def test_boards_hold_every_whole_row_in_order_of_time(prices, monkeypatch):
    monkeypatch.setattr(closing, "CHUNK", 7)
    found = [
        (at, match, book, odds["a"], odds["draw"], odds["b"])
        for match, at, board in closing.boards(prices, THREE_WAY)
        for book, odds in board.items()
    ]
    whole = prices[prices["market"] == THREE_WAY.name].dropna()
    assert found == sorted(map(tuple, whole[["at", "match_id", "book", "odds_a", "odds_draw", "odds_b"]].values))


@pytest.mark.parametrize("moment", ["first", "last"])
@pytest.mark.parametrize("sources", [USUAL_SOURCES, ["consensus"], ["two", "exchange"]])
def test_a_tables_fair_prices_are_those_that_the_trader_would_use(prices, sources, moment):
    expected = {}
    for match, _, board in closing.boards(prices, THREE_WAY):
        if (moment == "last" or match not in expected) and (fair := reference(board, sources)):
            expected[match] = pytest.approx({"source": fair.source, **fair.probabilities})
    assert len(expected) > 50
    assert closing.fair_prices(prices, sources, moment, THREE_WAY).to_dict("index") == expected


def test_no_prices_give_an_empty_table(prices):
    assert list(closing.boards(prices[:0])) == []
    assert closing.fair_prices(prices[:0])["a"].tolist() == []
