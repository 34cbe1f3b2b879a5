//! Counting days that are alike only once.
//!
//! A union or an exception is counted a run at a time, and `*/5` with `*/7` has hundreds of runs a day. But such a
//! year has only a few kinds of day, and each set can say cheaply which kind a day is: see [`Points::shape`].

use super::{Budget, Points};
use crate::error::{ErrorCode, Result};
use crate::time::civil::{day_of, start_of};
use crate::time::dst::reached_at;
use crate::time::{DAY, Zone};

/// Up to this cost a day, counting straight through is as quick as finding each day's shape.
const STEPS_A_DAY: u64 = 24;
const MOST_KINDS: usize = 128;
/// A set with no better account of itself lists up to this many points, so many to a step.
const MOST_LISTED: usize = 4_096;
const LISTED_A_STEP: usize = 16;

/// [`Points::list`] of one span.
type Lister<'a> = dyn Fn(&mut Vec<i64>, usize, &mut Budget) -> Result<()> + 'a;

/// Numbers that settle a set's points in a span. Where two spans of one length have equal shapes, the points lie
/// at the same distances from their starts.
#[derive(PartialEq)]
pub(crate) struct Shape {
    numbers: Vec<i64>,
    is_known: bool,
}

impl Shape {
    /// The numbers of one node, which end with their count so that those of the next cannot be taken for them.
    pub(crate) fn add(&mut self, numbers: &[i64]) -> Result<()> {
        self.numbers.extend_from_slice(numbers);
        self.numbers.push(numbers.len() as i64);
        Ok(())
    }

    /// Makes it like no other.
    pub(crate) fn give_up(&mut self) -> Result<()> {
        self.is_known = false;
        Ok(())
    }

    /// Adds points, each as its distance from `from`.
    pub(super) fn add_listed(&mut self, list: &Lister, from: i64, budget: &mut Budget) -> Result<()> {
        let mut points = Vec::new();
        list(&mut points, MOST_LISTED, budget)?;
        budget.spend((points.len() / LISTED_A_STEP) as u64)?;
        points.iter_mut().for_each(|point| *point -= from);
        if points.len() < MOST_LISTED { self.add(&points) } else { self.give_up() }
    }
}

/// As [`Points::count`], for instants whose days are those of `zone`.
pub(crate) fn count_by_days(
    points: &dyn Points,
    (mut from, to): (i64, i64),
    zone: Zone,
    budget: &mut Budget,
) -> Result<u64> {
    let days = (to - from) / DAY;
    if days < 7 {
        return points.count(from, to, budget);
    }
    let allowance = budget.left.min(days as u64 * STEPS_A_DAY);
    match points.count(from, to, &mut Budget::new(allowance)) {
        Err(error) if error.code() == ErrorCode::SearchLimit => budget.spend(allowance)?,
        answer => return answer,
    }

    let (mut total, mut kinds) = (0, Vec::<(Shape, u64)>::new());
    while let Some(first) = points.first(from, to, budget)? {
        let day = day_of(zone.wall(first));
        let start = reached_at(zone, start_of(day)).clamp(from, first);
        from = reached_at(zone, start_of(day + 1)).clamp(first + 1, to);
        let mut shape = Shape { numbers: vec![from - start], is_known: true };
        // A shape may ask a calendar about a date that no point needs, and counting will tell.
        if points.shape(start, from, &mut shape, budget).is_err() {
            shape.is_known = false;
        }
        if let Some((_, count)) = kinds.iter().find(|(kind, _)| *kind == shape) {
            total += count;
            continue;
        }
        let count = points.count(start, from, budget)?;
        total += count;
        if shape.is_known && kinds.len() < MOST_KINDS {
            kinds.push((shape, count));
        }
    }
    Ok(total)
}
