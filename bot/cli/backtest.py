"""`fairline backtest`."""

from typing import Annotated

import typer

from bot.cli.options import BetsCsv, First, Json, Last, Leagues, SportName, StrategyName, listed
from bot.cli.results import show_summary
from bot.cli.terminal import progress, show_json
from bot.home import find_home


def command(
    sport: SportName,
    first: First,
    last: Last,
    strategy: StrategyName = None,
    leagues: Leagues = None,
    bankroll: Annotated[float | None, typer.Option(metavar="N", help="The opening bankroll.")] = None,
    fixed: Annotated[bool, typer.Option("--fixed-bankroll", help="No compounding and no drawdown halt.")] = False,
    slippage: Annotated[float | None, typer.Option(metavar="FRACTION", help="The share of the odds lost.")] = None,
    books: Annotated[str | None, typer.Option(metavar="B,B", help="Bet only at these, such as B365,PS.")] = None,
    reference: Annotated[str | None, typer.Option(metavar="SOURCE", help="pinnacle, consensus or a book.")] = None,
    csv: BetsCsv = None,
    as_json: Json = False,
) -> None:
    """Replay imported history through the bot, with models fitted on earlier matches only."""
    import asyncio

    from bot.config import load_config, with_options
    from bot.feeds.history import HistoryPlayback
    from bot.forecasting.recipes import sport_at_home
    from bot.history import store
    from bot.modes.backtest import backtest
    from bot.period import Period
    from bot.reports.csv_files import write_bets
    from bot.reports.summary import summarise

    home, period = find_home(), Period(first, last, listed(leagues))
    config = with_options(
        load_config(home),
        strategy=strategy,
        bankroll=bankroll,
        fixed_bankroll=fixed or None,
        slippage=slippage,
        books=listed(books) or None,
        references=listed(reference) or None,
    )
    with progress() as step:
        chosen = sport_at_home(home, sport, first)
        playback = HistoryPlayback(home, chosen, store.load(home, sport), period, config.betting, step)
        step("Replaying history")
        record = asyncio.run(backtest(config, playback))
    if csv:
        write_bets(csv, record.bets)
    if as_json:
        return show_json(summarise(record))
    terms = f"{config.betting.strategy} strategy, {config.paper.slippage:.1%} slippage"
    return show_summary(f"Backtest: {sport}, {first} to {last}, {terms}", summarise(record))
