"""Business-day arithmetic agrees with NumPy's."""

from datetime import date, timedelta

import numpy as np

from kalends import Calendar, Schedule
from seeds import draws, each_seed, some

NAMES = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
ROLLS = ["following", "preceding", "modified-following", "modified-preceding"]


def sample(random):
    """One calendar in both libraries, and dates among its holidays, which cluster about a new year."""
    new_year = date(random.choice([1900, 1970, 2000, 2027, 2028, 2100]), 1, 1)

    def near():
        return new_year + timedelta(random.randint(-70, 70))

    weekdays = some(random, NAMES, 7)
    closed = [
        first + timedelta(day) for first in [near() for _ in range(8)] for day in range(random.randint(1, 6))
    ]
    theirs = np.busdaycalendar([name in weekdays for name in NAMES], closed)
    return Calendar({"weekdays": weekdays}) - closed, theirs, sorted(near() for _ in range(12))


def offset(days, n, theirs):
    # From a closed day, NumPy rolls before it counts; rolling against the direction counts as `add` does.
    return np.busday_offset(days, n, "backward" if n > 0 else "forward", busdaycal=theirs).tolist()


@each_seed
def test_add_count_and_offset(seed):
    for random in draws(seed, 10):
        ours, theirs, days = sample(random)
        assert [day in ours for day in days] == np.is_busday(days, busdaycal=theirs).tolist()
        for n in 0, 1, -1, random.randint(-30, 30), random.randint(-3000, 3000):
            expected = offset(days, n, theirs)
            assert [ours.add(day, n) for day in days] == expected, (ours, days, n)
            if n:
                moved = Calendar({"source": days, "offset": n, "along": ours})
                assert moved.between("1800-01-01", "2200-01-01") == sorted(set(expected)), moved
        for day in days:
            end = day + timedelta(random.choice([0, 1, 40, 366, 5000]))
            assert ours.count(day, end) == np.busday_count(day, end, busdaycal=theirs), (ours, day, end)


@each_seed
def test_columns(seed):
    for random in draws(seed, 3):
        ours, theirs, days = sample(random)
        numbers = np.random.default_rng(random.getrandbits(32))
        starts = np.datetime64(days[0]) + numbers.integers(-100, 200, 3000)
        ends, steps = starts + numbers.integers(0, 900, 3000), numbers.integers(1, 300, 3000)
        counts = np.busday_count(starts, ends, busdaycal=theirs)
        pairs = [
            (ours.contains(starts), np.is_busday(starts, busdaycal=theirs)),
            (ours.add(starts, steps), np.busday_offset(starts, steps, "backward", busdaycal=theirs)),
            (ours.add(starts, 1 - steps), np.busday_offset(starts, 1 - steps, "forward", busdaycal=theirs)),
            (ours.count(starts, ends), counts),
            (ours.distance(ends, starts), -counts),
            *(
                (ours.roll(starts, by), np.busday_offset(starts, 0, by.replace("-", ""), busdaycal=theirs))
                for by in ROLLS
            ),
        ]
        for found, expected in pairs:
            np.testing.assert_array_equal(found, expected, strict=True)


@each_seed
def test_rolls(seed):
    for random in draws(seed, 10):
        ours, theirs, days = sample(random)
        for roll in ROLLS:
            expected = sorted(
                set(np.busday_offset(days, 0, roll.replace("-", ""), busdaycal=theirs).tolist())
            )
            move = {"skip": Calendar("all") - ours, "by": roll}
            moved = Calendar({"source": days, "reschedule": move})
            assert moved.between("1800-01-01", "2200-01-01") == expected, moved

            schedule = Schedule("0 9 * * *", timezone="Europe/London", calendar=days, reschedule=move)
            runs = schedule.between("1800-01-01", "2200-01-01")
            assert [(run.date(), run.hour) for run in runs] == [(day, 9) for day in expected], schedule
            assert [schedule.prev(run) for run in runs[1:]] == runs[:-1], schedule
