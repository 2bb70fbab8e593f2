"""What the stream says, a line at a time. Fields that are not named here are ignored, and an absent one is None."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

LONGEST_LINE = 2**26  # an image of a thousand markets is a few megabytes

Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Size = Annotated[float, Meta(ge=0, le=1e12)]
ByPrice = list[tuple[Number, Size]]
ByLevel = list[tuple[int, Number, Size]]
Moment = Annotated[datetime, Meta(tz=True)]


class Wire(Struct, frozen=True, rename="camel", gc=False):
    """Betfair's names are ours in camel case."""


class RunnerDefinition(Wire, frozen=True):
    id: int
    status: str = ""
    sort_priority: int = 0
    hc: float | None = None
    name: str | None = None  # only in historical files


class Definition(Wire, frozen=True):
    """It always comes whole."""

    status: str
    in_play: bool
    runners: tuple[RunnerDefinition, ...] = ()
    market_time: Moment | None = None
    market_type: str = ""
    event_type_id: str = ""
    event_name: str | None = None  # only in historical files
    version: int = 0


class RunnerChange(Wire, frozen=True):
    """Sizes replace those held, and 0 deletes. They are in pounds, whatever the account's currency."""

    id: int
    hc: float | None = None  # the handicap, which tells apart runners that share an id
    atb: ByPrice | None = None  # available to back
    atl: ByPrice | None = None
    batb: ByLevel | None = None  # only the best few
    batl: ByLevel | None = None
    bdatb: ByLevel | None = None  # the same with virtual prices, as the website displays them
    bdatl: ByLevel | None = None
    trd: ByPrice | None = None  # traded
    ltp: float | None = None  # last traded price
    tv: float | None = None  # traded volume


class MarketChange(Wire, frozen=True):
    id: str
    img: bool | None = None  # this replaces the market. A conflated change is a delta like any other.
    market_definition: Definition | None = None
    rc: list[RunnerChange] | None = None
    tv: float | None = None


class OrderChange(Wire, frozen=True):
    """An order comes whole, with sizes in the account's currency."""

    status: str  # E while some may yet match, then EC
    reference: str = field(name="rfo", default="")
    matched: Size = field(name="sm", default=0.0)
    voided: Size = field(name="sv", default=0.0)
    average: Number | None = field(name="avp", default=None)


class RunnerOrders(Wire, frozen=True):
    uo: list[OrderChange] | None = None


class MarketOrders(Wire, frozen=True):
    id: str
    closed: bool | None = None
    orc: list[RunnerOrders] | None = None


class Message(Wire, frozen=True):
    op: str  # connection, status, mcm (market changes) or ocm (order changes)
    id: int | None = None  # of the request that this answers
    pt: Annotated[int, Meta(ge=0, le=2**45)] | None = None  # when it was published, in milliseconds
    mc: list[MarketChange] | None = None
    oc: list[MarketOrders] | None = None
    ct: str | None = None  # SUB_IMAGE, RESUB_DELTA or HEARTBEAT; none for a delta
    segment_type: str | None = None  # SEG_START, SEG or SEG_END
    initial_clk: str | None = None
    clk: str | None = None
    conflate_ms: int | None = None
    status: int | None = None  # 503 while Betfair's data lags
    status_code: str | None = None
    error_code: str | None = None

    @property
    def starts_image(self) -> bool:
        return self.ct == "SUB_IMAGE" and self.segment_type in (None, "SEG_START")


decode = msgspec.json.Decoder(Message, strict=False).decode  # some ids come as text


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


class Lines:
    """Whole lines from bytes that come in any pieces, so a read may end in the middle of a character."""

    def __init__(self) -> None:
        self.rest = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0] = bytes(self.rest) + lines[0]
            self.rest.clear()
        self.rest += rest
        if len(self.rest) > LONGEST_LINE:
            raise ValueError(f"a line is over {LONGEST_LINE // 2**20} MB")
        return lines


class Clocks:
    """Where a subscription has got to, so that a new connection can take it up from there."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.reached: dict[str, str] = {}
        self._coming: dict[str, str] = {}

    def note(self, message: Message) -> None:
        """A message in segments counts once its last has come."""
        if message.starts_image:
            self.forget()
        told = {"initialClk": message.initial_clk, "clk": message.clk}
        self._coming |= {name: clock for name, clock in told.items() if clock}
        if message.segment_type in (None, "SEG_END") and self._coming.keys() == told.keys():
            self.reached = dict(self._coming)
