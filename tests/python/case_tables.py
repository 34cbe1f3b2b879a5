"""The case tables that Rust, JS and Python all run."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def cases(*keys):
    """Every case that has all of `keys`, as pytest parameters."""
    extra = os.environ.get("KALENDS_EXTRA_CASES", "").split(os.pathsep)
    folders = [ROOT / "tests/cases", *(Path(folder) for folder in extra if folder)]
    return [
        pytest.param(case, id=f"{table.stem}: {case['id']}")
        for folder in folders
        for table in sorted(folder.glob("*.jsonl"))
        for line in table.read_text(encoding="utf-8").split("\n")
        if line.strip() and (case := json.loads(line)).keys() >= set(keys)
    ]
