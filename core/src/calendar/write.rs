//! Calendar documents as they are stored and compared.

use super::Calendar;
use crate::document::{Value, in_key_order};
use crate::error::{Error, Result, error};

/// A document with keys in order, and with dates and built calendars written out. Code stays as it is.
pub(crate) fn canonical(document: &Value) -> Value {
    match document {
        Value::Calendar(calendar) => calendar.to_live_document(),
        Value::Time(time) => time.to_string().into(),
        Value::Float(number) => Value::Integer(*number as i64),
        Value::List(items) => Value::List(items.iter().map(canonical).collect()),
        Value::Map(entries) => Value::map(in_key_order(entries).map(|(key, value)| (key, canonical(value)))),
        other => other.clone(),
    }
}

/// Puts something else in place of each code calendar in a canonical document.
pub(crate) fn replace_code(
    document: &mut Value,
    replace: &mut dyn FnMut(&Calendar) -> Result<Value>,
) -> Result<()> {
    match document {
        Value::Calendar(code) => *document = replace(code)?,
        Value::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                replace_code(item, replace).map_err(|error| error.under_index(index))?;
            }
        }
        Value::Map(entries) => {
            for (key, value) in entries {
                replace_code(value, replace).map_err(|error| error.under_key(key))?;
            }
        }
        _ => {}
    }
    Ok(())
}

#[cold]
pub(crate) fn unnamed_code() -> Error {
    error!(Invalid, "a code calendar with no name cannot be stored").with_hint(
        "name it under \"calendars\", or make a plain list of dates with Calendar.freeze(start, end)",
    )
}
