"""What reaches `on_notice` and the log, and what that may cost."""

import threading

import pytest

from support import HOURLY, ON_DEMAND, PATIENCE, event, eventually, run_python


def test_a_slow_callback_is_charged_to_no_run(make, store, clock, held):
    entered, leave = threading.Event(), threading.Event()
    scheduler = make(store, on_notice=lambda notice: (entered.set(), leave.wait(PATIENCE)))
    scheduler.add({**ON_DEMAND, "timeout": "10s"}, held)
    scheduler.add({"id": "bad"}, lambda run: 1 / 0)
    scheduler.start()
    scheduler.trigger("work")
    scheduler.trigger("bad")
    assert entered.wait(PATIENCE)
    held.gate.set()
    eventually(lambda: scheduler.get("work").last)
    clock.jump("1m")
    leave.set()
    clock.advance(0)
    assert scheduler.get("work").last.outcome == "succeeded"


def test_a_callback_hears_after_the_commit_and_may_call_the_scheduler(make, store, clock, calls):
    heard = []

    def hear(notice):
        heard.append((notice.kind, scheduler.get("report").last.outcome))
        if notice.kind == "failed":
            scheduler.trigger("work")

    scheduler = make(store, on_notice=hear)
    scheduler.add(HOURLY, lambda run: 1 / 0)
    scheduler.add(ON_DEMAND, calls)
    scheduler.start()
    clock.advance("1h")
    assert (heard, calls.attempts) == ([("threw", "failed"), ("failed", "failed")], [("work#1", 1)])


@pytest.mark.parametrize("text", ["\n", "\r", "\x1b[2K", "\x85", "\u2028"])
def test_no_id_or_error_can_forge_a_log_line(make, caplog, text):
    def fail(run):
        raise ValueError(f"bad{text}ERROR forged")

    scheduler = make(on_notice=None)
    scheduler.add({**HOURLY, "id": f"%s {{0}}{text}ERROR forged"}, fail)
    scheduler.run_due("2027-01-04T01:00Z")
    assert len(caplog.messages) == 2
    assert all(line.isprintable() and line.startswith("%s {0}\\") for line in caplog.messages)


def test_dropped_occurrences_are_logged_and_merged(make, clock, held, caplog):
    scheduler = make(on_notice=None, handlers={"work": held}, concurrency=30)
    for number in range(30):
        scheduler.add({"id": f"job-{number}", "handler": "work", "schedule": "* * * * *"})
    scheduler.start()
    clock.advance("41m", patience=0)
    held.gate.set()
    scheduler.stop()
    assert {(record.levelname, record.notice.kind) for record in caplog.records} == {("WARNING", "overlap")}
    assert (len(caplog.records), sum(record.notice.count for record in caplog.records)) == (11, 30 * 40)


def test_an_expired_event_is_logged(make, store, clock, calls, caplog):
    scheduler = make(store, on_notice=None)
    scheduler.add({"id": "pair", "on": {"all": [{"with": {"type": t}} for t in "ab"], "within": "1h"}}, calls)
    scheduler.start()
    scheduler.emit(event("1", "a"))
    clock.advance("2h")
    assert [(record.levelname, record.notice.kind) for record in caplog.records] == [("WARNING", "expired")]


def test_run_due_with_no_store_warns_that_nothing_can_be_due(tmp_path):
    program = """
import sys, kalends
scheduler = kalends.Scheduler(*sys.argv[1:])
scheduler.add({"id": "report", "schedule": "@yearly"}, print)
scheduler.run_due()
scheduler.run_due()
"""
    [line] = run_python(program).stderr.splitlines()
    assert "nothing can be due" in line
    assert run_python(program, tmp_path / "jobs.db").stderr == ""


def test_a_job_to_run_by_hand_draws_no_complaint(make, store, clock, calls, notices):
    with make(store) as scheduler:
        scheduler.add({"id": "work"}, calls)
        clock.advance("30 days")
        assert (scheduler.trigger("work"), notices) == ("work#1", [])
