"""Other clients of an MQTT broker."""

import asyncio
import json
from contextlib import asynccontextmanager

import aiomqtt

from tests.servers import HOST


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Peer:
    """Another client of the broker."""

    def __init__(self, client):
        self.client = client

    async def send(self, kind, message, sender="me", retain=False):
        payload = message if isinstance(message, bytes) else json.dumps(message)
        await self.client.publish(f"fairline/in/{sender}/{kind}", payload, 1, retain)

    async def hear(self):
        message = await asyncio.wait_for(anext(self.client.messages), 30)
        return message.topic.value.removeprefix("fairline/"), json.loads(message.payload)

    async def reply(self):
        return (await self.hear())[1]


@asynccontextmanager
async def peer(broker, *topics):
    async with aiomqtt.Client(HOST, broker.port, timeout=30) as client:
        for topic in topics or ["replies/me"]:
            await client.subscribe(f"fairline/{topic}", 1)
        yield Peer(client)
