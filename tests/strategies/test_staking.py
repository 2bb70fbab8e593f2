import pytest

from bot.events import at
from strategies.bankroll import Bankroll
from strategies.controls import usual_controls
from strategies.controls.control import Proposal
from strategies.events import Settlement, Side, Verdict
from strategies.kelly import net_odds
from strategies.staking import stake_for
from strategies.strategy import Offer, Signal
from tests.builders import NO_CAPS, bet, deposit, hour, intent, settings


def stake(p=0.55, price=2.0, commission=0.0, bankroll=None, when=2, controls=None, **options):
    signal = Signal(Offer("unibet", "a", price, net_odds(price, commission)), p, "a test")
    rules = settings(**NO_CAPS | options).betting
    proposal = Proposal(hour(when), "m", signal, None, bankroll or Bankroll([deposit()]), rules)
    return stake_for(proposal, controls or usual_controls())


def settled(winnings, ref="old/1", when=1):
    verdict = Verdict.WON if winnings > 0 else Verdict.LOST
    return *bet(abs(winnings), ref=ref), Settlement(**at(hour(when)), ref=ref, verdict=verdict, winnings=winnings)


def test_kelly_stakes_on_the_odds_after_commission():
    assert stake() == 25_00
    assert stake(commission=0.05) == 19_07
    assert stake(p=0.51, commission=0.05) == "stake under the minimum"
    assert stake(kelly_fraction=1) == 100_00


@pytest.mark.parametrize(("share", "expected"), [(0.0169, 16_90), (0.00953, 9_53), (0.009539, 9_53)])
def test_stakes_are_rounded_down_but_lose_no_penny_to_binary_fractions(share, expected):
    assert stake(max_bet=share) == expected


def test_a_stake_under_the_minimum_is_skipped_not_raised():
    assert stake(p=0.5028, min_stake=1.4) == 1_40
    assert stake(p=0.5028, min_stake=2) == "stake under the minimum"


def test_long_odds_are_refused():
    assert stake(p=0.2, price=10.5) == "odds too long"


@pytest.mark.parametrize("cap", [{"max_match": 0.06}, {"max_day": 0.06}, {"bankroll": 60_00}])
def test_a_lay_counts_its_liability_against_every_cap(cap):
    bankroll = Bankroll([deposit(cap.get("bankroll", 1000_00)), intent(10_00, 6.0, side=Side.LAY)])
    assert bankroll.total - bankroll.cash == 50_00
    assert stake(p=0.9, kelly_fraction=1, **cap | {"bankroll": bankroll}) == 10_00


def test_the_daily_limit_starts_again_at_local_midnight():
    events = [deposit(), intent(60_00, ref="old/1", when=22.5)]
    in_utc, in_london = Bankroll(events), Bankroll(events, settings(timezone="Europe/London").zone)
    assert stake(bankroll=in_utc, when=23.5, max_day=0.06) == "limit per day reached"
    assert stake(bankroll=in_london, when=23.5, max_day=0.06) == 25_00


def test_a_deep_fall_halts_betting_until_it_has_cooled_off():
    bankroll = Bankroll([deposit(), *settled(-400_00)])
    assert stake(bankroll=bankroll, when=14 * 24) == "drawdown halt"
    assert stake(bankroll=bankroll, when=14 * 24 + 1) == 15_00
    assert stake(bankroll=bankroll, fixed_bankroll=True) == 25_00


def test_bets_that_settle_together_cause_no_halt_between_them():
    bankroll, controls = Bankroll([deposit(), *settled(-400_00)]), usual_controls()
    assert stake(bankroll=bankroll, controls=controls) == "drawdown halt"
    for event in settled(400_00, ref="other/1"):
        bankroll.book(event)
    assert stake(bankroll=bankroll, controls=controls) == 25_00
