//! Lists, lengths of time and dates in words.

use super::HourCycle;
use super::english::*;
use crate::explain::words::{Namer, Words, each, join, number, ranges, say, step, time_of_day};
use crate::time::civil::{Day, Month, day_of, start_of};
use crate::time::{DAY, Duration, HOUR, MINUTE, SECOND};

/// Indices into [`UNITS`], which a rule's frequencies share.
pub(super) mod unit {
    pub const SECOND: usize = 0;
    pub const MINUTE: usize = 1;
    pub const HOUR: usize = 2;
    pub const DAY: usize = 3;
    pub const WEEK: usize = 4;
    pub const MONTH: usize = 5;
    pub const YEAR: usize = 6;
    pub const MILLISECOND: usize = 7;
}

pub(super) fn list(items: &[Words]) -> Words {
    join(items, COMMA, AND)
}

/// The first few of `count` things, and how many more there are.
pub(super) fn some_of(count: usize, name: &dyn Fn(usize) -> Words) -> Words {
    let shown = if count > 5 { 3 } else { count };
    let mut items = each(shown, name);
    if shown < count {
        items.push(say!(MORE, number((count - shown) as i64)));
    }
    list(&items)
}

/// Values as a list, with runs and long progressions cut short.
pub(super) fn series(values: &[i64], name: Namer) -> Words {
    match (values, step(values)) {
        ([first, second, third, .., last], Some(2..)) if values.len() > 9 => {
            say!(AND_SO_ON, name(*first), name(*second), name(*third), name(*last))
        }
        _ => list(&ranges(values, 4, THROUGH, name)),
    }
}

pub(super) fn unit_name(count: i64, unit: usize) -> Words {
    say!(if count == 1 { "{0}" } else { PLURAL }, UNITS[unit])
}

/// `1 hour` or `3 days`.
pub(super) fn amount(count: i64, unit: usize) -> Words {
    say!(AMOUNT, number(count), unit_name(count, unit))
}

/// `every hour` or `every 3 days`.
pub(super) fn every(count: i64, unit: usize) -> Words {
    say!(EVERY, if count == 1 { unit_name(1, unit) } else { amount(count, unit) })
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

pub(super) fn length(duration: Duration) -> Words {
    let parts = parts(duration);
    list(&each(parts.len(), &|index| amount(parts[index].0, parts[index].1)))
}

pub(super) fn date(wall: i64) -> Words {
    say!(DATE, day_and_month(wall), number(Month::of(day_of(wall)).year.into()))
}

pub(super) fn day_and_month(wall: i64) -> Words {
    let (day, month) = (day_of(wall), Month::of(day_of(wall)));
    say!(DAY_AND_MONTH, number((day - month.first + 1).into()), MONTH_NAMES[month.number as usize - 1])
}

/// A date, or an inclusive range of them.
pub(super) fn days((first, last): (Day, Day)) -> Words {
    let day = |day| date(start_of(day));
    if first == last { day(first) } else { say!(THROUGH, day(first), day(last)) }
}

impl HourCycle {
    pub(super) fn time(self, wall: i64) -> Words {
        let text = time_of_day(wall);
        let hour = wall.rem_euclid(DAY) / HOUR;
        match self {
            Self::H24 => text,
            Self::H12 => {
                say!(HALVES_OF_DAY[usize::from(hour >= 12)], number((hour + 11) % 12 + 1) + &text[2..])
            }
        }
    }

    pub(super) fn moment(self, wall: i64, is_date: bool) -> Words {
        if is_date { date(wall) } else { say!(DATE_AT, date(wall), self.time(wall)) }
    }
}
