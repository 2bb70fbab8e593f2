from io import StringIO

from msgspec import structs
from rich.console import Console

from bot.alerts.narrator import Narrator
from bot.alerts.settings import Alerts
from bot.alerts.terminal import Terminal
from bot.events import Halt, Pause, Tick, at
from tests.builders import Desk, bet, fill, hour, intent, result, settings


def narrated(**options):
    desk, told = Desk(**options), []
    narrator = Narrator(settings(**options), told.append)
    narrator.follow(desk.core)
    return desk, narrator, told


def printed(alerts, config):
    terminal = Terminal(Console(file=(screen := StringIO()), width=200), config)
    for alert in alerts:
        terminal.show(alert)
    return [" ".join(line.split()[1:]) for line in screen.getvalue().splitlines()]


def test_bets_settlements_and_faults_are_told_once_committed_with_names_as_text():
    desk, narrator, told = narrated()
    desk.see(*bet(a_name="[red]\x1b[2J"), intent(ref="n/1"), fill(0, ref="n/1"), fill(ref="o/1"))
    desk.see(intent(ref="p/1"), fill(0, ref="p/1", done=False), fill(4_00, ref="p/1", done=False))
    desk.see(result(), result("b", when=20, revision=1))
    assert not told
    narrator.committed()
    assert printed(told, settings(timezone="Europe/London")) == [
        "02:00 BET 10.00 [red] [2J at 2.00 with unibet | [red] [2J v Ben Bravo | a test",
        "02:00 MISS Abe Alpha at 2.00 with unibet was gone | Abe Alpha v Ben Bravo",
        "02:00 FAULT A fill for o/1 fits no order: not booked",
        "02:00 BET 4.00 Abe Alpha at 2.00 with unibet | of 10.00 asked so far | Abe Alpha v Ben Bravo | a test",
        "15:00 WON +10.00 [red] [2J, bankroll 1,010.00",
        "21:00 LOST -10.00 [red] [2J, bankroll 990.00 | corrected result",
    ]
    assert len(printed(told, structs.replace(settings(), alerts=Alerts(level="warning")))) == 1


def test_each_halt_by_the_risk_controls_and_an_overdue_bet_is_told_once():
    desk, narrator, told = narrated()
    desk.see(*bet(ref="open/1"), *bet(50_00), *bet(350_00, ref="n/1"), *bet(ref="o/1"))
    for match, when in (("m", 14), ("n", 15), ("o", 16)):
        desk.see(result("b", match, when))
        narrator.committed()
    desk.see(*(Tick(**at(hour(when))) for when in (20, 70, 80)))
    narrator.committed()
    assert [(alert.at, alert.news[-45:]) for alert in told if alert.label == "halt"] == [
        (hour(15), ", so betting is halted until 2021-07-15 15:00"),
        (hour(15), " is reached, so betting is halted for the day"),
    ]
    assert [alert.at for alert in told if "still open 48 hours" in alert.news] == [hour(70)]


def test_the_bots_own_pause_leaves_the_terminal_only_if_it_lasts():
    desk, narrator, told = narrated()
    for start, end in ((0, 0.01), (1, 2)):
        desk.see(Pause(**at(hour(start)), reason="reconciling"), *[Tick(**at(hour(end)))] * 2)
        desk.see(Pause(**at(hour(end)), reason=""))
    desk.see(*[Halt(**at(hour(3)), on=True, by="ann")] * 2)
    narrator.committed()
    assert [(alert.level, alert.news) for alert in told if not alert.local] == [
        ("urgent", "Betting has been paused for 5 minutes: reconciling"),
        ("urgent", "betting is on"),
        ("urgent", "Betting is halted by ann."),
    ]
