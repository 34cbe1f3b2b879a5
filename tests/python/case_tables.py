"""The case tables that Rust, JS and Python all run."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWN = ROOT / "tests/cases"


def rows(folder):
    """Each case of a folder's tables, with a name for it."""
    return [
        (f"{table.stem}: {case['id']}", case)
        for table in sorted(folder.glob("*.jsonl"))
        for line in table.read_text(encoding="utf-8").split("\n")
        if line.strip()
        for case in [json.loads(line)]
    ]


def cases(*keys):
    """Every case that has all of `keys`, as pytest parameters."""
    extra = os.environ.get("KALENDS_EXTRA_CASES", "").split(os.pathsep)
    folders = [OWN, *(Path(folder) for folder in extra if folder)]
    return [
        pytest.param(case, id=name)
        for folder in folders
        for name, case in rows(folder)
        if case.keys() >= set(keys)
    ]
