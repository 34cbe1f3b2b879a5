//! Lets stored JSON hold the one key that serde_json keeps for itself.
//!
//! A `RawValue` refuses an object that starts with that key, however it is escaped. So such an object is
//! stored behind two entries with one key, which no accepted value has, and reading a [`Value`] drops them.

use serde::Serialize;
use serde_json::value::RawValue;

use super::Value;

pub(crate) const RESERVED_KEY: &str = "$serde_json::private::RawValue";

/// A quote inside a string is escaped, so this can only be the start of an object.
const BARE: &str = r#"{"$serde_json::private::RawValue":"#;
const PADDED: &str = r#"{"":0,"":0,"$serde_json::private::RawValue":"#;

/// As `serde_json::value::to_raw_value`, for any keys.
pub(crate) fn to_padded_json(value: &impl Serialize) -> serde_json::Result<Box<RawValue>> {
    let json = serde_json::to_string(value)?;
    RawValue::from_string(if json.contains(BARE) { json.replace(BARE, PADDED) } else { json })
}

pub(crate) fn is_padded(entries: &[(String, Value)]) -> bool {
    let [(first, Value::Integer(0)), (second, Value::Integer(0)), (third, _), ..] = entries else {
        return false;
    };
    first.is_empty() && second.is_empty() && third == RESERVED_KEY
}

pub(super) fn unpadded(mut entries: Vec<(String, Value)>) -> Vec<(String, Value)> {
    if is_padded(&entries) {
        entries.drain(..2);
    }
    entries
}
