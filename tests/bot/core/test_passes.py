import random

from msgspec import structs

from strategies.blend import Blend, Weights, blend_key
from strategies.catalogue import STRATEGIES
from strategies.quotes import Depth
from tests.builders import Desk, fixture, forecast, live


def ticks(seed):
    """Mostly sizes move. The sharp book moves now and then, and goes stale in between."""
    chance, back = random.Random(seed), 2.0
    for number in range(150):
        when = 1 + number / 100
        if chance.random() < 0.1:
            yield live(when=when, source="sharp", pinnacle=chance.choice([(1.95, 1.95)] * 6 + [(1.8, 2.12)]))
        back = chance.choice([back] * 20 + [1.9, 2.0])
        depth = Depth({"a": back + 0.02, "b": 2.1}, {"a": chance.choice([0, 5_00])})
        yield live(when=when, depth={"betfair": depth}, betfair=(back, 1.96))
        if number == 120:
            yield forecast(0.6, 0.4, when=when)


def test_a_pass_is_made_again_as_the_blend_moves_with_the_time_to_the_start():
    desk = Desk(fixture(), strategy="value")
    near, far = Weights(model=1.0), Weights(hours=10)
    desk.core.trader.blends[fixture().sport] = {blend_key("match", "pinnacle"): Blend((near, far))}
    same = {"depth": {"betfair": Depth({"a": 2.02, "b": 2.02})}, "betfair": (2.0, 2.0)}
    desk.see(forecast(0.58, 0.42), live(when=1, **same))
    assert not desk.orders
    desk.see(live(when=11, **same))
    assert desk.orders[0][:3] == ("betfair", "a", 2.0)


def test_a_pass_that_is_kept_is_the_one_that_would_be_made_again(monkeypatch):
    def heard():
        return [Desk(fixture(), *ticks(seed), strategy="value") for seed in range(10)]

    kept = heard()
    monkeypatch.setitem(STRATEGIES, "value", structs.replace(STRATEGIES["value"], by_prices=False))
    assert [desk.heard for desk in kept] == [desk.heard for desk in heard()]
    assert any(desk.orders for desk in kept)
