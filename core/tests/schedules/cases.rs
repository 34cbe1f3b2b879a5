//! The case tables that all three languages run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kalends::{Calendar, Error, Hours, Result, Schedule};
use serde_json::Value as Json;

use crate::laws;
use crate::support::{date, millis, time, value};
use crate::tables::cases;

/// Runs the cases that have all these keys, and names every one that fails.
pub fn run(keys: &[&str], check: fn(&Json)) {
    let mut cases = cases();
    cases.retain(|case| keys.iter().all(|key| case.get(key).is_some()));
    assert!(!cases.is_empty());
    cases.retain(|case| catch_unwind(AssertUnwindSafe(|| check(case))).is_err());
    let failed: Vec<&str> = cases.iter().map(|case| text(&case["id"])).collect();
    assert!(failed.is_empty(), "failed: {failed:#?}");
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

pub fn texts(json: &Json) -> Vec<&str> {
    json.as_array().unwrap().iter().map(text).collect()
}

fn nearest(case: &Json, most: usize) -> Result<(Schedule, Vec<i64>)> {
    let schedule = Schedule::new(value(&case["schedule"]))?;
    let Some(before) = case.get("before") else {
        let found = schedule.take_epochs(most, time(text(&case["after"])))?;
        return Ok((schedule, found));
    };
    let (mut found, mut before) = (Vec::new(), time(text(before)));
    while found.len() < most
        && let Some(instant) = schedule.prev_epoch(before)?
    {
        found.push(instant);
        before = kalends::Time::from_epoch_millis(instant);
    }
    Ok((schedule, found))
}

#[test]
fn occurrences() {
    run(&["schedule", "expect"], |case| {
        if case.get("call").is_some() {
            return;
        }
        let expected = texts(&case["expect"]);
        let (schedule, found) = match nearest(case, expected.len() + usize::from(case["complete"] == true)) {
            Err(error) if case["or"] == error.code().as_str() => return,
            outcome => outcome.unwrap_or_else(|error| panic!("{}: {error}", case["id"])),
        };
        let local: Vec<String> = found.iter().map(|instant| schedule.zone().format(*instant)).collect();
        assert_eq!(local, expected, "{}", case["id"]);

        let mut instants: Vec<i64> = expected.into_iter().map(millis).collect();
        instants.sort_unstable();
        if let (Some(first), Some(last)) = (instants.first(), instants.last()) {
            laws::agree(&laws::round_trip(&schedule), *first, last + 1, &instants);
        }
    });
}

#[test]
fn counts() {
    run(&["schedule", "between", "count"], |case| {
        let (schedule, span) = (Schedule::new(value(&case["schedule"])).unwrap(), texts(&case["between"]));
        assert_eq!(schedule.count(time(span[0]), time(span[1])).unwrap(), case["count"], "{}", case["id"]);
    });
}

/// `key` is where the case has the error's code.
pub fn check_error(case: &Json, key: &str, error: &Error) {
    let said = format!("{} {}", error.message(), error.hint().unwrap_or_default()).to_lowercase();
    let mention = case["mentions"].as_str().unwrap_or_default().to_lowercase();
    assert!(said.contains(&mention), "{}: {said:?} does not mention {mention:?}", case["id"]);
    assert!(case.get(key).is_none_or(|code| code == error.code().as_str()), "{}: {error:?}", case["id"]);
}

#[test]
fn errors() {
    run(&["error"], |case| {
        let built = match (case.get("schedule"), case.get("hours")) {
            (Some(schedule), _) => Schedule::new(value(schedule)).map(drop),
            (_, Some(hours)) => Hours::new(value(hours)).map(drop),
            _ if case.get("phrase").is_some() => return,
            _ => Calendar::new(value(&case["calendar"])).map(drop),
        };
        check_error(case, "code", &built.unwrap_err());
    });
}

#[test]
fn calendar_dates() {
    run(&["calendar", "between", "expect"], |case| {
        let (calendar, span) = (Calendar::new(value(&case["calendar"])).unwrap(), texts(&case["between"]));
        let expected: Vec<_> = texts(&case["expect"]).into_iter().map(date).collect();
        for calendar in [Calendar::new(calendar.to_document().unwrap()).unwrap(), calendar] {
            assert_eq!(calendar.between(date(span[0]), date(span[1])).unwrap(), expected, "{}", case["id"]);
            assert_eq!(calendar.count(date(span[0]), date(span[1])).unwrap(), expected.len() as u64);
        }
    });
}
