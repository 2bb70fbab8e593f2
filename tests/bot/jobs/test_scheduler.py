import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from msgspec import structs

from bot.child import work
from bot.forecasting.trained import model_path
from bot.jobs.scheduler import Scheduler
from bot.jobs.settings import Jobs
from bot.ledger.ledger import ledger_path
from bot.ledger.upkeep import back_up, verify
from bot.modes.services import Bot
from tests.builders import Desk, fixture, hour, intent, quotes, result, settings, trade
from tests.entries import sql
from tests.fakes.slack import flaw, shown
from tests.rig import until


class Calendar:
    """Each look is by a newly started bot, unless it is `awake`."""

    def __init__(self, home, timezone="Europe/London", mode="paper", **jobs):
        config = structs.replace(settings(timezone=timezone, mode=mode), jobs=Jobs(**jobs))
        self.bot, self.told, self.now = Bot(home, config, ("atp",), real_time=True), [], hour(0)
        self.scheduler = self.start()

    def start(self):
        return Scheduler(self.bot, self.told.append, lambda: asyncio.sleep(0), lambda: self.now)

    async def look(self, job, *moments, awake=False):
        for self.now in moments:
            await (self.scheduler if awake else self.start()).look(job)


@pytest.fixture
def here(monkeypatch):
    """Jobs run in this process, which is quicker."""
    monkeypatch.setattr("bot.jobs.scheduler.elsewhere", work)


async def win(home, when=14):
    await trade(home, fixture(a_name="<!channel>"), quotes(), result(when=when), strategy="price-only")


@pytest.mark.parametrize(
    ("eve", "sent"),
    [
        (datetime(2021, 10, 30, tzinfo=UTC), [(31, 0, 30), (1, 1, 30)]),  # 01:30 comes twice
        (datetime(2022, 3, 26, tzinfo=UTC), [(27, 1, 0), (28, 0, 30)]),  # 01:30 never comes
    ],
)
async def test_the_report_goes_out_once_a_day_across_a_clock_change(home, here, eve, sent):
    await win(home)
    calendar = Calendar(home, report_at="01:30")
    await calendar.look("daily report", *(eve + timedelta(minutes=30 * step) for step in range(130)))
    assert [(alert.at.day, alert.at.hour, alert.at.minute) for alert in calendar.told] == sent


async def test_reports_missed_while_asleep_go_out_as_one_on_waking(home, here):
    await win(home, when=23.5)  # which is 2 July in London
    calendar = Calendar(home)
    await calendar.look("daily report", hour(1), hour(30.9), hour(31), hour(32), hour(110), hour(110.1), awake=True)
    first, missed = calendar.told
    assert (first.at, missed.at) == (hour(31), hour(110))
    assert "2021-07-01: +0.00 GBP" in first.news
    assert "2021-07-02 to 2021-07-04: +12.50 GBP on 1 bet, leaving 1,012.50" in missed.news
    assert "<!channel>" in shown([missed.message])
    assert not flaw(missed.message)


async def test_only_so_many_backups_are_kept_and_a_damaged_ledger_pushes_none_out(home, here):
    await win(home)
    own, _ = await back_up(home, None)
    calendar = Calendar(home, backups_kept=2)
    await calendar.look("backup", *map(hour, range(0, 73, 12)))
    kept = sorted(home.glob("backups/scheduled/*"))
    assert [path.name for path in kept] == ["paper-20210703-000000.sqlite", "paper-20210704-000000.sqlite"]
    assert (await verify(kept[-1])).entries == 4
    assert own.exists()

    sql(ledger_path(home), "DELETE FROM entries WHERE id = 2")
    calendar.scheduler = calendar.start()
    await calendar.look("backup", hour(96), hour(96.5), hour(97), awake=True)
    assert [alert.at for alert in calendar.told] == [hour(96), hour(97)]
    assert "backup failed" in calendar.told[0].news
    assert "damaged" in calendar.told[0].news
    assert sorted(home.glob("backups/scheduled/*")) == kept


async def test_reconciling_reads_the_account_and_asks_about_picks_whose_match_has_begun(home):
    calendar, readings = Calendar(home, mode="manual"), []

    async def read():
        readings.append(calendar.now)

    calendar.bot.reconcile, calendar.bot.core = read, Desk(intent(), intent(ref="n/1", starts_at=hour(40))).core
    await calendar.look("reconciliation", *map(hour, (7, 12, 13)))
    assert readings == [hour(7), hour(13)]
    assert [(alert.at, alert.news[-10:]) for alert in calendar.told] == [(hour(13), "decline: 1")]


async def test_a_job_that_is_switched_off_never_runs(home):
    calendar = Calendar(home, report_at="", reconcile_hours=0, backup_hours=0, retrain_days=0)
    for job in ("daily report", "reconciliation", "backup", "retraining"):
        await calendar.look(job, hour(0), hour(1000))
    assert (calendar.told, home.exists()) == ([], False)


async def test_the_scheduler_runs_jobs_in_other_processes_and_one_that_fails_stops_none(home):
    await win(home)
    (path := model_path(home, "atp")).parent.mkdir()
    path.write_text("in use")
    calendar = Calendar(home, report_at="")
    calendar.scheduler.look_seconds = 0.02
    task = asyncio.create_task(calendar.scheduler.run())
    await until(lambda: calendar.told and list(home.glob("backups/scheduled/*.sqlite")))
    task.cancel()
    await asyncio.wait([task])
    assert [alert.news[:50] for alert in calendar.told] == ["Retraining failed, so the atp model in use stays. "]
    assert path.read_text() == "in use"
