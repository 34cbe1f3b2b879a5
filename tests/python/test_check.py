"""`kalends` and `npx kalends` as programs. Each test runs both, and holds them to one answer."""

import json
import os
import subprocess
import sys

import pytest

from case_tables import ROOT, rows

PROGRAMS = [sys.executable, "-m", "kalends"], ["node", ROOT / "npm/dist/cli/main.js"]
CASES = [case for _, case in rows(ROOT / "tests/cli")]
NOW = "--now", "2027-01-01"
BAD_ENTRY = "0 24 * * * job\n"
SAVED = {
    "as written": lambda text: text.encode(),
    "Windows line ends": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": lambda text: text.replace("\r\n", "\n").replace("\n", "\r").encode(),
    "UTF-16, as PowerShell writes": lambda text: text.encode("utf-16"),
    "spaces at line ends": lambda text: text.replace("\r\n", "\n").replace("\n", "  \n").encode(),
}


def both(folder, *arguments, stdin=""):
    """The exit code, standard output and standard error."""
    environment = os.environ | {"TZ": "Asia/Tokyo", "PYTHONUTF8": "1"}
    options = {"cwd": folder, "env": environment, "capture_output": True, "encoding": "utf-8", "timeout": 120}
    done = [subprocess.run([*program, *arguments], input=stdin, **options) for program in PROGRAMS]
    python, node = ((each.returncode, each.stdout, each.stderr) for each in done)
    assert python == node
    return python


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def checked(folder, *arguments, stdin=""):
    """Each file's row, by its name."""
    code, out, err = both(folder, "check", "--json", *NOW, *arguments, stdin=stdin)
    assert (code, err) == (0 if json.loads(out)["ok"] else 1, "")
    return {row["file"]: row for row in json.loads(out)["files"]}


def outcome(row):
    def lines(severity):
        return sorted({problem["line"] for problem in row["problems"] if problem["severity"] == severity})

    codes = [problem["code"] for problem in row["problems"]]
    return {"jobs": row["jobs"], "errors": lines("error"), "warnings": lines("warning"), "codes": codes}


def expected(case):
    return {key: value for key, value in case.items() if key not in ("id", "file", "text")}


@pytest.mark.parametrize("saved", SAVED)
def test_the_cases(tmp_path, saved):
    write(tmp_path, {f"{case['id']}/{case['file']}": SAVED[saved](case["text"]) for case in CASES})
    found = checked(tmp_path, "--list")
    nothing = {"jobs": 0, "problems": []}
    outcomes = {case["id"]: outcome(found.get(f"{case['id']}/{case['file']}", nothing)) for case in CASES}
    assert outcomes == {case["id"]: expected(case) for case in CASES}


def test_every_format_has_every_problem(tmp_path):
    write(tmp_path, {f"{case['id']}/{case['file']}": case["text"] for case in CASES})
    problems = sum(len(case["codes"]) for case in CASES)
    text = both(tmp_path, "check", *NOW)[1]
    assert text.count(": error: ") + text.count(": warning: ") == problems
    *annotations, summary = both(tmp_path, "check", "--format", "github", *NOW)[1].splitlines()
    assert [line[:2] for line in annotations] == ["::"] * problems
    assert text.endswith(f"\n{summary}\n")


def test_a_copy_under_any_name_is_known_by_its_content(tmp_path):
    ids = (
        "github-sunday-seven helm-branches kubernetes-json wrangler-toml-refused wrangler-jsonc vercel-names"
    )
    cases = [case for case in CASES if case["id"] in ids.split()]
    write(tmp_path, {str(index): case["text"] for index, case in enumerate(cases)})
    found = checked(tmp_path, *map(str, range(6)), "-", stdin=BAD_ENTRY)
    assert outcome(found.pop("-"))["codes"] == ["out_of_range"]
    assert [outcome(row) for row in found.values()] == [expected(case) for case in cases]


def test_named_files_with_no_schedule_pass(tmp_path):
    files = {
        "crontab": "",
        "service.yaml": "apiVersion: v1\nkind: Service\n",
        "all.yaml": '{{- include "all" . }}\n',
    }
    write(tmp_path, files)
    assert both(tmp_path, "check", *files) == (0, "0 jobs in 3 files: 0 errors, 0 warnings\n", "")


def test_list(tmp_path):
    wanted = "github-timezone", "kubernetes-suspended-and-never", "crontab-reboot-and-random"
    write(tmp_path, {case["file"]: case["text"] for case in CASES if case["id"] in wanted})
    lines = both(tmp_path, "check", "--list", "--tz", "local", *NOW, "deploy", "k8s/")[1].splitlines()
    assert lines[:4] == [
        "deploy/crontab:1: @reboot  When cron starts",
        "deploy/crontab:2: 0~30 4 * * *  At 04:00 every day (Asia/Tokyo); or later, as ~ draws",
        "deploy/crontab:3: @daily  At 00:00 every day (Asia/Tokyo)  next: 2027-01-02T00:00:00+09:00",
        "k8s/a.yaml:6: 0 0 31 2 *  At 00:00 on the 31st of February every year (Asia/Tokyo); suspended",
    ]
    [workflow] = checked(tmp_path, "--list", ".github").values()
    assert [
        (row["line"], row["platform"], row["timezone"], row["next"]) for row in workflow["schedules"]
    ] == [
        (4, "github", "Europe/Dublin", "2027-01-01T08:45:00+00:00"),
        (6, "github", "America/New_York", "2027-01-01T02:30:00-05:00"),
        (8, "github", None, None),
    ]


def test_what_git_ignores_is_passed_over(tmp_path):
    kept = ["a/keep.cron", "a/top/crontab", "inner/x.cron", "out.cron/crontab"]
    ignored = ["a/b/own/crontab", "a/build/crontab", "a/excluded/crontab", "a/x.cron", "top/crontab"]
    write(tmp_path, dict.fromkeys([*kept, *ignored, "node_modules/a/crontab"], BAD_ENTRY))
    rules = {
        ".gitignore": "\ufeffbuild/\r\n# a comment\r\n/top\r\n*.cron\r\n!out.cron/\r\n",
        ".git/info/exclude": "excluded\n",
        "a/.gitignore": "!keep.cron\n**/own\n",
        "inner/.git": "gitdir: elsewhere\n",
    }
    write(tmp_path, rules)
    assert list(checked(tmp_path)) == kept
    assert list(checked(tmp_path / "a", ".", "top")) == ["keep.cron", "top/crontab"]
    assert list(checked(tmp_path, "top", "a/x.cron")) == ["top/crontab", "a/x.cron"]


def test_a_workflow_is_known_from_inside_its_folder(tmp_path):
    write(tmp_path, {".github/workflows/a.yml": "on: {schedule: [{cron: '@daily'}]}"})
    assert outcome(checked(tmp_path / ".github/workflows")["a.yml"])["codes"] == ["unsupported"]


def test_links_and_pipes_are_not_followed(tmp_path):
    write(tmp_path, {"a/crontab": BAD_ENTRY})
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "gone.yaml").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.yaml")
    assert list(checked(tmp_path)) == ["a/crontab"]


def test_files_that_cannot_be_read_do_not_stop_the_others(tmp_path):
    head = "kind: CronJob\nspec: {schedule: '@daily'}\n"
    laughs = "".join(f"a{level + 1}: &a{level + 1} [*a{level}, *a{level}]\n" for level in range(40))
    files = {
        "aliases.yaml": f"{head}a0: &a0 x\n{laughs}",
        "crontab": "# Größe\n0 9 * * * prüfen\n".encode("latin-1"),
        "deep.yaml": f"{head}a: {'[' * 200}{']' * 200}",
        "huge.yaml": head + "#\r\n" * (6 << 20),
        "many.cron": BAD_ENTRY * 100_001,
        "unrelated.json": "[" * (17 << 20),
        "vercel.json": '{"crons": ' + "[" * 100_000,
        "wrangler.toml": "crons = " + "[" * 100_000,
    }
    write(tmp_path, files)
    found = checked(tmp_path, "missing", ".")
    assert {name: (row["jobs"], *outcome(row)["codes"]) for name, row in found.items()} == {
        "missing": (0, "unreadable"),
        "aliases.yaml": (0, "too_large"),
        "crontab": (1,),
        "deep.yaml": (0, "too_large"),
        "huge.yaml": (0, "too_large"),
        "many.cron": (0, "too_large"),
        "vercel.json": (0, "syntax"),
        "wrangler.toml": (0, "syntax"),
    }


def test_names_and_text_cannot_forge_a_command(tmp_path):
    name = "::error::a,b%\n::warning::\x1b##[group]/wrangler.json"
    write(tmp_path, {name: json.dumps({"triggers": {"crons": ["::stop-commands::x\n::error::y"]}})})
    for output in "text", "json":
        out = both(tmp_path, "check", "--list", "--format", output)[1]
        assert not [line for line in out.splitlines() if line.lstrip().startswith("::") or "##[" in line]
        assert "\x1b" not in out
    assert list(checked(tmp_path)) == [name]
    annotation, _ = both(tmp_path, "check", "--format", "github")[1].splitlines()
    assert annotation.startswith(
        "::error file=?%3Aerror%3A%3Aa%2Cb%25 %3A%3Awarning%3A%3A?#?[group]/wrangler.json,line=1,"
        "title=kalends (syntax)::Cloudflare takes five fields, but this has 2%0A"
    )


@pytest.mark.parametrize(
    ("arguments", "code", "part"),
    [
        (["next", "0 9 * * *", "--tz=local", "-n1", "--after", "2027-01-01"], 0, "01T09:00:00+09:00"),
        (
            ["next", '{"every": "1h"}', "--timezone", "-05:00", "--after", "2027-01-01", "--json"],
            0,
            "T06:00:00Z",
        ),
        (["next", "0 9 * * mö"], 1, "          ^^\n"),
        (["next", "0 9 * * 😀", "--json"], 1, "\\ud83d\\ude00"),
        (["next", "\udcff"], 1, "[syntax]"),
        (["explain", "30 14 * * *", "--clock", "12", "--at", "2027-01-01", *NOW], 0, "2:30 PM"),
        (["convert", "0 9 * * 1-5", "--to", "cloudflare"], 0, "0 9 * * MON-FRI"),
        (["check"], 0, "0 jobs in 0 files"),
        (["check", "--help"], 0, "--format NAME"),
        (["--version"], 0, "tzdb"),
        (["next"], 2, "give a schedule"),
        (["next", "@daily", "-n", "few"], 2, "whole number"),
        (["convert", "@daily"], 2, "--to TARGET"),
        (["check", "--format", "xml"], 2, "text, json, github"),
        (["check", "--lsit"], 2, 'unknown option "--lsit"'),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_commands(tmp_path, arguments, code, part):
    status, out, err = both(tmp_path, *arguments)
    assert status == code
    assert part in out + err


def test_the_hook_finds_a_fault(tmp_path):
    [entry] = [
        line for line in (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines() if "entry:" in line
    ]
    write(tmp_path, {"deploy/crontab": BAD_ENTRY})
    code, out, _ = both(tmp_path, *entry.split()[2:])
    assert (code, out.partition(" error")[0]) == (1, "deploy/crontab:1:")
