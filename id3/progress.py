"""Where long jobs say what they are doing. Nothing is shown unless a front end listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listeners: list[Callable[[str], None]] = []
_stages: ContextVar[tuple[str, ...]] = ContextVar("stages", default=())


def report(activity: str) -> None:
    for listener in listeners:
        listener(": ".join((*_stages.get(), activity)))


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Put `name` before whatever is reported inside."""
    report(name)
    outer = _stages.set((*_stages.get(), name))
    try:
        yield
    finally:
        _stages.reset(outer)
