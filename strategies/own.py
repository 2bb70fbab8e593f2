"""A user's own strategy, from a Python file. What it answers is checked before any money follows it."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from models.errors import UserError
from models.text import decoded
from strategies.events import Side
from strategies.strategy import Offer, Opportunity, Pass, Signal, Strategy

LARGEST_FILE = 2**20

_brought: ContextVar[tuple[Path, Strategy] | None] = ContextVar("brought", default=None)


def load_strategy(path: Path) -> Strategy:
    if (own := _brought.get()) and own[0] == path:
        return own[1]
    if not path.is_file():
        raise UserError(f"There is no strategy file {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{path} is over a megabyte, which is too large for a strategy.")
    return _run(path, path.read_bytes())


@contextmanager
def brought(path: Path, data: bytes) -> Iterator[None]:
    """`data` stands for the file, which may be on another machine. It is run afresh, and so remembers no other run."""
    token = _brought.set((path, _run.__wrapped__(path, data)))
    try:
        yield
    finally:
        _brought.reset(token)


@lru_cache(maxsize=32)
def _run(path: Path, data: bytes) -> Strategy:
    if (text := decoded(data)) is None:
        raise UserError(f"{path} is not a text file.")
    # Under a name that no import can reach, so that a file called `strategies.py` shadows nothing.
    module = sys.modules[f"<{path}>"] = ModuleType(f"<{path}>")
    module.__file__ = str(path)
    try:
        exec(compile(text, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise _blame(path, error) from error
    if not callable(choose := getattr(module, "choose", None)):
        raise UserError(f"{path} must define a function `choose(opportunity)`.")
    return Strategy(partial(_choose, path, choose), bool(getattr(module, "USES_MODEL", True)))


def _choose(path: Path, choose: Callable[[Opportunity], Any], opportunity: Opportunity) -> list[Signal] | Pass:
    try:
        answer = choose(opportunity)
        if isinstance(answer, Iterator | tuple):
            answer = list(answer)
    except (Exception, SystemExit) as error:
        raise _blame(path, error, f" on {opportunity.fixture.title}") from error
    if answer is None or isinstance(answer, str):
        return Pass(answer or "no signal")
    if isinstance(answer, Pass):
        return Pass(str(answer.reason), answer.nearest and _checked(path, answer.nearest, opportunity))
    return [_checked(path, signal, opportunity) for signal in (answer if isinstance(answer, list) else [answer])]


def _checked(path: Path, signal: Any, opportunity: Opportunity) -> Signal:
    """With plain floats, whatever library made its numbers."""
    if fault := _fault(signal, opportunity):
        raise UserError(f"{path}: on {opportunity.fixture.title}, `choose` gave {fault}.")
    chances = {outcome: float(p) for outcome, p in signal.probabilities.items()}
    return Signal(signal.offer, chances, str(signal.reason), None if signal.share is None else float(signal.share))


def _fault(signal: Any, opportunity: Opportunity) -> str:
    if not isinstance(signal, Signal):
        return f"{signal!r:.60}, which is not a Signal"
    offer, chances, outcomes = signal.offer, signal.probabilities, opportunity.market.outcomes
    named = isinstance(offer, Offer) and offer.selection in outcomes and isinstance(offer.side, Side)
    if not (named and offer in opportunity.offers(offer.selection, offer.side)):
        return "an offer that is not from `opportunity.offers`"
    whole = isinstance(chances, dict) and chances.keys() == set(outcomes) and all(map(_is_share, chances.values()))
    if not (whole and min(chances.values()) > 0 and abs(sum(chances.values()) - 1) < 1e-6):
        return f"the probabilities {chances!r:.80}. Each of {', '.join(outcomes)} needs one above 0, summing to 1"
    return "" if signal.share is None or _is_share(signal.share) else f"the share {signal.share!r:.20}, not from 0 to 1"


def _is_share(number: object) -> bool:
    return isinstance(number, Real) and 0 <= float(number) <= 1


def _blame(path: Path, error: BaseException, when: str = "") -> UserError:
    """One line, with the place in the user's file."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line, message = (lines[-1] if lines else None), str(error)
    if isinstance(error, SyntaxError) and not lines:
        line, message = error.lineno, error.msg
    place = f"{path}, line {line}" if line else path
    return UserError(f"{place}: {type(error).__name__}{when}: {' '.join(message.split()):.300}")
