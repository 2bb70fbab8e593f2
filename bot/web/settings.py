"""The config's `[dashboard]`. Its token is no setting, since the config goes into every journal."""

from typing import Annotated

from msgspec import Meta, Struct

HostName = Annotated[str, Meta(pattern=r"^[\w.:-]{1,253}$")]


class Dashboard(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    host: HostName = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8642
    names: tuple[HostName, ...] = ()  # by which a browser may ask for it, beside this machine's own
