//! The calls that reach all of the core. `kalends/cron` shares the modules that make them, and has its own of this.

use std::error::Error as _;

pub use kalends::inspect_in;
use kalends::{DescribeOptions, Error, Locale, Result, Schedule, ScheduleBuilder, Time, Value, Warning};
use wasm_bindgen::JsValue;

use crate::code_calendar::{self, Thrown};
use crate::output::from_value;

pub fn build(builder: ScheduleBuilder) -> Result<Schedule> {
    builder.build()
}

pub fn document(schedule: &Schedule) -> Result<Value> {
    schedule.to_document()
}

pub fn count(schedule: &Schedule, start: Time, end: Time) -> Result<u64> {
    schedule.count(start, end)
}

pub fn describe(schedule: &Schedule, options: DescribeOptions) -> String {
    schedule.describe(options)
}

pub fn lint(schedule: &Schedule, now: Time, locale: Locale) -> Result<Vec<Warning>> {
    schedule.lint_in(now, locale)
}

pub fn equal(left: &Value, right: &Value) -> bool {
    left == right
}

pub fn to_calendar(function: JsValue) -> Result<Value> {
    Ok(code_calendar::from_function(function).into())
}

/// The document of a schedule, a calendar or hours, with its code calendars as functions.
pub fn from_compiled(value: &Value) -> JsValue {
    match value {
        Value::Schedule(schedule) => from_value(&schedule.to_live_document()),
        Value::Hours(hours) => from_value(&hours.to_live_document()),
        Value::Calendar(calendar) => {
            code_calendar::to_function(calendar).unwrap_or_else(|| from_value(&calendar.to_live_document()))
        }
        _ => JsValue::NULL,
    }
}

/// What the user's code threw, if that is behind the error.
pub fn cause(error: &Error) -> Option<JsValue> {
    let mut sources = std::iter::successors(error.source(), |&source| source.source());
    sources.find_map(|source| source.downcast_ref::<Thrown>()).map(|thrown| thrown.value.clone())
}
