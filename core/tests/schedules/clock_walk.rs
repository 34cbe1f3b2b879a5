//! Cron and the DST policies, against a walk that reads the clock every minute.

use std::collections::BTreeSet;

use fastrand::Rng;
use kalends::Zone;
use kalends::chrono::{DateTime, Datelike, Timelike};
use serde_json::json;

use crate::laws;
use crate::random::{cron_field, pick, transition};
use crate::support::{DAY, HOUR, MINUTE, schedule, wall};

pub const GAPS: [&str; 3] = ["skip", "next", "shift"];
pub const FOLDS: [&str; 3] = ["first", "last", "both"];

/// The instants from `from` up to `to`, both whole minutes, of the wall times that `is_due`.
pub fn walk(
    zone: Zone,
    (from, to): (i64, i64),
    (gap, fold): (&str, &str),
    is_due: &dyn Fn(i64) -> bool,
) -> Vec<i64> {
    let mut instants = BTreeSet::new();
    let mut passes = std::collections::BTreeMap::<i64, Vec<i64>>::new();
    let mut last_reading = wall(zone, from - 2 * DAY - MINUTE);
    for now in (from - 2 * DAY..to + 2 * DAY).step_by(MINUTE as usize) {
        let reading = wall(zone, now);
        for skipped in (last_reading + MINUTE..reading).step_by(MINUTE as usize).filter(|wall| is_due(*wall))
        {
            match gap {
                "next" => instants.insert(now),
                "shift" => instants.insert(now + skipped - (last_reading + MINUTE)),
                _ => false,
            };
        }
        if is_due(reading) {
            passes.entry(reading).or_default().push(now);
        }
        last_reading = reading;
    }
    for passes in passes.values() {
        instants.extend(match fold {
            "first" => &passes[..1],
            "last" => &passes[passes.len() - 1..],
            _ => passes,
        });
    }
    instants.range(from..to).copied().collect()
}

#[test]
fn cron_agrees_with_the_walk_around_real_transitions() {
    let mut random = Rng::with_seed(1);
    for _ in 0..400 {
        let (zone, change) = transition(&mut random);
        let [minute, hour, mut day, mut weekday] =
            [(0, 59), (0, 23), (1, 31), (0, 6)].map(|(least, most)| cron_field(&mut random, least, most));
        if random.bool() {
            (day, weekday) = (("*".to_owned(), (1..=31).collect()), ("*".to_owned(), (0..=6).collect()));
        }
        let is_due = |wall: i64| {
            let wall = DateTime::from_timestamp_millis(wall).unwrap();
            let days =
                [day.1.contains(&wall.day()), weekday.1.contains(&wall.weekday().num_days_from_sunday())];
            let needs_both = day.0.starts_with('*') || weekday.0.starts_with('*');
            let is_day = if needs_both { days[0] && days[1] } else { days[0] || days[1] };
            is_day && hour.1.contains(&wall.hour()) && minute.1.contains(&wall.minute())
        };

        let cron = format!("{} {} {} * {}", minute.0, hour.0, day.0, weekday.0);
        let mut document = json!({"cron": cron, "timezone": zone.to_string()});
        let policy = if random.bool() {
            let (gap, fold) = (pick(&mut random, &GAPS), pick(&mut random, &FOLDS));
            document["dst"] = json!({"gap": gap, "fold": fold});
            (gap, fold)
        } else if minute.0.starts_with('*') || hour.0.starts_with('*') {
            ("skip", "both")
        } else if wall(zone, change) - wall(zone, change - 1) > 3 * HOUR + 1 {
            ("skip", "first")
        } else {
            ("next", "first")
        };
        let span =
            (change - pick(&mut random, &[0, 20 * MINUTE, DAY]), change + pick(&mut random, &[HOUR, DAY]));
        laws::agree(&schedule(document), span.0, span.1, &walk(zone, span, policy, &is_due));
    }
}

#[test]
fn sparse_cron_agrees_with_the_walk_when_sought_from_afar() {
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let (zone, change) = transition(&mut random);
        let due = wall(zone, change - 1) + 1 + random.i64(-3..4) * 30 * MINUTE;
        let text = DateTime::from_timestamp_millis(due).unwrap().format("0 %M %H %d %m * *");
        let (gap, fold) = (pick(&mut random, &GAPS), pick(&mut random, &FOLDS));
        let document = json!({"cron": text.to_string(), "timezone": zone.to_string(), "dst": {"gap": gap, "fold": fold}});
        let expected = walk(zone, (change - 2 * DAY, change + 2 * DAY), (gap, fold), &|wall| wall == due);
        laws::agree(&schedule(document), change - 300 * DAY, change + 300 * DAY, &expected);
    }
}

#[test]
fn rules_step_on_the_wall_clock() {
    let mut random = Rng::with_seed(3);
    for _ in 0..150 {
        let (zone, change) = transition(&mut random);
        let start = wall(zone, change - 1) + 1 - random.i64(-60..3_000) * MINUTE;
        let (step, count) = (pick(&mut random, &[7, 15, 45, 60, 90, 1_440]), random.i64(1..400));
        let stamp = |millis| DateTime::from_timestamp_millis(millis).unwrap().format("%Y%m%dT%H%M%S");
        let until = change + random.i64(-120..240) * MINUTE;
        let rule = format!(
            "DTSTART;TZID={zone}:{}\nRRULE:FREQ=MINUTELY;INTERVAL={step};COUNT={count};UNTIL={}Z",
            stamp(start),
            stamp(until)
        );
        let (gap, fold) = (pick(&mut random, &GAPS), pick(&mut random, &FOLDS));
        let is_due = |wall: i64| {
            (start..start + count * step * MINUTE).contains(&wall) && (wall - start) % (step * MINUTE) == 0
        };
        let expected = walk(zone, (change - 3 * DAY, until + MINUTE), (gap, fold), &is_due);
        let document = json!({"rrule": rule, "dst": {"gap": gap, "fold": fold}});
        laws::agree(&schedule(document), change - 3 * DAY, change + 3 * DAY, &expected);
    }
}
