//! The times that queries and documents take.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeZone};

use super::civil::{Day, day_of, start_of};
use super::dst::{instant_of, while_clock_reads};
use super::{DAY, EARLIEST, END, Zone, iso};
use crate::document::Value;
use crate::error::{Error, Result, error};
use crate::language::key;

/// A query's argument or a document's bound: an instant, a wall time or a date.
///
/// A wall time is read in the schedule's zone; it is shifted in a gap and takes the first pass of a fold.
/// A date is the start of that day. Occurrences are whole milliseconds, and a finer time is compared exactly.
///
/// ```
/// use kalends::{Time, Zone};
///
/// let berlin = Zone::named("Europe/Berlin")?;
/// let wall: Time = "2027-01-04 09:00".parse()?;
/// let instant: Time = "2027-01-04T08:00Z".parse()?;
/// assert_eq!(wall.epoch_millis(&berlin)?, instant.epoch_millis(&berlin)?);
/// # Ok::<(), kalends::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Time {
    pub(crate) millis: i64,
    /// How far after `millis` the time lies: under a million.
    pub(crate) nanos: u32,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Instant,
    Wall { second_pass: bool },
    Date,
}

impl Time {
    /// An instant, in milliseconds since 1970-01-01T00:00Z.
    #[inline]
    pub fn from_epoch_millis(millis: i64) -> Self {
        Self { millis, nanos: 0, kind: Kind::Instant }
    }

    /// An instant, in nanoseconds since 1970-01-01T00:00Z.
    pub fn from_epoch_nanos(nanos: i128) -> Self {
        let millis = nanos.div_euclid(1_000_000).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self { millis, nanos: nanos.rem_euclid(1_000_000) as u32, kind: Kind::Instant }
    }

    /// An instant, in epoch milliseconds that may have a fraction.
    ///
    /// # Errors
    /// `Invalid` for NaN.
    #[inline]
    pub fn from_fractional_millis(millis: f64) -> Result<Self> {
        if millis.is_nan() {
            return Err(error!(Invalid, "the time is not a number, or is an invalid date"));
        }
        Ok(Self {
            millis: millis.floor() as i64,
            nanos: 1_000 * fraction_in_micros(millis),
            kind: Kind::Instant,
        })
    }

    /// A wall time; `fold` picks the second pass where the clock reads it twice.
    pub fn wall(wall: NaiveDateTime, fold: bool) -> Self {
        Self { kind: Kind::Wall { second_pass: fold }, ..wall.and_utc().into() }
    }

    /// The instant in epoch milliseconds, rounded down. `zone` gives a wall time or date its offset.
    ///
    /// # Errors
    /// `OutOfRange` outside years 1 to 9999.
    #[inline]
    pub fn epoch_millis(&self, zone: &Zone) -> Result<i64> {
        // The margin admits the first and last wall times of every zone, and an end just past the last day.
        if !(EARLIEST - DAY..=END + DAY).contains(&self.millis) {
            return Err(outside_years());
        }
        Ok(match self.kind {
            Kind::Instant => self.millis,
            kind => instant_of(*zone, self.millis, kind == Kind::Wall { second_pass: true }),
        })
    }

    /// The first whole millisecond at or after this time.
    #[inline]
    pub(crate) fn ceiling(&self, zone: &Zone) -> Result<i64> {
        Ok(self.epoch_millis(zone)? + i64::from(self.nanos > 0))
    }

    /// An instant as the wall time that `zone` shows, if that names it.
    pub(crate) fn local(instant: i64, zone: Zone) -> Self {
        let wall = zone.wall(instant);
        if instant_of(zone, wall, false) == instant {
            Self::of_wall(wall)
        } else {
            Self::from_epoch_millis(instant)
        }
    }

    pub(crate) fn of_wall(millis: i64) -> Self {
        Self { millis, nanos: 0, kind: Kind::Wall { second_pass: false } }
    }

    pub(crate) fn of_day(day: Day) -> Self {
        Self { millis: start_of(day), nanos: 0, kind: Kind::Date }
    }

    /// The instant of a time that is [`storable`](Self::storable).
    pub(crate) fn instant(&self, zone: Zone) -> i64 {
        if self.kind == Kind::Instant { self.millis } else { instant_of(zone, self.millis, false) }
    }

    /// The instants that a question about this time is about, as half-open spans: for a date, its whole day.
    pub(crate) fn spans(&self, zone: Zone) -> Result<Vec<(i64, i64)>> {
        let from = self.epoch_millis(&zone)?;
        Ok(match self.kind {
            Kind::Date => while_clock_reads(zone, self.millis, self.millis + DAY),
            _ => vec![(from, from + i64::from(self.nanos == 0))],
        })
    }

    /// The wall time as written, or the one that `zone` shows for an instant.
    pub(crate) fn wall_millis(&self, zone: &Zone) -> i64 {
        if self.kind == Kind::Instant { zone.wall(self.millis) } else { self.millis }
    }

    /// Reads a document's time. Text cannot say "second pass", so a wall time that needs it becomes an instant.
    pub(crate) fn from_value(value: &Value, zone: &Zone) -> Result<Self> {
        let mut time = match value {
            Value::Time(time) => *time,
            Value::Text(text) => text.parse()?,
            other => return Err(other.expected("a time such as \"2027-01-04T09:00\"")),
        };
        let instant = time.epoch_millis(zone)?;
        if time.kind == (Kind::Wall { second_pass: true }) {
            time.kind = Kind::Wall { second_pass: false };
            if time.epoch_millis(zone)? != instant {
                time = Self { millis: instant, kind: Kind::Instant, ..time };
            }
        }
        Ok(time)
    }

    /// This time without its fraction of a millisecond, if ISO text can hold it.
    pub(crate) fn storable(self) -> Result<Self> {
        (EARLIEST..END).contains(&self.millis).then_some(Self { nanos: 0, ..self }).ok_or_else(outside_years)
    }
}

/// A float holds a time to about a microsecond. Any fraction at all counts as one.
#[inline]
pub(crate) fn fraction_in_micros(millis: f64) -> u32 {
    let fraction = millis - millis.floor();
    if fraction > 0.0 { ((fraction * 1e3 + 0.5) as u32).clamp(1, 999) } else { 0 }
}

#[cold]
pub(super) fn outside_years() -> Error {
    error!(OutOfRange, key::OUTSIDE_YEARS)
}

impl<Tz: TimeZone> From<DateTime<Tz>> for Time {
    #[inline]
    fn from(instant: DateTime<Tz>) -> Self {
        Self::from(&instant)
    }
}

impl<Tz: TimeZone> From<&DateTime<Tz>> for Time {
    #[inline]
    fn from(instant: &DateTime<Tz>) -> Self {
        let nanos = instant.timestamp_subsec_nanos() % 1_000_000;
        Self { millis: instant.timestamp_millis(), nanos, kind: Kind::Instant }
    }
}

impl From<NaiveDateTime> for Time {
    fn from(wall: NaiveDateTime) -> Self {
        Self::wall(wall, false)
    }
}

impl From<NaiveDate> for Time {
    fn from(date: NaiveDate) -> Self {
        Self::of_day(date.to_epoch_days())
    }
}

impl FromStr for Time {
    type Err = Error;

    /// Reads ISO 8601: with an offset it is an instant, without one a wall time or a date.
    fn from_str(text: &str) -> Result<Self> {
        iso::parse_written(text).map(|(time, _)| time)
    }
}

/// ISO 8601 text. An instant is shown in UTC, and milliseconds only if there are any.
impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let millis = self.millis.clamp(EARLIEST - DAY, END + DAY);
        let mut text = String::with_capacity(24);
        match self.kind {
            Kind::Date => iso::write_day(&mut text, day_of(millis)),
            Kind::Wall { .. } | Kind::Instant => iso::write_wall(&mut text, millis),
        }
        if self.kind == Kind::Instant {
            text.push('Z');
        }
        formatter.write_str(&text)
    }
}
