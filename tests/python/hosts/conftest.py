from contextlib import ExitStack

import pytest

from kalends import MemoryStore, PostgresStore, Scheduler
from kalends.testing import ManualClock
from postgres_pooler import Pooler
from postgres_proxy import Proxy
from postgres_server import Server, Standby
from support import Calls, Notices


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture
def url(server):
    return server.new_url()


@pytest.fixture
def ascii_url(server):
    return server.new_database("SQL_ASCII")


@pytest.fixture(scope="session")
def pooler(server):
    with Pooler(server) as pooler:
        yield pooler


@pytest.fixture
def pooled_url(pooler):
    """An empty database behind PgBouncer. `server.route` gives the direct way to it."""
    return pooler.empty_url()


@pytest.fixture
def proxy(server):
    with Proxy(server) as proxy:
        yield proxy


@pytest.fixture
def primary():
    """A server of the test's own, which it may leave crashed."""
    with Server() as primary:
        yield primary


@pytest.fixture
def standby(primary):
    with Standby(primary) as standby:
        yield standby


@pytest.fixture(params=["sqlite", "postgres"])
def durable(request, tmp_path):
    return tmp_path / "jobs.db" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture(params=["memory", "sqlite", "postgres", "pgbouncer"])
def store(request, tmp_path):
    if request.param == "pgbouncer":
        return PostgresStore(request.getfixturevalue("pooled_url"), schema="chosen")
    if request.param == "postgres":
        return request.getfixturevalue("url")
    return tmp_path / "jobs.db" if request.param == "sqlite" else None


@pytest.fixture(params=["custom", "sqlite", "postgres"])
def lasting(request, tmp_path):
    """Every kind of store that outlives a scheduler."""
    if request.param == "custom":
        return MemoryStore()
    return tmp_path / "jobs.db" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture
def clock():
    return ManualClock("2027-01-04T00:00Z")


@pytest.fixture
def calls():
    return Calls()


@pytest.fixture
def held():
    """A handler whose runs stay in progress until its gate is opened."""
    calls = Calls(shut=True)
    yield calls
    calls.gate.set()


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def make(clock, notices):
    """Builds schedulers on the manual clock, and stops them after the test."""
    with ExitStack() as stack:

        def make(store=None, **options):
            scheduler = Scheduler(store, **{"clock": clock, "on_notice": notices.append, **options})
            stack.callback(scheduler.stop, timeout=0)
            return scheduler

        yield make
