//! Calendars whose dates come from the host's own code.

use std::any::Any;
use std::sync::Arc;

use chrono::{Datelike, NaiveDate};

use super::cache::Cached;
use super::dates::{Dates, Year, YearSource};
use crate::error::{Result, error};
use crate::points::Budget;
use crate::time::YearSet;

/// A source of dates written in code, such as a holiday library. See [`Calendar::from_code`](crate::Calendar::from_code).
///
/// Any `Fn(i32) -> Vec<NaiveDate>` is one.
pub trait CodeCalendar: Any + Send + Sync {
    /// The dates in `year`; dates of other years are ignored. The answer is cached, and an error is not.
    /// It may query other calendars.
    ///
    /// # Errors
    /// The query fails with `CalendarFailed`, and this error as its source.
    fn dates(
        &self,
        year: i32,
    ) -> std::result::Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>>;

    /// Code calendars are equal if this is. By default that is only a calendar and its clones.
    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl<F: Fn(i32) -> Vec<NaiveDate> + Send + Sync + 'static> CodeCalendar for F {
    fn dates(
        &self,
        year: i32,
    ) -> std::result::Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        Ok(self(year))
    }
}

/// A holiday library takes about a millisecond a year, so the default budget allows a thousand calls.
const STEPS_PER_CALL: u64 = 10_000;

impl Dates {
    pub(super) fn from_code(code: Arc<dyn CodeCalendar>) -> Self {
        Self::new(Cached::costly(Arc::new(Code(code))), Self::ALL_TIME)
    }
}

struct Code(Arc<dyn CodeCalendar>);

impl YearSource for Code {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        budget.spend(STEPS_PER_CALL)?;
        let listed = self.0.dates(year.number).map_err(|cause| {
            error!(CalendarFailed, "a code calendar failed for the year {}: {cause}", year.number)
                .caused_by(cause)
        })?;
        let mut dates = YearSet::EMPTY;
        listed
            .iter()
            .filter(|date| date.year() == year.number)
            .for_each(|date| dates.insert(date.ordinal0() as i32));
        Ok(dates)
    }
}
