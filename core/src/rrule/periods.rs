//! The days, weeks, months or years that a rule steps through, and which of them INTERVAL keeps.

use super::rule::{Frequency, Rule};
use crate::points::align_up;
use crate::time::civil::{CYCLE_DAYS, CYCLE_MONTHS, Day, Month, new_year, weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Period {
    Day,
    /// With the weekday that it starts on.
    Week(u32),
    Month,
    Year,
    /// A year of whole weeks that start on this weekday; week 1 is the first with four days in January.
    WeekYear(u32),
}

impl Period {
    /// The number of the period that holds `day`.
    pub(super) fn index_of(self, day: Day) -> i32 {
        match self {
            Self::Day => day,
            Self::Week(start) => (day - week_of(0, start)).div_euclid(7),
            Self::Month => Month::of(day).index(),
            Self::Year => Month::of(day).year,
            Self::WeekYear(start) => Month::of(week_of(day, start) + 3).year,
        }
    }

    pub(super) fn first_day(self, index: i32) -> Day {
        match self {
            Self::Day => index,
            Self::Week(start) => week_of(0, start) + 7 * index,
            Self::Month => Month::from_index(index).first,
            Self::Year => new_year(index),
            Self::WeekYear(start) => week_of(new_year(index) + 3, start),
        }
    }

    fn per_cycle(self) -> i64 {
        match self {
            Self::Day => CYCLE_DAYS.into(),
            Self::Week(_) => (CYCLE_DAYS / 7).into(),
            Self::Month => CYCLE_MONTHS.into(),
            Self::Year | Self::WeekYear(_) => 400,
        }
    }
}

/// The first day of the week that holds `day`.
pub(super) fn week_of(day: Day, week_start: u32) -> Day {
    day - ((weekday(day) + 7 - week_start) % 7) as i32
}

/// Every `interval`th period from the one that holds DTSTART.
pub(super) struct Cadence {
    period: Period,
    anchor: i32,
    interval: i64,
}

impl Cadence {
    pub(super) fn new(rule: &Rule, start: Day) -> Self {
        let period = match rule.frequency {
            Frequency::Yearly if !rule.weeks.is_empty() => Period::WeekYear(rule.week_start),
            Frequency::Yearly => Period::Year,
            Frequency::Monthly => Period::Month,
            Frequency::Weekly => Period::Week(rule.week_start),
            _ => Period::Day,
        };
        Self { period, anchor: period.index_of(start), interval: rule.interval }
    }

    /// The kept periods that touch the days from `first` to `last`, each as its first day and the day after it.
    pub(super) fn periods(&self, first: Day, last: Day) -> impl Iterator<Item = (Day, Day)> {
        let from =
            align_up(self.period.index_of(first).max(self.anchor).into(), self.anchor.into(), self.interval);
        let indices = (from..i64::from(self.period.index_of(last)) + 1).step_by(self.interval as usize);
        indices.map(|index| (self.period.first_day(index as i32), self.period.first_day(index as i32 + 1)))
    }

    pub(super) fn in_month(&self, month: Month) -> u32 {
        self.periods(month.first, month.end() - 1)
            .fold(0, |days, (first, end)| days | month.days_between(first, end))
    }

    pub(super) fn cycle_months(&self) -> i32 {
        cycle_months(self.interval, self.period.per_cycle())
    }
}

/// The months until a step of `interval` units and the calendar, with `per_cycle` of those units, both repeat.
pub(super) fn cycle_months(interval: i64, per_cycle: i64) -> i32 {
    (interval / gcd(interval, per_cycle) * i64::from(CYCLE_MONTHS)).try_into().unwrap_or(i32::MAX)
}

pub(super) fn gcd(one: i64, other: i64) -> i64 {
    if other == 0 { one } else { gcd(other, one % other) }
}
