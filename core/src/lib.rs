//! Cron, RRULE, intervals, calendar algebra and DST from one scheduling engine.
//!
//! A [`Schedule`] answers "when does this run?", a [`Calendar`] is a set of dates, and [`Hours`] are when
//! something is open. Nothing here reads a clock or does I/O: the time is always an argument, and zone
//! data is bundled.
//!
//! ```
//! use kalends::{Schedule, Time};
//!
//! let nightly = Schedule::builder("30 2 * * *").timezone("Europe/Berlin").build()?;
//! let next = nightly.next("2027-03-27T12:00Z".parse::<Time>()?)?;
//! // Berlin has no 02:30 that night, so the run comes as the gap ends.
//! assert_eq!(next.unwrap().to_rfc3339(), "2027-03-28T03:00:00+02:00");
//! # Ok::<(), kalends::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod calendar;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod column;
mod cron;
mod document;
#[cfg(feature = "engine")]
#[doc(hidden)]
pub mod driver;
#[cfg(feature = "engine")]
pub mod engine;
mod error;
mod explain;
mod export;
mod hours;
#[cfg(feature = "engine")]
pub mod import;
mod interop;
mod interval;
mod language;
mod limits;
#[doc(hidden)]
pub mod phrase;
mod points;
mod rrule;
mod schedule;
mod text;
mod time;

pub use chrono;

pub use calendar::{By, Calendar, CodeCalendar};
pub use cron::Dialect;
pub use document::{Builder, Value};
pub use error::{Error, ErrorCode, Result};
pub use explain::{
    Conversion, DIALECTS, DescribeOptions, Explanation, HourCycle, InspectedField, Inspection, Stage,
    TextForm, Warning, WarningCode, inspect, inspect_in,
};
pub use hours::Hours;
pub use language::{Locale, translate_error};
pub use limits::Limits;
#[doc(hidden)]
pub use schedule::cron_only;
pub use schedule::{Fold, Gap, Occurrences, Preview, Schedule, ScheduleBuilder};
pub use time::{Duration, Offset, TZDB_VERSION, Time, Zone, parse_date, zones};

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;

/// The JSON Schema of schedule documents. Its `$defs` also has `calendar`, `hours` and `job`.
pub const JSON_SCHEMA: &str = include_str!("../schema.json");
