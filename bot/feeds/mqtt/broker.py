"""One connection to the broker, on which nothing waits for ever."""

import asyncio
import logging
import math
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import aiomqtt
import msgspec
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from bot.feeds.live.adapter import FeedError
from bot.feeds.mqtt.messages import LARGEST
from bot.feeds.mqtt.settings import PASSWORD, Mqtt
from bot.secrets import find_secret
from models.errors import UserError

BACKLOG = 1000  # messages
NOT_LET_IN = (134, 135)  # MQTT 5's bad user name or password, and not authorised

_quiet = logging.Logger("mqtt", logging.CRITICAL)  # every failure is raised, and told once by the supervisor


class _Client(aiomqtt.Client):
    """Tidies up after a connection that was given up, which the library does not."""

    _abandoned = False

    def abandon(self) -> None:
        self._abandoned = True
        if self._disconnected.done() and not self._disconnected.cancelled():
            self._disconnected.exception()  # or asyncio would print it

    def _on_connect(self, client: Any, *rest: Any, **named: Any) -> None:
        if self._abandoned:  # the broker's welcome came too late
            client.disconnect()
        else:
            super()._on_connect(client, *rest, **named)


class Broker:
    """Topics are given without the prefix."""

    def __init__(self, client: aiomqtt.Client, settings: Mqtt) -> None:
        self.messages = client.messages
        self._client = client
        self._settings = settings

    async def subscribe(self, topic: str, retained: bool = True) -> None:
        topic, options = f"{self._settings.prefix}/{topic}", SubscribeOptions(1, retainHandling=0 if retained else 2)
        async with asyncio.timeout(self._settings.timeout_seconds):
            [answer] = await self._client.subscribe(topic, options=options)
        if getattr(answer, "is_failure", False):
            raise UserError(f"The broker does not let this user read {topic}. Allow it in the broker's access list.")

    async def publish(self, topic: str, message: object, retain: bool = False) -> None:
        """Returns once the broker has it."""
        async with asyncio.timeout(self._settings.timeout_seconds):
            await self._client.publish(f"{self._settings.prefix}/{topic}", msgspec.json.encode(message), 1, retain)


@asynccontextmanager
async def connected(
    settings: Mqtt, home: Path, will: tuple[str, object] | None = None, overflow: Callable[[], object] = tuple
) -> AsyncIterator[Broker]:
    """`will` is retained if the connection is lost. `overflow` is called for each message that there is no room for."""

    class Newest(asyncio.Queue[aiomqtt.Message]):
        def put_nowait(self, message: aiomqtt.Message) -> None:
            if self.full():
                self.get_nowait()
                overflow()
            super().put_nowait(message)

    limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    limits.MaximumPacketSize = 2 * LARGEST  # the broker keeps back anything larger, so it takes up no memory here
    client = _Client(
        settings.host,
        settings.port,
        identifier=f"fairline-{uuid4().hex[:12]}",
        username=settings.username or None,
        password=find_secret(home, PASSWORD) if settings.username else None,
        tls_context=await asyncio.to_thread(_tls, settings, home) if settings.tls else None,
        protocol=aiomqtt.ProtocolVersion.V5,
        properties=limits,
        will=aiomqtt.Will(f"{settings.prefix}/{will[0]}", msgspec.json.encode(will[1]), 1, True) if will else None,
        keepalive=math.ceil(settings.timeout_seconds),
        timeout=math.inf,  # its own timeouts can swallow a cancellation
        queue_type=Newest,
        max_queued_incoming_messages=BACKLOG,
        socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        logger=_quiet,
    )
    leaving = AsyncExitStack()
    try:
        async with asyncio.timeout(settings.timeout_seconds):
            await leaving.enter_async_context(client)
        yield Broker(client, settings)
    except TimeoutError:
        raise FeedError(f"{settings.url} did not answer in {settings.timeout_seconds:g} seconds.") from None
    except aiomqtt.MqttError as error:
        if isinstance(error, aiomqtt.MqttCodeError) and error.rc in NOT_LET_IN:
            raise UserError(f"{settings.url} refused the login. Check `username`, and the secret {PASSWORD}.") from None
        raise FeedError(f"{settings.url}: {error}.") from None
    finally:
        client.abandon()
        with suppress(aiomqtt.MqttError, OSError):
            async with asyncio.timeout(1):
                await leaving.aclose()


def _tls(settings: Mqtt, home: Path) -> ssl.SSLContext:
    names = settings.ca_file, settings.certificate_file, settings.key_file
    authority, certificate, key = (home / Path(name).expanduser() if name else None for name in names)
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            context.load_cert_chain(certificate, key, password=lambda: "")  # never a prompt
    except OSError as error:
        files = " or ".join(filter(None, names))
        raise UserError(f"{files} cannot be used: {error.strerror}. Give PEM files, with no passphrase.") from None
    return context
