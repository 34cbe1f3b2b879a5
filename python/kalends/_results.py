"""The records that queries return."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Preview:
    """One occurrence, for display."""

    time: datetime
    local: str
    """ISO text with the bundled zone's offset."""
    origin: date | None
    """The date that a rescheduled occurrence came from."""
    note: str | None
    """Tells of a DST or calendar move."""
