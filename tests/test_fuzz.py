"""Our parsers read back what was written, and answer anything else with a sound value or a clear refusal."""

import asyncio
import json
import zlib
from contextlib import suppress
from datetime import date
from typing import get_args

import msgspec
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from bot import journal, kill_switch
from bot.config import Config, load_config
from bot.control.control import Control
from bot.control.typed import obey
from bot.history.tennis.scores import parse_score
from bot.modes.replay import open_replay
from bot.tables import Table
from models.errors import UserError
from models.tennis.markov import Matchup
from models.tennis.scoreline import FinalSet, Rules, Score, parse
from strategies.money import pretty, read_amount, read_number
from strategies.odds import OddsFormat, read_odds, show_odds
from strategies.prices import is_price
from tests.bot.betfair.streams import line, match
from tests.bot.betfair.test_replay import BACK_ANN
from tests.builders import deposit, fill, fixture, quotes, result, write_journal
from tests.fuzzing import changed, tries, typed

STYLES = st.sampled_from(get_args(OddsFormat))
RULES = st.builds(Rules, st.sampled_from([3, 5]), st.sampled_from(FinalSet))
SCORES = typed(
    "6-4 ", "4-6 ", "7-6", "6-6 ", "0-0 ", "(5) ", "[10-8]", "12-12 ", "99-99 ", "40-AD", "30-15", "ret", "-"
)
DAYS = st.lists(st.dates(date(1968, 1, 1), date(2067, 1, 1)), min_size=1, max_size=6)
SPELLINGS = ["%d/%m/%Y", "%m/%d/%y", "%d-%m-%y %H:%M", "%d.%m.%Y", "%Y%m%d", "%d %b %y", "%A, %B %d, %Y", "%Y-%b-%d"]


def dates(*cells):
    return Table("t.csv", range(len(cells)), {"x": cells}).dates("x")


def refused_or(read, *arguments):
    try:
        return read(*arguments)
    except UserError:
        return None


@tries(100)
@given(typed("+", "-", "/", "c", "%", "$", "100", "1", "0", ".", ",", "000", "0" * 15, "evs"), STYLES)
def test_odds_that_are_read_can_be_shown_and_read_again(text, style):
    if odds := refused_or(read_odds, text, style):
        assert is_price(odds)
        assert 1 / read_odds(show_odds(odds, style), style) == pytest.approx(1 / odds, abs=0.005)


@tries(100)
@given(typed("£", "1", "0", "250", ",", ".", "%", "e", "_", "-"))
def test_amounts_and_numbers_agree_and_read_back(text):
    amount, number = refused_or(read_amount, text), refused_or(read_number, text)
    assert amount is None or read_amount(pretty(amount)) == amount
    assert amount is None or number is None or round(100 * number) == amount


@tries(100)
@given(SCORES)
def test_a_final_score_adds_up(text):
    score = parse_score(text)
    assert not (score.games_w < score.sets_w)
    assert not (score.games_l < score.sets_l)
    assert not (score.status == "completed" and score.sets_w <= score.sets_l)


@tries(50)
@given(RULES, st.randoms(use_true_random=True), st.integers(0, 300))
def test_any_score_that_play_can_reach_reads_back(rules, chance, points):
    score = Score()
    for _ in range(points):
        if rules.is_over((later := score.after_point(chance.random() < 0.5, rules)).sets_won):
            break
        score = later
    calls = score.points
    if not rules.of_set(len(score.sets)).is_tiebreak(score.games):
        score = score._replace(points=tuple(own - max(min(calls) - 3, 0) for own in calls))
        calls = [("0", "15", "30", "40", "AD")[own] for own in score.points]
    assert parse(" ".join(f"{a}-{b}" for a, b in (*score.sets, score.games, calls)), score.a_serves, rules) == score


@tries(100)
@given(SCORES, RULES)
def test_a_score_in_play_that_is_read_can_be_priced(text, rules):
    if score := refused_or(parse, text, True, rules):
        assert sum(Matchup((0.65, 0.6), rules, 0).set_scores(score).values()) == pytest.approx(1)


@tries(100)
@given(DAYS, st.sampled_from(SPELLINGS))
def test_dates_read_back_or_are_refused(days, spelling):
    assert refused_or(dates, *(f"{day:{spelling}}" for day in days)) in (days, None)


@tries(100)
@given(typed("2021", "13", "06", "/", "-", " ", "jun", "th", "T10:00", "44360", "Mon "))
def test_any_text_is_a_modern_day_or_none(text):
    [day] = refused_or(dates, text) or [None]
    assert day is None or 1850 < day.year < 2200


@tries(100)
@given(
    st.sampled_from(["bankroll", "version", "timezone", "sports", "database", "betting", "mqtt.url", "slack.users"])
    | st.sampled_from(["betting.strategy", "betting.min_edge", "betting.terms.x", "jobs.report_at", "dashboard.port"]),
    typed('"', '"', "[", "]", "{}", "1", "0x", "f" * 300, "e999", "%", "~", "/", "\\u0000", "10:00:00", "://", ".py"),
)
def test_a_config_is_read_or_refused(tmp_path, name, value):
    (tmp_path / "fairline.toml").write_text(f"{name} = {value}", errors="replace")
    if config := refused_or(load_config, tmp_path):
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(config), type=Config) == config  # as a journal holds it


@tries(30)
@given(
    st.sampled_from(["pause", "pnl", "why", "confirm", "decline", "bets", "status", "*halt*", ""]),
    typed(" ", "1", "#", "m", "d", "at ", "confirm ", "0001-01-01", "9999-12-31", "999999", "today", "\ud800"),
)
def test_a_chat_command_is_answered_and_none_but_resume_lifts_a_halt(home, verb, rest):
    kill_switch.halt(home, "me")
    with suppress(UserError):
        assert asyncio.run(obey(Control(home, "me"), f"{verb} {rest}")).text
    assert kill_switch.is_halted(home)


def replayed(path, home, strategy=None):
    """Whatever it held, no bet has an impossible price or stake."""
    try:
        record = asyncio.run(open_replay([path], strategy, home).play())
    except UserError:
        return
    assert all(is_price(bet.odds) and bet.stake >= 0 for bet in record.bets)


STREAM = [json.loads(own) for own in match(line(9, {"id": 1, "batb": [[0, 2.2, 9]], "ltp": 2.2})).splitlines()]


@tries(25)
@given(changed(STREAM))
def test_a_stream_replays_or_is_refused(tmp_path, home, messages):
    (strategy := tmp_path / "ann.py").write_text(BACK_ANN)
    (path := tmp_path / "stream").write_text("\n".join(map(json.dumps, messages)))
    replayed(path, home, str(strategy))


def sound_frames(folder):
    opening, events = journal.read_journal(write_journal(folder, deposit(), fixture(), quotes(), fill(), result()))
    return [[type(event).__name__, json.loads(msgspec.json.encode(event))] for event in (opening, *events)]


def write_frames(folder, frames):
    bodies = map(msgspec.msgpack.encode, frames)
    framed = (journal.HEAD.pack(len(body), ~len(body), zlib.crc32(body)) + body for body in bodies)
    (path := folder / "changed").write_bytes(journal.MAGIC + b"".join(framed))
    return path


@tries(25)
@given(st.data())
def test_a_journal_with_sound_checksums_replays_or_is_refused(tmp_path, home, data):
    frames = sound_frames(tmp_path)
    place = data.draw(st.integers(0, len(frames) - 1))
    frames[place] = data.draw(changed(frames[place]))
    try:
        path = write_frames(tmp_path, frames)
    except (OverflowError, UnicodeError):
        reject()
    replayed(path, home)


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        (0, {"booked": 2**63}, "cannot read"),
        (1, {"amount": 2**63}, "impossible date or amount"),
        (4, {"odds": 1e308}, "impossible date or amount"),
    ],
)
async def test_a_journal_with_an_impossible_value_is_refused(tmp_path, home, place, change, message):
    frames = sound_frames(tmp_path)
    frames[place][1] |= change
    with pytest.raises(UserError, match=message):
        await open_replay([write_frames(tmp_path, frames)], None, home).play()
