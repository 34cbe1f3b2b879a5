"""Writes each fuzz target's first inputs to fuzz/corpus, from the case tables and fixtures."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent

# The targets that take the value of each key, wherever in a case it stands.
TARGETS = {
    "cron": ["cron"],
    "rrule": ["rrule"],
    "every": ["duration"],
    "lasting": ["duration"],
    "schedule": ["schedule", "cron", "rrule", "duration"],
    "calendar": ["calendar"],
    "ics": ["ics"],
    "phrase": ["phrase"],
    "skip": ["calendar"],
    "add": ["jobs"],
    "load": ["jobs"],
    "data": ["filter"],
    "from": ["filter"],
}


def seeds(value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from seeds(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            text = item if isinstance(item, str) else json.dumps(item)
            yield from ((target, text) for target in TARGETS.get(key, []))
            yield from seeds(item)


def main() -> None:
    tables = (ROOT / "tests/cases").glob("*.jsonl")
    cases = [json.loads(line) for table in tables for line in table.read_bytes().splitlines() if line]
    snapshots = [("snapshot", path.read_text("utf-8")) for path in ROOT.glob("tests/fixtures/engine-v*.json")]
    files = map(json.loads, (ROOT / "tests/cli/check.jsonl").read_bytes().splitlines())
    checked = [("check", f"{file['file']}\n{file['text']}") for file in files]
    for target, text in [*seeds(cases), *snapshots, *checked]:
        folder, content = ROOT / "fuzz/corpus" / target, text.encode(errors="replace")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
