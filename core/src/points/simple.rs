//! Points that are listed, or evenly spaced.

use std::sync::Arc;

use super::{Budget, Points, Set, Shape, align_up, sorted};
use crate::error::Result;

pub(crate) struct List(Vec<i64>);

impl List {
    pub(crate) fn of(points: Vec<i64>) -> Set {
        Arc::new(Self(sorted(points)))
    }

    fn within(&self, from: i64, to: i64, budget: &mut Budget) -> Result<&[i64]> {
        budget.spend(1)?;
        let rest = &self.0[self.0.partition_point(|point| *point < from)..];
        Ok(&rest[..rest.partition_point(|point| *point < to)])
    }
}

impl Points for List {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.within(from, to, budget)?.first().copied())
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.within(from, to, budget)?.last().copied())
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        Ok(self.within(from, to, budget)?.len() as u64)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        let room = most.saturating_sub(out.len());
        out.extend(self.within(from, to, budget)?.iter().take(room));
        Ok(())
    }

    fn as_list(&self) -> Option<&[i64]> {
        Some(&self.0)
    }
}

/// `anchor`, and every `step` after it.
pub(crate) struct Stride {
    pub anchor: i64,
    pub step: i64,
}

impl Stride {
    fn at_or_after(&self, from: i64) -> i64 {
        align_up(from.max(self.anchor), self.anchor, self.step)
    }
}

impl Points for Stride {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        budget.spend(1)?;
        Ok(Some(self.at_or_after(from)).filter(|point| *point < to))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        budget.spend(1)?;
        Ok(Some(self.at_or_after(to) - self.step).filter(|point| *point >= from.max(self.anchor)))
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        budget.spend(1)?;
        Ok(((self.at_or_after(to) - self.at_or_after(from)) / self.step).max(0) as u64)
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        let count = self.count(from, to, budget)?.min(most.saturating_sub(out.len()) as u64);
        let first = self.at_or_after(from);
        out.extend((0..count as i64).map(|index| first + index * self.step));
        Ok(())
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, _: &mut Budget) -> Result<()> {
        shape.add(&[self.at_or_after(from).min(to) - from])
    }
}
