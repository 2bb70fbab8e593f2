"""Every message, as JSON. `make schema` publishes them in docs/mqtt/schema.json."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from models.events import Status
from strategies.events import Side, Verdict

LARGEST = 2**16  # bytes

PRINTABLE = r"^(?![\s\S]*[\x00-\x1f\x7f])"

Name = Annotated[str, Meta(min_length=1, max_length=100, pattern=PRINTABLE)]
Text = Annotated[str, Meta(max_length=100, pattern=PRINTABLE)]
Moment = Annotated[datetime, Meta(tz=True, description="With its offset, as in 2026-07-01T19:00:00Z.")]
Count = Annotated[int, Meta(ge=0, le=999)]
Size = Annotated[float, Meta(ge=0, le=1e9)]


class Incoming(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An unknown field is refused: a misspelt `in_play` must not pass for a price before play."""


class Match(Incoming, frozen=True, kw_only=True):
    """Under the sender's own names. In tennis, either player may be `home`."""

    sport: Literal["atp", "wta", "tennis", "soccer", "hockey"]
    home: Name
    away: Name
    starts_at: Moment
    league: Text = ""
    details: Annotated[dict[Name, Text], Meta(max_length=10, description="Such as surface and best_of.")] = {}


class Exchange(Incoming, frozen=True, kw_only=True):
    """What an exchange shows beside its back prices, by outcome. Sizes are the backer's stake, in currency."""

    lays: dict[Name, float] = {}
    back_sizes: dict[Name, Size] = {}
    lay_sizes: dict[Name, Size] = {}


class Quote(Incoming, frozen=True, kw_only=True):
    """One market's prices. An outcome is `match.home`, `match.away` or "draw"."""

    match: Match
    confirmed_at: Annotated[Moment, Meta(description="When these prices were last seen on offer.")]
    books: Annotated[
        dict[Name, dict[Name, float | None]], Meta(max_length=100, description="Book, outcome, decimal odds to back.")
    ] = {}
    market: Annotated[Text, Meta(description="By default, the sport's market that has these outcomes.")] = ""
    exchanges: Annotated[dict[Name, Exchange], Meta(description="By book.")] = {}
    suspended: Annotated[tuple[Name, ...], Meta(max_length=100, description="Books that take no bets now.")] = ()
    in_play: bool = False
    id: Annotated[Text, Meta(description="Given back in a reply.")] = ""


class Result(Incoming, frozen=True, kw_only=True):
    """How a match ended. Repeat it until the reply with its `id` says "stored"."""

    id: Name
    match: Match
    status: Status = Status.COMPLETED
    winner: Annotated[Text, Meta(description="In tennis, who advances. In hockey, who won after any overtime.")] = ""
    goals: Annotated[dict[Name, Count], Meta(description="By side, in 90 minutes or regulation only.")] = {}
    periods: Annotated[Count, Meta(description="Sets or periods completed, which a retirement needs.")] = 0
    minutes: Annotated[Count, Meta(description="Played before an abandonment.")] = 0
    ended_at: Moment | None = None
    revision: Annotated[Count, Meta(description="Higher in a correction.")] = 0


Quotes = Quote | Annotated[list[Quote], Meta(min_length=1, max_length=100)]


class Reply(Struct, frozen=True):
    """To a sender. After "busy" or "held", try again later. After "rejected", the same message will fail again."""

    id: str
    status: Literal["stored", "held", "busy", "rejected"]
    reason: str = ""


class Outgoing(Struct, frozen=True, kw_only=True):
    at: datetime
    match_id: str
    sport: str
    league: str
    starts_at: datetime
    a: str
    b: str
    market: str


class Forecast(Outgoing, frozen=True, kw_only=True):
    """The model's view of a market, by outcome: "a", "draw" or "b". One with a `doubt` moves no stake."""

    probabilities: dict[str, float]
    doubt: str


class Bet(Outgoing, frozen=True, kw_only=True):
    """An order as it now stands, sent when it is decided and at each fill. Amounts are in `currency`."""

    ref: str
    selection: str
    side: Side
    book: str
    currency: str
    asked_odds: float
    asked_stake: float
    p: Annotated[float, Meta(description="The probability staked on, that the selection wins.")]
    odds: Annotated[float | None, Meta(description="The average over what is matched.")]
    stake: Annotated[float, Meta(description="Matched so far.")]
    done: Annotated[bool, Meta(description="No more will be matched.")]


class Settlement(Bet, frozen=True, kw_only=True):
    """It replaces any earlier one with its `ref`."""

    verdict: Verdict
    profit: Annotated[float, Meta(description="After commission.")]
    commission: float
    close_p: float | None


class Presence(Struct, frozen=True):
    """Retained. The broker says that the bot is offline when its connection is lost."""

    online: bool
    dropped: Annotated[int, Meta(description="Messages given up in this run, while the broker was away.")] = 0


TOPICS = {
    "in/SENDER/quotes": Quotes,
    "in/SENDER/results": Result,
    "replies/SENDER": Reply,
    "MODE/forecasts": Forecast,
    "MODE/bets": Bet,
    "MODE/settlements": Settlement,
    "MODE/status": Presence,
}


def schema() -> str:
    """JSON Schema, with each topic's message under `topics`."""
    by_topic, definitions = msgspec.json.schema_components(TOPICS.values())
    whole = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Fairline's MQTT messages",
        "topics": dict(zip(TOPICS, by_topic, strict=True)),
        "$defs": definitions,
    }
    return msgspec.json.format(msgspec.json.encode(whole).decode(), indent=1) + "\n"
