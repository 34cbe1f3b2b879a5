//! Events that wait for each other.

use kalends::engine::{Engine, Options};
use kalends::{ErrorCode, Limits, Result};

use crate::support::{Json, Rig, Store, at, json, millis, value};

/// `paid:1:x` is an event with that whole id, of type `paid`, whose data has the `order` 1.
fn emit(rig: &mut Rig, id: &str, now: &str) -> Result<Vec<String>> {
    let mut parts = id.split(':');
    let event = json!({"specversion": "1.0", "source": "/", "id": id, "type": parts.next(), "data": {"order": parts.next()}});
    rig.emit(value(&event), at(now))
}

/// Each run's input, as the ids of its events.
fn inputs(rig: &mut Rig, now: &str) -> Vec<String> {
    let runs = rig.runs(now);
    runs.iter().for_each(|run| assert!(rig.succeed(run, now)));
    runs.iter().map(|run| run.input.iter().map(|event| event.id()).collect::<Vec<_>>().join(" ")).collect()
}

fn listening(on: &Json, change: impl FnOnce(&mut Limits)) -> Rig {
    let mut limits = Limits::default();
    change(&mut limits);
    Rig::configured(
        Options::default().limits(limits),
        json!({"on": on, "overlap": "allow", "batch": 100_000}),
    )
}

fn of(kind: &str) -> Json {
    json!({"with": {"type": kind}})
}

fn by_order(kind: &str) -> Json {
    json!({"with": {"type": kind}, "correlate": {"order": {"from": ".order"}}})
}

fn expecting(kind: &str, expect: &str) -> Json {
    json!({"with": {"type": kind}, "correlate": {"order": {"from": "${ .data.order }", "expect": expect}}})
}

#[test]
fn events_form_the_right_runs() {
    let by_source = json!({"from": {"from": "source"}, "order": {"from": ".order | ascii_upcase"}});
    let cases = [
        (json!({"any": []}), "a b a", "a, b"),
        (json!({"any": [of("a"), of(".*")]}), "a", "a"),
        (json!({"all": [of("a")]}), "a", "a"),
        (json!({"all": [of("a"), of("b")]}), "b:1 b:2 a:3 a:4 a:5", "a:3 b:1, a:4 b:2"),
        (json!({"all": [of("a"), of("a")]}), "a:1 a:1 a:2", "a:1 a:2"),
        (json!({"all": [of(".*"), of("a")]}), "a b", "b a"),
        (json!({"all": [of("a|b"), of("b|c"), of("a")]}), "a b:1 b:2", "b:2 b:1 a"),
        (json!({"all": [by_order("a"), by_order("b")]}), "a:1 a:2 b:3 b:2 b:1", "a:2 b:2, a:1 b:1"),
        (json!({"all": [by_order("a"), by_order("b")]}), "a b", ""),
        (json!({"all": [by_order("a"), by_order("b"), of("c")]}), "c a:1 b:2 b:1", "a:1 b:1 c"),
        (json!({"all": [of("a"), of("b")], "correlate": by_source}), "a:x b:y b:X", "a:x b:X"),
        (json!({"one": expecting("a", "2")}), "a:1 a:2", "a:2"),
        (json!({"one": expecting("a", "${ . > \"1\" }")}), "a:1 a:2", "a:2"),
        (json!({"one": expecting("a", "${ \"1\" }")}), "a:1 a:2", "a:1"),
        (json!({"all": [expecting("a", "1"), expecting("b", "2")]}), "a:1 b:1 b:2", "a:1 b:2"),
        (json!({"all": [expecting("a", "1"), by_order("b")]}), "b:2 a:1 b:1", "a:1 b:1"),
        (json!({"any": [], "until": "( . | length ) > 1"}), "a b c d e", "a b, c d"),
        (json!({"any": [], "until": "${ false }"}), "a b c", ""),
        (json!({"any": [], "until": "any(.order == \"2\")"}), "a:1 b:2 c", "a:1 b:2"),
        (json!({"any": [], "until": "last | .type == \"b\" and .data.order == \"2\""}), "a:2 b:2", "a:2 b:2"),
        (json!({"any": [by_order("a")], "until": "length == 2"}), "a:1 a:2 a:2:x", "a:2 a:2:x"),
        (json!({"any": [], "until": {"one": of("end")}}), "end:0 a b end:1 end:2 c end:3", "a b, c"),
        (json!({"any": [of("a")], "until": {"any": [of("x"), of("y")]}}), "a y", "a"),
        (json!({"any": [of("a")], "until": {"all": [of("x"), of("y")]}}), "a:1 x:1 x:2 a:2 y", "a:1 a:2"),
        (json!({"any": [by_order("a")], "until": {"one": by_order("end")}}), "a:1 a:2 end:2", "a:2"),
        (json!({"any": [by_order("a")], "until": {"one": of("end")}}), "a:1 a:2 end", "a:1, a:2"),
    ];
    for (on, events, expected) in cases {
        let mut rig = listening(&on, |_| {});
        for id in events.split(' ') {
            emit(&mut rig, id, "09:00").unwrap();
            rig.restart("09:00");
        }
        assert_eq!((inputs(&mut rig, "09:00").join(", "), rig.told()), (expected.into(), vec![]), "{on}");
    }
}

#[test]
fn more_first_halves_than_the_queue_holds_all_give_runs() {
    for on in [json!({"all": [by_order("a"), by_order("b")]}), json!({"all": [of("a"), of("b")]})] {
        let mut rig = listening(&on, |_| {});
        for kind in ["a", "b"] {
            (0..1001).for_each(|order| _ = emit(&mut rig, &format!("{kind}:{order}"), "09:00").unwrap());
        }
        let expected: Vec<_> = (0..1001).map(|order| format!("a:{order} b:{order}")).collect();
        assert_eq!((inputs(&mut rig, "09:00"), rig.told()), (expected, vec![]));
    }
}

#[test]
fn past_the_limit_only_an_event_that_would_open_or_swell_a_set_is_refused() {
    let cases = [
        (json!({"all": [by_order("a"), by_order("b")]}), "b:1", "a:1 b:1"),
        (json!({"any": [of("a")], "until": {"one": of("b")}}), "b", "a:1 a:2 a:3"),
    ];
    for (on, last, expected) in cases {
        let mut rig = listening(&on, |limits| limits.sets = 3);
        ["a:1", "a:2", "a:3"].into_iter().for_each(|id| _ = emit(&mut rig, id, "09:00").unwrap());
        let before = rig.snapshot().unwrap();
        assert_eq!(emit(&mut rig, "a:4", "09:00").unwrap_err().code(), ErrorCode::QueueFull);
        assert_eq!(rig.snapshot().unwrap(), before);
        emit(&mut rig, last, "09:00").unwrap();
        assert_eq!(inputs(&mut rig, "09:00"), [expected]);
        emit(&mut rig, "a:4", "09:00").unwrap();
    }
}

#[test]
fn completed_sets_that_nobody_runs_cannot_pile_up_for_ever() {
    let mut rig = listening(&json!({"all": [by_order("a"), by_order("b")]}), |limits| {
        (limits.sets, limits.requests) = (3, 2)
    });
    let mut pair = |order| {
        emit(&mut rig, &format!("a:{order}"), "09:00")
            .and_then(|_| emit(&mut rig, &format!("b:{order}"), "09:00"))
    };
    assert_eq!((0..10).take_while(|&order| pair(order).is_ok()).count(), 5);
}

#[test]
fn a_set_expires_from_its_first_event_whether_or_not_anybody_ticks() {
    let waiting = || {
        let mut rig = listening(&json!({"all": [of("a"), of("b"), of("c")], "within": "10s"}), |_| {});
        emit(&mut rig, "a:1", "09:00:01").unwrap();
        emit(&mut rig, "b:1", "09:00:09").unwrap();
        assert_eq!(rig.next_wake(), Some(millis("09:00:11")));
        rig
    };
    let (mut prompt, mut ticked, mut late) = (waiting(), waiting(), waiting());
    emit(&mut prompt, "c", "09:00:10.999").unwrap();
    assert_eq!(inputs(&mut prompt, "09:00:11"), ["a:1 b:1 c"]);
    assert_eq!((ticked.runs("09:00:11").len(), ticked.told()), (0, vec!["expired 2".into()]));
    assert_eq!(emit(&mut late, "c", "09:00:11").unwrap(), [""; 0]);
    assert_eq!((late.told(), late.next_wake()), (vec!["expired 2".into()], Some(millis("09:00:21"))));
}

#[test]
fn a_rebase_brings_back_a_set_that_a_wrong_clock_opened() {
    let mut rig = listening(&json!({"all": [of("a"), of("b")], "within": "10s"}), |_| {});
    emit(&mut rig, "a", "12:00").unwrap();
    assert_eq!(rig.rebase(at("09:00:05")).unwrap(), ["j"]);
    assert_eq!(rig.next_wake(), Some(millis("09:00:15")));
}

#[test]
fn a_repeat_is_known_for_exactly_a_thousand_matching_events() {
    let mut rig = listening(&json!({"one": of("a")}), |limits| limits.requests = 2000);
    for number in 0..1100 {
        assert_eq!(emit(&mut rig, &format!("a:{number}"), "09:00").unwrap().len(), 1);
        assert_eq!(emit(&mut rig, &format!("b:{number}"), "09:00").unwrap().len(), 0);
    }
    assert_eq!(["a:100", "a:99"].map(|id| emit(&mut rig, id, "09:00").unwrap().len()), [0, 1]);
    assert_eq!(rig.changes().unwrap().iter().filter(|record| record.key.starts_with("seen/")).count(), 51);
}

#[test]
fn an_edit_keeps_waiting_events_only_if_their_filters_stay() {
    let (mut rig, mut store) = (listening(&json!({"all": [of("a"), of("b")]}), |_| {}), Store::default());
    emit(&mut rig, "a", "09:00").unwrap();
    rig.put(json!({"on": {"all": [of("a"), of("b")], "within": "1m"}}), "09:00");
    assert_eq!((rig.told().len(), rig.next_wake()), (0, Some(millis("09:01"))));
    store.commit(rig.changes().unwrap());
    rig.put(json!({"on": {"one": of("a")}}), "09:00");
    assert_eq!((rig.told(), emit(&mut rig, "a", "09:00").unwrap().len()), (vec!["expired 1".into()], 0));
    rig.put(json!({}), "09:00");
    store.commit(rig.changes().unwrap());
    assert_eq!(store.0.len(), 1, "only the main record is left");
}

#[test]
fn a_failing_until_loses_no_event() {
    let mut rig = listening(&json!({"any": [], "until": "last.order | tonumber > 1"}), |_| {});
    emit(&mut rig, "a:x", "09:00").unwrap();
    assert!(rig.notices()[0].error.as_ref().unwrap().starts_with("on.until"));
    emit(&mut rig, "a:2", "09:00").unwrap();
    assert_eq!(inputs(&mut rig, "09:00"), ["a:x a:2"]);
}

#[test]
fn an_event_writes_a_few_records_however_many_wait() {
    for on in [json!({"any": [], "until": "false"}), json!({"all": [by_order("a"), by_order("b")]})] {
        let mut rig = listening(&on, |_| {});
        for number in 0..100 {
            emit(&mut rig, &format!("a:{number}"), "09:00").unwrap();
            assert!(rig.changes().unwrap().len() <= 5);
        }
    }
}

/// The rule, as the manual gives it, by a walk over all the sets.
#[test]
fn an_event_joins_the_oldest_set_that_agrees_and_has_a_place_through_any_restart() {
    let names: [&[&str]; 3] = [&["x"], &["x", "y"], &["y"]];
    let filter = |kind: usize| {
        let keys = names[kind].iter().map(|name| (name.to_string(), json!({"from": format!(".{name}")})));
        json!({"with": {"type": kind.to_string()}, "correlate": Json::Object(keys.collect())})
    };
    let (mut rig, mut store) =
        (listening(&json!({"all": [filter(0), filter(1), filter(2)]}), |_| {}), Store::default());
    let (mut random, mut sets, mut runs) =
        (fastrand::Rng::with_seed(11), Vec::<[Option<(String, Json)>; 3]>::new(), 0);
    for number in 0..600 {
        let (id, kind, data) =
            (number.to_string(), random.usize(..3), json!({"x": random.u8(..4), "y": random.u8(..4)}));
        let agrees = |other: usize, theirs: &Json| {
            names[kind].iter().all(|name| !names[other].contains(name) || theirs[name] == data[name])
        };
        let fits = |set: &[Option<(String, Json)>; 3]| {
            set[kind].is_none()
                && set
                    .iter()
                    .enumerate()
                    .all(|(other, member)| member.as_ref().is_none_or(|(_, theirs)| agrees(other, theirs)))
        };
        let place = sets.iter().position(fits).unwrap_or(sets.len());
        sets.resize(sets.len().max(place + 1), Default::default());
        sets[place][kind] = Some((id.clone(), data.clone()));
        let complete = sets[place]
            .iter()
            .all(Option::is_some)
            .then(|| sets.remove(place).map(|member| member.unwrap().0).join(" "));

        let event =
            json!({"specversion": "1.0", "source": "/", "id": id, "type": kind.to_string(), "data": data});
        rig.emit(value(&event), at("09:00")).unwrap();
        runs += usize::from(complete.is_some());
        assert_eq!(inputs(&mut rig, "09:00"), Vec::from_iter(complete));
        if random.u8(..20) == 0 {
            store.commit(rig.changes().unwrap());
            rig = Rig(store.open(Options::default()));
        }
    }
    assert!(runs > 100 && sets.len() > 10);
}

#[test]
fn damaged_waiting_events_of_version_1_are_refused() {
    let waiting = r#"{"waiting":{"set":0,"opened":5,"fit":{"filters":[0],"keys":{}},
        "event":{"id":"a","source":"/","specversion":"1.0","type":"a"}}}"#;
    let restore = |records: &[(&str, &str)]| {
        let main = json!({"records": records.len() + 1, "document": {"id": "j", "on": {"all": [of("a"), of("b")]}}, "cursor": 0});
        let others: String = records.iter().map(|(key, text)| format!(r#","{key}":{text}"#)).collect();
        Engine::restore(
            &format!(r#"{{"version":1,"data":{{"j":{{"job":{main}{others}}}}}}}"#),
            Options::default(),
        )
    };
    let mut sound = Rig(restore(&[("on/waiting/0", waiting)]).unwrap());
    emit(&mut sound, "b", "09:00").unwrap();
    assert_eq!(inputs(&mut sound, "09:00"), ["a b"]);
    let cases: [&[(&str, &str)]; 5] = [
        &[("on/waiting/01", waiting)],
        &[("on/seen/0", waiting)],
        &[("on/waiting/0", &waiting.replace("[0]", "[2]"))],
        &[("on/waiting/0", &waiting.replace("[0]", "[]"))],
        &[("on/waiting/0", waiting), ("on/waiting/1", waiting)],
    ];
    for records in cases {
        assert_eq!(restore(records).err().map(|error| error.code()), Some(ErrorCode::Invalid), "{records:?}");
    }
}
