"""`fairline simulate`."""

from math import isfinite
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.accounts import read
from bot.cli.options import Json, listed, share_option
from bot.cli.terminal import out, progress, show_json, show_table
from bot.home import find_home
from models.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config
    from models.scoring import Floats
    from strategies.ruin import Spread, Wagers

USUAL_FRACTIONS = (0.1, 0.25, 0.5, 1.0)
USUAL_ODDS, USUAL_EDGE, USUAL_REAL = 2.5, 0.04, 0.5
MOST_DRAWS = 200_000_000  # paths x bets x fractions
FEWEST_CLOSES = 100
COLUMNS = ("Kelly", "Worst 5%", "Median", "Best 5%", "Ends down", "Halves", "Ruined")


def command(
    fractions: Annotated[str | None, typer.Option(metavar="F,F", help="Of Kelly. By default, 0.1,0.25,0.5,1.")] = None,
    bets: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Bets in each path.")] = 1000,
    paths: Annotated[int, typer.Option(min=100, max=1_000_000, metavar="N", help="How many paths.")] = 2000,
    ruin: Annotated[float, share_option("What is left of a ruined bankroll.")] = 0.1,
    real: Annotated[float | None, share_option("How much of the edge is real.")] = None,
    capped: Annotated[bool, typer.Option("--capped", help="Keep each stake within max_bet.")] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Draw on the ledger's bets.")] = False,
    odds: Annotated[str | None, typer.Option(metavar="PRICE", help="Imagine bets at this price.")] = None,
    edge: Annotated[float | None, share_option("Imagine bets with this edge.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Another seed gives other luck.")] = 0,
    as_json: Json = False,
) -> None:
    """The spread of bankrolls and the risk of ruin for each Kelly fraction, on bets like the last backtest's."""
    from bot.config import load_config
    from strategies.ruin import simulate

    config = load_config(find_home())
    shares = _fractions(fractions) or sorted({*USUAL_FRACTIONS, config.betting.kelly_fraction})
    if not 0 < ruin <= 0.5 or not 0 <= (real or 0) <= 1:
        raise UserError("--ruin is a share above 0 and up to 0.5, and --real a share from 0 to 1.")
    if paths * bets * len(shares) > MOST_DRAWS:
        raise UserError(f"Paths x bets x fractions can come to {MOST_DRAWS:,} at most.")
    source, wagers = _wagers(config, paper, odds, edge)
    cap = config.betting.max_bet if capped else 1.0
    worlds, truths = [], _truths(wagers, real)
    with progress(quiet=True) as step:
        for number, (name, own) in enumerate(truths.items(), 1):
            step(f"Simulating {number} of {len(truths)}")
            spreads = simulate(wagers, own, shares, bets=bets, paths=paths, ruin=ruin, cap=cap, seed=seed)
            worlds.append((name, wagers.edge(own), spreads))
    if as_json:
        found = [dict(zip(("assumption", "edge", "spreads"), world, strict=True)) for world in worlds]
        return show_json({"source": source, "bets": bets, "paths": paths, "ruin": ruin, "cap": cap, "worlds": found})
    out.print(f"Simulated: {paths:,} paths of {bets:,} bets {source}\n", style="bold")
    for name, gain, spreads in worlds:
        show_table(f"If {name}: {round(gain, 4) + 0:+.1%} a bet", COLUMNS, map(_row, spreads))
    limits = f"within {cap:.0%} of the bankroll" if capped else "with no caps (--capped applies max_bet)"
    return out.print(
        f"Bankrolls are multiples of the opening one, and ruin is a fall to {ruin:.0%} of it.\n"
        f"Stakes follow the edge as estimated, {limits}.\n"
        "That edge overstates the real one: a bet is picked partly for its error.\n"
        "Choose a fraction that you could live with in the lower two tables."
    )


def _fractions(typed: str | None) -> list[float]:
    try:
        shares = sorted({float(text) for text in listed(typed)})
    except ValueError:
        shares = [0]
    if not all(0 < share <= 3 for share in shares):
        raise UserError("--fractions takes numbers above 0 and up to 3, such as 0.25,0.5.")
    return shares


def _wagers(config: "Config", paper: bool, odds: str | None, edge: float | None) -> tuple[str, "Wagers"]:
    from bot.ledger.ledger import ledger_path
    from strategies.odds import read_odds, show_odds
    from strategies.ruin import Wagers

    home, imagined = find_home(), odds is not None or edge is not None
    if paper and imagined:
        raise UserError("--paper draws on real bets, so it takes no --odds or --edge.")
    if paper or (ledger_path(home, "backtest").exists() and not imagined):
        name = f"the {config.mode} ledger" if paper else "the last backtest"
        if not (bets := read(home, config, backtested=not paper).bets):
            raise UserError(f"There are no bets in {name}. Give --odds and --edge to imagine some.")
        return f"drawn from the {len(bets):,} of {name}", Wagers.of(bets, config.betting.terms_at)
    price = USUAL_ODDS if odds is None else read_odds(odds, config.odds_format)
    edge = USUAL_EDGE if edge is None else edge
    if not (isfinite(edge) and 0 < edge < min(price - 1, 1)):
        raise UserError(f"--edge is a fraction, such as 0.03, above 0 and below {min(price - 1, 1):g}.")
    return f"imagined at {show_odds(price, config.odds_format)} with an edge of {edge:.1%}", Wagers.alike(price, edge)


def _truths(wagers: "Wagers", real: float | None) -> dict[str, "Floats"]:
    """The closing prices are the best evidence of the real edge, where there are enough of them."""
    closes = int((wagers.close_p > 0).sum())
    if real is None and closes >= max(FEWEST_CLOSES, len(wagers.p) / 2):
        likely = {"the closing prices were right": wagers.close_p}
    else:
        share = USUAL_REAL if real is None else real
        likely = {f"{share:.0%} of the edge is real": wagers.chances(share)}
    return {"all of the edge is real": wagers.p, **likely, "none of the edge is real": wagers.chances(0)}


def _row(spread: "Spread") -> tuple[str, ...]:
    multiples = (f"{own:.2f}" if own < 1000 else f"{own:.1e}" for own in (spread.low, spread.median, spread.high))
    return (
        f"{spread.fraction:g}",
        *multiples,
        *(f"{own:.1%}" for own in (spread.ends_down, spread.halves, spread.ruined)),
    )
