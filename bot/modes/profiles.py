"""What each mode demands of the settings before it trades."""

from msgspec import structs

from bot.config import Config
from models.errors import UserError

VENUE = "betfair"


def for_trading(config: Config, live: bool = False) -> Config:
    """`live` is the user's word, on the command line, that real money may be bet."""
    rules = config.betting
    if live and config.mode != "live":
        raise UserError(
            f'--live needs mode = "live" in fairline.toml, where the mode is {config.mode}. Nothing was bet.'
        )
    if config.mode == "manual":  # a second suggestion might repeat one that was placed and never confirmed
        return structs.replace(config, betting=structs.replace(rules, top_up=False))
    if config.mode == "paper":
        return config
    if not live:
        raise UserError("This home bets real money. To do that: fairline run --live")
    if not config.betfair:
        raise UserError("Live mode needs a [betfair] table in fairline.toml.")
    if others := sorted({*rules.books} - {VENUE}):
        raise UserError(f"Live mode bets only at {VENUE}, so take {', '.join(others)} out of `books`.")
    if rules.fixed_bankroll:
        raise UserError("Live mode needs the drawdown control, so `fixed_bankroll` must be false.")
    return structs.replace(config, betting=structs.replace(rules, books=(VENUE,)))
