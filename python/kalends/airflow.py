"""A timetable for Airflow 3, which finds it through this package's entry point."""

import json
import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from kalends._errors import KalendsError
from kalends._native import Schedule
from kalends._pickles import check_version
from kalends._types import ScheduleLike

__all__ = ["KalendsPlugin", "KalendsTimetable"]

_INSTANT = timedelta(microseconds=1)
# Airflow asks again at each parse until a first run exists, so one that has just passed must still count.
_FIRST_RUN_LEEWAY = timedelta(minutes=5)
# Airflow's column holds 1,000 characters, and `AssetOrTimeSchedule` puts words of its own in front.
_LONGEST_DESCRIPTION = 900


class KalendsTimetable(Timetable):
    """Runs a DAG at each occurrence of a schedule. It takes the arguments of `Schedule`.

    With `data_intervals`, a run covers the time from the occurrence before it, which is its logical date.
    """

    def __init__(
        self, schedule: ScheduleLike | None = None, *, data_intervals: bool = False, **keys: Any
    ) -> None:
        document = Schedule(schedule, **keys).to_dict()
        try:
            # Airflow's scheduler sees only the document, so a DAG that needs more fails in its own file.
            self.schedule = Schedule(document)
        except KalendsError as error:
            hint = "Airflow cannot store a code calendar; use Calendar.freeze(start, end)"
            raise KalendsError(error.message, code=error.code, path=error.path, hint=hint) from None
        self.data_intervals = data_intervals
        words = self.schedule.describe()
        fits = len(words) <= _LONGEST_DESCRIPTION
        self.description = words if fits else f"{words[: _LONGEST_DESCRIPTION - 3]}..."

    @property
    def summary(self) -> str:
        """What the list of DAGs shows."""
        return str(self.description)

    def serialize(self) -> dict[str, Any]:
        """What Airflow stores with the DAG."""
        document = self.schedule.to_dict()
        return {
            "version": 2,
            "schedule": document,
            "data_intervals": self.data_intervals,
            # Only for Airflow's hash, which sorts lists of text and so would miss a swap in a `difference`.
            # Other lists stay unordered: one made from a set must not look like an edit at every parse.
            "order": json.dumps(list(_minuends(document))),
        }

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> "KalendsTimetable":
        """The inverse of `serialize`."""
        check_version(data["version"], newest=2)
        return cls(data["schedule"], data_intervals=data["data_intervals"])

    def infer_manual_data_interval(self, *, run_after: datetime) -> DataInterval:
        """With `data_intervals`, the last complete interval; otherwise, or if there is none, that instant."""
        end = self._latest(run_after) if self.data_intervals else None
        start = end and self._before(end)
        return DataInterval(start, end) if start else DataInterval.exact(_utc(run_after))

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        """The run that follows the last. `start_date` and `end_date` bound its logical date."""
        logical = self._logical_date(last_automated_data_interval, restriction)
        if logical is None or (restriction.latest and logical > restriction.latest):
            return None
        if not self.data_intervals:
            return DagRunInfo.exact(logical)
        end = self._after(logical)
        return end and DagRunInfo.interval(logical, end)

    def _logical_date(self, last: DataInterval | None, restriction: TimeRestriction) -> datetime | None:
        now = datetime.fromtimestamp(time.time(), timezone.utc)
        bounds: list[datetime | None] = []
        if restriction.earliest:
            bounds.append(self._after(_utc(restriction.earliest) - _INSTANT))
        if last:
            # Intervals join up even if the schedule was edited between them.
            joins = self.data_intervals and _utc(last.start) < _utc(last.end)
            bounds.append(_utc(last.end) if joins else self._after(last.end))
        if not bounds:
            first = self._after(now - _FIRST_RUN_LEEWAY)
            bounds.append(first and ((self.data_intervals and self._before(first)) or first))
        if None in bounds:
            return None
        if not restriction.catchup:
            latest = self._latest(now)
            bounds.append(latest and self._before(latest) if self.data_intervals else latest)
        return max(filter(None, bounds))

    def _after(self, moment: datetime) -> datetime | None:
        found = self.schedule.next(moment)
        return found and _utc(found)

    def _before(self, moment: datetime) -> datetime | None:
        found = self.schedule.prev(moment)
        return found and _utc(found)

    def _latest(self, moment: datetime) -> datetime | None:
        """The last occurrence at or before a time."""
        return self._before(_utc(moment) + _INSTANT)


def _minuends(value: object) -> Iterator[str]:
    """The names that come first in a `difference`: the one place where order changes a schedule."""
    if isinstance(value, list):
        for item in value:
            yield from _minuends(item)
    elif isinstance(value, dict):
        match value:
            case {"difference": [str(first), *_]}:
                yield first
        for key in sorted(value):
            yield from _minuends(value[key])


def _utc(moment: datetime) -> datetime:
    """Airflow wants pendulum's type, and pendulum has zone data of its own."""
    converted: datetime = pendulum.instance(moment.astimezone(timezone.utc)).in_timezone("UTC")
    return converted


class KalendsPlugin(AirflowPlugin):
    """Registers the timetable."""

    name = "kalends"
    timetables = [KalendsTimetable]  # noqa: RUF012
