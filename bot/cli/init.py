"""`fairline init`."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, TypeVar

import typer

from bot.cli.options import listed
from bot.cli.terminal import err, out
from bot.home import find_home
from models.errors import UserError

MODES = {
    "paper": "no real money",
    "manual": "the bot suggests bets, and you place them",
    "live": "the bot bets real money at Betfair",
}
NONE = "none"

Answer = TypeVar("Answer")


def _flag(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def command(
    mode: Annotated[str | None, _flag("M", "paper, manual or live.")] = None,
    currency: Annotated[str | None, _flag("CODE", "Such as GBP.")] = None,
    bankroll: Annotated[str | None, _flag("AMOUNT", "The money to start with.")] = None,
    timezone: Annotated[str | None, _flag("ZONE", "Such as Europe/London. By default, this machine's.")] = None,
    books: Annotated[str | None, _flag("B,B", "Where you have accounts, or `all`.")] = None,
    feeds: Annotated[str | None, _flag("F,F", "Such as odds_api,nhl, or `none`.")] = None,
    broker: Annotated[str | None, _flag("URL", "For the mqtt feed.")] = None,
    slack: Annotated[bool | None, typer.Option("--slack/--no-slack", help="Send alerts to Slack.")] = None,
    database: Annotated[str, _flag("URL", "PostgreSQL, with no password. By default, SQLite.")] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take the defaults.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Start again. The old config is kept.")] = False,
) -> None:
    """Answer a few questions, and get a commented config."""
    from bot.ledger.places import PASSWORD, database_url
    from bot.modes.profiles import for_trading
    from bot.secrets import SECRETS_FILE
    from bot.setup import profiles
    from bot.setup.offers import OFFERS, secrets_needed
    from strategies.money import MINOR, read_amount

    def ask(question: str, given: str | None, default: str, read: Callable[[str], Answer], menu: str = "") -> Answer:
        if given is not None or yes:
            return read(_printable(default if given is None else given))
        err.print(menu, end="")
        while True:
            typed = _typed(f"{question} [{default}]: ")
            try:
                return read(_printable(typed or default))
            except UserError as error:
                err.print(str(error), style="red")

    def checked(name: str, value: object) -> None:
        profiles.parsed(profiles.filled("", {name: value}, ()))
        settings[name] = value

    home, settings = find_home(), dict[str, object](database=database_url(database))
    path = home / profiles.CONFIG_FILE
    if path.exists() and not replace and (yes or not _agreed(f"{path} exists. Put it aside and start again?")):
        raise UserError(f"{path} is left as it is. Edit it, or add --replace to put it aside and start again.")

    mode = ask("Mode", mode, "paper", _mode, _menu(MODES))
    usual = profiles.parsed(text := profiles.profile(mode))
    ask("Currency", currency, usual.currency, lambda typed: checked("currency", _currency(typed)))
    ask("Bankroll", bankroll, f"{usual.bankroll:.0f}", lambda typed: checked("bankroll", read_amount(typed) / MINOR))
    ask("Time zone", timezone, _local_zone(), lambda typed: checked("timezone", _zone(typed)))
    if mode != "live" or books:
        default = ",".join(usual.betting.books) or "all"
        settings["betting.books"] = ask("Your bookmakers, with commas", books, default, _books)
    needed_feeds = [
        name for name, offer in OFFERS.items() if offer.chosen(usual)
    ]  # the profile's own, such as its venue
    menu = _menu({name: own.about + "; needs a key" * bool(own.secrets) for name, own in OFFERS.items()})
    chosen = ask("Feeds, with commas", feeds, ",".join(needed_feeds) or NONE, _feeds, menu)
    if "mqtt" in chosen or broker:
        chosen.add("mqtt")
        ask("MQTT broker", broker, "mqtt://localhost", lambda typed: checked("mqtt.url", typed))
    if slack or (slack is None and not yes and _agreed("Alerts in Slack?")):
        chosen.add("slack")

    config = profiles.parsed(text := profiles.filled(text, settings, chosen))
    for_trading(config, live=mode == "live")
    if kept := profiles.write_config(home, text):
        out.print(f"The old config is now {kept}. None of its settings were carried over.")
    out.print(f"Wrote {path}")
    needed = [secret for own in secrets_needed(config).values() for secret in own] + [PASSWORD] * bool(config.database)
    if missing := profiles.leave_room_for(home, needed):
        out.print(f"Fill in {', '.join(missing)} in {home / SECRETS_FILE}, or set them in the environment.")
    out.print("Next, run: fairline doctor")


def _typed(question: str) -> str:
    err.print(question, end="")
    try:
        return input().strip()
    except EOFError:
        err.print()
        raise UserError("There was no answer, so nothing was written. In a script, add --yes.") from None


def _agreed(question: str) -> bool:
    return _typed(f"{question} [y/N]: ").casefold() in ("y", "yes")


def _printable(typed: str) -> str:
    if not typed.isprintable():
        raise UserError("An answer must be one line of text.")
    return typed.strip()


def _menu(choices: dict[str, str]) -> str:
    return "\n" + "".join(f"  {name:<14} {about}\n" for name, about in choices.items())


def _mode(typed: str) -> str:
    if typed.casefold() not in MODES:
        raise UserError(f"There is no mode {typed!r}. Choose from: {', '.join(MODES)}.")
    return typed.casefold()


def _currency(typed: str) -> str:
    if not re.fullmatch("[A-Z]{3}", code := {"£": "GBP", "€": "EUR"}.get(typed, typed.upper())):
        raise UserError(f"{typed!r} is not a currency's code. Give three letters, such as GBP, EUR or USD.")
    return code


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, OSError):
        return (get_localzone_name() or "UTC").replace("Etc/UTC", "UTC")
    return "UTC"


def _zone(typed: str) -> str:
    """In any case, or by its city alone."""
    from zoneinfo import available_timezones

    wanted = typed.casefold().replace(" ", "_")
    fits = [zone for zone in available_timezones() if wanted in (zone.casefold(), zone.casefold().split("/")[-1])]
    exact = [zone for zone in fits if zone.casefold() == wanted]
    return exact[0] if exact else fits[0] if len(fits) == 1 else typed


def _books(typed: str) -> list[str]:
    from strategies.books import book_name

    return [] if typed.casefold() == "all" else list(dict.fromkeys(map(book_name, listed(typed.replace(";", ",")))))


def _feeds(typed: str) -> set[str]:
    from bot.setup.offers import OFFERS

    chosen = set(listed(re.sub(r"[\s;]", ",", typed.casefold().replace("-", "_")))) - {NONE}
    if unknown := sorted(chosen - OFFERS.keys()):
        raise UserError(f"There is no feed {unknown[0]!r}. Choose from: {', '.join(OFFERS)}; or {NONE}.")
    return chosen
