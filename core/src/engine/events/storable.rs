//! Refuses a new job that could be stored but not loaded again. Loading never asks this, as it must take
//! whatever an earlier release accepted.

use super::json::{entries, field, make_plain};
use super::trigger::Trigger;
use crate::document::RESERVED_KEY;
use crate::error::error;
use crate::{Limits, Result, Value};

/// No ISO text of a time is longer.
const TIME_TEXT: usize = 40;

/// `on` is the document's compiled trigger.
pub(crate) fn check_storable(document: &Value, on: Option<&Trigger>, limits: &Limits) -> Result<()> {
    // These two become keys in stored objects that are not read as a `Value`, and so cannot be padded.
    let reserved = || error!(Invalid, "the name \"{RESERVED_KEY}\" is reserved");
    if matches!(field(document, "id"), Some(Value::Text(id)) if id == RESERVED_KEY) {
        return Err(reserved().under_key("id"));
    }
    let mut correlations = on.iter().flat_map(|on| &on.filters).flat_map(|filter| &filter.correlations);
    if correlations.any(|correlation| correlation.name == RESERVED_KEY) {
        return Err(reserved().under_key("on"));
    }

    // A trigger is stored with its shared `correlate` inside each filter, which is deeper and longer.
    let mut stored_on = on.map(Trigger::to_document);
    stored_on.iter_mut().try_for_each(|on| make_plain(on, 0)).map_err(|error| error.under_key("on"))?;
    let mut size = field(document, "payload").map_or(0, count_times) * TIME_TEXT;
    entries(document)?.try_for_each(|(key, value)| {
        size += key.len();
        stored_on.as_ref().filter(|_| key == "on").unwrap_or(value).measure(limits, 1, &mut size)
    })
}

/// A time is measured as one byte, but stored as text.
fn count_times(value: &Value) -> usize {
    match value {
        Value::Time(_) => 1,
        Value::List(items) => items.iter().map(count_times).sum(),
        Value::Map(entries) => entries.iter().map(|(_, item)| count_times(item)).sum(),
        _ => 0,
    }
}
