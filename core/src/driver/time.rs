//! The times that a host gives the driver, and the waits that it is given back. All are milliseconds.

use crate::engine::instants::earliest;

/// The present, three ways.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    /// The scheduler's clock, since 1970.
    pub wall: i64,
    /// The same clock, but it never goes back. Timeouts and back-off go by it.
    pub steady: i64,
    /// Monotonic real time, which passes even while a test's clock stands still.
    pub real: i64,
}

/// How long the host may sleep before it calls [`Driver::ring`](super::Driver::ring): until the first of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sleep {
    /// On the scheduler's clock.
    pub clock: Option<i64>,
    /// In real time.
    pub real: Option<i64>,
}

impl Sleep {
    pub(super) fn at_most(&mut self, delay: Option<i64>) {
        self.clock = earliest(self.clock, delay.map(|delay| delay.max(0)));
    }

    pub(super) fn really_at_most(&mut self, delay: Option<i64>) {
        self.real = earliest(self.real, delay.map(|delay| delay.max(0)));
    }

    pub(super) fn until(&mut self, deadline: Deadline, now: Now) {
        self.at_most(Some(deadline.steady - now.steady));
        self.really_at_most(Some(deadline.real - now.real));
    }
}

/// The end of a wait that must end even if the scheduler's clock stands still.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    steady: i64,
    real: i64,
}

impl Deadline {
    pub fn after(delay: i64, now: Now) -> Self {
        // Far enough for any wait, and far from overflow.
        let delay = delay.clamp(0, 1 << 50);
        Self { steady: now.steady + delay, real: now.real + delay }
    }

    pub fn has_passed(self, now: Now) -> bool {
        now.steady >= self.steady || now.real >= self.real
    }

    pub fn min(self, other: Self) -> Self {
        Self { steady: self.steady.min(other.steady), real: self.real.min(other.real) }
    }
}
