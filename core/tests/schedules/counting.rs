//! Counts and searches of schedules whose parts take turns many times a day.

use fastrand::Rng;
use kalends::{Limits, Schedule};
use serde_json::{Value as Json, json};

use crate::random::{pick, transition};
use crate::support::{DAY, HOUR, at, time, value};

/// `WORKER_LIMITS` of the npm package.
const WORKER_STEPS: u64 = 100_000;

fn within(steps: u64, document: &Json) -> Schedule {
    let limits = Limits::from_value(&value(&json!({"steps": steps}))).unwrap();
    Schedule::builder(value(document)).limits(limits).build().unwrap()
}

#[test]
fn a_year_of_an_everyday_schedule_is_counted_within_a_workers_steps() {
    let office = json!({"open": {"mon-fri": "09:00-17:00"}});
    let minutely =
        json!({"rrule": "FREQ=MINUTELY;INTERVAL=2", "start": "2020-01-01", "dst": {"fold": "both"}});
    for (mut document, count) in [
        (json!({"cron": "* * * * *", "except": ["*/2 * * * *"]}), 365 * 720),
        (json!({"every": "1m", "except": ["*/5 * * * *"]}), 365 * 1_152),
        (json!({"cron": "*/10 * * * * *", "except": ["* * * * *"]}), 365 * 7_200),
        (json!({"cron": "* * * * *", "except": [{"cron": "*/15 * * * *", "lasting": "5m"}]}), 365 * 960),
        (json!({"cron": "*/5 * * * *", "except": ["0 * * * *", "2027-12-25"]}), 364 * 264),
        (json!({"cron": "* * * * *", "calendar": "weekdays", "except": ["*/3 * * * *"]}), 261 * 960),
        (json!({"cron": "* * * * *", "except": ["* * * * 1-5"]}), 104 * 1_440),
        (json!({"cron": "*/5 * * * *", "except": ["* * * 6-8 *"]}), 273 * 288),
        (json!({"cron": "*/5 * * * *", "except": ["* * * * *"]}), 0),
        (json!({"union": ["*/5 * * * *", "*/7 * * * *"]}), 365 * 24 * 19),
        (json!({"union": ["*/2 * * * *", "*/3 * * * *"], "during": office}), 261 * 8 * 40),
        (json!({"union": ["45s", "*/2 * * * *"], "offset": "1s"}), 365 * 2_400),
        (json!({"union": [minutely, "*/3 * * * *"]}), 365 * 24 * 40),
    ] {
        for zone in ["UTC", "America/New_York"] {
            document["timezone"] = json!(zone);
            let (start, end) = (time("2027-01-01"), time("2028-01-01"));
            let counted = within(WORKER_STEPS, &document).count(start, end);
            assert_eq!(counted.map_err(|error| error.code()), Ok(count), "{document}");
        }
    }
}

#[test]
fn months_that_an_exception_empties_are_crossed_within_a_workers_steps() {
    let summer = "* * * 6-8 *";
    for mut document in [
        json!({"cron": "* * * * *", "except": [summer]}),
        json!({"every": "1m", "except": [summer]}),
        json!({"cron": "* * * * *", "except": ["* * * 6-8 1-5", "* * * 6-8 0,6"]}),
        json!({"union": ["*/2 * * * *", "1-59/2 * * * *"], "except": [summer]}),
        json!({"cron": "* * * * *", "except": [{"cron": "*/2 * * 6-8 *", "lasting": "2m"}]}),
    ] {
        for (zone, offset) in [("UTC", "+00:00"), ("America/New_York", "-04:00")] {
            document["timezone"] = json!(zone);
            let schedule = within(WORKER_STEPS, &document);
            let [before, after] =
                ["2027-05-31T23:59:00", "2027-09-01T00:00:00"].map(|wall| format!("{wall}{offset}"));
            assert_eq!(schedule.next(time(&before)).unwrap().unwrap().to_rfc3339(), after, "{document}");
            assert_eq!(schedule.prev(time(&after)).unwrap().unwrap().to_rfc3339(), before, "{document}");
        }
    }
}

#[test]
fn searches_through_empty_weeks_equal_the_difference_of_the_listings() {
    let mut random = Rng::with_seed(31);
    for _ in 0..100 {
        let (zone, change) = transition(&mut random);
        let mut source =
            json!({"union": ["*/5 * * * *", frequent(&mut random, change)], "timezone": zone.to_string()});
        let days = pick(&mut random, &["3-19 * *", "2-31 * *", "* * 1-6", "1-12,14-27 * *"]);
        let exceptions = [
            json!({"cron": format!("* * {days}"), "timezone": zone.to_string()}),
            json!({"union": [frequent(&mut random, change)], "timezone": zone.to_string()}),
        ];
        let [start, end] = [-20, 20].map(|days| at(change + days * DAY + random.i64(0..24 * HOUR)));
        let list = |document: &Json| within(1 << 30, document).epochs(start, end).unwrap();
        let mut expected = list(&source);
        for removed in exceptions.each_ref().map(list) {
            expected.retain(|instant| removed.binary_search(instant).is_err());
        }

        source["except"] = json!(exceptions);
        assert_eq!(list(&source), expected, "{source} from {start} to {end}");
        let schedule = within(1 << 30, &source);
        for pair in expected.windows(2).filter(|pair| pair[1] - pair[0] > HOUR) {
            assert_eq!(schedule.prev_epoch(at(pair[1])).unwrap(), Some(pair[0]), "{source}");
        }
    }
}

fn frequent(random: &mut Rng, change: i64) -> Json {
    let start = at(change - random.i64(-3 * DAY..9 * DAY) / 60_000 * 60_000).to_string();
    let mut document = match random.u8(..4) {
        0 => json!({"every": pick(random, &["20m", "35m", "90m"]), "start": start}),
        1 => json!({"rrule": format!("FREQ=MINUTELY;INTERVAL={}", pick(random, &[30, 50])), "start": start}),
        _ => {
            let minutes = pick(random, &["*/20", "*/25", "0,30", "10-50/20"]);
            let (hours, days) =
                (pick(random, &["*", "0-12", "*/2"]), pick(random, &["* * *", "* * 1-5", "*/2 * *"]));
            json!({"cron": format!("{minutes} {hours} {days}"), "start": start})
        }
    };
    match random.u8(..12) {
        0 => document["calendar"] = json!("weekdays"),
        1 => document["reschedule"] = json!({"skip": {"weekdays": ["wed"]}, "by": "following"}),
        2 => document["offset"] = json!(pick(random, &["-10m", "1d", "5h"])),
        3 => document["during"] = json!({"open": {"mon-sat": "22:00-09:30"}}),
        4 => document["limit"] = json!(random.u16(1..600)),
        5 => document["end"] = json!(at(change + random.i64(4 * DAY..12 * DAY)).to_string()),
        6 => document["overrides"] = json!({at(change + 2 * DAY).to_string()[..10]: null}),
        7 => document["timezone"] = json!("Asia/Kathmandu"),
        _ => {}
    }
    document
}

#[test]
fn counts_over_weeks_equal_the_listing() {
    let mut random = Rng::with_seed(18);
    for _ in 0..150 {
        let (zone, change) = transition(&mut random);
        let [one, other, mut exception] = [(); 3].map(|()| frequent(&mut random, change));
        match random.u8(..6) {
            0 => exception["lasting"] = json!("7m"),
            1 => exception = json!({"cron": "0 20 * * 3", "lasting": pick(&mut random, &["1d", "30h"])}),
            2 => exception = json!("DTSTART;VALUE=DATE:19600101\nRRULE:FREQ=WEEKLY"),
            3 => exception = json!(pick(&mut random, &["* * * * 1-5", "* * 3-19 * *"])),
            _ => {}
        }
        let document = json!({"union": [one, other], "except": [exception], "timezone": zone.to_string()});
        let schedule = within(1 << 30, &document);
        let [start, end] = [-10, 15].map(|days| at(change + days * DAY + random.i64(0..24 * HOUR)));
        let listed = schedule.epochs(start, end).unwrap().len() as u64;
        assert_eq!(schedule.count(start, end).unwrap(), listed, "{document} from {start} to {end}");
    }
}
