"""The package's one exception."""

from kalends._native import language_of, translate_error

# How many characters a traceback shows on each side of the start of a span.
_CONTEXT = 60


class KalendsError(ValueError):
    """Bad input, a limit that was passed, or a code calendar that failed.

    Attributes:
        message: The cause, in words; also what `str()` gives.
        code: A stable name for the kind of error, such as `"syntax"` or `"unknown_zone"`.
        span: The half-open range of `text` that is at fault.
        text: The text that `span` points into.
        path: The place in the document, such as `"union[0].cron"`.
        hint: What to try instead.
        params: The values in the message and the hint, by name. Empty if the error has no translations.
    """

    __module__ = "kalends"

    def __init__(
        self,
        message: str,
        *,
        code: str = "invalid",
        span: tuple[int, int] | None = None,
        text: str | None = None,
        path: str | None = None,
        hint: str | None = None,
        params: dict[str, str | int] | None = None,
        _wording: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.span = span
        self.text = text
        self.path = path
        self.hint = hint
        self.params = params or {}
        self._wording = _wording
        # Tracebacks print these below the message, from Python 3.11 on.
        self.__notes__ = notes(text, span, {"at": path, "hint": hint})

    def localize(self, locale: str | None) -> "KalendsError":
        """The same error in another language.

        Only those that typing a schedule, a phrase or a zone can give are translated; any other comes back as
        it is.
        """
        language = None if locale is None else language_of(locale)
        said = translate_error(self._wording, language) if self._wording and language else None
        if said is None:
            return self
        return KalendsError(
            said[0],
            code=self.code,
            span=self.span,
            text=self.text,
            path=self.path,
            hint=said[1] or self.hint,
            params=dict(self.params),
            _wording=self._wording,
        )


def notes(text: str | None, span: tuple[int, int] | None, labelled: dict[str, str | None]) -> list[str]:
    """The lines that go below a message."""
    return [
        *(_underlined(text, *span) if text and span else ()),
        *(f"  {label}: {value}" for label, value in labelled.items() if value),
    ]


def _underlined(text: str, start: int, end: int) -> tuple[str, str]:
    """The part of a line around a span, and carets to go below it."""
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    rest = text[start : start + _CONTEXT].partition("\n")[0].rstrip()
    carets = "^" * max(len(rest[: end - start]), 1)
    return f"  {before}{rest}".replace("\t", " "), f"  {' ' * len(before)}{carets}"
