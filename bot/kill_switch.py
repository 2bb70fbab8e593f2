"""The kill switch is a file in the home, so it outlives any process and needs no config, ledger or running bot."""

from pathlib import Path

from bot.home import replacing


def _path(home: Path) -> Path:
    return home / "halted"


def is_halted(home: Path) -> bool:
    return _path(home).exists()


def halt(home: Path) -> None:
    with replacing(_path(home)) as draft:
        draft.write_text("While this file is here, Fairline places no bet. `fairline resume` removes it.\n")


def resume(home: Path) -> None:
    _path(home).unlink(missing_ok=True)
