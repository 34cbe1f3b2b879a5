//! Documents as they are written, stored and compared.

use kalends::{Schedule, ScheduleBuilder, Value};
use serde_json::{Value as Json, json};

use crate::support::{runs, schedule, time, value};

#[test]
fn stored_version_1_documents_keep_their_spelling_and_their_runs() {
    let stored: Vec<Json> =
        serde_json::from_str(include_str!("../../../tests/fixtures/schedules-v1.json")).unwrap();
    assert!(!stored.is_empty());
    for entry in stored {
        let schedule = schedule(entry["document"].clone());
        assert_eq!(json!(schedule.to_document().unwrap()), entry["document"]);
        assert_eq!(json!(runs(&schedule, 2, "2027-01-01")), entry["runs"], "{}", entry["document"]);
    }
}

#[test]
fn untidy_text_is_the_same_schedule() {
    let rule = "DTSTART;TZID=Europe/Berlin:20270104T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE";
    for (clean, untidy) in [
        ("0 9 * * MON-FRI", "\u{feff} 0\t9  *\u{a0}* mon-fri\r\n"),
        ("0 9,17 * * *", "0 9, 17 * * *"),
        ("@daily", " @DAILY\n"),
        ("CRON_TZ=Asia/Tokyo 0 9 * * *", "tz=\"asia/tokyo\"  0 9 * * *"),
        ("PT1H30M", "@every 90m"),
        ("PT1H30M", "1 hour 30 minutes"),
        ("2027-01-04T09:00:00Z", "2027-01-04 09:00z"),
        (
            rule,
            "\u{feff}dtstart;tzid=\"W. Europe Standard Time\":20270104t090000\r\nrrule:freq=weekly;by\r\n day=mo, we;\r\n",
        ),
        (rule, "\n    DTSTART;TZID=Europe/Berlin:20270104T090000\n    RRULE:FREQ=WEEKLY;BYDAY=MO,WE\n"),
        (rule, &rule.replace('\n', " ")),
        (
            rule,
            &format!(
                "BEGIN:VEVENT\nSUMMARY:Stand-up\n{rule}\nBEGIN:VALARM\nTRIGGER:-PT5M\nEND:VALARM\nEND:VEVENT"
            ),
        ),
    ] {
        assert_eq!(schedule(json!(untidy)), schedule(json!(clean)));
    }
}

#[test]
fn a_finer_argument_is_compared_exactly() {
    let (hourly, just_after) = (schedule(json!("@hourly")), time("2027-01-01T09:00:00.000001Z"));
    assert!(!hourly.matches(just_after).unwrap());
    assert_eq!(hourly.prev(just_after).unwrap().unwrap().to_rfc3339(), "2027-01-01T09:00:00+00:00");
    assert_eq!(hourly.count(just_after, time("2027-01-01T10:00:00.000001Z")).unwrap(), 1);
}

#[test]
fn a_preview_tells_where_a_run_came_from() {
    let moved = json!({"skip": "weekends", "by": "preceding"});
    for document in [
        json!({"cron": "0 10 L * *", "reschedule": moved}),
        json!({"at": "2027-01-31T10:00Z", "reschedule": moved}),
        json!({"union": [{"cron": "0 10 L * *", "reschedule": moved}, "0 0 1 6 *"], "except": ["0 0 1 7 *"]}),
    ] {
        let run = schedule(document).preview(1, time("2027-01-01")).unwrap().remove(0);
        assert_eq!(
            (run.local.as_str(), run.origin.unwrap().to_string().as_str()),
            ("2027-01-29T10:00:00+00:00", "2027-01-31")
        );
        assert!(run.note.unwrap().contains("2027-01-31"));
    }
}

#[test]
fn a_bare_cron_is_built_as_one_with_more_keys_is() {
    // A null key says nothing, but is enough to send a build the long way.
    for cron in
        ["30 2 * * *", "*/30 * * * *", "@daily", "TZ=Asia/Tokyo 0 9 * * *", "@every 90m", "1h", "0 24 * * *"]
    {
        for zone in ["America/New_York", " utc ", "+05:30", "Mars/Tharsis"] {
            for source in [json!(cron), json!({"cron": cron})] {
                let bare = Schedule::builder(value(&source)).timezone(zone);
                let runs = |builder: ScheduleBuilder| {
                    let schedule = builder.build().map_err(|error| error.to_string())?;
                    let runs = ["2027-03-14", "2027-11-07"].map(|day| schedule.take(9, time(day)).unwrap());
                    Ok::<_, String>((runs, schedule.zone(), schedule.is_plain(), schedule))
                };
                assert_eq!(runs(bare.clone()), runs(bare.key("seed", Value::Null)), "{source} in {zone}");
            }
        }
    }
}
