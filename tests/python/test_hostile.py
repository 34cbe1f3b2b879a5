"""Documents and filters written to hang or to fill memory, each in a process that has little of either."""

import json
import subprocess
import sys

import pytest

from case_tables import ROOT

CHILD = """
import json, resource, sys
from kalends import Engine, KalendsError, load_jobs

resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

case, now, engine, refused = json.load(sys.stdin), "2027-01-04", Engine(), None
engine.add({"id": "bystander", "on": {"any": []}}, now)
try:
    if "document" in case:
        load_jobs("".join(piece * times for piece, times in case["document"]))
    else:
        engine.add({"id": "hostile", "on": {"one": {"with": {"data": "${ " + case["jq"] + " }"}}}}, now)
except KalendsError as error:
    refused = error.code
data = {"list": list(range(2000))}
runs = engine.emit({"specversion": "1.0", "id": "a", "source": "/", "type": "t", "data": data}, now)
print(json.dumps([refused, runs, [f"{notice.job} {notice.kind}" for notice in engine.notices()]]))
"""

CASES = [json.loads(line) for line in (ROOT / "tests/fixtures/hostile.jsonl").read_bytes().splitlines()]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_it_is_refused_or_stopped_and_other_jobs_carry_on(case):
    child = subprocess.run(
        [sys.executable, "-c", CHILD], input=json.dumps(case), capture_output=True, text=True
    )
    assert child.returncode == 0, child.stderr
    refused = case.get("refused")
    assert json.loads(child.stdout) == [refused, ["bystander#1"], [] if refused else ["hostile error"]]
