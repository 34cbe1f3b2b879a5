//! Rules with BYSETPOS or SKIP, which have to see each period whole.

use super::days::DayParts;
use super::periods::Cadence;
use super::rule::{Skip, index_of};
use crate::points::{Days, Pattern, sorted};
use crate::time::YearSet;
use crate::time::civil::{Day, Month};
use crate::time::clock::{Clock, Times};

pub(super) struct Positioned {
    pub parts: DayParts,
    pub cadence: Cadence,
    pub skip: Skip,
    /// Empty to keep the whole period.
    pub positions: Vec<i32>,
    pub clock: Clock,
}

impl Positioned {
    /// A period's days, numbered from the day before it, where SKIP may put one.
    fn period_days(&self, first: Day, end: Day) -> YearSet {
        let mut days = YearSet::EMPTY;
        let mut month = Month::of(first);
        while month.first < end {
            days.insert_mask(
                month.first - (first - 1),
                self.parts.in_month(month) & month.days_between(first, end),
            );
            self.parts.substitutes(month, self.skip).for_each(|day| days.insert(day - (first - 1)));
            month = month.next();
        }
        days
    }

    /// Visits what the periods around these days select: a day, and the rank of one of its times if
    /// positions choose among them. The same pair may come twice.
    fn picks(&self, first: Day, last: Day, visit: &mut dyn FnMut(Day, u32)) {
        let spill = i32::from(self.skip != Skip::Omit);
        let per_day = self.clock.len();
        for (start, end) in self.cadence.periods(first - spill, last + spill) {
            let days = self.period_days(start, end);
            if self.positions.is_empty() {
                days.iter().for_each(|day| visit(start - 1 + day, 0));
            }
            // The whole period is numbered, also what precedes DTSTART.
            let length = days.len() * per_day;
            for index in self.positions.iter().filter_map(|position| index_of(*position, length)) {
                if let Some(day) = days.nth(index / per_day) {
                    visit(start - 1 + day, index % per_day);
                }
            }
        }
    }

    fn picked_times(&self, day: Day, visit: &mut dyn FnMut(u32)) {
        self.picks(day, day, &mut |picked, rank| {
            if picked == day {
                visit(self.clock.nth(rank));
            }
        });
    }
}

impl Days for Positioned {
    fn in_month(&self, month: Month) -> u32 {
        let mut days = 0;
        self.picks(month.first, month.end() - 1, &mut |day, _| days |= month.only(day));
        days
    }

    fn cycle_months(&self) -> i32 {
        self.cadence.cycle_months()
    }

    fn cost(&self) -> u64 {
        6 * self.parts.cost() + self.positions.len() as u64
    }
}

impl Pattern for Positioned {
    fn first_time(&self, day: Day, from: u32) -> Option<u32> {
        if self.same_every_day() {
            return self.clock.first(from);
        }
        let mut first = u32::MAX;
        self.picked_times(day, &mut |time| first = if time >= from { first.min(time) } else { first });
        Some(first).filter(|first| *first != u32::MAX)
    }

    fn last_time(&self, day: Day, before: u32) -> Option<u32> {
        if self.same_every_day() {
            return self.clock.last(before);
        }
        let mut last = None;
        self.picked_times(day, &mut |time| last = last.max(Some(time).filter(|time| *time < before)));
        last
    }

    fn count_before(&self, day: Day, before: u32) -> u32 {
        if self.same_every_day() {
            return self.clock.rank(before);
        }
        let mut times = Vec::new();
        self.picked_times(day, &mut |time| times.extend((time < before).then_some(i64::from(time))));
        sorted(times).len() as u32
    }

    fn same_every_day(&self) -> bool {
        self.positions.is_empty() || self.clock.len() == 1
    }
}
