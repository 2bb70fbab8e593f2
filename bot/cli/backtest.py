"""`fairline backtest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import (
    BetsCsv,
    Cluster,
    First,
    Json,
    Last,
    Leagues,
    Plot,
    SportName,
    StrategyName,
    WorkerCount,
    listed,
)
from bot.cli.results import show_breakdowns, show_comparison, show_summary
from bot.cli.terminal import progress, show_json
from bot.home import find_home, replacing
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from bot.ledger.statement import Statement
    from bot.period import Period
    from bot.workers import Workers


def command(
    sport: SportName,
    first: First,
    last: Last,
    strategy: StrategyName = None,
    leagues: Leagues = None,
    bankroll: Annotated[str | None, typer.Option(metavar="N", help="The opening bankroll.")] = None,
    fixed: Annotated[bool, typer.Option("--fixed-bankroll", help="No compounding and no drawdown halt.")] = False,
    books: Annotated[str | None, typer.Option(metavar="B,B", help="Bet only at these, such as B365,PS.")] = None,
    reference: Annotated[str | None, typer.Option(metavar="SOURCE", help="pinnacle, consensus or a book.")] = None,
    slippage: Annotated[str | None, typer.Option(metavar="FRACTION", help="The odds lost, as 0.01 or 1%.")] = None,
    max_stake: Annotated[str | None, typer.Option(metavar="N", help="The most that a book takes on a bet.")] = None,
    commission: Annotated[
        str | None, typer.Option(metavar="FRACTION", help="On net winnings at every book, or at some: betfair=0.02.")
    ] = None,
    delay: Annotated[
        str | None, typer.Option("--bet-delay", metavar="SECONDS", help="Until an order arrives. No effect on files.")
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="CHOICES", help="Strategies, as value,price-only, or a setting, as min_edge=0.02,0.04."),
    ] = None,
    csv: BetsCsv = None,
    plot: Plot = None,
    count: WorkerCount = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Replay imported history through the bot, with models fitted on earlier matches only."""
    from bot.config import load_config, with_options
    from bot.modes.comparison import variants, with_commission
    from bot.period import Period
    from bot.reports.csv_files import write_bets
    from bot.workers import Workers

    if compare and csv:
        raise UserError("--csv holds the bets of one run, so it does not go with --compare.")
    home, period, workers = find_home(), Period(first, last, listed(leagues)), Workers(cluster, count)
    config = with_options(
        load_config(home),
        strategy=strategy,
        bankroll=bankroll,
        fixed_bankroll=fixed or None,
        slippage=slippage,
        max_stake=max_stake,
        bet_delay_seconds=delay,
        books=listed(books) or None,
        references=listed(reference) or None,
    )
    rates = listed(commission)
    if sum("=" not in rate for rate in rates) > 1:  # 0,5% would be 0 and then 5%
        raise UserError("--commission takes one rate, as 0.02 or 2%, or one for each book, as betfair=2%,smarkets=1%.")
    for rate in rates:
        config = with_commission(config, rate)
    runs = variants(config, compare) if compare else {config.betting.strategy: config}
    records = _play(home, sport, period, runs, workers)
    title = f"Backtest: {sport}, {first} to {last}"
    if not compare:
        title += f", {config.betting.strategy}, {config.paper.slippage:.1%} slippage"
    if csv:
        write_bets(csv, records[config.betting.strategy].bets)
    if plot:
        from bot.reports.money_plot import plot_runs

        plot_runs(records, title, plot)
    _show(title, records, as_json)


def _play(
    home: Path, sport: str, period: "Period", runs: dict[str, "Config"], workers: "Workers"
) -> dict[str, "Statement"]:
    """A single run leaves its ledger in the home, for `why`, `bets` and `simulate`."""
    import asyncio

    from bot.feeds.history import HistoryPlayback
    from bot.forecasting.recipes import sport_at_home
    from bot.history import store
    from bot.ledger.ledger import ledger_path
    from bot.modes.backtest import backtest
    from bot.modes.sweep import sweep

    with progress() as step:
        chosen, history = sport_at_home(home, sport, period.first), store.load(home, sport)
        if len(runs) > 1:
            return sweep(home, chosen, history, period, runs, step, workers)
        [(name, config)] = runs.items()
        playback = HistoryPlayback(home, chosen, history, period, config.betting, step, workers)
        step(f"Replaying history: {name}")
        follow = step.through(playback.start, playback.end, name)
        with replacing(ledger_path(home, "backtest")) as draft:
            return {name: asyncio.run(backtest(config, playback, keep=draft, follow=follow))}


def _show(title: str, records: dict[str, "Statement"], as_json: bool) -> None:
    from msgspec import structs

    from bot.reports.summary import breakdowns, summarise

    summaries = {name: summarise(record) for name, record in records.items()}
    if as_json:
        runs = {name: structs.asdict(summaries[name]) | {"breakdowns": breakdowns(records[name])} for name in records}
        show_json({"runs": runs} if len(runs) > 1 else runs.popitem()[1])
    elif len(records) > 1:
        show_comparison(title, summaries)
    else:
        show_breakdowns(breakdowns(*records.values()))
        show_summary(title, *summaries.values())
