//! `next` and `prev` allocate nothing.

use serde_json::json;

use crate::support::{DAY, at, millis, schedule};

#[test]
fn single_searches_allocate_nothing() {
    for mut document in [
        json!({"cron": "30 2 * * 0-5"}),
        json!({"cron": "0 9 LW * *"}),
        json!({"every": "P1M"}),
        json!({"rrule": "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=9,17"}),
        json!({"times": ["09:00"], "reschedule": {"skip": "weekends", "by": "nearest"}, "except": ["0 9 1 * *"]}),
    ] {
        document["timezone"] = json!("America/New_York");
        let (schedule, start) = (schedule(document), millis("2027-01-01"));
        let search = || {
            for time in (0..365).map(|day| at(start + day * DAY)) {
                assert!(schedule.prev(time).unwrap().unwrap() < schedule.next(time).unwrap().unwrap());
            }
        };
        // The first pass fills the calendars' caches.
        search();
        assert_eq!(allocation_counter::measure(search).count_total, 0, "{schedule:?}");
    }
}
