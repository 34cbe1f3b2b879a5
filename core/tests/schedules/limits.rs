//! Past a limit the error names it; just below, the work is done.

use kalends::{Error, ErrorCode, Limits, Schedule};
use serde_json::{Value as Json, json};

use crate::support::{refusal, schedule, time, value};

fn assert_names(error: &Error, limit: &str) {
    assert_eq!(error.code(), ErrorCode::TooLarge, "{error}");
    assert!(error.message().contains(&format!("limits.{limit}")), "{error}");
}

fn limited(document: Json, limits: Json) -> Result<Schedule, Error> {
    Schedule::builder(value(&document)).limits(Limits::from_value(&value(&limits))?).build()
}

#[test]
fn long_text_is_refused() {
    let cron = |items: usize| json!(format!("{}1 * * * *", "1,".repeat(items)));
    schedule(cron(8_000));
    assert_names(&refusal(cron(8_200)), "expression");
    assert_names(&refusal(json!(format!("FREQ=DAILY;BYHOUR={}1", "1,".repeat(8_200)))), "expression");
    assert_names(&refusal(json!({"cron": "@daily", "calendar": {"ics": "x".repeat(17 << 20)}})), "document");
}

#[test]
fn nesting_is_bounded_also_through_names() {
    let unions = |depth: usize| (1..depth).fold(json!("@daily"), |inner, _| json!({"union": [inner]}));
    assert!(schedule(unions(64)).next(time("2027-01-01")).unwrap().is_some());
    assert_names(&refusal(unions(65)), "depth");

    let chain: serde_json::Map<_, _> =
        (0..5_000).map(|link| (format!("c{link}"), json!(format!("c{}", link + 1)))).collect();
    assert_names(&refusal(json!({"cron": "@daily", "calendars": chain})), "depth");
}

#[test]
fn a_name_used_twice_at_every_level_costs_no_more_than_once() {
    let twice = |level: u32| {
        (format!("c{level}"), json!({"union": [format!("c{}", level + 1), format!("c{}", level + 1)]}))
    };
    let names: serde_json::Map<_, _> =
        (0..28).map(twice).chain([("c28".to_owned(), json!("weekends"))]).collect();
    let schedule =
        limited(json!({"cron": "@daily", "calendars": names, "calendar": "c0"}), json!({"steps": 1_000}));
    assert_eq!(schedule.unwrap().count(time("2027-01-01"), time("2027-02-01")).unwrap(), 10);
}

#[test]
fn long_answers_are_refused_but_can_be_counted() {
    let (schedule, start, end) = (schedule(json!("* * * * * *")), time("2027-01-01"), time("2127-01-01"));
    for error in [schedule.epochs(start, end).unwrap_err(), schedule.take(10_000_001, start).unwrap_err()] {
        assert_names(&error, "results");
        assert!(error.hint().unwrap().contains("count"));
    }
    assert_eq!(schedule.count(start, end).unwrap(), 36_524 * 86_400);

    let few = limited(json!("@daily"), json!({"results": 31})).unwrap();
    assert_eq!(few.between(start, time("2027-02-01")).unwrap().len(), 31);
    assert_names(&few.between(start, time("2027-02-02")).unwrap_err(), "results");
}

#[test]
fn giving_up_is_not_never() {
    let schedule =
        limited(json!({"every": "2s", "except": [{"every": "1s"}]}), json!({"steps": 10_000})).unwrap();
    assert_eq!(schedule.next(time("2027-01-01")).unwrap_err().code(), ErrorCode::SearchLimit);
}

#[test]
fn a_shortest_interval_sees_through_composition() {
    let hourly = |document| limited(document, json!({"interval": "1h"}));
    for document in [
        json!("@hourly"),
        json!({"times": ["09:00", "10:00"]}),
        json!({"union": ["0 9 * * *", "0 10 * * 1"]}),
        json!({"every": "25h", "reschedule": {"skip": "weekends", "by": "following"}}),
    ] {
        hourly(document).unwrap();
    }
    for document in [
        json!("0,30 9 29 2 *"),
        json!({"every": "59m"}),
        json!({"times": ["23:45", "00:15"]}),
        json!({"union": ["0 9 * * *", "1 9 * * *"]}),
        json!({"rrule": "DTSTART:30000101T000000Z\nRRULE:FREQ=SECONDLY"}),
        json!({"cron": "* * * * *", "calendar": {"dates": ["2999-01-01"]}}),
        json!({"every": "1441m", "reschedule": {"skip": {"dates": ["2040-01-02/2040-12-31"]}, "by": 1}}),
        json!({"opens": {"open": ["09:00-09:10", "09:20-09:30"]}}),
    ] {
        assert_names(&hourly(document).unwrap_err(), "interval");
    }
}

#[test]
fn limits_are_not_read_from_a_document() {
    assert_eq!(refusal(json!({"cron": "@daily", "limits": {"steps": 1}})).code(), ErrorCode::UnknownKey);
}
