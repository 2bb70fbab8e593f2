"""From a signal to a stake: fractional Kelly, cut down by the risk controls."""

from collections.abc import Iterable

from strategies.controls.control import Control, Limit, Proposal
from strategies.kelly import kelly
from strategies.money import round_down, to_minor


def stake_for(proposal: Proposal, controls: Iterable[Control]) -> int | str:
    """The stake, or the reason for none. A stake under the minimum is skipped, never raised."""
    signal, rules = proposal.signal, proposal.rules
    wanted = proposal.base * rules.kelly_fraction * kelly(signal.p, signal.offer.net_odds)
    limits = [limit for control in controls if (limit := control(proposal))]
    tightest = min([*limits, Limit(wanted, "stake under the minimum")], key=lambda limit: limit.most)
    stake = round_down(tightest.most)
    return stake if stake >= to_minor(rules.min_stake) else tightest.reason
