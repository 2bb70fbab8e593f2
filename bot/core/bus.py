"""Delivers each event to its subscribers at once, in the order that they subscribed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from models.events import Event

Kind = TypeVar("Kind", bound=Event)


class Bus:
    """An event that a handler publishes is dealt with before that handler goes on.

    So an intent's liability is already reserved when the next market is weighed.
    """

    def __init__(self) -> None:
        self._subscriptions: list[tuple[type[Event], Callable[[Any], object]]] = []
        self._routes: dict[type[Event], list[Callable[[Any], object]]] = {}

    def subscribe(self, kind: type[Kind], handler: Callable[[Kind], object]) -> None:
        """Subclasses of `kind` are delivered too."""
        self._subscriptions.append((kind, handler))
        self._routes.clear()

    @contextmanager
    def wrapping(self, wrap: Callable[[Callable[[Any], object]], Callable[[Any], object]]) -> Iterator[None]:
        """Wraps each handler that subscribes meanwhile."""
        first = len(self._subscriptions)
        yield
        self._subscriptions[first:] = [(kind, wrap(handler)) for kind, handler in self._subscriptions[first:]]
        self._routes.clear()

    def publish(self, event: Event) -> None:
        kind = type(event)
        if kind not in self._routes:
            self._routes[kind] = [handler for wanted, handler in self._subscriptions if issubclass(kind, wanted)]
        for handler in self._routes[kind]:
            handler(event)
