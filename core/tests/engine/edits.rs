//! Schedules and calendars that change under a job, jobs that come late or end, and long searches.

use kalends::engine::{Engine, Options};
use kalends::{Calendar, Limits, Time};

use crate::support::{Json, NOTHING, Rig, Store, at, event, json, millis, value};

fn with_calendar(name: &str, document: &Json) -> Options {
    Options::default().calendar(name, Calendar::new(value(document)).unwrap())
}

#[test]
fn intervals_join_across_an_edit_that_puts_an_occurrence_in_the_past() {
    let nth = |nth| json!({"schedule": {"times": "09:00", "calendar": {"source": "weekdays", "nth": nth, "per": "month"}}});
    for has_run in [true, false] {
        let mut rig = Rig::default();
        rig.put(nth(5), if has_run { "2027-01-01T00:00Z" } else { "2027-01-20T00:00Z" });
        assert_eq!(rig.drain("2027-01-31T00:00Z").len(), usize::from(has_run));
        rig.put(nth(3), "2027-02-04T12:00Z");
        let [notice] = rig.notices().try_into().unwrap();
        assert_eq!((notice.kind.as_str(), notice.first), ("edited", Some(millis("2027-02-03T09:00Z"))));
        rig.restart("2027-02-05T00:00Z");
        assert_eq!(rig.only("2027-03-03T09:00Z").previous, Some(millis("2027-01-07T09:00Z")));
    }
}

#[test]
fn a_job_that_is_edited_before_its_first_occurrence_has_the_new_schedules_interval() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *"}));
    rig.put(json!({"schedule": "0 11 * * *"}), "09:05");
    assert_eq!((rig.only("11:00").previous, rig.told()), (Some(millis("2027-01-03T11:00Z")), vec![]));
}

/// The 25th of January, February and March 2027 are a Monday and two Thursdays.
#[test]
fn a_moved_run_is_owed_once_however_and_whenever_its_calendar_changes() {
    let closed =
        |days: &[&str]| json!({"dates": days.iter().map(|day| format!("2027-02-{day}")).collect::<Vec<_>>()});
    let states: [&[&str]; 4] = [&[], &["25"], &["24", "25"], &["25", "26"]];
    let changes = states.iter().flat_map(|old| states.map(|new| (closed(old), closed(new))));
    for ((old, new), day) in changes.flat_map(|change| (21..=28).map(move |day| (change.clone(), day))) {
        for (by, is_named) in
            [("preceding", true), ("preceding", false), ("following", true), ("following", false)]
        {
            let job = |calendar: &Json| {
                let skip = if is_named { json!("closed") } else { calendar.clone() };
                json!({"schedule": {"cron": "0 9,17 25 * *", "reschedule": {"skip": skip, "by": by}}})
            };
            let (mut rig, now) =
                (Rig::configured(with_calendar("closed", &old), job(&old)), format!("2027-02-{day}T12:00Z"));
            let mut runs = Vec::new();
            let mut drain = |rig: &mut Rig, now: &str| {
                while let [run] = &*rig.runs(now) {
                    runs.push(run.clone());
                    rig.succeed(run, now);
                }
            };
            drain(&mut rig, &now);
            // A manual run brings the cursor up to the present.
            rig.trigger("j", at(&now)).unwrap();
            rig.drain(&now);
            rig = Rig(Engine::restore(&rig.snapshot().unwrap(), with_calendar("closed", &new)).unwrap());
            rig.put(job(&new), &now);
            rig = Rig(Engine::restore(&rig.snapshot().unwrap(), with_calendar("closed", &new)).unwrap());
            drain(&mut rig, "2027-03-31T00:00Z");

            let case = format!("{old} to {new} on the {day}, {by}, named: {is_named}");
            let sources: Vec<_> = runs
                .iter()
                .map(|run| {
                    let local = run.local();
                    format!(
                        "{}{}",
                        run.origin.map_or(local[..10].to_owned(), |origin| origin.to_string()),
                        &local[10..13]
                    )
                })
                .collect();
            let expected =
                ["01", "02", "03"].map(|month| ["09", "17"].map(|hour| format!("2027-{month}-25T{hour}")));
            assert_eq!(sources, expected.concat(), "{case}");
            // A run that was moved to before the one that it should follow lies inside that one's interval.
            let mut reached = runs[0].time;
            for run in &runs[1..] {
                assert!(run.previous == Some(reached) || run.time < reached, "{case}");
                reached = reached.max(run.time);
            }
        }
    }
}

#[test]
fn a_one_time_job_that_is_added_a_little_late_runs_once() {
    for (time, grace, runs) in [
        ("09:00", None, 1),
        ("08:59", None, 1),
        ("08:58:59.999", None, 0),
        ("08:00", Some("1h"), 1),
        ("08:59:30", Some("10s"), 0),
    ] {
        let job = json!({"schedule": at(time).to_string(), "grace": grace});
        let mut rig = Rig::with(job.clone());
        assert_eq!(rig.drain("09:00").len(), runs, "{job}");
        assert_eq!(rig.told(), [if runs == 1 { "ended 1" } else { "never 1" }]);
        rig.put(job.clone(), "09:00");
        rig.put(json!({"schedule": job["schedule"], "grace": grace, "payload": 1}), "09:00");
        rig.remove("j", at("09:00")).unwrap();
        rig.put(job, "09:00");
        assert_eq!(rig.drain("09:00"), NOTHING);
    }
    let mut ended_series = Rig::with(json!({"schedule": {"cron": "* * * * *", "end": "2027-01-04T09:00Z"}}));
    assert_eq!(ended_series.drain("09:00"), NOTHING);
}

#[test]
fn a_one_time_job_is_remembered_for_as_long_as_its_grace() {
    let job = json!({"schedule": "2027-01-04T10:00Z", "grace": "30 days"});
    let mut rig = Rig::with(job.clone());
    assert_eq!(rig.drain("10:00").len(), 1);
    rig.remove("j", at("11:00")).unwrap();
    for now in ["2027-01-20T00:00Z", "2027-02-03T10:00Z", "2027-03-01T00:00Z"] {
        rig.drain(now);
        rig.put(job.clone(), now);
        assert_eq!(rig.drain(now), NOTHING);
    }
}

#[test]
fn a_job_whose_calendar_runs_out_is_kept_and_resumes_when_it_grows() {
    let open = |dates: &[&str]| with_calendar("open", &json!({"dates": dates}));
    let mut rig = Rig::configured(
        open(&["2027-01-04"]),
        json!({"schedule": {"cron": "0 10 * * *", "calendar": "open"}}),
    );
    assert_eq!(rig.drain("10:00"), ["j@10:00:00"]);
    assert_eq!((rig.told(), rig.next_wake()), (vec!["ended 1".into()], None));
    assert_eq!(rig.drain("2027-01-14T09:00Z"), NOTHING);

    let longer = open(&["2027-01-04", "2027-01-08", "2027-01-15"]);
    let mut rig = Rig(Engine::restore(&rig.snapshot().unwrap(), longer).unwrap());
    assert_eq!(rig.drain("2027-01-15T10:00Z"), ["j@2027-01-08T10:00:00", "j@2027-01-15T10:00:00"]);
    assert_eq!(rig.told(), ["ended 1"]);
}

#[test]
fn a_job_with_no_trigger_is_no_cause_for_complaint() {
    assert_eq!(Rig::with(json!({})).told(), NOTHING);
}

fn few_steps() -> Options {
    let mut limits = Limits::default();
    limits.steps = 2000;
    Options::default().limits(limits)
}

#[test]
fn a_search_too_long_for_the_steps_goes_on_in_windows() {
    let job =
        json!({"schedule": {"cron": "*/5 * * * * *", "except": ["* * * * * SUN"]}, "catchup": "latest"});
    for added in ["2027-01-09T23:59:50Z", "2027-01-10T12:00Z"] {
        let (mut rig, mut wakes) = (Rig(Engine::new(few_steps())), 0);
        rig.put(job.clone(), added);
        let mut last = millis("2027-01-09T23:59:55Z");
        let monday = loop {
            let now = Time::from_epoch_millis(rig.next_wake().unwrap()).to_string();
            rig = Rig(Engine::restore(&rig.snapshot().unwrap(), few_steps()).unwrap());
            match &*rig.runs(&now) {
                [run] if run.time > last => break run.clone(),
                [run] => (last, _) = (run.time, rig.succeed(run, &now)),
                _ => wakes += 1,
            }
        };
        assert_eq!(monday.time, millis("2027-01-11T00:00Z"));
        assert!(monday.previous == Some(last) || added.contains("12:00"));
        assert!((2..200).contains(&wakes), "{wakes}");
        assert_eq!((rig.told(), rig.get("j").unwrap().error), (vec![], None));
    }
}

#[test]
fn a_backlog_and_a_backfill_reach_over_such_a_stretch() {
    let mut rig = Rig(Engine::new(few_steps()));
    rig.put(
        json!({"schedule": {"cron": "*/5 * * * * *", "except": ["* * * * * SUN"]}}),
        "2027-01-09T23:59:50Z",
    );
    assert_eq!(rig.drain("2027-01-10T18:00Z"), ["j@2027-01-09T23:59:55"]);
    assert_eq!(rig.drain("2027-01-11T00:00Z"), ["j@2027-01-11T00:00:00"]);
    let now = at("2027-01-11T00:00:01Z");
    assert_eq!(rig.backfill("j", at("2027-01-09T23:59:55Z"), now, now).unwrap(), ["j#1", "j#2"]);
    assert_eq!(rig.drain("2027-01-11T00:00:01Z"), ["j#1", "j#2"]);
}

#[test]
fn a_requests_number_never_repeats_in_a_store_and_its_key_is_its_own() {
    let (mut rig, mut store) = (Rig::with(json!({"retry": {"attempts": 2}})), Store::default());
    rig.trigger("j", at("09:00")).unwrap();
    let first = rig.only("09:00");
    rig.fail(&first, "09:00");
    rig.restart("09:00");
    let retry = rig.only("09:01");
    assert_eq!(retry.key(), first.key());
    rig.succeed(&retry, "09:01");
    rig.remove("j", at("09:01")).unwrap();
    store.commit(rig.changes().unwrap());
    rig.runs("2027-02-01T00:00Z");
    store.commit(rig.changes().unwrap());

    for mut later in [
        Rig(store.open(Options::default())),
        Rig(Engine::restore(&rig.snapshot().unwrap(), Options::default()).unwrap()),
    ] {
        assert_eq!(later.jobs(), []);
        later.put(json!({}), "2027-02-01T00:00Z");
        assert_eq!(later.trigger("j", at("2027-02-01T00:00Z")).unwrap(), "j#2");
    }
    let mut elsewhere = Rig::with(json!({"on": {"any": []}}));
    elsewhere.emit(event("1", "t"), at("09:00")).unwrap();
    let other = elsewhere.only("09:00");
    assert!(other.ticket.id() == first.ticket.id() && other.key() != first.key());
}
