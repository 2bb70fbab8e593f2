import asyncio

from bot.core.bus import Bus
from bot.core.inbox import Inbox
from models.events import Event, Fixture, Result
from tests.builders import fixture, quotes, result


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


async def test_a_backlog_keeps_each_books_newest_quote_behind_all_that_it_followed():
    old, new = quotes(when=1, one=(2.0, 1.8), two=(2.1, 1.7)), quotes(when=2, one=(1.9, 1.9))
    others = [quotes("other"), quotes(market="regulation"), result(match="other"), result(match="other")]
    merged = quotes(when=2, one=(1.9, 1.9), two=(2.1, 1.7))
    assert await through(Inbox(collapse=True), old, *others, new) == [*others, merged]
    assert await through(Inbox(collapse=False), old, *others, new) == [old, *others, new]


async def test_the_close_does_not_give_way_to_an_in_play_quote():
    events = [quotes(when=1), quotes(when=2, in_play=True)]
    assert await through(Inbox(collapse=True), *events) == events


async def test_a_full_inbox_makes_the_feed_wait_and_drops_nothing():
    inbox = Inbox(collapse=True, capacity=2)
    for event in (fixture(), quotes(when=1), quotes(when=2)):
        await inbox.put(event)
    waiting = asyncio.create_task(inbox.put(result()))
    await asyncio.sleep(0)
    assert not waiting.done()
    assert await inbox.get() == fixture()
    await waiting
    assert await through(inbox) == [quotes(when=2), result()]
