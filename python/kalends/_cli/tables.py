"""Aligned columns of text that may hold anything."""

import unicodedata
from collections.abc import Sequence

_GAP = 2


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row."""
    cells = [[escaped(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) + _GAP for column in zip(*cells, strict=True)]
    return [
        "".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]


def escaped(text: str) -> str:
    """Spells out what would act on a terminal or not be seen, so that two ids do not look the same."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    # Marks, and the vowels and finals of decomposed Hangul, join the character before them.
    if unicodedata.category(character) in ("Mn", "Me") or "\u1160" <= character <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
