//! Sets of milliseconds that can be searched from anywhere.
//!
//! Every schedule compiles to a tree of [`Points`]. The leaves give wall times, [`Zoned`] turns those into
//! instants, and the other nodes work on either.

mod alike;
mod bounds;
mod gated;
mod grid;
mod moved;
mod offset;
mod simple;
mod union;
mod windows;
mod zoned;

use std::sync::Arc;

pub(crate) use alike::{Shape, count_by_days};
pub(crate) use bounds::{Bounded, Limited, Shifted, Tally};
pub(crate) use gated::{Gate, Gated};
pub(crate) use grid::{Daily, Days, EveryDay, Grid, Pattern};
pub(crate) use moved::{Move, Moved};
pub(crate) use offset::Offset;
pub(crate) use simple::{List, Stride};
pub(crate) use union::{Union, count_merged, list_merged};
pub(crate) use windows::{Exceptions, Extent, Spans, merged};
pub(crate) use zoned::{Local, Zoned};

use crate::error::{Error, Result, error};
use crate::language::key;
use crate::time::Zone;
use crate::time::civil::Day;
use crate::time::dst::Policy;

pub(crate) type Set = Arc<dyn Points>;

/// Each method looks at the half-open span from `from` to `to`, which may be empty or reversed.
pub(crate) trait Points: Send + Sync {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>>;

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>>;

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        count_by_stepping(&|from, budget| self.first(from, to, budget), from, budget)
    }

    /// Appends points in order until `out` holds `most`. What is appended before an error is valid.
    fn list(
        &self,
        mut from: i64,
        to: i64,
        out: &mut Vec<i64>,
        most: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        while out.len() < most
            && let Some(point) = self.first(from, to, budget)?
        {
            out.push(point);
            from = point + 1;
        }
        Ok(())
    }

    /// Adds what settles its points in a span of about a day. Failing anything shorter, that is the points.
    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        shape.add_listed(&|out, most, budget| self.list(from, to, out, most, budget), from, budget)
    }

    /// How one of this set's points came to be where it is.
    fn trace(&self, _point: i64, _budget: &mut Budget) -> Result<Trace> {
        Ok(Trace::default())
    }

    /// Whether all the days that have wall times have the same ones.
    fn same_every_day(&self) -> bool {
        false
    }

    /// All the points, if the set is a plain list.
    fn as_list(&self) -> Option<&[i64]> {
        None
    }
}

impl dyn Points + '_ {
    pub(crate) fn contains(&self, point: i64, budget: &mut Budget) -> Result<bool> {
        Ok(self.first(point, point + 1, budget)?.is_some())
    }
}

/// Counts what `first` finds, one point at a time.
pub(crate) fn count_by_stepping(
    first: &dyn Fn(i64, &mut Budget) -> Result<Option<i64>>,
    mut from: i64,
    budget: &mut Budget,
) -> Result<u64> {
    let mut count = 0;
    while let Some(point) = first(from, budget)? {
        (count, from) = (count + 1, point + 1);
    }
    Ok(count)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace {
    /// The date that `reschedule` moved the occurrence from.
    pub origin: Option<Day>,
    pub dst: Option<DstEffect>,
    /// Where it would be, had neither `reschedule` nor `overrides` moved it.
    pub original: Option<i64>,
    pub is_overridden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DstEffect {
    /// This wall time does not exist, so the occurrence moved.
    Gap(i64),
    /// This wall time happens twice.
    Fold { wall: i64, second_pass: bool },
}

/// The work left for one search. It counts steps, because on some hosts the clock stands still.
pub(crate) struct Budget {
    left: u64,
}

impl Budget {
    #[inline]
    pub(crate) fn new(steps: u64) -> Self {
        Self { left: steps }
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: u64) -> Result<()> {
        self.left = self.left.checked_sub(steps).ok_or_else(exhausted)?;
        Ok(())
    }
}

#[cold]
fn exhausted() -> Error {
    error!(SearchLimit, key::GAVE_UP).hinting(key::GAVE_UP_HINT)
}

/// In ascending order, each once.
pub(crate) fn sorted(mut points: Vec<i64>) -> Vec<i64> {
    points.sort_unstable();
    points.dedup();
    points
}

/// The earlier of two answers.
#[inline]
pub(crate) fn earlier(one: Option<i64>, other: Option<i64>) -> Option<i64> {
    one.zip(other).map(|(one, other)| one.min(other)).or(one).or(other)
}

/// The first number at or after `from` that leaves the same remainder as `anchor` when divided by `step`.
#[inline]
pub(crate) fn align_up(from: i64, anchor: i64, step: i64) -> i64 {
    from + (anchor - from).rem_euclid(step)
}

/// What a schedule's source gives: wall times, which calendars and DST still have to act on, and instants.
#[derive(Clone)]
pub(crate) struct Sourced {
    pub walls: Option<Set>,
    pub exact: Option<Set>,
}

impl Sourced {
    pub(crate) fn walls(walls: Set) -> Self {
        Self { walls: Some(walls), exact: None }
    }

    pub(crate) fn exact(instants: Set) -> Self {
        Self { walls: None, exact: Some(instants) }
    }

    pub(crate) fn into_instants(self, zone: Zone, policy: Policy) -> Set {
        match (self.walls.map(|walls| Zoned::of(walls, zone, policy)), self.exact) {
            (Some(only), None) | (None, Some(only)) => only,
            (zoned, exact) => Union::of(zoned.into_iter().chain(exact)),
        }
    }

    pub(crate) fn into_walls(self, zone: Zone) -> Set {
        let local = self.exact.map(|instants| Arc::new(Local { instants, zone }) as Set);
        Union::of(self.walls.into_iter().chain(local))
    }
}
