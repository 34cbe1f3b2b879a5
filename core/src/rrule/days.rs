//! The dates that a rule's day parts select, whatever its frequency.

use super::periods::{Period, week_of};
use super::rule::{Frequency, Rule, Skip, index_of};
use crate::points::Days;
use crate::time::civil::{Day, Month, new_year, nth_weekday, weekday};

/// RFC 5545 has some parts expand and others limit, but both come to this: a date must satisfy every part.
pub(super) struct DayParts {
    months: u64,
    month_days: Vec<i32>,
    year_days: Vec<i32>,
    weeks: Vec<i32>,
    week_start: u32,
    weekdays: u8,
    nth_weekdays: Vec<(i32, u32)>,
    /// Numbered weekdays count within the year only in a yearly rule with no BYMONTH (errata 1913 and 3779).
    nth_in_year: bool,
}

impl DayParts {
    /// Parts that the rule leaves out come from `start`.
    pub(super) fn new(rule: &Rule, start: Day) -> Self {
        let mut parts = Self {
            months: if rule.months == 0 { u64::MAX } else { rule.months },
            month_days: rule.month_days.clone(),
            year_days: rule.year_days.clone(),
            weeks: rule.weeks.clone(),
            week_start: rule.week_start,
            weekdays: if rule.has_weekdays() { rule.weekdays } else { 0x7f },
            nth_weekdays: rule.nth_weekdays.clone(),
            nth_in_year: rule.frequency == Frequency::Yearly && rule.months == 0,
        };
        if rule.takes_day_from_start() {
            let month = Month::of(start);
            if rule.frequency == Frequency::Weekly || !rule.weeks.is_empty() {
                parts.weekdays = 1 << weekday(start);
            } else {
                parts.month_days = vec![start - month.first + 1];
                if parts.nth_in_year {
                    parts.months = 1 << month.number;
                }
            }
        }
        parts
    }

    /// The days that SKIP puts in place of those `month` lacks. They may lie just outside it.
    pub(super) fn substitutes(&self, month: Month, skip: Skip) -> impl Iterator<Item = Day> {
        let selected = skip != Skip::Omit && self.months >> month.number & 1 == 1;
        let missing =
            self.month_days.iter().filter(move |day| selected && index_of(**day, month.length).is_none());
        missing
            .map(move |day| if *day > 0 { month.end() } else { month.first } - i32::from(skip == Skip::Backward))
            .filter(|day| self.other_parts(Month::of(*day)) & Month::of(*day).only(*day) != 0)
    }

    /// What BYDAY, BYYEARDAY and BYWEEKNO select.
    fn other_parts(&self, month: Month) -> u32 {
        let mut days = month.weekdays(self.weekdays);
        if self.nth_weekdays.is_empty() && self.year_days.is_empty() && self.weeks.is_empty() {
            return days;
        }
        let year = (new_year(month.year), new_year(month.year + 1));
        let (first, end) = if self.nth_in_year { year } else { (month.first, month.end()) };
        for (nth, weekday) in &self.nth_weekdays {
            days |= month.only(nth_weekday(first, end, *weekday, *nth));
        }
        days &= numbered_days(&self.year_days, year, month);
        if !self.weeks.is_empty() {
            days &= self.numbered_weeks(month);
        }
        days
    }

    fn numbered_weeks(&self, month: Month) -> u32 {
        let years = Period::WeekYear(self.week_start);
        let selected = |week: &Day| {
            let year = years.index_of(*week);
            let (first, end) = (years.first_day(year), years.first_day(year + 1));
            self.weeks.contains(&((week - first) / 7 + 1)) || self.weeks.contains(&((week - end) / 7))
        };
        let weeks = (week_of(month.first, self.week_start)..month.end()).step_by(7);
        weeks.filter(selected).fold(0, |days, week| days | month.days_between(week, week + 7))
    }
}

/// The days of `month` that ordinals name within a span; all of them if there are no ordinals.
fn numbered_days(ordinals: &[i32], (first, end): (Day, Day), month: Month) -> u32 {
    if ordinals.is_empty() {
        return u32::MAX;
    }
    let indices = ordinals.iter().filter_map(|ordinal| index_of(*ordinal, (end - first) as u32));
    indices.fold(0, |days, index| days | month.only(first + index as i32))
}

impl Days for DayParts {
    fn in_month(&self, month: Month) -> u32 {
        if self.months >> month.number & 1 == 0 {
            return 0;
        }
        match numbered_days(&self.month_days, (month.first, month.end()), month) {
            0 => 0,
            days => days & self.other_parts(month),
        }
    }

    fn weekly(&self) -> Option<u8> {
        let has_numbers =
            self.month_days.len() + self.year_days.len() + self.nth_weekdays.len() + self.weeks.len() > 0;
        (self.months == u64::MAX && !has_numbers).then_some(self.weekdays)
    }

    fn cost(&self) -> u64 {
        1 + (self.month_days.len() + self.year_days.len() + self.nth_weekdays.len() + self.weeks.len()) as u64
            / 16
    }
}
