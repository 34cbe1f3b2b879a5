//! The core's document values as Python objects.

use kalends::{Error, ErrorCode, Limits, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::calendar::Calendar;
use crate::code_calendar::{self, Owners};
use crate::error::Result;
use crate::hours::Hours;
use crate::schedule::Schedule;

/// The version of the arguments that pickles give to `kalends._pickles`.
const PICKLE_VERSION: u8 = 1;
/// The most characters of a document that a `repr` shows.
const LONGEST_REPR: usize = 500;

/// Writes a value whose code calendars are held by `owners` (none, if they are pinned).
pub fn value<'py>(py: Python<'py>, value: &Value, owners: &Owners) -> Result<Bound<'py, PyAny>> {
    Ok(match value {
        Value::Null => py.None().into_bound(py),
        Value::Bool(flag) => flag.into_bound_py_any(py)?,
        Value::Integer(number) => number.into_bound_py_any(py)?,
        Value::Float(number) => number.into_bound_py_any(py)?,
        Value::Text(text) => text.into_bound_py_any(py)?,
        Value::Time(time) => time.to_string().into_bound_py_any(py)?,
        Value::List(items) => {
            let items = items.iter().map(|item| self::value(py, item, owners));
            PyList::new(py, items.collect::<Result<Vec<_>>>()?)?.into_any()
        }
        Value::Map(entries) => {
            let dict = PyDict::new(py);
            for (key, item) in entries {
                dict.set_item(key, self::value(py, item, owners)?)?;
            }
            dict.into_any()
        }
        Value::Schedule(inner) => {
            Schedule { inner: inner.clone(), owners: owners.share(py) }.into_bound_py_any(py)?
        }
        Value::Hours(inner) => {
            Hours { inner: inner.clone(), owners: owners.share(py) }.into_bound_py_any(py)?
        }
        Value::Calendar(inner) => match code_calendar::source(py, inner) {
            Some(source) => source?,
            None => Calendar { inner: inner.clone(), owners: owners.share(py) }.into_bound_py_any(py)?,
        },
        other => {
            return Err(Error::new(ErrorCode::Unsupported, format!("{other:?} has no Python form")).into());
        }
    })
}

/// `class(document)`, cut short if the document is long.
pub fn repr(py: Python<'_>, class: &str, document: &Value, owners: &Owners) -> Result<String> {
    let text = value(py, document, owners)?.repr()?.to_string();
    Ok(match text.char_indices().nth(LONGEST_REPR) {
        Some((end, _)) => format!("{class}({}...)", &text[..end]),
        None => format!("{class}({text})"),
    })
}

/// What a pickle keeps of a schedule or of hours.
pub fn state(
    document: Value,
    named: Vec<(String, kalends::Calendar)>,
    limits: Limits,
) -> Vec<(&'static str, Value)> {
    let named = named.into_iter().map(|(name, calendar)| (name, calendar.into()));
    vec![("document", document), ("calendars", Value::Map(named.collect())), ("limits", limits.to_value())]
}

/// What `__reduce__` returns: a function of `kalends._pickles`, and its arguments.
pub fn reduced<'py>(
    py: Python<'py>,
    restore: &str,
    state: Vec<(&str, Value)>,
    owners: &Owners,
) -> Result<Bound<'py, PyAny>> {
    let state = Value::Map(state.into_iter().map(|(key, item)| (key.to_owned(), item)).collect());
    let restore = py.import("kalends._pickles")?.getattr(restore)?;
    Ok((restore, (PICKLE_VERSION, value(py, &state, owners)?)).into_bound_py_any(py)?)
}
