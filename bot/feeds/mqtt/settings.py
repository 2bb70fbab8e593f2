"""The config's `[mqtt]`."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

PASSWORD = "MQTT_PASSWORD"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Mqtt(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: str = "mqtt://localhost"
    prefix: Annotated[str, Meta(pattern=r"^[\w.-]+(/[\w.-]+)*\Z", max_length=100)] = "fairline"
    listen: bool = True
    publish: bool = True
    username: str = ""
    ca_file: str = ""  # these three are paths from the home
    certificate_file: str = ""
    key_file: str = ""
    trusted_network: bool = False  # lets a password go to another machine without TLS
    messages_a_second: Annotated[int, Meta(ge=1)] = 200  # from one sender
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 15.0

    def __post_init__(self) -> None:
        if "@" in self.url:
            raise ValueError(f"`url` must hold no login. Set `username`, and the secret {PASSWORD}")
        parts = urlsplit(self.url)
        if parts.scheme not in ("mqtt", "mqtts") or not self.host or not self.port or parts.path.strip("/"):
            raise ValueError("`url` must look like mqtt://host:1883, or mqtts://host:8883 for TLS")
        if not self.tls and (self.ca_file or self.certificate_file or self.key_file):
            raise ValueError("Certificates need a `url` that starts with mqtts://")
        if self.username and not (self.tls or self.trusted_network or self.host in THIS_MACHINE):
            raise ValueError("The password would cross the network in clear. Use mqtts://, or set `trusted_network`")

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme == "mqtts"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        port = urlsplit(self.url).port
        return (8883 if self.tls else 1883) if port is None else port
