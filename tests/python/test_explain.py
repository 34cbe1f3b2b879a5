"""Descriptions, warnings, reasons, conversions and inspection."""

from datetime import date, datetime, timedelta, timezone
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from case_tables import cases
from kalends import DIALECTS, Explanation, KalendsError, Schedule, inspect


@pytest.mark.parametrize("case", cases("description"))
def test_description(case):
    said = Schedule(case["schedule"]).describe(clock=case.get("clock"), brief=case.get("brief"))
    assert said == case["description"]


@pytest.mark.parametrize("case", cases("warns"))
def test_warnings(case):
    warnings = Schedule(case["schedule"]).lint(case["now"])
    assert {warning.code for warning in warnings} >= set(case["warns"])
    if not case["warns"]:
        assert warnings == []
        return
    first = next(warning for warning in warnings if warning.code == case["warns"][0])
    found = {"points_at": first.span and first.text[slice(*first.span)], "fix": first.fix, "path": first.path}
    assert found == {key: case.get(key, value) for key, value in found.items()}
    assert case.get("says", "") in first.message


@pytest.mark.parametrize("case", cases("reason"))
def test_explanation(case):
    wanted = Explanation(case["matches"], case["code"], case["reason"])
    assert Schedule(case["schedule"]).explain(case["time"]) == wanted


@pytest.mark.parametrize("case", cases("target", "gives"))
def test_conversion(case):
    schedule = Schedule(case["schedule"])
    conversion = schedule.convert(case["target"])
    assert str(conversion) == case["gives"]
    assert [warning.code for warning in conversion.warnings] == ["dst_policy"] * case.get("changes_dst", 0)
    assert conversion.schedule.epochs("2027-01-01", "2027-04-01") == schedule.epochs(
        "2027-01-01", "2027-04-01"
    )


def is_for_dateutil(case):
    """It has neither DST rules nor SKIP."""
    return "FREQ" in case["gives"] and "timezone" not in case["schedule"] and "RSCALE" not in case["gives"]


@pytest.mark.parametrize("case", [case for case in cases("gives") if is_for_dateutil(*case.values)])
def test_dateutil_reads_a_converted_rule_alike(case):
    schedule = Schedule(case["schedule"])
    start = datetime(1970, 1, 1, tzinfo=timezone.utc)
    theirs = islice(rrulestr(case["gives"], dtstart=start), 50)
    assert list(theirs) == schedule.take(50, start - timedelta(seconds=1))


@pytest.mark.parametrize("case", cases("target", "loses"))
def test_loss(case):
    with pytest.raises(KalendsError) as raised:
        Schedule(case["schedule"]).convert(case["target"])
    assert raised.value.code == "unsupported"
    assert case["loses"] in raised.value.message


@pytest.mark.parametrize("case", cases("form"))
def test_inspection(case):
    inspection = inspect(case["text"], dialect=case.get("dialect"))
    assert inspection.form == case["form"]
    assert [[field.name, case["text"][slice(*field.span)]] for field in inspection.fields] == case["fields"]
    assert (inspection.error and inspection.error.code) == case.get("fault")


@pytest.mark.parametrize(
    ("text", "options"),
    [(None, {}), (5, {}), ("\ud800 * * * *", {}), ("@daily", {"zone": 1}), ("@daily", {"dialect": 1})],
)
def test_inspect_returns_every_fault(text, options):
    assert isinstance(inspect(text, **options).error, KalendsError)


def test_every_dialect_is_a_target():
    assert len({Schedule("0 9 * * 1").convert(dialect).schedule for dialect in DIALECTS}) == 10


def test_a_date_asks_about_the_day_and_a_datetime_about_the_instant():
    schedule = Schedule("0 9 * * *")
    assert schedule.explain(date(2027, 1, 4)).matches
    assert not schedule.explain(datetime(2027, 1, 4, tzinfo=timezone.utc)).matches


def test_lint_reads_the_clock_by_default():
    assert Schedule(datetime.now(timezone.utc) + timedelta(days=1)).lint() == []
    assert Schedule(datetime.now(timezone.utc) - timedelta(days=1)).lint()[0].code == "never"


def test_the_clock_is_12_or_24():
    with pytest.raises(KalendsError, match="12 or 24"):
        Schedule("@daily").describe(clock=13)


def test_inspect_takes_a_document_or_a_schedule():
    expected = inspect("0 9 * * 0", dialect="apscheduler")
    assert "0 is Monday" in expected.fields[4].help
    document = {"cron": "0 9 * * 0", "dialect": "apscheduler"}
    assert inspect(document) == expected
    assert inspect({"cron": "0 9 * * 0", "dialect": "aws"}, dialect="apscheduler") == expected
    assert inspect(Schedule(document, calendar=lambda year: [])) == expected
    assert inspect({"rrule": "FREQ=DAILY"}).form == "rrule"
    assert inspect({"every": "90m"}).form == "duration"

    union = inspect({"union": [document]})
    assert (union.form, union.fields, union.error) == (None, [], None)
    faulty = inspect({"cron": "0 24 * * *"})
    assert (len(faulty.fields), faulty.error.code, faulty.error.path) == (5, "out_of_range", "cron")
