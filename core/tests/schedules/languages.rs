//! Translations: the packs, and what they make of descriptions, warnings, help and errors.

#[allow(dead_code, reason = "the build uses the rest")]
#[path = "../../locales/compile.rs"]
mod packs;

use std::collections::HashMap;

use fastrand::Rng;
use kalends::{DescribeOptions, HourCycle, Hours, Locale, Schedule, Value, inspect_in, translate_error};
use serde_json::{Value as Json, json};

use crate::cases::{run, text};
use crate::random;
use crate::support::{schedule, time, value};
use crate::tables::own_cases;

fn locales() -> impl Iterator<Item = Locale> {
    Locale::TAGS.into_iter().map(|tag| Locale::named(tag).unwrap())
}

/// Checks what a case says for each language.
fn in_each(case: &Json, key: &str, answer: impl Fn(Locale) -> Json) {
    for (tag, wanted) in case[key].as_object().into_iter().flatten() {
        assert_eq!(&answer(tag.parse().unwrap()), wanted, "{tag}");
    }
}

#[test]
fn description_cases() {
    run(&["described"], |case| {
        let clock = HourCycle::from_hours(case["clock"].as_i64().unwrap_or(24)).unwrap();
        in_each(case, "described", |locale| {
            let options = DescribeOptions { locale, clock, brief: case["brief"] == true };
            json!(match case.get("hours") {
                Some(hours) => Hours::new(value(hours)).unwrap().describe(options),
                None => schedule(case["schedule"].clone()).describe(options),
            })
        });
    });
}

#[test]
fn warning_cases() {
    run(&["warned"], |case| {
        in_each(case, "warned", |locale| {
            let warnings =
                schedule(case["schedule"].clone()).lint_in(time(text(&case["now"])), locale).unwrap();
            json!([warnings[0].message, warnings[0].hint])
        });
    });
}

#[test]
fn error_cases() {
    run(&["refused"], |case| {
        let error = Schedule::new(value(&case["typed"])).unwrap_err();
        assert_eq!(error.code().as_str(), case["code"]);
        assert_eq!(json!(Value::Map(error.params())), case["params"]);
        in_each(case, "refused", |locale| {
            let error = error.localize(locale);
            json!([error.message(), error.hint()])
        });
    });
}

#[test]
fn field_cases() {
    run(&["values"], |case| {
        let fields = |locale| {
            inspect_in(
                text(&case["text"]),
                case["dialect"].as_str().map(|name| name.parse().unwrap()),
                locale,
            )
            .fields
            .into_iter()
        };
        assert_eq!(Json::from_iter(fields(Locale::ENGLISH).map(|field| field.values)), case["values"]);
        in_each(case, "helped", |locale| json!(fields(locale).last().map(|field| [field.label, field.help])));
    });
}

#[test]
fn a_pack_that_differs_from_english_in_a_message_or_a_parameter_is_refused() {
    let source =
        |tag| std::fs::read_to_string(format!("{}/locales/{tag}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let declared = packs::declarations(&source("en")).unwrap();
    for tag in Locale::TAGS {
        assert_eq!(packs::compile(tag, &source(tag), &declared).err(), None, "{tag}");
    }
    for (from, to, problem) in [
        ("\nnever = ", "\n# never = ", "the message never is missing"),
        ("\nnever = ", "\nseldom = selten\nnever = ", "the message seldom is extra"),
        ("bis zum {date}", "bis dann", "until: the parameter date is missing"),
        ("bis zum {date}", "bis zum {date} {time}", "until: the parameter time is extra"),
        (" || Dezember", "", "months needs 12 texts"),
        ("[each=montags", "[eech=montags", "nothing is ever put in the form eech"),
        ("|Montag]", "|Montag", "weekdays: a [ is not closed"),
    ] {
        assert_eq!(packs::compile("de", &source("de").replace(from, to), &declared).unwrap_err(), problem);
    }
}

#[test]
fn schedules_that_read_differently_in_english_do_in_every_language() {
    let mut random = Rng::with_seed(16);
    let listed = own_cases().into_iter().filter_map(|case| Schedule::new(value(case.get("schedule")?)).ok());
    let schedules: Vec<Schedule> =
        listed.chain((0..2_500).map(|_| random::schedule(&mut random).0)).collect();
    let hours: Vec<Hours> =
        own_cases().iter().filter_map(|case| Hours::new(value(case.get("hours")?)).ok()).collect();
    let describe_all = |options: DescribeOptions| -> Vec<String> {
        let hours = hours.iter().map(|hours| hours.describe(options));
        schedules.iter().map(|schedule| schedule.describe(options)).chain(hours).collect()
    };
    for (clock, brief) in [(HourCycle::H24, false), (HourCycle::H12, true)] {
        let english = describe_all(DescribeOptions { clock, brief, ..Default::default() });
        for locale in locales() {
            let mut seen = HashMap::new();
            for (said, english) in
                describe_all(DescribeOptions { locale, clock, brief }).into_iter().zip(&english)
            {
                let is_clean = !said.starts_with(char::is_lowercase) && !said.contains(char::is_control);
                assert!(is_clean && !said.contains("  ") && !said.contains(",,"), "{said}");
                assert_eq!(said == *english, locale == Locale::ENGLISH, "{said}");
                assert_eq!(seen.insert(said.clone(), english).unwrap_or(english), english, "both are {said}");
            }
            assert!(seen.len() > 2_000);
        }
    }
}

/// Every start of every text in the tables is something that a person passes on the way to it.
#[test]
fn every_error_in_typing_a_schedule_is_translated() {
    let (other, mut refused) = (Locale::named(Locale::TAGS[0]).unwrap(), 0);
    for case in own_cases() {
        let document = &case["schedule"];
        let typed = [document, &document["cron"], &document["rrule"]].into_iter().find_map(Json::as_str);
        let typed = typed.filter(|typed| typed.len() < 200).unwrap_or("");
        let dialect = document["dialect"].as_str().filter(|name| kalends::DIALECTS.contains(name));
        for end in (0..=typed.len()).filter(|end| typed.is_char_boundary(*end)) {
            let document =
                dialect.map_or(json!(typed[..end]), |name| json!({"cron": typed[..end], "dialect": name}));
            let Err(error) = Schedule::new(value(&document)) else { continue };
            let translated = error.localize(other);
            assert_ne!(translated.message(), error.message(), "{document}");
            assert!(error.hint().is_none() || translated.hint() != error.hint(), "{error}");
            let [message, hint] = translate_error(&error.wording().unwrap(), other).unwrap();
            assert_eq!((&*message, &*hint), (translated.message(), translated.hint().unwrap_or("")));
            refused += 1;
        }
    }
    assert!(refused > 10_000);
}

#[test]
fn every_refusal_of_a_phrase_is_translated() {
    run(&["phrase", "error"], |case| {
        let Err(error) = Schedule::from_text(text(&case["phrase"])) else { return };
        for locale in locales().filter(|locale| *locale != Locale::ENGLISH) {
            let translated = error.localize(locale);
            assert!(translated.message() != error.message() && translated.hint() != error.hint());
        }
    });
}

#[test]
fn every_warning_is_translated() {
    run(&["warns"], |case| {
        let lint =
            |locale| schedule(case["schedule"].clone()).lint_in(time(text(&case["now"])), locale).unwrap();
        let english = lint(Locale::ENGLISH);
        for locale in locales().filter(|locale| *locale != Locale::ENGLISH) {
            let translated = lint(locale);
            assert_eq!(translated.len(), english.len());
            for (one, other) in translated.iter().zip(&english) {
                assert_eq!((one.code, &one.fix, &one.span), (other.code, &other.fix, &other.span));
                assert!(one.message != other.message && one.hint != other.hint, "{one:?}");
            }
        }
    });
}

#[test]
fn a_tag_falls_back_to_its_language() {
    for tag in ["de", "DE", " de-AT ", "de_ch.UTF-8", "de-Latn-DE"] {
        assert_eq!(Locale::named(tag).unwrap().tag(), "de");
    }
    for tag in ["", "d", "deu", "sv-SE", "de1"] {
        let error = Locale::named(tag).unwrap_err();
        assert_eq!(error.code().as_str(), "unsupported");
        assert!(error.message().ends_with(&Locale::TAGS.join(", ")));
    }
}

#[test]
fn a_damaged_pack_or_wording_is_refused() {
    let pack = Locale::packs()[0];
    assert_eq!(Locale::from_pack(pack.into()).unwrap().tag(), Locale::TAGS[0]);
    for damaged in ["", "\n", &pack[1..], &pack.replacen("RRULE", "RULE", 1)] {
        assert_eq!(Locale::from_pack(damaged.into()).unwrap_err().code().as_str(), "invalid");
    }
    let (wording, german) =
        (Schedule::new("0 9 * * mön").unwrap_err().wording().unwrap(), "de".parse().unwrap());
    for (end, _) in wording.char_indices() {
        assert_eq!(translate_error(&wording[..end], german), None);
    }
    assert_eq!(translate_error(&format!("1{wording}"), german), None);
    assert_eq!(translate_error(&"1(".repeat(100_000), german), None);
}
