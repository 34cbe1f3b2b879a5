//! Searches of a bounded stretch, for an engine that must get past what one search cannot.

use super::Schedule;
use crate::error::Result;

impl Schedule {
    /// The first occurrence from `from` up to, not including, `to`.
    pub(crate) fn first_in(&self, from: i64, to: i64) -> Result<Option<i64>> {
        self.0.instants.first(from.max(self.0.range.0), to.min(self.0.range.1), &mut self.budget())
    }

    /// The last occurrence from `from` up to, not including, `to`.
    pub(crate) fn last_in(&self, from: i64, to: i64) -> Result<Option<i64>> {
        self.0.instants.last(from.max(self.0.range.0), to.min(self.0.range.1), &mut self.budget())
    }

    pub(crate) fn count_in(&self, from: i64, to: i64) -> Result<u64> {
        self.0.instants.count(from.max(self.0.range.0), to.min(self.0.range.1), &mut self.budget())
    }
}
