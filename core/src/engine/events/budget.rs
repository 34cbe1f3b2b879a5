//! The work that one job's filters may spend on one event.

use std::cell::Cell;

use crate::error::error;
use crate::{Limits, Result};

/// A unit is about a byte read or written, so this bounds memory as well as time.
const DEFAULT_UNITS: u64 = 64 << 20;

pub struct Budget {
    left: Cell<u64>,
}

impl Budget {
    /// A budget that grows and shrinks with `limits.steps`.
    pub fn new(limits: &Limits) -> Self {
        let scaled =
            u128::from(DEFAULT_UNITS) * u128::from(limits.steps) / u128::from(Limits::default().steps);
        Self { left: Cell::new(u64::try_from(scaled).unwrap_or(u64::MAX)) }
    }

    pub fn spend(&self, units: u64) -> Result<()> {
        let left = self.left.get().checked_sub(units);
        self.left.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            error!(SearchLimit, "the filter needs too much time or memory for this event")
                .with_hint("simplify the filter, or raise limits.steps")
        })
    }
}
