"""One engine's life, lived by turns in the npm package and in the wheel."""

import json
import subprocess
from pathlib import Path

from kalends import Engine

ROOT = Path(__file__).parents[2]

TURN_IN_JS = """
import { Engine } from "kalends/scheduler";
import { json } from "node:stream/consumers";

const { snapshot, now, job } = await json(process.stdin);
const engine = Engine.restore(snapshot, { calendars: { open: (year) => [`${year}-01-04`] } });
engine.recover(now);
engine.add(job, now);
const runs = engine.tick(now).map((run) => [run.id, run.attempt, run.local, run.payload, run.input]);
console.log(JSON.stringify({ runs, snapshot: engine.snapshot() }));
"""


def turn_in_js(**turn):
    command = ["node", "--input-type=module", "--eval", TURN_IN_JS]
    return json.loads(subprocess.check_output(command, input=json.dumps(turn), cwd=ROOT, encoding="utf-8"))


def turn_in_python(snapshot, now, job):
    engine = Engine.restore(snapshot, calendars={"open": lambda year: [f"{year}-01-04"]})
    engine.recover(now)
    engine.add(job, now)
    runs = [[run.id, run.attempt, run.local, run.payload, run.input] for run in engine.tick(now)]
    return {"runs": runs, "snapshot": engine.snapshot()}


def test_each_language_carries_on_from_the_others_snapshot():
    snapshot = (ROOT / "tests/fixtures/engine-v1.json").read_text(encoding="utf-8")
    for hour in (13, 14, 15):
        schedule = {"cron": "*/20 * * * *", "timezone": "Asia/Kolkata", "calendar": "open"}
        job = {"id": f"new \N{CALENDAR}{hour}", "schedule": schedule, "jitter": "30m", "payload": [0.1, 1e-7]}
        turn = {"snapshot": snapshot, "now": f"2027-01-04T{hour}:00:00Z", "job": job}
        in_js = turn_in_js(**turn)
        assert in_js == turn_in_python(**turn)
        assert in_js["runs"]
        snapshot = in_js["snapshot"]
