"""Reading a calendar program's export, and listing a year of it."""

from datetime import date, datetime, timedelta
from random import Random
from time import process_time

import icalendar
import recurring_ical_events

from kalends import Calendar

EVENTS = 10_000
YEAR = date(2027, 1, 1), date(2028, 1, 1)
ROUNDS = 3


def event(number: int, random: Random) -> list[str]:
    """Over twenty years, on a third of the days. One in ten is a weekly series with a skip and a move."""
    start = datetime(2010, 1, 4, random.randrange(8, 18)) + timedelta(
        7 * random.randrange(1040) + random.randrange(2)
    )

    def lines(time: datetime, *more: str) -> list[str]:
        return [
            "BEGIN:VEVENT",
            f"UID:{number}@example.com",
            "DTSTAMP:20260101T000000Z",
            line("DTSTART", time),
            line("DTEND", time + timedelta(hours=1)),
            f"SUMMARY:Meeting {number}",
            "DESCRIPTION:" + "\r\n ".join(["Agenda\\, notes and the address of the call. "] * 3),
            *more,
            "END:VEVENT",
        ]

    if number % 10:
        return lines(start)
    rule, week = f"RRULE:FREQ=WEEKLY;COUNT={random.randrange(4, 40)}", timedelta(7)
    moved = lines(start + 2 * week + timedelta(2), line("RECURRENCE-ID", start + 2 * week))
    return lines(start, rule, line("EXDATE", start + week)) + moved


def line(name: str, time: datetime) -> str:
    return f"{name};TZID=Europe/Berlin:{time:%Y%m%dT%H%M%S}"


def ours(text: str) -> list[date]:
    return Calendar({"ics": text}).between(*YEAR)


def theirs(text: str) -> list[date]:
    events = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(*YEAR)
    return sorted({each["DTSTART"].dt.date() for each in events})


def main() -> None:
    random = Random(1)
    events = [each for number in range(EVENTS) for each in event(number, random)]
    text = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *events, "END:VCALENDAR", ""])
    best, answers = {ours: float("inf"), theirs: float("inf")}, []
    for work in [ours, theirs] * ROUNDS:
        started = process_time()
        answers.append(work(text))
        best[work] = min(best[work], process_time() - started)
    if any(answer != answers[0] for answer in answers):
        raise AssertionError("recurring-ical-events gives other dates")
    print(f"{EVENTS:,} events, {len(text) / 2**20:.1f} MB: {best[ours] * 1e3:,.0f} ms")
    print(f"  recurring-ical-events {best[theirs] * 1e3:,.0f} ms {best[theirs] / best[ours]:,.0f}x")


if __name__ == "__main__":
    main()
