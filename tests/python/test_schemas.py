"""The JSON Schema is written apart from the reader, so these hold the two together."""

import copy
import json

import pydantic
import pytest
from fastapi import FastAPI
from jsonschema import Draft202012Validator

import kalends
from case_tables import OWN, rows
from kalends import Calendar, Engine, Hours, KalendsError, Schedule

READERS = {
    "schedule": Schedule,
    "calendar": Calendar,
    "hours": Hours,
    "job": lambda job: Engine().add(job, now="2027-01-04T09:00Z"),
}
VALIDATORS = {kind: Draft202012Validator(kalends.schema(kind)) for kind in READERS}


def refusal(kind, document):
    try:
        READERS[kind](document)
    except KalendsError as error:
        return error


def good_documents(kind):
    cases = [case for _, case in rows(OWN)]
    found = [step["add"] for case in cases for step in case.get("steps", ()) if "add" in step]
    found = found if kind == "job" else [case[kind] for case in cases if kind in case]
    return [document for document in found if not refusal(kind, document)]


def objects_in(value, path=()):
    if isinstance(value, dict):
        yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from objects_in(item, (*path, key))


def key_lists(node):
    """The keys of each kind of object in the schema."""
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield set(node["properties"])
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from key_lists(item)


@pytest.mark.parametrize("kind", READERS)
def test_every_good_case_validates(kind):
    Draft202012Validator.check_schema(kalends.schema(kind))
    documents = good_documents(kind)
    assert len(documents) > 20
    if kind != "job":
        documents += [READERS[kind](document).to_dict() for document in documents[::5]]
    assert [document for document in documents if not VALIDATORS[kind].is_valid(document)] == []


@pytest.mark.parametrize("kind", READERS)
def test_the_schema_knows_just_the_keys_that_the_reader_does(kind):
    places = {}
    for document in good_documents(kind):
        for path in objects_in(document):
            places.setdefault(tuple(step for step in path if isinstance(step, str)), (document, path))
    known, refused = list(key_lists(kalends.schema())), 0
    for document, path in places.values():
        document = inner = copy.deepcopy(document)
        for step in path:
            inner = inner[step]
        inner["qqqqqqqq"] = 1
        error = refusal(kind, document)
        if error is None:
            assert VALIDATORS[kind].is_valid(document), document
        elif error.code == "unknown_key":
            refused += 1
            assert not VALIDATORS[kind].is_valid(document), document
            if (error.hint or "").startswith("use one of: "):
                assert set(error.hint.removeprefix("use one of: ").lower().split(", ")) in known, path
    assert refused > 1


def test_an_unknown_kind_names_those_that_exist():
    with pytest.raises(KalendsError) as caught:
        kalends.schema("cron")
    assert (caught.value.code, caught.value.hint) == ("invalid", "use one of: schedule, calendar, hours, job")


class Shop(pydantic.BaseModel):
    report: Schedule
    closed: Calendar | None = None
    hours: Hours | None = None


def test_a_model_reads_and_writes_documents():
    document = {"cron": "0 9 * * *", "timezone": "Asia/Tokyo"}
    for given in document, json.dumps(document), Schedule(document):
        shop = Shop(report=given, closed="weekends", hours={"open": "09:00-17:00"})
        assert shop.report == Schedule(document)
        assert shop.model_dump(mode="json")["report"] == document
        assert Shop.model_validate_json(shop.model_dump_json()) == shop
    assert Shop(report="@daily").model_dump(mode="json")["closed"] is None


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("0 24 * * *", "out_of_range"),
        ({"cron": "@daily", "timezon": "UTC"}, "unknown_key"),
        ("{", "value_error"),
        (5, "invalid"),
        (None, "invalid"),
        (object(), "invalid"),
    ],
)
def test_a_fault_is_a_validation_error_with_its_code(given, code):
    with pytest.raises(pydantic.ValidationError) as caught:
        Shop(report=given)
    assert [(error["loc"], error["type"]) for error in caught.value.errors()] == [(("report",), code)]
    assert json.loads(caught.value.json())


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_a_models_schema_holds_the_documents(mode):
    validator = Draft202012Validator(Shop.model_json_schema(mode=mode))
    assert validator.is_valid({"report": {"union": ["@daily", {"every": "1h"}]}, "closed": "weekends"})
    assert not validator.is_valid({"report": {"cron": "@daily", "timezon": "UTC"}})


def test_fastapi_documents_the_field():
    app = FastAPI()

    @app.post("/shops")
    def create(shop: Shop) -> Shop:
        return shop

    assert "rrule" in json.dumps(app.openapi()["components"]["schemas"])
