"""`kalends check` and `npx kalends check` on folders that grow tenfold."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
PROGRAMS = {"Python": [sys.executable, "-m", "kalends"], "Node": ["node", str(ROOT / "npm/dist/cli/main.js")]}
SIZES = 0, 1_000, 10_000, 100_000
REPEATS = 3


def fill(folder: Path, start: int, end: int) -> None:
    """The files of the case table in turn, each in its own folders, with a .gitignore for every hundred."""
    cases = [json.loads(line) for line in (ROOT / "tests/cli/check.jsonl").read_bytes().splitlines()]
    for index in range(start, end):
        case, group = cases[index % len(cases)], folder / str(index // 100)
        path = group / str(index) / case["file"]
        path.parent.mkdir(parents=True)
        path.write_bytes(case["text"].encode())
        if index % 100 == 0:
            (group / ".gitignore").write_text("/build\n*.log\n**/cache/\n")


def seconds(program: list[str], folder: Path) -> float:
    """Processor time, the system's included, which other work on the machine hardly changes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*program, "check", "--list"], cwd=folder, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.stdout.endswith(" warnings\n"), done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    times: dict[str, list[float]] = {name: [] for name in PROGRAMS}
    with TemporaryDirectory() as name:
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            fill(Path(name), start, size)
            for language, program in PROGRAMS.items():
                times[language].append(min(seconds(program, Path(name)) for _ in range(REPEATS)))
    for language, (start_up, *totals) in times.items():
        print(f"{language}: {start_up:.2f} s for an empty folder")
        for size, total in zip(SIZES[1:], totals, strict=True):
            print(f"  {size:7,} files: {total:6.2f} s, {(total - start_up) / size * 1e6:4.0f} µs a file")


if __name__ == "__main__":
    main()
