"""Written by core/tests/engine/names.rs."""

from typing import Literal, TypeAlias

Cause: TypeAlias = Literal[
    "schedule",
    "after",
    "event",
    "manual",
    "backfill",
    "rerun",
]

Outcome: TypeAlias = Literal[
    "succeeded",
    "failed",
    "timeout",
    "replaced",
    "cancelled",
]

RunOutcome: TypeAlias = Literal[
    "running",
    "succeeded",
    "failed",
    "timeout",
    "replaced",
    "cancelled",
    "interrupted",
    "skipped",
]

SkipReason: TypeAlias = Literal[
    "overlap",
    "catchup",
    "grace",
    "paused",
    "removed",
]

NoticeKind: TypeAlias = Literal[
    "overlap",
    "catchup",
    "grace",
    "timeout",
    "replaced",
    "failed",
    "paused",
    "removed",
    "never",
    "clock",
    "expired",
    "error",
    "unhandled",
    "edited",
    "ended",
    "calendar_ending",
    "waiting",
    "threw",
    "stuck",
    "store",
]
