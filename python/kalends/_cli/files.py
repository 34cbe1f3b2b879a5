"""Reading a file, standard input or JSON text."""

import json
import sys
from typing import Any

from kalends import KalendsError

# One character past the limit on a document is enough for the core to refuse it.
_MOST_CHARACTERS = (16 << 20) + 1


def read(name: str) -> str:
    """The text of a file, or for `-` of standard input."""
    try:
        with open(
            sys.stdin.fileno() if name == "-" else name, encoding="utf-8-sig", closefd=name != "-"
        ) as file:
            return file.read(_MOST_CHARACTERS)
    except OSError as error:
        raise KalendsError(f"cannot read the file: {error.strerror}", code="unreadable") from error
    except UnicodeDecodeError as error:
        raise KalendsError("the text is not UTF-8", code="unreadable", hint="save it as UTF-8") from error


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        span = error.pos, min(error.pos + 1, len(text))
        raise KalendsError(f"invalid JSON: {error.msg}", code="syntax", text=text, span=span) from error
    except (RecursionError, ValueError) as error:
        raise KalendsError("the JSON nests too deeply or has too long a number", code="too_large") from error
