"""What the loop needs of a store: to carry out the driver's commands. See `core/src/driver/sql`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

from kalends._engine import Record
from kalends._errors import KalendsError

Statement: TypeAlias = tuple[str, list[str | None]]
Row: TypeAlias = tuple[str, str, str]
Step: TypeAlias = Callable[[object], tuple[Any, ...] | None]
"""Takes the response to the last command, and gives the next: its name, and its arguments."""


@runtime_checkable
class Store(Protocol):
    """Records that one scheduler owns. It may also have `close()`, after which `load` may come again."""

    def load(self) -> Iterable[Record]:
        """The last record of each `job` and `key`, less those that were deleted."""

    def commit(self, records: Sequence[Record]) -> None:
        """Saves all of these or none. A `value` of None deletes."""


class Backend:
    """Each command is the method of its name. The base class stands for memory, which gets no command."""

    kind: str | tuple[str | None, int, int] = "memory"
    """A name, or PostgreSQL's schema, lease and poll."""

    def transact(self, step: Step) -> None:
        """Carries out commands until there is none. If it fails, it has rolled back."""
        response = None
        while command := step(response):
            response = getattr(self, command[0])(*command[1:])

    def disconnect(self) -> None:
        """Breaks off a transaction that hangs. It comes from another thread."""

    def before_fork(self) -> None:
        """Gets ready for a child that must not share the parent's connections."""

    def after_fork(self, *, is_child: bool) -> None:
        """The child must leave alone what is the parent's."""


class CustomBackend(Backend):
    kind = "custom"

    def __init__(self, store: Store) -> None:
        self._store = store

    def load(self) -> list[Record]:
        return list(self._store.load())

    def commit(self, records: list[Record]) -> None:
        self._store.commit(records)

    def close(self) -> None:
        if close := getattr(self._store, "close", None):
            close()


def store_error(error: BaseException) -> KalendsError:
    """A store's own exception as `store_failed`."""
    if isinstance(error, KalendsError):
        return error
    failure = KalendsError(f"the store failed: {error}".strip(), code="store_failed")
    failure.__cause__ = error
    return failure
