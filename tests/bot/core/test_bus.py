import asyncio

import pytest

from bot.core.bus import Bus
from bot.core.inbox import Inbox
from models.events import Event, Fixture, Result
from tests.builders import fixture, live, quotes, result


def test_subscribers_hear_in_order_and_what_one_publishes_comes_first():
    bus, heard = Bus(), []
    bus.subscribe(Fixture, lambda _: heard.append("first"))
    bus.subscribe(Fixture, lambda _: bus.publish(result()))
    bus.subscribe(Event, lambda event: heard.append(type(event)))
    bus.publish(fixture())
    bus.subscribe(Result, lambda _: heard.append("latecomer"))
    bus.publish(result())
    assert heard == ["first", Result, Fixture, Result, "latecomer"]


async def through(inbox, *events):
    for event in events:
        await inbox.put(event)
    inbox.close()
    found = []
    while event := await inbox.get():
        found.append(event)
    return found


async def test_a_backlog_keeps_the_newest_quote_behind_all_that_it_followed():
    old, new, overtaken = live(when=1), live(when=2), live(when=3, age=9000)
    others = [live("other"), live(source="other"), live(one=(2.0, 1.8)), result(match="other"), result(match="other")]
    assert await through(Inbox(collapse=True), old, *others, new, overtaken) == [*others, new]
    assert await through(Inbox(collapse=False), old, *others, new) == [old, *others, new]


@pytest.mark.parametrize(
    "events",
    [
        [live(when=1), quotes(when=2, standing=False, in_play=True)],
        [live(when=1, suspended=("unibet",)), live(when=2)],
        [live(when=1, doubt="two Pliskovas"), live(when=2)],
        [quotes(when=1), quotes(when=2)],
    ],
)
async def test_the_close_a_change_of_status_and_a_files_prices_give_way_to_nothing(events):
    assert await through(Inbox(collapse=True), *events) == events


async def test_commands_go_ahead_of_a_full_inbox_in_their_own_order():
    inbox, first, second = Inbox(collapse=True, capacity=1), result(match="first"), result(match="second")
    await inbox.put(fixture())
    inbox.put_first(first)
    inbox.put_first(second)
    assert await through(inbox) == [first, second, fixture()]


async def test_a_full_inbox_makes_the_feed_wait_and_drops_nothing():
    inbox = Inbox(collapse=True, capacity=2)
    for event in (fixture(), live(when=1), live(when=2)):
        await inbox.put(event)
    waiting = asyncio.create_task(inbox.put(result()))
    await asyncio.sleep(0)
    assert not waiting.done()
    assert await inbox.get() == fixture()
    await waiting
    assert await through(inbox) == [live(when=2), result()]
