//! The engine's arguments, from Python objects.

use kalends::engine::{Options, Record, Ticket};
use kalends::{Calendar, Value};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyMapping, PyString, PyTuple};

use super::{Object, Run};
use crate::error::{Result, expected};
use crate::read::{self, Place};
use crate::zone;

pub fn options(
    calendars: Option<&Object<'_>>,
    limits: Option<&Object<'_>>,
    handlers: Option<&Object<'_>>,
) -> Result<Options> {
    let limits = read::limits(limits)?.unwrap_or_default();
    let mut options = Options::default().limits(limits).local_zone(zone::local_zone);
    if let Some(handlers) = handlers {
        options = options.handlers(names(handlers)?);
    }
    let Some(calendars) = calendars else { return Ok(options) };
    let Value::Map(entries) = read::value(calendars, Place::Calendars, limits)? else {
        return Err(expected("a dict of calendars by name", calendars).into());
    };
    for (name, calendar) in entries {
        let calendar = Calendar::with_limits(calendar, limits);
        let calendar = calendar.map_err(|error| error.under_key(&name).under_key("calendars"))?;
        options = options.calendar(name, calendar);
    }
    Ok(options)
}

fn list<T>(items: &Object<'_>, wanted: &str, read: impl Fn(&Object<'_>) -> Result<T>) -> Result<Vec<T>> {
    let iterator = items.try_iter().ok().filter(|_| !items.is_instance_of::<PyString>());
    iterator.ok_or_else(|| expected(wanted, items))?.map(|item| read(&item?)).collect()
}

fn text(object: &Object<'_>) -> Result<String> {
    read::text(object).map(str::to_owned)
}

pub fn names(names: &Object<'_>) -> Result<Vec<String>> {
    list(names, "a list of names", text)
}

/// A mapping's item, or any other object's attribute.
fn field<'py>(object: &Object<'py>, name: &str) -> PyResult<Object<'py>> {
    if object.cast::<PyMapping>().is_ok() { object.get_item(name) } else { object.getattr(name) }
}

pub fn records(records: &Object<'_>) -> Result<Vec<Record>> {
    list(records, "a list of records", |record| {
        let is_row = record.is_instance_of::<PyTuple>() || record.is_instance_of::<PyList>();
        let part = |index: usize, name| {
            let part = if is_row { record.get_item(index) } else { field(record, name) };
            part.map_err(|_| expected("a record with a job, a key and a value", record))
        };
        let value = Some(part(2, "value")?).filter(|value| !value.is_none());
        let (job, key) = (text(&part(0, "job")?)?, text(&part(1, "key")?)?);
        Ok(Record { job, key, value: value.as_ref().map(text).transpose()?, wake: None })
    })
}

/// Reads a run, or anything with a run's `id` and `attempt`.
pub fn ticket(run: &Object<'_>) -> Result<Ticket> {
    if let Ok(run) = run.cast_exact::<Run>() {
        return Ok(run.get().inner.ticket.clone());
    }
    let read = || -> PyResult<(Bound<'_, PyString>, u32)> {
        Ok((field(run, "id")?.cast_into()?, field(run, "attempt")?.extract()?))
    };
    let (id, attempt) = read().map_err(|_| expected("a run, with its id and attempt", run))?;
    Ok(Ticket::new(read::text(&id)?, attempt)?)
}

/// The text to keep of what a handler raised. This cannot fail, or its run would never end.
pub fn failure(error: &Object<'_>) -> String {
    let text = error.str().map(|text| text.to_string_lossy().into_owned()).unwrap_or_default();
    match error.get_type().name() {
        Ok(class) if text.is_empty() && !error.is_instance_of::<PyString>() => class.to_string(),
        Ok(class) if error.is_instance_of::<PyBaseException>() => format!("{class}: {text}"),
        _ => text,
    }
}

/// Its traceback, or nothing. This cannot fail either.
pub fn stack(error: &Object<'_>) -> String {
    let format = || -> PyResult<String> {
        let lines = error.py().import("traceback")?.call_method1("format_exception", (error,))?;
        let text = PyString::new(error.py(), "").call_method1("join", (lines,))?;
        Ok(text.cast_into::<PyString>()?.to_string_lossy().into_owned())
    };
    format().unwrap_or_default()
}
