//! A compiled calendar: something that yields a year of dates at a time, and the searches over it.

use std::sync::Arc;

use super::cache::Cached;
use super::covers::Doubt;
use crate::error::Result;
use crate::points::Budget;
use crate::time::YearSet;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, is_leap, new_year};

/// One year from 1 to 9999.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Year {
    pub number: i32,
    pub first: Day,
    /// The next year's first day.
    pub end: Day,
}

impl Year {
    #[inline]
    pub(super) fn of(day: Day) -> Self {
        let number = Month::of(day).year;
        let first = new_year(number);
        Self { number, first, end: first + 365 + i32::from(is_leap(number)) }
    }

    /// This year's days from `from` up to, not including, `to`.
    #[inline]
    pub(super) fn between(&self, from: Day, to: Day) -> YearSet {
        YearSet::range(from - self.first, to.min(self.end) - self.first)
    }

    pub(super) fn all(&self) -> YearSet {
        self.between(self.first, self.end)
    }
}

/// How far a search has come: the start of a day.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    day: Day,
    /// The days just behind the edge that may be looked at; negative if the search runs backwards.
    reach: i32,
}

impl Edge {
    /// The half-open span that the search has yet to see.
    pub(super) fn beyond(self) -> (Day, Day) {
        if self.reach >= 0 { (self.day, END_DAY) } else { (FIRST_DAY, self.day) }
    }

    /// The half-open span between this edge and the [`earlier`](Self::earlier) one.
    pub(super) fn behind(self) -> (Day, Day) {
        (self.day.min(self.day - self.reach), self.day.max(self.day - self.reach))
    }

    /// The edge for a source whose dates may move across [`behind`](Self::behind).
    pub(super) fn earlier(self) -> Self {
        Self { day: self.day - self.reach, reach: self.reach / 2 + self.reach % 2 }
    }
}

pub(crate) trait YearSource: Send + Sync {
    /// The dates in `year`, numbered from 1 January, with none past its end.
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet>;

    /// True only if there are no dates beyond `edge`. It spares a search the empty years up to 9999, and a
    /// code calendar the calls for them.
    fn ends_by(&self, _edge: Edge, _budget: &mut Budget) -> Result<bool> {
        Ok(false)
    }

    /// Whether the years are cached, or cost less to work out than to look up.
    fn is_quick(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub(crate) struct Dates {
    source: Arc<dyn YearSource>,
    /// A half-open span that holds every date, so that searches can stop early.
    pub(crate) extent: (Day, Day),
    /// Where some days are unknown, the other fields are about the dates that it surely has.
    pub(super) doubt: Option<Arc<Doubt>>,
}

impl Dates {
    pub(super) const ALL_TIME: (Day, Day) = (FIRST_DAY, END_DAY);

    pub(super) fn new(source: impl YearSource + 'static, extent: (Day, Day)) -> Self {
        let extent = (extent.0.max(FIRST_DAY), extent.1.min(END_DAY));
        Self { source: Arc::new(source), extent, doubt: None }
    }

    /// The dates that it is known to have.
    pub(crate) fn surely(&self) -> Self {
        Self { doubt: None, ..self.clone() }
    }

    /// The same source, with this doubt about it.
    pub(super) fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(Arc::new(doubt)), ..self }
    }

    /// Only the dates from `from` up to, not including, `to`.
    pub(super) fn bounded(self, from: Day, to: Day) -> Self {
        let doubt = self.doubt.as_ref().map(|doubt| Arc::new(doubt.bounded(from, to)));
        Self { extent: self.clip(from, to), doubt, ..self }
    }

    /// The same dates, with their years kept for whoever asks next.
    pub(crate) fn cached(self) -> Self {
        if self.source.is_quick() {
            return self;
        }
        Self { source: Arc::new(Cached::derived(self.source)), ..self }
    }

    /// The dates of a year that it is known to have.
    #[inline]
    pub(super) fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        budget.spend(1)?;
        let (from, to) = self.extent;
        if from <= year.first && year.end <= to {
            self.source.year(year, budget)
        } else if from < year.end && year.first < to {
            Ok(self.source.year(year, budget)? & year.between(from, to))
        } else {
            Ok(YearSet::EMPTY)
        }
    }

    fn clip(&self, from: Day, to: Day) -> (Day, Day) {
        (from.max(self.extent.0), to.min(self.extent.1))
    }

    pub(super) fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        budget.spend(1)?;
        let (from, to) = edge.beyond();
        let (from, to) = self.clip(from, to);
        Ok(from >= to || self.source.ends_by(edge, budget)?)
    }

    /// Whether a search that began at `origin` and has come to `day` can stop short of `goal`. Asking may be
    /// as costly as searching on, so it is done only on long searches, and ever more rarely.
    #[inline]
    fn can_stop(&self, origin: Day, day: Day, goal: Day, budget: &mut Budget) -> Result<bool> {
        let years = (day - origin).unsigned_abs() / 365;
        let is_worth_asking = years > 1 && years.is_power_of_two() && (goal - day).abs() > 20 * 365;
        Ok(is_worth_asking && self.ends_by(Edge { day, reach: (day - origin) / 2 }, budget)?)
    }

    /// The first date from `from` up to, not including, `to`.
    #[inline]
    pub(crate) fn first(&self, from: Day, to: Day, budget: &mut Budget) -> Result<Option<Day>> {
        if let Some(doubt) = &self.doubt {
            return doubt.nth(from, to, 1, budget);
        }
        let (mut from, to) = self.clip(from, to);
        let origin = from;
        while from < to && !self.can_stop(origin, from, to, budget)? {
            let year = Year::of(from);
            if let Some(index) = self.year(year, budget)?.first_from(from - year.first) {
                return Ok(Some(year.first + index).filter(|day| *day < to));
            }
            from = year.end;
        }
        Ok(None)
    }

    pub(crate) fn last(&self, from: Day, to: Day, budget: &mut Budget) -> Result<Option<Day>> {
        self.nth(from, to, -1, budget)
    }

    pub(crate) fn contains(&self, day: Day, budget: &mut Budget) -> Result<bool> {
        Ok(self.first(day, day + 1, budget)?.is_some())
    }

    /// The nth date of a half-open span, from 1; counted from its end if `nth` is negative.
    pub(super) fn nth(&self, from: Day, to: Day, nth: i64, budget: &mut Budget) -> Result<Option<Day>> {
        if let Some(doubt) = &self.doubt {
            return doubt.nth(from, to, nth, budget);
        }
        let (mut from, mut to) = self.clip(from, to);
        let mut wanted = nth.unsigned_abs();
        let (origin, goal) = if nth > 0 { (from, to) } else { (to, from) };
        while from < to && !self.can_stop(origin, if nth > 0 { from } else { to }, goal, budget)? {
            let year = Year::of(if nth > 0 { from } else { to - 1 });
            let days = self.year(year, budget)? & year.between(from, to);
            let count = u64::from(days.len());
            if wanted <= count {
                let rank = if nth > 0 { wanted - 1 } else { count - wanted };
                return Ok(days.nth(rank as u32).map(|index| year.first + index));
            }
            wanted -= count;
            (from, to) = if nth > 0 { (year.end, to) } else { (from, year.first) };
        }
        Ok(None)
    }

    /// The nth date after `day`, or before it if `nth` is negative. For 0, `day` itself or else the next.
    pub(crate) fn step(&self, day: Day, nth: i64, budget: &mut Budget) -> Result<Option<Day>> {
        match nth {
            0 | 1 => self.first(day + nth as Day, END_DAY, budget),
            2.. => self.nth(day + 1, END_DAY, nth, budget),
            _ => self.nth(FIRST_DAY, day, nth, budget),
        }
    }

    /// Visits each year's part of a half-open span.
    fn each_year(
        &self,
        from: Day,
        to: Day,
        budget: &mut Budget,
        visit: &mut dyn FnMut(Year, YearSet),
    ) -> Result<()> {
        if let Some(doubt) = &self.doubt {
            doubt.check(from, to, 1, budget)?;
        }
        let (mut from, to) = self.clip(from, to);
        let origin = from;
        while from < to && !self.can_stop(origin, from, to, budget)? {
            let year = Year::of(from);
            visit(year, self.year(year, budget)? & year.between(from, to));
            from = year.end;
        }
        Ok(())
    }

    pub(super) fn list(&self, from: Day, to: Day, budget: &mut Budget) -> Result<Vec<Day>> {
        let mut dates = Vec::new();
        self.each_year(from, to, budget, &mut |year, days| {
            dates.extend(days.iter().map(|index| year.first + index));
        })?;
        Ok(dates)
    }

    pub(crate) fn count(&self, from: Day, to: Day, budget: &mut Budget) -> Result<u64> {
        let mut count = 0;
        self.each_year(from, to, budget, &mut |_, days| count += u64::from(days.len()))?;
        Ok(count)
    }

    /// The days of `year` that lie `days` after one of these dates.
    pub(super) fn shifted_into(&self, year: Year, days: i32, budget: &mut Budget) -> Result<YearSet> {
        let mut shifted = YearSet::EMPTY;
        self.each_year(year.first - days, year.end - days, budget, &mut |source, dates| {
            shifted = shifted | dates.shifted(source.first + days - year.first);
        })?;
        Ok(shifted)
    }
}
