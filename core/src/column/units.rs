//! What a column's numbers count.

use crate::Zone;
use crate::hours::Exact;
use crate::time::{DAY, HOUR, MINUTE, SECOND, fraction_in_micros};

/// From the coarsest to the finest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Unit {
    Day,
    Hour,
    Minute,
    Second,
    Milli,
    Micro,
    Nano,
}

/// What a column holds. Times count from 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// 0 or 1.
    Boolean,
    /// Whole numbers.
    Integer,
    /// Dates, or times with no zone.
    Wall(Unit),
    /// Instants, and the zone that they are shown in if it is a known one.
    Instant(Unit, Option<Zone>),
    /// Signed lengths of time.
    Duration(Unit),
}

/// JavaScript's milliseconds, which may have a fraction, as the microseconds that a column or a [`Time`] keeps.
/// NaN is null.
///
/// [`Time`]: crate::Time
pub fn micros(millis: f64) -> i64 {
    if millis.is_nan() {
        return super::NULL;
    }
    (millis.floor() as i64)
        .saturating_mul(1_000)
        .saturating_add(fraction_in_micros(millis).into())
        .max(-i64::MAX)
}

impl Unit {
    pub(super) fn in_a_day(self) -> i64 {
        [1, 24, 24 * 60, DAY / SECOND, DAY, DAY * 1_000, DAY * 1_000_000][self as usize]
    }

    /// A number of these. One too large for milliseconds stays too large for any time.
    #[inline]
    pub(super) fn exact(self, count: i64) -> Exact {
        let whole = |size: i64| Exact { millis: count.saturating_mul(size).max(-i64::MAX), nanos: 0 };
        let split = |per_milli: i64| Exact {
            millis: count.div_euclid(per_milli),
            nanos: (count.rem_euclid(per_milli) * (1_000_000 / per_milli)) as i32,
        };
        match self {
            Self::Day => whole(DAY),
            Self::Hour => whole(HOUR),
            Self::Minute => whole(MINUTE),
            Self::Second => whole(SECOND),
            Self::Milli => whole(1),
            Self::Micro => split(1_000),
            Self::Nano => split(1_000_000),
        }
    }

    /// An answer in milliseconds or a finer unit, if 64 bits hold it.
    #[inline]
    pub(super) fn count(self, Exact { millis, nanos }: Exact) -> Option<i64> {
        match self {
            Self::Nano => (i128::from(millis) * 1_000_000 + i128::from(nanos)).try_into().ok(),
            Self::Micro => Some(millis * 1_000 + i64::from(nanos / 1_000)),
            _ => Some(millis),
        }
        .filter(|count| *count != super::NULL)
    }

    /// The coarsest unit of an answer that holds these nanoseconds past a millisecond.
    pub(super) fn holding(nanos: i32) -> Self {
        match (nanos, nanos % 1_000) {
            (0, _) => Self::Milli,
            (_, 0) => Self::Micro,
            _ => Self::Nano,
        }
    }
}
