"""`fairline alerts`."""

import typer

from bot.cli.options import Json
from bot.cli.terminal import out, show_json
from bot.home import find_home
from models.errors import UserError

command = typer.Typer(no_args_is_help=True, help="Check that alerts and commands work through Slack.")


@command.command("test")
def try_slack(as_json: Json = False) -> None:
    """Post a test message to Slack, and try the connection that commands come by."""
    import asyncio

    from bot.alerts.check import check_commands, check_webhook
    from bot.config import load_config

    home = find_home()
    config = load_config(home)
    if config.slack is None:
        raise UserError(
            f"Alerts go only to the terminal. For Slack, add a line [slack] at the end of {home / 'fairline.toml'}, "
            "and set the secret SLACK_WEBHOOK_URL."
        )
    found: dict[str, tuple[bool, str]] = {}
    for name, check in {"alerts": check_webhook(home, config, True), "commands": check_commands(home, config)}.items():
        try:
            found[name] = True, asyncio.run(check)
        except UserError as error:
            found[name] = False, str(error)
    if as_json:
        show_json({name: {"ok": ok, "detail": detail} for name, (ok, detail) in found.items()})
    else:
        for name, (ok, detail) in found.items():
            out.print(f"{'ok' if ok else 'FAIL':<4}  {name:<8}  {detail}", style="green" if ok else "red")
        quiet = config.slack.quiet_hours.strip()
        hours = f" Only urgent ones are sent {quiet}, {config.timezone} time." if quiet else ""
        out.print(f"Slack gets alerts from the level {config.slack.level} up.{hours}")
    if not all(ok for ok, _ in found.values()):
        raise typer.Exit(1)
