import asyncio
from datetime import timedelta

import aiohttp
import pytest

from bot.betfair.catalogue import catalogue
from bot.betfair.session import BetfairError
from bot.feeds.live.adapter import FeedError
from bot.secrets import redact
from models.errors import UserError
from strategies.quotes import Depth

OPENING = {"betfair": {"Ann": 2.1, "Béa": 1.89}}


def is_shut(prices):
    return (prices.books, prices.suspended) == ({}, ("betfair",))


async def lose_connection(rig):
    rig.fake.disconnect()
    await asyncio.gather(rig.running, return_exceptions=True)
    assert is_shut(rig.heard[-1])


async def test_prices_come_by_name_with_sizes_in_the_ledgers_currency(rig):
    await rig.start(currency="EUR")
    [prices] = rig.heard
    sizes = {"Ann": 62_50, "Béa": 62_50}
    assert (prices.books, prices.depth) == (OPENING, {"betfair": Depth({"Ann": 2.12, "Béa": 1.91}, sizes, sizes)})
    assert (prices.listing.sport, prices.market, prices.market_ref) == ("tennis", "match", rig.market.id)
    assert is_shut(await rig.after(rig.fake.offer, rig.market, {"Ann": (None, 2.12)}))


async def test_the_catalogue_gives_each_sports_markets_with_the_home_side_first(rig):
    listed = [
        rig.fake.list_market("Leeds", "Hull", rig.soon, "soccer", "Second Tier"),
        rig.fake.list_market("Bears", "Wolves", rig.soon, "moneyline", "NHL"),
        rig.fake.list_market("Bears", "Wolves", rig.soon, "regulation", "NHL"),
        rig.fake.list_market("Far", "Off", rig.soon + timedelta(days=3), "soccer", "Second Tier"),
        rig.fake.list_market("A/B", "C/D", rig.soon, "tennis", "NHL"),
    ]
    for market in listed:
        rig.fake.offer(market, dict.fromkeys(market.runners, (2.5, 2.6)))
    await rig.start(sports=("wta", "soccer", "hockey"), competitions=("second tier ", "NHL"))
    assert [(prices.market, prices.listing.home, *prices.books["betfair"]) for prices in rig.heard] == [
        ("90 minutes", "Leeds", "Leeds", "Hull", "draw"),
        ("moneyline", "Bears", "Bears", "Wolves"),
        ("regulation", "Bears", "Bears", "Wolves", "draw"),
    ]


async def test_more_markets_than_one_reply_holds_are_read_in_pages(rig):
    for number in range(1200):
        rig.fake.list_market(f"Cy {number}", "Di", rig.soon + timedelta(minutes=number // 7))
    await rig.connect(max_markets=2000)
    assert (await catalogue(rig.session, ["atp"], rig.soon)).keys() == rig.fake.markets.keys()


async def test_a_busier_market_takes_the_place_of_a_quieter(rig):
    rig.fake.market_limit = 1
    await rig.start(max_markets=1, catalogue_seconds=0.01)
    busier = rig.fake.list_market("Cy", "Di", rig.soon)
    busier.traded = 5.0
    rig.fake.offer(busier, dict.fromkeys(busier.runners, (1.99, 2.0)))
    await rig.until(lambda: rig.heard[-1].market_ref == busier.id)
    assert [(prices.listing.home, is_shut(prices)) for prices in rig.heard[1:]] == [("Ann", True), ("Cy", False)]


async def test_a_new_list_sends_the_news_at_once_and_confirms_the_other_markets_afterwards(rig):
    rig.fake.heartbeat_seconds = 0.005
    await rig.start(catalogue_seconds=0.01)
    added = rig.fake.list_market("Cy", "Di", rig.soon)
    rig.fake.offer(added, dict.fromkeys(added.runners, (1.99, 2.0)))
    await rig.until(lambda: len(rig.heard) == 3)
    assert [prices.listing.home for prices in rig.heard] == ["Ann", "Cy", "Ann"]
    assert (rig.heard[2].books, rig.heard[2].confirmed_at > rig.heard[0].confirmed_at) == (OPENING, True)


async def test_suspension_a_new_start_and_play_are_passed_on(rig):
    await rig.start()
    assert is_shut(await rig.after(rig.fake.redefine, rig.market, status="SUSPENDED"))
    later = rig.soon + timedelta(hours=1)
    prices = await rig.after(rig.fake.redefine, rig.market, status="OPEN", starts_at=later)
    assert (prices.books, prices.listing.starts_at) == (OPENING, later)
    prices = await rig.after(rig.fake.redefine, rig.market, in_play=True)
    assert (prices.in_play, is_shut(prices), rig.feed.version(rig.market.id)) == (True, True, None)


@pytest.mark.parametrize("clocks_hold", [True, False])
async def test_a_new_connection_takes_up_what_was_missed(rig, clocks_hold):
    await rig.start()
    await lose_connection(rig)
    rig.fake.offer(rig.market, {"Ann": (2.2, 2.22)})
    if not clocks_hold:
        rig.fake.epoch = "second"
        with pytest.raises(ExceptionGroup) as raised:
            await rig.follow()
        assert raised.group_contains(BetfairError, match="INVALID_CLOCK")
    await rig.follow()
    assert rig.heard[-1].books == {"betfair": {"Ann": 2.2, "Béa": 1.89}}
    assert ("clk" in rig.fake.subscriptions[-1]) == clocks_hold


async def test_a_delta_with_no_image_leaves_the_market_shut_until_one_comes(rig):
    await rig.start()
    [connection] = rig.fake.connections
    assert is_shut(await rig.after(connection.send, [], ct="SUB_IMAGE"))
    connection.send([rig.market.image() | {"img": False}])
    rig.fake.offer(rig.market, {"Ann": (2.2, 2.22)})
    await rig.after(connection.send, [rig.market.image()])
    assert [prices.books for prices in rig.heard] == [OPENING, {}, {"betfair": {"Ann": 2.2, "Béa": 1.89}}]


async def test_heartbeats_confirm_nothing_and_lagging_data_is_not_used(rig):
    rig.fake.heartbeat_seconds = 0.005
    await rig.start()
    began = rig.line.health.heard_at
    await rig.until(lambda: rig.line.health.heard_at > began + timedelta(seconds=0.02))
    assert len(rig.heard) == 1
    assert is_shut(await rig.after(setattr, rig.fake, "lagging", True))
    assert (await rig.after(setattr, rig.fake, "lagging", False)).books == OPENING


async def test_an_old_subscriptions_message_is_dropped_and_a_broken_one_starts_afresh(rig):
    await rig.start()
    [connection] = rig.fake.connections
    connection.send([], ct="SUB_IMAGE", id=99)
    assert (await rig.after(connection.send, [{"id": rig.market.id}])).books == OPENING
    connection.send([{"id": rig.market.id, "rc": [{"id": 1, "atb": [[2.0, "NaN"]]}]}])
    await asyncio.gather(rig.running, return_exceptions=True)
    assert is_shut(rig.heard[-1])
    await rig.follow()
    assert "clk" not in rig.fake.subscriptions[-1]


async def test_a_silent_stream_is_given_up(rig):
    await rig.start()
    rig.session.settings = rig.fake.settings(timeout_seconds=0.05)
    await rig.after(rig.fake.offer, rig.market, {})
    rig.fake.silent = True
    with pytest.raises(ExceptionGroup) as raised:
        await rig.running
    assert raised.group_contains(FeedError, match="silent")
    assert is_shut(rig.heard[-1])


async def test_a_certificate_logs_in_and_the_session_is_kept_alive(rig):
    await rig.connect(certificate="client.pem", keep_alive_seconds=0.01)
    assert await rig.feed.check() == "logged in, with 1,000.00 GBP to bet"
    await rig.until(lambda: rig.fake.calls["keepAlive"] > 1)
    assert (rig.fake.calls["certlogin"], rig.fake.calls["login"]) == (1, 0)
    assert redact(rig.fake.tokens.pop()) == "[secret]"
    await rig.until(lambda: not rig.session._headers)
    await rig.feed.check()
    assert rig.fake.calls["certlogin"] == 2


async def test_a_wrong_password_is_tried_once(rig, monkeypatch):
    await rig.connect()
    with monkeypatch.context() as patch:
        patch.setenv("BETFAIR_PASSWORD", "mistyped")
        for _ in range(3):
            with pytest.raises(UserError, match="Check BETFAIR_USERNAME and BETFAIR_PASSWORD"):
                await rig.feed.check()
    assert rig.fake.calls["login"] == 1
    assert "logged in" in await rig.feed.check()


async def test_other_faults_of_access_say_what_to_do(rig, monkeypatch):
    await rig.connect(certificate="missing.pem")
    with pytest.raises(UserError, match=r"missing\.pem"):
        await rig.feed.check()
    await rig.connect(trusted_certificates="")
    with pytest.raises(aiohttp.ClientConnectorCertificateError):
        await rig.feed.check()
    await rig.connect()
    rig.fake.errors["login"].append("TEMPORARY_BAN_TOO_MANY_REQUESTS")
    with pytest.raises(BetfairError) as raised:
        await rig.feed.check()
    assert raised.value.wait == 1200
    monkeypatch.setenv("BETFAIR_APP_KEY", "another-key")
    with pytest.raises(UserError, match="Check BETFAIR_APP_KEY"):
        await rig.feed.check()
