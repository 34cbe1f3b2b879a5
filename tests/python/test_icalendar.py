"""iCalendar files in and out, against `icalendar` and `recurring-ical-events`."""

import re
from datetime import date, datetime, timedelta, timezone
from random import Random
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from case_tables import cases
from kalends import Calendar, KalendsError, Schedule

UTC = timezone.utc
SPAN = date(2027, 1, 1), date(2028, 1, 1)
ZONES = ["America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "Pacific/Auckland"]
RULES = ["FREQ=DAILY;INTERVAL=5", "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2"]
STEPS = dict(zip(RULES, map(timedelta, [5, 7, 14]), strict=True))
HOSTILE = "Tea; cake, \\n and\r\nEND:VEVENT\nBEGIN:VEVENT " + "日本語é😀" * 30


def file_of(*events, head=()):
    lines = [line for event in events for line in ["BEGIN:VEVENT", *event, "END:VEVENT"]]
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *head, *lines, "END:VCALENDAR", ""])


def random_series(random, uid):
    """A series with skips, extra dates, moves and a stale revision, and the VTIMEZONE that it needs."""
    kind, zone = random.choice(["date", "floating", "utc", "named", "defined"]), random.choice(ZONES)
    # Both readers' answers for the hours in which clocks change are tested elsewhere.
    start = datetime(2026, 11, 1, random.choice([0, 5, 12, 22])) + timedelta(random.randrange(300))
    name = f"Office {ZONES.index(zone)}" if kind == "defined" else zone

    def line(key, time):
        form = {"date": ";VALUE=DATE:%Y%m%d", "floating": ":%Y%m%dT%H%M%S", "utc": ":%Y%m%dT%H%M%SZ"}
        return key + time.strftime(form.get(kind, f";TZID={name}:%Y%m%dT%H%M%S"))

    def times(time):
        length = (
            timedelta(random.randint(1, 3)) if kind == "date" else timedelta(hours=random.choice([1, 11, 31]))
        )
        return [f"UID:{uid}", line("DTSTART", time), line("DTEND", time + length)]

    rule = random.choice(RULES)
    skipped, moved = (start + STEPS[rule] * nth for nth in random.sample(range(6), 2))
    until = (start + timedelta(random.randrange(100, 200))).strftime("%Y%m%dT%H%M%S")
    until = {"date": until[:8], "floating": until}.get(kind, until + "Z")
    ending = random.choice(["", f";COUNT={random.randint(6, 20)}", f";UNTIL={until}"])
    events = [
        [*times(start), "SEQUENCE:1", f"RRULE:{rule}{ending}", line("EXDATE", skipped)],
        [*times(moved + timedelta(2)), "SEQUENCE:1", line("RECURRENCE-ID", moved)],
        [*times(start - timedelta(1)), "SEQUENCE:0", "RRULE:FREQ=DAILY"],
    ]
    events[0] += [line("RDATE", start + timedelta(3))] * random.randint(0, 1)
    return events[: random.randint(1, 3)], (name, zone) if kind == "defined" else None


def definition(name, zone):
    component = icalendar.Timezone.from_tzinfo(ZoneInfo(zone), name, date(2025, 1, 1), date(2030, 1, 1))
    return component.to_ical().decode().strip()


def covered(event, zone):
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    if isinstance(start, datetime):
        if zone and start.tzinfo:
            start, end = start.astimezone(ZoneInfo(zone)), end.astimezone(ZoneInfo(zone))
        start, end = start.date(), (end - timedelta(seconds=1)).date() + timedelta(1)
    return {start + timedelta(day) for day in range((end - start).days)}


@pytest.mark.parametrize("seed", range(120))
def test_generated_files_have_the_dates_that_recurring_ical_events_gives(seed):
    random = Random(seed)
    series = [random_series(random, uid) for uid in range(random.randint(1, 2))]
    events = [event for events, _ in series for event in events]
    random.shuffle(events)
    text = file_of(*events, head=[definition(*zone) for zone in sorted({zone for _, zone in series if zone})])
    zone = random.choice([None, None, *ZONES])

    reader = recurring_ical_events.of(icalendar.Calendar.from_ical(text))
    shown = reader.between(SPAN[0] - timedelta(5), SPAN[1] + timedelta(5))
    expected = sorted({day for event in shown for day in covered(event, zone) if SPAN[0] <= day < SPAN[1]})
    assert Calendar({"ics": text, "timezone": zone}).between(*SPAN) == expected, text


def events_of(text):
    assert all(len(line.encode()) <= 75 for line in text.split("\r\n"))
    return icalendar.Calendar.from_ical(text).walk("VEVENT")


def test_an_exported_schedule_has_its_spans_and_its_summary():
    nights = Schedule("30 1 * * SUN", timezone="Europe/London", lasting="90m", dst={"fold": "both"})
    events = events_of(nights.to_ics(*SPAN, summary=HOSTILE))
    in_utc = [tuple(time.astimezone(UTC) for time in span) for span in nights.spans(*SPAN)]
    assert [(event.start, event.end) for event in events] == in_utc
    assert {str(event["SUMMARY"]) for event in events} == {HOSTILE.replace("\r\n", "\n")}
    assert len({event["UID"] for event in events}) == len(events) == 53


def test_a_uid_outlives_edits_and_differs_between_series():
    def uids(schedule, start="2027-01-01"):
        return [event["UID"] for event in events_of(schedule.to_ics(start, "2027-02-01"))]

    weekly = Schedule("0 9 * * MON", timezone="Asia/Tokyo")
    first, second, _, fourth = uids(weekly)
    edited = (
        Schedule(weekly, lasting="1h").skip("2027-01-18T09:00").move("2027-01-04T09:00", "2027-01-12T15:00")
    )
    assert uids(edited) == [second, first, fourth]
    assert uids(weekly, "2027-01-20") == [fourth]
    assert not {*uids(weekly)} & {*uids(Schedule("0 9 * * MON,TUE", timezone="Asia/Tokyo"))}


def test_an_exported_calendar_has_an_all_day_event_for_each_date():
    paydays = Calendar({"source": "weekdays", "nth": -1, "per": "month"})
    text, dates = paydays.to_ics(*SPAN, "Payday"), paydays.between(*SPAN)
    assert [(event.start, event.end) for event in events_of(text)] == [
        (day, day + timedelta(1)) for day in dates
    ]
    assert Calendar({"ics": text}).between(*SPAN) == dates


def test_an_export_has_its_local_dates_when_it_is_read_again():
    evenings = Schedule("0 22 1 * *", timezone="America/Vancouver")
    assert Calendar({"ics": evenings.to_ics(*SPAN)}).between(*SPAN) == [
        date(2027, n, 1) for n in range(1, 13)
    ]


def test_an_export_past_the_limit_is_refused():
    with pytest.raises(KalendsError) as refusal:
        Schedule("* * * * *").to_ics(*SPAN)
    assert refusal.value.code == "too_large"


def test_lint_lists_the_events_that_were_left_out():
    bad = [[f"UID:bad-{number}", "DTSTART:soon"] for number in range(25)]
    feed = {"ics": file_of(["DTSTART:20270104"], *bad), "invalid": "skip"}
    warnings = Calendar("weekdays").difference(feed).lint()
    assert {warning.code for warning in warnings} == {"skipped_event"}
    assert len(warnings) == 21
    assert 'line 8, in the event "bad-0"' in warnings[0].message
    assert Calendar({"ics": file_of(["DTSTART:20270104"]), "invalid": "skip"}).lint() == []


SAVED = {
    "lower case": str.lower,
    "a byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CR twice": lambda text: text.replace("\n", "\r\r\n"),
    "blank lines and trailing spaces": lambda text: text.replace("\n", " \t\n\n"),
    "folded": lambda text: "\n".join("\n ".join(re.findall(".{1,7}", line)) for line in text.split("\n")),
}


@pytest.mark.parametrize("saved", SAVED)
def test_the_way_that_a_file_is_saved_makes_no_difference(saved):
    rows = [row.values[0] for row in cases("calendar", "between", "expect")]
    files = [row for row in rows if str(row["calendar"]).startswith("{'ics': 'BEGIN")]
    assert len(files) > 50
    for row in files:
        text = SAVED[saved](re.sub(r"\r?\n[ \t]|\r", "", row["calendar"]["ics"]))
        dates = Calendar({**row["calendar"], "ics": text}).between(*row["between"])
        assert list(map(str, dates)) == row["expect"], row["id"]
