//! Kalends against the `cron` and `rrule` crates, as ratios from one run.

use std::hint::black_box;
use std::time::{Duration, Instant};

use chrono_tz::Tz;
use kalends::chrono::{DateTime, NaiveDate, TimeZone};
use kalends::{Calendar, Schedule, Value};
use rrule::RRuleSet;

const NEW_YORK: Tz = Tz::America__New_York;
const RULE: &str = "DTSTART;TZID=America/New_York:20000103T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR";

/// Times spread over 2027, so that no branch or cache learns one answer.
fn starts<Z: TimeZone>(zone: Z) -> Vec<DateTime<Z>> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..1_024).map(|_| zone.timestamp_opt(1_798_761_600 + random.i64(0..31_536_000), 0).unwrap()).collect()
}

/// Nanoseconds a call, over one batch. `work` is given the number of the call.
fn batch<T>(work: &mut impl FnMut(usize) -> T) -> f64 {
    let (began, mut calls) = (Instant::now(), 0);
    while began.elapsed() < Duration::from_millis(10) {
        for _ in 0..=calls / 4 {
            black_box(work(black_box(calls % 1_024)));
            calls += 1;
        }
    }
    began.elapsed().as_nanos() as f64 / calls as f64
}

/// Batches alternate, and the best of each counts, so that a busy machine favours neither.
fn compare<A, B>(
    label: &str,
    peer: &str,
    mut ours: impl FnMut(usize) -> A,
    mut theirs: impl FnMut(usize) -> B,
) {
    let rounds = (0..15).map(|_| (batch(&mut ours), batch(&mut theirs)));
    let (ours, theirs) = rounds.reduce(|best, round| (best.0.min(round.0), best.1.min(round.1))).unwrap();
    println!("{label:<52}{ours:>12.0} ns  {peer:<14}{theirs:>12.0} ns{:>10.2}x", theirs / ours);
}

fn cron(name: &str, expression: &str, zone: Tz) {
    let build = || Schedule::builder(expression).timezone(zone.name()).build().unwrap();
    let (ours, theirs, starts) = (build(), expression.parse::<cron::Schedule>().unwrap(), starts(zone));
    assert_eq!(ours.next(starts[0]).unwrap().unwrap(), theirs.after(&starts[0]).next().unwrap());
    compare(
        &format!("{name}: next"),
        "cron",
        |call| ours.next(starts[call]),
        |call| theirs.after(&starts[call]).next(),
    );
    compare(
        &format!("{name}: build + next"),
        "cron",
        |call| build().next(starts[call]),
        |call| expression.parse::<cron::Schedule>().unwrap().after(&starts[call]).next(),
    );
    // The peer ends in 2100, which a sparse schedule reaches first.
    let n = theirs.after(&starts[0]).take(1_000).count();
    compare(
        &format!("{name}: {n} occurrences"),
        "cron",
        |call| ours.take(n, starts[call]),
        |call| theirs.after(&starts[call]).take(n).collect::<Vec<_>>(),
    );
}

fn rule() {
    let starts = starts(rrule::Tz::Tz(NEW_YORK));
    let (ours, theirs) = (|| Schedule::new(RULE).unwrap(), || RULE.parse::<RRuleSet>().unwrap());
    assert_eq!(ours().next(starts[0]).unwrap().unwrap(), theirs().after(starts[0]).all(1).dates[0]);
    let first = NaiveDate::from_ymd_opt(2000, 1, 1).unwrap();
    compare(
        "rule: parse + 1000 occurrences",
        "rrule",
        |_| ours().take(1_000, first),
        |_| theirs().all(1_000),
    );
    compare(
        "rule: parse + next, 27 years on",
        "rrule",
        |call| ours().next(starts[call]),
        |call| theirs().after(starts[call]).all(1),
    );
}

fn holidays() {
    let holidays = Calendar::from_code(|year| {
        (1..=12).map(|month| NaiveDate::from_ymd_opt(year, month, 2 * month).unwrap()).collect()
    });
    let bare = Schedule::builder("0 9 * * 1-5").timezone(NEW_YORK.name()).build().unwrap();
    let starts = starts(NEW_YORK);
    for (key, value) in [
        ("calendar", Calendar::new("all").unwrap().difference(&holidays).unwrap().into()),
        ("reschedule", Value::map([("skip", holidays.clone().into()), ("by", "following".into())])),
    ] {
        let shaped = Schedule::builder(bare.clone()).key(key, value).build().unwrap();
        let label = format!("weekdays with holidays under `{key}`: next");
        compare(&label, "bare schedule", |call| shaped.next(starts[call]), |call| bare.next(starts[call]));
    }
}

fn main() {
    println!("Rust: Kalends, the peer, and the peer's time over ours");
    cron("weekdays, New York", "0 0 9 * * MON-FRI", NEW_YORK);
    cron("weekdays, UTC", "0 0 9 * * MON-FRI", Tz::UTC);
    cron("every 5 minutes, New York", "0 */5 * * * *", NEW_YORK);
    cron("quarterly, New York", "0 0 9 1 1,4,7,10 *", NEW_YORK);
    rule();
    holidays();
}
