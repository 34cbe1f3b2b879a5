//! Code calendars: failing, and coming back after a restart.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use kalends::chrono::NaiveDate;
use kalends::engine::{Engine, Options};
use kalends::{Calendar, CodeCalendar, ErrorCode, Value};

use crate::support::{NOTHING, Rig, at, json, millis, value};

/// Every date, except that it fails from a given year on.
struct Flaky(Arc<AtomicI32>);

impl CodeCalendar for Flaky {
    fn dates(&self, year: i32) -> Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        if year >= self.0.load(Ordering::Relaxed) {
            return Err("the holiday service is down".into());
        }
        Ok(NaiveDate::from_yo_opt(year, 1).unwrap().iter_days().take(366).collect())
    }

    fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

fn failing_from(year: i32) -> (Options, impl Fn()) {
    let from = Arc::new(AtomicI32::new(year));
    let options = Options::default().calendar("open", Calendar::from_code(Flaky(Arc::clone(&from))));
    (options, move || from.store(i32::MAX, Ordering::Relaxed))
}

fn daily() -> serde_json::Value {
    json!({"schedule": {"cron": "0 10 * * *", "calendar": "open"}})
}

#[test]
fn a_failing_calendar_holds_only_its_job_and_loses_nothing() {
    let (options, repair) = failing_from(2027);
    let mut rig = Rig(Engine::new(options));
    rig.put(daily(), "2026-12-31T09:00Z");
    rig.put(json!({"id": "other", "schedule": "2027-01-02T00:00Z"}), "2026-12-31T09:00Z");
    assert_eq!(rig.drain("2026-12-31T10:00Z"), ["j@2026-12-31T10:00:00"]);
    assert_eq!(rig.drain("2027-01-02T11:00Z"), ["other@2027-01-02T00:00:00"]);
    assert_eq!(rig.told(), ["error 1", "ended 1"]);
    assert!(rig.get("j").unwrap().error.unwrap().contains("the holiday service is down"));
    assert!(rig.next_wake() > Some(millis("2027-01-02T11:00Z")), "it is not asked in a tight loop");

    repair();
    assert_eq!(rig.drain("2027-01-02T11:01Z"), ["j@2027-01-01T10:00:00", "j@2027-01-02T10:00:00"]);
    assert_eq!(rig.get("j").unwrap().error, None);
}

#[test]
fn a_pause_during_a_failure_drops_only_its_own_time() {
    let (options, repair) = failing_from(2027);
    let mut rig = Rig::configured(options.clone(), daily());
    rig.pause("j", at("2027-01-05T00:00Z")).unwrap();
    rig.resume("j", at("2027-01-07T00:00Z")).unwrap();
    assert_eq!(rig.told(), ["error 1"]);
    repair();
    let mut rig = Rig(Engine::restore(&rig.snapshot().unwrap(), options).unwrap());
    assert_eq!(rig.drain("2027-01-07T10:00Z"), ["j@10:00:00", "j@2027-01-07T10:00:00"]);
    assert_eq!(rig.told(), ["paused 2"]);
}

#[test]
fn an_edit_that_repairs_the_schedule_loses_nothing() {
    let mut rig = Rig::configured(failing_from(2027).0, daily());
    assert_eq!(rig.ids("11:00"), NOTHING);
    rig.put(json!({"schedule": "0 10 * * *"}), "12:00");
    assert_eq!(rig.ids("12:00"), ["j@10:00:00"]);
}

#[test]
fn named_calendars_are_supplied_again_on_restore() {
    let only = |date: &str| {
        Options::default().calendar("open", Calendar::new(value(&json!({"dates": [date]}))).unwrap())
    };
    let mut rig = Rig::configured(only("2027-01-05"), daily());
    let (snapshot, document) = (rig.snapshot().unwrap(), rig.get("j").unwrap().document());
    assert_eq!(serde_json::to_value(&document).unwrap()["schedule"], daily()["schedule"]);
    rig.changes().unwrap();
    rig.add(&document, at("09:30")).unwrap();
    assert_eq!(rig.changes().unwrap(), []);

    assert_eq!(
        Engine::restore(&snapshot, only("2027-01-08")).unwrap().next_wake(),
        Some(millis("2027-01-08T10:00Z"))
    );
    let error = Engine::restore(&snapshot, Options::default()).err().unwrap();
    assert_eq!((error.code(), error.path()), (ErrorCode::UnknownCalendar, Some("j.schedule.calendar")));
}

#[test]
fn an_unnamed_calendar_runs_but_cannot_be_stored() {
    let calendar = Calendar::from_code(Flaky(Arc::new(AtomicI32::new(i32::MAX))));
    let schedule = Value::map([("cron", "0 10 * * *".into()), ("calendar", calendar.into())]);
    let job = Value::map([("id", "j".into()), ("schedule", schedule)]);
    let refusal = Engine::new(Options::default().durable(true)).add(&job, at("09:00")).unwrap_err();
    assert!(refusal.hint().unwrap().contains("freeze"));

    let mut rig = Rig::with(json!({"id": "other", "after": "1 day"}));
    rig.add(&job, at("09:00")).unwrap();
    assert_eq!(rig.drain("10:00"), ["other@09:00:00", "j@10:00:00"]);
    assert!(rig.snapshot().is_err() && rig.changes().is_err());
    rig.remove("j", at("10:00")).unwrap();
    assert_eq!(rig.changes().unwrap().len(), 2, "the failed call lost no change");
}

fn known_until(last: &str) -> serde_json::Value {
    json!({"difference": ["all", {"dates": ["2027-01-02"], "covers": format!("2026-01-01/{last}")}]})
}

#[test]
fn a_job_waits_at_the_end_of_what_its_calendar_covers_and_loses_nothing() {
    let job = |last: &str| json!({"schedule": {"cron": "0 10 * * *", "calendar": known_until(last)}});
    let mut rig = Rig(Engine::default());
    rig.put(job("2026-12-31"), "2026-12-30T11:00Z");
    assert_eq!(rig.drain("2027-01-03T11:00Z"), ["j@2026-12-31T10:00:00"]);
    assert_eq!(rig.told(), ["calendar_ending 1", "error 1"]);
    assert!(rig.get("j").unwrap().error.unwrap().contains("2027-01-01"));

    rig.restart("2027-01-03T11:00Z");
    rig.put(job("2028-12-31"), "2027-01-03T12:00Z");
    assert_eq!(rig.drain("2027-01-03T12:00Z"), ["j@2027-01-01T10:00:00", "j@2027-01-03T10:00:00"]);
    assert_eq!(rig.get("j").unwrap().error, None);
}

#[test]
fn a_named_calendar_that_nears_its_end_is_reported_once() {
    let calendar = Calendar::new(value(&known_until("2026-12-31"))).unwrap();
    let mut rig = Rig(Engine::new(Options::default().calendar("open", calendar)));
    rig.put(daily(), "2026-10-01T09:00Z");
    rig.drain("2026-10-01T10:00Z");
    assert_eq!(rig.told(), NOTHING);
    rig.drain("2026-10-02T10:00Z");
    rig.drain("2026-10-03T10:00Z");
    assert_eq!(rig.told(), ["calendar_ending 1"]);
}

#[test]
fn a_run_with_an_offset_is_owed_once_when_an_edit_moves_it() {
    let job = |skipped: &[&str]| {
        let reschedule = json!({"skip": {"dates": skipped, "end": "2027-12-31"}, "by": "following"});
        json!({"schedule": {"cron": "0 10 15 * *", "reschedule": reschedule, "offset": "3d"}})
    };
    let mut rig = Rig(Engine::default());
    rig.put(job(&[]), "2027-01-01T00:00Z");
    assert_eq!(rig.drain("2027-01-18T10:00Z"), ["j@2027-01-18T10:00:00"]);
    rig.put(job(&["2027-01-15"]), "2027-01-18T11:00Z");
    assert_eq!(rig.drain("2027-02-18T10:00Z"), ["j@2027-02-18T10:00:00"]);
}
