"""`fairline picks`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Json, StrategyName, listed
from bot.cli.terminal import err, out, show_json, show_table
from bot.home import find_home

if TYPE_CHECKING:
    from bot.config import Config
    from bot.core.wiring import Core
    from bot.ledger.statement import Statement


def command(
    sport: Annotated[str | None, typer.Option(metavar="S,S", help="By default, all that are set up.")] = None,
    fixtures: Annotated[bool, typer.Option("--fixtures", help="Use imported fixtures, not the feeds.")] = False,
    strategy: StrategyName = None,
    as_json: Json = False,
) -> None:
    """Fetch prices once, and print the bets to place yourself. They are kept in the manual ledger."""
    import asyncio

    from bot.clock import WallClock
    from bot.config import load_config, with_options
    from bot.modes.profiles import for_trading
    from models.errors import UserError

    home, began = find_home(), WallClock().now()
    if load_config(home, as_written=True).mode == "live":  # the manual ledger would not know the bot's own bets
        raise UserError("This home bets by itself, and picks would repeat its bets. Use another FAIRLINE_HOME.")
    config = for_trading(with_options(load_config(home), strategy=strategy, mode="manual"))
    fetch = _from_feeds if config.has_feeds and not fixtures else _from_files
    _show(asyncio.run(fetch(home, config, listed((sport or "").casefold()), began)), config, began, as_json)


async def _from_feeds(home: Path, config: "Config", sports: tuple[str, ...], now: datetime) -> "Statement":
    from bot.modes.live import LiveRun
    from bot.modes.sources import chosen_sports, connected
    from models.errors import UserError

    async with connected(home, config, chosen_sports(home, config, sports), once=True) as sources:
        record = await LiveRun(home, config, sources, watch=_log_faults).trade()
    if not any(health.heard_at for health in sources.health.values()):
        raise UserError("No feed answered, so there are no prices to pick from. `fairline doctor` says what to fix.")
    return record


async def _from_files(home: Path, config: "Config", sports: tuple[str, ...], now: datetime) -> "Statement":
    from bot.history import store
    from bot.modes.plans import Plan
    from bot.modes.weekend import trade_fixtures
    from models.errors import UserError

    if not store.sports(home):
        raise UserError("There are no prices to pick from. Import a fixtures file, or add a feed with `fairline init`.")
    plan = Plan(sports or config.sports, fixtures=True)
    return (await trade_fixtures(home, config, plan, now, _log_faults, err.print))[0]


def _log_faults(core: "Core") -> None:
    from bot.events import Fault

    core.bus.subscribe(Fault, lambda fault: err.print(fault.message, style="yellow"))


def _show(record: "Statement", config: "Config", began: datetime, as_json: bool) -> None:
    from bot.control.bets import slip_of
    from bot.control.reply import counted
    from bot.venues.manual import worst_odds

    waiting = [(number, bet) for number, bet in enumerate(record.bankroll.bets.values(), 1) if bet.pending]
    new = [(number, bet) for number, bet in waiting if bet.intent.known_at >= began]
    picks = [(slip_of(number, bet, config), worst_odds(bet.intent, config.betting)) for number, bet in new]
    picks.sort(key=lambda pick: pick[0].starts_at)
    if as_json:
        from msgspec import structs

        return show_json([structs.asdict(slip) | {"worst_odds": worst} for slip, worst in picks])
    rows = [
        (
            slip.number,
            f"{slip.pick}\n{slip.match}",
            f"{slip.book}\n{slip.starts_at.astimezone(config.zone):%a %d %b %H:%M}",
            f"{slip.price}\n{slip.worst_price}",
            f"{slip.stake:,.2f}",
            f"{slip.edge or 0:.1%}",
        )
        for slip, _ in picks
    ]
    if rows:
        columns = ("#", "Pick\nMatch", "Book\nStart", "Odds\nWorst", "Stake", "Edge")
        show_table(f"Picks, in {config.currency}. Take no price beyond the worst", columns, rows, labels=3)
        out.print(f"Then say what you got: fairline bets confirm {rows[0][0]} [--stake S] [--odds O], or decline it.")
    else:
        out.print("There is no new pick. `fairline why NAME` says why a match has none.")
    if earlier := len(waiting) - len(new):
        out.print(f"Still to confirm or decline: {counted(earlier, 'earlier pick')}, in `fairline bets --open`.")
    return None
