"""The settings of several backtests that differ in a strategy or a setting."""

from collections.abc import Sequence
from itertools import product
from math import prod

from msgspec import structs

from bot.config import Config, with_options
from bot.settings import tidied
from models.errors import UserError
from strategies.books import BOOKS, Terms, book_name

MOST_RUNS = 24
SPELLINGS = {"reference": "references", "book": "books", "kelly": "kelly_fraction"}


def with_commission(config: Config, typed: str) -> Config:
    """`0.02` is for every book, and `betfair=0.02` for one."""
    book, _, rate = typed.rpartition("=")
    rules = config.betting
    books = [book_name(book)] if book else [*BOOKS, *rules.terms]
    terms = {own: structs.asdict(rules.terms_at(own)) for own in (*rules.terms, *books)}
    charge = tidied({"commission": rate.strip()}, Terms)
    return with_options(config, terms=terms | {own: terms[own] | charge for own in books})


def variants(config: Config, choices: Sequence[str]) -> dict[str, Config]:
    """Every combination of the choices, by name. A choice is `S,S` for strategies, or `setting=value,value`."""
    axes: dict[str, list[str]] = {}
    for choice in choices:
        name, _, values = choice.partition("=") if "=" in choice else ("strategy", "", choice)
        name = name.strip().casefold().replace("-", "_")
        axes.setdefault(SPELLINGS.get(name, name), []).extend(filter(None, map(str.strip, values.split(","))))
    if list(axes) == ["strategy"] and len(set(axes["strategy"])) == 1:
        axes["strategy"].insert(0, config.betting.strategy)
    axes = {name: list(dict.fromkeys(values)) for name, values in axes.items()}
    if not 2 <= prod(map(len, axes.values())) <= MOST_RUNS:
        raise UserError(f"--compare takes from 2 to {MOST_RUNS} runs, such as value,price-only or min_edge=0.02,0.04.")
    runs = {}
    for picked in product(*axes.values()):
        own, labels = config, []
        for name, value in zip(axes, picked, strict=True):
            own = _with(own, name, value)
            labels.append(value if name == "strategy" else f"{name}={value}")
        runs[" ".join(labels)] = own
    return runs


def _with(config: Config, name: str, value: str) -> Config:
    if name == "commission":
        return with_commission(config, value)
    settings = structs.asdict(config.betting) | structs.asdict(config.paper) | {"bankroll": config.bankroll}
    del settings["terms"]
    if name not in settings:
        raise UserError(f"There is no setting {name!r} to compare. Choose from: {', '.join(settings)}, commission.")
    return with_options(config, **{name: value.split("+") if isinstance(settings[name], tuple) else value})
