//! Snapshots and records.

use kalends::engine::{Engine, Options};
use kalends::{ErrorCode, Time};

use crate::support::{Json, Rig, Store, at, event, json, millis};

/// Written by release 0.1.0. It must never be changed.
const VERSION_1: &str = include_str!("../../../tests/fixtures/engine-v1.json");

#[test]
fn version_1_still_opens_and_carries_on() {
    let mut rig = Rig(Engine::restore(VERSION_1, Options::default()).unwrap());
    rig.recover(at("12:10"), None).unwrap();
    assert_eq!(rig.emit(event("p", "paid"), at("12:10")).unwrap().len(), 0, "a duplicate");
    assert_eq!(rig.emit(event("r2", "reserved"), at("12:10")).unwrap(), ["orders#2"]);
    assert!(rig.resume("paused", at("12:10")).unwrap().next.is_some());
    assert_eq!(rig.put(json!({"id": "removed"}), "12:10").next, None);
    assert_eq!(rig.trigger("removed", at("12:10")).unwrap(), "removed#2");
    assert_eq!(rig.get("crowded").unwrap().waiting, 5);
    rig.remove("crowded", at("12:10")).unwrap();
    let mut started = rig.drain("12:30");
    started.sort();
    assert_eq!(
        started,
        [
            "edited@10:00:00",
            "edited@11:00:00",
            "edited@12:00:00",
            "edited@12:15:00",
            "orders#1",
            "orders#2",
            "poll@12:21:00",
            "removed#2",
            "retrying@12:00:00"
        ]
    );
}

#[test]
fn corrupt_and_newer_snapshots_are_refused() {
    let changed = |from: &str, to: &str| {
        assert!(VERSION_1.contains(from), "{from}");
        VERSION_1.replacen(from, to, 1)
    };
    for text in [
        String::new(),
        "{}".into(),
        r#"{"version": 1}"#.into(),
        VERSION_1[..VERSION_1.len() / 2].into(),
        changed(r#""cursor":"#, r#""cursor":999"#),
        changed(r#""cursor":"#, r#""curser":"#),
        changed(r#""first":1"#, r#""first":2"#),
        changed(r#""id":"poll""#, r#""id":"pool""#),
        changed("input/1/0", "input/1/7"),
        changed("request/1", "request/01"),
        changed("request/1", "request/0").replace("input/1/", "input/0/"),
        changed(
            r#""payload":{"#,
            &format!(r#""payload":{{"deep":{}{},"#, "[".repeat(50_000), "]".repeat(50_000)),
        ),
    ] {
        let error = Engine::restore(&text, Options::default()).err().expect("it was accepted");
        assert!(error.message().contains("corrupt"), "{error}");
    }
    let error = Engine::restore(r#"{"version": 3, "shards": []}"#, Options::default()).err().unwrap();
    assert_eq!(error.code(), ErrorCode::Unsupported);
    assert!(error.message().contains("newer"));
}

#[test]
fn no_damaged_number_makes_a_restored_engine_panic_or_spin() {
    fn numbers(json: &Json, pointer: String, found: &mut Vec<String>) {
        match json {
            Json::Number(_) => found.push(pointer),
            Json::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| numbers(item, format!("{pointer}/{index}"), found));
            }
            Json::Object(entries) => entries.iter().for_each(|(key, item)| {
                numbers(item, format!("{pointer}/{}", key.replace('/', "~1")), found);
            }),
            _ => {}
        }
    }
    let (sound, mut pointers, mut accepted) = (serde_json::from_str(VERSION_1).unwrap(), Vec::new(), 0);
    numbers(&sound, String::new(), &mut pointers);
    for pointer in pointers {
        for number in [i64::MIN, -62_135_600_000_000, 0, u32::MAX.into(), 253_402_300_800_000, i64::MAX] {
            let mut damaged: Json = sound.clone();
            *damaged.pointer_mut(&pointer).unwrap() = number.into();
            let Ok(mut engine) = Engine::restore(&damaged.to_string(), Options::default()) else { continue };
            engine.recover(at("13:00"), None).unwrap();
            for run in engine.tick(at("13:00"), None).unwrap() {
                assert!(engine.finish(&run.ticket, at("13:00"), Some("boom")).unwrap());
            }
            engine.rebase(at("13:00")).unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}

#[test]
fn a_failed_load_changes_nothing() {
    let mut source = Engine::restore(VERSION_1, Options::default()).unwrap();
    let mut records = source.changes().unwrap();
    records.retain(|record| record.key != "input/a1");
    let mut engine = Engine::default();
    assert_eq!(engine.load(records).unwrap_err().path(), Some("orders"));
    assert_eq!(engine.jobs(), []);
}

#[test]
fn one_more_waiting_event_writes_only_itself() {
    let mut rig = Rig::with(json!({"on": {"one": {"with": {"type": "t"}}}}));
    for number in 0..999 {
        rig.emit(event(&number.to_string(), "t"), at("09:00")).unwrap();
    }
    rig.changes().unwrap();
    rig.emit(event("last", "t"), at("09:00")).unwrap();
    let records = rig.changes().unwrap();
    let keys: Vec<_> =
        records.iter().map(|record| &record.key).filter(|key| !key.starts_with("seen/")).collect();
    assert_eq!(keys, ["input/d1000", "job", "request/d1000"]);
    assert!(records.iter().flat_map(|record| &record.value).map(String::len).sum::<usize>() < 4096);
}

#[test]
fn ending_one_of_many_runs_does_not_write_the_others() {
    let mut rig = Rig::with(json!({"schedule": "* * * * * *", "overlap": "allow", "retry": {"attempts": 2}}));
    let (runs, mut store) = (rig.runs("09:08:20"), Store::default());
    store.commit(rig.changes().unwrap());
    rig.succeed(&runs[498], "09:08:20");
    rig.fail(&runs[499], "09:08:20");
    let records = rig.changes().unwrap();
    assert!(records.iter().flat_map(|record| &record.value).map(String::len).sum::<usize>() < 2048);
    store.commit(records);
    let status = store.open(Options::default()).get("j").unwrap();
    assert_eq!((status.running.len(), status.waiting), (498, 1));
}

#[test]
fn a_spent_job_is_kept_for_seven_days() {
    let (mut rig, mut store) = (Rig::with(json!({"schedule": "2027-01-04T10:00Z"})), Store::default());
    rig.drain("10:00");
    store.commit(rig.changes().unwrap());
    let expires = millis("2027-01-11T10:00Z");
    assert_eq!(rig.routing("j").unwrap().expires, Some(expires));

    let mut engine = store.open(Options::default());
    for (now, kept) in [(expires - 1, 1), (expires, 0)] {
        engine.tick(Time::from_epoch_millis(now), None).unwrap();
        store.commit(engine.changes().unwrap());
        assert_eq!((engine.jobs().len(), store.0.len(), engine.next_wake()), (kept, kept, None));
    }
}

#[test]
fn the_deepest_schedule_is_restored() {
    let mut schedule = kalends::Value::from("0 10 * * *");
    for _ in 0..62 {
        schedule = kalends::Value::map([("union", kalends::Value::list([schedule]))]);
    }
    let mut rig = Rig::default();
    rig.add(&kalends::Value::map([("id", "j".into()), ("schedule", schedule)]), at("09:00")).unwrap();
    rig.restart("09:00");
    assert_eq!(rig.ids("10:00"), ["j@10:00:00"]);
}
