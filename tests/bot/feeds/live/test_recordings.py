"""The adapters on replies recorded from the real services."""

import json
from datetime import UTC, datetime

import pytest

from bot.feeds.live.adapter import Line
from bot.feeds.live.reports import DRAW, Prices, Score
from tests.bot.feeds.live.running import SPORTS


async def heard(home, fake, service, sports, now, *replies):
    """One poll, whose first calls get these replies."""
    reports = []

    async def deliver(sent, receipt):
        reports.extend(sent)

    fake.faults[service] += [json.dumps(reply).encode() for reply in replies]
    (feed,), line = fake.feeds(service).adapters(home), Line(sports, deliver, now=lambda: now.replace(tzinfo=UTC))
    async with feed._connected():
        await feed.poll(line)
    assert not line.health.rejected
    return reports


async def test_the_odds_api(home, fake, recorded):
    games = recorded("odds-api/odds_soccer_epl.json")
    now = datetime.fromisoformat(games[0]["bookmakers"][0]["last_update"])
    reports = await heard(home, fake, "odds_api", ["soccer"], now, recorded("odds-api/sports.json"), games, games)
    prices = [own for own in reports if isinstance(own, Prices)]
    assert len(prices) == sum(len(game["bookmakers"]) for game in games)
    assert all(
        odds.keys() == {own.listing.home, DRAW, own.listing.away} for own in prices for odds in own.books.values()
    )
    exchange = next(own for own in prices if "betfair" in own.books)
    assert all(exchange.depth["betfair"].lays[name] > back for name, back in exchange.books["betfair"].items())


async def test_the_nhl(home, fake, recorded):
    week = recorded("nhl/schedule-2025-10-07.json")
    older = recorded("nhl/schedule-2023-11-11.json")
    reports = await heard(home, fake, "nhl", SPORTS, datetime(2025, 10, 9, tzinfo=UTC), week, older)
    games = [game for reply in (week, older) for day in reply["gameWeek"] for game in day["games"]]
    assert len(reports) == len(games)
    for report, game in zip(reports, games, strict=True):
        assert isinstance(report, Score) == ("gameOutcome" in game)
        if isinstance(report, Score):
            assert (len({*report.goals.values()}) == 1) == (game["gameOutcome"]["lastPeriodType"] != "REG")
            assert (report.winner == report.listing.home) == (game["homeTeam"]["score"] > game["awayTeam"]["score"])
    assert any(isinstance(own, Score) for own in reports)


async def test_kalshi(home, fake, recorded):
    markets = recorded("kalshi/markets_epl.json")
    (prices,) = await heard(home, fake, "kalshi", ["soccer"], datetime(2026, 3, 10, tzinfo=UTC), {"markets": markets})
    assert (prices.listing.starts_at.day, prices.listing.rough) == (22, True)
    assert 1.03 < sum(1 / odds for odds in prices.books["kalshi"].values()) < 1.12
    assert DRAW in prices.books["kalshi"]


async def test_polymarket(home, fake, recorded):
    events, book = recorded("polymarket/gamma_events_tennis.json"), recorded("polymarket/clob_book.json")
    for event in events:  # the recording was trimmed of them
        event["markets"][0]["clobTokenIds"] = json.dumps([book["asset_id"]] * 2)
    reports = await heard(home, fake, "polymarket", ["atp"], datetime(2026, 8, 18, tzinfo=UTC), events, [book])
    assert [own.in_play for own in reports] == [True, False, False]  # no doubles, women's match or outright
    ask = float(book["asks"][-1]["price"])
    assert list(reports[0].books["polymarket"].values()) == pytest.approx([1 / (ask + 0.05 * ask * (1 - ask))] * 2)


async def test_api_tennis(home, fake, recorded):
    event = recorded("api-tennis/live_event_documented_partial.json")
    kinds = [{"event_type_key": "265", "event_type_type": "Atp Singles"}]
    replies = ({"success": 1, "result": own} for own in (kinds, [event]))
    (prices,) = await heard(home, fake, "api_tennis", ["atp"], datetime(2024, 11, 7, tzinfo=UTC), *replies)
    assert (prices.in_play, prices.listing.home) == (True, event["event_first_player"])
