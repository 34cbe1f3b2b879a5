//! Job documents, and policies where they meet.

use kalends::engine::{Cause, Engine, Options, Outcome};
use kalends::{ErrorCode, Limits, Time};

use crate::support::{NOTHING, Rig, at, event, ids, json, millis, value};

#[test]
fn a_bad_document_is_refused_with_its_path() {
    for (job, code, path) in [
        (json!({"schedule": "* * * * *"}), ErrorCode::Invalid, None),
        (json!({"id": " "}), ErrorCode::Invalid, Some("id")),
        (json!({"id": "x".repeat(1025)}), ErrorCode::TooLarge, Some("id")),
        (json!({"id": "j", "shedule": "@daily"}), ErrorCode::UnknownKey, Some("shedule")),
        (
            json!({"id": "j", "schedule": {"cron": "61 * * * *"}}),
            ErrorCode::OutOfRange,
            Some("schedule.cron"),
        ),
        (json!({"id": "j", "schedule": "@daily", "after": "1m"}), ErrorCode::Invalid, Some("after")),
        (json!({"id": "j", "overlap": "forbid"}), ErrorCode::Invalid, Some("overlap")),
        (json!({"id": "j", "batch": 0}), ErrorCode::OutOfRange, Some("batch")),
        (json!({"id": "j", "timeout": "0s"}), ErrorCode::OutOfRange, Some("timeout")),
        (json!({"id": "j", "retry": {"attempts": 0}}), ErrorCode::OutOfRange, Some("retry.attempts")),
    ] {
        let mut engine = Engine::default();
        let error = engine.add(&value(&job), at("09:00")).unwrap_err();
        assert_eq!((error.code(), error.path()), (code, path), "{job}");
        assert_eq!(engine.changes().unwrap(), []);
    }
}

#[test]
fn adding_an_equal_or_canonical_document_changes_nothing() {
    let mut job = json!({
        "schedule": {"cron": "0 9 * * *", "timezone": "Europe/Paris"}, "on": {"one": {"with": {"type": "a"}}},
        "overlap": "queue", "catchup": "latest", "grace": "1h", "batch": 3, "timeout": "90s", "jitter": "1s",
        "retry": {"attempts": 2, "delay": "1m", "cap": "5m"}, "handler": "h", "payload": [null, 0.1, {"a": "é"}],
    });
    let mut rig = Rig::with(job.clone());
    rig.restart("09:00");
    rig.changes().unwrap();
    job["overlap"] = " Queue ".into();
    let document = rig.put(job, "09:05").document();
    rig.add(&document, at("09:06")).unwrap();
    assert_eq!(rig.changes().unwrap(), []);
}

#[test]
fn a_payload_is_compared_by_value() {
    let job = |payload: &str| {
        let text = format!(r#"{{"id": "j", "after": "1h", "payload": {payload}}}"#);
        serde_json::from_str::<kalends::Value>(&text).unwrap()
    };
    let mut engine = Engine::default();
    for (payload, written) in [(r#"{"a":1,"b":2}"#, 1), (r#"{"b":2.0,"a":1}"#, 0), (r#"{"a":2,"b":1}"#, 1)] {
        engine.add(&job(payload), at("09:00")).unwrap();
        assert_eq!(engine.changes().unwrap().len(), written, "{payload}");
    }
}

#[test]
fn common_slips_get_a_hint() {
    for (job, hint) in [
        (json!({"id": "j", "schedule": "@daily", "timezone": "UTC"}), "inside \"schedule\""),
        (json!({"id": "j", "cron": "@daily"}), "inside \"schedule\""),
        (json!({"id": "j", "retry": 3}), "{attempts: 3}"),
    ] {
        let error = Engine::default().add(&value(&job), at("09:00")).unwrap_err();
        assert!(error.hint().unwrap().contains(hint), "{error}");
    }
}

#[test]
fn a_request_from_a_wrong_clock_is_reported_and_freed() {
    let mut rig = Rig::with(json!({"schedule": "@daily"}));
    rig.trigger("j", at("2031-01-01T00:00Z")).unwrap();
    rig.trigger("j", at("09:01")).unwrap();
    assert_eq!((rig.ids("09:01").len(), rig.told()), (0, vec!["clock 1".into()]));
    assert_eq!(rig.rebase(at("09:01")).unwrap(), ["j"]);
    assert_eq!(rig.drain("09:01"), ["j#1", "j#2"]);
}

#[test]
fn a_run_carries_its_context() {
    let schedule = json!({"times": "09:00", "timezone": "America/New_York", "calendar": {"weekdays": ["sat"]},
        "reschedule": {"skip": "weekends", "by": "following"}});
    let mut rig = Rig::with(json!({"schedule": schedule, "handler": "h", "payload": {"a": null}}));
    let run = rig.only("14:00:02");
    assert_eq!((run.local().as_str(), run.handler()), ("2027-01-04T09:00:00-05:00", "h"));
    assert_eq!(run.origin.unwrap().to_string(), "2027-01-02");
    assert_eq!((run.previous, run.start), (Some(millis("2026-12-28T14:00Z")), millis("14:00:02")));
    assert_eq!((run.cause, run.payload()), (Cause::Schedule, Some(r#"{"a":null}"#)));
    rig.restart("14:01");
    let again = rig.only("14:01");
    assert_eq!((again.origin, again.previous), (run.origin, run.previous));
}

#[test]
fn runs_come_by_time_then_job_whatever_the_limit() {
    for limit in [1, 2, 100] {
        let mut rig = Rig::default();
        rig.put(json!({"id": "c", "schedule": "* * * * *", "overlap": "allow"}), "09:00");
        rig.put(json!({"id": "b", "schedule": "2 * * * *"}), "09:00");
        rig.put(json!({"id": "a", "schedule": "* * * * *", "catchup": "latest"}), "09:00");
        let ticks: Vec<_> = (0..5).map(|_| ids(&rig.tick(at("09:03"), Some(limit)).unwrap())).collect();
        assert!(ticks.iter().all(|runs| runs.len() <= limit));
        assert_eq!(ticks.concat(), ["c@09:01:00", "b@09:02:00", "c@09:02:00", "a@09:03:00", "c@09:03:00"]);
    }
}

#[test]
fn ten_years_of_missed_seconds_are_one_span() {
    let mut rig = Rig::with(json!({"schedule": "* * * * * *", "overlap": "allow", "batch": 2}));
    assert_eq!(rig.ids("2037-01-04T09:00Z"), ["j@09:00:01", "j@09:00:02"]);
    assert_eq!(rig.ids("2037-01-04T09:00:07Z"), ["j@09:00:03", "j@09:00:04"]);
    assert_eq!(rig.snapshot().unwrap().matches("first").count(), 1);
    assert_eq!(rig.next_wake(), Some(millis("09:00:05")));
    rig.remove("j", at("2037-01-04T09:00:07Z")).unwrap();
    assert_eq!(rig.told(), [format!("removed {}", 3653 * 86_400 + 3)]);
}

#[test]
fn skip_keeps_an_occurrence_that_joins_a_backlog() {
    let mut rig = Rig::with(json!({"schedule": "0 * * * *"}));
    let first = rig.only("11:30");
    assert_eq!(rig.ids("12:00"), NOTHING);
    rig.succeed(&first, "12:01");
    assert_eq!(rig.drain("12:01"), ["j@11:00:00", "j@12:00:00"]);
    assert_eq!(rig.told(), NOTHING);
}

#[test]
fn an_occurrence_at_the_instant_of_a_finish_is_not_overlap() {
    let mut rig = Rig::with(json!({"schedule": "* * * * *"}));
    let run = rig.only("09:01");
    rig.succeed(&run, "09:03");
    assert_eq!((rig.ids("09:03"), rig.told()), (vec!["j@09:03:00".into()], vec!["overlap 1".into()]));
}

#[test]
fn requests_are_never_replaced_or_thinned() {
    let mut rig = Rig::with(
        json!({"schedule": "0 * * * *", "overlap": "replace", "catchup": "latest", "grace": "10m"}),
    );
    assert_eq!(rig.backfill("j", at("06:00"), at("08:00"), at("09:00")).unwrap(), ["j#1", "j#2"]);
    let first = rig.only("09:59");
    assert_eq!(
        (first.cause, first.time, first.previous),
        (Cause::Backfill, millis("06:00"), Some(millis("05:00")))
    );
    assert_eq!(rig.ids("10:00"), NOTHING);
    assert!(rig.succeed(&first, "10:01"));
    assert_eq!(rig.drain("10:01"), ["j@10:00:00", "j#2"]);
    assert_eq!(rig.told(), NOTHING);
}

#[test]
fn a_backfill_reads_its_bounds_in_the_zone_and_stops_at_now() {
    let mut rig =
        Rig::with(json!({"schedule": {"cron": "0 * * * *", "timezone": "Asia/Tokyo"}, "overlap": "allow"}));
    rig.backfill("j", at("2027-01-04T17:00"), at("2028-01-01T00:00"), at("09:00")).unwrap();
    let times: Vec<_> = rig.runs("09:00").iter().map(|run| run.time).collect();
    assert_eq!(times, [millis("08:00"), millis("09:00")]);
    assert_eq!(
        rig.backfill("j", at("08:00"), at("07:00"), at("09:00")).unwrap_err().code(),
        ErrorCode::Invalid
    );
}

#[test]
fn a_full_job_refuses_an_event_that_the_others_take() {
    let mut limits = Limits::default();
    limits.requests = 1;
    let mut rig = Rig(Engine::new(Options::default().limits(limits)));
    for id in ["a", "full", "too"] {
        rig.put(json!({"id": id, "on": {"one": {"with": {"type": "t"}}}}), "09:00");
    }
    ["full", "too"].into_iter().for_each(|id| _ = rig.trigger(id, at("09:00")).unwrap());
    assert_eq!(rig.trigger("full", at("09:00")).unwrap_err().code(), ErrorCode::QueueFull);
    let error = rig.emit(event("1", "t"), at("09:00")).unwrap_err();
    let named = ["\"a\"", "\"full\"", "\"too\""].map(|id| error.message().contains(id));
    assert_eq!((error.code(), named), (ErrorCode::QueueFull, [false, true, true]));
    assert_eq!(rig.drain("09:00"), ["a#1", "full#1", "too#1"]);
    assert_eq!(rig.emit(event("1", "t"), at("09:00")).unwrap(), ["full#2", "too#2"]);
}

#[test]
fn retries_double_to_the_cap_and_keep_the_job_busy() {
    let mut rig =
        Rig::with(json!({"schedule": "*/5 * * * *", "retry": {"attempts": 4, "delay": "1m", "cap": "3m"}}));
    for (start, retry) in [("09:05", "09:06"), ("09:06", "09:08"), ("09:08", "09:10")] {
        let run = rig.only(start);
        rig.fail(&run, start);
        assert_eq!(rig.next_wake(), Some(millis(retry)));
    }
    assert_eq!(rig.ids("09:10"), NOTHING);
    let last = rig.only("09:11");
    rig.fail(&last, "09:11");
    assert_eq!(rig.told(), ["overlap 1", "failed 1"]);
    let last = rig.get("j").unwrap().last.unwrap();
    assert_eq!(
        (last.ticket.attempt(), last.outcome, last.error.as_deref()),
        (4, Outcome::Failed, Some("boom"))
    );
}

#[test]
fn a_crash_uses_no_retry_and_a_timeout_does() {
    let mut rig =
        Rig::with(json!({"schedule": "@daily", "timeout": "1m", "retry": {"attempts": 2, "delay": "1m"}}));
    rig.trigger("j", at("09:00")).unwrap();
    let crashed = rig.only("09:00");
    rig.restart("09:30");
    let slow = rig.only("09:30");
    assert!(!rig.succeed(&crashed, "09:30"));
    assert!(!rig.succeed(&slow, "09:31:01"), "it passed its deadline, ticked or not");
    assert_eq!(rig.only("09:32").ticket.attempt(), 3);
    assert_eq!(rig.ids("23:00"), NOTHING);
    assert_eq!(rig.told(), ["timeout 1", "timeout 1"]);
}

#[test]
fn jitter_stays_short_of_the_next_occurrence_and_is_not_lateness() {
    let mut rig = Rig::with(json!({"schedule": "* * * * *", "jitter": "1h", "grace": "1s"}));
    let mut delays = std::collections::BTreeSet::new();
    for minute in 1..=100 {
        let now = Time::from_epoch_millis(rig.next_wake().unwrap());
        let [run] = rig.tick(now, None).unwrap().try_into().unwrap();
        assert_eq!(run.time, millis("09:00") + minute * 60_000);
        delays.insert(run.start - run.time);
        rig.finish(&run.ticket, now, None).unwrap();
    }
    assert!(delays.len() > 90 && delays.iter().all(|delay| (0..60_000).contains(delay)));
    assert_eq!(rig.told(), NOTHING);
}

#[test]
fn an_after_job_goes_on_whatever_befalls_its_run() {
    let mut rig = Rig::with(json!({"after": "10m", "grace": "5m", "timeout": "2m"}));
    rig.only("09:00");
    assert_eq!(rig.ids("09:02"), NOTHING);
    rig.trigger("j", at("09:11")).unwrap();
    let manual = rig.only("09:11");
    assert_eq!(rig.ids("09:12"), NOTHING);
    rig.succeed(&manual, "09:13");
    assert_eq!(rig.drain("09:13"), ["j@09:12:00"]);
    assert_eq!(rig.ids("10:00"), NOTHING);
    assert_eq!(rig.told(), ["timeout 1", "grace 1"]);
    rig.pause("j", at("10:01")).unwrap();
    rig.resume("j", at("12:00")).unwrap();
    assert_eq!(rig.drain("12:00"), ["j@12:00:00"]);
    assert_eq!(rig.put(json!({"after": "3m"}), "12:01").next, Some(millis("12:03")));
}

#[test]
fn an_after_of_zero_never_repeats_an_id() {
    let mut rig = Rig::with(json!({"after": "0s"}));
    assert_eq!(rig.drain("09:00"), ["j@09:00:00"]);
    assert_eq!(rig.ids("09:00:01"), ["j@09:00:00.001"]);
}

#[test]
fn a_pause_keeps_what_was_owed_through_an_edit() {
    let mut rig = Rig::with(json!({"schedule": "0 * * * *"}));
    rig.pause("j", at("10:30")).unwrap();
    rig.trigger("j", at("10:40")).unwrap();
    assert!(rig.put(json!({"schedule": "30 * * * *"}), "10:50").paused);
    assert_eq!((rig.ids("12:00").len(), rig.next_wake()), (0, None));
    rig.restart("12:00");
    rig.resume("j", at("12:00")).unwrap();
    assert_eq!(rig.drain("12:30"), ["j@10:00:00", "j#1", "j@12:30:00"]);
    assert_eq!(rig.told(), ["paused 1"]);
}

#[test]
fn paused_time_is_reported_under_the_schedule_that_it_had() {
    let mut rig = Rig::with(json!({"schedule": "*/10 * * * *"}));
    rig.pause("j", at("09:05")).unwrap();
    rig.put(json!({"schedule": "@hourly"}), "09:35");
    rig.remove("j", at("11:05")).unwrap();
    assert_eq!(rig.told(), ["paused 3", "paused 2", "removed 0"]);
}

#[test]
fn a_removed_job_lets_its_run_end_and_reissues_no_id() {
    let job = json!({"schedule": "0 * * * *", "retry": {"attempts": 3}});
    let mut rig = Rig::with(job.clone());
    let run = rig.only("11:00");
    rig.trigger("j", at("11:00")).unwrap();
    assert!(rig.remove("j", at("11:00")).unwrap());
    assert_eq!((rig.get("j"), rig.jobs().len()), (None, 0));
    assert_eq!(rig.trigger("j", at("11:00")).unwrap_err().code(), ErrorCode::UnknownJob);
    assert!(rig.fail(&run, "11:01"));
    assert_eq!((rig.told(), rig.next_wake()), (vec!["removed 2".into(), "failed 1".into()], None));

    assert_eq!(rig.put(job, "09:00").next, Some(millis("12:00")));
    assert_eq!(rig.trigger("j", at("11:02")).unwrap(), "j#2");
}

#[test]
fn a_job_that_cannot_fire_says_so() {
    let mut rig = Rig::default();
    assert_eq!(rig.put(json!({"schedule": "0 0 30 2 *"}), "09:00").next, None);
    assert_eq!(rig.notices()[0].to_string(), "j: will never fire");
}

#[test]
fn the_shortest_interval_covers_after_and_spares_stored_jobs() {
    let mut limits = Limits::default();
    limits.interval = Some("5m".parse().unwrap());
    let stored = Rig::with(json!({"schedule": "* * * * *"})).snapshot().unwrap();
    let mut engine = Engine::restore(&stored, Options::default().limits(limits)).unwrap();
    for job in [json!({"id": "a", "after": "1m"}), json!({"id": "a", "schedule": {"cron": "* * * * *"}})] {
        assert_eq!(engine.add(&value(&job), at("09:00")).unwrap_err().code(), ErrorCode::TooLarge);
    }
}

#[test]
fn materialize_pages_and_does_not_repeat_itself_after_an_edit() {
    let mut rig = Rig::with(json!({"schedule": "*/2 * * * *", "batch": 2}));
    let announce = |rig: &mut Rig| ids(&rig.materialize(at("09:00"), Some("6m".parse().unwrap())).unwrap());
    assert_eq!(announce(&mut rig), ["j@09:02:00", "j@09:04:00"]);
    assert_eq!(announce(&mut rig), ["j@09:06:00"]);
    rig.put(json!({"schedule": "* * * * *"}), "09:00");
    rig.restart("09:00");
    assert_eq!(announce(&mut rig), ["j@09:01:00", "j@09:03:00", "j@09:05:00"]);
    rig.changes().unwrap();
    assert_eq!((announce(&mut rig).len(), rig.changes().unwrap().len()), (0, 0));
}

#[test]
fn notices_past_the_limit_become_counts() {
    let mut rig = Rig::default();
    for number in 0..3000 {
        rig.put(json!({"id": format!("j{number}"), "schedule": "* * * * *", "catchup": "latest"}), "09:00");
    }
    rig.runs("09:04");
    rig.runs("09:05");
    let notices = rig.notices();
    let total = |kind| -> u64 {
        notices.iter().filter(|notice| notice.kind.as_str() == kind).filter_map(|notice| notice.count).sum()
    };
    assert_eq!((notices.len(), total("catchup"), total("overlap")), (1000, 9000, 3000));
    assert_eq!(rig.notices(), []);
}

#[test]
fn the_end_of_time_is_no_loop() {
    let mut rig = Rig::default();
    let end = "9999-12-31T23:59:59.999Z";
    rig.put(json!({"after": "1000 years", "timeout": "1000 years", "retry": {"attempts": 9}}), end);
    let run = rig.only(end);
    rig.fail(&run, end);
    assert_eq!((rig.ids(end).len(), rig.next_wake()), (0, Some(millis(end))));
    rig.restart(end);
}
