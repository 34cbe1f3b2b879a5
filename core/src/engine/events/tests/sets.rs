use super::*;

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
        let mut listener = listener(&on);
        let outcomes: Vec<_> = events.split(' ').map(|id| emit(&mut listener, &event(id), 0)).collect();
        assert!(outcomes.iter().all(|outcome| outcome.error.is_none()), "{on}: {outcomes:?}");
        assert_eq!(outcomes.iter().flat_map(inputs).collect::<Vec<_>>().join(", "), expected, "{on}");
    }
}

#[test]
fn a_set_expires_from_its_first_event_whether_or_not_anybody_ticks() {
    let mut listener = listener(&json!({"all": [of("a"), of("b"), of("c")], "within": "10s"}));
    assert_eq!(listener.wake(), None);
    emit(&mut listener, &event("a:1"), 1_000);
    emit(&mut listener, &event("b:1"), 9_000);
    assert_eq!(listener.wake(), Some(11_000));
    assert_eq!(listener.expire(10_999), 0);
    assert_eq!(inputs(&emit(&mut listener.clone(), &event("c"), 10_999)), ["a:1 b:1 c"]);
    assert_eq!(listener.clone().expire(11_000), 2);

    let late = emit(&mut listener, &event("c"), 11_000);
    assert_eq!((late.runs.len(), late.expired, listener.wake()), (0, 2, Some(21_000)));
}

#[test]
fn a_rebase_brings_back_a_set_that_a_wrong_clock_opened() {
    let mut listener = listener(&json!({"all": [of("a"), of("b")], "within": "10s"}));
    emit(&mut listener, &event("a"), 900_000);
    listener.take_changes();
    assert_eq!(listener.horizon(), Some(900_000));
    listener.rebase(5_000);
    assert_eq!((listener.wake(), listener.take_changes().len()), (Some(15_000), 1));
}

#[test]
fn a_full_buffer_drops_the_oldest_and_says_so() {
    let limits = Limits { requests: 3, ..Limits::default() };
    let cases = [
        (json!({"all": [by_order("a"), by_order("b")]}), "b:2", "a:2 b:2"),
        (json!({"any": [of("a")], "until": {"one": of("b")}}), "b", "a:2 a:3 a:4"),
    ];
    for (on, last, expected) in cases {
        let mut listener = Listener::new(Trigger::new(&value(&on), &limits).unwrap());
        let dropped = ["a:1", "a:2", "a:3", "a:4"].map(|id| emit(&mut listener, &event(id), 0).expired);
        assert_eq!((dropped, listener.waiting()), ([0, 0, 0, 1], 3));
        assert_eq!(inputs(&emit(&mut listener, &event(last), 0)), [expected]);
    }
}

#[test]
fn a_repeat_is_known_for_exactly_a_thousand_matching_events() {
    let mut listener = listener(&json!({"one": of("a")}));
    for n in 0..1100 {
        assert_eq!(emit(&mut listener, &event(&format!("a:{n}")), 0).runs.len(), 1);
        assert!(listener.plan(&event(&format!("b:{n}")), 0).is_empty());
        if n >= 1000 {
            assert!(listener.plan(&event(&format!("a:{}", n - 999)), 0).is_empty());
            assert_eq!(listener.plan(&event(&format!("a:{}", n - 1000)), 0).runs(), 1);
        }
    }
    assert_eq!(listener.record_count(), 51);
}

#[test]
fn an_edit_keeps_waiting_events_only_if_their_filters_stay() {
    let mut listener = listener(&json!({"all": [of("a"), of("b")]}));
    emit(&mut listener, &event("a"), 0);
    assert_eq!(
        listener.set_trigger(trigger(&json!({"all": [of("a"), of("b")], "within": "1s"})).unwrap()),
        0
    );
    assert_eq!(listener.wake(), Some(1000));
    assert_eq!(listener.set_trigger(trigger(&json!({"one": of("a")})).unwrap()), 1);
    assert!(listener.plan(&event("a"), 0).is_empty());
}

#[test]
fn a_failing_until_loses_no_event() {
    let mut listener = listener(&json!({"any": [], "until": "last.order | tonumber > 1"}));
    assert_eq!(emit(&mut listener, &event("a:x"), 0).error.unwrap().path(), Some("on.until"));
    assert_eq!(inputs(&emit(&mut listener, &event("a:2"), 0)), ["a:x a:2"]);
}
