"""Finds the schedules in Python examples without the wheel: only their constants are evaluated.

It reads `{years, examples}` as JSON, and prints a list for each example, as `schedules.js` gives.
"""

import ast
import datetime
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import holidays

BUILDERS = {"Schedule", "KalendsSchedule", "KalendsTimetable", "KalendsTrigger"}
NOT_KEYS = {"data_intervals", "limits"}


class Calendar:
    """Writes down the document that the real class would hold."""

    def __init__(self, source: object) -> None:
        self.document = source

    def __or__(self, other: object) -> "Calendar":
        return Calendar({"union": [self, other]})

    def __and__(self, other: object) -> "Calendar":
        return Calendar({"intersection": [self, other]})

    def __sub__(self, other: object) -> "Calendar":
        return Calendar({"difference": [self, other]})

    def freeze(self, *_span: object, **_options: object) -> "Calendar":
        return self


def plain(value: Any, years: list[int]) -> Any:
    match value:
        case Calendar():
            return plain(value.document, years)
        case holidays.HolidayBase():
            days = value[datetime.date(years[0], 1, 1) : datetime.date(years[-1] + 1, 1, 1)]
            return {"dates": plain(days, years)}
        case dict():
            return {key.removesuffix("_"): plain(each, years) for key, each in value.items()}
        case list():
            return [plain(each, years) for each in value]
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            return {"seconds": value.total_seconds()}
    return value


def schedules_in(code: str) -> Iterator[dict[str, Any]]:
    scope = {**vars(datetime), "__builtins__": {}, "Calendar": Calendar, "Hours": dict, "holidays": holidays}
    of_scheduler: dict[str, Any] = {}

    def value(node: ast.expr) -> Any:
        return eval(ast.unparse(node), scope)

    def keywords(call: ast.Call, names: set[str]) -> dict[str, Any]:
        return {each.arg: value(each.value) for each in call.keywords if each.arg in names}

    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt | ast.Call | ast.Dict)]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        # Whatever needs more than the scope has is passed over.
        with suppress(NameError):
            match node:
                case ast.Assign(targets=[ast.Name(name)]):
                    scope[name] = value(node.value)
                case ast.For(ast.Name(name), ast.List([first, *_])):
                    scope[name] = value(first)
                case ast.Call(ast.Name("load_jobs"), [jobs]):
                    yield {"jobs": value(jobs)}
                case ast.Call(ast.Name("Scheduler")):
                    # In place, as a job may be written above its scheduler.
                    of_scheduler.update(keywords(node, {"calendars", "timezone"}))
                case ast.Call(ast.Name(name), arguments) if name in BUILDERS:
                    keys = keywords(node, {str(each.arg) for each in node.keywords} - NOT_KEYS)
                    yield {"source": value(arguments[0]), "keys": keys} if arguments else {"source": keys}
                case ast.Call(ast.Attribute(attr="from_text"), [phrase]):
                    yield {
                        "phrase": value(phrase),
                        "keys": keywords(node, {str(k.arg) for k in node.keywords}),
                    }
                case ast.Call(ast.Attribute(attr="job"), [source]):
                    yield {"source": value(source), "keys": of_scheduler | keywords(node, {"timezone"})}
                case ast.Dict(keys, values):
                    for key, each in zip(keys, values, strict=True):
                        if isinstance(key, ast.Constant) and key.value == "schedule":
                            yield {"source": value(each), "keys": of_scheduler}


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    json.dump([plain(list(schedules_in(code)), asked["years"]) for code in asked["examples"]], sys.stdout)
