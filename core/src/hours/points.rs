//! Hours in a schedule: their openings or closings as points, and the hours themselves as a gate.

use std::sync::Arc;

use super::opening::Opening;
use crate::error::Result;
use crate::points::{Budget, Gate, Points};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Opens,
    Closes,
}

impl Side {
    pub(crate) fn key(self) -> &'static str {
        ["opens", "closes"][self as usize]
    }
}

impl Opening {
    /// The first opening or closing from `from` up to, not including, `to`.
    pub(crate) fn first_edge(
        &self,
        side: Side,
        from: i64,
        to: i64,
        budget: &mut Budget,
    ) -> Result<Option<i64>> {
        let (from, to) = self.inside(from, to);
        let mut searched = from - i64::from(side == Side::Closes);
        while let Some(span) = self.first_span(searched, to, budget)? {
            if let Some(edge) = self.edge(side, span, from, to, budget)? {
                return Ok(Some(edge));
            }
            searched = span.1;
        }
        Ok(None)
    }

    fn last_edge(&self, side: Side, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (from, to) = self.inside(from, to);
        let mut searched = to;
        while let Some(span) = self.last_span(from - 1, searched, budget)? {
            if let Some(edge) = self.edge(side, span, from, to, budget)? {
                return Ok(Some(edge));
            }
            searched = span.0;
        }
        Ok(None)
    }

    /// The ends of time are no edges.
    fn inside(&self, from: i64, to: i64) -> (i64, i64) {
        (from.max(self.range.0 + 1), to.min(self.range.1))
    }

    /// That end of an open span, if it lies from `from` up to `to` and no other span touches it.
    fn edge(
        &self,
        side: Side,
        span: (i64, i64),
        from: i64,
        to: i64,
        budget: &mut Budget,
    ) -> Result<Option<i64>> {
        let (edge, outside) = if side == Side::Opens { (span.0, span.0 - 1) } else { (span.1, span.1) };
        Ok(((from..to).contains(&edge) && !self.is_open(outside, budget)?).then_some(edge))
    }
}

pub(crate) struct Edges(pub Arc<Opening>, pub Side);

impl Points for Edges {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.0.first_edge(self.1, from, to, budget)
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        self.0.last_edge(self.1, from, to, budget)
    }
}

impl Gate for Arc<Opening> {
    fn opens(&self, point: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.first_span(point, to, budget)?.map(|(start, _)| start))
    }

    fn last_open(&self, point: i64, from: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.last_span(from, point + 1, budget)?.map(|(_, end)| end - 1))
    }

    fn shuts(&self, point: i64, to: i64, budget: &mut Budget) -> Result<i64> {
        Ok(self.first_span(point, to, budget)?.map_or(to, |(_, end)| end))
    }
}
