"""A schedule that a framework stores in a pickle, and that may not load again."""

import pickle
from functools import cached_property
from typing import Any

from kalends._errors import KalendsError
from kalends._native import Schedule
from kalends._pickles import check_version


class HeldSchedule:
    """Keeps `schedule` in a pickle of its own, which is loaded at first use.

    A pickle refers to a code calendar by name. If that name is gone, only this schedule fails, and not the
    framework's whole record or file.
    """

    # None stands for a schedule that could not be pickled.
    _pickled: bytes | None

    @cached_property
    def schedule(self) -> Schedule:
        """The schedule. Raises `calendar_failed` if it was stored with code that cannot be loaded."""
        if self._pickled is None:
            raise KalendsError(
                "the schedule has a code calendar that could not be stored, and belongs to another process",
                code="calendar_failed",
                hint='name a module-level function under "calendars", or use Calendar.freeze(start, end)',
            )
        try:
            schedule: Schedule = pickle.loads(self._pickled)
        except KalendsError:
            raise
        except Exception as error:
            raise KalendsError(
                f"a stored code calendar cannot be loaded: {error}",
                code="calendar_failed",
                hint="put the code back under its old name, or give the schedule again",
            ) from error
        return schedule

    def __getstate__(self) -> dict[str, Any]:
        # What has not loaded is stored again as it was, so that it works when its code is back.
        pickled = pickle.dumps(self.schedule) if "schedule" in vars(self) else self._pickled
        return {"version": 2, "schedule": pickled}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state["version"], newest=2)
        if state["version"] == 1:
            self.schedule = state["schedule"]
        else:
            self._pickled = state["schedule"]

    def _shown(self) -> str:
        """For `repr`, which the frameworks call as they log, and which must not raise."""
        try:
            return repr(self.schedule)
        except KalendsError as error:
            return f"<{error}>"
