"""Runs the engine scenarios of the case tables."""

from datetime import timezone

import pytest

from case_tables import cases
from kalends import Engine, load_jobs

# The keys that a step may have beside its action and `now`.
DETAILS = {"finish": ["error"], "tick": ["attempts", "inputs"]}


def iso(time):
    if time is None:
        return None
    return time.astimezone(timezone.utc).isoformat(timespec="milliseconds")[:-6].removesuffix(".000") + "Z"


def described(runs, expected):
    """The runs in the form that `expected` has."""
    ids = [run.id for run in runs]
    if isinstance(expected, list):
        return ids
    first, last = (ids[0], ids[-1]) if ids else (None, None)
    every = {"count": len(runs), "first": first, "last": last, "times": [iso(run.time) for run in runs]}
    return {key: every[key] for key in expected}


@pytest.mark.parametrize("case", cases("steps"))
def test_scenario(case):
    engine, latest, kinds = Engine(), {}, set()
    for step in case["steps"]:
        now = step["now"]
        [action] = step.keys() - {"now", *(key for action in step for key in DETAILS.get(action, []))}
        given = step[action]
        match action:
            case "add" | "emit" | "pause" | "resume" | "trigger" | "remove":
                getattr(engine, action)(given, now)
            case "load":
                for job in load_jobs(given):
                    engine.add(job, now)
            case "rebase":
                engine.rebase(now)
            case "backfill":
                engine.backfill(*given, now)
            case "finish":
                engine.finish(latest[given], now, step.get("error"))
            case "restart":
                engine = Engine.restore(engine.snapshot())
                engine.recover(now)
            case "tick":
                runs = engine.tick(now)
                latest.update((run.id, run) for run in runs)
                seen = {
                    "now": now,
                    "tick": described(runs, given),
                    "attempts": [run.attempt for run in runs],
                    "inputs": [[event["id"] for event in run.input] for run in runs],
                }
                assert {key: seen[key] for key in step} == step
            case "materialize":
                assert described(engine.materialize(now), given) == given, now
            case "wake":
                assert iso(engine.next_wake()) == given, now
            case "notices":
                assert kinds == set(given), now
            case _:
                pytest.fail(f"unknown step {action}")
        kinds.update(notice.kind for notice in engine.notices())
