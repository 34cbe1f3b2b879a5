"""Keeps a forked child from sharing its parent's connections, identity and runs."""

import os
import threading
import weakref
from typing import Protocol


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, *, is_child: bool) -> None: ...


_watched: "weakref.WeakSet[Forkable]" = weakref.WeakSet()
_prepared: list[Forkable] = []
_lock = threading.Lock()


def watch(forkable: Forkable) -> None:
    with _lock:
        _watched.add(forkable)


def _before() -> None:
    _lock.acquire()
    for forkable in list(_watched):
        forkable.before_fork()
        _prepared.append(forkable)


def _after(*, is_child: bool) -> None:
    while _prepared:
        _prepared.pop().after_fork(is_child=is_child)
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before,
        after_in_parent=lambda: _after(is_child=False),
        after_in_child=lambda: _after(is_child=True),
    )
