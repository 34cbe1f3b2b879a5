//! The nth dates of each period.

use super::dates::{Dates, Edge, Year, YearSource};
use super::tree::Tree;
use crate::error::Result;
use crate::points::Budget;
use crate::time::YearSet;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Period {
    Week,
    Month,
    Quarter,
    Year,
}

impl Period {
    pub(super) const ALL: [Self; 4] = [Self::Week, Self::Month, Self::Quarter, Self::Year];
    pub(crate) const NAMES: [&str; 4] = ["week", "month", "quarter", "year"];

    pub(super) fn months(self) -> i32 {
        [0, 1, 3, 12][self as usize]
    }

    /// The half-open period that holds `day`.
    fn around(self, day: Day) -> (Day, Day) {
        if self == Self::Week {
            let monday = day - weekday(day) as Day;
            return (monday, monday + 7);
        }
        let first = Month::of(day).index() / self.months() * self.months();
        (Month::from_index(first).first, Month::from_index(first + self.months()).first)
    }
}

#[derive(Clone)]
pub(crate) enum Per {
    Civil(Period),
    /// Each of these dates begins a period.
    Starts(Tree),
}

impl Dates {
    /// `positions` count from 1, or from -1 at the period's end.
    pub(super) fn nth_per(self, positions: Vec<i64>, per: &Per) -> Self {
        let periods = match per {
            Per::Civil(period) => Periods::Civil(*period),
            Per::Starts(starts) => Periods::Starts(starts.dates.clone().cached()),
        };
        let mut inputs = vec![self.clone()];
        inputs.extend(if let Periods::Starts(starts) = &periods { Some(starts.clone()) } else { None });
        let (rough, nth) = (self.possibly(), Nth { source: self.cached(), positions, periods });
        if inputs.iter().any(Self::is_partial) {
            return Self::by_day(&inputs, rough, move |day, budget| nth.has(day, budget));
        }
        Self::new(nth, rough.extent).cached()
    }
}

enum Periods {
    Civil(Period),
    Starts(Dates),
}

impl Periods {
    /// Where the period that holds `day` starts. Days before the first start are in none.
    fn start(&self, day: Day, budget: &mut Budget) -> Result<Option<Day>> {
        match self {
            Self::Civil(period) => Ok(Some(period.around(day).0)),
            Self::Starts(starts) => starts.last(FIRST_DAY, day + 1, budget),
        }
    }

    /// Where the next period starts. It is looked for only before `horizon`.
    fn end(&self, day: Day, horizon: Day, budget: &mut Budget) -> Result<Option<Day>> {
        match self {
            Self::Civil(period) => Ok(Some(period.around(day).1)),
            Self::Starts(starts) => starts.first(day + 1, horizon, budget),
        }
    }
}

struct Nth {
    source: Dates,
    positions: Vec<i64>,
    periods: Periods,
}

impl Nth {
    /// Whether `day` is at one of the positions, looking at no more of a partial calendar than that takes.
    fn has(&self, day: Day, budget: &mut Budget) -> Result<bool> {
        if !self.source.possibly().contains(day, budget)? {
            return Ok(false);
        }
        let mut outcome = Ok(false);
        for position in &self.positions {
            match self.is_at(day, *position, budget) {
                Ok(false) => {}
                Ok(true) => return Ok(true),
                failure => outcome = failure,
            }
        }
        outcome
    }

    fn is_at(&self, day: Day, position: i64, budget: &mut Budget) -> Result<bool> {
        let span = match position {
            1.. => self.periods.start(day, budget)?.map(|start| (start, day + 1)),
            _ if self.periods.start(day, budget).is_ok_and(|start| start.is_none()) => None,
            _ => self.periods.end(day, END_DAY, budget)?.map(|end| (day, end)),
        };
        let Some((from, to)) = span else { return Ok(false) };
        let is_further_in =
            self.source.surely().nth(from, to, position, budget)?.is_some_and(|nth| nth != day);
        Ok(!is_further_in && self.source.nth(from, to, position, budget)? == Some(day))
    }
}

impl YearSource for Nth {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        if self.source.year(year, budget)?.is_empty() {
            return Ok(dates);
        }
        // Only a count from the end needs to know of a later year, which a code calendar may not have.
        let horizon = if self.positions.iter().any(|position| *position < 0) { END_DAY } else { year.end };
        let mut next = match self.periods.start(year.first, budget)? {
            None => self.periods.end(year.first, year.end, budget)?,
            start => start,
        };
        while let Some(start) = next.filter(|start| *start < year.end) {
            next = self.periods.end(start.max(year.first), horizon, budget)?;
            for position in &self.positions {
                let (from, to) = match (*position, next) {
                    (1.., _) => (start, next.map_or(year.end, |next| next.min(year.end))),
                    (_, Some(next)) => (start.max(year.first), next),
                    // The period after the last start has no end to count from.
                    (_, None) => continue,
                };
                if let Some(day) = self.source.nth(from, to, *position, budget)? {
                    dates.insert(day - year.first);
                }
            }
        }
        Ok(dates & year.all())
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        self.source.ends_by(edge, budget)
    }
}
