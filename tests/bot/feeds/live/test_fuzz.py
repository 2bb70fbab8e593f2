"""Odd MQTT messages, taken all the way into a core."""

import asyncio
import json
import shutil
from datetime import datetime

import aiomqtt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.feeds.live.reports import Score
from bot.feeds.mqtt.feed import MqttFeed
from bot.feeds.mqtt.settings import Mqtt
from models.events import Result
from strategies.prices import is_price
from strategies.quotes import Quotes
from tests.bot.feeds.live.running import HOUR, NOW, Clock, listing, running
from tests.fuzzing import MOMENTS, changed, tries


def messages(sport, home, away, odds, details, **ending):
    match = {"sport": sport, "home": home, "away": away, "starts_at": str(NOW + HOUR), "league": "", "details": details}
    prices = dict(zip((home, away, "draw"), odds, strict=False))
    quote = {"match": match, "confirmed_at": str(NOW), "market": "", "suspended": ["bwin"], "in_play": False}
    quote["books"] = {"pinnacle": prices, "betfair": {name: own * 0.87 for name, own in prices.items()} | {home: 2.25}}
    quote["exchanges"] = {"betfair": {"lays": {home: 2.4}, "back_sizes": {home: 50}, "lay_sizes": {home: 50}}}
    result = {"id": "r", "match": match, "status": "completed", "ended_at": str(NOW), "revision": 0, **ending}
    return [
        st.tuples(st.just(kind), changed(own) | st.just(own)) for kind, own in (("quotes", quote), ("results", result))
    ]


MESSAGES = st.one_of(
    *messages("soccer", "Ashby", "Corfe", (2, 3.9, 3.9), {"neutral": "no"}, goals={"Ashby": 1, "Corfe": 0}),
    *messages("atp", "Abe Alpha", "Ben Bravo", (1.95, 1.95), {"best_of": "3", "surface": "clay"}, winner="Abe Alpha"),
)


@tries(10)
@given(st.lists(MESSAGES, min_size=8, max_size=8))
def test_no_message_stops_the_feed_or_brings_an_impossible_price(imported, tmp_path, sent):
    async def send(home):
        feed = MqttFeed(Mqtt(), home)
        async with running(home, Clock(), sports=["atp", "soccer"]) as bot:
            for kind, said in sent:
                message = aiomqtt.Message(f"fairline/in/me/{kind}", json.dumps(said).encode(), 1, False, 0, None)
                await feed._take(message, bot.voices["one"].line)
            await bot.quote("two", listing("Brimley", "Dunmow"))
            await bot.until(lambda: any("brimley" in own.match_id for own in bot.said(Quotes)))
        return bot

    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    bot = asyncio.run(send(shutil.copytree(imported, tmp_path / "copy")))
    assert all(is_price(odds) for own in bot.said(Quotes) for book in own.books.values() for odds in book.values())


@pytest.mark.parametrize("moment", MOMENTS[:3])
async def test_a_placeholder_for_the_end_of_a_match_does_not_date_its_result(home, clock, moment):
    async with running(home, clock, sports=["soccer"]) as bot:
        await bot.quote("one", listing())
        goals = {"Ashby": 1, "Corfe": 0}
        await bot.say("one", Score(listing=listing(), goals=goals, ended_at=datetime.fromisoformat(moment)))
        await bot.until(lambda: bot.said(Result))
    assert bot.result.happened_at.date() == NOW.date()
