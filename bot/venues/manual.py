"""For books with no API: the user places each bet, and says what came of it."""

from math import ceil, floor

from bot.venues.recorded import RecordedVenue
from strategies.events import Intent, Side
from strategies.rules import Rules


class ManualVenue(RecordedVenue):
    """It never reports. Until the user does, a suggestion may have been placed, so its stake stays reserved."""


def worst_odds(intent: Intent, rules: Rules) -> float:
    """The lowest price, or in a lay the highest, that still has `min_edge`. Never better than the one that was seen."""
    kept = 1 - rules.terms_at(intent.book).commission
    gain = (1 + rules.min_edge) / (intent.p if intent.side is Side.BACK else 1 - intent.p) - 1  # per unit risked
    if intent.side is Side.BACK:
        return min(max(ceil(100 * (1 + gain / kept) - 1e-9) / 100, rules.min_odds), intent.odds)
    return max(min(floor(100 * (1 + kept / gain) + 1e-9) / 100, rules.max_odds), intent.odds)
