"""The `croniter` dialect reads what croniter reads, refuses what it refuses, and runs when it does."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone

import pytest
from croniter import CroniterBadDateError, croniter

from clock_changes import CHANGES, HOUR, night_cron, walk
from kalends import KalendsError, Schedule
from seeds import draws, each_seed

MONTHS = ["jan", "FEB", "Mar", "apr", "may", "JUN", "jul", "aug", "SEP", "oct", "nov", "dec"]
DAYS = ["sun", "MON", "Tue", "wed", "thu", "FRI", "sat"]
# Each field's lowest and highest value, names and special forms; some of those belong to other dialects.
FIELDS = [
    (0, 59, [], ["?", "L"]),
    (0, 23, [], ["?", "L"]),
    (1, 31, [], ["?", "L", "l", "{a}W", "W{a}", "{a}-L", "LW", "L-{n}"]),
    (1, 12, MONTHS, ["?", "L"]),
    (0, 7, DAYS, ["?", "L{a}", "{a}#{n}", "{a}#{n}", "{a}-{b}#{n}", "{a}L", "L"]),
    (0, 59, [], ["?"]),
    (2020, 2099, [], ["?", "1969"]),
]
FORMS = ["{a}", "{a}", "{a}-{b}", "{a}-{b}", "*/{step}", "{a}/{step}", "{a}-{b}/{step}", "{a}-{a}", "*"]
MALFORMED = ["", "{a}-", "-{a}", "/{step}", "*/0", "{a}/", "x", "{a}-{b}-{a}"]


def sample_field(random, low, high, names, specials):
    def value():
        if names and random.random() < 0.25:
            return random.choice(names)
        return random.choice([low - 1, high + 1]) if random.random() < 0.01 else random.randint(low, high)

    def item():
        weights = 100, 40 if len(specials) > 2 else 1, 1
        form = random.choice(random.choices([FORMS, specials, MALFORMED], weights)[0])
        return form.format(
            a=value(), b=value(), n=random.randint(1, 6), step=random.choice([1, 2, 3, 5, 7, 90])
        )

    return "*" if random.random() < 0.45 else ",".join(item() for _ in range(random.choice([1, 1, 1, 2, 3])))


def by_croniter(expression, start, step):
    iterator, found = croniter(expression, start, max_years_between_matches=130), []
    with suppress(CroniterBadDateError):
        while len(found) < 12:
            found.append(step(iterator, datetime))
    return found


def by_kalends(step, time):
    found = []
    while len(found) < 12 and (time := step(time)):
        found.append(time)
    return found


def check(expression, start):
    try:
        schedule = Schedule(expression, dialect="croniter")
    except KalendsError as error:
        # croniter refuses most such lists, and in the rest ignores the plain weekdays.
        if croniter.is_valid(expression) and "plain weekdays" not in error.message:
            raise AssertionError(f"croniter accepts {expression!r}") from error
        return
    assert croniter.is_valid(expression), f"croniter refuses {expression!r}"
    assert by_kalends(schedule.next, start) == by_croniter(expression, start, croniter.get_next), expression
    assert by_kalends(schedule.prev, start) == by_croniter(expression, start, croniter.get_prev), expression


@each_seed
def test_expressions(seed):
    for random in draws(seed, 25):
        fields = FIELDS[: random.choice([4, *[5] * 12, 6, 6, 6, 7, 7, 7])]
        start = datetime(2027, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=random.randrange(10**8))
        check(" ".join(sample_field(random, *field) for field in fields), start)


@pytest.mark.parametrize(
    "days",
    ["* * MON-FRI#2", "* * fri-mon#1", "* * 1-FRI#2", "* * LFRI", "* * L5,1#1", "1-31 * */5", "*/10 * 0-6"],
)
def test_day_fields(days):
    check(f"0 9 {days}", datetime(2027, 1, 1, tzinfo=timezone.utc))


def test_macros_and_prefixes():
    accepted = ["@yearly", "@annually", "@monthly", "@weekly", "@DAILY", "@midnight", "@hourly"]
    for expression in [*accepted, "@reboot", "@every 5m", "TZ=UTC 0 9 * * *", "H 9 * * *"]:
        check(expression, datetime(2027, 1, 1, tzinfo=timezone.utc))


def check_change(expression, change):
    schedule = Schedule(expression, dialect="croniter", timezone=change.zone)
    before, after = change.at - 26 * HOUR, change.at + 26 * HOUR

    def theirs(step, start, end):
        return walk(
            lambda time: step(croniter(expression, time.astimezone(change.zone)), datetime), start, end
        )

    def settled(runs):
        """croniter's bug: a run that it moves to the end of a gap keeps its seconds."""
        has_seconds = expression.split()[5:] not in ([], ["0"])
        if not has_seconds or change.jump < timedelta(0):
            return runs
        return sorted(
            {change.at if change.at < run < change.at + timedelta(minutes=1) else run for run in runs}
        )

    for ours, step, start, end in [
        (schedule.next, croniter.get_next, before, after),
        (schedule.prev, croniter.get_prev, after, before),
    ]:
        assert settled(walk(ours, start, end)) == settled(theirs(step, start, end)), (expression, change)


@each_seed
def test_changes_of_clocks(seed):
    for random in draws(seed, 10):
        check_change(
            night_cron(random) + random.choice(["", "", " 0", " 15", " 0,30"]), random.choice(CHANGES)
        )
