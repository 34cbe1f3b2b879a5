//! Sums on epoch milliseconds that stay within the years 1 to 9999.

use crate::time::DAY;
use crate::{Duration, Result, Time, Zone};

/// The first millisecond of the year 1, less a day for zones and bounds that lie just outside.
pub(crate) const EARLIEST: i64 = crate::time::EARLIEST - DAY;
/// The last millisecond of the year 9999.
pub(crate) const LATEST: i64 = crate::time::END - 1;

/// Stops short of `LATEST`, so that a wait always ends after it began.
pub(crate) fn instant(now: impl Into<Time>) -> Result<i64> {
    Ok(now.into().epoch_millis(&Zone::UTC)?.min(LATEST - 1))
}

pub(crate) fn later(time: i64, millis: i64) -> i64 {
    time.saturating_add(millis).min(LATEST)
}

/// A policy's duration in milliseconds. It is elapsed time; months take their length from `time`.
pub(crate) fn length(duration: Duration, time: i64) -> i64 {
    (duration.add_to(time, &Zone::UTC).min(LATEST) - time).max(0)
}

pub(crate) fn earliest(first: Option<i64>, second: Option<i64>) -> Option<i64> {
    first.into_iter().chain(second).min()
}
