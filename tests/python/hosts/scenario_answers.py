"""Puts what a scheduler gives into the words of tests/cases/hosts."""

import re
from datetime import date, datetime, timezone


def label(run):
    return re.sub(r"\d{4}-.*T(.*):00Z", r"\1", run.id) + f"/{run.attempt}"


def summary(item):
    if not hasattr(item, "outcome"):
        return item.id
    return " ".join(filter(None, [label(item), item.outcome, item.reason]))


def worded(actual, expected):
    """As much of `actual` as `expected` speaks of, so that the two are equal if they agree."""
    if isinstance(actual, datetime):
        text = actual.astimezone(timezone.utc).isoformat()
        return text.removeprefix("2027-01-04T").removesuffix(":00+00:00")
    if isinstance(actual, date):
        return actual.isoformat()
    if isinstance(actual, list | tuple) and isinstance(expected, list):
        return [worded(item, expected[at] if at < len(expected) else "") for at, item in enumerate(actual)]
    if isinstance(expected, dict) and actual is not None:
        field = actual.get if isinstance(actual, dict) else lambda key: getattr(actual, key)
        return {key: worded(field(key), value) for key, value in expected.items()}
    if isinstance(actual, str) and isinstance(expected, str) and expected.startswith("~"):
        return expected if re.search(expected[1:], actual) else actual
    return summary(actual) if hasattr(actual, "id") else actual


class Numbers:
    """Checks the numbers of every page of records."""

    def __init__(self):
        self._known = {}

    def check(self, records, *, is_whole):
        numbers = [record.number for record in records]
        assert numbers == sorted(set(numbers), reverse=True)
        highest = max(self._known, default=0)
        for record in records if is_whole else []:
            identity = record.id, record.attempt, record.start
            assert record.number in self._known or record.number > highest
            assert self._known.setdefault(record.number, identity) == identity
