"""A wrong reference makes right prices look like a gift, and no price is an outlier against itself."""

from math import log

from models.events import Forecast, Probabilities
from strategies.controls.control import Limit, Proposal
from strategies.reference import CONSENSUS, SHARP_BOOKS, books_behind, consensus

DEVIATIONS = 3  # of a forecast's own uncertainty. Any nearer, and it may well be the one that is wrong.


def outlying_reference(proposal: Proposal) -> Limit | None:
    """Against the other books, or else the forecast. As a control, it costs nothing on a tick with no signal."""
    opportunity, rules, judged = proposal.opportunity, proposal.rules, proposal.offer.book
    views, reference = opportunity.views, opportunity.reference(judged)
    if reference and reference.source == CONSENSUS:
        speakers = [book for book in views if book != judged and book not in SHARP_BOOKS]
        if len(speakers) > 2:  # enough to outvote an error
            return None
        if len(speakers) == 2:
            views = {book: views[book] for book in speakers}
    else:
        speakers = [book for book in (books_behind(reference.source) if reference else (judged,)) if book in views]
    if not speakers:
        return None
    own, forecast = views.pop(speakers[0]), opportunity.forecast
    if others := list(views.values()):
        agreed = consensus(others)
        gap = _gap(own, agreed) if agreed else min(_gap(own, view) for view in others)
        return Limit(0, "reference too far from the other books") if gap > rules.max_book_gap else None
    if forecast and not forecast.doubt and _contradicts(forecast, own, rules.max_forecast_gap):
        return Limit(0, "reference too far from the forecast")
    return None


def _contradicts(forecast: Forecast, view: Probabilities, most: float) -> bool:
    return any(
        abs(p - view[outcome]) > most
        and abs(log(p * (1 - view[outcome]) / ((1 - p) * view[outcome]))) > DEVIATIONS * forecast.uncertainty
        for outcome, p in forecast.probabilities.items()
    )


def _gap(one: Probabilities, other: Probabilities) -> float:
    return max(abs(p - other[outcome]) for outcome, p in one.items())
