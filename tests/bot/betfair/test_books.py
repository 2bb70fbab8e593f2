import bz2
import json

import pytest

from bot.betfair.books import Books
from bot.betfair.ladder import PRICES, on_ladder
from bot.betfair.listings import offers
from bot.betfair.messages import Clocks, Lines, decode
from strategies.events import Side
from strategies.quotes import Depth
from tests.bot.betfair.streams import definition, line
from tests.fakes.betfair.matching import is_tick


def message(*changes, **fields):
    return decode(json.dumps({"op": "mcm", "mc": changes} | fields))


def image(market="1.1", price=2.0, **defined):
    runners = [{"id": "1", "atb": [[price, 5], [1.5, 9]], "atl": [[3, 7], [4, 1]], "ltp": 0, "novel": [1]}]
    return {"id": market, "img": True, "marketDefinition": definition(**defined), "rc": runners}


def follow(*messages):
    books = Books()
    for own in messages:
        list(books.follow(own))
    return books


def best(books, market="1.1"):
    return offers(books[market], {"a": 1})


def test_the_ladder_is_exact():
    assert (len(PRICES), PRICES[0], PRICES[-1]) == (350, 1.01, 1000)
    assert [hundredths / 100 for hundredths in range(100_100) if is_tick(hundredths / 100)] == list(PRICES)
    assert PRICES[PRICES.index(4.6) + 1] == on_ladder(4.6 + 0.1, Side.LAY) == on_ladder(4.6 + 0.1, Side.BACK) == 4.7


@pytest.mark.parametrize(
    ("odds", "back", "lay"),
    [(2.001, 2.02, 2.0), (3.0, 3.0, 3.0), (99, 100, 95), (1.005, 1.01, None), (1001, None, 1000)],
)
def test_a_price_is_never_rounded_against_us(odds, back, lay):
    assert (on_ladder(odds, Side.BACK), on_ladder(odds, Side.LAY)) == (back, lay)


def test_sizes_replace_and_zero_deletes_even_what_is_not_there():
    delta = {"id": "1.1", "con": True, "img": False, "rc": [{"id": 1, "atb": [[2, 0], [7, 0], [1.5, 16.9]]}]}
    books = follow(message(image()), message(delta), message(delta))
    assert best(books) == ({"a": 1.5}, Depth({"a": 3}, {"a": 16_90}, {"a": 7_00}))
    assert books["1.1"].runners[1].last_price is None


def test_a_level_that_moves_leaves_no_old_price():
    first = {
        "id": "1.1",
        "img": True,
        "marketDefinition": definition(),
        "rc": [{"id": 1, "batb": [[0, 3, 1], [1, 2, 4]]}],
    }
    then = {"id": "1.1", "rc": [{"id": 1, "batb": [[0, 2, 4], [1, 0, 0]]}, {"id": 1, "batb": []}]}
    assert best(follow(message(first), message(then))) == ({"a": 2}, Depth({}, {"a": 4_00}, {}))


@pytest.mark.parametrize("order", [1, -1])
def test_of_one_market_twice_in_an_image_the_later_version_counts(order):
    twice = [image(price=2.5, version=8), image(price=2.0, version=7)][::order]
    assert best(follow(message(*twice, ct="SUB_IMAGE")))[0] == {"a": 2.5}


def test_an_image_in_segments_replaces_everything_once_and_its_clocks_count_at_its_end():
    clocks, messages = Clocks(), [message(image("1.0"), ct="SUB_IMAGE", initialClk="i", clk="1")]
    messages += [message(ct="HEARTBEAT", clk="2"), message(clk=None)]
    messages += [message(image("1.1"), ct="SUB_IMAGE", segmentType="SEG_START", initialClk="j", clk="3")]
    messages += [message(image("1.2"), ct="SUB_IMAGE", segmentType="SEG_END", clk="4")]
    reached = [clocks.note(own) or "".join(clocks.reached.values()) for own in messages]
    assert (reached, list(follow(*messages))) == (["i1", "i2", "i2", "", "j4"], ["1.1", "1.2"])


def test_a_read_may_end_anywhere():
    data = line(0, defined=definition()).replace(b"\n", b"\r\n") * 2
    for size in (1, 2, 7, len(data)):
        lines = Lines()
        read = [decode(own) for first in range(0, len(data), size) for own in lines.feed(data[first : first + size])]
        assert [own.mc[0].market_definition.runners[0].name for own in read] == ["Béa", "Béa"]


def as_ours(book):
    def ladder(side):
        return side.sizes or dict((side.displayed or side.levels).values())

    runners = {
        key: (
            ladder(own.back),
            ladder(own.lay),
            own.back.best(),
            own.lay.best(),
            own.traded,
            own.last_price,
            own.volume,
        )
        for key, own in book.runners.items()
    }
    statuses = {(own.id, own.hc) if own.hc else own.id: own.status for own in book.definition.runners}
    untouched = dict.fromkeys(statuses, ({}, {}, None, None, {}, None, 0))
    return book.definition.status, book.in_play, book.definition.version, book.volume, untouched | runners, statuses


def as_theirs(book):
    runners, statuses = {}, {}
    for own in book["runners"]:
        sides = ("availableToBack", "availableToLay", "tradedVolume")
        back, lay, traded = ({offer["price"]: offer["size"] for offer in own["ex"][side]} for side in sides)
        key = (own["selectionId"], own["handicap"]) if own["handicap"] else own["selectionId"]
        firsts = next(iter(back.items()), None), next(iter(lay.items()), None)
        runners[key] = back, lay, *firsts, traded, own["lastPriceTraded"] or None, own["totalMatched"]
        statuses[key] = own["status"]
    return book["status"], book["inplay"], book["version"], book["totalMatched"], runners, statuses


def test_on_every_recording_the_books_are_betfairlightweights_after_each_update(real_data):
    from betfairlightweight import StreamListener

    compared = 0
    for path in filter(lambda path: path.is_file(), sorted((real_data / "betfair").rglob("*"))):
        data, books, peer = path.read_bytes(), Books(recorded=True), StreamListener(max_latency=None, lightweight=True)
        lines = (bz2.decompress(data) if path.suffix == ".bz2" else data).splitlines()
        peer.register_stream(decode(lines[0]).id or 0, "marketSubscription")
        for number, own in enumerate(lines, 1):
            peer.on_data(own.decode())
            for book in list(books.follow(decode(own))):
                assert as_ours(book) == as_theirs(peer.snap([book.id])[0]), f"{path.name}, line {number}"
                compared += 1
    assert compared > 20_000
