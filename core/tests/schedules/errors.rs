//! Errors name the cause and point at it.

use serde_json::json;

use crate::support::{refusal, schedule, time};

#[test]
fn text_errors_have_a_code_and_a_span() {
    for (text, code, blamed, mention) in [
        ("30 24 * * MON", "out_of_range", "24", "midnight"),
        ("\u{feff} 0 9 * * TUES", "syntax", "TUES", "TUE"),
        ("0 9 * * 1–5", "syntax", "1–5", "hyphen"),
        ("*/0 * * * *", "out_of_range", "0", "step"),
        ("0 9 * *", "syntax", "0 9 * *", "has 4"),
        ("CRON_TZ=Europe/Berln 0 9 * * *", "unknown_zone", "Europe/Berln", "Europe/Berlin"),
        ("@reboot", "unsupported", "@reboot", "starts"),
        ("@dayly", "syntax", "@dayly", "@daily"),
        ("cron(0 9 * * 2 *)", "invalid", "* * 2", "?"),
        ("rate(1 week)", "syntax", "1 week", "rate(5 minutes)"),
        ("FREQ=DAILY;BYHOURS=9", "syntax", "BYHOURS", "BYHOUR"),
        ("RRULE:FREQ=DAILY;\r\n BYHOUR=25", "out_of_range", "25", "BYHOUR"),
        ("RRULE:RSCALE=HEBREW;FREQ=YEARLY", "unsupported", "HEBREW", "GREGORIAN"),
        (
            "DTSTART;TZID=Mars/Olympus:20270101T090000\nRRULE:FREQ=DAILY",
            "unknown_zone",
            "Mars/Olympus",
            "IANA",
        ),
    ] {
        let error = refusal(json!(text));
        assert_eq!((error.code().as_str(), &text[error.span().unwrap()]), (code, blamed), "{error}");
        assert!(
            format!("{} {}", error.message(), error.hint().unwrap_or_default()).contains(mention),
            "{error}"
        );
    }
}

#[test]
fn document_errors_have_a_path() {
    for (document, code, path) in [
        (json!({"cron": "@daily", "timzone": "UTC"}), "unknown_key", "timzone"),
        (json!({"union": ["@daily", {"every": "0s"}]}), "out_of_range", "union[1].every"),
        (json!({"cron": "@daily", "dst": {"gap": "later"}}), "invalid", "dst.gap"),
        (json!({"cron": "@daily", "limit": 3}), "invalid", "limit"),
        (
            json!({"cron": "@daily", "calendars": {"a": "b", "b": {"dates": ["2027-02-30"]}}}),
            "out_of_range",
            "calendars.b.dates[0]",
        ),
        (
            json!({"cron": "@daily", "reschedule": {"skip": "weekend", "by": 1}}),
            "unknown_calendar",
            "reschedule.skip",
        ),
        (json!({"cron": "TZ=Asia/Tokyo @daily", "timezone": "UTC"}), "invalid", "timezone"),
    ] {
        let error = refusal(document);
        assert_eq!((error.code().as_str(), error.path()), (code, Some(path)), "{error}");
    }
}

#[test]
fn the_ends_of_time_are_answers_and_what_lies_past_them_is_an_error() {
    for zone in ["UTC", "Pacific/Kiritimati", "America/Adak"] {
        for mut document in
            [json!({"cron": "* * * * *"}), json!({"every": "P1M"}), json!({"rrule": "FREQ=DAILY"})]
        {
            document["timezone"] = json!(zone);
            let schedule = schedule(document);
            assert_eq!(schedule.next(time("9999-12-31T23:59:59")).unwrap(), None);
            assert_eq!(schedule.prev(time("0001-01-01")).unwrap(), None);
            assert!(schedule.prev(time("9999-12-31T23:59:59")).unwrap().is_some());
            for epoch in [i64::MIN, i64::MAX] {
                let error = schedule.next(kalends::Time::from_epoch_millis(epoch)).unwrap_err();
                assert_eq!(error.code().as_str(), "out_of_range");
            }
        }
    }
}
