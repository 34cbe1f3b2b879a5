"""A thread that takes tasks in order, and is there only while it has some."""

import queue
import threading
from collections.abc import Callable

_LINGER = 1.0


class Worker:
    """`post` takes no lock that could be held, so a signal handler may call it.

    A `ThreadPoolExecutor` would let a store or a callback that hangs keep the process from ending.
    """

    def __init__(self, name: str, rest: Callable[[], float | None] = lambda: None) -> None:
        """`rest` follows each run of tasks. It gives the seconds after which to call it again, if any."""
        self._name = name
        self._rest = rest
        self._tasks: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._is_running = threading.Lock()
        self._thread: threading.Thread | None = None

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    def post(self, task: Callable[[], object]) -> None:
        self._tasks.put(task)
        if self._is_running.acquire(blocking=False):
            try:
                threading.Thread(target=self._work, name=self._name, daemon=True).start()
            except RuntimeError:  # The system has no thread to spare.
                self._is_running.release()
                raise

    def retire(self) -> None:
        """Has the thread end as soon as it has nothing to do."""
        if self._is_running.locked():
            self._tasks.put(None)

    def _work(self) -> None:
        wait: float | None = None
        while True:
            self._thread = threading.current_thread()
            did_something = self._do_next(_LINGER if wait is None else wait)
            for _ in range(self._tasks.qsize()):
                did_something = self._do_next(0)
            wait = self._rest()
            if wait is None and not did_something:
                self._is_running.release()
                # A task may have come while the lock was still held.
                if self._tasks.empty() or not self._is_running.acquire(blocking=False):
                    return

    def _do_next(self, wait: float) -> bool:
        try:
            task = self._tasks.get(timeout=wait)
        except queue.Empty:
            return False
        if task:
            task()
        return task is not None
