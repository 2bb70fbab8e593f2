"""The services of `fairline run`. To add one, write a builder and list it. Each imports only what it uses."""

from bot.modes.services import Bot, Builder, Service


def terminal(bot: Bot) -> Service:
    from bot.alerts.live import LiveAlerts
    from bot.cli.terminal import out

    return LiveAlerts(out, bot.config)


SERVICES: tuple[Builder, ...] = (
    terminal,
    # One to a line.
)
