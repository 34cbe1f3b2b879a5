//! Random nested calendars, against a plain set of dates.

use std::collections::BTreeSet;

use fastrand::Rng;
use kalends::chrono::{Datelike, NaiveDate};
use serde_json::{Value as Json, json};

use crate::random::pick;
use crate::support::{calendar, value};

/// Days since 1970.
pub type Days = BTreeSet<i32>;

pub fn date(day: i32) -> NaiveDate {
    NaiveDate::from_epoch_days(day).unwrap()
}

/// Makes calendars whose dates lie near `around`. They are finite, so that a set can hold them.
pub struct Maker<'a> {
    pub random: &'a mut Rng,
    pub around: i32,
}

impl Maker<'_> {
    fn day(&mut self) -> i32 {
        self.around + self.random.i32(-70..70)
    }

    pub fn calendar(&mut self, depth: u32) -> (Json, Days) {
        let (mut document, mut days) = if depth == 0 { self.leaf() } else { self.derived(depth - 1) };
        if self.random.u8(..6) == 0 && document.get("start").is_none() {
            let start = self.day();
            let end = start + self.random.i32(0..90);
            (document["start"], document["end"]) =
                (json!(date(start).to_string()), json!(date(end).to_string()));
            days.retain(|day| (start..=end).contains(day));
        }
        (document, days)
    }

    fn leaf(&mut self) -> (Json, Days) {
        if self.random.bool() {
            let weekdays: Vec<_> = (0..self.random.u8(1..6)).map(|_| date(self.day()).weekday()).collect();
            let (start, end) = (self.around - 400, self.around + 400);
            let names: Vec<String> = weekdays.iter().map(ToString::to_string).collect();
            let document =
                json!({"weekdays": names, "start": date(start).to_string(), "end": date(end).to_string()});
            return (
                document,
                (start..=end).filter(|day| weekdays.contains(&date(*day).weekday())).collect(),
            );
        }
        let (mut written, mut days) = (Vec::new(), Days::new());
        for _ in 0..self.random.u8(..12) {
            let first = self.day();
            let last = first + pick(self.random, &[0, 0, 0, 0, 1, 1, 2, 3, 9, 40]);
            written.push(format!("{}/{}", date(first), date(last)));
            days.extend(first..=last);
        }
        (json!({"dates": written}), days)
    }

    fn derived(&mut self, depth: u32) -> (Json, Days) {
        let other_depth = self.random.u32(..=depth);
        let ((source, days), (other, others)) = (self.calendar(depth), self.calendar(other_depth));
        match self.random.u8(..10) {
            0 => (json!({"union": [source, other]}), &days | &others),
            1 => (json!({"intersection": [source, other]}), &days & &others),
            2 => (json!({"difference": [source, other]}), &days - &others),
            3 => (json!({"xor": [source, other]}), &days ^ &others),
            4 | 5 => {
                let nth = self.random.i32(-4..5);
                let moved = days.iter().filter_map(|day| add(&others, *day, nth)).collect();
                (json!({"source": source, "offset": nth, "along": other}), moved)
            }
            6 => {
                let (nth, per) = (
                    pick(self.random, &[1, 2, 5, -1, -3]),
                    pick(self.random, &["week", "month", "quarter", "year"]),
                );
                (json!({"source": source, "nth": nth, "per": per}), nth_per(&days, nth, per))
            }
            7 => {
                let positions = [(); 2].map(|()| pick(self.random, &[1, 2, 9, -1, -2]));
                let nths = positions.iter().flat_map(|nth| nth_from_starts(&days, *nth, &others)).collect();
                (json!({"source": source, "nth": positions, "per": {"starts": other}}), nths)
            }
            _ => {
                let by = self.way_to_move();
                let moved = days.iter().map(|day| landing(*day, &others, &by)).collect();
                (json!({"source": source, "reschedule": {"skip": other, "by": by}}), moved)
            }
        }
    }

    pub fn way_to_move(&mut self) -> Json {
        match self.random.bool() {
            true => json!(pick(self.random, &[1, -1, 2, -3, 7, -7, 30])),
            false => json!(pick(
                self.random,
                &["following", "preceding", "modified-following", "modified-preceding", "nearest"]
            )),
        }
    }
}

fn add(days: &Days, day: i32, nth: i32) -> Option<i32> {
    match nth {
        0 => days.range(day..).next(),
        1.. => days.range(day + 1..).nth(nth as usize - 1),
        _ => days.range(..day).nth_back(-nth as usize - 1),
    }
    .copied()
}

fn nth_per(days: &Days, nth: i32, per: &str) -> Days {
    let period = |day: &i32| match (per, date(*day)) {
        ("week", date) => (date.iso_week().year(), date.iso_week().week()),
        ("month", date) => (date.year(), date.month()),
        ("quarter", date) => (date.year(), date.month0() / 3),
        (_, date) => (date.year(), 0),
    };
    let days = Vec::from_iter(days.iter().copied());
    let periods = days.chunk_by(|one, other| period(one) == period(other));
    let index = |length: usize| if nth > 0 { nth - 1 } else { length as i32 + nth };
    periods.filter_map(|days| days.get(index(days.len()) as usize).copied()).collect()
}

/// The period after the last start has no end to count from.
fn nth_from_starts(days: &Days, nth: i32, starts: &Days) -> Days {
    let in_period = |start: &i32| match (nth, starts.range(start + 1..).next()) {
        (1.., end) => days.range(start..end.unwrap_or(&i32::MAX)).nth(nth as usize - 1),
        (_, end) => days.range(start..end?).nth_back(-nth as usize - 1),
    };
    starts.iter().filter_map(in_period).copied().collect()
}

pub fn landing(day: i32, skip: &Days, by: &Json) -> i32 {
    let roll = |step: i32| (0..).map(|moves| day + moves * step).find(|day| !skip.contains(day)).unwrap();
    let in_month = |other: i32| date(other).with_day(1) == date(day).with_day(1);
    match by.as_str() {
        None => roll(by.as_i64().unwrap() as i32),
        Some("following") => roll(1),
        Some("preceding") => roll(-1),
        Some("modified-following") => roll(if in_month(roll(1)) { 1 } else { -1 }),
        Some("modified-preceding") => roll(if in_month(roll(-1)) { -1 } else { 1 }),
        Some(_) => roll(if roll(1) - day <= day - roll(-1) { 1 } else { -1 }),
    }
}

#[test]
fn every_query_agrees_with_a_set_of_dates() {
    let mut random = Rng::with_seed(4);
    for round in 0..600 {
        // Near a new year, so that moves cross from one year's set into another.
        let around = crate::support::date("2028-01-01").to_epoch_days();
        let (document, days) = Maker { random: &mut random, around }.calendar(round % 4);
        let (clear, calendar) =
            (calendar(json!({"difference": ["all", document]})), calendar(document.clone()));
        let (from, to) = (around - 1_500, around + 1_500);
        let expected: Vec<_> = days.range(from..to).map(|day| date(*day)).collect();
        assert_eq!(calendar.between(date(from), date(to)).unwrap(), expected, "{document}");
        assert_eq!(
            calendar.freeze(date(from), date(to)).unwrap().between(date(from), date(to)).unwrap(),
            expected
        );
        for (far, nth) in [(around - 9_000, 1), (around + 9_000, -1)] {
            assert_eq!(
                calendar.add(date(far), nth.into()).unwrap(),
                add(&days, far, nth).map(date),
                "{document}"
            );
        }
        for _ in 0..10 {
            let (day, nth) = (around + random.i32(-100..100), random.i32(-20..20));
            let by = Maker { random: &mut random, around }.way_to_move();
            assert_eq!(
                clear.roll(date(day), value(&by)).unwrap(),
                Some(date(landing(day, &days, &by))),
                "{by}"
            );
            assert_eq!(
                calendar.distance(date(to), date(day)).unwrap(),
                -(days.range(day..to).count() as i64)
            );
            assert_eq!(calendar.contains(date(day)).unwrap(), days.contains(&day), "{document}");
            assert_eq!(calendar.count(date(day), date(to)).unwrap(), days.range(day..to).count() as u64);
            assert_eq!(
                calendar.add(date(day), nth.into()).unwrap(),
                add(&days, day, nth).map(date),
                "{document}"
            );
        }
    }
}
