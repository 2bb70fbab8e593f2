"""Which of Betfair's markets are ours, and what their books offer."""

from collections.abc import Iterable, Mapping

from bot.betfair.books import Book
from bot.betfair.messages import RunnerDefinition
from models.events import MATCH, Market
from models.teams.events import MONEYLINE, NINETY_MINUTES, REGULATION
from strategies.money import MINOR, round_down
from strategies.quotes import Depth

BETFAIR = "betfair"
DRAW_ID, DRAW_NAMES = 58805, ("the draw", "draw")

SPORTS = {"1": "soccer", "2": "tennis", "7524": "hockey"}  # by event type
MARKETS = {
    ("1", "MATCH_ODDS"): NINETY_MINUTES,
    ("2", "MATCH_ODDS"): MATCH,
    ("7524", "MONEY_LINE"): MONEYLINE,
    ("7524", "RT_MATCH_ODDS"): REGULATION,
}


def sides(
    market: Market, runners: Iterable[RunnerDefinition], event_name: str | None
) -> dict[str, RunnerDefinition] | None:
    """The runner for each outcome, with the home side as `a`. None if they do not fit the market."""
    listed = sorted(runners, key=lambda runner: runner.sort_priority)
    draws = [
        runner for runner in listed if runner.id == DRAW_ID or (runner.name or "").strip().casefold() in DRAW_NAMES
    ]
    teams = [runner for runner in listed if runner not in draws]
    if len(teams) != 2 or not len(listed) == len({runner.id for runner in listed}) == len(market.outcomes):
        return None
    away, at, _ = (event_name or "").partition(" @ ")
    if at and teams[1].name != away:
        teams.reverse()
    return dict(zip(("a", "b", "draw"), teams + draws, strict=False))


def offers(book: Book, selections: Mapping[str, int], rate: float = 1.0) -> tuple[dict[str, float], Depth] | None:
    """The best back prices by outcome and the rest, with sizes at `rate` to the pound.

    None unless the market is open, play has not begun, and every outcome can be backed.
    """
    definition = book.definition
    if not (book.whole and definition and definition.status == "OPEN" and not definition.in_play):
        return None
    backs, lays, back_sizes, lay_sizes, minor = {}, {}, {}, {}, MINOR * rate
    for outcome, selection in selections.items():
        if not ((runner := book.runners.get(selection)) and (offer := runner.back.best())):
            return None
        backs[outcome], back_sizes[outcome] = offer[0], round_down(offer[1] * minor)
        if offer := runner.lay.best():
            lays[outcome], lay_sizes[outcome] = offer[0], round_down(offer[1] * minor)
    return backs, Depth(lays, back_sizes, lay_sizes)
