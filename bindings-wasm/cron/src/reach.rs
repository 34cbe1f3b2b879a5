//! In place of `bindings-wasm/src/reach.rs`.

use kalends::cron_only::{self, lacking};
pub use kalends::cron_only::{build, count, describe, inspect_in, lint};
use kalends::{Error, Result, Schedule, Value};
use wasm_bindgen::prelude::*;

use crate::output::{from_error, from_value};

pub fn document(schedule: &Schedule) -> Result<Value> {
    Ok(cron_only::document(schedule))
}

pub fn equal(left: &Value, right: &Value) -> bool {
    matches!((left, right), (Value::Schedule(left), Value::Schedule(right)) if cron_only::equal(left, right))
}

pub fn to_calendar(_: JsValue) -> Result<Value> {
    Err(lacking("calendars"))
}

pub fn from_compiled(value: &Value) -> JsValue {
    if let Value::Schedule(schedule) = value {
        from_value(&cron_only::document(schedule))
    } else {
        JsValue::NULL
    }
}

pub fn cause(_: &Error) -> Option<JsValue> {
    None
}

/// The error for calling a function that only the larger wasms have.
#[wasm_bindgen]
pub fn lacks() -> JsValue {
    from_error(&lacking("what this call needs"))
}
