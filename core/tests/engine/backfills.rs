//! Backfills, which may be of any length and never cost a scheduled occurrence.

use kalends::engine::Options;
use kalends::{ErrorCode, Limits};

use crate::support::{NOTHING, Rig, at, ids, json, millis};

#[test]
fn a_century_of_seconds_is_one_span_and_lists_only_its_first_ids() {
    let mut limits = Limits::default();
    limits.results = 3;
    let mut rig = Rig::configured(Options::default().limits(limits), json!({"schedule": "* * * * * *"}));
    let listed = rig.backfill("j", at("1900-01-01T00:00Z"), at("2000-01-01T00:00Z"), at("09:00")).unwrap();
    assert_eq!(listed, ["j#1", "j#2", "j#3"]);
    assert_eq!(rig.trigger("j", at("09:00")).unwrap(), "j#3155673601");
    assert!(rig.snapshot().unwrap().len() < 1000);
    rig.restart("09:00");
    let manual = rig.only("09:00");
    rig.succeed(&manual, "09:00");
    let first = rig.only("09:00");
    assert_eq!((first.ticket.id(), first.time), ("j#1".into(), millis("1900-01-01T00:00Z")));
    assert_eq!(rig.get("j").unwrap().waiting as u64, 3_155_673_599);
}

#[test]
fn an_occurrence_goes_before_the_rest_of_its_own_jobs_backfill_whatever_the_policy() {
    for policy in [json!({}), json!({"overlap": "replace"}), json!({"grace": "1m"})] {
        let mut job = policy.clone();
        job["schedule"] = "0 10 * * *".into();
        let mut rig = Rig::with(job);
        rig.backfill("j", at("2027-01-01T00:00Z"), at("09:00"), at("09:00")).unwrap();
        let slow = rig.only("09:59");
        assert_eq!((rig.ids("10:00"), rig.ids("10:20")), (vec![], vec![]));
        assert!(rig.succeed(&slow, "10:30"));
        rig.restart("10:30");
        assert_eq!(rig.drain("10:30"), ["j@10:00:00", "j#2", "j#3"], "{policy}");
        assert_eq!(rig.told(), NOTHING);
    }
}

#[test]
fn a_backfill_that_waits_to_retry_holds_up_only_the_backfill() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *", "retry": {"attempts": 2, "delay": "1h"}}));
    rig.backfill("j", at("2027-01-02T00:00Z"), at("09:00"), at("09:00")).unwrap();
    let failing = rig.only("09:30");
    rig.fail(&failing, "09:30");
    assert_eq!(rig.drain("10:00"), ["j@10:00:00"]);
    assert_eq!(rig.drain("10:30"), ["j#1", "j#2"]);
}

#[test]
fn another_jobs_occurrence_takes_the_next_free_slot() {
    let mut rig = Rig::with(json!({"schedule": "@hourly", "overlap": "allow"}));
    rig.put(json!({"id": "other", "schedule": "1 9 * * *"}), "09:00");
    rig.backfill("j", at("2026-01-01T00:00Z"), at("09:00"), at("09:00")).unwrap();
    assert_eq!(ids(&rig.tick(at("09:00"), Some(2)).unwrap()), ["j#1", "j#2"]);
    assert_eq!(ids(&rig.tick(at("09:01"), Some(1)).unwrap()), ["other@09:01:00"]);
}

#[test]
fn a_backfill_keeps_its_occurrences_through_an_edit_and_the_backfills_are_limited() {
    let mut limits = Limits::default();
    limits.requests = 1;
    let mut rig = Rig::configured(
        Options::default().limits(limits),
        json!({"schedule": "@hourly", "overlap": "allow"}),
    );
    rig.backfill("j", at("05:00"), at("08:00"), at("09:00")).unwrap();
    let refusal = rig.backfill("j", at("01:00"), at("02:00"), at("09:00")).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::QueueFull);
    rig.put(json!({"schedule": "@daily", "overlap": "allow"}), "09:00");
    rig.restart("09:00");
    let intervals: Vec<_> = rig.runs("09:00").iter().map(|run| (run.previous.unwrap(), run.time)).collect();
    let hours = ["04:00", "05:00", "06:00", "07:00"].map(millis);
    assert_eq!(intervals, [(hours[0], hours[1]), (hours[1], hours[2]), (hours[2], hours[3])]);
}
