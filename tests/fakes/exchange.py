"""A venue in memory, whose every step a test can choose."""

import asyncio

from msgspec import structs

from bot.venues.exchange import Account
from bot.venues.orders import Cleared, Report, reference


class ScriptedExchange:
    """`reply` is what becomes of an order: "matched", "resting", "refused", "reply lost", "request lost", "hangs"."""

    book, patience = "betfair", 20.0

    def __init__(self, **account):
        self.reply = "matched"
        self.sent, self.orders, self.cleared = [], {}, {}
        self.account = Account(**{"currency": "GBP", "available": 1000_00} | account)
        self.timeouts = self.readings = 0
        self.readable, self.streaming = asyncio.Event(), asyncio.Event()
        self.readable.set()
        self.streaming.set()
        self.stream = asyncio.Queue()

    def report(self, matched, odds=2.1, done=False, stream=True, **more):
        """On the last order."""
        report = Report(reference=reference(self.sent[-1]), matched=matched, odds=odds, done=done, **more)
        self.orders[report.reference] = report
        if stream:
            self.stream.put_nowait(report)
        return report

    def clear(self, verdict, winnings, commission=0):
        own = reference(self.sent[-1])
        self.cleared[own] = Cleared(reference=own, verdict=verdict, winnings=winnings, commission=commission)
        self.stream.put_nowait(None)

    async def place(self, intent):
        self.sent.append(intent)
        if self.reply == "refused":
            return Report(reference=reference(intent), matched=0, done=True, note="INSUFFICIENT_FUNDS")
        if self.reply != "request lost":
            resting = self.reply == "resting"
            report = self.report(0 if resting else intent.stake, intent.odds, not resting, stream=False)
        if self.reply == "hangs":
            await asyncio.Future()
        if self.reply.endswith("lost"):
            raise ConnectionResetError
        return report

    async def cancel(self, intent):
        self.orders[reference(intent)] = structs.replace(self.orders[reference(intent)], done=True)

    async def reports(self):
        await self.streaming.wait()
        yield None
        while not isinstance(news := await self.stream.get(), Exception):
            yield news
        raise news

    async def reconcile(self, intents):
        if intents:
            self.readings += 1
            if self.timeouts:
                self.timeouts -= 1
                raise TimeoutError
            await self.readable.wait()
        asked = list(map(reference, intents))
        reports, cleared = ([own[key] for key in asked if key in own] for own in (self.orders, self.cleared))
        funds = self.account.available + sum(own.winnings - own.commission for own in self.cleared.values())
        return structs.replace(self.account, available=funds, reports=reports, cleared=cleared)
