//! Each typed call writes the document that it stands for.

use kalends::chrono::{NaiveTime, TimeDelta, Weekday};
use kalends::{By, Calendar, Dialect, Duration, ErrorCode, Fold, Gap, Hours, Schedule};
use serde_json::json;

use crate::support::{calendar, date, schedule, time, value};

#[test]
fn builders_equal_their_documents() {
    let weekend = Calendar::from_weekdays([Weekday::Sun, Weekday::Sat, Weekday::Sun]);
    let christmas = Calendar::from_dates([date("2027-12-25")]).unwrap();
    assert_eq!(Calendar::from_weekdays([]).next(date("2027-01-01")).unwrap(), None);
    assert_eq!(weekend, calendar(json!({"weekdays": ["sat", "sun"]})));
    assert_eq!(christmas, calendar(json!({"dates": ["2027-12-25"]})));

    let open = json!({"open": "09:00-17:00"});
    let (hour, nine) = (Duration::try_from(TimeDelta::hours(1)).unwrap(), NaiveTime::from_hms_opt(9, 0, 0));
    let (day, daily) = (date("2027-01-04"), schedule(json!("@daily")));
    for (built, document) in [
        (
            Schedule::cron("H 9 * * *").dialect(Dialect::Croniter).seed("a").dst(Gap::Shift, Fold::Both),
            json!({"cron": "H 9 * * *", "dialect": "croniter", "seed": "a", "dst": {"gap": "shift", "fold": "both"}}),
        ),
        (
            Schedule::rrule("FREQ=DAILY").start(day).limit(3).lasting(hour).later_by(hour),
            json!({"rrule": "FREQ=DAILY", "start": "2027-01-04", "limit": 3, "lasting": "1h", "offset": "1h"}),
        ),
        (
            Schedule::every(hour).anchor(day).end(day).during(&Hours::new(value(&open)).unwrap()),
            json!({"every": "1h", "anchor": "2027-01-04", "end": "2027-01-04", "during": open}),
        ),
        (
            Schedule::daily(nine).calendar(&christmas).reschedule(&weekend, By::ModifiedFollowing),
            json!({
                "times": ["09:00"],
                "calendar": {"dates": ["2027-12-25"]},
                "reschedule": {"skip": {"weekdays": ["sat", "sun"]}, "by": "modified-following"},
            }),
        ),
        (
            Schedule::at([time("2027-01-04T09:00")]).earlier_by(hour),
            json!({"at": "2027-01-04T09:00", "offset": "-1h"}),
        ),
        (
            Schedule::union([daily.clone()]).except([daily]),
            json!({"union": ["@daily"], "except": ["@daily"]}),
        ),
    ] {
        assert_eq!(built.build().unwrap(), schedule(document));
    }
}

#[test]
fn enums_and_durations_convert() {
    for dialect in Dialect::ALL {
        assert_eq!(dialect.to_string().parse::<Dialect>().unwrap(), dialect);
    }
    assert_eq!("vixie".parse::<Dialect>().unwrap_err().code(), ErrorCode::Invalid);
    assert_eq!(schedule(json!("0 9 * * 1")).convert(Dialect::Quartz).unwrap().text, "0 0 9 ? * MON");
    let weekdays = calendar(json!("weekdays"));
    assert_eq!(weekdays.roll(date("2027-01-02"), By::Days(3)).unwrap(), Some(date("2027-01-05")));
    assert_eq!(Duration::try_from(TimeDelta::hours(-1)).unwrap_err().code(), ErrorCode::OutOfRange);
    assert_eq!(Duration::try_from(TimeDelta::microseconds(1)).unwrap_err().code(), ErrorCode::Invalid);
}
