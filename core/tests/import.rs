//! `load_jobs` on each system's documents.
#![cfg(feature = "engine")]

use kalends::ErrorCode::*;
use kalends::import::load_jobs;
use kalends::{Limits, Result, Value};
use serde_json::{Value as Json, json};

const WORKFLOW: &str = "\
document:
  dsl: '1.0.3'
  namespace: library
  name: overdue
schedule:
  cron: 15 7 * * 1-6 # not on Sundays
  on:
    events:
      - with: {type: loan.lost, country: NO, branch: 007}
do:
  - remind: {call: http}
";

fn load_as(source: impl Into<Value>, id: Option<&str>) -> Result<Json> {
    Ok(serde_json::to_value(load_jobs(source, id, &Limits::default())?).unwrap())
}

fn load(source: impl Into<Value>) -> Result<Json> {
    load_as(source, Some("j"))
}

#[test]
fn each_format_maps_to_its_job() {
    let dst = json!({"gap": "skip", "fold": "first"});
    let cases = [
        (
            WORKFLOW,
            json!({"id": "library/overdue", "schedule": {"cron": "15 7 * * 1-6"}, "overlap": "allow",
                "on": {"any": [{"with": {"type": "loan.lost", "country": "NO", "branch": "007"}}]}}),
        ),
        (
            "schedule: {cron: '0 9 * * *', every: PT7H}",
            json!({"id": "j", "schedule": {"union": [{"cron": "0 9 * * *"}, {"every": "PT7H"}]}, "overlap": "allow"}),
        ),
        (
            "schedule: {after: {hours: 1}}\ndo: []",
            json!({"id": "j", "after": {"hours": 1}, "overlap": "allow"}),
        ),
        (r#"{"schedule": {"true": {"any": []}}}"#, json!({"id": "j", "on": {"any": []}, "overlap": "allow"})),
        (
            "name: digest\ntrigger: {type: Scheduled, cronExpression: 0 0 7 L * *}",
            json!({"id": "digest", "schedule": {"cron": "0 0 7 L * *", "dst": dst}, "overlap": "allow"}),
        ),
        (
            "{\n\t\"cronExpression\": \"0 */5 * * * *\",\n\t\"timezone\": \"Asia/Tokyo\"  // the office\n}",
            json!({"id": "j", "schedule": {"cron": "0 */5 * * * *", "timezone": "Asia/Tokyo", "dst": dst}, "overlap": "allow"}),
        ),
        (
            "{id: 41, title: Stocktake, schedule_kind: RRULE, schedule_expr: FREQ=YEARLY;BYYEARDAY=2, payload: [1], created_by: x}",
            json!({"id": "Stocktake", "schedule": {"rrule": "FREQ=YEARLY;BYYEARDAY=2"}, "payload": [1]}),
        ),
        (
            "title: 2028\nschedule_kind: once\nschedule_expr: 2028-01-01T00:00:00\ntimezone: Europe/Oslo",
            json!({"id": "2028", "schedule": {"at": "2028-01-01T00:00:00", "timezone": "Europe/Oslo"}}),
        ),
        ("id: own\nschedule: {cron: '0 9 * * *'}", json!({"id": "own", "schedule": {"cron": "0 9 * * *"}})),
        (
            "schedule: {cron: '0 9 * * *', timezone: UTC}",
            json!({"id": "j", "schedule": {"cron": "0 9 * * *", "timezone": "UTC"}}),
        ),
        (r#"{"id": "\ud83d\udd70", "true": {"any": []}}"#, json!({"id": "🕰", "on": {"any": []}})),
    ];
    for (text, job) in cases {
        assert_eq!(load(text).unwrap_or_else(|error| panic!("{text}: {error}")), json!([job]), "{text}");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let saved = [
        format!("\u{feff}{WORKFLOW}"),
        WORKFLOW.replace('\n', "\r\n"),
        WORKFLOW.replace('\n', " \r"),
        format!("%YAML 1.2\n---\n{}{WORKFLOW}...\n", "# note\n".repeat(100)),
        format!("---\n{WORKFLOW}---\n"),
    ];
    for text in saved {
        assert_eq!(load(text.as_str()).unwrap(), load(WORKFLOW).unwrap(), "{text:?}");
    }
}

#[test]
fn lists_streams_and_merge_keys_give_several_jobs() {
    let expected = json!([{"id": "a", "after": "1h"}, {"id": "b", "after": "1h"}]);
    assert_eq!(load("- &a {id: a, after: 1h}\n- {<<: *a, id: b}").unwrap(), expected);
    assert_eq!(load("{id: a, after: 1h}\n---\n- {id: b, after: 1h}").unwrap(), expected);
    assert_eq!(load("[]").unwrap(), json!([]));
}

fn payload(yaml: &str) -> Result<Json> {
    load(format!("after: 1h\npayload: {yaml}")).map(|jobs| jobs[0]["payload"].clone())
}

#[test]
fn yaml_scalars_have_the_types_of_version_1_2() {
    for (yaml, expected) in [
        (
            "[1, -1, +1, 1_000, 0x1F, -0o17, 0b101, -9223372036854775808]",
            json!([1, -1, 1, 1000, 31, -15, 5, i64::MIN]),
        ),
        ("[1.5, .5, 5., -1e3, 01.5]", json!([1.5, 0.5, 5.0, -1000.0, 1.5])),
        ("[true, False, TRUE, ~, null, NULL]", json!([true, false, true, null, null, null])),
        (
            "[007, 1__0, 1_, 0x, 0o8, 1e, inf, nan]",
            json!(["007", "1__0", "1_", "0x", "0o8", "1e", "inf", "nan"]),
        ),
        ("[no, on, tRue, 12:30, 2027-01-04]", json!(["no", "on", "tRue", "12:30", "2027-01-04"])),
        (
            "['1', \"true\", '~', !!str 1, ! null, !!binary aGk=]",
            json!(["1", "true", "~", "1", "null", "hi"]),
        ),
        ("[!!int '1', !!float 1, !!bool 'true', !!null '', !Ref 1]", json!([1, 1.0, true, null, 1])),
        ("{1: a, true: b, '<<': c}", json!({"1": "a", "true": "b", "<<": "c"})),
        ("{<<: [{a: 1}, {a: 2, b: 2}], <<: {c: 3}, b: 0}", json!({"a": 1, "b": 0, "c": 3})),
    ] {
        assert_eq!(payload(yaml).unwrap(), expected, "{yaml}");
    }
}

#[test]
fn yaml_that_json_cannot_hold_is_refused_with_its_line() {
    for (yaml, words) in [
        ("[.inf]", "finite"),
        ("1e999", "finite"),
        ("!!int 1.5", "its tag"),
        ("!!null x", "its tag"),
        ("!!binary a*b", "its tag"),
        ("{[a]: 1}", "a key that is"),
        ("{~: 1}", "a key that is"),
        ("{<<: 1}", "merge key"),
        ("{<<: {a: 1, a: 2}}", "given twice"),
        ("&p [*p]", "its own anchor"),
    ] {
        let error = payload(yaml).expect_err(yaml);
        assert_eq!(error.code(), Syntax, "{yaml}");
        assert!(error.message().contains(words) && error.message().ends_with("at line 2"), "{yaml}: {error}");
    }
}

#[test]
fn an_unnamed_document_gets_an_id_from_its_content_alone() {
    let id = |text: &str| load_as(text, None).unwrap()[0]["id"].clone();
    let first = id("schedule: {every: {hours: 1}, on: {any: []}}\ndo: [a]");
    // Ids are stored, so this one must never change.
    assert_eq!(first, "job-d05ca9388093a416");
    assert_eq!(id(r#"{"do": ["a"], "schedule": {"true": {"any": []}, "every": {"hours": 1.0}}}"#), first);
    assert_ne!(id("schedule: {every: {hours: 1}, on: {any: []}}\ndo: [b]"), first);
}

#[test]
fn errors_give_the_path_in_the_source() {
    let cases = [
        ("", Invalid, ""),
        ("name: nothing", Invalid, ""),
        ("- {id: a}\n- {id: b, schedule: {cron: 0 24 * * *}}", OutOfRange, "[1].schedule.cron"),
        ("- {id: a, overlpa: skip}", UnknownKey, "[0].overlpa"),
        ("{id: a, schedule: {cron: 0 9 * * *, timezone: Mars/Tharsis}}", UnknownZone, "schedule.timezone"),
        ("schedule: [", Syntax, ""),
        ("id: a\nid: b", Syntax, ""),
        (r#"{"id": "a", "payload": {"k": 1, "k": 2}}"#, Invalid, "payload.k"),
        ("[{id: a, after: 1h}, {id: a, after: 2h}]", Invalid, "[1]"),
        ("document: {name: a}\nschedule:\ncron: 0 9 * * *", Invalid, "schedule"),
        ("document: {name: a}\nschedule: {cron: 0 9 * * *, timezone: UTC}", UnknownKey, "schedule.timezone"),
        ("schedule: {cron: 0 24 * * *, every: 1h}", OutOfRange, "schedule.cron"),
        ("schedule: {every: '${ .period }'}", Unsupported, "schedule.every"),
        ("schedule: {every: {minuts: 1}}", UnknownKey, "schedule.every.minuts"),
        ("schedule: {every: 1h, after: 1h}", Invalid, "schedule.after"),
        (
            "- schedule: {on: {events: [{with: {data: '${ now }'}}]}}",
            Unsupported,
            "[0].schedule.on.events[0].with.data",
        ),
        ("trigger: {cronExpression: 0 0 24 * * *}", OutOfRange, "trigger.cronExpression"),
        ("trigger: {type: WEBHOOK}", Unsupported, "trigger.type"),
        ("{cronExpression: 0 0 9 * * *, timezone: Mars/Tharsis}", UnknownZone, "timezone"),
        ("{cronExpression: 0 0 9 * * *, timeZone: Asia/Tokyo}", UnknownKey, "timeZone"),
        ("{schedule_kind: event, schedule_expr: x}", Unsupported, "schedule_kind"),
        ("{schedule_kind: once}", Invalid, "schedule_expr"),
        ("{schedule_kind: once, schedule_expr: soon}", Syntax, "schedule_expr"),
    ];
    for (text, code, path) in cases {
        let error = load(text).expect_err(text);
        assert_eq!((error.code(), error.path().unwrap_or("")), (code, path), "{text}: {error}");
    }
    let error = load("trigger: {cronExpression: 0 0 24 * * *}").unwrap_err();
    assert_eq!(&error.text().unwrap()[error.span().unwrap()], "24");
    assert!(load("id: a\nafter: 1h\n  payload: 2").unwrap_err().message().contains("line 3"));
}

#[test]
fn text_that_would_fill_memory_or_the_stack_is_refused() {
    let doubling: String = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
    let merging: String =
        (1..40).map(|n| format!("k{n}: &k{n} {{a: {{<<: *k{0}}}, b: {{<<: *k{0}}}}}\n", n - 1)).collect();
    let texts = [
        format!("k0: &k0 [x]\n{doubling}"),
        format!("k0: &k0 {{x: 1}}\n{merging}"),
        format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a, ".repeat(50_000)),
        "[".repeat(100_000),
        "- ".repeat(100_000),
        " ".repeat((1 << 20) + 1),
    ];
    let mut limits = Limits::default();
    limits.document = 1 << 20;
    for text in texts {
        let error = load_jobs(text.as_str(), None, &limits).unwrap_err();
        assert_eq!(error.code(), TooLarge, "{text:.30}: {error}");
    }
    assert_eq!(load("id: a\npayload: &p [*p]").unwrap_err().code(), Syntax);
}

#[test]
fn common_slips_are_named() {
    let cases = [
        ("# nothing yet\n", "empty"),
        ("jobs.yaml", "not its name"),
        ("```yaml\nid: a\n```", "Markdown fence"),
        ("trigger:\n  type:\u{a0}SCHEDULED\n  cronExpression: 0 0 9 * * *", "no-break"),
        ("schedule:\n  cron: */5 * * * *", "quotes"),
        ("schedule:\n  cron: * * * * *", "quotes"),
        ("cronExpression: @daily", "quotes"),
        ("schedule:\ncron: 0 9 * * *", "indented"),
    ];
    for (text, words) in cases {
        let error = load(text).expect_err(text).to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
}

#[test]
fn a_no_break_space_is_named_where_it_is_the_cause() {
    for (text, line) in [
        ("cronExpression:~0 0 9 * * *", 1),
        ("id:~a\nschedule:~1h", 1),
        ("id: a\nschedule:\n  cron:~0 9 * * *", 3),
        ("id: a\nschedule:~\n  cron: 0 9 * * *", 2),
        ("id: a\nschedule~: 1h", 2),
        ("id: a\nschedule: {every:~1h}", 2),
        ("id: a\nschedule: {every: ~1h, timezone:~UTC}", 2),
        ("id: a\nschedule:\n~~every: 1h", 3),
        ("-~id: a\n  schedule: 1h", 1),
        ("# Note~: nightly\nid: a\nschedule:~1h", 3),
        ("{\"id\": \"a\", \"schedule\":~\"1h\"}", 1),
    ] {
        for space in ["\u{a0}", "\u{202f}"] {
            let error = load(text.replace('~', space)).expect_err(text);
            let named = format!("line {line} has a no-break space");
            assert!(error.code() == Syntax && error.message().starts_with(&named), "{text}: {error}");
        }
    }
    let innocent = "id: a\npayload: \"Note\u{a0}: nightly\"\nschedule: 0 24 * * *";
    assert_eq!(load(innocent).unwrap_err().code(), kalends::ErrorCode::OutOfRange);
}

#[test]
fn what_only_an_engine_or_a_workflow_runtime_knows_is_left_to_it() {
    for schedule in
        [json!({"cron": "@daily", "calendar": "holidays"}), json!({"cron": "@daily", "timezone": "local"})]
    {
        let job = json!({"id": "a", "schedule": schedule});
        assert_eq!(load(job.to_string()).unwrap(), json!([job]));
    }
    let steps = format!("{WORKFLOW}  - pay: {{account: 123456789012345678901234567890, 404: retry}}");
    assert_eq!(load(steps).unwrap(), load(WORKFLOW).unwrap());
}

#[test]
fn a_filter_that_evaluate_would_give_another_meaning_is_refused() {
    let loose = json!({"mode": "loose"});
    let expect = json!({"with": {}, "correlate": {"n": {"from": ".n", "expect": ". > 1"}}});
    let cases = [
        (&loose, json!({"with": {"data": ".celsius > 38"}}), "with.data"),
        (&loose, json!({"with": {"data": {"at": ". < now"}}}), "with.data.at"),
        (&loose, json!({"with": {"subject": "startswith(\"a\")"}}), "with.subject"),
        (&loose, expect, "correlate.n.expect"),
        (&json!({"language": "js"}), json!({"with": {"data": "${ .a }"}}), "with.data"),
    ];
    for (evaluate, filter, path) in cases {
        let workflow = json!({"do": [], "evaluate": evaluate, "schedule": {"on": {"one": filter}}});
        let (error, path) = (load(workflow.to_string()).unwrap_err(), format!("schedule.on.one.{path}"));
        assert_eq!((error.code(), error.path()), (kalends::ErrorCode::Unsupported, Some(path.as_str())));
    }
}
