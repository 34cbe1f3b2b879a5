//! The `cron` and `rrule` crates as oracles, and the conversions from their values.

use chrono_tz::Tz;
use fastrand::Rng;
use kalends::chrono::{DateTime, TimeZone};
use kalends::{Schedule, Zone};
use rrule::RRuleSet;

use crate::laws;
use crate::random::{cron_field, pick, rule};
use crate::support::{DAY, millis, runs};

fn epochs<Z: TimeZone>(times: impl Iterator<Item = DateTime<Z>>) -> Vec<i64> {
    times.map(|time| time.timestamp_millis()).collect()
}

#[test]
fn cron_agrees_with_the_cron_crate() {
    let mut random = Rng::with_seed(6);
    for _ in 0..400 {
        let ranges = [(0, 59), (0, 59), (0, 23), (1, 31), (1, 12), (1, 7)];
        let fields = ranges.map(|(least, most)| cron_field(&mut random, least, most).0);
        let theirs: cron::Schedule = fields.join(" ").parse().unwrap();
        // That crate gives the passes of a fold out of order, so these zones have none.
        let zone = pick(&mut random, &[Tz::UTC, Tz::Asia__Kathmandu, Tz::Pacific__Honolulu]);
        let after = millis("2001-01-01") + random.i64(0..9_000 * DAY / 1_000) * 1_000;
        let expected = epochs(theirs.after(&zone.timestamp_millis_opt(after).unwrap()).take(40));
        let Some(last) = expected.last() else { continue };

        let converted = Schedule::builder(&theirs).timezone(Zone::try_from(zone).unwrap()).build().unwrap();
        laws::agree(&converted, after + 1, last + 1, &expected);
        if fields[5] == "*" {
            let read = Schedule::builder(fields.join(" ")).timezone(zone.name()).build().unwrap();
            laws::agree(&read, after + 1, last + 1, &expected);
        }
    }
}

#[test]
fn rules_agree_with_the_rrule_crate() {
    let mut random = Rng::with_seed(7);
    let mut compared = 0;
    for _ in 0..400 {
        let rule = rule(&mut random);
        // That crate loses the interval's phase where it skips hours or minutes.
        if (rule.contains("SECONDLY") || rule.contains("MINUTELY")) && rule.contains(";BY") {
            continue;
        }
        // It also gives duplicates in a gap, where a fine rule is sure to land.
        let is_fine = rule.contains("HOURLY") || rule.contains("MINUTELY") || rule.contains("SECONDLY");
        let zone = if is_fine {
            "Asia/Tokyo"
        } else {
            pick(&mut random, &["UTC", "America/New_York", "Europe/Berlin"])
        };
        let start = DateTime::from_timestamp(
            random.i64(0..20) * 31_556_952 + 950_000_000 + random.i64(0..25_000_000),
            0,
        );
        let start = start.unwrap();
        let text = format!(
            "DTSTART;TZID={zone}:{}\nRRULE:{rule};COUNT={}",
            start.format("%Y%m%dT%H%M%S"),
            random.u8(1..30)
        );
        let theirs: RRuleSet = text.parse().unwrap();
        // Its zone data has no DST past 2099.
        let (from, to) = (millis("2000-01-01"), millis("2099-01-01"));
        let expected = epochs(theirs.into_iter().take_while(|time| time.timestamp_millis() < to));
        laws::agree(&Schedule::new(text).unwrap(), from, to, &expected);
        laws::agree(&Schedule::try_from(&theirs).unwrap(), from, to, &expected);
        compared += expected.len();
    }
    assert!(compared > 3_000);
}

#[test]
fn a_converted_set_keeps_its_dates_and_negative_month_days() {
    let set: RRuleSet = "DTSTART;TZID=Europe/Berlin:20270101T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=-1;UNTIL=20270331T070000Z\n\
        RDATE:20270105T120000Z\nEXDATE;TZID=Europe/Berlin:20270228T090000"
        .parse()
        .unwrap();
    assert_eq!(
        runs(&Schedule::try_from(&set).unwrap(), 9, "2027-01-01"),
        ["2027-01-05T13:00:00+01:00", "2027-01-31T09:00:00+01:00", "2027-03-31T09:00:00+02:00"]
    );
}
