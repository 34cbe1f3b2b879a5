"""The README and the docs: each Python block prints what it says, and links lead somewhere.

docs/contributing.md has the conventions.
"""

import ast
import re
import signal
import subprocess
import sys
from textwrap import dedent

import pytest

from case_tables import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^ *```python(?: (\S+))?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PRINTED = re.compile(r"# → ?(.*)")
FILE_NAME = re.compile(r"# \w+\.py\n")


def programs():
    """A block alone, or all of a page's blocks that name their files."""
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        named = []
        for block in BLOCK.finditer(text):
            step = block[1], dedent(block[2])
            if FILE_NAME.match(step[1]):
                named.append(step)
            else:
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param([step], id=f"{page.relative_to(ROOT)}:{line}")
        if named:
            yield pytest.param(named, id=str(page.relative_to(ROOT)))


def run(code, folder, until_stopped):
    (folder / "example.py").write_text(code, encoding="utf-8")
    command = [sys.executable, "-u", "-X", "utf8", "example.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, encoding="utf-8", **pipes) as program:
        try:
            first = program.stdout.readline() if until_stopped else ""
            if until_stopped:
                program.send_signal(signal.SIGTERM)
            rest, errors = program.communicate(timeout=120)
        finally:
            program.kill()
    assert program.returncode == 0, errors
    return first + rest


@pytest.mark.parametrize("steps", list(programs()))
def test_block(steps, tmp_path):
    for mode, code in steps:
        if mode == "no-run":
            ast.parse(code)
            continue
        printed = run(code, tmp_path, mode == "until-stopped")
        unread = (line.strip() for line in printed.splitlines())
        for expected in PRINTED.findall(code):
            assert expected.strip() in unread, f"{expected!r} is missing or out of order in:\n{printed}"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
