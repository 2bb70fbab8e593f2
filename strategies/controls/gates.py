"""Markets whose prices do not mean what they seem to."""

from strategies.strategy import Opportunity


def in_play(opportunity: Opportunity) -> str | None:
    return "in play" if opportunity.in_play else None


def stale_market(opportunity: Opportunity) -> str | None:
    for quotes in opportunity.open.values():
        if not quotes.is_stale(opportunity.at, opportunity.rules.max_age_seconds):
            return None
    return "stale price" if opportunity.open else None


def ambiguous_match(opportunity: Opportunity) -> str | None:
    """Another match's prices would look like a large edge."""
    return "ambiguous match" if opportunity.doubt else None
