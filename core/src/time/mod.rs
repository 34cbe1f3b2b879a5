//! Dates, zones, durations and DST.
//!
//! Inside the crate an *instant* is milliseconds since 1970-01-01T00:00Z, and a *wall* time is the same
//! count read off a local clock. Both are `i64`.

pub(crate) mod civil;
pub(crate) mod clock;
pub(crate) mod dst;
mod duration;
mod iso;
mod moment;
mod shift;
mod year_set;
mod zone;
mod zone_table;

pub use duration::Duration;
pub use iso::parse_date;
pub(crate) use iso::{
    bracketed_zone, parse_day, parse_days, parse_offset, parse_time_of_day, parse_written, write_days,
    write_time_of_day,
};
pub use moment::Time;
pub(crate) use moment::{Kind, fraction_in_micros};
pub(crate) use shift::Shift;
pub(crate) use year_set::YearSet;
pub use zone::{Offset, TZDB_VERSION, Zone, zones};
pub(crate) use zone::{present, windows_zones};
pub(crate) use zone_table::Segment;

pub(crate) const SECOND: i64 = 1_000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;
/// The longest year.
pub(crate) const YEAR: i64 = 366 * DAY;

/// The first millisecond of year 1.
pub(crate) const EARLIEST: i64 = civil::FIRST_DAY as i64 * DAY;
/// The first millisecond after year 9999.
pub(crate) const END: i64 = civil::END_DAY as i64 * DAY;
/// Far past either end, with room to add offsets and durations without overflow.
pub(crate) const FOREVER: i64 = 1 << 52;
