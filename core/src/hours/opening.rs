//! Hours compiled: the search for the open span nearest to an instant.

use std::sync::Arc;

use super::read::{DaySpans, HoursSpec};
use crate::calendar::{Dates, Operator, half_open};
use crate::error::Result;
use crate::points::{Budget, merged};
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, day_of, new_year, start_of, weekday};
use crate::time::dst::reached_at;
use crate::time::{DAY, Zone};

/// A half-open span of instants.
pub(crate) type Span = (i64, i64);

pub(crate) struct Opening {
    pub zone: Zone,
    /// Nothing is open outside years 1 to 9999.
    pub range: Span,
    week: [DaySpans; 7],
    overrides: Vec<((Day, Day), DaySpans)>,
    calendar: Option<Dates>,
    /// The dates that have spans of their own, and those that may.
    busy: Dates,
    /// If the usual week never closes, the dates that depart from it.
    breaks: Option<Dates>,
    has_overnight: bool,
}

impl HoursSpec<'_> {
    pub(crate) fn compile(&self) -> Arc<Opening> {
        let week = self.week.clone().map(merged);
        let overrides: Vec<_> =
            self.overrides.iter().map(|(days, spans)| (*days, merged(spans.clone()))).collect();
        let overridden = |is_wanted: fn(&DaySpans) -> bool| {
            let wanted = overrides.iter().filter(|(_, spans)| is_wanted(spans));
            Dates::listed(wanted.map(|(days, _)| half_open(*days)).collect())
        };
        let calendar = self.calendar.as_ref().map(|tree| tree.dates.clone().cached());
        let mut usual = vec![Dates::weekdays(self.by_weekdays().iter().fold(0, |all, (some, _)| all | some))];
        usual.extend(calendar.as_ref().map(Dates::possibly));
        let usual = vec![Dates::combined(Operator::Intersection, usual), overridden(|_| true)];
        let busy = vec![Dates::combined(Operator::Difference, usual), overridden(|spans| !spans.is_empty())];
        let breaks = || {
            let closed = self.calendar.as_ref().map(|tree| tree.complement().possibly());
            Dates::combined(Operator::Union, closed.into_iter().chain([overridden(|_| true)]).collect())
                .cached()
        };
        let mut all_spans = week.iter().chain(overrides.iter().map(|(_, spans)| spans)).flatten();
        Arc::new(Opening {
            zone: self.zone,
            range: self.zone.range(),
            busy: Dates::combined(Operator::Union, busy).cached(),
            breaks: never_closes(&week).then(breaks),
            has_overnight: all_spans.any(|(_, end)| *end > DAY),
            week,
            overrides,
            calendar,
        })
    }
}

fn never_closes(week: &[DaySpans; 7]) -> bool {
    let mut spans = Vec::new();
    for day in 0..8 {
        spans.extend(week[day as usize % 7].iter().map(|(start, end)| (start + day * DAY, end + day * DAY)));
    }
    !week.iter().any(Vec::is_empty)
        && merged(spans).iter().any(|(start, end)| *start <= DAY && *end >= 8 * DAY)
}

impl Opening {
    pub(crate) fn is_open(&self, instant: i64, budget: &mut Budget) -> Result<bool> {
        Ok(self.first_span(instant, instant + 1, budget)?.is_some())
    }

    /// An open span that starts at the first open instant from `from` on, and ends by `to`. It may end where
    /// the next begins.
    pub(crate) fn first_span(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<Span>> {
        let Some(((from, to), (mut day, end_day))) = self.clip(from, to) else { return Ok(None) };
        while let Some(date) = self.busy.first(day, end_day, budget)? {
            let spans = self.spans_of(date);
            for (start, end) in &spans[spans.partition_point(|(_, end)| self.instant(date, *end) <= from)..] {
                let (start, end) = (self.instant(date, *start).max(from), self.instant(date, *end));
                if start >= to {
                    return Ok(None);
                }
                if start < end {
                    self.check_known(date, budget)?;
                    return Ok(Some((start, end.max(self.unbroken_until(date, budget)?).min(to))));
                }
            }
            day = date + 1;
        }
        Ok(None)
    }

    /// As [`first_span`](Self::first_span), from the other end.
    pub(crate) fn last_span(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<Span>> {
        let Some(((from, to), (mut first_day, mut day))) = self.clip(from, to) else { return Ok(None) };
        let mut latest: Option<(Day, Span)> = None;
        while let Some(date) = self.busy.last(first_day, day, budget)? {
            let spans = self.spans_of(date);
            let begun = &spans[..spans.partition_point(|(start, _)| self.instant(date, *start) < to)];
            let mut spans =
                begun.iter().rev().map(|(start, end)| (self.instant(date, *start), self.instant(date, *end)));
            if let Some((start, end)) = spans.find(|(start, end)| start < end)
                && end.min(to) > latest.map_or(from, |(_, (_, end))| end)
            {
                latest = Some((date, (start, end.min(to))));
                // The night before may end later still.
                first_day = first_day.max(date - Day::from(self.has_overnight));
            }
            day = date;
        }
        let Some((date, (start, end))) = latest else { return Ok(None) };
        self.check_known(date, budget)?;
        Ok(Some((start.min(self.unbroken_since(date, budget)?).max(from), end)))
    }

    /// The part of a span that can be open, and the half-open span of dates whose hours can reach into it.
    fn clip(&self, from: i64, to: i64) -> Option<(Span, (Day, Day))> {
        let (from, to) = (from.max(self.range.0), to.min(self.range.1));
        (from < to).then(|| {
            let first = day_of(self.zone.wall(from)) - Day::from(self.has_overnight);
            ((from, to), (first, day_of(self.zone.latest_wall(to - 1)) + 1))
        })
    }

    fn instant(&self, date: Day, time: i64) -> i64 {
        reached_at(self.zone, start_of(date) + time)
    }

    fn override_of(&self, date: Day) -> Option<&DaySpans> {
        let ((first, _), spans) =
            self.overrides.get(self.overrides.partition_point(|((_, last), _)| *last < date))?;
        (*first <= date).then_some(spans)
    }

    fn spans_of(&self, date: Day) -> &DaySpans {
        self.override_of(date).unwrap_or(&self.week[weekday(date) as usize])
    }

    fn check_known(&self, date: Day, budget: &mut Budget) -> Result<()> {
        match self.calendar.as_ref().filter(|dates| dates.is_partial() && self.override_of(date).is_none()) {
            Some(dates) => dates.contains(date, budget).map(drop),
            None => Ok(()),
        }
    }

    /// The unknown dates, if there are any.
    pub(crate) fn unknown(&self) -> Option<Dates> {
        self.calendar.as_ref().filter(|dates| dates.is_partial()).map(Dates::unknown)
    }

    /// How far round-the-clock hours stay open from `date`'s spans on, so that a search need not visit each day.
    fn unbroken_until(&self, date: Day, budget: &mut Budget) -> Result<i64> {
        let Some(breaks) = &self.breaks else { return Ok(i64::MIN) };
        let (first, end) = outlook(breaks, date);
        let end = breaks.first((date - 1).max(first), end, budget)?.unwrap_or(end);
        Ok(if date > first && end > date { self.instant(end, 0) } else { i64::MIN })
    }

    fn unbroken_since(&self, date: Day, budget: &mut Budget) -> Result<i64> {
        let Some(breaks) = &self.breaks else { return Ok(i64::MAX) };
        let (first, _) = outlook(breaks, date);
        // The first day after a break may lack the night before.
        let start = breaks.last(first, date + 1, budget)?.map_or(first, |day| day + 1) + 1;
        Ok(if start <= date { self.instant(start, 0) } else { i64::MAX })
    }
}

/// The dates around `date` to look at for breaks: its year, as a code calendar may not have others, and all
/// that is beyond the first or the last break.
fn outlook(breaks: &Dates, date: Day) -> (Day, Day) {
    let (year, (first, end)) = (Month::of(date).year, breaks.extent);
    let (from, to) = (new_year(year), new_year(year + 1));
    let is_empty = first >= end;
    (
        if is_empty || from <= first { FIRST_DAY } else { from },
        if is_empty || to >= end { END_DAY } else { to },
    )
}
