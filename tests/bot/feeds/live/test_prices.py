"""The Odds API, Kalshi and Polymarket over real sockets, and prices that are stale or false."""

from math import nan

import pytest

from bot.feeds.live.adapter import FeedError, Line
from bot.feeds.live.services.credits import Budget
from models.events import Fixture
from strategies.quotes import Coupon, Quotes
from tests.bot.feeds.live.running import DAY, HOUR, NOW, SOCCER, TWO_WAY, running


def bought(fake):
    return [path for path, _ in fake.calls["odds_api"] if path.endswith("odds")]


@pytest.mark.parametrize("price", [None, nan, 0, 1.0, "2.2", True])
async def test_a_bad_price_is_counted_and_withdraws_only_its_book(home, clock, fake, price):
    fake.add("soccer", "Ashby", "Corfe", **SOCCER, coolbet=(2.3, price, 3.4), betsson=(2.3, 1.7))
    async with running(home, clock, fake.feeds("odds_api"), sports=["soccer"]) as bot:
        await bot.until(lambda: bot.desk.orders)
    assert [order[:3] for order in bot.desk.orders] == [("unibet", "a", 2.2)]
    assert bot.feeds.health["odds-api"].rejected.keys() == {"bad price", "wrong outcomes"}


async def test_an_old_quote_that_is_sent_again_keeps_its_time_and_gets_one_alert_and_no_bet(home, clock, fake):
    game = fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    game.frozen = dict.fromkeys(SOCCER, NOW - HOUR / 6)
    async with running(home, clock, fake.feeds("odds_api"), sports=["soccer"]) as bot:
        await bot.until(lambda: len(bot.said(Quotes)) >= 6)
    assert {own.happened_at for own in bot.said(Quotes)} == {NOW - HOUR / 6}
    assert (bot.desk.orders, bot.desk.faults) == ([], ["The prices from odds-api are stale, so they are not used"])


async def test_a_lay_price_is_never_a_back_price_and_a_book_that_leaves_is_withdrawn(home, clock, fake):
    game = fake.add("atp", "Eli Echo", "Ben Bravo", pinnacle=(1.95, 1.95), betfair_ex_eu=(1.98, 1.96))
    game.lays = {"betfair_ex_eu": (2.4, 2.02)}
    async with running(home, clock, fake.feeds("odds_api"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.odds("betfair"))
        del game.books["betfair_ex_eu"]
        await bot.until(lambda: any(own.suspended for own in bot.said(Quotes)))
    assert bot.odds("betfair")[0] == ("match", {"b": 1.98, "a": 1.96})
    assert bot.said(Quotes)[0].depth["betfair"].lays == {"b": 2.4, "a": 2.02}
    assert list(bot.desk.core.markets.find(bot.said(Fixture)[0].match_id, "match").current) == ["pinnacle"]
    assert bot.desk.orders == []


async def test_a_player_a_set_down_before_the_listed_start_gets_no_bet_and_is_not_the_close(home, clock, fake):
    game = fake.add("atp", "Eli Echo", "Ben Bravo", pinnacle=(1.95, 1.95))
    async with running(home, clock, fake.feeds("odds_api", "api_tennis"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.odds("pinnacle"))
        game.books = {"pinnacle": (3.5, 1.35), "unibet": (4.0, 1.25)}
        await bot.until(lambda: bot.said(Quotes)[-1].in_play)
        game.finish((3, 6), (3, 6))
        await bot.until(lambda: hasattr(bot.events[-1], "winners"))
    assert (bot.desk.orders, bot.odds("unibet")) == ([], [])
    assert bot.result.play.close == pytest.approx(0.5)


async def test_a_late_tennis_match_reopens_at_its_new_start(home, clock, fake):
    game = fake.add("atp", "Eli Echo", "Ben Bravo", NOW - HOUR / 4, **TWO_WAY)
    fake.add("atp", "Abe Alpha", "Dan Delta", pinnacle=(1.95, 1.95))
    async with running(home, clock, fake.feeds("odds_api"), sports=["atp"]) as bot:
        await bot.until(lambda: bot.odds("pinnacle"))
        assert bot.odds("unibet") == []
        game.starts_at = NOW + HOUR
        await bot.until(lambda: bot.desk.orders)


@pytest.mark.parametrize(("service", "fee"), [("kalshi", 0.07), ("polymarket", 0.05)])
async def test_contracts_become_odds_after_the_fee_and_a_thin_market_has_none(home, clock, fake, service, fee):
    fake.reverse = True
    soccer = fake.add("soccer", "Ashby", "Corfe", unibet=(2.3, 3.3, 3.3))
    soccer.contracts = ((0.49, 0.5), (0.24, 0.25), (0.25, 0.26))
    hockey = fake.add("hockey", "New York Rangers", "Boston Bruins", unibet=(1.8, 2.0))
    hockey.contracts, hockey.spellings = (
        ((0.59, 0.6), (0.4, 0.41)),
        {"kalshi": ("New York R", "Boston"), "polymarket": ("Rangers", "Bruins")},
    )
    fake.add("atp", "Eli Echo", "Ben Bravo", unibet=(1.9, 1.9)).contracts = ((0.3, 0.6), (0.4, 0.7))
    async with running(home, clock, fake.feeds("odds_api", service)) as bot:
        await bot.until(lambda: len(dict(bot.odds(service))) == 2 and any(own.suspended for own in bot.said(Quotes)))
    asks = {"90 minutes": {"a": 0.5, "draw": 0.25, "b": 0.26}, "moneyline": {"a": 0.6, "b": 0.41}}
    assert dict(bot.odds(service)) == {
        market: pytest.approx({outcome: 1 / (p + fee * p * (1 - p)) for outcome, p in own.items()})
        for market, own in asks.items()
    }
    assert {own.market for own in bot.said(Quotes) if own.suspended} == {"match"}
    assert [order[:2] for order in bot.desk.orders] == [("unibet", "a")] * 2
    assert fake.refused == 0


async def test_once_ends_when_every_feed_has_answered_or_failed(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    fake.faults["nhl"] += [500] * 99
    async with running(home, clock, fake.feeds("odds_api", "nhl")) as bot:
        bot.task.cancel()
        await bot.follow(once=True)
    assert (len(bot.desk.orders), len(bot.desk.faults)) == (1, 1)
    assert any(isinstance(event, Coupon) for event in bot.events)


async def poll_through(home, fake, clock, step, polls, **settings):
    """At the real cadence, on a clock that jumps."""

    async def ignore(reports, receipt):
        pass

    (feed,) = fake.feeds("odds_api", poll_seconds=60, **settings).adapters(home)
    feed.calls_a_second, fake.limits, alerts, times = 1e9, {}, [], []
    line = Line(["soccer"], ignore, now=clock, alert=alerts.append)
    async with feed._connected():
        for _ in range(polls):
            before = len(bought(fake))
            await feed.poll(line)
            times += [clock()] * (len(bought(fake)) - before)
            clock.forward(step)
    return times, alerts


async def test_odds_are_asked_for_more_often_near_the_start_and_not_after_it(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", start := NOW + 7 * HOUR, **SOCCER)
    times, _ = await poll_through(home, fake, clock, HOUR / 30, 220)
    hourly = [sum(hours * HOUR <= start - own < (hours + 1) * HOUR for own in times) for hours in (6, 3, 0, -1)]
    assert hourly == pytest.approx([2, 10, 30, 0], abs=1)


async def test_the_budget_lasts_the_month_and_survives_restarts(home, clock, fake):
    for day in range(26):
        fake.add("soccer", "Ashby", "Corfe", NOW + day * DAY + 3 * HOUR, **SOCCER)
    times, _ = await poll_through(home, fake, clock, 3 * HOUR, 203, monthly_credits=60)
    assert 45 <= fake.used <= 60
    assert times[-1] > NOW + 23 * DAY
    assert Budget(home, 60).spent(clock()) == fake.used


async def test_restarts_cannot_spend_the_month_in_an_hour(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    for _ in range(12):
        await poll_through(home, fake, clock, HOUR / 60, 1, monthly_credits=20)
    assert fake.used == 6  # five and a half days' share, and a tenth


async def test_low_credits_get_one_alert(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    fake.credits = 50
    _, alerts = await poll_through(home, fake, clock, HOUR / 60, 3, monthly_credits=500)
    assert ["under a tenth" in alert for alert in alerts] == [True]


async def test_credits_spent_elsewhere_stop_the_calls_with_one_alert(home, clock, fake):
    fake.add("soccer", "Ashby", "Corfe", **SOCCER)
    fake.credits = 1
    times, alerts = await poll_through(home, fake, clock, HOUR / 60, 5)
    assert (len(times), len(alerts)) == (1, 1)
    with pytest.raises(FeedError, match="credits for this month are spent"):
        await fake.feeds("odds_api").adapters(home)[0].check()
