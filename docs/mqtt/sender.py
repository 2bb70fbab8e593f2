"""An example collector for Fairline. It needs only aiomqtt.

    python sender.py messages.jsonl --host localhost --name my-collector

Each line of the file is a quote or a result, as in schema.json. A quote is sent once, since the next one replaces it.
A result is repeated until Fairline says that it is stored: the broker's own acknowledgement does not mean that.
"""

import argparse
import asyncio
import json
import os
import ssl
import sys
from contextlib import suppress
from pathlib import Path

import aiomqtt


async def send(options: argparse.Namespace, messages: list[dict]) -> int:
    """Returns how many were rejected."""
    quotes = [message for message in messages if "confirmed_at" in message]
    unanswered = {message["id"]: message for message in messages if "confirmed_at" not in message}
    topic, rejected = f"{options.prefix}/in/{options.name}", 0
    login = {"username": options.username, "password": os.environ.get("MQTT_PASSWORD")}
    tls = ssl.create_default_context(cafile=options.ca_file) if options.tls or options.ca_file else None
    while quotes or unanswered:
        try:
            async with aiomqtt.Client(options.host, options.port, tls_context=tls, **login) as client:
                await client.subscribe(f"{options.prefix}/replies/{options.name}", qos=1)
                while quotes:
                    await client.publish(f"{topic}/quotes", json.dumps(quotes[0]), qos=1)
                    del quotes[0]
                for result in unanswered.values():
                    await client.publish(f"{topic}/results", json.dumps(result), qos=1)
                with suppress(TimeoutError):
                    async with asyncio.timeout(options.repeat):
                        async for message in client.messages:
                            print(reply := json.loads(message.payload), flush=True)
                            rejected += reply["status"] == "rejected"
                            settled = reply["status"] in ("stored", "rejected")
                            if settled and unanswered.pop(reply["id"], None) and not unanswered:
                                break
        except aiomqtt.MqttError as error:
            print(f"{error}. Trying again.", file=sys.stderr)
            await asyncio.sleep(options.repeat)
    return rejected


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--host", default="localhost")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--prefix", default="fairline")
    parser.add_argument("--name", default="example")
    parser.add_argument("--username", help="its password is $MQTT_PASSWORD")
    parser.add_argument("--tls", action="store_true")
    parser.add_argument("--ca-file")
    parser.add_argument("--repeat", type=float, default=5, help="seconds to wait for replies")
    options = parser.parse_args()
    lines = options.file.read_text(encoding="utf-8-sig").splitlines()
    sys.exit(bool(asyncio.run(send(options, [json.loads(line) for line in lines if line.strip()]))))
