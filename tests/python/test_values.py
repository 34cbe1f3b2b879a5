"""What becomes of Python's values in jobs and events."""

import json
from datetime import datetime, timezone
from decimal import Decimal
from uuid import UUID

import pytest
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent
from cloudevents.v1 import conversion, http

from kalends import Engine, load_jobs
from refusals import refusal

NOW = "2027-01-04T09:00Z"
EVENT = {"specversion": "1.0", "id": "1", "source": "/test", "type": "t"}


def deliver(event, payload=None):
    """The run that this event starts, after a restart."""
    engine = Engine()
    engine.add({"id": "job", "on": {"any": []}, "payload": payload}, NOW)
    engine.emit(event, NOW)
    return Engine.restore(engine.snapshot()).tick(NOW)[0]


def test_numbers_and_odd_keys_come_back_as_they_went_in():
    data = {"$serde_json::private::RawValue": [2**53 + 1, -(2**63), 1.0, -0.0, 1e30], "\0": "\0"}
    for event in {**EVENT, "data": data}, json.dumps({**EVENT, "data": data}):
        run = deliver(event, data)
        assert repr(run.input[0]["data"]) == repr(run.payload) == repr(data)


def test_an_integer_beyond_64_bits_is_refused():
    event = {**EVENT, "data": 2**63}
    assert refusal(deliver, event).code == refusal(deliver, json.dumps(event)).code == "out_of_range"
    assert refusal(deliver, EVENT, 2**63).code == "out_of_range"
    assert refusal(load_jobs, f"id: a\npayload: {2**63}").code == "out_of_range"


@pytest.mark.parametrize(
    "call",
    [
        lambda text: Engine().add({"id": text}, NOW),
        lambda text: Engine().add({"id": "job", "handler": text}, NOW),
        lambda text: deliver(EVENT, {text: 1}),
        lambda text: deliver({**EVENT, "data": [text]}),
        lambda text: deliver(json.dumps({**EVENT, "data": text})),
        lambda text: deliver(json.dumps({**EVENT, "data": text}, ensure_ascii=False)),
        lambda text: Engine().remove(text, NOW),
        lambda text: Engine().finish({"id": f"{text}#1", "attempt": 1}, NOW),
        lambda text: Engine(handlers=[text]),
        lambda text: load_jobs(json.dumps({"id": text})),
    ],
)
def test_a_lone_surrogate_is_refused(call):
    assert refusal(call, "a\ud800").code == "syntax"


def test_a_uuid_and_a_decimal_become_text():
    texts = ["12345678-1234-5678-1234-567812345678", "0.10000000000000000000010"]
    data = [UUID(texts[0]), Decimal(texts[1])]
    run = deliver({**EVENT, "id": data[0], "data": data}, data)
    assert (run.input, run.payload) == ([{**EVENT, "id": texts[0], "data": texts}], texts)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_an_event_may_be_its_json_in_utf_8(kind):
    event = {**EVENT, "data": "é"}
    text = json.dumps(event, ensure_ascii=False)
    assert deliver(kind(text.encode())).input == [event]
    assert refusal(deliver, kind(text.encode("latin-1"))).code == "syntax"


@pytest.mark.parametrize("data", [{"n": [1, None]}, "text", b"\xff\x00", None])
def test_an_event_of_the_sdk_is_what_the_sdk_would_send(data):
    event = CloudEvent({**EVENT, "time": datetime(2027, 1, 4, tzinfo=timezone.utc), "tenant": "a"}, data)
    assert deliver(event).input == [json.loads(JSONFormat().write(event))]
    older = http.CloudEvent({**EVENT, "tenant": "a"}, data)
    assert deliver(older).input == [json.loads(conversion.to_json(older))]
