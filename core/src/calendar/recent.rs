//! The months that a schedule last looked at, which can be read without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::dates::{Dates, Year};
use crate::error::Result;
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month};

pub(super) struct RecentMonths {
    dates: Dates,
    /// For each month of the year, a year's number above the mask of that month's dates.
    masks: [AtomicU64; 12],
}

impl RecentMonths {
    pub(super) fn new(dates: Dates) -> Self {
        Self { dates, masks: Default::default() }
    }

    /// Whether the days from `first` to `last` lie in one month, and are all dates of the calendar.
    #[inline]
    pub(super) fn has_all(&self, first: Day, last: Day, budget: &mut Budget) -> Result<bool> {
        let month = Month::of(first);
        if last >= month.end() || !(FIRST_DAY..END_DAY).contains(&first) {
            return Ok(false);
        }
        let entry = self.masks[month.number as usize - 1].load(Relaxed);
        let mask = if (entry >> 32) as i32 == month.year { entry as u32 } else { self.fill(month, budget)? };
        Ok(!mask >> (first - month.first) << (31 - (last - first)) == 0)
    }

    #[cold]
    fn fill(&self, month: Month, budget: &mut Budget) -> Result<u32> {
        let year = Year::of(month.first);
        let mask = self.dates.year(year, budget)?.window(month.first - year.first) as u32;
        self.masks[month.number as usize - 1].store((month.year as u64) << 32 | u64::from(mask), Relaxed);
        Ok(mask)
    }
}
