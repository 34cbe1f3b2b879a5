//! Events and filters as plain JSON.

use std::borrow::Cow;

use crate::document::is_padded;
use crate::error::error;
use crate::{Result, Value};

/// Leaves room for a record's wrapping within the 128 levels that serde_json reads back.
pub(super) const MAX_DEPTH: usize = 100;

/// The value under `key`, unless it is absent or null.
pub(crate) fn field<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    let Value::Map(entries) = value else { return None };
    let (_, found) = entries.iter().rfind(|(name, _)| name == key)?;
    (*found != Value::Null).then_some(found)
}

/// An object's entries, but for the null ones, which count as absent.
pub(super) fn entries(value: &Value) -> Result<impl Iterator<Item = &(String, Value)>> {
    let Value::Map(entries) = value else { return Err(value.expected("an object")) };
    Ok(entries.iter().filter(|(_, value)| *value != Value::Null))
}

/// Text, a number or a boolean as it would be written in a header.
pub(crate) fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
    Some(match value {
        Value::Text(text) => text.into(),
        Value::Integer(number) => number.to_string().into(),
        Value::Float(number) => {
            whole(*number).map_or_else(|| number.to_string(), |number| number.to_string()).into()
        }
        Value::Bool(flag) => flag.to_string().into(),
        _ => return None,
    })
}

/// The integer that a float stands for, since JavaScript cannot tell the two apart.
pub(super) fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() <= 2f64.powi(53)).then_some(number as i64)
}

/// Turns times into ISO text and refuses whatever else would not come back from JSON.
pub(crate) fn make_plain(value: &mut Value, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(error!(TooLarge, "nested more than the limit of {MAX_DEPTH} levels deep"));
    }
    match value {
        Value::Time(time) => *value = Value::Text(time.to_string()),
        Value::Float(number) if !number.is_finite() => {
            return Err(error!(Invalid, "{number} is not a JSON number"));
        }
        Value::Schedule(_) | Value::Calendar(_) | Value::Hours(_) => {
            return Err(error!(Invalid, "only JSON values and times can stand here"));
        }
        Value::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                make_plain(item, depth + 1).map_err(|error| error.under_index(index))?;
            }
        }
        Value::Map(entries) if is_padded(entries) => {
            return Err(error!(Invalid, "the key \"\" is given twice"));
        }
        Value::Map(entries) => {
            for (key, item) in entries {
                make_plain(item, depth + 1).map_err(|error| error.under_key(key))?;
            }
        }
        _ => {}
    }
    Ok(())
}
