"""Keeps a worker's lease, and ends those of silent workers."""

import math
import threading
import time
from contextlib import closing, suppress
from uuid import UUID

from kalends._errors import KalendsError
from kalends._host.postgres.database import Database
from kalends._host.stores import PostgresStore

_BEATS_PER_LEASE = 5


class Heartbeat:
    """It has a thread and a connection of its own, so that no slow step can cost a live worker its runs."""

    def __init__(self, store: PostgresStore, worker: UUID) -> None:
        self._store = store
        self._worker = worker
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="kalends-heartbeat", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _beat(self) -> None:
        last_beat, steady_since = time.monotonic(), -math.inf
        with closing(Database(self._store)) as database:
            while True:
                # The scheduler's own steps report an outage.
                with suppress(KalendsError), database.transaction() as tables:
                    tables.renew(self._worker)
                    previous, last_beat = last_beat, time.monotonic()
                    # Whatever delayed this beat may have silenced the others too.
                    if last_beat - previous > self._store.lease / 2:
                        steady_since = last_beat
                    tables.expire_workers(last_beat - steady_since)
                if self._stopped.wait(self._store.lease / _BEATS_PER_LEASE):
                    return
