"""Reading a file or standard input."""

import sys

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
