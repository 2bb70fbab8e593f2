"""`fairline run` on downloaded soccer files, as real processes on the real clock."""

import signal
from datetime import UTC, datetime, timedelta

from bot.history.importer import import_paths
from tests.bot.history.teams.files import Game, football_data, season
from tests.end_to_end.test_trading import FLAT_OUT, fairline, ledger, output, running, wait_for

PRICES = ("--strategy", "price-only")
VALUE = {"Time": "15:00", "B365H": 2.15, "B365D": 3.4, "B365A": 3.4, "BFEH": 2.0, "BFED": 4.0, "BFEA": 4.0}
VALUE |= {f"{book}{side}": odds for book in ("BW", "LB") for side, odds in zip("HDA", (1.9, 3.8, 3.8), strict=True)}


def test_a_ledger_stays_with_history_until_told_and_a_watching_bot_settles_what_is_imported(home, tmp_path):
    game = Game(datetime.now(UTC).date() + timedelta(2), "Ashby", "Brimley")
    import_paths(home, [football_data(tmp_path / "old.csv", season()[:6], **VALUE)])
    assert output("run", *PRICES, *FLAT_OUT).count(" BET ") == 6
    import_paths(home, [football_data(tmp_path / "fixtures.csv", [game], **VALUE)])
    assert "fairline run --fixtures --fresh" in fairline("run", *PRICES, *FLAT_OUT).stderr
    assert len(ledger(home).bets) == 6

    with running("run", "--watch", "--fresh", *PRICES) as bot:
        wait_for(bot.stderr, "Waiting for the next import")
        assert [bet.status for bet in ledger(home).bets] == ["open"]
        import_paths(home, [football_data(tmp_path / "new.csv", [game._replace(goals=(1, 0))], **VALUE)])
        wait_for(bot.stderr, "Waiting for the next import")
        bot.send_signal(signal.SIGINT)
        assert "Settled 1 bet." in bot.communicate(timeout=60)[0]
    assert (bot.returncode, [bet.status for bet in ledger(home).bets]) == (0, ["won"])
    assert len(list(home.glob("retired/*/paper.ledger.sqlite"))) == 1
    assert "No fixture with odds is waiting" in output("run", *PRICES)
