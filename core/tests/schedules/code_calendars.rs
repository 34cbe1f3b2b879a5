//! Calendars whose dates come from code.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use kalends::chrono::NaiveDate;
use kalends::{Calendar, CodeCalendar, ErrorCode, Schedule, Value};
use serde_json::json;

use crate::support::{date, runs, time, value};

/// Christmas Day, which counts its calls and fails the first so many.
struct Christmas {
    calls: Arc<AtomicU32>,
    failures: u32,
}

impl CodeCalendar for Christmas {
    fn dates(&self, year: i32) -> Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        if self.calls.fetch_add(1, Relaxed) < self.failures {
            return Err("the feed is down".into());
        }
        Ok(vec![date(&format!("{year}-12-25"))])
    }
}

fn christmas(failures: u32) -> (Calendar, Arc<AtomicU32>) {
    let calls = Arc::<AtomicU32>::default();
    (Calendar::from_code(Christmas { calls: calls.clone(), failures }), calls)
}

fn named(document: Value, calendar: &Calendar) -> Schedule {
    Schedule::builder(document)
        .key("calendars", Value::map([("closed", calendar.clone().into())]))
        .build()
        .unwrap()
}

fn at_hour(hour: u32) -> Value {
    Value::map([("cron", format!("0 {hour} * * *").into()), ("calendar", "closed".into())])
}

#[test]
fn a_year_is_asked_for_once_however_often_its_name_is_used() {
    let (calendar, calls) = christmas(0);
    let schedule = named(Value::map([("union", Value::list((0..24).map(at_hour)))]), &calendar);
    assert_eq!(schedule.count(time("2027-01-01"), time("2027-12-31")).unwrap(), 24);
    assert!(calendar.contains(date("2027-12-25")).unwrap());
    assert_eq!(calls.load(Relaxed), 1);
}

#[test]
fn a_failure_carries_its_cause_and_is_not_cached() {
    let schedule = named(at_hour(9), &christmas(1).0);
    let error = schedule.next(time("2027-01-01")).unwrap_err();
    assert_eq!(error.code(), ErrorCode::CalendarFailed);
    assert_eq!(error.source().unwrap().to_string(), "the feed is down");
    assert_eq!(runs(&schedule, 1, "2027-01-01"), ["2027-12-25T09:00:00+00:00"]);
}

#[test]
fn code_may_query_another_calendar() {
    let (inner, _) = christmas(0);
    let boxing_day = Calendar::from_code(move |year| {
        vec![inner.next(date(&format!("{year}-01-01"))).unwrap().unwrap().succ_opt().unwrap()]
    });
    assert_eq!(boxing_day.next(date("2027-01-01")).unwrap(), Some(date("2027-12-26")));
}

#[test]
fn only_named_code_can_be_stored() {
    let (calendar, _) = christmas(0);
    let schedule = named(at_hour(9), &calendar);
    let stored = schedule.to_document().unwrap();
    assert_eq!(Schedule::new(stored.clone()).unwrap_err().code(), ErrorCode::UnknownCalendar);
    assert_eq!(named(stored.clone(), &calendar), schedule);
    assert_ne!(named(stored, &christmas(0).0), schedule);

    let unnamed = Schedule::builder("0 9 * * *").key("calendar", calendar).build().unwrap();
    assert!(unnamed.to_document().unwrap_err().hint().unwrap().contains("freeze"));
}

#[test]
fn a_finite_source_ends_without_asking_for_every_year() {
    let moved = json!({"skip": "closed", "by": "following"});
    let one_day = json!({"dates": ["2027-12-25"]});
    for document in [
        json!({"at": "2027-12-25T09:00", "reschedule": moved}),
        json!({"rrule": "DTSTART:20271225T090000Z\nRRULE:FREQ=YEARLY;COUNT=1", "reschedule": {"skip": "closed", "by": 1}}),
        json!({"cron": "0 0 9 25 12 * 2027", "reschedule": {"skip": "closed", "by": "nearest"}}),
        json!({"cron": "0 9 * * *", "calendar": {"source": one_day, "reschedule": moved}}),
        json!({"cron": "0 9 * * *", "calendar": {"source": one_day, "offset": 1, "along": {"xor": ["all", "closed"]}}}),
    ] {
        let (calendar, calls) = christmas(0);
        let schedule = named(value(&document), &calendar);
        assert_eq!(runs(&schedule, 2, "2027-01-01"), ["2027-12-26T09:00:00+00:00"]);
        assert_eq!(schedule.prev(time("2027-12-26")).unwrap(), None);
        assert!(calls.load(Relaxed) < 40, "{document}");
    }
}
