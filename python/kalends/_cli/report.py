"""What a command has to say, as lines of text and as JSON."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from kalends import KalendsError, LintWarning
from kalends._errors import notes


@dataclass(frozen=True)
class Report:
    data: dict[str, Any]
    """What `--json` prints."""
    lines: Sequence[str] = ()
    """For standard output."""
    remarks: Sequence[str] = ()
    """For standard error."""
    status: int = 0
    """The exit code."""


@dataclass(frozen=True)
class Problem:
    """An error or a warning."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    hint: str | None
    text: str | None
    span: tuple[int, int] | None
    path: str | None
    fix: str | None = None
    job: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, found: KalendsError | LintWarning) -> "Problem":
        details = found.code, found.message, found.hint, found.text, found.span, found.path
        return (
            cls("warning", *details, found.fix) if isinstance(found, LintWarning) else cls("error", *details)
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self, file: str | None = None) -> list[str]:
        """Headed as a compiler's message is, so that editors and CI can link to the line."""
        place = "" if file is None else f"{file}:{self.line}: " if self.line else f"{file}: "
        return [
            f"{place}{self.severity}: {self.message} [{self.code}]",
            *notes(
                self.text, self.span, {"job": self.job, "at": self.path, "hint": self.hint, "try": self.fix}
            ),
        ]


def without_passwords(text: str) -> str:
    """For a message that quotes an argument, which may be a URL or a connection string."""
    text = re.sub(r"(://[^:/]*:).*@", r"\1***@", text, flags=re.DOTALL)
    return re.sub(r"(password\s*=\s*)('(\\.|[^'])*'|[^\s&]+)", r"\1***", text, flags=re.IGNORECASE)


def printable(line: str) -> str:
    """Keeps a file's control characters from acting on the terminal, one for one so that carets stay put."""
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else " " if each.isspace() else "?" for each in line)
