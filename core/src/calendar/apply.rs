//! Calendars acting on a schedule's points: keeping some dates, and moving others.

use std::sync::Arc;

use super::dates::{Dates, Year};
use super::moves::Mover;
use super::recent::RecentMonths;
use crate::error::Result;
use crate::points::{
    Budget, Gate, Gated, Points, Set, Shifted, Trace, Zoned, count_merged, earlier, list_merged,
};
use crate::time::civil::{Day, END_DAY, FIRST_DAY, day_of, start_of};
use crate::time::dst::Policy;
use crate::time::{DAY, EARLIEST, END, Zone};

impl Dates {
    /// The points whose date in `zone` is one of these. For wall times the zone is UTC.
    pub(crate) fn filter(&self, points: Set, zone: Zone) -> Set {
        let throughout = |dates: Dates| Zoned::of(Arc::new(Throughout(dates)), zone, Policy::LITERAL);
        let dates = self.clone().cached();
        let (open, shut) = (throughout(dates.possibly()), throughout(dates.surely().complement()));
        let partial = dates.is_partial().then(|| dates.clone());
        Gated::of(points, Box::new(OnDates { recent: RecentMonths::new(dates), open, shut, partial, zone }))
    }
}

/// The days that a half-open span of wall times touches.
#[inline]
fn days_of(from: i64, to: i64) -> (Day, Day) {
    let (from, to) = (from.max(EARLIEST), to.min(END));
    if from < to { (day_of(from), day_of(to - 1) + 1) } else { (END_DAY, FIRST_DAY) }
}

/// Every millisecond of some dates.
struct Throughout(Dates);

impl Points for Throughout {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (first, end) = days_of(from, to);
        Ok(self.0.first(first, end, budget)?.map(|day| start_of(day).max(from)))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (first, end) = days_of(from, to);
        Ok(self.0.last(first, end, budget)?.map(|day| start_of(day + 1).min(to) - 1))
    }
}

struct OnDates {
    recent: RecentMonths,
    /// Unknown days are in both.
    open: Set,
    shut: Set,
    partial: Option<Dates>,
    zone: Zone,
}

impl OnDates {
    /// Gives `found` back, unless it lets a point pass on an unknown day.
    fn if_known(&self, point: i64, found: Option<i64>, budget: &mut Budget) -> Result<Option<i64>> {
        if let Some(dates) = self.partial.as_ref().filter(|_| found == Some(point)) {
            dates.contains(day_of(self.zone.wall(point)), budget)?;
        }
        Ok(found)
    }
}

impl Gate for OnDates {
    fn opens(&self, point: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let day = day_of(self.zone.wall(point));
        if self.recent.has_all(day, day, budget)? {
            Ok(Some(point))
        } else {
            self.if_known(point, self.open.first(point, to, budget)?, budget)
        }
    }

    fn last_open(&self, point: i64, from: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.if_known(point, self.open.last(from, point + 1, budget)?, budget)
    }

    fn shuts(&self, point: i64, to: i64, budget: &mut Budget) -> Result<i64> {
        // The next year may not be wanted, and a code calendar may not have it.
        let year_end = start_of(Year::of(day_of(self.zone.wall(point))).end) - self.zone.offset(point);
        let to = to.min(year_end.max(point + 1));
        Ok(self.shut.first(point, to, budget)?.unwrap_or(to))
    }

    fn keeps_whole_days(&self) -> bool {
        self.zone == Zone::UTC
    }
}

impl Mover {
    /// The wall times, with those on skipped dates moved. `are_partial` if they depend on a partial calendar.
    pub(crate) fn apply(&self, walls: Set, are_partial: bool) -> Set {
        let of_walls = if are_partial { Dates::of_partial_walls } else { Dates::of_walls };
        let source = of_walls(walls.clone()).cached();
        Arc::new(Moved {
            landings: self.landings(source.clone()),
            clear: RecentMonths::new(self.clear.clone()),
            walls,
            source,
            mover: self.clone(),
        })
    }
}

struct Moved {
    walls: Set,
    /// The dates that have wall times before the move, and after it.
    source: Dates,
    landings: Dates,
    clear: RecentMonths,
    mover: Mover,
}

impl Moved {
    /// Visits how far the wall times that end up on `landing` have come: not at all, or from each origin.
    fn each_shift(
        &self,
        landing: Day,
        budget: &mut Budget,
        visit: &mut dyn FnMut(i64, &mut Budget) -> Result<()>,
    ) -> Result<()> {
        // Where all days are alike, one stands for the others that collide with it.
        let wants_more = !self.walls.same_every_day();
        if self.source.contains(landing, budget)? {
            visit(0, budget)?;
            if !wants_more {
                return Ok(());
            }
        }
        self.mover.each_origin(&self.source, landing, budget, &mut |origin, budget| {
            visit(start_of(landing - origin), budget).map(|()| wants_more)
        })
    }

    /// Visits each landing date in a span with its part of the span and what lands there, while `visit` says to.
    fn each_landing(
        &self,
        from: i64,
        to: i64,
        budget: &mut Budget,
        visit: &mut LandingVisitor,
    ) -> Result<()> {
        let (mut day, end) = days_of(from, to);
        let mut arrivals: Vec<Set> = Vec::new();
        while let Some(landing) = self.landings.first(day, end, budget)? {
            arrivals.clear();
            self.each_shift(landing, budget, &mut |by, _| {
                arrivals.push(Arc::new(Shifted { points: self.walls.clone(), by }));
                Ok(())
            })?;
            let (from, to) = on_day(landing, from, to);
            if !visit(&arrivals, from, to, budget)? {
                break;
            }
            day = landing + 1;
        }
        Ok(())
    }
}

type LandingVisitor<'a> = dyn FnMut(&[Set], i64, i64, &mut Budget) -> Result<bool> + 'a;

fn on_day(day: Day, from: i64, to: i64) -> (i64, i64) {
    (from.max(start_of(day)), to.min(start_of(day) + DAY))
}

impl Points for Moved {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (mut day, end) = days_of(from, to);
        // A roll lands beside a skipped date, so where there is none nothing has moved.
        if self.mover.rolls()
            && !self.source.is_partial()
            && let Some(wall) = self.walls.first(from, to.min(from + 31 * DAY), budget)?
            && self.clear.has_all(day - 1, day_of(wall) + 1, budget)?
        {
            return Ok(Some(wall));
        }
        let mut found = None;
        while found.is_none()
            && let Some(landing) = self.landings.first(day, end, budget)?
        {
            let (from, to) = on_day(landing, from, to);
            self.each_shift(landing, budget, &mut |by, budget| {
                found = earlier(found, self.walls.first(from - by, to - by, budget)?.map(|wall| wall + by));
                Ok(())
            })?;
            day = landing + 1;
        }
        Ok(found)
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (first, mut end) = days_of(from, to);
        let mut found = None;
        while found.is_none()
            && let Some(landing) = self.landings.last(first, end, budget)?
        {
            let (from, to) = on_day(landing, from, to);
            self.each_shift(landing, budget, &mut |by, budget| {
                found = found.max(self.walls.last(from - by, to - by, budget)?.map(|wall| wall + by));
                Ok(())
            })?;
            end = landing;
        }
        Ok(found)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let mut total = 0;
        self.each_landing(from, to, budget, &mut |arrivals, from, to, budget| {
            total += count_merged(arrivals, from, to, budget)?;
            Ok(true)
        })?;
        Ok(total)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        self.each_landing(from, to, budget, &mut |arrivals, from, to, budget| {
            list_merged(arrivals, from, to, out, most, budget)?;
            Ok(out.len() < most)
        })
    }

    fn trace(&self, wall: i64, budget: &mut Budget) -> Result<Trace> {
        let mut shift = None;
        self.each_shift(day_of(wall), budget, &mut |by, budget| {
            if shift.is_none() && self.walls.contains(wall - by, budget)? {
                shift = Some(by);
            }
            Ok(())
        })?;
        let original = shift.filter(|by| *by != 0).map(|by| wall - by);
        Ok(Trace { origin: original.map(day_of), original, ..Trace::default() })
    }
}
