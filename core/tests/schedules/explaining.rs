//! Descriptions, warnings, reasons and inspection.

use std::collections::HashMap;

use fastrand::Rng;
use kalends::{DescribeOptions, HourCycle, Schedule, TextForm, WarningCode, inspect};
use serde_json::{Value as Json, json};

use crate::cases::{run, text, texts};
use crate::random;
use crate::support::{DAY, HOUR, MINUTE, at, millis, schedule, time, value};
use crate::tables::cases;

fn schedule_of(case: &Json) -> Schedule {
    schedule(case["schedule"].clone())
}

#[test]
fn description_cases() {
    run(&["description"], |case| {
        let clock = HourCycle::from_hours(case["clock"].as_i64().unwrap_or(24)).unwrap();
        let options = DescribeOptions { clock, brief: case["brief"] == true, ..Default::default() };
        assert_eq!(schedule_of(case).describe(options), case["description"]);
    });
}

#[test]
fn lint_cases() {
    run(&["warns"], |case| {
        let warnings = schedule_of(case).lint(time(text(&case["now"]))).unwrap();
        let wanted = texts(&case["warns"]);
        let find = |code| warnings.iter().find(|warning| warning.code.as_str() == code).expect(code);
        let Some(first) = wanted.iter().map(|code| find(code)).reduce(|first, _| first) else {
            return assert_eq!(warnings, []);
        };
        let part = first.text.as_ref().zip(first.span.clone()).map(|(text, span)| &text[span]);
        for (key, found) in
            [("points_at", part), ("fix", first.fix.as_deref()), ("path", first.path.as_deref())]
        {
            assert!(case.get(key).is_none_or(|wanted| wanted.as_str() == found), "{key}: {found:?}");
        }
        assert!(first.message.contains(case["says"].as_str().unwrap_or("")), "{}", first.message);
    });
}

#[test]
fn explanation_cases() {
    run(&["reason"], |case| {
        let answer = schedule_of(case).explain(time(text(&case["time"]))).unwrap();
        assert_eq!(
            json!([answer.matches, answer.code.as_str(), answer.reason]),
            json!([case["matches"], case["code"], case["reason"]])
        );
    });
}

#[test]
fn inspection_cases() {
    run(&["form"], |case| {
        let source = text(&case["text"]);
        let inspection = inspect(source, case["dialect"].as_str().and_then(|name| name.parse().ok()));
        let fields: Vec<_> =
            inspection.fields.iter().map(|field| (field.name, &source[field.span.clone()])).collect();
        assert_eq!(
            json!([inspection.form.map(TextForm::as_str), fields]),
            json!([case["form"], case["fields"]])
        );
        // JavaScript and Python put this error in the inspection.
        let fault = Schedule::builder(source).key("dialect", value(&case["dialect"])).build().err();
        assert_eq!(fault.map(|error| error.code().as_str()), case["fault"].as_str());
    });
}

#[test]
fn every_schedule_in_the_tables_can_be_explained_and_inspected_as_it_is_typed() {
    for case in cases() {
        let typed = case["schedule"].as_str().unwrap_or("");
        for (end, _) in typed.char_indices().take(200) {
            assert!(
                inspect(&typed[..end], None)
                    .fields
                    .iter()
                    .all(|field| typed[..end].get(field.span.clone()).is_some())
            );
        }
        let Ok(schedule) = Schedule::new(value(&case["schedule"])) else { continue };
        if case.get("or").is_none() {
            assert!(!schedule.describe(HourCycle::H12).contains('{'), "{schedule:?}");
            assert!(schedule.explain(time("2027-03-14")).unwrap().reason.ends_with('.'), "{schedule:?}");
            assert!(
                schedule.lint(time("2027-01-01")).unwrap().iter().all(|warning| !warning.hint.is_empty())
            );
        }
    }
}

/// Words that fit two different schedules are untrue of one, or leave something out.
#[test]
fn schedules_with_the_same_description_have_the_same_runs() {
    let mut random = Rng::with_seed(9);
    let (mut seen, mut repeats) = (HashMap::new(), 0);
    for _ in 0..6_000 {
        let fields = [
            &["0", "0", "0", "30", "*", "*/20", "10/20", "*/25", "0-9"][..],
            &["0", "0", "30", "*", "*/15", "5/15", "*/7", "0-9", "0,20", "10-40/10"],
            &["*", "*", "9", "9-17", "*/2", "1/2", "*/5", "9,17", "0-5,12"],
            &["*", "*", "*", "1", "1-7", "*/2", "L", "1W"],
            &["*", "*", "*", "3"],
            &["*", "*", "*", "MON", "MON-FRI", "MON#1"],
        ];
        let cron = fields.map(|choices| random::pick(&mut random, choices)).join(" ");
        let schedule =
            schedule(json!({"cron": cron, "dialect": random::pick(&mut random, &["unix", "spring"])}));
        let (start, end) = (millis("2027-01-01"), millis("2029-01-01"));
        let runs =
            (schedule.take_epochs(70, at(start)).unwrap(), schedule.count(at(start), at(end)).unwrap());
        let description = schedule.describe(HourCycle::H24);
        if let Some((other, other_runs)) = seen.insert(description.clone(), (cron.clone(), runs.clone())) {
            assert!(runs == other_runs, "{cron} and {other} are both {description}");
            repeats += 1;
        }
    }
    assert!(repeats > 500);
}

#[test]
fn an_explanation_agrees_with_the_schedule_and_blames_only_what_it_has() {
    let mut random = Rng::with_seed(10);
    for _ in 0..500 {
        let (schedule, change) = random::schedule(&mut random);
        let document = format!("{schedule:?}");
        let near = change + random.i64(-4..4) * 30 * MINUTE;
        let next = schedule.next_epoch(at(change - DAY)).unwrap().unwrap_or(near);
        for instant in [near, next, next + HOUR, next + DAY] {
            let answer = schedule.explain(at(instant)).unwrap();
            assert_eq!(answer.matches, schedule.matches(at(instant)).unwrap());
            let key = match answer.code.as_str() {
                "source" => "",
                "dst" => "timezone",
                key => key,
            };
            assert!(document.contains(key), "{document} at {instant}: {answer:?}");
        }
    }
}

#[test]
fn a_suggested_fix_clears_its_warning() {
    run(&["warns", "fix"], |case| {
        let now = time(text(&case["now"]));
        for warning in schedule_of(case).lint(now).unwrap() {
            let Some(fix) = &warning.fix else { continue };
            let fixed = Schedule::builder(&**fix).key("dialect", value(&case["schedule"]["dialect"]));
            let left = fixed.build().unwrap().lint(now).unwrap();
            assert!(left.iter().all(|other| other.code != warning.code));
        }
    });
}

#[test]
fn a_search_that_gives_up_is_not_called_never() {
    let mut limits = kalends::Limits::default();
    limits.steps = 1_000;
    let hidden = Schedule::builder(value(&json!({"every": "1m", "except": ["PT30S"]})))
        .limits(limits)
        .build()
        .unwrap();
    assert_eq!(hidden.lint(time("2027-01-01")).unwrap()[0].code, WarningCode::SearchLimit);
}

#[test]
fn each_level_of_a_nested_calendar_is_described_once() {
    let calendar =
        (0..60).fold(json!("weekdays"), |source, _| json!({"source": source, "nth": 1, "per": "year"}));
    let description = schedule(json!({"times": ["09:00"], "calendar": calendar})).describe(HourCycle::H24);
    assert_eq!(description.matches("in each year").count(), 60);
}
