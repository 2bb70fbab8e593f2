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


SERVICES: tuple[Builder, ...] = (
    alerts,
    mqtt,
    # One to a line.
)
