//! Schedules for people: descriptions, warnings, reasons, conversions and help for editors.
//!
//! A schedule keeps none of its syntax, so everything here reads the document again when it is asked.

mod codes;
mod convert;
mod describe;
mod inspect;
mod lint;
mod mismatch;
mod pattern;
mod reason;
mod words;

pub use codes::{Stage, TextForm, WarningCode};
pub use convert::Conversion;
pub(crate) use describe::describe_expression;
pub use describe::{DescribeOptions, HourCycle};
pub use inspect::{InspectedField, Inspection, inspect, inspect_expression, inspect_in};
pub use lint::Warning;
pub(crate) use lint::lint_expression;
pub use reason::Explanation;

use crate::cron::Dialect;

/// The names of the cron dialects.
pub const DIALECTS: [&str; 10] = Dialect::NAMES;
