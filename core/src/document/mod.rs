//! The tree that documents are made of, and reading it with errors that give the path.

mod builder;
mod fields;
#[cfg(feature = "engine")]
mod long_integers;
mod named_code;
#[cfg(feature = "engine")]
mod padding;
#[cfg(feature = "serde")]
mod serde;

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

pub use builder::Builder;
pub(crate) use builder::{merge, resolve_local_zone};
pub(crate) use fields::Fields;
pub(crate) use named_code::{identity, named_code, without_code};
#[cfg(feature = "engine")]
pub(crate) use {
    long_integers::LongIntegers,
    padding::{RESERVED_KEY, is_padded, to_padded_json},
};

use crate::error::{Error, Result, error};
use crate::text::{quoted, trim};
use crate::{Calendar, Dialect, Duration, Hours, Limits, Schedule, Time, Zone};

/// The keys of a schedule under which other schedules or hours stand.
const NESTING: [&str; 5] = ["union", "except", "opens", "closes", "during"];

/// A document, or part of one: JSON's values, and the objects that may stand inside it.
///
/// With the `serde` feature it can be read from and written to JSON, YAML and the like.
///
/// ```
/// use kalends::{Schedule, Value};
///
/// let document = Value::map([("times", Value::list(["09:00", "6:30 PM"])), ("calendar", "weekdays".into())]);
/// assert!(Schedule::new(document).is_ok());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// As the value of a key, the same as leaving the key out.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// Text.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// An object, as its entries in order.
    Map(Vec<(String, Value)>),
    /// A time or date, wherever ISO 8601 text may stand.
    Time(Time),
    /// A schedule, wherever its document may stand.
    Schedule(Schedule),
    /// A calendar, wherever its document may stand.
    Calendar(Calendar),
    /// Hours, wherever their document may stand.
    Hours(Hours),
}

impl Value {
    /// An object with these entries.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// A list of these items.
    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// The error for a value of the wrong type.
    #[cold]
    pub(crate) fn expected(&self, what: &str) -> Error {
        let found = match self {
            Self::Null => "nothing",
            Self::Bool(_) => "true or false",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Text(text) => return error!(Invalid, "expected {what}, found the text {}", quoted(text)),
            Self::List(_) => "a list",
            Self::Map(_) => "an object",
            Self::Time(_) => "a time",
            Self::Schedule(_) => "a schedule",
            Self::Calendar(_) => "a calendar",
            Self::Hours(_) => "hours",
        };
        error!(Invalid, "expected {what}, found {found}")
    }

    pub(crate) fn text(&self) -> Result<&str> {
        match self {
            Self::Text(text) => Ok(text),
            other => Err(other.expected("text")),
        }
    }

    pub(crate) fn integer(&self, range: RangeInclusive<i64>) -> Result<i64> {
        let number = match *self {
            Self::Integer(number) => number,
            Self::Float(number) if number.fract() == 0.0 => number as i64,
            _ => return Err(self.expected("a whole number")),
        };
        match (number < *range.start(), number > *range.end()) {
            (true, _) => Err(error!(OutOfRange, "{number} is too small: the least is {}", range.start())),
            (_, true) => Err(error!(OutOfRange, "{number} is too large: the most is {}", range.end())),
            _ => Ok(number),
        }
    }

    /// The position in `names` of this text, in any letter case. `what` names the kind of word.
    pub(crate) fn choice(&self, what: &str, names: &[&str]) -> Result<usize> {
        let word = trim(self.text()?);
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(word))
            .ok_or_else(|| error!(Invalid, "{} is not {what}", quoted(word)).suggesting(word, names))
    }

    /// Visits each item of a list, or the value itself where one stands in place of a list.
    pub(crate) fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Value) -> Result<()>) -> Result<()> {
        let Self::List(items) = self else { return visit(self) };
        items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| visit(item).map_err(|error| error.under_index(index)))
    }

    /// Reads each item as [`each`](Self::each) visits them.
    pub(crate) fn items<'a, T>(&'a self, mut read: impl FnMut(&'a Value) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::with_capacity(if let Self::List(items) = self { items.len() } else { 1 });
        self.each(&mut |item| read(item).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Adds this value's size, about that of its JSON, to `bytes`, and refuses it past the limits.
    pub(crate) fn measure(&self, limits: &Limits, depth: usize, bytes: &mut usize) -> Result<()> {
        limits.check_value_depth(depth)?;
        *bytes = bytes.saturating_add(match self {
            Self::Text(text) => text.len(),
            Self::Schedule(schedule) => schedule.document_size(),
            Self::Calendar(calendar) => calendar.document_size(),
            Self::Hours(hours) => hours.document_size(),
            _ => 1,
        });
        match self {
            Self::List(items) => items.iter().try_for_each(|item| {
                *bytes += 1;
                item.measure(limits, depth + 1, bytes)
            })?,
            Self::Map(entries) => measure_entries(entries, limits, depth, bytes)?,
            _ => {}
        }
        limits.check_document_size(*bytes)
    }
}

/// [`Value::measure`] for the entries of an object.
pub(crate) fn measure_entries(
    entries: &[(String, Value)],
    limits: &Limits,
    depth: usize,
    bytes: &mut usize,
) -> Result<()> {
    entries.iter().try_for_each(|(key, value)| {
        *bytes += key.len();
        value.measure(limits, depth + 1, bytes)
    })
}

/// An object's entries that have a value, sorted by key.
pub(crate) fn in_key_order(entries: &[(String, Value)]) -> impl Iterator<Item = (&str, &Value)> {
    let mut present: Vec<_> = entries.iter().filter(|(_, value)| !matches!(value, Value::Null)).collect();
    present.sort_unstable_by_key(|(key, _)| key);
    present.into_iter().map(|(key, value)| (key.as_str(), value))
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // Floats are left out because equal ones, 0 and -0, can differ in their bits.
            Self::Null | Self::Float(_) => {}
            Self::Bool(value) => value.hash(state),
            Self::Integer(number) => number.hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(items) => items.hash(state),
            Self::Map(entries) => entries.hash(state),
            Self::Time(time) => time.hash(state),
            Self::Schedule(schedule) => schedule.hash(state),
            Self::Calendar(calendar) => calendar.hash(state),
            Self::Hours(hours) => hours.hash(state),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $convert:expr,)+) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )+};
}

value_from! {
    bool => Value::Bool,
    i32 => |number| Value::Integer(i64::from(number)),
    i64 => Value::Integer,
    f64 => Value::Float,
    &str => |text| Value::Text(String::from(text)),
    String => Value::Text,
    Vec<Value> => Value::List,
    Time => Value::Time,
    chrono::NaiveDate => |date| Value::Time(Time::from(date)),
    chrono::NaiveDateTime => |wall| Value::Time(Time::from(wall)),
    Duration => |duration: Duration| Value::Text(duration.to_string()),
    Zone => |zone: Zone| Value::Text(zone.to_string()),
    Dialect => |dialect: Dialect| Value::from(dialect.name()),
    Schedule => Value::Schedule,
    Calendar => Value::Calendar,
    Hours => Value::Hours,
}

impl<Tz: chrono::TimeZone> From<chrono::DateTime<Tz>> for Value {
    fn from(instant: chrono::DateTime<Tz>) -> Self {
        Self::Time(instant.into())
    }
}
