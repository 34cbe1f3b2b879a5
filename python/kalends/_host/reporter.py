"""Hands notices to the user's callback, or to the log."""

import logging
from collections.abc import Callable
from datetime import datetime

from kalends._engine import Notice, NoticeKind
from kalends._native import Run

logger = logging.getLogger("kalends")

_LEVELS = {
    **dict.fromkeys(("threw", "failed", "store", "error"), logging.ERROR),
    **dict.fromkeys(("timeout", "stuck", "unhandled", "clock", "never"), logging.WARNING),
}


def report(notice: Notice, callback: Callable[[Notice], object] | None) -> None:
    if callback is None:
        level = _LEVELS.get(notice.kind, logging.INFO)
        logger.log(level, "%s", notice.message, exc_info=notice.exception, extra={"notice": notice})
        return
    try:
        callback(notice)
    except Exception:
        logger.exception("on_notice raised for: %s", notice.message)


def describe(error: BaseException) -> str:
    """An exception's class and text, even if its `__str__` raises."""
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def about_run(
    kind: NoticeKind, run: Run, now: datetime, fate: str, exception: BaseException | None = None
) -> Notice:
    error = None if exception is None else describe(exception)
    message = " ".join([run.id, f"(attempt {run.attempt})", fate, *(error or "").splitlines()[:1]])
    return Notice(kind, run.job, message, now, 1, run.time, run.time, run.id, run.attempt, error, exception)


def about_store(exception: Exception, now: datetime) -> Notice:
    message = str(exception).partition("\n")[0]
    return Notice("store", None, message, now, error=describe(exception), exception=exception)
