use std::collections::BTreeMap;

use super::*;
use crate::engine::events::KEY_PREFIX;

fn restore(trigger: &Trigger, store: &BTreeMap<String, String>) -> Result<Listener> {
    let records = store.iter().map(|(key, text)| (key.clone(), serde_json::from_str(text).unwrap()));
    Listener::restore(trigger.clone(), records.collect())
}

fn commit(listener: &mut Listener, store: &mut BTreeMap<String, String>) {
    for (key, record) in listener.take_changes() {
        assert!(key.starts_with(KEY_PREFIX));
        match record {
            Some(record) => _ = store.insert(key, serde_json::to_string(&record).unwrap()),
            None => assert!(store.remove(&key).is_some(), "{key} was never written"),
        }
    }
}

#[test]
fn a_listener_rebuilt_from_its_changes_behaves_like_one_that_never_stopped() {
    let keyed = |kind| json!({"with": {"type": kind}, "correlate": {"order": {"from": ".order"}}});
    let plain = |kind| json!({"with": {"type": kind}});
    let triggers = [
        json!({"all": [keyed("a|b"), keyed("b|c"), plain("a|d")], "within": "40s"}),
        json!({"any": [keyed("a"), plain("b")], "until": "length > 6"}),
        json!({"any": [keyed("a|b")], "until": {"all": [keyed("c"), plain("d")]}, "within": "40s"}),
    ];
    let mut seed = 1u64;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) % below
    };
    for on in triggers {
        let trigger = Trigger::new(&value(&on), &Limits { requests: 12, ..Limits::default() }).unwrap();
        let (mut steady, mut restarted) = (Listener::new(trigger.clone()), Listener::new(trigger.clone()));
        let (mut store, mut runs, mut dropped) = (BTreeMap::new(), 0, 0);
        for second in 0..1500 {
            let kind = ["a", "b", "c", "d"][random(4) as usize];
            let event = event(&format!("{kind}:{}:{}", random(4), random(300)));
            let [expected, actual] =
                [&mut steady, &mut restarted].map(|each| emit(each, &event, second * 1000));
            assert_eq!((&actual.runs, actual.expired), (&expected.runs, expected.expired));
            (runs, dropped) = (runs + actual.runs.len(), dropped + actual.expired);
            if random(9) == 0 {
                commit(&mut restarted, &mut store);
                restarted = restore(&trigger, &store).unwrap();
                assert_eq!(restarted.records(), steady.records());
            }
        }
        assert!(runs > 10 && dropped > 10, "{on}: {runs} runs, {dropped} dropped");
        assert_eq!(steady.clone().into_deletions(), [""; 0]);
        assert_eq!(steady.take_changes().len(), steady.record_count());
        let deletions = restarted.into_deletions();
        assert!(store.keys().all(|key| deletions.contains(key)));
    }
}

#[test]
fn an_event_writes_two_records_however_many_wait() {
    let mut listener = listener(&json!({"any": [], "until": "false"}));
    for n in 0..100 {
        emit(&mut listener, &event(&format!("a:{n}")), 0);
        assert_eq!(listener.take_changes().len(), 2);
    }
}

const SEEN: &str = r#"{"seen":["9f09f5d10933dd9ed1cf05072cb5fd63"]}"#;
const WAITING: &str = r#"{"waiting":{"set":0,"opened":5,
    "fit":{"filters":[0],"keys":{"order":"aac4d7e78800be31672cb4e0929859c5"}},
    "event":{"data":{"order":"1"},"id":"a:1","source":"/shop","specversion":"1.0","type":"a"}}}"#;

fn pairs() -> Trigger {
    let on = json!({"all": [{"with": {"type": "a"}}, {"with": {"type": "b"}}], "correlate": {"order": {"from": ".order"}}});
    trigger(&on).unwrap()
}

fn store(records: &[(&str, &str)]) -> BTreeMap<String, String> {
    records.iter().map(|(key, text)| (key.to_string(), text.to_string())).collect()
}

#[test]
fn the_first_stored_format_keeps_its_meaning() {
    let mut listener = restore(&pairs(), &store(&[("on/seen/0", SEEN), ("on/waiting/0", WAITING)])).unwrap();
    assert!(listener.plan(&event("a:1"), 0).is_empty());
    assert_eq!(inputs(&emit(&mut listener, &event("b:1"), 0)), ["a:1 b:1"]);
}

#[test]
fn corrupt_records_are_refused() {
    let cases: [&[(&str, &str)]; 8] = [
        &[("on/seen/01", SEEN)],
        &[("on/seen/x", SEEN)],
        &[("on/waiting/0", SEEN)],
        &[("on/seen/18446744073709551615", SEEN)],
        &[("on/waiting/0", &WAITING.replace("[0]", "[2]"))],
        &[("on/waiting/0", &WAITING.replace("[0]", "[]"))],
        &[("on/waiting/0", WAITING), ("on/waiting/1", WAITING)],
        &[("on/waiting/0", WAITING), ("on/waiting/1", &WAITING.replace("[0]", "[1]"))],
    ];
    for records in cases {
        assert!(restore(&pairs(), &store(records)).unwrap_err().message().contains("corrupt"), "{records:?}");
    }
}
