//! Points cut to a span, cut to a number, or moved along.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Budget, Points, Set, Shape, Trace};
use crate::error::{Result, if_covered};
use crate::time::{SECOND, YEAR};

/// The points from `from` up to, not including, `to`.
pub(crate) struct Bounded {
    points: Set,
    from: i64,
    to: i64,
}

impl Bounded {
    pub(crate) fn of(points: Set, from: i64, to: i64) -> Set {
        Arc::new(Self { points, from, to: to.max(from) })
    }

    /// The points inside are never asked about a time outside the bounds, however far an offset reaches.
    #[inline]
    fn inside(&self, time: i64) -> i64 {
        time.max(self.from).min(self.to)
    }
}

impl Points for Bounded {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.points.first(self.inside(from), self.inside(to), budget)
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.points.last(self.inside(from), self.inside(to), budget)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        self.points.count(self.inside(from), self.inside(to), budget)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        self.points.list(self.inside(from), self.inside(to), out, most, budget)
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        shape_within(&self.points, (self.from, self.to), (from, to), shape, budget)
    }

    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        self.points.trace(point, budget)
    }
}

/// The shape of the points that lie inside `bounds`.
fn shape_within(
    points: &Set,
    bounds: (i64, i64),
    (from, to): (i64, i64),
    shape: &mut Shape,
    budget: &mut Budget,
) -> Result<()> {
    let (start, end) = (from.max(bounds.0), to.min(bounds.1));
    if start >= end {
        return shape.add(&[]);
    }
    points.shape(start, end, shape, budget)?;
    shape.add(&[start - from, end - from])
}

/// Every point, `by` later.
pub(crate) struct Shifted {
    pub points: Set,
    pub by: i64,
}

impl Points for Shifted {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.points.first(from - self.by, to - self.by, budget)?.map(|point| point + self.by))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.points.last(from - self.by, to - self.by, budget)?.map(|point| point + self.by))
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        self.points.count(from - self.by, to - self.by, budget)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        let listed = out.len();
        let outcome = self.points.list(from - self.by, to - self.by, out, most, budget);
        out[listed..].iter_mut().for_each(|point| *point += self.by);
        outcome
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        self.points.shape(from - self.by, to - self.by, shape, budget)
    }
}

/// A search for the end of the first so many points, by counting ever longer spans. It can be resumed.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    /// Points before this have been counted. Once none is `wanted`, it is the end.
    counted_to: i64,
    wanted: u64,
    stride: i64,
    overshot: bool,
}

impl Tally {
    pub(crate) fn new(from: i64, wanted: u64) -> Self {
        Self { counted_to: from, wanted, stride: SECOND, overshot: false }
    }

    /// The millisecond after the last wanted point, if counting up to `to` reaches it.
    pub(crate) fn end(&mut self, points: &dyn Points, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while self.wanted > 0 && self.counted_to < to {
            let Some(start) = points.first(self.counted_to, to, budget)? else {
                self.counted_to = to;
                break;
            };
            let end = to.min(start + self.stride);
            // The wanted points may all come before a calendar runs out.
            let count =
                if end - start == 1 { Some(1) } else { if_covered(points.count(start, end, budget))? };
            let Some(count) = count.filter(|count| *count <= self.wanted) else {
                (self.stride, self.overshot) = ((end - start) / 2, true);
                continue;
            };
            let last = if count == self.wanted { points.last(start, end, budget)? } else { None };
            (self.counted_to, self.wanted) = (last.map_or(end, |last| last + 1), self.wanted - count);
            if !self.overshot {
                self.stride = (4 * self.stride).min(YEAR);
            }
        }
        Ok((self.wanted == 0).then_some(self.counted_to))
    }
}

/// The first so many points from `from` on. They are counted once, and only as far as queries reach.
pub(crate) struct Limited {
    points: Set,
    /// The points that count towards the limit: these, or more.
    counted: Set,
    from: i64,
    tally: Mutex<Tally>,
}

impl Limited {
    pub(crate) fn of(points: Set, from: i64, limit: u64) -> Set {
        Self::among(points.clone(), points, from, limit)
    }

    pub(crate) fn among(points: Set, counted: Set, from: i64, limit: u64) -> Set {
        Arc::new(Self { points, counted, from, tally: Mutex::new(Tally::new(from, limit)) })
    }

    /// `to`, or the end of the points if that comes sooner.
    fn cap(&self, to: i64, budget: &mut Budget) -> Result<i64> {
        // Counting may call a code calendar, so the lock is not held meanwhile.
        let lock = || self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tally = *lock();
        let counted_to = tally.counted_to;
        let end = tally.end(&*self.counted, to, budget)?;
        if tally.counted_to > counted_to {
            *lock() = tally;
        }
        Ok(end.map_or(to, |end| end.min(to)))
    }
}

impl Points for Limited {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let from = from.max(self.from);
        if from >= to || self.cap(from + 1, budget)? <= from {
            return Ok(None);
        }
        let Some(point) = self.points.first(from, to, budget)? else { return Ok(None) };
        Ok((self.cap(point + 1, budget)? > point).then_some(point))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.points.last(from.max(self.from), self.cap(to, budget)?, budget)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        self.points.count(from.max(self.from), self.cap(to, budget)?, budget)
    }

    fn list(
        &self,
        mut from: i64,
        to: i64,
        out: &mut Vec<i64>,
        most: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        // Growing spans, so that taking a few points does not count to a distant end.
        let mut stride = SECOND;
        while out.len() < most
            && let Some(first) = self.first(from, to, budget)?
        {
            from = self.cap(to.min(first + stride), budget)?;
            self.points.list(first, from, out, most, budget)?;
            stride = (4 * stride).min(YEAR);
        }
        Ok(())
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        shape_within(&self.points, (self.from, self.cap(to, budget)?), (from, to), shape, budget)
    }

    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        self.points.trace(point, budget)
    }
}
