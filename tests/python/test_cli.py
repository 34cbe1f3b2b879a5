"""The `kalends` command."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from case_tables import ROOT
from kalends._cli import main

CRONTAB = """\
# m h dom mon dow command
MAILTO=ops
0 24 * * * rotate
@reboot warm
CRON_TZ=Europe/Berlin
30\t2  * * * backup
0 9 L * * invoice
"""
WORKFLOW = """\
document: {dsl: "1.0.3", namespace: library, name: overdue}
schedule:
  cron: 15 7 * * 1-6
do:
  - remind: {call: http}
"""


@pytest.fixture
def kalends(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(arguments), *capsys.readouterr()

    return run


@pytest.fixture
def check(kalends):
    """The exit code, and the problems in one file."""

    def run(content, *options):
        Path("file").write_bytes(content if isinstance(content, bytes) else content.encode())
        code, out, _ = kalends("check", "file", "--json", "--now", "2027-01-01", *options)
        assert json.loads(out)["ok"] == (code == 0)
        return code, json.loads(out)["files"][0]["problems"]

    return run


def fields(problems, *names):
    return [tuple(problem[name] for name in names) for problem in problems]


def as_a_program(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "kalends", *arguments], stdout=subprocess.PIPE, **options)


def test_the_manuals_transcripts(kalends):
    page = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    # hosts/test_store_commands.py has the rest.
    page = page.partition("## Operating a store")[0]
    transcripts = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", page, re.MULTILINE)
    assert len(transcripts) > 5
    for command, shown in transcripts:
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(*arguments).parent.mkdir(parents=True, exist_ok=True)
            Path(*arguments).write_text(shown)
        else:
            assert "".join(kalends(*arguments)[1:]) == shown, command


def test_next_as_json_from_a_document(kalends):
    document = '{"cron": "0 9 15 * *", "reschedule": {"skip": "weekends", "by": "preceding"}}'
    code, out, _ = kalends("next", document, "--tz", "asia/tokyo", "-n1", "--after", "2027-05-01", "--json")
    [run] = json.loads(out)["runs"]
    assert (code, json.loads(out)["timezone"]) == (0, "Asia/Tokyo")
    assert fields([run], "time", "local", "origin") == [
        ("2027-05-14T00:00:00Z", "2027-05-14T09:00:00+09:00", "2027-05-15")
    ]


def test_a_schedule_that_never_runs_is_not_an_error(kalends):
    assert kalends("next", "0 0 30 2 *") == (0, "", "There are no more runs.\n")


def test_explain_and_convert_as_json(kalends):
    explained = json.loads(kalends("explain", "0 9 13 * 5", "--at", "2027-01-01T09:00", "--json")[1])
    assert explained["explanation"]["matches"] is True
    assert fields(explained["warnings"], "severity", "code") == [("warning", "day_or")]
    converted = json.loads(kalends("convert", "30 2 * * *", "--tz", "CET", "--to", "aws", "--json")[1])
    assert converted["text"] == "cron(30 2 * * ? *)"
    assert fields(converted["warnings"], "code") == [("dst_policy",)]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["next", "30 24 * * *"], "out_of_range"),
        (["next", "@daily", "--tz", "Mars/Olympus"], "unknown_zone"),
        (["next", "@daily", "-n", "-1"], "out_of_range"),
        (["next", "@daily", "-n", "1000001"], "out_of_range"),
        (["next", '{"cron": }'], "syntax"),
        (["next", '{"union":' + "[" * 100_000], "too_large"),
        (["next", "\udcff"], "syntax"),
        (["explain", "@daily", "--at", "soon"], "syntax"),
        (["convert", "0 9 L * *", "--to", "kubernetes"], "unsupported"),
        (["check", "file", "--now", "soon"], "syntax"),
        (["check", "file", "--tz", "Mars/Olympus"], "unknown_zone"),
    ],
    ids=lambda value: str(value)[:40].encode("ascii", "replace").decode(),
)
def test_bad_input_exits_with_1(kalends, arguments, code):
    exit_code, out, err = kalends(*arguments)
    assert (exit_code, out) == (1, "")
    assert re.match(rf"error: .* \[{code}\]\n", err)
    exit_code, out, err = kalends(*arguments, "--json")
    assert (exit_code, json.loads(out)["error"]["code"], err) == (1, code, "")


def test_a_schedule_without_quotes_gets_a_hint(kalends):
    code, _, err = kalends("next", "0", "9", "README.md", "docs", "1-5")
    assert code == 2
    assert "in quotes" in err


def test_standard_input():
    rule = b"\xef\xbb\xbfDTSTART;TZID=Asia/Tokyo:20270104T090000\r\nRRULE:FREQ=DAILY;COUNT=1\r\n"
    program = as_a_program("next", "-", "-n", "1", "--after", "2027-01-01", stdin=subprocess.PIPE)
    assert program.communicate(rule)[0].split() == [b"2027-01-04T09:00:00+09:00"]


def test_a_reader_that_stops_early_causes_no_traceback():
    with as_a_program("next", "* * * * *", "-n", "20000", stderr=subprocess.PIPE) as program:
        program.stdout.readline()
        program.stdout.close()
        assert program.stderr.read() == b""


@pytest.mark.parametrize(
    "saved",
    [CRONTAB, f"\ufeff{CRONTAB}", CRONTAB.replace("\n", "\r\n"), CRONTAB.replace("\n", "\r")],
    ids=range(4),
)
def test_every_line_of_a_crontab_is_checked(check, saved):
    code, problems = check(saved)
    assert code == 1
    assert fields(problems, "line", "severity", "code") == [
        (3, "error", "out_of_range"),
        (6, "warning", "dst_gap"),
        (6, "warning", "dst_fold"),
        (7, "warning", "unsupported"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        WORKFLOW,
        "# m h dom mon dow command\n",
        "17 * * * * root cd / && run-parts --report /etc/cron.hourly\n",
        '{"cronExpression": "0 0 9 * * *", "timezone": "Asia/Tokyo"}',
        "- {id: a, after: 5m}\n- {id: b, schedule: '@daily', on: {any: []}}",
    ],
)
def test_sound_files_pass(check, content):
    assert check(content, "--strict") == (0, [])


def test_a_workflows_error_has_its_path_and_line(check):
    code, problems = check(WORKFLOW.replace("15 7", "15 77"))
    assert (code, fields(problems, "path", "line", "span")) == (1, [("schedule.cron", 3, [3, 5])])


def test_warnings_fail_only_if_strict(check):
    jobs = "- id: a\n  schedule: 0 0 30 2 *\n- id: b\n  schedule: {cron: '*/7 * * * *'}"
    code, problems = check(jobs)
    assert (code, check(jobs, "--strict")[0]) == (0, 1)
    assert fields(problems, "job", "code", "path", "line") == [
        ("a", "never", "schedule", 2),
        ("b", "uneven_step", "schedule.cron", 4),
    ]


def test_a_fault_in_a_job_has_its_path(check):
    code, problems = check("- {id: a, after: 5m}\n- {id: b, shedule: '@daily'}")
    assert (code, fields(problems, "code", "path")) == (1, [("unknown_key", "[1].shedule")])


def test_calendars_that_the_program_supplies(check):
    job = "id: a\nschedule: {cron: '@daily', reschedule: {skip: closed, by: following}}"
    assert fields(check(job)[1], "code") == [("unknown_calendar",)]
    assert check(job, "--calendar", "closed", "--strict") == (0, [])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (WORKFLOW.encode("utf-16-le"), "unreadable"),
        ("", "invalid"),
        ("a: [", "syntax"),
        ("#" * (17 << 20), "too_large"),
    ],
    ids=["utf-16 with no mark", "empty", "broken", "huge"],
)
def test_a_file_that_is_not_a_document(check, content, code):
    exit_code, problems = check(content)
    assert (exit_code, fields(problems, "code")) == (1, [(code,)])


def test_a_missing_file_does_not_stop_the_others(kalends):
    Path("sound.yaml").write_text(WORKFLOW)
    code, out, _ = kalends("check", "missing", "sound.yaml")
    assert code == 1
    assert out.startswith("missing: error: cannot read")
    assert out.endswith("1 job in 2 files: 1 error, 0 warnings\n")


def test_a_files_control_characters_do_not_reach_the_terminal(kalends):
    Path("crontab").write_text("0 \x1b[2J * * * task")
    assert "  0 ?[2J * * * task\n    ^^^^\n" in kalends("check", "crontab")[1]
