//! Core values and errors to JavaScript values.

use std::ops::Range;

use kalends::chrono::NaiveDate;
use kalends::{Error, Time, Value};
use wasm_bindgen::prelude::*;

use crate::builtins::{Array, Date, from_entries};
use crate::handle::Handle;
use crate::{host, reach};

/// The result of an exported function: an `Err` is thrown as a `KalendsError`.
pub type Answer<T> = Result<T, Failure>;

pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        from_error(&error)
    }
}

/// For the hottest exports, in place of an [`Answer`], which crosses as an array. Infinity means that
/// `wasm-imports.ts` holds the error.
#[inline]
pub fn or_failed(result: kalends::Result<f64>) -> f64 {
    result.unwrap_or_else(|error| {
        host::hold_failure(from_error(&error));
        f64::INFINITY
    })
}

/// Makes a `KalendsError`.
#[cold]
pub fn from_error(error: &Error) -> JsValue {
    host::create_error(object([
        ("code", error.code().as_str().into()),
        ("message", error.message().into()),
        ("hint", error.hint().into()),
        ("path", error.path().into()),
        ("text", error.text().into()),
        ("span", error.span_utf16().map(from_span).into()),
        ("params", from_value(&Value::Map(error.params()))),
        ("wording", error.wording().into()),
        ("cause", reach::cause(error).into()),
    ]))
}

/// Makes a `Span` from a range of UTF-16 indices.
pub fn from_span(span: Range<usize>) -> JsValue {
    Array::of2(&span.start.into(), &span.end.into()).into()
}

pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let list = Array::new();
    for (key, value) in entries {
        push_entry(&list, key, value);
    }
    from_entries(&list)
}

/// Apart from [`object`], which is compiled once for each number of entries.
fn push_entry(list: &Array, key: &str, value: JsValue) {
    list.push(&Array::of2(&key.into(), &value));
}

pub fn date(epoch_millis: i64) -> JsValue {
    Date::new(epoch_millis as f64).into()
}

/// chrono's own formatting would add to the wasm's size.
pub fn from_date(date: NaiveDate) -> JsValue {
    Time::from(date).to_string().into()
}

/// A missing field of a result is `null`, so that it survives `JSON.stringify`.
pub fn nullable(value: Option<impl Into<JsValue>>) -> JsValue {
    value.map_or(JsValue::NULL, Into::into)
}

pub fn from_value(value: &Value) -> JsValue {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Integer(number) => (*number as f64).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.iter().map(from_value).collect::<Array>().into(),
        Value::Map(entries) => object(entries.iter().map(|(key, value)| (key.as_str(), from_value(value)))),
        Value::Time(time) => time.to_string().into(),
        other => reach::from_compiled(other),
    }
}

/// As [`from_value`], for a job's document, whose integers keep their digits as bigints if they must.
#[cfg(feature = "engine")]
pub fn from_job(value: &Value) -> JsValue {
    match value {
        Value::Integer(number) if number.unsigned_abs() > crate::input::MAX_SAFE => (*number).into(),
        Value::List(items) => items.iter().map(from_job).collect::<Array>().into(),
        Value::Map(entries) => object(entries.iter().map(|(key, value)| (key.as_str(), from_job(value)))),
        other => from_value(other),
    }
}

/// The document of a schedule, a calendar or hours, with its code calendars left in as functions.
#[wasm_bindgen(js_name = liveDocument)]
pub fn live_document(handle: &Handle) -> JsValue {
    from_value(&handle.value())
}
