//! Rank and select over some years of a calendar, which make a row of a column a couple of look-ups.

use super::dates::Dates;
use super::moves::By;
use crate::error::Result;
use crate::points::Budget;
use crate::time::civil::Day;

/// Each method takes any number as a day, and gives `None` where the answer lies outside the table.
#[derive(Default)]
pub(crate) struct Ranks {
    first: i64,
    /// For each day, twice the number of dates before it, plus one if it is a date.
    marks: Vec<u32>,
    dates: Vec<Day>,
}

impl Ranks {
    /// For a half-open span of days, none of them unknown.
    pub(crate) fn new(calendar: &Dates, from: Day, to: Day, budget: &mut Budget) -> Result<Self> {
        let dates = calendar.list(from, to, budget)?;
        let mut before = 0;
        let mark = |day: Day| {
            let is_date = dates.get(before) == Some(&day);
            before += usize::from(is_date);
            2 * before as u32 - u32::from(is_date)
        };
        Ok(Self { first: from.into(), marks: (from..to).map(mark).collect(), dates })
    }

    #[inline]
    fn mark(&self, day: i64) -> Option<i64> {
        self.marks.get(usize::try_from(day.wrapping_sub(self.first)).ok()?).map(|mark| i64::from(*mark))
    }

    #[inline]
    pub(crate) fn contains(&self, day: i64) -> Option<bool> {
        Some(self.mark(day)? & 1 == 1)
    }

    #[inline]
    pub(crate) fn distance(&self, from: i64, to: i64) -> Option<i64> {
        Some((self.mark(to)? >> 1) - (self.mark(from)? >> 1))
    }

    /// As [`Dates::step`].
    #[inline]
    pub(crate) fn step(&self, day: i64, nth: i64) -> Option<i64> {
        let mark = self.mark(day)?;
        // From a day that is not a date, the next date is already one step on.
        let index = (mark >> 1).wrapping_add(nth - (i64::from(nth > 0) & !mark));
        self.dates.get(usize::try_from(index).ok()?).map(|date| i64::from(*date))
    }

    /// As [`By::roll`].
    #[inline]
    pub(crate) fn roll(&self, day: i64, by: By) -> Option<i64> {
        if self.contains(day)? {
            return Some(day);
        }
        let (next, previous) = (|| self.step(day, 1), || self.step(day, -1));
        match by {
            By::Following => next(),
            By::Preceding => previous(),
            By::Days(_) => None,
            _ => by.choose(day as Day, Some(previous()? as Day), Some(next()? as Day)).map(i64::from),
        }
    }
}
