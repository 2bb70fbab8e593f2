import bz2
import gzip
import io
import json
import tarfile
import zipfile

import pytest

from bot.betfair import messages, recordings
from bot.modes.replay import open_replay
from models.errors import UserError
from tests.bot.betfair.streams import definition, line, match
from tests.builders import write_journal
from tests.commands import fairline

BACK_ANN = """
from strategies.strategy import Signal

def choose(opportunity):
    even = dict.fromkeys(opportunity.market.outcomes, 1 / len(opportunity.market.outcomes))
    return [Signal(offer, even, "a hunch", share=1) for offer in opportunity.offers("a")]
"""
TWO = {"1.1": match(), "1.2": match(market="1.2", start=7, ending=("LOSER", "WINNER"))}


@pytest.fixture
def replay(tmp_path, home):
    home.mkdir()
    (home / "fairline.toml").write_text('currency = "EUR"\n[betting]\nbooks = ["bet365"]\n[paper]\nslippage = 0')
    (tmp_path / "ann.py").write_text(BACK_ANN)

    async def play(*files, strategy=str(tmp_path / "ann.py")):
        paths = [tmp_path / f"file {number}" if isinstance(own, bytes) else own for number, own in enumerate(files)]
        for path, own in zip(paths, files, strict=True):
            if path is not own:
                path.write_bytes(own)
        player = open_replay(paths, strategy, home)
        record = await player.play()
        return player.updates, [(bet.stake, bet.odds, bet.status, bet.profit) for bet in record.bets]

    return play


def tar(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, own in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(own)
            archive.addfile(member, io.BytesIO(own))
    return data.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return data.getvalue()


WON, LOST = (12_00, 2.1, "won", 12_54), (12_00, 2.1, "lost", -12_00)  # 13.20, less 5%


@pytest.mark.parametrize(
    ("middle", "ending", "bets"),
    [
        ([], ("WINNER", "LOSER"), [WON]),
        ([], ("REMOVED", "REMOVED"), [(12_00, 2.1, "void", 0)]),
        ([], ("WINNER", "WINNER"), [(12_00, 2.1, "open", 0)]),
        ([line(80_000, defined=definition("WINNER", "LOSER"))], ("LOSER", "WINNER"), [LOST]),
        ([line(2, {"id": 1, "atb": [[2.1, 5]]})], ("LOSER", "WINNER"), [(5_00, 2.1, "lost", -5_00)]),
        ([line(2, defined=definition(inPlay=True)), line(9, {"id": 1, "atb": [[2.1, 99]]})], ("WINNER", "LOSER"), []),
        ([line(2, defined=definition(status="SUSPENDED"))], ("WINNER", "LOSER"), []),
    ],
)
async def test_a_bet_fills_after_the_delay_and_settles_by_the_closing_definition(replay, middle, ending, bets):
    assert await replay(match(*middle, ending=ending)) == (2 + len(middle), bets)


async def test_last_traded_prices_and_other_markets_are_counted_but_not_traded(replay):
    basic = line(0, {"id": 1, "ltp": 2.1}, {"id": 2, "ltp": 1.9}, market="1.3", defined=definition())
    assert await replay(basic, match().replace(b"MATCH_ODDS", b"SET_WINNER")) == (3, [])


async def test_files_give_the_same_however_they_are_packed_or_saved(replay, tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "CHUNK", 100)
    monkeypatch.setattr(recordings, "KEPT_OPEN", 1)
    one, two = TWO.values()
    packed = {f"PRO/{name}.bz2": bz2.compress(own) for name, own in TWO.items()} | {"notes.txt": b"Hello"}
    (tmp_path / "folder/inner").mkdir(parents=True)
    (tmp_path / "folder/inner/a").write_bytes(two)
    (tmp_path / "folder/b").write_bytes(one)
    event_file = b"".join(sorted((one + two).splitlines(keepends=True)))
    for files in [
        (two, one),
        (gzip.compress(one), bz2.compress(two), b"a stray file"),
        (tar(packed),),
        (zipped({"data.tar.gz": gzip.compress(tar(packed))}),),
        (tmp_path / "folder", tmp_path / "folder/b"),
        (b"\xef\xbb\xbf" + one.replace(b"\n", b"\r\n\r\n"), b"\n" + two.strip()),
        (b'{"op":"connection"}\n' + one + one[:40], two),
        (one, event_file, two),
        (*one.splitlines(), two),
    ]:
        assert await replay(*files) == (4, [WON, LOST])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "neither a journal nor a Betfair stream"),
        (b'{"op":"mcm","ct":"HEARTBEAT"}', "no market changes"),
        (match(b"oops\n"), "file 0, line 2 is not a Betfair stream message"),
        (match(line(1, {"id": 1, "atb": [[2, -1]]})), "line 2 .* >= 0"),
        (match(b'{"op":"mcm","mc":[{"id":"1.1"}]}\n'), "line 2: the change has no time"),
        (match(b"x" * 300_000), "a line is over"),
        (bz2.compress(match())[:-9], "cannot be read"),
        (tar(TWO)[:700], "cannot be read"),
        (zipped(TWO)[:-30], "cannot be read"),
        (zipped({"a": zipped({"b": gzip.compress(gzip.compress(gzip.compress(match())))})}), "layers of packing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_file_is_named(replay, monkeypatch, data, message):
    monkeypatch.setattr(messages, "LONGEST_LINE", 1000)
    with pytest.raises(UserError, match=message):
        await replay(data)


async def test_journals_and_streams_are_not_mixed(replay, tmp_path):
    with pytest.raises(UserError, match="apart"):
        await replay(write_journal(tmp_path), match())
    with pytest.raises(UserError, match="No such file"):
        await replay(tmp_path / "missing")


def test_the_command_needs_no_history_or_config(tmp_path, home):
    (tmp_path / "data.tar").write_bytes(tar(TWO))
    said = json.loads(fairline(home, "replay", tmp_path / "data.tar", "--json").stdout)
    assert (said["updates"], said["bets"], said["summary"]["refusals"]["edge too small"]) == (4, 0, 2)


async def test_real_recordings_replay_and_settle(replay, real_data):
    updates, bets = await replay(real_data / "betfair")
    assert updates == 23_295
    assert {status for _, _, status, _ in bets} == {"lost", "open"}  # one match is recorded to its end: `b` won
