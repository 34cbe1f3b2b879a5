"""The `apscheduler` dialect, and triggers given as schedules, fire when APScheduler's triggers do."""

import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import AndTrigger, OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from clock_changes import CHANGES, HOUR, ZONES, night_cron, walk
from kalends import Engine, KalendsError, Schedule
from kalends.apscheduler import KalendsTrigger
from seeds import draws, each_seed

UTC = timezone.utc
NOW = datetime(2027, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
MONTHS = ["jan", "FEB", "Mar", "apr", "may", "JUN", "jul", "aug", "SEP", "oct", "nov", "dec"]
DAYS = ["mon", "TUE", "Wed", "thu", "fri", "SAT", "sun"]
# Each field's lowest and highest value, names and special forms; some of those belong to other dialects.
FIELDS = {
    "minute": (0, 59, [], ["0-0/5"]),
    "hour": (0, 23, [], ["0-0/5"]),
    "day": (1, 31, [], ["last", "last", "last", "LAST", "L", "{a}W", "?", "last-2"]),
    "month": (1, 12, MONTHS, ["june"]),
    "day_of_week": (0, 6, DAYS, ["?", "{a}L", "{a}#2", "7", "last"]),
}
MORE_FIELDS = {
    "day": (1, 31, [], ["last", "1st mon", "2nd fri", "3rd WED", "4th sat", "5th thu", "last sun"]),
    "second": (0, 59, [], ["0"]),
    "week": (1, 53, [], ["1", "52", "53"]),
    "year": (2026, 2032, [], ["*/2"]),
}
FORMS = ["{a}", "{a}", "{a}-{b}", "{a}-{b}", "*/{step}", "{a}/{step}", "{a}-{b}/{step}", "*"]
MALFORMED = ["", "{a}-", "-{a}", "/{step}", "*/0", "{a}/", "x", "H", "{a}-{b}-{a}", "{b}-{a}", "*/90"]
# Its bug: after a name, or a range of names, it ignores whatever follows. Kalends lets only a step by.
NAME_AND_MORE = re.compile(r"(?i)[a-z]+(-[a-z]+)?(?![a-z]|-[a-z]|/[1-9]\d*$).+|last.+")


def sample_field(random, low, high, names, specials, special_weight=12):
    def written(value):
        if names and random.random() < 0.3:
            return names[value - low]
        return random.choice([low - 1, high + 1]) if random.random() < 0.01 else value

    def item():
        form = random.choice(random.choices([FORMS, specials, MALFORMED], [100, special_weight, 2])[0])
        a, b = sorted(random.randint(low, high) for _ in range(2))
        return form.format(a=written(a), b=written(b), step=random.choice([1, 2, 2, 3, 5, 7]))

    return "*" if random.random() < 0.45 else ",".join(item() for _ in range(random.choice([1, 1, 1, 2, 3])))


def fire_times(trigger, now, count):
    """As a scheduler asks for them."""
    found, time = [], trigger.get_next_fire_time(None, now)
    while time and len(found) < count:
        found.append(time.astimezone(UTC))
        time = trigger.get_next_fire_time(time, time)
    return found


def runs(schedule, now, count):
    return [run.astimezone(UTC) for run in schedule.take(count, now - MICROSECOND)]


def check(expression, now):
    trigger = None
    with suppress(ValueError):
        trigger = CronTrigger.from_crontab(expression, UTC)
    if not trigger or any(NAME_AND_MORE.fullmatch(item) for item in re.split("[ ,]", expression)):
        with pytest.raises(KalendsError) as refusal:
            Schedule(cron=expression, dialect="apscheduler")
        assert refusal.value.code in ("syntax", "out_of_range", "unsupported"), expression
        return
    # Without an end it looks for a date that never comes until the year 9999.
    trigger.end_date = end = now + timedelta(days=12 * 365)
    schedule = Schedule(expression, dialect="apscheduler", end=end)
    assert runs(schedule, now, 12) == fire_times(trigger, now, 12), expression
    assert Schedule(schedule.to_dict()) == schedule


@each_seed
def test_expressions(seed):
    for random in draws(seed, 25):
        fields = [*FIELDS.values(), FIELDS["minute"]][: random.choice([4, *[5] * 30, 6])]
        now = NOW + timedelta(seconds=random.randrange(10**8))
        check(" ".join(sample_field(random, *field) for field in fields), now)


@pytest.mark.parametrize(
    "weekday",
    [
        "0",
        "6",
        "7",
        "sun",
        "sun-mon",
        "mon-sun",
        "mon-fri/2",
        "fri/90",
        "6/1",
        "*/6",
        "*/7",
        "1-1/1",
        "mon#2",
    ],
)
def test_weekdays(weekday):
    check(f"0 9 * * {weekday}", NOW)


def test_macros_and_prefixes():
    for expression in ["@daily", "@every 5m", "TZ=UTC 0 9 * * *"]:
        check(expression, NOW)


def check_change(trigger, schedule, change):
    start, end = change.at - 26 * HOUR, change.at + 26 * HOUR
    theirs = walk(lambda time: trigger.get_next_fire_time(time, time), start, end)
    ours = walk(schedule.next, start, end)
    assert walk(schedule.prev, end, start) == ours[::-1]

    def may_lose(run):
        """Its bugs: a run just after a gap hides others there, and it leaves a fold of over an hour early."""
        has_company = any(map(change.is_just_after_gap, theirs))
        is_in_long_fold = change.jump < -HOUR and change.at <= run < change.at - change.jump
        return (change.is_just_after_gap(run) and has_company) or is_in_long_fold

    assert [run for run in ours if run in theirs or not may_lose(run)] == theirs, (trigger, change)


@each_seed
def test_changes_of_clocks(seed):
    for random in draws(seed, 10):
        expression, change = night_cron(random), random.choice(CHANGES)
        schedule = Schedule(expression, dialect="apscheduler", timezone=change.zone)
        check_change(CronTrigger.from_crontab(expression, change.zone), schedule, change)
        fields = dict(zip(FIELDS, expression.split(), strict=True))
        trigger = CronTrigger(**fields, second=15, timezone=change.zone)
        check_change(trigger, Schedule(trigger), change)


def sample_time(random, days):
    return NOW + timedelta(seconds=random.randrange(days * 86400), microseconds=random.randrange(10**6))


@each_seed
def test_cron_triggers(seed):
    compared = 0
    for random in draws(seed, 30):
        fields = {
            name: sample_field(random, *field, special_weight=150 if name == "day" else 12)
            for name, field in (FIELDS | MORE_FIELDS).items()
            if random.random() < (0.8 if name == "day" else 0.4)
        }
        start = random.choice([None, sample_time(random, 400)])
        end = sample_time(random, 3000) + timedelta(days=400)
        try:
            zone = random.choice(["UTC", "Asia/Kolkata", timezone(-3 * HOUR)])
            trigger = CronTrigger(**fields, start_date=start, end_date=end, timezone=zone)
        except ValueError:
            continue
        schedule = Schedule(trigger)
        assert runs(schedule, NOW, 20) == fire_times(trigger, NOW, 20), trigger
        assert Schedule(schedule.to_dict()) == schedule
        compared += 1
    assert compared > 5


@pytest.mark.parametrize("week", ["1", "52", "53", "*/2"])
def test_weeks_at_the_turn_of_the_year(week):
    trigger = CronTrigger(week=week, month="1,12", hour=9, timezone="UTC")
    assert runs(Schedule(trigger), NOW, 150) == fire_times(trigger, NOW, 150)


@pytest.mark.parametrize("late", [0, 1, 1000])
def test_a_cron_triggers_bounds_are_exact(late):
    start = NOW + late * MICROSECOND
    trigger = CronTrigger(minute=0, start_date=start, end_date=NOW + 3 * HOUR - late * MICROSECOND)
    assert runs(Schedule(trigger), NOW - HOUR, 9) == fire_times(trigger, NOW - HOUR, 9)


@each_seed
def test_interval_triggers_to_the_millisecond(seed):
    for random in draws(seed, 10):
        length = timedelta(seconds=random.choice([0.25, 90, 3600, 86400, 7 * 86400]))
        start = sample_time(random, 400)
        end = random.choice([None, start + 30 * length + random.choice([-1, 0, 1]) * MICROSECOND])
        trigger = IntervalTrigger(
            seconds=length.total_seconds(), start_date=start, end_date=end, timezone=random.choice(ZONES)
        )
        expected = [time - time.microsecond % 1000 * MICROSECOND for time in fire_times(trigger, NOW, 40)]
        assert runs(Schedule(trigger), NOW, 40) == expected, trigger


def test_a_date_trigger_keeps_its_zone_and_its_pass_of_a_fold():
    trigger = DateTrigger(datetime(2027, 11, 7, 1, 30, fold=1, tzinfo=ZoneInfo("America/New_York")))
    assert runs(Schedule(trigger), NOW, 2) == fire_times(trigger, NOW, 2)
    assert Schedule(trigger).timezone == "America/New_York"


def test_a_trigger_stands_wherever_a_schedule_does():
    daily = CronTrigger(hour=9, timezone="Asia/Tokyo")
    schedule = Schedule(daily)
    assert schedule.to_dict() == {"cron": "0 9 * * *", "dialect": "apscheduler", "timezone": "Asia/Tokyo"}
    assert Schedule(KalendsTrigger(daily)) == schedule
    mixed = Schedule(union=[daily, DateTrigger(NOW + HOUR)], except_=[CronTrigger(day=2, timezone="UTC")])
    assert runs(mixed, NOW, 3) == [NOW, NOW + HOUR, NOW + 48 * HOUR]
    engine = Engine()
    engine.add({"id": "daily", "schedule": daily}, NOW + HOUR)
    assert [run.time for run in engine.tick(NOW + 24 * HOUR)] == [NOW + 24 * HOUR]
    job = BackgroundScheduler(timezone="UTC").add_job(print, "kalends", schedule=daily)
    assert job.trigger.schedule == schedule


def test_a_callers_calendar_adds_to_the_triggers_weeks():
    schedule = Schedule(CronTrigger(week=2, timezone="UTC"), calendar="weekends")
    assert [run.day for run in schedule.take(2, NOW)] == [16, 17]


class Custom(CronTrigger):
    def get_next_fire_time(self, previous_fire_time, now):
        return now


@pytest.mark.parametrize(
    ("trigger", "mentions"),
    [
        (CronTrigger(hour=9, jitter=30), "jitter"),
        (IntervalTrigger(hours=1, jitter=30), "jitter"),
        (IntervalTrigger(seconds=1 / 3), "millisecond"),
        (CronTrigger(hour=9, end_date=datetime.max.replace(tzinfo=timezone(-HOUR))), "9999"),
        (OrTrigger([CronTrigger(hour=9)]), "OrTrigger"),
        (AndTrigger([CronTrigger(hour=9)]), "AndTrigger"),
        (Custom(hour=9), "Custom"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_said_is_refused(trigger, mentions):
    with pytest.raises(KalendsError, match=mentions) as refusal:
        Schedule(union=[trigger])
    assert (refusal.value.code, refusal.value.path) == ("unsupported", "union[0]")
    assert refusal.value.hint


def test_apscheduler_is_not_imported():
    code = "import sys, kalends; kalends.Schedule(union={'@daily'}); print('apscheduler' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
