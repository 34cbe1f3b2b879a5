"""The runners pick rows by their keys, so they would pass over a misspelt or a new one."""

from case_tables import OWN, rows

# The kinds of row that these tests run: the keys that each needs, and those that it may have.
KINDS = [
    ("schedule after expect", "complete or"),
    ("schedule before expect", "complete or"),
    ("schedule between count", ""),
    ("schedule error code", "mentions"),
    ("calendar between expect", ""),
    ("schedule call args expect", ""),
    ("schedule call args fails", "mentions"),
    ("calendar call args expect", ""),
    ("calendar call args fails", "mentions"),
    ("hours call args expect", ""),
    ("hours call args fails", "mentions"),
    ("calendar error code", "mentions"),
    ("hours error code", "mentions"),
    ("schedule description", "clock brief"),
    ("schedule described", "clock brief"),
    ("hours described", "clock brief"),
    ("schedule now warned", ""),
    ("typed code params refused", ""),
    ("text values", "dialect helped"),
    ("schedule now warns", "points_at fix path says"),
    ("schedule time matches code reason", ""),
    ("schedule target gives", "changes_dst"),
    ("schedule target loses", ""),
    ("text form fields", "dialect fault"),
    ("phrase means", ""),
    ("phrase error code at", ""),
    ("steps", ""),
]


def is_known(case):
    keys = case.keys() - {"id", "source"}
    return any(keys - set(optional.split()) == set(needed.split()) for needed, optional in KINDS)


def test_every_row_of_our_tables_is_of_a_known_kind():
    assert [name for name, case in rows(OWN) if not is_known(case)] == []
