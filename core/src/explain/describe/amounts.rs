//! Lists, numbers, lengths of time and dates.

use super::HourCycle;
use crate::explain::words::{runs, step};
use crate::language::{Meaning, key, mean};
use crate::time::civil::{Day, Month, day_of, start_of};
use crate::time::{DAY, Duration, HOUR, MINUTE, SECOND, write_time_of_day};

/// Indices into [`key::UNITS`], which a rule's frequencies share.
pub(in crate::explain) mod unit {
    pub const SECOND: usize = 0;
    pub const MINUTE: usize = 1;
    pub const HOUR: usize = 2;
    pub const DAY: usize = 3;
    pub const WEEK: usize = 4;
    pub const MONTH: usize = 5;
    pub const YEAR: usize = 6;
    pub const MILLISECOND: usize = 7;
    pub const QUARTER: usize = 8;
}

/// Says one value.
pub(super) type Namer<'a> = &'a dyn Fn(i64) -> Meaning;

pub(super) fn unit_name(unit: usize) -> Meaning {
    key::UNITS[unit].into()
}

/// January is 1.
pub(in crate::explain) fn month_name(month: i64) -> Meaning {
    key::MONTHS[month as usize - 1].into()
}

/// Monday is 0.
pub(super) fn weekday_name(day: i64) -> Meaning {
    key::WEEKDAYS[day as usize % 7].into()
}

/// Each value, in a list.
pub(in crate::explain) fn names(values: &[i64], name: Namer) -> Meaning {
    key::AND.each(values.len(), &|index| name(values[index]))
}

/// The first few of `count` things, and how many more there are.
pub(super) fn some_of(count: usize, name: &dyn Fn(usize) -> Meaning) -> Meaning {
    let is_cut = count > 5;
    key::AND.each(if is_cut { 4 } else { count }, &|index| match index {
        3 if is_cut => mean!(key::MORE, count - 3),
        _ => name(index),
    })
}

/// Values as a list, with runs and long progressions cut short.
pub(super) fn series(values: &[i64], name: Namer) -> Meaning {
    if let ([first, second, third, .., last], Some(2..), 10..) = (values, step(values), values.len()) {
        return mean!(key::AND_SO_ON, name(*first), name(*second), name(*third), name(*last));
    }
    let mut items = Vec::new();
    for run in runs(values) {
        match run {
            [first, _, _, .., last] => items.push(mean!(key::THROUGH, name(*first), name(*last))),
            _ => run.iter().for_each(|value| items.push(name(*value))),
        }
    }
    key::AND.join(items)
}

/// Positions, which count from the end if they are negative. Small ones are in words.
pub(super) fn ranks(positions: &[i64]) -> Meaning {
    let style = if positions.iter().all(|nth| nth.abs() <= 5) { key::RANK } else { key::ORDINAL };
    series(positions, &|nth| match nth {
        -1 => key::LAST.into(),
        ..0 => mean!(key::FROM_END, mean!(style, -nth)),
        _ => mean!(style, nth),
    })
}

/// `1 hour` or `3 days`.
pub(in crate::explain) fn amount(count: i64, unit: usize) -> Meaning {
    mean!(key::AMOUNT, count, unit_name(unit))
}

/// `every hour` or `every 3 days`.
pub(in crate::explain) fn every(count: i64, unit: usize) -> Meaning {
    mean!(key::EVERY, count, unit_name(unit))
}

/// A duration's parts, each as a count and a unit.
pub(super) fn parts(duration: Duration) -> Vec<(i64, usize)> {
    let (months, days, millis) = (duration.months(), duration.days(), duration.millis());
    let mut parts = vec![
        if months % 12 == 0 { (months / 12, unit::YEAR) } else { (months, unit::MONTH) },
        if days % 7 == 0 { (days / 7, unit::WEEK) } else { (days, unit::DAY) },
    ];
    let mut rest = millis;
    for (size, unit) in
        [(HOUR, unit::HOUR), (MINUTE, unit::MINUTE), (SECOND, unit::SECOND), (1, unit::MILLISECOND)]
    {
        // People say 90 minutes, not 1 hour and 30 minutes.
        if rest % size == 0 || rest >= 2 * size || rest < millis {
            parts.push((rest / size, unit));
            rest %= size;
        }
    }
    parts.retain(|(count, _)| *count > 0);
    parts
}

pub(super) fn length(duration: Duration) -> Meaning {
    let parts = parts(duration);
    key::LENGTHS.each(parts.len(), &|index| amount(parts[index].0, parts[index].1))
}

pub(super) fn date(wall: i64) -> Meaning {
    date_unless_in(wall, None)
}

/// A date, without its year if that is the one already known.
pub(super) fn date_unless_in(wall: i64, known_year: Option<i32>) -> Meaning {
    let (day, month) = (day_of(wall), Month::of(day_of(wall)));
    let year = (known_year != Some(month.year)).then(|| Meaning::from(i64::from(month.year)));
    mean!(key::DATE, i64::from(day - month.first + 1), month_name(month.number.into()), year)
}

/// A date, or an inclusive range of them, as days on which something happens.
pub(super) fn days((first, last): (Day, Day)) -> Meaning {
    let day = |day| date(start_of(day));
    if first == last {
        mean!(key::ONE_DATE, day(first))
    } else {
        mean!(key::DATE_RANGE, day(first), day(last))
    }
}

impl HourCycle {
    pub(super) fn time(self, wall: i64) -> Meaning {
        let hour = wall.rem_euclid(DAY) / HOUR;
        let (clock, hour) = match self {
            Self::H24 => (key::TIME, hour),
            Self::H12 => (key::TIME_12[usize::from(hour >= 12)], (hour + 11) % 12 + 1),
        };
        mean!(clock, hour, write_time_of_day(wall)[2..].to_owned())
    }

    pub(super) fn moment(self, wall: i64, is_date: bool) -> Meaning {
        if is_date { date(wall) } else { mean!(key::DATE_AT, date(wall), self.time(wall)) }
    }
}
