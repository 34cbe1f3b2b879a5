"""Translations of descriptions, warnings, help and errors."""

import json
import pickle

import pytest

from case_tables import cases
from kalends import LOCALES, Calendar, Hours, KalendsError, Schedule, inspect


@pytest.mark.parametrize("case", cases("described"))
def test_description(case):
    built = Hours(case["hours"]) if "hours" in case else Schedule(case["schedule"])
    for tag, wanted in case["described"].items():
        assert built.describe(locale=tag, clock=case.get("clock"), brief=case.get("brief")) == wanted


@pytest.mark.parametrize("case", cases("warned"))
def test_warning(case):
    for tag, wanted in case["warned"].items():
        first = Schedule(case["schedule"]).lint(case["now"], locale=tag)[0]
        assert [first.message, first.hint] == wanted


@pytest.mark.parametrize("case", cases("refused"))
def test_error(case):
    with pytest.raises(KalendsError) as raised:
        Schedule(case["typed"])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, json.loads(json.dumps(error.params))) == (case["code"], case["params"])
    for tag, wanted in case["refused"].items():
        for translated in (error.localize(tag), inspect(case["typed"], locale=tag).error):
            assert [str(translated), translated.hint] == wanted


@pytest.mark.parametrize("case", cases("values"))
def test_fields(case):
    def fields(tag):
        return inspect(case["text"], dialect=case.get("dialect"), locale=tag).fields

    assert [field.values for field in fields(None)] == case["values"]
    for tag, wanted in case.get("helped", {}).items():
        assert [fields(tag)[-1].label, fields(tag)[-1].help] == wanted


@pytest.mark.parametrize("tag", ["de-AT", "de_ch", "DE-Latn", "de_DE.UTF-8"])
def test_a_tag_falls_back_to_its_language(tag):
    assert Schedule("*/5 * * * *").describe(locale=tag) == "Alle 5 Minuten"


@pytest.mark.parametrize(
    "use",
    [
        lambda tag: Schedule("@daily").describe(locale=tag),
        lambda tag: Schedule("@daily").lint(locale=tag),
        lambda tag: Calendar("all").lint(locale=tag),
        lambda tag: inspect({"union": []}, locale=tag),
        lambda tag: KalendsError("any").localize(tag),
    ],
)
def test_an_unknown_locale_names_those_that_exist(use):
    with pytest.raises(KalendsError, match=", ".join(LOCALES)) as raised:
        use("sv-SE")
    assert raised.value.code == "unsupported"
    with pytest.raises(KalendsError) as raised:
        use(5)
    assert raised.value.code == "invalid"


def test_brief_is_true_or_false():
    with pytest.raises(KalendsError, match="True or False"):
        Schedule("@daily").describe(brief="no")


def test_a_translated_error_keeps_all_else_and_can_be_translated_again():
    error = inspect({"cron": "0 24 * * *"}).error
    german = pickle.loads(pickle.dumps(error.localize("de")))
    assert "  hint: Mitternacht ist Stunde 0" in german.__notes__
    assert vars(german.localize("en")) == vars(error)


def test_an_error_that_is_not_from_typing_stays_as_it_is():
    error = inspect({"cronn": "@daily"}).error
    assert (error.localize("de"), error.params) == (error, {})
