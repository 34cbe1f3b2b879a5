"""What a command on a store has to say, as lines of text and as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kalends import KalendsError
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

    @classmethod
    def of(cls, error: KalendsError) -> "Report":
        """In the shape of the core's errors. The exit code is 2, since 1 means that a job is overdue."""
        message = without_passwords(error.message)
        details = {name: getattr(error, name) for name in ("hint", "text", "span", "path")}
        problem = {"severity": "error", "code": error.code, "message": message, **details}
        below = notes(error.text, error.span, {"at": error.path, "hint": error.hint})
        return cls(
            {"error": problem | dict.fromkeys(["fix", "job", "line"])},
            remarks=[f"error: {message} [{error.code}]", *below],
            status=2,
        )


def without_passwords(text: str) -> str:
    """For a message that quotes an argument, which may be a URL or a connection string."""
    text = re.sub(r"(://[^:/]*:).*@", r"\1***@", text, flags=re.DOTALL)
    return re.sub(r"(password\s*=\s*)('(\\.|[^'])*'|[^\s&]+)", r"\1***", text, flags=re.IGNORECASE)


def printable(line: str) -> str:
    """Keeps control characters from acting on the terminal, one for one so that carets stay put."""
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else " " if each.isspace() else "?" for each in line)
