//! Points that pass only while a gate is open: calendars and exceptions.

use std::sync::Arc;

use super::alike::Crawl;
use super::{Budget, Points, Set, Shape, Trace};
use crate::error::Result;
use crate::time::YEAR;

/// Spans of time that are open or shut. A gate may answer short, naming a place where it is still as it
/// was, as long as it makes progress.
pub(crate) trait Gate: Send + Sync {
    /// `point` if the gate is open there; otherwise where it next opens, or `None` if not before `to`.
    fn opens(&self, point: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>>;

    /// `point` if the gate is open there; otherwise where it was last open, or `None` if not since `from`.
    fn last_open(&self, point: i64, from: i64, budget: &mut Budget) -> Result<Option<i64>>;

    /// Where the gate, open at `point`, next shuts; at most `to`.
    fn shuts(&self, point: i64, to: i64, budget: &mut Budget) -> Result<i64>;

    /// Adds what settles where it is open in a span: see [`Points::shape`].
    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        let (mut point, mut edges) = (from, Vec::new());
        while point < to
            && let Some(open) = self.opens(point, to, budget)?
        {
            budget.spend(1)?;
            if open > point {
                point = open;
            } else {
                point = self.shuts(open, to, budget)?;
                edges.extend([open - from, point - from]);
            }
        }
        shape.add(&edges)
    }

    /// Whether it opens and shuts only between days of wall time.
    fn keeps_whole_days(&self) -> bool {
        false
    }
}

pub(crate) struct Gated {
    points: Set,
    gate: Box<dyn Gate>,
}

impl Gated {
    pub(crate) fn of(points: Set, gate: Box<dyn Gate>) -> Set {
        Arc::new(Self { points, gate })
    }

    /// The next span in which the gate stays open, starting on a point.
    fn open_span(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        let Some(start) = self.first(from, to, budget)? else { return Ok(None) };
        Ok(Some((start, self.gate.shuts(start, to.min(start + YEAR), budget)?)))
    }
}

impl Points for Gated {
    fn first(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let mut crawl = Crawl::new(from, to);
        while let Some(point) = self.points.first(from, to, budget)? {
            match self.gate.opens(point, to, budget)? {
                Some(open) if open > point => from = crawl.past(open, self, budget)?,
                open => return Ok(open),
            }
        }
        Ok(None)
    }

    fn last(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let mut crawl = Crawl::new(to, from);
        while let Some(point) = self.points.last(from, to, budget)? {
            match self.gate.last_open(point, from, budget)? {
                Some(open) if open < point => to = crawl.past(open + 1, self, budget)?,
                open => return Ok(open),
            }
        }
        Ok(None)
    }

    fn count(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let mut total = 0;
        while let Some((start, end)) = self.open_span(from, to, budget)? {
            total += self.points.count(start, end, budget)?;
            from = end;
        }
        Ok(total)
    }

    fn list(
        &self,
        mut from: i64,
        to: i64,
        out: &mut Vec<i64>,
        most: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        while out.len() < most
            && let Some((start, end)) = self.open_span(from, to, budget)?
        {
            self.points.list(start, end, out, most, budget)?;
            from = end;
        }
        Ok(())
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        self.points.shape(from, to, shape, budget)?;
        self.gate.shape(from, to, shape, budget)
    }

    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        self.points.trace(point, budget)
    }

    fn same_every_day(&self) -> bool {
        self.gate.keeps_whole_days() && self.points.same_every_day()
    }
}
