//! Asking hours about instants and open time.

use chrono::{DateTime, FixedOffset, TimeDelta};

use super::Hours;
use super::measure::{Exact, OpenTime, Search};
use super::points::Side;
use crate::error::Result;
use crate::points::Budget;
use crate::schedule::to_datetime;
use crate::time::Shift;
use crate::{Time, Value};

impl Hours {
    /// Whether they are open at that instant. A closing instant is not open.
    pub fn contains(&self, time: impl Into<Time>) -> Result<bool> {
        self.search().is_open(self.exact(time.into())?.millis)
    }

    /// The first opening strictly after `after`.
    pub fn next_open(&self, after: impl Into<Time>) -> Result<Option<DateTime<FixedOffset>>> {
        self.next_edge(Side::Opens, after.into())
    }

    /// The first closing strictly after `after`.
    pub fn next_close(&self, after: impl Into<Time>) -> Result<Option<DateTime<FixedOffset>>> {
        self.next_edge(Side::Closes, after.into())
    }

    /// The earliest instant by which `amount` of open time has passed since `time`, which may be a closing.
    /// For a negative amount, the latest instant from which that much remains. For zero, `time` if it is open,
    /// and otherwise the next opening.
    pub fn add(&self, time: impl Into<Time>, amount: TimeDelta) -> Result<Option<DateTime<FixedOffset>>> {
        let found = self.search().add(self.exact(time.into())?, amount.into())?;
        Ok(found.map(|found| self.to_datetime(found)))
    }

    /// Reads an amount for [`add`](Self::add): a duration that may be negative, such as `8h` or `-90m`.
    ///
    /// # Errors
    /// `Invalid` for days or longer units, which may mean 24 hours or a working day.
    pub fn amount(duration: &Value) -> Result<TimeDelta> {
        Shift::open_millis(duration).map(TimeDelta::milliseconds)
    }

    /// The open time from `start` to `end`, which is negative if that is earlier.
    pub fn elapsed(&self, start: impl Into<Time>, end: impl Into<Time>) -> Result<TimeDelta> {
        let elapsed = self.search().elapsed(self.exact(start.into())?, self.exact(end.into())?)?;
        Ok(TimeDelta::milliseconds(elapsed.millis) + TimeDelta::nanoseconds(elapsed.nanos.into()))
    }

    /// The open spans from `start` up to, not including, `end`, cut to those bounds.
    ///
    /// # Errors
    /// `TooLarge` if there are more than [`Limits::results`](crate::Limits::results).
    pub fn between(
        &self,
        start: impl Into<Time>,
        end: impl Into<Time>,
    ) -> Result<Vec<(DateTime<FixedOffset>, DateTime<FixedOffset>)>> {
        self.free(&[], start, end, None)
    }

    fn next_edge(&self, side: Side, after: Time) -> Result<Option<DateTime<FixedOffset>>> {
        let found = self.search().edge_after(side, self.exact(after)?.millis)?;
        Ok(found.map(|instant| to_datetime(instant, self.zone())))
    }

    pub(crate) fn search(&self) -> Search<'_> {
        Search { opening: &self.0.opening, budget: Budget::new(self.0.limits.steps) }
    }

    pub(super) fn exact(&self, time: Time) -> Result<Exact> {
        Ok(Exact { millis: time.epoch_millis(&self.zone())?, nanos: time.nanos as i32 })
    }

    pub(super) fn to_datetime(&self, time: Exact) -> DateTime<FixedOffset> {
        to_datetime(time.millis, self.zone()) + TimeDelta::nanoseconds(time.nanos.into())
    }
}

impl From<TimeDelta> for Exact {
    fn from(length: TimeDelta) -> Self {
        let nanos = length.subsec_nanos() % 1_000_000;
        Self { millis: length.num_milliseconds() - i64::from(nanos < 0), nanos: nanos.rem_euclid(1_000_000) }
    }
}
