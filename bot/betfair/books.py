"""Each market's offers, kept up to date from images and deltas."""

from collections.abc import Iterator

from msgspec import Struct

from bot.betfair.messages import ByLevel, ByPrice, Definition, MarketChange, Message

Offer = tuple[float, float]  # a price, and the size at it


class Ladder(Struct, gc=False):
    """One side of a runner, in whichever forms the stream was asked for."""

    to_back: bool
    sizes: dict[float, float] = {}  # by price
    displayed: dict[int, Offer] = {}  # by level
    levels: dict[int, Offer] = {}
    top: float | None = None  # the best price in `sizes`, from when it is asked for until they change

    def best(self) -> Offer | None:
        if sizes := self.sizes:
            price = self.top = self.top or (max(sizes) if self.to_back else min(sizes))
            return price, sizes[price]
        levels = self.displayed or self.levels
        return levels.get(0) or levels[min(levels)] if levels else None


class Runner(Struct, gc=False):
    back: Ladder
    lay: Ladder
    traded: dict[float, float] = {}
    last_price: float | None = None
    volume: float = 0.0


class Book(Struct, gc=False):
    id: str
    whole: bool  # false if it began with a delta, so that what came before is missing
    definition: Definition | None = None
    runners: dict[int | tuple[int, float], Runner] = {}  # by id, with the handicap if there is one
    volume: float = 0.0

    @property
    def in_play(self) -> bool:
        return self.definition is not None and self.definition.in_play

    def apply(self, change: MarketChange) -> None:
        if change.market_definition:
            self.definition = change.market_definition
        if change.tv is not None:
            self.volume = change.tv
        for news in change.rc or ():
            key = (news.id, news.hc) if news.hc else news.id
            if (runner := self.runners.get(key)) is None:
                runner = self.runners[key] = Runner(Ladder(to_back=True), Ladder(to_back=False))
            if news.atb:
                runner.back.top = None
                _by_price(runner.back.sizes, news.atb)
            if news.atl:
                runner.lay.top = None
                _by_price(runner.lay.sizes, news.atl)
            if news.trd:
                _by_price(runner.traded, news.trd)
            elif news.trd is not None:
                runner.traded.clear()
            if news.ltp is not None:
                runner.last_price = news.ltp or None
            if news.tv is not None:
                runner.volume = news.tv
            if news.batb or news.batl or news.bdatb or news.bdatl:
                _by_level(runner.back.levels, news.batb)
                _by_level(runner.lay.levels, news.batl)
                _by_level(runner.back.displayed, news.bdatb)
                _by_level(runner.lay.displayed, news.bdatl)


class Books(dict[str, Book]):
    """By market id. A historical file opens a market with its definition, where the live stream sends an image."""

    def __init__(self, recorded: bool = False) -> None:
        self._recorded = recorded

    def change(self, change: MarketChange, in_image: bool = False) -> Book:
        book = self.get(change.id)
        if book is None or change.img:
            if in_image and book and _version(change.market_definition) < _version(book.definition):
                return book  # an image holds a market twice when it has moved to another event
            whole = bool(change.img or in_image or (self._recorded and change.market_definition))
            book = self[change.id] = Book(change.id, whole)
        book.apply(change)
        return book

    def follow(self, message: Message) -> Iterator[Book]:
        """Those that one subscription's next message changes. Its image replaces them all."""
        if message.starts_image:
            self.clear()
        for change in message.mc or ():
            yield self.change(change, message.ct == "SUB_IMAGE")


def _by_price(sizes: dict[float, float], changes: ByPrice) -> None:
    for price, size in changes:
        if size:
            sizes[price] = size
        elif price in sizes:
            del sizes[price]


def _by_level(levels: dict[int, Offer], changes: ByLevel | None) -> None:
    for level, price, size in changes or ():
        if size:
            levels[level] = price, size
        else:
            levels.pop(level, None)


def _version(definition: Definition | None) -> int:
    return definition.version if definition else 0
