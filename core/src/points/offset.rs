//! `offset`: every point, a signed duration later.

use std::sync::Arc;

use super::{Bounded, Budget, Local, Points, Set, Shape, Shifted, Trace, Union, Zoned};
use crate::error::Result;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, add_months, day_of, start_of};
use crate::time::dst::Policy;
use crate::time::{DAY, EARLIEST, END, Shift, Zone};

pub(crate) struct Offset {
    source: Set,
    shifted: Shifted,
    shift: Shift,
    zone: Zone,
}

impl Offset {
    /// The instants that [`Shift::apply`] makes of `source`.
    pub(crate) fn of(source: Set, shift: Shift, zone: Zone) -> Set {
        let Shift { size, sign } = shift;
        let source = Bounded::of(source, EARLIEST - DAY, END + DAY);
        let mut points = source.clone();
        if !size.is_elapsed() {
            let mut walls: Set = Arc::new(Local { instants: points, zone });
            let months = (sign * size.months()) as i32;
            if months != 0 {
                let (first, end) = (add_months(FIRST_DAY, months.max(0)), add_months(END_DAY, months.min(0)));
                walls = Bounded::of(Arc::new(MonthsLater { walls, months }), start_of(first), start_of(end));
            }
            let walls = Arc::new(Shifted { points: walls, by: sign * size.days() * DAY });
            points = Zoned::of(walls, zone, Policy::SHIFT_FIRST);
        }
        Arc::new(Self { source, shifted: Shifted { points, by: sign * size.millis() }, shift, zone })
    }

    /// A point of the source that was shifted to `point`.
    fn source_of(&self, point: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (Shift { size, sign }, point) = (self.shift, point - self.shifted.by);
        if size.is_elapsed() {
            return Ok(Some(point));
        }
        for (wall, _) in Policy::SHIFT_FIRST.walls_of(self.zone, point) {
            let (day, months) = (day_of(wall - sign * size.days() * DAY), (sign * size.months()) as i32);
            for origin in first_origin(day, months)..first_origin(day + 1, months) {
                for instant in Policy::LITERAL.resolve(self.zone, start_of(origin) + wall.rem_euclid(DAY)) {
                    if self.source.contains(instant, budget)? {
                        return Ok(Some(instant));
                    }
                }
            }
        }
        Ok(None)
    }
}

impl Points for Offset {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.shifted.first(from, to, budget)
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.shifted.last(from, to, budget)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        self.shifted.count(from, to, budget)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        self.shifted.list(from, to, out, most, budget)
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        self.shifted.shape(from, to, shape, budget)
    }

    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        let Some(source) = self.source_of(point, budget)? else { return Ok(Trace::default()) };
        let trace = self.source.trace(source, budget)?;
        Ok(Trace { original: trace.original.map(|original| self.shift.apply(original, self.zone)), ..trace })
    }
}

/// The first date that is `day` or later once `months` are added.
fn first_origin(day: Day, months: i32) -> Day {
    let back = add_months(day, -months);
    back + Day::from(add_months(back, months) < day)
}

/// Wall times some months on. The last day of a short month takes those of several days.
struct MonthsLater {
    walls: Set,
    months: i32,
}

impl MonthsLater {
    /// The first or last day in a span that wall times land on, as a half-open span, and those wall times.
    fn landing(
        &self,
        from: i64,
        to: i64,
        is_first: bool,
        budget: &mut Budget,
    ) -> Result<Option<(i64, i64, Set)>> {
        if from >= to {
            return Ok(None);
        }
        let origin = |day: Day| first_origin(day, self.months);
        let (start, end) = (start_of(origin(day_of(from))), start_of(origin(day_of(to - 1) + 1)));
        let wall = if is_first {
            self.walls.first(start, end, budget)?
        } else {
            self.walls.last(start, end, budget)?
        };
        Ok(wall.map(|wall| {
            let day = add_months(day_of(wall), self.months);
            let shifted =
                |origin| Arc::new(Shifted { points: self.walls.clone(), by: start_of(day - origin) }) as Set;
            let arrivals = Union::of((origin(day)..origin(day + 1)).map(shifted));
            (from.max(start_of(day)), to.min(start_of(day + 1)), arrivals)
        }))
    }
}

impl Points for MonthsLater {
    fn first(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while let Some((start, end, arrivals)) = self.landing(from, to, true, budget)? {
            if let Some(wall) = arrivals.first(start, end, budget)? {
                return Ok(Some(wall));
            }
            from = end;
        }
        Ok(None)
    }

    fn last(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while let Some((start, end, arrivals)) = self.landing(from, to, false, budget)? {
            if let Some(wall) = arrivals.last(start, end, budget)? {
                return Ok(Some(wall));
            }
            to = start;
        }
        Ok(None)
    }

    fn count(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let mut total = 0;
        while let Some((start, end, arrivals)) = self.landing(from, to, true, budget)? {
            (from, total) = (end, total + arrivals.count(start, end, budget)?);
        }
        Ok(total)
    }
}
