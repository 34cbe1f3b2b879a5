//! Durations with a direction.

use std::fmt;

use super::civil::{Month, day_of};
use super::dst::instant_of;
use super::duration::Sum;
use super::{DAY, Duration, EARLIEST, END, Zone};
use crate::document::Value;
use crate::error::{Result, error};
use crate::text::trim;

/// A duration, forwards or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shift {
    pub size: Duration,
    /// 1 or -1.
    pub sign: i64,
}

impl Shift {
    /// Reads a duration that may be negative: `-10m`, `-PT10M` or `{minutes: -10}`.
    pub(crate) fn from_value(value: &Value) -> Result<Self> {
        read(value).map(|(sum, sign)| Self { size: sum.duration, sign })
    }

    /// As [`from_value`](Self::from_value), in milliseconds, where a day has no agreed length.
    pub(crate) fn open_millis(value: &Value) -> Result<i64> {
        match read(value)? {
            (Sum { names_days: true, .. }, _) => {
                Err(error!(Invalid, "days and longer units are ambiguous as amounts of open time")
                    .with_hint("give hours, as in \"16h\"; for whole working days use Calendar.add"))
            }
            (sum, sign) => Ok(sign * sum.duration.millis()),
        }
    }

    pub(crate) fn reversed(self) -> Self {
        Self { sign: -self.sign, ..self }
    }

    /// Moves an instant: by the calendar part on the wall clock of `zone`, then by the elapsed part. An answer
    /// outside years 1 to 9999 is given as a day beyond them.
    pub(crate) fn apply(self, mut instant: i64, zone: Zone) -> i64 {
        if self.sign < 0 && self.size.months() > Month::of(day_of(instant)).index().into() {
            return EARLIEST - DAY;
        }
        if !self.size.is_elapsed() {
            instant = instant_of(zone, self.size.add_calendar_part(zone.wall(instant), self.sign), false);
        }
        (instant + self.sign * self.size.millis()).clamp(EARLIEST - DAY, END + DAY)
    }
}

fn read(value: &Value) -> Result<(Sum, i64)> {
    match value {
        Value::Text(text) => match trim(text).strip_prefix(['-', '−']) {
            Some(body) => Ok((Sum::parse(text, trim(body))?, -1)),
            None => Ok((Sum::from_value(value)?, 1)),
        },
        Value::Map(parts) if parts.iter().any(|(_, amount)| number(amount) < 0.0) => {
            if parts.iter().any(|(_, amount)| number(amount) > 0.0) {
                return Err(error!(Invalid, "the parts of a duration must all have one sign"));
            }
            let size = |amount: &Value| match *amount {
                Value::Integer(number) => Value::Integer(number.saturating_abs()),
                Value::Float(number) => Value::Float(number.abs()),
                _ => amount.clone(),
            };
            let sizes = Value::map(parts.iter().map(|(unit, amount)| (unit.as_str(), size(amount))));
            Ok((Sum::from_value(&sizes)?, -1))
        }
        _ => Ok((Sum::from_value(value)?, 1)),
    }
}

fn number(amount: &Value) -> f64 {
    match *amount {
        Value::Integer(number) => number as f64,
        Value::Float(number) => number,
        _ => 0.0,
    }
}

/// ISO 8601 text.
impl fmt::Display for Shift {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", if self.sign < 0 { "-" } else { "" }, self.size)
    }
}
