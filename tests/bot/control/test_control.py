"""The command layer, with a running bot and without."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from msgspec import structs

from bot import kill_switch
from bot.control.bets import slip_of
from bot.control.control import Control
from bot.control.heartbeat import Heartbeat
from bot.control.log import FILE, latest
from bot.control.pulse import read_pulse, write_pulse
from bot.control.typed import obey, read_length
from bot.core.commands import Amend
from bot.events import Halt
from bot.journal import read_journal
from models.errors import UserError
from strategies.bets import Bet
from tests.builders import fixture, intent, result, settings
from tests.commands import fairline
from tests.rig import Rig, until

TEN = {"staking": "flat", "flat_stake": 0.01}


def journaled(rig, kind):
    return [event for path in rig.journals for event in read_journal(path)[1] if isinstance(event, kind)]


async def test_a_pause_ends_by_itself_and_never_weakens_the_kill_switch(home):
    rig, ann, bob = Rig(home, **TEN), Control(home, "ann"), Control(home, "bob")
    async with rig.running():
        await ann.pause()
        await rig.send(*map(fixture, "mno"), rig.prices("m"))
        kill_switch.pause(home, datetime.now(UTC), "ann")  # the hour is up
        await rig.send(rig.prices("n"))
        await bob.halt()
        assert "halted by bob" in (await ann.pause(timedelta(microseconds=1))).text
        await rig.send(rig.prices("o"))
        await ann.resume()
        await rig.send()
        assert (rig.reasons, list(rig.core.bankroll.bets)) == (["paused", "kill switch"], ["n/1"])
    halts = [(own.on, own.by, bool(own.until)) for own in journaled(rig, Halt)]
    assert halts == [(True, "ann", True), (False, "", False), (True, "bob", False), (False, "", False)]
    assert [(own.by, own.command.split()[0]) for own in latest(home, 3)] == [
        ("ann", "resume"),
        ("ann", "pause"),
        ("bob", "halt"),
    ]
    assert (await rig.replayed()).entries == rig.record.entries


@pytest.mark.parametrize("name", [kill_switch.HALTED, kill_switch.PAUSED])
@pytest.mark.parametrize("content", [b"", b"\xff", b"[1]", b'{"until": "soon"}'])
def test_a_switch_made_by_hand_or_damaged_stops_betting(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert kill_switch.stop_in_force(tmp_path) == kill_switch.Stop()


async def test_a_stop_in_a_home_with_no_bot_says_that_it_has_stopped_none(home, tmp_path):
    async with Rig(home, **TEN).running():
        wrong = await obey(Control(tmp_path / "other", "ann"), "halt")
        assert f"No bot is running in {tmp_path / 'other'}" in wrong.text
        assert "No bot" not in (await obey(Control(home, "ann"), "Halt!")).text
        assert kill_switch.is_halted(home)


async def test_the_kill_switch_works_on_a_disk_that_takes_no_more_data(home, monkeypatch):
    def full(_path):
        raise OSError(28, "No space left on device")

    home.mkdir()
    monkeypatch.setattr("bot.kill_switch.replacing", full)
    await Control(home, "ann").halt()
    assert kill_switch.is_halted(home)


def test_a_pick_in_regulation_cannot_be_taken_for_the_moneyline():
    picks = [slip_of(1, Bet(intent(market=market)), settings()).pick for market in ("regulation", "moneyline")]
    assert picks == ["Abe Alpha in regulation", "Abe Alpha"]


async def test_a_chat_asks_about_bets_and_answers_them_once(home):
    rig = Rig(home, mode="manual", **TEN)
    control = Control(home, "U1 (Slack)", rig.config)

    async def say(line):
        return (await obey(control, line)).text

    async with rig.running():
        await rig.send(*map(fixture, "mno"), *map(rig.prices, "mno"))
        assert "30.00 at risk in 3 open bets, 3 to confirm" in await say("Status")
        assert await say("bets decline 1") == "Declined #1 (Abe Alpha v Ben Bravo)."
        assert "#2 8.00 on Abe Alpha at 2.05 with unibet" in await say("confirm #2 £8 at 2.05")
        both = await asyncio.gather(say("confirm 3 5"), say("confirm 3 6"), return_exceptions=True)
        assert sorted(type(answer).__name__ for answer in both) == ["UserError", "str"]
        for line in (
            "decline 2",
            "confirm 4",
            "confirm",
            "resume later",
            "pause soon",
            "pause 31d",
            "why " + "x" * 400,
        ):
            with pytest.raises(UserError):
                await say(line)
        assert [slip.number for slip in (await control.open_bets()).data] == [2, 3]
        await rig.send(result("a", "n"))
        assert str(datetime.now(UTC).date() - timedelta(1)) in await say("pnl Yesterday")
        assert "+8.40" in await say("pnl 2021-07-01")
        assert "Bet 10.00 on Abe Alpha at 2.10 with unibet" in await say("why n")
    assert {command.by for command in journaled(rig, Amend)} == {"U1 (Slack)"}
    assert "amend ref=n/1 stake=8.00 odds=2.05" in [given.command for given in latest(home, 9)]
    assert not kill_switch.is_halted(home)


@pytest.mark.parametrize(("typed", "minutes"), [("", 60), ("45", 45), ("for 2 Hours", 120), ("1.5h", 90), ("1d", 1440)])
def test_a_length_is_read_as_people_type_it(typed, minutes):
    assert read_length(typed) == timedelta(minutes=minutes)


async def test_health_tells_a_running_bot_from_one_that_is_stuck_stopped_or_killed(home):
    control = Control(home, "ann")
    async with Rig(home, services=[Heartbeat], mode="manual").running():
        pulse = await until(lambda: read_pulse(home))
        assert (control.health().data.state, pulse.mode) == ("betting", "manual")
        write_pulse(home, structs.replace(pulse, at=pulse.at - timedelta(minutes=5)))
        assert (control.health().data.state, control.health().data.alive) == ("stuck", False)
    assert control.health().text == "No bot is running."
    write_pulse(home, pulse)
    assert "It ended without warning" in control.health().text


async def test_a_bot_that_has_reached_its_daily_loss_does_not_say_that_all_is_well(home):
    rig = Rig(home, max_daily_loss=0.005, **TEN)
    async with rig.running():
        await rig.send(fixture(), fixture("n"), rig.prices())
        await rig.wait(6)
        await rig.send(result("b"), rig.prices("n"))
        assert Heartbeat(rig.run.bot).pulse().waiting_for == "daily loss limit reached"


def test_a_broken_config_or_log_does_not_stand_in_the_way_of_a_stop(home):
    (home / FILE).mkdir(parents=True)
    (home / "fairline.toml").write_text("not toml")
    assert "Betting is paused" in fairline(home, "pause", "30m").stdout
    health = json.loads(fairline(home, "status", "--check", "--json", ok=False).stdout)
    assert (health["state"], health["stop"]["by"].endswith("CLI)")) == ("stopped", True)
