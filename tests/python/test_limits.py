"""Each limit, on both sides, in a process of its own whose memory and processor time are capped."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import wraps
from itertools import count, repeat

import pytest

from kalends import Calendar, Engine, KalendsError, Schedule, load_jobs

resource = pytest.importorskip("resource")

MEGABYTE = 1 << 20
MOST_MEMORY = 768 * MEGABYTE
# Processor time, which a busy machine does not use up. It allows for an unoptimised build.
MOST_SECONDS = 30
NOW = "2027-01-01T00:00Z"


def capped(test):
    @wraps(test)
    def in_a_child():
        done = subprocess.run([sys.executable, __file__, test.__name__], capture_output=True, text=True)
        assert done.returncode == 0, f"exit {done.returncode}\n{done.stderr[-3000:]}"

    return in_a_child


@contextmanager
def refused(code, mentions):
    with pytest.raises(KalendsError) as caught:
        yield
    assert caught.value.code == code, caught.value
    assert mentions in f"{caught.value.message} {caught.value.hint}"


def nested(levels, leaf, width=1):
    for _ in range(levels):
        leaf = {"union": [leaf] * width}
    return leaf


def event(number, data=None):
    return {"specversion": "1.0", "id": str(number), "source": "test", "type": "ping", "data": data}


@capped
def test_an_expression():
    assert Schedule("0," * 8000 + "0 9 * * *").next(NOW).hour == 9
    assert Schedule("FREQ=DAILY;BYHOUR=" + "9," * 8000 + "9").next(NOW).hour == 9
    for text in "0," * 8200 + "0 9 * * *", "FREQ=DAILY;BYHOUR=" + "9," * 8200 + "9":
        with refused("too_large", "limits.expression"):
            Schedule(text)


@capped
def test_a_document():
    def feed(megabytes):
        note = "x" * (megabytes * MEGABYTE)
        return f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270104\nSUMMARY:{note}\nEND:VEVENT\nEND:VCALENDAR"

    assert "2027-01-04" in Calendar({"ics": feed(15)})
    for build in (
        lambda: Calendar({"ics": feed(16)}),
        lambda: Calendar({"dates": repeat(date(2027, 1, 1))}),
        lambda: Schedule(union=repeat("x" * 1000)),
        lambda: Schedule(nested(30, "@daily", width=10)),
        lambda: load_jobs("#" * (17 * MEGABYTE)),
        lambda: Engine().add({"id": "a", "after": "1h", "payload": count()}),
    ):
        with refused("too_large", "limits.document"):
            build()


@capped
def test_nesting():
    assert Schedule(nested(63, "0 9 * * *")).next(NOW).hour == 9
    assert "2027-01-04" in Calendar(nested(63, "weekdays"))
    circular = {"union": []}
    circular["union"].append(circular)
    for build in Schedule, Calendar, load_jobs, lambda value: Engine().emit(event(1, value)):
        for document in circular, nested(2000, "all"):
            with refused("too_large", "limits.depth"):
                build(document)
    for build in lambda: Schedule(nested(65, "@daily")), lambda: Calendar(nested(65, "all")):
        with refused("too_large", "limits.depth"):
            build()


@capped
def test_objects_wrapped_again_and_again():
    for value, wrap in [
        (Schedule("@daily"), lambda inner: Schedule(union=[inner])),
        (Schedule("@daily"), lambda inner: Schedule(union=[inner, inner], limits={"document": MEGABYTE})),
        (Calendar("all"), lambda inner: Calendar({"source": inner, "offset": 1})),
        (Calendar("all"), lambda inner: (inner | inner) - inner),
    ]:
        with refused("too_large", "limits."):
            for _ in range(100):
                value = wrap(value)


@capped
def test_names():
    doubling = {f"c{level}": {"union": [f"c{level - 1}"] * 2} for level in range(1, 30)}
    assert Schedule("0 9 * * *", calendar="c29", calendars={"c0": "weekends", **doubling}).next(NOW).day == 2
    with refused("invalid", "a"):
        Schedule("@daily", calendar="a", calendars={"a": {"union": ["b"]}, "b": {"union": ["a"]}})


@capped
def test_a_listed_result():
    each_second, start = Schedule("* * * * * *"), datetime(2027, 1, 1)
    assert len(each_second.epochs(start, start + timedelta(seconds=10**7))) == 10**7
    for query in (
        lambda: each_second.epochs(start, start + timedelta(seconds=10**7 + 1)),
        lambda: each_second.between(start, "9999-01-01"),
        lambda: each_second.take(10**7 + 1),
        lambda: each_second.preview(10**7 + 1),
    ):
        with refused("too_large", "iter"):
            query()
    assert each_second.count(start, "9999-01-01") == (datetime(9999, 1, 1) - start).total_seconds()


@capped
def test_one_search():
    for schedule in (
        Schedule(
            every="2ms", except_=[{"every": "4ms"}, {"every": "4ms", "start": "1970-01-01T00:00:00.002"}]
        ),
        Schedule("@daily", calendar=lambda year: []),
    ):
        with refused("search_limit", "limit"):
            schedule.next(NOW)


@capped
def test_an_event():
    engine = Engine()
    engine.add({"id": "a", "on": {"any": []}}, NOW)
    engine.emit(event(1, "x" * (MEGABYTE - 1000)), NOW)
    with refused("too_large", "limits.event"):
        engine.emit(event(2, "x" * MEGABYTE), NOW)
    assert [run.input[0]["id"] for run in engine.tick(NOW)] == ["1"]


@capped
def test_waiting_requests():
    engine = Engine()
    engine.add({"id": "a", "schedule": "@daily", "on": {"any": []}}, NOW)
    for number in range(500):
        engine.emit(event(number), NOW)
        engine.trigger("a", NOW)
    # Backfills have a count of their own, whatever their length.
    for _ in range(1000):
        engine.backfill("a", "2026-01-01", "2026-01-03", NOW)
    full = engine.snapshot()
    for request in (
        lambda: engine.emit(event(500), NOW),
        lambda: engine.trigger("a", NOW),
        lambda: engine.backfill("a", "2026-01-01", "2026-01-02", NOW),
    ):
        with refused("queue_full", "1000"):
            request()
        assert engine.snapshot() == full


@capped
def test_undrained_notices():
    engine = Engine()
    for number in range(3000):
        engine.add({"id": str(number), "schedule": "0 0 30 2 *"}, NOW)
    notices = engine.notices()
    assert len(notices) <= 1020
    assert sum(notice.count for notice in notices) == 3000


@capped
def test_yaml_aliases():
    levels = "".join(f"  l{level}: &l{level} [{f'*l{level - 1},' * 10}]\n" for level in range(1, 12))
    with refused("too_large", "aliases"):
        load_jobs(f"id: a\nafter: 1h\npayload:\n  l0: &l0 x\n{levels}")
    with pytest.raises(KalendsError):
        load_jobs("[" * 100_000)


@capped
def test_a_jq_filter_without_end():
    def listening(program):
        engine = Engine()
        engine.add({"id": "a", "on": {"one": {"with": {"data": f"${{ {program} }}"}}}}, NOW)
        return engine

    for program in "def f: f; f", "[repeat(1)]", "[range(1e18)]":
        with pytest.raises(KalendsError):
            listening(program)
    for program in '"x" * 1e10', "[.]" + " | . + ." * 40, ".[] as $a | .[] as $b | .[] as $c | false":
        engine = listening(program)
        engine.emit(event(1, list(range(5000))), NOW)
        assert engine.tick(NOW) == [], program
        assert [notice.kind for notice in engine.notices()] == ["error"], program


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    # Only Linux enforces it.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    globals()[sys.argv[1]].__wrapped__()
