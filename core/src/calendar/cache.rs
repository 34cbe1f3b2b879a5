//! A bounded cache of a calendar's years.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::dates::{Edge, Year, YearSource};
use crate::error::Result;
use crate::points::Budget;
use crate::time::YearSet;

/// A year takes the slot that its number selects. The table doubles on a clash until it is full grown, and
/// after that the newer year replaces the older.
pub(super) struct Cached {
    source: Arc<dyn YearSource>,
    /// Year 0 marks a free slot. The length is zero or a power of two.
    slots: Mutex<Vec<(i32, YearSet)>>,
    most_slots: usize,
}

impl Cached {
    /// For years that take microseconds to work out again.
    pub(super) fn derived(source: Arc<dyn YearSource>) -> Self {
        Self { source, slots: Mutex::default(), most_slots: 128 }
    }

    /// For years that come from the host's code.
    pub(super) fn costly(source: Arc<dyn YearSource>) -> Self {
        Self { most_slots: 2_048, ..Self::derived(source) }
    }

    fn slots(&self) -> MutexGuard<'_, Vec<(i32, YearSet)>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    fn work_out(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        // No lock is held here: the host's code may ask this same calendar about another year.
        let dates = self.source.year(year, budget)?;
        let mut slots = self.slots();
        let clashes = |slots: &[(i32, YearSet)]| {
            slots.get(slot(slots, year.number)).is_none_or(|(held, _)| *held != 0 && *held != year.number)
        };
        while slots.len() < self.most_slots && clashes(&slots) {
            let mut grown = vec![(0, YearSet::EMPTY); (2 * slots.len()).max(2)];
            for entry in slots.iter().filter(|(held, _)| *held != 0) {
                let index = slot(&grown, entry.0);
                grown[index] = *entry;
            }
            *slots = grown;
        }
        let index = slot(&slots, year.number);
        slots[index] = (year.number, dates);
        Ok(dates)
    }
}

#[inline]
fn slot(slots: &[(i32, YearSet)], year: i32) -> usize {
    year as usize & slots.len().wrapping_sub(1)
}

impl YearSource for Cached {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let slots = self.slots();
        if let Some((_, dates)) =
            slots.get(slot(&slots, year.number)).filter(|(held, _)| *held == year.number)
        {
            return Ok(*dates);
        }
        drop(slots);
        self.work_out(year, budget)
    }

    fn is_quick(&self) -> bool {
        true
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        self.source.ends_by(edge, budget)
    }
}
