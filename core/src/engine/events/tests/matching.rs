use super::*;
use crate::ErrorCode::{self, *};
use crate::engine::events::{Index, address_of};

#[test]
fn filters_match_and_the_index_never_hides_a_match() {
    let cases = [
        (json!({"type": "a.b"}), json!({"type": "a.b"}), true),
        (json!({"type": "a.b"}), json!({"type": "a_b"}), false),
        (json!({"type": "a.b"}), json!({"type": "A.B"}), false),
        (json!({"type": "a\\..*"}), json!({"type": "a.b"}), true),
        (json!({"type": "a\\..*"}), json!({"type": "xa.b"}), false),
        (json!({"type": "a|b"}), json!({"type": "b"}), true),
        (json!({"type": "a|b"}), json!({"type": "ab"}), false),
        (json!({"type": "a|b"}), json!({"type": "a\n"}), false),
        (json!({"type": "x(a|b)|y"}), json!({"type": "y"}), true),
        (json!({"type": "x[(]|y"}), json!({"type": "y"}), true),
        (json!({"type": "x\\(|y"}), json!({"type": "y"}), true),
        (json!({"type": "aé?b"}), json!({"type": "ab"}), true),
        (json!({"type": "ab{0,1}"}), json!({"type": "a"}), true),
        (json!({"type": "(?i)paid"}), json!({"type": "PAID"}), true),
        (json!({"source": "/a?b=1"}), json!({"source": "/a?b=1"}), true),
        (json!({"subject": "+15550100"}), json!({"subject": "+15550100"}), true),
        (json!({"subject": "/users/{id}"}), json!({"subject": "/users/{id}"}), true),
        (json!({"subject": ".*"}), json!({}), false),
        (json!({"subject": null}), json!({"subject": "s"}), true),
        (json!({"type": "t", "source": "/other"}), json!({}), false),
        (json!({"priority": 5}), json!({"priority": "5"}), true),
        (json!({"priority": "5"}), json!({"priority": 5}), true),
        (json!({"priority": 5}), json!({"priority": 6}), false),
        (json!({"specversion": 1.0}), json!({}), true),
        (json!({"data": {"a": {"b": 1}}}), json!({"data": {"a": {"b": 1.0, "c": 2}}}), true),
        (json!({"data": {"a": 1}}), json!({"data": {"a": "1"}}), false),
        (json!({"data": {"a": [1, 2]}}), json!({"data": {"a": [1, 2, 3]}}), false),
        (json!({"data": {"a": null}}), json!({"data": {"a": 1}}), false),
        (json!({"data": {"a": "x+", "b": "${ . > 1 }"}}), json!({"data": {"a": "xx", "b": 2}}), true),
        (json!({"subject": "${ startswith(\"s\") }"}), json!({"subject": "sub"}), true),
        (json!({"data": " ${.n>1}\n"}), json!({"data": {"n": 2}}), true),
        (json!({"data": "${ .database == 1 }"}), json!({"data": {"database": 1}}), true),
        (json!({"data": "${ .a.data == 1 }"}), json!({"data": {"a": {"data": 1}}}), true),
        (json!({"data": "${ .x == \".data\" }"}), json!({"data": {"x": ".data"}}), true),
        (json!({"data": "${ .[\"data\"].n == 1 and .type == \"t\" }"}), json!({"data": {"n": 1}}), true),
        (json!({"data": "${ .data.n != 1 }"}), json!({"data": {"n": 1}}), false),
        (json!({"data": "${ .[] > 2 }"}), json!({"data": [1, 3, 2]}), true),
        (json!({"data": "${ empty }"}), json!({}), false),
        (json!({"data": "${ error }", "type": "other"}), json!({}), false),
    ];
    for (with, attributes, expected) in cases {
        let (trigger, event) = (trigger(&json!({"one": {"with": with}})).unwrap(), event_with(&attributes));
        let matched = trigger.matches(&event);
        assert!(matched.error.is_none(), "{with}: {:?}", matched.error);
        assert_eq!(matched.fits.len(), usize::from(expected), "{with} on {attributes}");
        let mut index = Index::default();
        index.insert(7, &trigger);
        assert!(!expected || index.candidates(&event) == [7], "{with} on {attributes}");
        let is_addressed =
            |(shape, address): &(String, String)| address_of(&event, shape).as_ref() == Some(address);
        assert!(!expected || trigger.addresses().iter().any(is_addressed), "{with} on {attributes}");
    }
}

#[test]
fn the_index_passes_over_other_jobs_and_forgets_removed_ones() {
    let on = |n: i64| match n % 3 {
        0 => json!({"one": {"with": {"type": "t", "subject": format!("user-{n}")}}}),
        1 => json!({"one": {"with": {"type": "t", "data": {"user": n}}}}),
        _ => {
            json!({"any": [{"with": {"tenant": format!("t{n}/(a|b)")}}], "until": {"one": {"with": {"type": "t", "id": format!("{n}")}}}})
        }
    };
    let mut index = Index::default();
    (0..300).for_each(|n| index.insert(n, &trigger(&on(n)).unwrap()));
    let event = event_with(&json!({"id": "8", "subject": "user-3", "tenant": "t5/a", "data": {"user": 4}}));
    assert_eq!(index.candidates(&event), [3, 4, 5, 8]);
    (0..300).for_each(|n| index.remove(&n, &trigger(&on(n)).unwrap()));
    assert_eq!(format!("{index:?}"), format!("{:?}", Index::<i64>::default()));
}

#[test]
fn a_trigger_knows_the_types_that_matter() {
    let of = |kind| json!({"with": {"type": kind}});
    let types = |on| trigger(&on).unwrap().types();
    assert_eq!(types(json!({"any": [of("b"), of("b")], "until": {"one": of("a")}})).unwrap(), ["a", "b"]);
    assert_eq!(types(json!({"any": [of("a"), of("b.*")]})), None);
    assert_eq!(types(json!({"any": []})), None);
}

#[test]
fn other_spellings_become_canonical() {
    let filter = json!({"with": {"type": "a"}});
    let key = json!({"order": {"from": ".order"}});
    let cases = [
        (json!({"events": [filter]}), json!({"any": [filter]})),
        (
            json!({"events": {"all": [filter]}, "within": "90m"}),
            json!({"all": [filter], "within": "PT1H30M"}),
        ),
        (json!({"events": {"any": [], "until": false}}), json!({"any": [], "until": "false"})),
        (json!({"one": filter, "correlate": key}), json!({"one": {"with": {"type": "a"}, "correlate": key}})),
        (json!({"any": [], "correlate": key}), json!({"any": [{"with": {}, "correlate": key}]})),
    ];
    for (on, canonical) in cases {
        let read = trigger(&on).unwrap();
        assert_eq!(serde_json::to_value(read.to_document()).unwrap(), canonical);
        assert_eq!(read, trigger(&canonical).unwrap());
    }
}

#[test]
fn a_bad_trigger_is_refused_with_its_path() {
    let filter = json!({"with": {"type": "a"}});
    let cases: [(Json, ErrorCode, &str); 16] = [
        (json!("a"), Invalid, ""),
        (json!({}), Invalid, ""),
        (json!({"one": filter, "any": []}), Invalid, "any"),
        (json!({"onne": filter}), UnknownKey, "onne"),
        (json!({"all": []}), Invalid, "all"),
        (json!({"any": filter}), Invalid, "any"),
        (json!({"one": {"type": "a"}}), UnknownKey, "one.type"),
        (json!({"events": {"all": [filter, {}]}}), Invalid, "events.all[1]"),
        (json!({"events": [{"with": {"type": "*.paid"}}]}), Syntax, "events[0].with.type"),
        (json!({"one": {"with": {"type": "a)|(b"}}}), Syntax, "one.with.type"),
        (json!({"one": {"with": {"type": "(a{999}){999}"}}}), Syntax, "one.with.type"),
        (json!({"one": {"with": {}, "correlate": {"k": {"from": 1}}}}), Invalid, "one.correlate.k.from"),
        (json!({"all": [filter], "until": "true"}), Invalid, "until"),
        (json!({"any": [], "until": {"any": [], "until": "true"}}), UnknownKey, "until.until"),
        (json!({"all": [filter], "within": "0s"}), OutOfRange, "within"),
        (json!({"all": vec![&filter; 101]}), TooLarge, "all"),
    ];
    for (on, code, path) in cases {
        let error = trigger(&on).unwrap_err();
        assert_eq!((error.code(), error.path().unwrap_or("")), (code, path), "{on}");
    }
    let many_large_patterns = json!({"any": vec![json!({"with": {"type": "a{4000}"}}); 100]});
    assert_eq!(trigger(&many_large_patterns).unwrap_err().code(), TooLarge);
}

#[test]
fn a_bad_event_is_refused_with_the_attribute_named() {
    let valid = json!({"specversion": "1.0", "id": "a", "source": "/s", "type": "t"});
    let cases = [
        ("id", json!(null), Invalid),
        ("id", json!(7), Invalid),
        ("source", json!(""), Invalid),
        ("type", json!(null), Invalid),
        ("specversion", json!(null), Invalid),
        ("specversion", json!("0.3"), Unsupported),
        ("time", json!("yesterday"), Invalid),
    ];
    for (name, bad, code) in cases {
        let mut event = valid.clone();
        event[name] = bad;
        let error = Event::new(event.to_string().into(), &Limits::default()).unwrap_err();
        assert_eq!((error.code(), error.path()), (code, Some(name)));
        assert!(error.message().contains(name), "{error}");
    }
    for data in [json!("x".repeat(1 << 20)), (0..101).fold(json!(0), |inner, _| json!([inner]))] {
        let mut event = valid.clone();
        event["data"] = data;
        assert_eq!(Event::new(value(&event), &Limits::default()).unwrap_err().code(), TooLarge);
    }
}

#[test]
fn a_failing_filter_is_reported_and_the_others_still_count() {
    let on = json!({"any": [{"with": {"type": "t"}}, {"with": {"data": "${ . + 1 }"}}]});
    let matched = trigger(&on).unwrap().matches(&event_with(&json!({"data": {"long": "x".repeat(9999)}})));
    assert_eq!(matched.fits[0].filters, [0]);
    let error = matched.error.unwrap();
    assert_eq!(error.path(), Some("on.any[1].with.data"));
    assert!(error.message().len() < 300);
}
