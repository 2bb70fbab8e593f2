from datetime import timedelta

import numpy as np
import pytest

from bot.forecasting import files
from bot.forecasting.snapshots import Snapshots
from bot.forecasting.walk_forward import WalkForward
from bot.history import store
from models.errors import UserError
from models.saved import Saved
from tests.builders import shelve
from tests.tennis import CUTOFF, QUICK, reverse, state_after, until


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:-3] + b"7" + data[-2:], lambda data: b""])
def test_a_damaged_file_is_refused(home, pattern, harm):
    files.keep(home / "model.json", Saved.pack({"seed": 1234}, {"w": np.arange(9.0)}), about=1)
    assert files.fetch(home / "model.json", int)[0].unpack(dict)[0] == {"seed": 1234}
    (path,) = home.glob(pattern)
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        files.fetch(home / "model.json", int)


def test_a_restart_takes_in_only_the_results_since_the_snapshot(home, tour):
    snapshots, later = Snapshots(shelve(home, tour), QUICK), CUTOFF + timedelta(days=90)
    snapshots.keep_run(snapshots.before(tour, CUTOFF), CUTOFF)
    # Were the earlier results read again, their reversal would show.
    resumed = snapshots.before(reverse(tour, tour.matches["known_at"] < CUTOFF), later)
    whole = state_after(tour.matches[tour.matches["known_at"] < later])
    assert resumed.log.tobytes() == whole.log.tobytes()
    assert np.array_equal(resumed.tables.beliefs["mean"][:97], whole.tables.beliefs["mean"][:97])


def test_a_snapshot_from_the_future_or_another_history_is_not_used(home, tour):
    snapshots, earlier = Snapshots(shelve(home, tour), QUICK), CUTOFF - timedelta(days=200)
    snapshots.keep_run(snapshots.latest()[0], CUTOFF)
    assert len(snapshots.before(tour, earlier).log) == (tour.matches["known_at"] < earlier).sum()
    shelve(home, until(tour, "2021-06-01"))
    assert len(Snapshots(home, QUICK).latest()[0].log) == len(store.load(home, "atp").matches) < len(tour.matches)


def test_a_cached_model_outlives_later_matches_but_not_earlier_corrections(home, tour):
    def cached(history):
        return WalkForward(home, QUICK, history, CUTOFF, CUTOFF).cached(CUTOFF)

    assert cached(tour) is None
    [trained] = WalkForward(home, QUICK, tour, CUTOFF, CUTOFF).models(print)
    assert cached(until(tour, "2022-03-01")) == trained
    assert cached(reverse(tour, [100])) is None


def test_history_that_begins_in_the_year_under_test_trains_up_to_its_first_day(home, tour):
    autumn = CUTOFF.replace(year=2020, month=9)
    assert WalkForward(home, QUICK, tour, autumn, autumn).cutoffs == [autumn]
    with pytest.raises(UserError, match="too little atp history before 2020-02-01"):
        WalkForward(home, QUICK, tour, autumn.replace(month=2), autumn)
