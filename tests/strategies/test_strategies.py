"""What each strategy may see and what it takes, through the real core."""

import re
from pathlib import Path

import pytest

from bot.config import load_config
from models.errors import UserError
from strategies.blend import Blend, Weights, blend_key
from strategies.events import Intent, Refusal
from tests.builders import EVENS, Desk, fixture, forecast, live, quotes

PAGE = Path(__file__).parents[2] / "docs" / "strategies.md"
FAIR = {"pinnacle": EVENS, "unibet": (2.0, 1.85)}
ALWAYS = "from strategies.strategy import *\ndef choose(opportunity):\n    offer = next(opportunity.offers('a'))\n    "


def believing(*events, **options):
    """A desk whose blend goes halfway to the model."""
    desk, blend = Desk(**options), Blend((Weights(model=0.5),))
    desk.core.trader.blends["atp"] = {blend_key("match", "pinnacle"): blend}
    return desk.see(fixture(), *events)


def own(folder, text, encoding="utf-8", name="strategies.py"):
    (folder / name).write_text(text, encoding)
    return str(folder / name)


def test_value_follows_the_blend_and_price_only_does_not():
    events = [forecast(0.6, 0.4), quotes(**FAIR)]
    [order] = believing(*events).said(Intent)
    assert (order.model_p, order.reference_p, order.p) == pytest.approx((0.6, 0.5, 0.5505), abs=1e-4)
    assert believing(*events, strategy="price-only").orders == []


def test_a_doubted_forecast_moves_no_stake_and_blocks_no_bet():
    doubted = forecast(0.9, 0.1, doubt="stale history")
    assert believing(doubted, quotes()).orders == Desk(fixture(), quotes()).orders != []
    assert believing(doubted, quotes(**FAIR)).orders == []


def test_later_news_is_bet_against_a_live_price_but_never_against_a_files():
    news = forecast(0.6, 0.4, when=1.05)
    assert len(believing(live(**FAIR), news).orders) == 1
    assert believing(quotes(**FAIR), news).orders == []
    assert believing(quotes(**FAIR), quotes(when=2, pinnacle=(1.75, 2.2)), books=["unibet"]).orders == []


@pytest.mark.parametrize("books", [["one", "two", "three"], []])
def test_without_pinnacle_as_a_reference_its_price_moves_no_other_bet(books):
    soft = {"one": EVENS, "two": (1.9, 2.0), "three": (2.2, 1.7)}
    first, second = (
        believing(forecast(0.55, 0.45), quotes(pinnacle=sharp, **soft), references=["consensus"], books=books).said(
            Intent
        )
        for sharp in ((1.85, 1.85), (1.8, 1.9))
    )
    assert first == second
    assert [(order.book, order.reference) for order in first] == [("three", "consensus")]


def test_a_users_strategy_is_not_shown_pinnacles_price_either(tmp_path):
    path = own(tmp_path, "def choose(opportunity):\n    return ' '.join([*opportunity.board, *opportunity.open])")
    assert Desk(fixture(), quotes(), strategy=path, references=["consensus"], books=["unibet"]).reasons == [
        "unibet unibet"
    ]


def test_a_refusal_describes_the_offer_that_came_nearest():
    [refusal] = believing(forecast(0.51, 0.49), quotes(**FAIR)).said(Refusal)
    assert (refusal.reason, refusal.a_name, refusal.book, refusal.odds) == (
        "edge too small",
        "Abe Alpha",
        "unibet",
        2.0,
    )
    assert (refusal.model_p, refusal.p, refusal.edge) == pytest.approx((0.51, 0.505, 0.01), abs=1e-4)


@pytest.mark.parametrize(
    ("view", "stakes"),
    [
        (forecast(0.6, 0.4), [[20_00], [20_00], [4_00]]),
        (forecast(0.49, 0.51), [[20_00], [], []]),
        (forecast(0.5, 0.5), [[], [], []]),
        (forecast(0.6, 0.4, doubt="unknown player"), [[], [], []]),
    ],
)
def test_sipkos_strategies_stake_on_the_raw_forecast_once(view, stakes):
    desks = [Desk(fixture(), view, quotes(**FAIR), quotes(when=2, **FAIR), strategy=f"sipko-{n}") for n in "123"]
    assert [[order.stake for order in desk.said(Intent)] for desk in desks] == stakes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_strategy_in_the_docs_runs_as_printed(tmp_path, encoding):
    [text] = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    path = own(tmp_path, text.replace("\n", "\r\n"), encoding)
    [order] = believing(forecast(0.6, 0.4), quotes(**FAIR), strategy=path).said(Intent)
    assert (order.book, order.selection, order.strategy) == ("unibet", "a", "strategies.py")
    assert believing(forecast(0.49, 0.51), quotes(), strategy=path).reasons == ["no value at home"]


def test_a_path_in_the_config_starts_from_the_home_and_reading_it_runs_nothing(tmp_path):
    own(tmp_path, '[betting]\nstrategy = "strategies.py"', name="fairline.toml")
    assert own(tmp_path, "raise SystemExit") == load_config(tmp_path).betting.strategy


def test_a_strategy_can_yield_and_use_numpys_numbers(tmp_path):
    path = own(
        tmp_path, ALWAYS + "from numpy import float32 as f\n    yield Signal(offer, {'a': f(.5), 'b': f(.5)}, 1, f(.5))"
    )
    [order] = Desk(fixture(), quotes(), strategy=path).said(Intent)
    assert (order.stake, type(order.p), order.reason) == (10_00, float, "1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must define a function `choose"),
        ("def choose(opportunity)\n    pass", "line 1: SyntaxError"),
        ("\nimport absent", "line 2: ModuleNotFoundError"),
        ("raise SystemExit(3)", "line 1: SystemExit"),
        ("def choose(): ...", "TypeError on Abe Alpha v Ben Bravo: choose.. takes 0"),
        (ALWAYS + "return 1 / 0", "line 4: ZeroDivisionError on Abe Alpha v Ben Bravo"),
        (ALWAYS + "yield opportunity.offers('home')", "which is not a Signal"),
        (ALWAYS + "return [Signal(offer, {'a': 0.6}, '')]", "Each of a, b needs one above 0"),
        (ALWAYS + "return [Signal(offer, {'a': 1.072, 'b': -0.072}, '')]", "Each of a, b needs one above 0"),
        (ALWAYS + "return [Signal(offer, {'a': float('nan'), 'b': 0.5}, '')]", "Each of a, b needs one above 0"),
        (ALWAYS + "return [Signal(offer, {'a': 0.5, 'b': 0.5}, '', 2)]", "the share 2"),
        (ALWAYS + "return [Signal(Offer('unibet', 'a', offer.side, 9, 9), {'a': 0.5, 'b': 0.5}, '')]", "an offer that"),
    ],
)
def test_a_fault_in_a_users_strategy_gets_one_clear_line(tmp_path, text, message):
    with pytest.raises(UserError, match=f"strategies.py.*{message}") as raised:
        Desk(fixture(), quotes(), strategy=own(tmp_path, text))
    assert "\n" not in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"no strategy file .*absent\.py"):
        Desk(strategy=str(tmp_path / "absent.py"))
