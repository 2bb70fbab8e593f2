"""The services of `fairline run`. To add one, write a builder and list it. Each imports only what it uses."""

from bot.modes.services import Bot, Builder, Service


def alerts(bot: Bot) -> Service:
    from bot.alerts.service import AlertService
    from bot.cli.terminal import out

    return AlertService(bot, out)


def mqtt(bot: Bot) -> Service | None:
    if not (bot.real_time and bot.config.mqtt and bot.config.mqtt.publish):
        return None
    from bot.feeds.mqtt.publisher import Publisher

    return Publisher(bot.config, bot.home)


def heartbeat(bot: Bot) -> Service:
    from bot.control.heartbeat import Heartbeat

    return Heartbeat(bot)


def dashboard(bot: Bot) -> Service | None:
    if not bot.config.dashboard.enabled:
        return None
    from bot.cli.terminal import err
    from bot.web.server import Server

    # Never the token: this may be going to a log.
    return Server(bot, lambda address: err.print(f"The dashboard is at {address}. `fairline dashboard` lets you in."))


SERVICES: tuple[Builder, ...] = (
    alerts,
    mqtt,
    heartbeat,
    dashboard,
    # One to a line.
)
