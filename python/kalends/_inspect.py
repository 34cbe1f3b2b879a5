"""Help for editors of schedule text."""

from collections.abc import Mapping
from typing import Any, Final

from kalends._errors import KalendsError
from kalends._native import DIALECT_NAMES, LOCALE_TAGS, Schedule, form_and_fields, language_of, live_document
from kalends._results import InspectedField, Inspection
from kalends._types import ScheduleLike

DIALECTS: Final = tuple(DIALECT_NAMES)
"""The names of the cron dialects."""

LOCALES: Final = tuple(LOCALE_TAGS)
"""The tags of the languages."""

_TEXT_KEYS = "cron", "rrule", "every", "at"


def inspect(text: ScheduleLike, *, locale: str | None = None, **options: Any) -> Inspection:
    """The form, fields and error of schedule text, a document or a schedule. `options` are `Schedule`'s.

    The fields of a document are those of the text under its source's key. A fault is returned, not raised.
    """
    language = None if locale is None else language_of(locale)
    form: str | None = None
    fields: list[InspectedField] = []
    try:
        document = live_document(text) if isinstance(text, Schedule) else text
        keys = dict(document) if isinstance(document, Mapping) else {}
        keys |= {key: value for key, value in options.items() if value is not None}
        for source in (text, *map(keys.get, _TEXT_KEYS)):
            if isinstance(source, str):
                form, fields = form_and_fields(source, keys.get("dialect"), language)
                break
        Schedule(text, **options)
    except KalendsError as error:
        return Inspection(form, fields, error.localize(language))
    return Inspection(form, fields, None)
