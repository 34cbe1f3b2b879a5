"""`Schedule.from_text`: the phrase rows of the case tables, and the keys beside a phrase."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from case_tables import cases
from kalends import Schedule
from kalends._cli import main
from refusals import refusal

DATES = [f"2027-{day}" for day in ["01-18", "03-26", "05-31", "07-05", "12-24", "12-31"]]
KEYS = {"start": "2027-01-04", "calendars": {"holidays": {"dates": DATES}}}


def runs(schedule):
    return [run.local for run in schedule.preview(60, "2026-01-01")]


@pytest.mark.parametrize("case", cases("phrase", "means"))
def test_meaning(case):
    assert runs(Schedule.from_text(case["phrase"], **KEYS)) == runs(Schedule(case["means"]))


@pytest.mark.parametrize("case", cases("phrase", "error"))
def test_refusal(case):
    error = refusal(Schedule.from_text, case["phrase"], **KEYS)
    words = error.text[slice(*error.span)]
    assert (error.code, words) == (case.get("code", error.code), case.get("at", words))
    assert error.hint


def test_keys_may_be_python_values():
    start = datetime(2027, 1, 4, 12, tzinfo=ZoneInfo("Asia/Tokyo"))
    working = Schedule.from_text(
        "every working day at 9am",
        start=start,
        calendars={"holidays": lambda year: [date(year, 1, 5)]},
        except_=[date(2027, 1, 6)],
    )
    assert runs(working)[0] == "2027-01-07T09:00:00+09:00"


def test_a_zone_or_bound_that_the_keys_give_differently_is_refused():
    assert Schedule.from_text("daily, Tokyo time", timezone=ZoneInfo("Asia/Tokyo")).timezone == "Asia/Tokyo"
    assert refusal(Schedule.from_text, "daily, Tokyo time", timezone="UTC").span == (7, 17)
    assert Schedule.from_text("daily until 1 May 2027", end=date(2027, 5, 1)).to_dict()["end"] == "2027-05-01"
    assert refusal(Schedule.from_text, "daily until 1 May 2027", end=date(2027, 6, 1)).code == "invalid"


def test_only_text_is_read():
    assert refusal(Schedule.from_text, {"cron": "* * * * *"}).code == "invalid"


def test_the_command_line_starts_today_only_where_a_start_is_needed(capsys):
    zone = ZoneInfo("Pacific/Kiritimati")
    before = datetime.now(zone).date()
    assert main(["next", "every other day at noon Pacific/Kiritimati", "-n1", "--after=2000-01-01"]) == 0
    assert (
        before <= datetime.fromisoformat(capsys.readouterr().out.strip()).date() <= datetime.now(zone).date()
    )
    assert main(["convert", "weekdays at 9am", "--to", "quartz"]) == 0
    assert capsys.readouterr().out == "0 0 9 ? * MON-FRI\n"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("0 9 1 1 MONN", "did you mean MON"),
        ("0 9 MON", "fields"),
        ("0 9 * * weekdays", "week"),
        ("@dayly", "@daily"),
        ("evry day at 9am", '"every"'),
        ("9am daily blorp", '"blorp" does not fit'),
    ],
)
def test_the_command_line_gives_the_error_of_the_form_that_was_meant(capsys, text, says):
    assert main(["next", text]) == 1
    said = capsys.readouterr().err
    assert says in said
    assert ("does not fit" in said) == ("am" in text)
