import pytest
from structlog.testing import capture_logs

from bot.journal import MAGIC, read_journal
from models.errors import UserError
from tests.builders import fill, fixture, quotes, result, settings, write_journal

EVENTS = [fixture(a_name="Long " * 2000), quotes(), fill(), result()]


def read(path):
    return list(read_journal(path)[1])


def test_a_journal_gives_back_its_config_and_events(tmp_path):
    path = write_journal(tmp_path, *EVENTS, min_edge=0.1)
    assert (read_journal(path)[0].config, read(path)) == (settings(min_edge=0.1), EVENTS)


def test_a_torn_end_loses_only_the_last_event(tmp_path):
    intact, path = write_journal(tmp_path, *EVENTS[:-1]).stat().st_size, write_journal(tmp_path, *EVENTS)
    data = path.read_bytes()
    for end in range(intact + 1, len(data)):
        path.write_bytes(data[:end])
        with capture_logs() as logs:
            assert read(path) == EVENTS[:-1]
        assert [line["log_level"] for line in logs] == ["warning"]


def test_the_zeros_that_a_power_cut_leaves_are_a_torn_end(tmp_path):
    intact, path = write_journal(tmp_path, *EVENTS[:-1]).stat().st_size, write_journal(tmp_path, *EVENTS)
    data = path.read_bytes()
    for end in (intact, intact + 5, intact + 20):
        path.write_bytes(data[:end].ljust(len(data) + 500, b"\0"))
        assert read(path) == EVENTS[:-1]


def test_damage_to_any_byte_is_found(tmp_path):
    path = write_journal(tmp_path, *EVENTS)
    data = path.read_bytes()
    for place in range(len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])
        with pytest.raises(UserError, match="not a journal" if place < len(MAGIC) else "damaged"):
            read(path)


def test_the_oldest_files_go_to_keep_the_budget(tmp_path):
    size = write_journal(tmp_path, *EVENTS).stat().st_size
    for _ in range(9):
        write_journal(tmp_path, *EVENTS, budget=4 * size)
    assert sorted(int(path.stem) for path in tmp_path.glob("*.journal")) == [7, 8, 9, 10]
