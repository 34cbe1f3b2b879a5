"""Documents as JSON Schema, and the classes as Pydantic field types."""

from typing import TYPE_CHECKING, Any, Literal

from kalends._errors import KalendsError
from kalends._native import JSON_SCHEMA, Calendar, Hours, Schedule

if TYPE_CHECKING:
    from pydantic_core import CoreSchema

_KINDS = "schedule", "calendar", "hours", "job"
_Class = type[Schedule] | type[Calendar] | type[Hours]


def schema(kind: Literal["schedule", "calendar", "hours", "job"] = "schedule") -> dict[str, Any]:
    """The JSON Schema (2020-12) of a kind of document. It judges keys and types, not the text inside them."""
    import json

    if kind not in _KINDS:
        raise KalendsError(f"{kind!r} is not a kind of document", hint=f"use one of: {', '.join(_KINDS)}")
    return {**json.loads(JSON_SCHEMA), "$ref": f"#/$defs/{kind}"}


def _core_schema(cls: _Class, _source: object, _handler: object) -> "CoreSchema":
    from pydantic_core import PydanticCustomError, core_schema, from_json

    def validate(value: Any) -> object:
        if isinstance(value, str) and value.lstrip().startswith("{"):
            value = from_json(value)
        try:
            return value if isinstance(value, cls) else cls(value)
        except KalendsError as error:
            context = {"path": error.path, "hint": error.hint, "message": error.message}
            raise PydanticCustomError(error.code, "{message}", context) from error

    document = core_schema.plain_serializer_function_ser_schema(cls.to_dict, when_used="json-unless-none")
    return core_schema.no_info_plain_validator_function(validate, serialization=document)


def _json_schema(cls: _Class, _core: object, _handler: object) -> Any:
    """Pydantic takes no references but its own, so they are written out, down to the nested documents."""
    definitions = schema()["$defs"]

    def written_out(node: Any) -> Any:
        if isinstance(node, list):
            return [written_out(item) for item in node]
        if not isinstance(node, dict):
            return node
        own = {key: written_out(value) for key, value in node.items() if key != "$ref"}
        if "$ref" not in node:
            return own
        name = node["$ref"].rpartition("/")[2]
        nested = {"anyOf": [{"type": "string"}, {"type": "object"}]}
        return (nested if name in _KINDS else written_out(definitions[name])) | own

    return written_out(definitions[cls.__name__.lower()])


for _class in Schedule, Calendar, Hours:
    for _name, _hook in {"core": _core_schema, "json": _json_schema}.items():
        setattr(_class, f"__get_pydantic_{_name}_schema__", classmethod(_hook))
