"""The dashboard in real Chromium, against a running bot."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from bot.control.log import latest
from bot.events import Fault, at
from bot.feeds.live.adapter import Health, State
from bot.kill_switch import stop_in_force
from bot.ledger.ledger import ledger_path
from bot.web.ratings import ratings
from tests.builders import fixture, forecast, hour, quotes, result, shelve, trade
from tests.dashboard import Watched
from tests.rig import PATIENCE
from tests.servers import program

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}

expect.set_options(timeout=1000 * PATIENCE)


@asynccontextmanager
async def browser(**device):
    """Fails on any script error, breach of the CSP, pop-up, or request to another origin."""
    wrong, origins = [], set()
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        page = await chromium.new_page(**device)
        page.on("pageerror", lambda error: wrong.append(error))
        page.on("dialog", lambda dialog: wrong.append(dialog))
        page.on("console", lambda line: line.type != "error" or "Failed to load" in line.text or wrong.append(line))
        page.on("request", lambda request: origins.add(request.url.split("/")[2]))
        yield page
    assert (wrong, len(origins)) == ([], 1)


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title))


async def press(page, *names):
    for name in names:
        await page.get_by_role("button", name=name, exact=True).click()


async def visit(page, name):
    await page.get_by_role("link", name=name, exact=True).click()


async def test_it_follows_a_bet_from_price_to_result_and_stops_and_starts_the_bot(home, tour, tmp_path):
    await trade(tmp_path / "past", fixture(), quotes(), result("b"), staking="flat", flat_stake=0.02)
    shutil.copy(ledger_path(tmp_path / "past"), ledger_path(shelve(home, tour), "backtest"))
    clay = (await ratings(home, "atp", None)).tables[1]
    async with browser() as page:
        working = card(page, "Is it working?")
        async with Watched(home, strategy="value").running() as rig:
            await page.goto(f"{rig.address}#token=wrong")
            await expect(card(page, "Locked")).to_contain_text("That token is not this bot's")
            await page.get_by_label("Token or link").fill(f" {rig.link} ")
            await press(page, "Open")
            await expect(working).to_contain_text("Working")
            async with page.expect_response("**/api/token"):
                await page.goto(f"{rig.address}#token=wrong")  # a stray link does not lock the operator out
            await page.reload()
            await expect(working).to_contain_text("Working")

            named = fixture(a_name=MARKUP, starts=3)  # soon enough for the last price to be a close
            await rig.send(named, forecast(0.6, 0.4), rig.prices(), Fault(**at(hour(1)), message=MARKUP))
            await rig.wait(6)
            rig.health[MARKUP] = Health(State.DOWN, reason="the key was refused")
            row = card(page, "Upcoming matches").locator("tbody td")
            await expect(row).to_contain_text([MARKUP, "2.10 with unibet", "60.0%", "50.0%", "+5.0%", "10.00 staked"])
            await expect(working).to_contain_text("A feed is down")
            await expect(card(page, "Feeds")).to_contain_text(f"{MARKUP}not heard yet · the key was refused")
            await expect(card(page, "Faults and commands")).to_contain_text(MARKUP)

            await rig.send(rig.prices(pinnacle=(1.8, 2.2)), result("a"))
            bet = card(page, "Latest bets").locator("tbody td")
            await expect(bet).to_contain_text([MARKUP, "10.00", "+5.0%", "+15.7%", "+11.00", "Won"])
            await expect(page.locator(".tile").first).to_contain_text("1,011.00")
            await expect(card(page, "Does it have an edge?")).to_contain_text("Too early to say")
            await card(page, "Bankroll").locator("svg").hover()
            await expect(page.locator(".tip:visible")).to_contain_text("Bankroll 1,011.00")
            await bet.get_by_role("button").click()
            await expect(page.locator("dialog")).to_contain_text(f"Bet 10.00 on {MARKUP} at 2.10 with unibet")
            assert await page.locator("body script, main img, dialog img").count() == 0
            await press(page, "Close", "Pause", "15 minutes")
            await expect(working).to_contain_text("Betting is paused by the dashboard until")
            await press(page, "Kill switch")
            await expect(working).to_contain_text("Halted")
            await rig.send(fixture("n"), rig.prices("n"))
            await expect(row).to_contain_text(["kill switch"])
            await press(page, "Resume", "Resume betting")
            await expect(page.get_by_role("status")).to_have_text("Betting may resume.")
            assert (stop_in_force(home), len(rig.core.bankroll.bets)) == (None, 1)
            assert [given.command for given in latest(home, 5)] == ["resume", "halt", "pause 15m"]

            await visit(page, "Backtest")
            await expect(page.locator(".tile")).to_contain_text(["980.00", "\N{MINUS SIGN}20.00"])
            await visit(page, "Ratings")
            await press(page, "Clay")
            await expect(page.locator("tbody tr").nth(49).locator("td")).to_contain_text(["50", *clay.rows[49][:3]])
            await visit(page, "Overview")
        await expect(working).to_contain_text("No contact")
        await press(page, "Kill switch")
        await expect(page.get_by_role("status")).to_contain_text("may not have been done")


async def test_a_manual_bet_is_confirmed_or_declined_on_a_phone_and_no_page_is_too_wide(home):
    async with browser(**PHONE) as page, Watched(home, mode="manual").running() as rig:
        await rig.send(fixture(a_name="Borussia" + "Mönchengladbach" * 5), fixture("n"), rig.prices(), rig.prices("n"))
        await page.goto(rig.link)
        waiting = card(page, "for you to place")
        await expect(waiting).to_contain_text("2.10 with unibet, and no worse than 2.04")
        await waiting.get_by_role("button", name="Confirm…").last.click()
        await page.get_by_label("Stake").fill("eight")
        await press(page, "I placed it")
        await expect(page.locator("dialog")).to_contain_text("'eight' is not an amount")
        await page.get_by_label("Stake").fill("8,50")
        await page.get_by_label("Odds").fill("21/20")
        await press(page, "I placed it")
        await expect(waiting).to_contain_text("1 bet for you")
        await waiting.get_by_role("button", name="Confirm…").click()
        await press(page, "I did not bet")
        await expect(waiting).to_have_count(0)
        assert (rig.bet().stake, rig.bet().odds, rig.bet("n/1").reserved) == (8_50, pytest.approx(2.05), 0)

        assert "token" not in page.url
        await page.reload()
        for name in ("Matches", "Bets", "Overview"):
            await visit(page, name)
            await expect(page.locator("main")).to_contain_text("Borussia")
            assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
            await expect(page.get_by_role("button", name="Kill switch")).to_be_in_viewport(ratio=1)
        await expect(page.locator("body")).to_have_css("background-color", "rgb(13, 16, 23)")
