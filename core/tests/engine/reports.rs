//! Twelve faults that were reported against other schedulers.

use kalends::Time;

use crate::support::{NOTHING, Rig, Store, at, json, millis};

/// https://github.com/NineCollective/node-crontab/issues/7
#[test]
fn a_timer_that_wakes_early_fires_once() {
    let mut rig = Rig::with(json!({"schedule": "* * * * *", "overlap": "allow"}));
    assert_eq!(rig.ids("09:00:59.999"), NOTHING);
    assert_eq!(rig.next_wake(), Some(millis("09:01")));
    assert_eq!(rig.ids("09:01"), ["j@09:01:00"]);
    assert_eq!(rig.ids("09:01"), NOTHING);
}

/// https://github.com/medusajs/medusa/issues/16280
#[test]
fn a_wait_beyond_32_bits_fires_nothing_early() {
    let mut rig = Rig::with(json!({"schedule": "0 9 4 * *"}));
    assert_eq!(rig.next_wake(), Some(millis("2027-02-04T09:00Z")));
    for elapsed in [1, (1 << 31) - 1, 1 << 31] {
        assert_eq!(rig.tick(Time::from_epoch_millis(millis("09:00") + elapsed), None).unwrap(), []);
    }
    assert_eq!(rig.ids("2027-02-04T09:00Z"), ["j@2027-02-04T09:00:00"]);
}

/// https://github.com/node-schedule/node-schedule/issues/632
#[test]
fn the_first_tick_after_a_suspend_handles_what_was_missed() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *"}));
    assert_eq!(rig.drain("2027-01-06T09:00Z"), ["j@10:00:00", "j@2027-01-05T10:00:00"]);
}

/// https://github.com/robfig/cron/issues/26
#[test]
fn the_backlog_policy_decides_after_a_jump_forward() {
    let mut rig = Rig::with(json!({"schedule": "*/5 * * * * *", "catchup": "latest"}));
    assert_eq!(rig.drain("10:00"), ["j@10:00:00"]);
    assert_eq!(rig.told(), ["catchup 719"]);

    let mut rig = Rig::with(json!({"schedule": "*/5 * * * * *"}));
    assert_eq!(rig.ids("10:00"), ["j@09:00:05"], "by default they go one at a time");
}

/// https://github.com/quartz-scheduler/quartz/issues/463
#[test]
fn crossing_a_time_twice_fires_once() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *"}));
    assert_eq!(rig.drain("10:00"), ["j@10:00:00"]);
    assert_eq!(rig.drain("09:30"), NOTHING);
    rig.put(json!({"schedule": "0 10,11 * * *"}), "09:31");
    rig.restart("09:32");
    assert_eq!(rig.drain("10:00"), NOTHING);
}

/// https://github.com/robfig/cron/pull/480
#[test]
fn a_corrected_clock_is_reported_once_and_recoverable() {
    let mut rig = Rig::with(json!({"schedule": "* * * * *", "catchup": "latest"}));
    assert_eq!(rig.drain("11:00"), ["j@11:00:00"]);
    rig.notices();
    assert_eq!(rig.drain("09:01"), NOTHING);
    assert_eq!(rig.drain("09:02"), NOTHING);
    assert_eq!(rig.told(), ["clock 1"]);
    assert_eq!(rig.rebase(at("09:02:30")).unwrap(), ["j"]);
    assert_eq!(rig.drain("09:03"), ["j@09:03:00"]);
    assert_eq!(rig.told(), NOTHING);
}

/// https://github.com/NousResearch/hermes-agent/pull/4703
#[test]
fn a_crash_after_the_commit_redelivers_and_in_the_end_reports() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *"}));
    for attempt in 1..=5 {
        let run = rig.only("10:00");
        assert_eq!((run.time, run.ticket.attempt()), (millis("10:00"), attempt));
        rig.restart("10:00");
    }
    assert_eq!(rig.told(), ["failed 1"]);
    assert_eq!(rig.ids("10:00"), NOTHING);
}

/// https://github.com/nanocoai/nanoclaw/pull/1337
#[test]
fn a_crash_before_the_commit_gives_the_same_id() {
    let (mut rig, mut store) = (Rig::with(json!({"schedule": "0 10 * * *"})), Store::default());
    store.commit(rig.changes().unwrap());
    assert_eq!(rig.ids("10:00"), ["j@10:00:00"]);
    assert_eq!(Rig(store.open(Default::default())).ids("10:07"), ["j@10:00:00"]);
}

/// https://github.com/openclaw/openclaw/pull/18144
#[test]
fn a_stuck_run_does_not_stop_later_ones() {
    let mut rig = Rig::with(json!({"schedule": "0 * * * *", "timeout": "10m"}));
    let stuck = rig.only("10:00");
    assert_eq!(rig.next_wake(), Some(millis("10:10")));
    assert_eq!(rig.ids("11:00"), ["j@11:00:00"], "even if the host slept through the deadline");
    assert_eq!(rig.told(), ["timeout 1"]);
    assert!(!rig.succeed(&stuck, "11:01"));
}

/// https://github.com/kubernetes/kubernetes/issues/63371
#[test]
fn an_edit_does_not_fire_the_past() {
    let mut rig = Rig::default();
    rig.put(json!({"schedule": "0 8 * * *"}), "07:00");
    assert_eq!(rig.drain("08:00"), ["j@08:00:00"]);
    assert_eq!(rig.put(json!({"schedule": "0 10 * * *"}), "12:00").next, Some(millis("2027-01-05T10:00Z")));
    assert_eq!(rig.drain("23:59"), NOTHING);
}

/// https://github.com/temporalio/temporal/issues/4866
#[test]
fn saving_the_same_job_within_its_jitter_keeps_the_run() {
    let job = json!({"schedule": "0 10 * * *", "jitter": "1h"});
    let mut rig = Rig::with(job.clone());
    let start = rig.next_wake().unwrap();
    assert!(millis("10:00:01") < start && start < millis("11:00"));
    assert_eq!(rig.ids("10:00"), NOTHING);
    rig.put(job, "10:00:01");
    rig.restart("10:00:01");
    assert_eq!(rig.next_wake(), Some(start));
    assert_eq!(rig.drain("11:00"), ["j@10:00:00"]);
}

/// https://github.com/kubernetes/kubernetes/issues/42649
#[test]
fn a_long_pause_or_outage_does_not_wedge_the_job() {
    let mut rig = Rig::with(json!({"schedule": "* * * * *", "grace": "30s"}));
    rig.pause("j", at("09:00:30")).unwrap();
    rig.resume("j", at("14:00:30")).unwrap();
    assert_eq!(rig.drain("14:01"), ["j@14:01:00"]);
    assert_eq!(rig.drain("19:02"), ["j@19:02:00"]);
    assert_eq!(rig.told(), ["paused 300", "grace 300"]);
}
