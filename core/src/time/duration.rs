//! Lengths of time, in calendar and elapsed parts.

use std::fmt;
use std::str::FromStr;

use super::civil::{add_months, day_of, start_of};
use super::dst::instant_of;
use super::{DAY, EARLIEST, END, HOUR, MINUTE, SECOND, YEAR, Zone};
use crate::document::{Fields, Value};
use crate::error::{Error, Result, error};
use crate::language::{Meaning, key};
use crate::text::{digits, is_blank, split_while, strip_one_of, strip_prefix, trim};

/// A length of time that is never negative.
///
/// Months and days keep the wall time; hours and smaller units are elapsed time. So across a change of
/// clocks `P1D` and `PT24H` differ.
///
/// ```
/// let duration: kalends::Duration = "2 days, 90m".parse()?;
/// assert_eq!(duration.to_string(), "P2DT1H30M");
/// # Ok::<(), kalends::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Duration {
    months: i32,
    days: i32,
    millis: i64,
}

const LONGEST: i64 = 10_000 * YEAR;
const BILLION: i64 = 1_000_000_000;

#[derive(Clone, Copy)]
enum Unit {
    Months(i64),
    Days(i64),
    Millis(i64),
}

const KEYS: [&str; 8] = ["years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds"];
/// For each of the `KEYS`: its size, and its short spellings.
const UNITS: [(Unit, &[&str]); 8] = [
    (Unit::Months(12), &["y", "yr", "yrs"]),
    (Unit::Months(1), &["mo", "mos"]),
    (Unit::Days(7), &["w", "wk", "wks"]),
    (Unit::Days(1), &["d"]),
    (Unit::Millis(HOUR), &["h", "hr", "hrs"]),
    (Unit::Millis(MINUTE), &["m", "min", "mins"]),
    (Unit::Millis(SECOND), &["s", "sec", "secs"]),
    (Unit::Millis(1), &["ms"]),
];

/// A duration as its parts are read.
#[derive(Default)]
pub(super) struct Sum {
    pub duration: Duration,
    /// Whether a part was in days or a longer unit, which `0.5d` would not show afterwards.
    pub names_days: bool,
}

/// A decimal number, kept out of floating point so that `0.1` is exact.
#[derive(Clone, Copy)]
struct Amount {
    whole: i64,
    billionths: i64,
}

impl Duration {
    /// Elapsed time, up to 10,000 years.
    pub fn from_millis(millis: u64) -> Self {
        Self { millis: millis.min(LONGEST as u64) as i64, ..Self::default() }
    }

    /// Elapsed time, refusing what is negative or too long.
    pub(crate) fn elapsed(millis: i64) -> Result<Self> {
        let mut duration = Self::default();
        duration.add(Amount::from_value(&Value::Integer(millis))?, Unit::Millis(1))?;
        Ok(duration)
    }

    pub(crate) fn from_days(days: i32) -> Self {
        Self { days, ..Self::default() }
    }

    /// Reads ISO 8601 (`PT2H30M`), short text (`2h30m`, `2 days`) or an object such as `{hours: 2}`.
    ///
    /// # Errors
    /// Any other value, a negative one, a fraction of a month or millisecond, or over 10,000 years.
    pub fn from_value(value: &Value) -> Result<Self> {
        Ok(Sum::from_value(value)?.duration)
    }

    /// As [`from_value`](Self::from_value), refusing zero.
    pub(crate) fn positive(value: &Value) -> Result<Self> {
        Self::from_value(value)?.nonzero()
    }

    pub(crate) fn nonzero(self) -> Result<Self> {
        if self.is_zero() { Err(error!(OutOfRange, key::DURATION_ZERO)) } else { Ok(self) }
    }

    /// The years and months, in months.
    pub fn months(&self) -> i64 {
        self.months.into()
    }

    /// The weeks and days, in days.
    pub fn days(&self) -> i64 {
        self.days.into()
    }

    /// The elapsed part, in milliseconds.
    pub fn millis(&self) -> i64 {
        self.millis
    }

    /// Whether every part is zero.
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn is_elapsed(&self) -> bool {
        self.months == 0 && self.days == 0
    }

    /// The length in milliseconds if months have `month_days` days and clocks do not change.
    pub(crate) fn length(&self, month_days: i64) -> i64 {
        (self.months() * month_days + self.days()) * DAY + self.millis
    }

    /// Adds the calendar part on the wall clock of `zone`, then the elapsed part. An answer past year 9999
    /// is given as the first millisecond after it.
    pub fn add_to(&self, epoch_millis: i64, zone: &Zone) -> i64 {
        let mut instant = epoch_millis.clamp(EARLIEST - DAY, END);
        if !self.is_elapsed() {
            instant = instant_of(*zone, self.add_calendar_part(zone.wall(instant), 1), false);
        }
        (instant + self.millis).min(END)
    }

    /// Adds the months and days, `times` over, in one go so that short months cause no drift.
    pub(crate) fn add_calendar_part(&self, wall: i64, times: i64) -> i64 {
        let day = day_of(wall);
        let moved = if self.months == 0 { day } else { add_months(day, (self.months() * times) as i32) };
        wall + start_of(moved - day) + self.days() * times * DAY
    }

    fn add(&mut self, amount: Amount, unit: Unit) -> Result<()> {
        let too_long = || error!(OutOfRange, key::DURATION_LONG);
        let (Unit::Months(size) | Unit::Days(size) | Unit::Millis(size)) = unit;
        let fraction = amount.billionths * size;
        let whole = amount.whole.saturating_mul(size).saturating_add(fraction / BILLION).min(LONGEST + 1);
        let (mut months, mut days, mut billionths) = (self.months(), self.days(), fraction % BILLION);
        match unit {
            Unit::Months(_) if billionths != 0 => {
                return Err(error!(Invalid, key::MONTH_FRACTION).hinting(key::MONTH_FRACTION_HINT));
            }
            Unit::Months(_) => months += whole,
            Unit::Days(_) => (days, billionths) = (days + whole, billionths * DAY),
            Unit::Millis(_) => self.millis += whole,
        }
        // A third of an hour, written to nine places, is a hair away from a whole millisecond.
        let millis = (billionths + BILLION / 2) / BILLION;
        if (billionths - millis * BILLION).abs() > BILLION / 20 {
            return Err(error!(Invalid, key::DURATION_FINE));
        }
        self.millis += millis;
        self.months = months.try_into().map_err(|_| too_long())?;
        self.days = days.try_into().map_err(|_| too_long())?;
        if self.length(30) > LONGEST { Err(too_long()) } else { Ok(()) }
    }
}

impl Sum {
    pub(super) fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Text(text) => Self::parse(text, trim(text)),
            Value::Map(entries) => {
                let fields = Fields::of_entries(entries, &KEYS)?;
                let mut total = Self::default();
                for (key, (unit, _)) in KEYS.iter().zip(UNITS) {
                    fields.read(key, |value| total.add(Amount::from_value(value)?, unit))?;
                }
                Ok(total)
            }
            other => {
                Err(other.expected("a duration").with_hint("give a unit, as in \"90s\" or {seconds: 90}"))
            }
        }
    }

    /// Reads `body`, a slice of `text`.
    pub(super) fn parse(text: &str, body: &str) -> Result<Self> {
        let body = body.strip_prefix('+').unwrap_or(body);
        match strip_prefix(body, "P") {
            Some(rest) => Self::parse_iso(text, rest),
            None => Self::parse_short(text, body),
        }
    }

    fn add(&mut self, amount: Amount, unit: Unit) -> Result<()> {
        self.names_days |= !matches!(unit, Unit::Millis(_)) && (amount.whole > 0 || amount.billionths > 0);
        self.duration.add(amount, unit)
    }

    fn parse_iso(text: &str, mut rest: &str) -> Result<Self> {
        let mut total = Self::default();
        // Units come in order, and `M` is minutes only after the `T`.
        let mut allowed = 0..4;
        loop {
            if allowed.end == 4
                && let Some(time) = strip_prefix(rest, "T")
            {
                (rest, allowed) = (time, 4..7);
            }
            let (amount, after) = Amount::parse(rest).ok_or_else(|| malformed(text, rest))?;
            let letter = after.bytes().next().map(|letter| letter.to_ascii_uppercase());
            let index = allowed
                .find(|index| Some(b"YMWDHMS"[*index]) == letter)
                .ok_or_else(|| malformed(text, after))?;
            total
                .add(amount, UNITS[index].0)
                .map_err(|error| error.at(text, &rest[..rest.len() - after.len() + 1]))?;
            rest = &after[1..];
            if rest.is_empty() {
                return Ok(total);
            }
        }
    }

    fn parse_short(text: &str, mut rest: &str) -> Result<Self> {
        let mut total = Self::default();
        loop {
            let (amount, after) = Amount::parse(rest).ok_or_else(|| malformed(text, rest))?;
            let (word, after) = split_while(after.trim_start_matches(is_blank), u8::is_ascii_alphabetic);
            let spelled = |index: &usize| {
                let plural = KEYS[*index];
                [plural, &plural[..plural.len() - 1]]
                    .iter()
                    .chain(UNITS[*index].1)
                    .any(|name| name.eq_ignore_ascii_case(word))
            };
            let part = &rest[..rest.len() - after.len()];
            let index = (0..KEYS.len()).find(spelled).ok_or_else(|| malformed(text, part))?;
            total.add(amount, UNITS[index].0).map_err(|error| error.at(text, part))?;
            if after.is_empty() {
                return Ok(total);
            }
            rest = trim(after.strip_prefix(',').unwrap_or(after));
            rest = trim(strip_prefix(rest, "and").unwrap_or(rest));
        }
    }
}

impl Amount {
    fn from_value(value: &Value) -> Result<Self> {
        match *value {
            Value::Integer(whole @ 0..) => Ok(Self { whole, billionths: 0 }),
            Value::Float(number @ 0.0..) => {
                Ok(Self { whole: number as i64, billionths: (number.fract() * BILLION as f64 + 0.5) as i64 })
            }
            Value::Integer(_) | Value::Float(..0.0) => Err(negative()),
            _ => Err(value.expected("a finite number")),
        }
    }

    /// Reads a leading number, and returns the text after it too.
    fn parse(text: &str) -> Option<(Self, &str)> {
        let (whole, rest) = split_while(text, u8::is_ascii_digit);
        let whole = digits(whole)?;
        let Some(rest) = strip_one_of(rest, b".,") else {
            return Some((Self { whole, billionths: 0 }, rest));
        };
        let (fraction, after) = split_while(rest, u8::is_ascii_digit);
        // ISO 8601 allows a decimal comma, but "1,500" may as well mean fifteen hundred.
        if fraction.len() == 3 && text[..text.len() - rest.len()].ends_with(',') {
            return None;
        }
        let fraction = &fraction[..fraction.len().min(9)];
        Some((Self { whole, billionths: digits(fraction)? * 10i64.pow(9 - fraction.len() as u32) }, after))
    }
}

fn negative() -> Error {
    error!(OutOfRange, key::DURATION_NEGATIVE)
}

fn malformed(text: &str, part: &str) -> Error {
    let error = if part.starts_with('-') {
        negative()
    } else {
        error!(Syntax, key::BAD_DURATION, Meaning::excerpt(trim(text))).hinting(key::BAD_DURATION_HINT)
    };
    error.at(text, part)
}

/// Elapsed time, which must be whole milliseconds and not negative.
impl TryFrom<chrono::TimeDelta> for Duration {
    type Error = Error;

    fn try_from(delta: chrono::TimeDelta) -> Result<Self> {
        if delta.subsec_nanos() % 1_000_000 != 0 {
            return Err(error!(Invalid, key::DURATION_FINE));
        }
        Self::elapsed(delta.num_milliseconds())
    }
}

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Sum::parse(text, trim(text))?.duration)
    }
}

/// ISO 8601 text.
impl fmt::Display for Duration {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let part = |formatter: &mut fmt::Formatter, amount: i64, letter: &str| match amount {
            0 => Ok(()),
            _ => write!(formatter, "{amount}{letter}"),
        };
        formatter.write_str("P")?;
        part(formatter, self.months() / 12, "Y")?;
        part(formatter, self.months() % 12, "M")?;
        if self.months == 0 && self.millis == 0 && self.days % 7 == 0 {
            part(formatter, self.days() / 7, "W")?;
        } else {
            part(formatter, self.days(), "D")?;
        }
        if self.millis == 0 {
            return formatter.write_str(if self.is_zero() { "T0S" } else { "" });
        }
        formatter.write_str("T")?;
        part(formatter, self.millis / HOUR, "H")?;
        part(formatter, self.millis / MINUTE % 60, "M")?;
        match self.millis % SECOND {
            0 => part(formatter, self.millis / SECOND % 60, "S"),
            millis => write!(formatter, "{}.{millis:03}S", self.millis / SECOND % 60),
        }
    }
}
