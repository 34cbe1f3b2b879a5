//! Queries far from a schedule's start take few steps, and agree with stepping.

use fastrand::Rng;
use kalends::{Limits, Schedule};
use serde_json::json;

use crate::laws;
use crate::random::{pick, rule, transition};
use crate::support::{DAY, MINUTE, at, millis, schedule, time, value, wall};

fn within(steps: u64, document: serde_json::Value) -> Schedule {
    let mut limits = Limits::default();
    limits.steps = steps;
    Schedule::builder(value(&document)).limits(limits).build().unwrap()
}

#[test]
fn seeking_equals_stepping_for_random_rules() {
    let mut random = Rng::with_seed(8);
    for _ in 0..300 {
        let skip =
            pick(&mut random, &["", "", ";RSCALE=GREGORIAN;SKIP=FORWARD", ";RSCALE=GREGORIAN;SKIP=BACKWARD"]);
        let zone = pick(&mut random, &["UTC", "Australia/Lord_Howe", "America/Santiago"]);
        let text = format!("DTSTART;TZID={zone}:20000131T023000\nRRULE:{}{skip}", rule(&mut random));
        let schedule = schedule(json!(text));
        let after = millis("1999-01-01") + random.i64(0..600 * 365) * DAY;
        let stepped: Vec<i64> =
            schedule.iter(at(after)).take(50).map(|run| run.unwrap().timestamp_millis()).collect();
        laws::agree(&schedule, after + 1, stepped.last().map_or(after + DAY, |last| last + 1), &stepped);
    }
}

#[test]
fn sparse_listing_equals_stepping_under_every_policy() {
    let mut random = Rng::with_seed(10);
    for _ in 0..300 {
        let (zone, change) = transition(&mut random);
        let near = at(wall(zone, change - 1) + random.i64(-2..5) * 30 * MINUTE + 1).to_string();
        let (day, hour, minute) = (&near[8..10], &near[11..13], &near[14..16]);
        let schedule = schedule(json!({
            "cron": format!("{minute} {hour} {day} {} *", pick(&mut random, &["*", &near[5..7]])),
            "timezone": zone.to_string(),
            "dst": {
                "gap": pick(&mut random, &["skip", "next", "shift"]),
                "fold": pick(&mut random, &["first", "last", "both"]),
            },
        }));
        let after = change - random.i64(1..3_000) * DAY;
        let stepped: Vec<i64> =
            schedule.iter(at(after)).take(150).map(|run| run.unwrap().timestamp_millis()).collect();
        laws::agree(&schedule, after + 1, stepped[149] + 1, &stepped);
    }
}

#[test]
fn count_ends_a_rule_where_stepping_does() {
    let mut random = Rng::with_seed(9);
    for _ in 0..200 {
        let (text, count) =
            (format!("DTSTART:20000131T023000Z\nRRULE:{}", rule(&mut random)), random.usize(1..900));
        let expected = schedule(json!(text)).take_epochs(count, time("1999-01-01")).unwrap();
        let counted = schedule(json!(format!("{text};COUNT={count}")));
        assert_eq!(
            counted.prev_epoch(time("9999-12-31T23:59:59.999Z")).unwrap(),
            expected.last().copied(),
            "{text}"
        );
        assert_eq!(counted.take_epochs(count + 1, time("1999-01-01")).unwrap(), expected, "{text}");
    }
}

#[test]
fn five_centuries_on_costs_a_few_steps() {
    for rule in [
        "SECONDLY;INTERVAL=7",
        "MINUTELY;INTERVAL=97;BYHOUR=9",
        "DAILY;INTERVAL=3",
        "MONTHLY;BYDAY=FR;BYSETPOS=-1",
    ] {
        let schedule =
            within(200, json!(format!("DTSTART;TZID=America/New_York:20000103T090000\nRRULE:FREQ={rule}")));
        for after in ["2000-02-04", "2500-02-04"] {
            let next = schedule.next(time(after)).unwrap().unwrap();
            let last = schedule.prev(next).unwrap().unwrap();
            assert_eq!(schedule.count(last, next).unwrap(), 1);
        }
    }
}

#[test]
fn never_is_proved_within_one_cycle() {
    for document in [
        json!({"cron": "0 0 30 2 *", "timezone": "America/New_York"}),
        json!({"rrule": "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "timezone": "America/New_York"}),
        json!({"rrule": "FREQ=YEARLY;BYYEARDAY=1;BYMONTH=2"}),
        json!({"rrule": "DTSTART:20270101T000000Z\nRRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=1"}),
        json!({"cron": "* * * * * *", "calendar": {"dates": []}}),
    ] {
        let schedule = within(30_000, document);
        assert_eq!(schedule.next(time("2027-01-01")).unwrap(), None);
        assert_eq!(schedule.prev(time("9000-01-01")).unwrap(), None);
    }
}

#[test]
fn empty_compositions_end_within_the_default_budget() {
    for document in [
        json!({"cron": "0 9 * * 1-5", "timezone": "Europe/Berlin", "calendar": "weekends"}),
        json!({"cron": "0 9 * * *", "reschedule": {"skip": "all", "by": "following"}}),
        json!({"cron": "0 9 * * 6", "timezone": "Europe/Berlin", "reschedule": {"skip": "weekends", "by": 7}}),
        json!({"every": "1s", "calendar": {"intersection": ["weekdays", "weekends"]}}),
    ] {
        assert_eq!(schedule(document.clone()).next(time("2027-01-01")).unwrap(), None, "{document}");
    }
}

#[test]
fn a_long_window_is_jumped() {
    let schedule =
        within(100, json!({"cron": "* * * * * *", "except": [{"at": "2027-01-01", "lasting": "P100Y"}]}));
    assert_eq!(schedule.next_epoch(time("2027-06-01")).unwrap(), Some(millis("2127-01-01")));
    assert_eq!(schedule.prev_epoch(time("2100-01-01")).unwrap(), Some(millis("2026-12-31T23:59:59")));
    assert_eq!(schedule.count(time("2026-12-31T23:59"), time("2127-01-01T00:01")).unwrap(), 120);
}
