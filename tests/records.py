"""Ledgers written straight from money events, and a seeded muddle of them."""

import random
from datetime import timedelta

from bot.events import Entry, at
from bot.ledger.ledger import find_ledger, open_ledger
from strategies.bankroll import Bankroll
from strategies.bets import Bet
from strategies.events import Deposit, Fill, Settlement, Side, Verdict
from strategies.money import commission_on
from tests.builders import START, intent


async def write_ledger(home, events):
    """Adds to any that is there. Gives the whole bankroll."""
    home.mkdir(exist_ok=True)
    async with open_ledger(find_ledger(home), "GBP") as ledger:
        bankroll = Bankroll(await ledger.events())
        for event in events:
            if (postings := bankroll.book(event)) is not None:
                ledger.record(Entry(**at(event.known_at), cause=event, postings=postings))
        await ledger.commit(event.known_at)
    return bankroll


def muddle(seed, start=START, count=150):
    """Bets, part fills, amendments, corrections, voids, deposits and withdrawals, over about five days."""
    chance, bets, moment = random.Random(seed), {}, start
    yield Deposit(**at(moment), ref="opening", amount=5000_00)
    for number in range(count):
        moment += timedelta(minutes=chance.choice([0, 15, 30, 45, 150]))
        kind, new = chance.random(), []
        if kind < 0.06:
            yield Deposit(**at(moment), ref=f"cash{number}", amount=chance.randint(-300_00, 300_00))
        elif kind < 0.4 or not bets:
            choices = {"sport": ["atp", "soccer"], "league": ["E0", "D1", "SIM"], "side": list(Side)}
            choices |= {"book": ["unibet", "betfair"], "strategy": ["value", "mine"]}
            labels = {name: chance.choice(own) for name, own in choices.items()}
            order = intent(chance.randint(1_00, 40_00), chance.uniform(1.2, 6), f"{number}/1", **labels | at(moment))
            bets[order.ref] = Bet(order)
            yield order
            matched = chance.choice([order.stake] * 4 + [order.stake // 3, 0])
            new = [Fill(**at(moment), ref=order.ref, matched=matched, odds=order.odds, done=chance.random() < 0.9)]
        else:
            bet = chance.choice(list(bets.values())[-15:])
            if kind < 0.5:
                stake = chance.choice([0, chance.randint(1_00, 40_00)])
                new = [Fill(**at(moment), ref=bet.intent.ref, matched=stake, odds=bet.odds, revision=number)]
                bet = bet.after(*new)
            verdict = chance.choice([Verdict.WON, Verdict.LOST, *Verdict]) if bet.stake else Verdict.VOID
            amounts = {"won": bet.winnings(True), "lost": bet.winnings(False), "cashed": bet.stake // 7}
            facts = {"ref": bet.intent.ref, "verdict": verdict, "winnings": amounts.get(verdict, 0), "revision": number}
            paid, close = commission_on(facts["winnings"], 0.05), chance.choice([None, chance.uniform(0.2, 0.8)])
            new.append(Settlement(**at(moment), **facts, commission=paid, close_p=close))
        for event in new:
            bets[event.ref] = bets[event.ref].after(event) or bets[event.ref]
            yield event
