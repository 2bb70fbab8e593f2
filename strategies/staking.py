"""From signals to stakes: Kelly or flat, for all that arrived together, within the risk controls."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import fsum, inf

from msgspec import Struct

from strategies.bankroll import Bankroll
from strategies.controls import CONTROLS, drawdown
from strategies.controls.control import Control, Limit, Proposal, Scope
from strategies.controls.kill_switch import KillSwitch
from strategies.controls.matches import ONE_MARKET
from strategies.joint_kelly import joint_kelly, safe_share
from strategies.kelly import Gamble, Wager, kelly_alone
from strategies.money import round_down, to_minor
from strategies.rules import Rules
from strategies.strategy import Opportunity, Signal

NO_LIMIT = Limit(inf, "")
SHARED = "shared with simultaneous bets"


class Decision(Struct, frozen=True):
    opportunity: Opportunity
    signal: Signal
    stake: int  # 0 for no bet
    wanted: int  # by the staking rule, for this signal alone and before any limit
    reason: str  # for the difference


@dataclass(slots=True, eq=False)
class _Plan:
    """A signal on its way to a stake. Amounts are liabilities."""

    proposal: Proposal
    limits: list[Limit]
    wanted: float
    amount: float
    reason: str = ""

    @property
    def promise(self) -> float:
        """The profit to expect of it alone."""
        return self.proposal.signal.edge * min(self.wanted, self.tightest().most)

    def tightest(self, scope: Scope | None = None) -> Limit:
        limits = [limit for limit in self.limits if scope is None or limit.scope is scope]
        return min(limits, key=lambda limit: limit.most, default=NO_LIMIT)

    def cut(self, limit: Limit) -> None:
        if limit.most < self.amount - 0.5:  # any less is rounding
            self.reason = limit.reason
        self.amount = min(self.amount, limit.most)

    def stake(self, amount: float) -> int:
        """One under the minimum is skipped, never raised."""
        stake = round_down(round_down(amount) / self.proposal.liability(1))
        return stake if stake >= to_minor(self.proposal.rules.min_stake) else 0


def _keep_best_markets(markets: list[list[_Plan]]) -> None:
    """Of a match's markets that arrive together, only the one that promises most is staked on."""
    by_match: dict[str, list[list[_Plan]]] = {}
    for plans in markets:
        if allowed := [plan for plan in plans if not plan.reason]:
            by_match.setdefault(allowed[0].proposal.opportunity.fixture.match_id, []).append(allowed)
    for rivals in by_match.values():
        if len(rivals) > 1:
            rivals.remove(max(rivals, key=lambda plans: max(plan.promise for plan in plans)))
            for plan in chain.from_iterable(rivals):
                plan.amount, plan.reason = 0, ONE_MARKET


class Staker:
    def __init__(self, bankroll: Bankroll, rules: Rules) -> None:
        self.kill_switch = KillSwitch()
        self._bankroll = bankroll
        self._rules = rules
        self._drawdown = drawdown.Drawdown(bankroll, rules)
        self._controls: tuple[Control, ...] = (self.kill_switch, self._drawdown, *CONTROLS)

    def decide(self, keen: Iterable[tuple[Opportunity, Sequence[Signal]]]) -> Iterator[Decision]:
        """Best edge first. Book each bet before taking the next decision, which is checked against it."""
        self._drawdown.catch_up()
        markets = [self._plans(opportunity, signals) for opportunity, signals in keen]
        _keep_best_markets(markets)
        if together := [own for plans in markets if (own := list(filter(self._is_for_kelly, plans)))]:
            self._size_together(together)
        booked = False
        for plan in sorted((plan for plans in markets for plan in plans), key=lambda plan: -plan.proposal.signal.edge):
            if booked and plan.stake(plan.amount):
                plan.limits = self._limits(plan.proposal)
            plan.cut(plan.tightest())
            proposal, stake = plan.proposal, plan.stake(plan.amount)
            booked |= stake > 0
            otherwise = drawdown.REASON if self._drawdown.taper < 1 else "" if stake else "stake under the minimum"
            wanted = round_down(plan.wanted / proposal.liability(1))
            yield Decision(proposal.opportunity, proposal.signal, stake, wanted, plan.reason or otherwise)

    @property
    def _base(self) -> int:
        return self._bankroll.capital if self._rules.fixed_bankroll else self._bankroll.total

    @property
    def _kelly_bankroll(self) -> float:
        """Fractional Kelly is full Kelly on a fraction of the money, against which a position counts in full."""
        return max(self._base * self._rules.kelly_fraction * self._drawdown.taper, 1)

    def _plans(self, opportunity: Opportunity, signals: Sequence[Signal]) -> list[_Plan]:
        """Of the signals that win on the same outcomes, those up to the first that the controls allow."""
        plans, allowed = [], set()
        for signal in signals:
            if (wins := tuple(map(signal.offer.wins_on, opportunity.market.outcomes))) not in allowed:
                proposal = Proposal(opportunity, signal, self._bankroll, self._base)
                wanted = self._wanted(proposal)
                plans.append(plan := _Plan(proposal, self._limits(proposal), wanted, wanted))
                if plan.stake(plan.tightest().most):
                    allowed.add(wins)
                else:
                    plan.amount, plan.reason = 0, plan.tightest().reason
        return plans

    def _limits(self, proposal: Proposal) -> list[Limit]:
        return [limit for control in self._controls if (limit := control(proposal))]

    def _wanted(self, proposal: Proposal) -> float:
        rules, share = self._rules, proposal.signal.share
        if share is None and rules.staking == "kelly":
            gamble = self._gamble([proposal], [inf])
            return kelly_alone(gamble, gamble.wagers[0]) * self._kelly_bankroll
        full = proposal.base * self._drawdown.taper * (rules.flat_stake if share is None else share * rules.max_bet)
        return max(full - sum(bet.risked for bet in proposal.alike()), 0)

    def _is_for_kelly(self, plan: _Plan) -> bool:
        return self._rules.staking == "kelly" and plan.proposal.signal.share is None and not plan.reason

    def _gamble(self, proposals: Sequence[Proposal], limits: Sequence[float]) -> Gamble:
        """Signals can differ a little in their probabilities, as each leaves its own book out of the consensus."""
        opportunity, money = proposals[0].opportunity, self._kelly_bankroll
        outcomes, beliefs = opportunity.market.outcomes, [proposal.signal.probabilities for proposal in proposals]
        held = [0.0] * len(outcomes)
        if self._bankroll.on_match(opportunity.fixture.match_id):
            position = self._bankroll.position(opportunity.fixture, opportunity.market, self._rules.terms_at)
            held = [position[outcome] / money for outcome in outcomes]
        wagers = [
            Wager([offer.net_odds - 1 if offer.wins_on(outcome) else -1.0 for outcome in outcomes], most / money)
            for offer, most in zip([proposal.offer for proposal in proposals], limits, strict=True)
        ]
        return Gamble([fsum([belief[won] for belief in beliefs]) / len(beliefs) for won in outcomes], held, wagers)

    def _size_together(self, markets: list[list[_Plan]]) -> None:
        while plans := self._share(markets):
            # A tight budget can spread so thin that stakes fall under the minimum. Then fewer bets get more each.
            thin = [
                plan for plan in plans if plan.amount > 0.5 and plan.stake(plan.wanted) and not plan.stake(plan.amount)
            ]
            if len(thin) < 2:
                break
            dropped = set(sorted(thin, key=lambda plan: plan.amount)[: len(thin) // 2])
            markets = [kept for own in markets if (kept := [plan for plan in own if plan not in dropped])]
        # In proportion, so that a cut leaves a hedged position hedged.
        on_match = Counter[str]()
        for plan in plans:
            on_match[plan.proposal.opportunity.fixture.match_id] += round(plan.amount)
        for plan in plans:
            room, asked = plan.tightest(Scope.MATCH), on_match[plan.proposal.opportunity.fixture.match_id]
            if asked > room.most:
                plan.cut(Limit(room.most * (round(plan.amount) / asked), room.reason))

    def _share(self, markets: list[list[_Plan]]) -> list[_Plan]:
        """Sets each plan's amount by joint Kelly."""
        plans, rules, money = [plan for own in markets for plan in own], self._rules, self._kelly_bankroll
        gambles = [
            self._gamble([plan.proposal for plan in own], [plan.tightest(Scope.BET).most for plan in own])
            for own in markets
        ]
        budget = plans[0].tightest(Scope.ALL)
        shares = joint_kelly(gambles, budget.most / money)
        crowded = budget.reason if sum(shares) * money > 0.99 * budget.most else SHARED
        safe = safe_share(gambles, shares, money / max(self._base, 1), rules.fall, rules.fall_chance)
        for plan, share in zip(plans, shares, strict=True):
            own, amount = plan.tightest(Scope.BET), share * money
            plan.amount, plan.reason = max(plan.wanted, amount), ""  # a hedge can be worth more together than alone
            plan.cut(Limit(amount, own.reason if amount > own.most - 0.5 else crowded))
            plan.cut(Limit(amount * safe, "chance of a fall too high"))
        return plans
