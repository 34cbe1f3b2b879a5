//! Seeded makers of expressions and rules, and places where the clocks do something hard.

use fastrand::Rng;
use kalends::{DIALECTS, Schedule, Zone};
use serde_json::json;

use crate::support::{HOUR, MINUTE, at, millis, value};

/// Half-hour, midnight, whole-day and negative changes; each with a year that has them.
const HARD_ZONES: [(&str, i32); 11] = [
    ("Australia/Lord_Howe", 2027),
    ("America/Santiago", 2027),
    ("America/Havana", 2027),
    ("Pacific/Apia", 2011),
    ("Europe/Dublin", 2027),
    ("Africa/Casablanca", 2024),
    ("America/New_York", 2127),
    ("America/Sao_Paulo", 2017),
    ("America/St_Johns", 2006),
    ("Antarctica/Troll", 2027),
    ("Pacific/Kwajalein", 1969),
];

pub fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// A zone, and an instant at which its offset changes.
pub fn transition(random: &mut Rng) -> (Zone, i64) {
    let (name, year) = pick(random, &HARD_ZONES);
    let zone = Zone::named(name).unwrap();
    let [start, end] = [year, year + 1].map(|year| millis(&format!("{year}-01-01")));
    let changes = std::iter::successors(zone.next_transition(start), |last| zone.next_transition(*last));
    (zone, pick(random, &changes.take_while(|change| *change < end).collect::<Vec<_>>()))
}

/// A cron field, and the values that it selects.
pub fn cron_field(random: &mut Rng, least: u32, most: u32) -> (String, Vec<u32>) {
    // Clocks change in the small hours, so low values come more often.
    let mut value = || if random.bool() { random.u32(least..=least + 3) } else { random.u32(least..=most) };
    let (one, other) = (value(), value());
    let (low, high, step) = (one.min(other), one.max(other), random.usize(1..=most as usize / 2));
    match random.u8(..6) {
        0 => ("*".to_owned(), (least..=most).collect()),
        1 => (format!("*/{step}"), (least..=most).step_by(step).collect()),
        2 => (format!("{one}"), vec![one]),
        3 => (format!("{one},{other}"), vec![one, other]),
        4 => (format!("{low}-{high}"), (low..=high).collect()),
        _ => (format!("{low}-{high}/{step}"), (low..=high).step_by(step).collect()),
    }
}

fn numbers(random: &mut Rng, values: &[i32]) -> String {
    (0..random.u8(1..4)).map(|_| pick(random, values).to_string()).collect::<Vec<_>>().join(",")
}

/// A rule without COUNT or UNTIL, from the combinations of parts that every library reads alike.
pub fn rule(random: &mut Rng) -> String {
    const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
    let frequency = pick(random, &["YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY"]);
    let is_long = ["YEARLY", "MONTHLY"].contains(&frequency);
    let is_short = ["HOURLY", "MINUTELY", "SECONDLY"].contains(&frequency);
    let interval = pick(random, if is_short { &[1, 1, 7, 11, 49, 77, 1_001] } else { &[1, 1, 1, 2, 3, 5] });
    let mut rule = format!("FREQ={frequency};INTERVAL={interval};WKST={}", pick(random, &WEEKDAYS));
    let [one, other] = [(); 2].map(|()| pick(random, &WEEKDAYS));
    rule += &match random.u8(..8) {
        0 | 1 => format!(";BYDAY={one},{other}"),
        2 if is_long => format!(";BYDAY={}{one},{}{other}", random.i8(1..5), random.i8(-4..0)),
        3 if frequency != "WEEKLY" && !is_short => {
            format!(";BYMONTHDAY={}", numbers(random, &[1, 13, 28, 30, 31, -1, -2, -31]))
        }
        4 if frequency == "YEARLY" => format!(";BYYEARDAY={}", numbers(random, &[1, 60, 200, 366, -1, -306])),
        5 if frequency == "YEARLY" => format!(";BYWEEKNO={};BYDAY={one}", numbers(random, &[2, 20, 51, -3])),
        6 if !is_short => format!(";BYMONTH={};BYDAY={one}", numbers(random, &[1, 2, 3, 10, 12])),
        _ => String::new(),
    };
    for (part, values) in
        [("BYHOUR", [0, 2, 9, 23]), ("BYMINUTE", [0, 1, 30, 59]), ("BYSECOND", [0, 1, 30, 59])]
    {
        if random.u8(..4) == 0 {
            rule += &format!(";{part}={}", numbers(random, &values));
        }
    }
    if frequency != "WEEKLY" && rule.contains(";BY") && random.u8(..4) == 0 {
        rule += &format!(";BYSETPOS={},{}", pick(random, &[1, -1]), pick(random, &[2, -2, 3]));
    }
    rule
}

/// An expression that most dialects accept as it is, or with `?` in its open day field.
pub fn cron(random: &mut Rng, dialect: &str) -> String {
    let mut field = |least, most, specials: &[&str]| match random.u8(..8) {
        0..3 => "*".to_owned(),
        3 if !specials.is_empty() => pick(random, specials).to_owned(),
        _ => cron_field(random, least, most).0,
    };
    let (second, minute, hour) = (field(0, 59, &[]), field(0, 59, &["50-10/5"]), field(0, 23, &["22-2"]));
    let mut day = field(1, 31, &["L", "L-2", "LW", "1W", "15W", "31W", "8-14", "1,L", "1-31"]);
    let month = field(1, 12, &["NOV-FEB"]);
    let mut weekday = field(1, 6, &["5L", "L5", "2#2", "SUN#5", "FRI-MON", "SUN", "1,5L", "SUN-SAT"]);
    let second = if random.u8(..4) == 0 { &second } else { "0" };
    let year = pick(random, &["*", "*", "*", "2027", "2026-2028", "2027,2029"]);
    if matches!(dialect, "quartz" | "aws") {
        *if random.bool() { &mut day } else { &mut weekday } = "?".to_owned();
    }
    let five = format!("{minute} {hour} {day} {month} {weekday}");
    match dialect {
        "unix" | "quartz" => format!("{second} {five} {year}"),
        "aws" => format!("{five} {year}"),
        "spring" | "node-cron" | "cron-parser" => format!("{second} {five}"),
        "croniter" => format!("{five} {second} {year}"),
        _ => five,
    }
}

/// A schedule from any one source, and a change of clocks in its zone. Some have bounds there.
pub fn schedule(random: &mut Rng) -> (Schedule, i64) {
    const INTERVALS: [&str; 11] = ["20s", "15m", "90m", "1h", "6h", "1d", "3d", "1w", "1mo", "3mo", "1y"];
    const TIMES: [[&str; 2]; 3] = [["02:30", "14:30"], ["00:00", "01:15"], ["01:30:10", "01:30:20"]];
    loop {
        let (zone, change) = transition(random);
        let dialect = pick(random, &DIALECTS);
        let mut document = match random.u8(..10) {
            0..5 => json!({"cron": cron(random, dialect), "dialect": dialect}),
            5..8 => json!({"rrule": rule(random)}),
            8 => json!({"every": pick(random, &INTERVALS)}),
            _ => json!({"times": pick(random, &TIMES)}),
        };
        if random.u8(..4) > 0 {
            document["timezone"] = json!(zone.to_string());
        }
        if random.u8(..6) == 0 {
            document["calendar"] = json!(pick(random, &["weekdays", "weekends"]));
        }
        if random.u8(..4) == 0 {
            document["start"] = json!(at(change - random.i64(0..2_000) * 30 * MINUTE).to_string());
            match random.u8(..3) {
                0 => document["limit"] = json!(random.u8(1..100)),
                1 => document["end"] = json!(at(change + random.i64(1..500) * HOUR).to_string()),
                _ => {}
            }
        }
        if let Ok(schedule) = Schedule::new(value(&document))
            && change > 0
        {
            return (schedule, change);
        }
    }
}
