"""One sport's imported files as they stand now: results for the bets held, then prices for the matches to come."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pandas as pd
from msgspec import structs

from bot.core.scorer import Scorer
from bot.events import ModelSwap, Snapshot, at
from bot.feeds.playback import Feed
from bot.forecasting.snapshots import Snapshots
from bot.forecasting.trained import fetch_model, model_path
from bot.forecasting.walk_forward import WalkForward
from bot.history.closing import boards
from bot.history.teams.divisions import from_code
from bot.history.teams.timing import MOST_MOVED, is_called_off
from models.errors import UserError
from models.events import Event, Result, Status
from models.history import History
from models.sport import Sport
from models.teams.events import ZONES
from strategies.bets import Bet
from strategies.catalogue import find_strategy
from strategies.events import Authority, Intent
from strategies.quotes import Coupon, Quotes
from strategies.rules import Rules
from strategies.settlement import on_result


def upcoming(history: History, now: datetime) -> pd.DataFrame:
    """The priced fixtures that surely have not started."""
    fixtures = history.fixtures
    if fixtures.empty:
        return fixtures
    return fixtures[(fixtures["earliest_start"] > now) & fixtures["match_id"].isin(history.fixture_prices["match_id"])]


class FixturesFeed:
    """Everything happens at `now`. `bets` are the ledger's, and `say` tells the user what the files lack."""

    def __init__(
        self,
        home: Path,
        sport: Sport,
        history: History,
        rules: Rules,
        bets: Sequence[Bet],
        now: datetime,
        say: Callable[[str], None],
    ) -> None:
        self.sports: tuple[str, ...] = (sport.name,)
        self.start = self.end = now
        self._home, self._sport, self._history, self._rules, self._say = home, sport, history, rules, say
        self._bets = [bet for bet in bets if bet.intent.sport == sport.name]
        self.listed = upcoming(history, now)
        # The file's price has not moved since, so a second look would only add to the same bet.
        held = {bet.intent.match_id for bet in self._bets}
        self.offered = self.listed[~self.listed["match_id"].isin(held)] if len(self.listed) else self.listed

    async def events(self, since: datetime, awaited: Set[str]) -> Feed:
        for event in self._news():
            yield structs.replace(event, known_at=since)
        if self.offered.empty:
            return
        if find_strategy(self._rules.strategy).uses_model:
            # Results that came after the prices were taken would be an edge that no bookmaker leaves open.
            priced_at = min(self.offered["opens_at"].max().to_pydatetime(), since)
            if model := await self._model(priced_at):
                state = Snapshots(self._home, self._sport).before(self._history, priced_at)
                yield Snapshot(**at(since), sport=self._sport.name, state=state.save())
                yield structs.replace(model, known_at=since)
        for fixture in self._sport.fixtures(self._history, self.offered):
            yield structs.replace(fixture, **at(since))
        prices = self._history.fixture_prices
        starts = prices["match_id"].map(self.offered.set_index("match_id")["starts_at"])
        on_offer = prices[prices["at"] < starts].drop_duplicates(["match_id", "market", "book"], keep="last")
        yield Coupon(**at(since), quotes=tuple(self._quotes(on_offer.assign(at=since))))

    def stopped(self, scorer: Scorer, reached: datetime) -> None:
        """The next run follows another import, after which no saved state holds."""

    async def _model(self, priced_at: datetime) -> ModelSwap | None:
        """The one that a backtest would use, unless the one from `fairline train` has seen as many matches."""
        known = self._history.matches["known_at"]
        if known.empty or not self._sport.can_fit(self._history, priced_at):
            self._say(f"There is too little {self._sport.name} history for a model, so only prices are used.")
            return None
        walk = WalkForward(self._home, self._sport, self._history, priced_at, priced_at)
        with suppress(UserError):
            trained, _ = fetch_model(model_path(self._home, self._sport.name))
            self._sport.load_model(trained.model)
            if (known < walk.cutoffs[0]).sum() <= (known < trained.happened_at).sum() <= (known < priced_at).sum():
                return trained
        async with walk.in_background(self._say) as models:
            return await anext(models)

    def _news(self) -> Iterator[Event]:
        """For each match with a bet: its start as last listed, its closing prices and its result."""
        by_match: dict[str, list[Bet]] = {}
        for bet in self._bets:
            by_match.setdefault(bet.intent.match_id, []).append(bet)
        played = self._history.matches[self._history.matches["match_id"].isin(by_match)]
        results = {result.match_id: result for result in self._sport.results(played)}
        for match_id, bets in by_match.items():
            if any(bet.reserved for bet in bets):
                yield from self._follow(bets[0].intent)
            elif match_id in results:
                yield from self._correction(bets, results[match_id])

    def _follow(self, intent: Intent) -> Iterator[Event]:
        history, own = self._history, {"match_id": intent.match_id}
        played = self._find(history.matches, intent)
        listed = played if len(played) else self._find(history.fixtures, intent)
        for fixture in self._sport.fixtures(history, listed) if len(listed) else ():
            yield structs.replace(fixture, **own)
        if len(played):
            prices = history.prices[history.prices["match_id"] == played["match_id"].iloc[0]]
            for quotes in self._quotes(prices[prices["at"] == played["starts_at"].iloc[0]]):
                yield structs.replace(quotes, **own)
            yield structs.replace(next(self._sport.results(played)), **own)
        elif listed.empty and self._is_called_off(intent):
            yield Result(
                **at(self.start),
                match_id=intent.match_id,
                sport=intent.sport,
                a=intent.a,
                b=intent.b,
                status=Status.ABANDONED,
                winners={},
            )

    def _find(self, table: pd.DataFrame, intent: Intent) -> pd.DataFrame:
        """By id, or by teams and day if the fixture left the files for a while and came back under another."""
        if table.empty:
            return table
        found = table[table["match_id"] == intent.match_id]
        if len(found) or intent.sport not in MOST_MOVED:
            return found
        near = (table["day"] - _day(intent)).abs() <= MOST_MOVED[intent.sport]
        return table[near & (table["a"] == intent.a) & (table["b"] == intent.b)][:1]

    def _is_called_off(self, intent: Intent) -> bool:
        if intent.sport not in MOST_MOVED:
            return False
        matches, division = self._history.matches, from_code(intent.league).division
        results = matches[(matches["league"] == intent.league) | (matches["division"] == division)]
        fixture = pd.DataFrame({"division": [division], "day": [_day(intent)]})
        return bool(is_called_off(intent.sport, fixture, results.assign(division=division))[0])

    def _correction(self, bets: list[Bet], result: Result) -> Iterator[Result]:
        """A later download may give another score."""
        by_result = [(bet, bet.settlement) for bet in bets if bet.settlement and bet.settlement.by is Authority.RESULT]
        result = structs.replace(result, revision=max((last.revision for _, last in by_result), default=0) + 1)
        rulings = ((on_result(bet, result, self._rules.terms_at(bet.intent.book)), last) for bet, last in by_result)
        if any(ruling and ruling.verdict != last.verdict for ruling, last in rulings):
            yield result

    def _quotes(self, prices: pd.DataFrame) -> Iterator[Quotes]:
        market = self._sport.market
        for match_id, moment, board in boards(prices, market):
            yield Quotes(
                **at(moment), source="files", match_id=match_id, market=market.name, books=board, standing=True
            )


def _day(intent: Intent) -> pd.Timestamp:
    return pd.Timestamp(intent.starts_at).tz_convert(ZONES[intent.sport]).tz_localize(None).floor("D")
