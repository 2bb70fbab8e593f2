"""Why there was a bet on a match, or was none."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from bot.config import Config
from bot.control.reply import Reply
from bot.history.names import load_aliases
from bot.ledger.database import exists
from bot.ledger.ledger import find_ledger
from bot.ledger.statement import reading
from bot.reports.decisions import Decision, Match, by_match, decision, find_matches
from models.errors import UserError
from strategies.bankroll import Bankroll
from strategies.events import Intent
from strategies.odds import show_odds

LONGEST_QUERY = 200
SOURCES = {mode: f"the {mode} ledger" for mode in ("paper", "manual", "live")} | {"backtest": "the last backtest"}


class Why(Struct):
    ledger: str
    match: Match
    decisions: list[Decision]
    others: list[Match]  # that fit too, but are earlier


async def explain(home: Path, config: Config, typed: str, day: date | None, backtested: bool) -> Reply[Why]:
    if len(typed := typed.encode(errors="replace").decode().replace("\0", " ").strip()) > LONGEST_QUERY:
        raise UserError("That is too long for a match. Give a name or two, or an id.")
    wanted, aliases, near = ["backtest"] if backtested else [config.mode, "backtest"], load_aliases(home), list[str]()
    modes = [mode for mode in wanted if await exists(find_ledger(home, mode))]
    for mode in modes:
        async with reading(find_ledger(home, mode)) as ledger:
            record = by_match(await ledger.decisions(typed) or await ledger.decisions())  # the dashboard asks by id
            matches, suggested = find_matches(typed, record, aliases, day, config.zone)
            near += suggested
            if matches:
                said = record[matches[0].match_id]
                bets = Bankroll(await ledger.events([own.ref for own in said if isinstance(own, Intent)])).bets
                why = Why(mode, matches[0], [decision(own, bets) for own in said], matches[1:])
                return Reply(why, _in_words(why, config))
    if not modes:
        raise UserError("There is nothing to explain yet. Run `fairline backtest` or `fairline run` first.")
    hint = f" Did you mean {' or '.join(dict.fromkeys(near))}?" if near else ""
    places = " or ".join(SOURCES[mode] for mode in modes)
    raise UserError(f"No match{f' on {day}' if day else ''} in {places} fits {typed!r}.{hint}")


def _in_words(why: Why, config: Config) -> str:
    """Its bets or, with none, the last refusal."""
    match = why.match
    lines = [f"{match.title}, {match.starts_at.astimezone(config.zone):%Y-%m-%d %H:%M}, from {SOURCES[why.ledger]}"]
    for own in [own for own in why.decisions if not own.refused] or why.decisions[-1:]:
        offer = f"{own.pick} at {show_odds(own.odds, config.odds_format)} with {own.book}" if own.odds else ""
        if own.refused:
            lines.append(f"No bet: {own.refused}." + (f" The best offer was {offer}." if offer else ""))
        else:
            lines.append(f"Bet {own.stake:,.2f} on {offer}: {own.reason} ({own.status}).")
        chances = {"model": own.model_p, "market": own.reference_p, "blend": own.p}
        figures = [f"{name} {p:.1%}" for name, p in chances.items() if p is not None]
        figures += [f"edge {own.edge:+.1%}"] if own.edge is not None else []
        lines += [", ".join(figures).capitalize() + "."] if figures else []
    return "\n".join(lines)
