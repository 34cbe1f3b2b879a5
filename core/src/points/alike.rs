//! Counting or searching days that are alike only once.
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
/// So many refused points cost about as much as the dearest shape.
const REFUSED_A_LOOK: u64 = 256;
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
    fn of(points: &dyn Points, start: i64, end: i64, budget: &mut Budget) -> Self {
        let mut shape = Self { numbers: vec![end - start], is_known: true };
        // A shape may ask a calendar about a date that no point needs, and going through the day will tell.
        if points.shape(start, end, &mut shape, budget).is_err() {
            shape.is_known = false;
        }
        shape
    }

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
    if let Some(count) = within_days(days as u64, budget, &|budget| points.count(from, to, budget))? {
        return Ok(count);
    }

    let (mut total, mut kinds, mut empty_days) = (0, Vec::<(Shape, u64)>::new(), 0u64);
    while from < to {
        // A search leaps over most empty days, but is slow through those that an exception empties.
        // So it is tried ever more seldom, and may cost as much as the empty days so far.
        let mut inside = from;
        if empty_days.is_power_of_two() {
            match within_days(empty_days, budget, &|budget| points.first(from, to, budget))? {
                Some(Some(first)) => inside = first,
                Some(None) => break,
                None => {}
            }
        }
        let day = day_of(zone.wall(inside));
        let start = reached_at(zone, start_of(day)).clamp(from, inside);
        from = reached_at(zone, start_of(day + 1)).clamp(inside + 1, to);
        let count = count_day(points, (start, from), &mut kinds, budget)?;
        total += count;
        empty_days = if count == 0 { empty_days + 1 } else { 0 };
    }
    Ok(total)
}

/// The answer of `work`, unless it costs more than going through so many days would.
fn within_days<T>(
    days: u64,
    budget: &mut Budget,
    work: &dyn Fn(&mut Budget) -> Result<T>,
) -> Result<Option<T>> {
    let allowance = budget.left.min(days * STEPS_A_DAY);
    let mut share = Budget::new(allowance);
    match work(&mut share) {
        Err(error) if error.code() == ErrorCode::SearchLimit => budget.spend(allowance).map(|()| None),
        answer => budget.spend(allowance - share.left).and(answer).map(Some),
    }
}

/// `kinds` holds the counts of the days seen so far.
fn count_day(
    points: &dyn Points,
    (start, end): (i64, i64),
    kinds: &mut Vec<(Shape, u64)>,
    budget: &mut Budget,
) -> Result<u64> {
    budget.spend(1)?;
    let shape = Shape::of(points, start, end, budget);
    if let Some((_, count)) = kinds.iter().find(|(kind, _)| *kind == shape) {
        return Ok(*count);
    }
    let count = points.count(start, end, budget)?;
    if shape.is_known && kinds.len() < MOST_KINDS {
        kinds.push((shape, count));
    }
    Ok(count)
}

/// A search, in either direction, whose points are refused one by one. It leaps over days like those it found empty.
pub(super) struct Crawl {
    /// A whole number of days from where the search began, so that days that are alike have one shape.
    edge: i64,
    end: i64,
    /// Points refused since `edge`.
    refused: u64,
    empty_kinds: Vec<Shape>,
}

impl Crawl {
    pub(super) fn new(start: i64, end: i64) -> Self {
        Self { edge: start, end, refused: 0, empty_kinds: Vec::new() }
    }

    /// Where to go on, now that one more point is refused and there is none as far as `reached`.
    pub(super) fn past(&mut self, reached: i64, points: &dyn Points, budget: &mut Budget) -> Result<i64> {
        self.refused += 1;
        if self.refused < REFUSED_A_LOOK {
            return Ok(reached);
        }
        let step = if self.edge < self.end { DAY } else { -DAY };
        let days = (reached - self.edge) / step;
        if days == 0 {
            return Ok(reached);
        }
        self.edge += days * step;
        let is_dense = std::mem::take(&mut self.refused) > days as u64 * STEPS_A_DAY;
        if is_dense && (self.end - self.edge) / step > 0 {
            self.leap(step, points, budget)?;
        }
        Ok(if step > 0 { reached.max(self.edge) } else { reached.min(self.edge) })
    }

    fn leap(&mut self, step: i64, points: &dyn Points, budget: &mut Budget) -> Result<()> {
        let day_from = |edge: i64, budget: &mut Budget| {
            Shape::of(points, edge.min(edge + step), edge.max(edge + step), budget)
        };
        let crawled = day_from(self.edge - step, budget);
        if crawled.is_known && self.empty_kinds.len() < MOST_KINDS {
            self.empty_kinds.push(crawled);
        }
        while (self.end - self.edge) / step > 0 && self.empty_kinds.contains(&day_from(self.edge, budget)) {
            budget.spend(STEPS_A_DAY)?;
            self.edge += step;
        }
        Ok(())
    }
}
