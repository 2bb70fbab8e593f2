"""Real schedulers and workers, each a process on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from datetime import date
from functools import partial
from operator import call
from pathlib import Path

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal
from structlog.testing import capture_logs

import bot
from bot.config import Config
from bot.forecasting.evaluation import USUAL_MODELS, evaluate
from bot.forecasting.trainer import fitting
from bot.forecasting.tuning import tune
from bot.modes.comparison import variants
from bot.modes.sweep import sweep
from bot.period import Period
from bot.workers import LOCAL, SERIAL, Size, Workers
from models.errors import UserError
from tests.builders import shelve
from tests.commands import FAIRLINE
from tests.servers import HOST, Dask
from tests.tennis import QUICK

NEW_YEAR = Period(date(2021, 11, 1), date(2022, 1, 20))  # two folds
SMALL = Size(at_once=2, seconds=0, memory=1)

# It remembers, so a run that began where another left off would bet differently.
STRATEGY = """
from itertools import count
from strategies.value import VALUE
calls = count()
def choose(opportunity):
    return VALUE.choose(opportunity) if next(calls) < 40 else None
"""


def shadow(folder):
    (folder / "models").mkdir()
    for name in ("models/__init__.py", "strategies.py", "bot.py", "signal.py"):
        (folder / name).write_text("raise SystemExit('shadowed')")


@pytest.fixture(scope="module")
def dask():
    with Dask.running() as cluster:
        shadow(cluster.folder)
        yield cluster
        assert not (cluster.folder / "home").exists()


@pytest.fixture(scope="module")
def serial(tmp_path_factory, tour):
    home = tmp_path_factory.mktemp("serial")
    return home, evaluate(home, QUICK, tour, NEW_YEAR, USUAL_MODELS, QUICK.market, print, SERIAL)


def killing(dask, words):
    dask.staff(2)
    return lambda step: step.startswith(words) and dask.kill_a_busy_worker()


def contents(home):
    return {path.relative_to(home): path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_a_study_that_loses_a_worker_and_resumes_without_any_equals_a_serial_one(home, tmp_path, tour, dask):
    def run(home, trials, workers, step=print):
        return tune(home, QUICK, tour, Period(date(2021, 1, 1), date(2022, 6, 30)), "ratings", trials, step, workers)

    assert run(home, 23, Workers(dask.address), killing(dask, "Trial 2 ")) == run(tmp_path / "serial", 23, SERIAL)
    assert len(dask.workers) == 1
    resumed = run(home, 7, SERIAL)
    assert resumed == run(tmp_path / "unbroken", 30, SERIAL)
    assert resumed.searched.best < resumed.searched.current


def test_folds_that_lose_a_worker_equal_serial_ones_and_their_models_come_home(home, tour, serial, dask):
    step = killing(dask, "Training and forecasting from 2021")
    table = evaluate(home, QUICK, tour, NEW_YEAR, USUAL_MODELS, QUICK.market, step, Workers(dask.address))
    assert len(dask.workers) == 1
    assert_frame_equal(table, serial[1], check_exact=True)
    assert len(contents(home)) == 4
    assert contents(home) == contents(serial[0])


def test_a_sweep_that_loses_a_worker_equals_a_serial_one_and_brings_its_strategy(tmp_path, tour, serial, dask):
    def run(workers, step=print):
        with capture_logs() as logged:
            records = sweep(serial[0], QUICK, tour, NEW_YEAR, runs, step, workers)
        return [(record.entries, record.refusals) for record in records.values()], logged

    def lose_the_file_and_a_worker(step):
        own.unlink(missing_ok=True)
        kill(step)

    (own := tmp_path / "strategies.py").write_text(STRATEGY)
    runs = variants(Config(), [f"value,{own}", "slippage=0,0.01"])
    alone, kill = run(SERIAL), killing(dask, "Replaying history: value slippage=0 ")
    assert run(Workers(dask.address), lose_the_file_and_a_worker) == alone
    assert len(dask.workers) == 1
    whole, _, first, second = (len(entries) for entries, _ in alone[0])
    assert whole > first > 1 < second

    own.write_text("USES_MODEL = False\nclass Own(Exception): ...\ndef choose(opportunity):\n    raise Own('oh')")
    with pytest.raises(UserError, match=f"^{own}, line 4: Own on .*: oh$"):
        run(Workers(dask.address))


def test_a_long_array_sums_the_same_after_its_journey(dask):
    dask.staff(1)
    tasks = [partial(np.geomspace, 0.1, 0.9, length) for length in range(20_000, 20_016)]
    with Workers(dask.address).doing(call, SMALL) as each:
        assert [array.sum() for array in each(tasks)] == [task().sum() for task in tasks]


def test_a_worker_with_other_code_is_refused_and_so_is_a_cluster_with_none(tmp_path, dask, monkeypatch):
    def work():
        with Workers(dask.address).doing(abs, SMALL) as each:
            return list(each([-1]))

    dask.dismiss()
    with monkeypatch.context() as hurried:
        hurried.setattr("bot.cluster.FIRST_WORKER_WITHIN", 0.1)
        with pytest.raises(UserError, match="has no workers"):
            work()
    other = shutil.copytree(Path(bot.__file__).parent, tmp_path / "bot")
    (other / "period.py").write_text("")
    dask.staff(1, PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]))
    with pytest.raises(UserError, match=r"A worker has Fairline \w+, and this machine \w+\. Install the same"):
        work()
    dask.dismiss()


def test_a_scheduler_that_dies_gets_a_message(monkeypatch):
    monkeypatch.setattr("bot.cluster.CONNECT_WITHIN", 1)
    with Dask.running() as doomed:
        doomed.staff(1)
        with Workers(doomed.address).doing(time.sleep, SMALL) as each:
            done = each([60])
            doomed.signal(signal.SIGKILL)
            with pytest.raises(UserError, match="connection to the Dask scheduler was lost"):
                next(done)


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_with_no_scheduler_gets_a_message(listens, monkeypatch):
    monkeypatch.setattr("bot.cluster.CONNECT_WITHIN", 0.2)
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        if listens:
            deaf.listen()
        workers = Workers(f"{HOST}:{deaf.getsockname()[1]}")
        with pytest.raises(UserError, match="No Dask scheduler answers"), workers.doing(abs, SMALL):
            pass


@pytest.mark.parametrize("address", ["", HOST, f"http://{HOST}:8787", f"{HOST}:port", ":8786"])
def test_what_is_no_address_is_refused_at_once(address):
    with pytest.raises(UserError, match="Write it as tcp://"):
        Workers(address)


def test_local_workers_are_private_are_replaced_and_leave_nothing_behind(tmp_path, monkeypatch):
    from distributed import Client

    def listening():
        tree = [psutil.Process(), psutil.Process(worker)]
        return {own.laddr for process in tree for own in process.net_connections() if own.status == psutil.CONN_LISTEN}

    shadow(tmp_path)
    monkeypatch.chdir(tmp_path)
    worker, safe_path = os.getpid(), os.environ.get("PYTHONSAFEPATH")
    before = listening()
    with Workers(count=1).doing(call, SMALL) as each:
        [worker] = each([os.getpid])
        assert {address.ip for address in listening() - before} == {HOST}
        [scheduler] = each([partial(eval, "__import__('distributed').get_worker().scheduler.address")])
        with pytest.raises(OSError, match="closed"):
            Client(scheduler.replace("tls:", "tcp:"), timeout=0.2)
        os.kill(worker, signal.SIGKILL)
        [second] = each([os.getpid])
        assert second not in (worker, os.getpid())
    assert not psutil.pid_exists(second)
    assert os.environ.get("PYTHONSAFEPATH") == safe_path


def test_ctrl_c_ends_the_workers_too_and_in_silence(home, tour):
    shelve(home, tour)
    line = [FAIRLINE, "evaluate", "--sport", "atp", "--from", "2021-01-01", "--to", "2022-12-31", "--workers", "2"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True) as command:
        assert "1 of 2" in command.stderr.readline()
        children = psutil.Process(command.pid).children()
        os.killpg(command.pid, signal.SIGINT)  # as a terminal does
        assert command.communicate(timeout=60)[1].strip() == ""  # a worker left behind would hold this pipe open
    assert command.returncode == 130
    assert len(children) >= 2
    assert not list(home.glob("models/*/*"))


@pytest.mark.parametrize(
    ("machine", "size", "count"),
    [
        ((2, 20e9), Size(8, 100, 1.7e9), 0),
        ((8, 20e9), Size(8, 100, 1.7e9), 4),
        ((8, 4e9), Size(8, 100, 1.7e9), 2),
        ((2, 20e9), Size(8, 100, 0.5e9), 2),
        ((8, 20e9), Size(3, 100, 0.5e9), 3),
        ((8, 20e9), Size(8, 5, 0.5e9), 0),
    ],
)
def test_the_default_count_respects_cores_memory_and_the_cost_of_starting(machine, size, count, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)  # the host's, of which a container has a part
    monkeypatch.setattr("bot.cluster.machine", lambda: machine)
    assert LOCAL.local_count(size) == count


def test_a_small_job_and_one_with_nothing_to_train_do_without_dask(tour, serial, monkeypatch):
    monkeypatch.setitem(sys.modules, "bot.cluster", None)
    assert LOCAL.local_count(fitting(tour, 2, 2)) == 0
    table = evaluate(serial[0], QUICK, tour, NEW_YEAR, USUAL_MODELS, QUICK.market, print, Workers(count=2))
    assert_frame_equal(table, serial[1], check_exact=True)
