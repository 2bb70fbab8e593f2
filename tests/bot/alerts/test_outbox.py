import math
from datetime import UTC, datetime, time, timedelta
from html import unescape
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st
from msgspec import structs
from rich.console import Console

from bot.alerts.alert import Alert, warning
from bot.alerts.courier import compose
from bot.alerts.narrator import Narrator
from bot.alerts.outbox import CAPACITY, Outbox, outbox_path
from bot.alerts.settings import Slack
from bot.alerts.terminal import Terminal
from bot.config import Config, load_config
from bot.slack.messages import section, split
from models.errors import UserError
from tests.builders import START, Desk, hour, intent
from tests.entries import amend
from tests.fakes.slack import flaw, shown, texts


def config_with(timezone="UTC", **slack):
    return Config(timezone=timezone, slack=Slack(**slack))


def line(news, level="info", **more):
    return Alert(at=START, level=level, label="bet", news=news, **more)


def post(outbox, now):
    if not (letters := outbox.ready(now)):
        return ""
    message, letters = compose(config_with(), letters, outbox.contents.dropped, now)
    outbox.done([(letter, letter.count) for letter in letters], now, outbox.contents.dropped)
    return shown([message])


async def test_a_fault_that_goes_on_is_told_once_an_hour_even_across_restarts(home):
    said = []
    for minute in range(0, 125, 5):
        outbox, now = Outbox(home, config_with()), START + timedelta(minutes=minute)
        outbox.put(warning(now, "down"), now)
        said.append(post(outbox, now + timedelta(seconds=5)))
        await outbox.save()
    assert list(filter(None, said)) == [
        "[paper] FAULT: down",
        "[paper] FAULT: down (12 times since Thu 00:05)",
        "[paper] FAULT: down (12 times since Thu 01:05)",
    ]


@given(st.lists(st.integers(1, 90), min_size=1, max_size=12))
@trials(max_examples=60, deadline=None, derandomize=True)
def test_the_last_word_on_a_feed_that_comes_and_goes_is_never_that_it_works_while_it_is_down(tmp_path_factory, spells):
    screen, config = StringIO(), config_with(gather_seconds=0)
    outbox, terminal = Outbox(tmp_path_factory.getbasetemp(), config), Terminal(Console(file=screen), config)
    now, said = START, []
    for spell, minutes in enumerate([*spells, 61]):
        state = "is working again" if spell % 2 else "is down: 503"
        outbox.put(alert := warning(now, f"The nhl feed {state}"), now)
        terminal.show(alert)
        for _ in range(minutes):
            said += post(outbox, now).splitlines()
            terminal.catch_up(now := now + timedelta(minutes=1))
            assert state in screen.getvalue().splitlines()[-1]
            assert spell % 2 or state in said[-1]
    assert state in said[-1]
    assert len(said) <= 3 * math.ceil((now - START) / timedelta(hours=1))


def test_repeats_that_come_while_a_message_is_on_its_way_are_kept(home):
    outbox = Outbox(home, config_with())
    outbox.put(warning(START, "down"), START)
    (letter,) = outbox.ready(hour(0.1))
    outbox.put(warning(START, "down"), START)
    outbox.done([(letter, 1)], hour(0.1))
    assert (post(outbox, hour(1)), post(outbox, hour(2))) == ("", "[paper] FAULT: down (Thu 00:00)")


def test_an_alert_with_a_name_is_sent_once(home):
    outbox, said = Outbox(home, config_with(gather_seconds=0)), []
    for now in (START, hour(3)):
        outbox.put(line("report", once="1 July"), now)
        outbox.put(line("report", once="1 July"), now)
        said.append(post(outbox, now))
    assert said == ["[paper] BET: report", ""]


def test_a_full_outbox_drops_the_oldest_of_the_least_important_and_says_so(home):
    outbox = Outbox(home, config_with())
    outbox.put(warning(START, "down"), START)
    for number in range(CAPACITY + 99):
        outbox.put(line(f"number {number}"), START)
    outbox.put(line("halted", "urgent"), START)
    assert len(outbox.contents.letters) == CAPACITY
    assert post(outbox, hour(0.01)).splitlines()[:4] == [
        "101 alerts were dropped, as the outbox was full.",
        *("[paper] BET: halted", "[paper] FAULT: down", "[paper] BET: number 101"),
    ]
    assert "dropped" not in post(outbox, hour(0.01))


def test_quiet_hours_follow_the_users_clock_through_its_change_and_a_pick_goes_stale(home):
    outbox = Outbox(home, config_with("Europe/London", quiet_hours="22:00-07:00"))
    night = datetime(2021, 10, 30, 21, tzinfo=UTC)  # 22:00 in London, and the clocks go back
    outbox.put(structs.replace(line("Abe", pick="m/1", expires=night + timedelta(hours=5)), at=night), night)
    assert not any(post(outbox, night + timedelta(minutes=minute)) for minute in range(600))
    assert post(outbox, night + timedelta(hours=10)) == "[paper] PICK, now too late to place: Abe (Sat 21:00)"


def test_a_pick_that_is_answered_while_it_waits_is_never_sent(home):
    config, desk = structs.replace(config_with(level="warning"), mode="manual"), Desk()
    outbox = Outbox(home, config)
    narrator = Narrator(config, lambda alert: outbox.put(alert, START))
    narrator.follow(desk.core)
    desk.see(intent(), intent(ref="n/1"), amend())
    narrator.committed()
    assert [letter.alert.pick for letter in outbox.ready(hour(1))] == ["n/1"]


async def test_slacks_request_to_wait_outlives_a_restart_and_a_damaged_file_stops_nothing(home):
    outbox = Outbox(home, config_with())
    outbox.put(line("halted", "urgent"), START)
    outbox.close_until(hour(0.5))
    await outbox.save()
    assert [bool(Outbox(home, config_with()).ready(hour(when))) for when in (0.4, 0.5)] == [False, True]
    outbox_path(home, "paper").write_bytes(b"\xff{")
    assert Outbox(home, config_with()).ready(hour(1)) == []


@trials(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["a", "&", "<é", "x\n"]), st.integers(1, 3100)), min_size=1, max_size=5))
def test_any_text_is_split_within_the_limits_and_loses_nothing(runs):
    text = "".join(piece * times for piece, times in runs)
    for messages in (split(text), split("notice", [section(text)] * 2)):
        assert not any(map(flaw, messages))
        whole = "".join(unescape(part) for message in messages for part in texts(message))
        assert whole.replace("\n", "") == text.replace("\n", "") * (1 + ("blocks" in messages[0]))


def test_a_table_that_is_cut_stays_a_code_block():
    table = {"type": "section", "text": {"type": "mrkdwn", "text": "```\n" + "a row\n" * 1500 + "```"}}
    parts = [part for message in split("notice", [table]) for part in texts(message)]
    assert all(part.startswith("```\n") and part.endswith("\n```") and len(part) <= 3000 for part in parts)
    assert sum(part.count("a row") for part in parts) == 1500


@pytest.mark.parametrize("typed", ["22:00-07:00", "22-7", "10pm to 7 AM", " 22.00 \u2013 07.00 "])
def test_quiet_hours_are_read_as_people_write_them(typed):
    quiet = [hour for hour in range(24) if Slack(quiet_hours=typed).is_quiet(time(hour))]
    assert quiet == [0, 1, 2, 3, 4, 5, 6, 22, 23]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[slack]\nquiet_hours = "22:00"', "a start and an end"),
        ('[slack]\nquiet_hours = "22:00-25:00"', "not a time of day"),
        ('[slack]\nusers = ["@ann"]', "not a member ID"),
        ('[slack]\nwebhook_url = "https://slack.invalid/s3cret"', "no setting `slack.webhook_url`"),
        ('[jobs]\nreport_at = "noon"', "not a time of day"),
        ("[jobs]\nbackups_kept = 0", "backups_kept"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, complaint):
    (tmp_path / "fairline.toml").write_text(text)
    with pytest.raises(UserError, match=complaint) as error:
        load_config(tmp_path)
    assert "s3cret" not in str(error.value)
