"""The wheel and a git URL each install into an empty environment and answer there."""

import os
import subprocess
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

PROGRAM = """
import importlib.metadata, importlib.resources, pickle, sys
import kalends

assert kalends.__file__.startswith(sys.prefix)
assert kalends.__version__ == importlib.metadata.version("kalends")
assert all((importlib.resources.files("kalends") / name).is_file() for name in ("py.typed", "_native.pyi"))
schedule = pickle.loads(pickle.dumps(kalends.Schedule("0 9 * * 1-5", timezone="America/Vancouver")))
print(schedule.next("2027-01-02").isoformat())
"""


@pytest.fixture
def python(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)

    def run(*arguments, **variables):
        command = [tmp_path / "env/bin/python", "-I", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    return run


def test_wheel_needs_no_other_package(python, tmp_path):
    [wheel] = (ROOT / "dist").glob("*.whl")
    python("-m", "pip", "install", "--no-index", wheel)
    assert python("-c", PROGRAM) == "2027-01-04T09:00:00-07:00"
    command = [tmp_path / "env/bin/kalends", "next", "@daily", "-n", "1", "--after", "2027-01-01"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "2027-01-02T00:00:00+00:00\n"


def test_git_url(python):
    # Unoptimised, and reusing compiled dependencies: the wheel has already been through the slow build.
    quick = {"MATURIN_PEP517_ARGS": "--profile dev", "CARGO_TARGET_DIR": str(ROOT / "target")}
    python("-m", "pip", "install", f"git+{ROOT.as_uri()}", **quick)
    assert python("-c", PROGRAM) == "2027-01-04T09:00:00-07:00"
