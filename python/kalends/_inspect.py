"""Help for editors of schedule text."""

from typing import Any, Final

from kalends._errors import KalendsError
from kalends._native import DIALECT_NAMES, Schedule, form_and_fields
from kalends._results import InspectedField, Inspection

DIALECTS: Final = tuple(DIALECT_NAMES)
"""The names of the cron dialects."""


def inspect(text: str, **options: Any) -> Inspection:
    """The form, fields and error of schedule text. `options` are those of `Schedule`.

    A fault is returned, not raised.
    """
    form: str | None = None
    fields: list[InspectedField] = []
    try:
        form, fields = form_and_fields(text, options.get("dialect"))
        Schedule(text, **options)
    except KalendsError as error:
        return Inspection(form, fields, error)
    return Inspection(form, fields, None)
