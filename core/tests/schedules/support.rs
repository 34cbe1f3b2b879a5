//! Short ways to write documents and times.

use kalends::chrono::NaiveDate;
use kalends::{Calendar, Error, Schedule, Time, Value, Zone};

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

pub fn value(json: &serde_json::Value) -> Value {
    serde::Deserialize::deserialize(json).unwrap()
}

pub fn schedule(json: serde_json::Value) -> Schedule {
    Schedule::new(value(&json)).unwrap_or_else(|error| panic!("{json}: {error}"))
}

pub fn refusal(json: serde_json::Value) -> Error {
    Schedule::new(value(&json)).expect_err("the schedule should be refused")
}

pub fn calendar(json: serde_json::Value) -> Calendar {
    Calendar::new(value(&json)).unwrap_or_else(|error| panic!("{json}: {error}"))
}

pub fn time(text: &str) -> Time {
    text.parse().unwrap()
}

pub fn date(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

pub fn at(epoch_millis: i64) -> Time {
    Time::from_epoch_millis(epoch_millis)
}

pub fn millis(text: &str) -> i64 {
    time(text).epoch_millis(&Zone::UTC).unwrap()
}

/// The next `n` occurrences as local ISO text.
pub fn runs(schedule: &Schedule, n: usize, after: &str) -> Vec<String> {
    schedule.preview(n, time(after)).unwrap().into_iter().map(|run| run.local).collect()
}

/// What the clock in `zone` reads, in milliseconds since it read 1970-01-01T00:00.
pub fn wall(zone: Zone, instant: i64) -> i64 {
    instant + i64::from(zone.offset_at(instant).seconds) * 1_000
}
