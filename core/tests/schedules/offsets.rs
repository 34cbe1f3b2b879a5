//! Random schedules with an `offset`, against adding it to each run.

use fastrand::Rng;
use kalends::chrono::{DateTime, Days, Months};
use kalends::{Schedule, Time, Zone};
use serde_json::json;

use crate::laws;
use crate::random::{pick, transition};
use crate::support::{DAY, HOUR, MINUTE, at, schedule, time, wall};

fn shifted(zone: Zone, run: i64, sign: i64, (months, days, minutes): (u32, u64, i64)) -> i64 {
    let wall = DateTime::from_timestamp_millis(wall(zone, run)).unwrap().naive_utc();
    let moved = match sign {
        1 => wall + Months::new(months) + Days::new(days),
        _ => wall - Months::new(months) - Days::new(days),
    };
    let run = if moved == wall { run } else { Time::from(moved).epoch_millis(&zone).unwrap() };
    run + sign * minutes * MINUTE
}

#[test]
fn every_query_agrees_with_shifting_each_run() {
    let mut random = Rng::with_seed(15);
    for _ in 0..200 {
        let (zone, change) = transition(&mut random);
        let source =
            pick(&mut random, &["*/30 0-3,23 * * *", "30 2 * * *", "173m", "0 9 28-31 * *", "0 0 * * 1"]);
        let plain = Schedule::builder(source).timezone(zone).build().unwrap();
        let sign = pick(&mut random, &[1, -1]);
        let size =
            pick(&mut random, &[(0, 0, 10), (0, 0, 1_500), (0, 1, 0), (0, 7, 90), (1, 0, 0), (1, 2, 30)]);
        let offset = format!("{}{}mo {}d {}m", if sign < 0 { "-" } else { "" }, size.0, size.1, size.2);
        let moved = schedule(json!({"union": [plain], "timezone": zone.to_string(), "offset": offset}));

        let (from, to) = (change.max(0) - 45 * DAY - HOUR, change.max(0) + 45 * DAY);
        let runs = plain.epochs(at(from - 40 * DAY), at(to + 40 * DAY)).unwrap();
        let mut expected: Vec<i64> = runs.iter().map(|run| shifted(zone, *run, sign, size)).collect();
        expected.retain(|run| (from..to).contains(run));
        expected.sort_unstable();
        expected.dedup();
        laws::agree(&laws::round_trip(&moved), from, to, &expected);
    }
}

#[test]
fn an_offset_of_thousands_of_years_runs_off_the_end_of_time() {
    for (offset, first) in [("9998y", "9999-01-01T09:00:00Z"), ("-9998y", "0001-01-01T09:00:00Z")] {
        let far = schedule(json!({"cron": "0 9 1 1 *", "offset": offset}));
        let runs = far.take_epochs(3, time("0001-01-01")).unwrap();
        assert_eq!(Vec::from_iter(runs.iter().map(|run| at(*run).to_string())), [first]);
        assert!(!far.explain(time("2027-01-02")).unwrap().matches);
    }
}
