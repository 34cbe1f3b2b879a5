"""An iterator that may never end is refused before it is read, wherever it cannot be meant."""

from datetime import datetime, timezone

import pytest
from croniter import croniter

from kalends import Calendar, Engine, KalendsError, Schedule

NOW = datetime(2027, 1, 1, tzinfo=timezone.utc)
AS_ONE_SCHEDULE = [
    (Schedule, None),
    (lambda value: Schedule(union=["@daily", value]), "union[1]"),
    (lambda value: Schedule("@daily", except_=[value]), "except[0]"),
    (lambda value: Engine().add({"id": "a", "schedule": value}, NOW), "schedule"),
]
AS_A_LIST = [
    (lambda value: Schedule(at=value), "at"),
    (lambda value: Schedule("@daily", except_=value), "except"),
    (lambda value: Schedule("@daily", calendar=value), "calendar.dates"),
    (Calendar, "dates"),
]


class Unread:
    def __iter__(self):
        return self

    def __next__(self):
        raise AssertionError("the iterator was read")


@pytest.mark.parametrize(("build", "path"), AS_ONE_SCHEDULE)
def test_no_iterator_is_a_schedule(build, path):
    with pytest.raises(KalendsError) as refusal:
        build(Unread())
    assert (refusal.value.code, refusal.value.path) == ("invalid", path)
    assert '"at"' in refusal.value.hint


@pytest.mark.parametrize(("build", "path"), AS_ONE_SCHEDULE + AS_A_LIST)
def test_a_croniter_is_refused_with_the_way_to_say_it(build, path):
    iterator = croniter("0 9 * * *", NOW)
    with pytest.raises(KalendsError) as refusal:
        build(iterator)
    assert (refusal.value.code, refusal.value.path) == ("invalid", path)
    assert 'dialect="croniter"' in refusal.value.hint
    assert iterator.get_current(datetime) == NOW


def test_an_iterator_still_stands_for_a_list():
    assert Schedule(union=iter(["@daily", NOW])) == Schedule(union=["@daily", NOW])
    assert Schedule(at=iter([NOW])) == Schedule(NOW)
