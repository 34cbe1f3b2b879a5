//! Joining further keys to the document of a schedule or of hours.

use std::marker::PhantomData;

use super::{NESTING, Value, in_key_order};
use crate::error::Result;
use crate::limits::BoxedLimits;
use crate::text::trim;
use crate::{Limits, Zone};

/// More than any document has.
const MOST_KEYS: usize = 32;

/// A [`Schedule`](crate::Schedule) or [`Hours`](crate::Hours) in the making.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<T> {
    pub(crate) source: Value,
    pub(crate) keys: Vec<(String, Value)>,
    pub(crate) limits: Option<BoxedLimits>,
    pub(crate) local_zone: fn() -> Option<String>,
    builds: PhantomData<T>,
}

impl<T> Builder<T> {
    pub(crate) fn new(source: Value) -> Self {
        Self { source, keys: Vec::new(), limits: None, local_zone: || None, builds: PhantomData }
    }

    /// Sets the `timezone` key.
    pub fn timezone(self, zone: impl Into<Value>) -> Self {
        self.key("timezone", zone)
    }

    /// Sets one of the document's keys, in place of any value that it has. `calendars` is merged name by
    /// name instead, and a null value changes nothing.
    pub fn key(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        // A schedule keeps its keys, and there may be a million schedules.
        self.keys.reserve_exact(1);
        self.keys.push((key.into(), value.into()));
        self
    }

    /// Sets the limits for reading the document and for queries.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = Some(limits.into());
        self
    }

    /// Says how to learn the host's zone, which `timezone: "local"` asks for once, when it is built.
    pub fn local_zone(mut self, name: fn() -> Option<String>) -> Self {
        self.local_zone = name;
        self
    }
}

/// Puts `added` in place of the same keys. `calendars` is merged name by name, and a null changes nothing.
pub(crate) fn merge(keys: &mut Vec<(String, Value)>, added: Vec<(String, Value)>) {
    if keys.is_empty() && added.len() < 2 {
        *keys = added;
        return;
    }
    for (key, value) in added {
        // Past this many keys some are unknown, and reading will say so.
        let known = keys.iter_mut().take(MOST_KEYS).find(|(known, _)| *known == key);
        match (known, value) {
            (Some(_), Value::Null) => {}
            (Some((_, Value::Map(names))), Value::Map(added)) if key == "calendars" => {
                let replaced: Vec<&str> = in_key_order(&added).map(|(name, _)| name).collect();
                names.retain(|(name, _)| replaced.binary_search(&name.as_str()).is_err());
                names.extend(added);
            }
            (Some((_, known)), value) => *known = value,
            (None, value) => keys.push((key, value)),
        }
    }
}

/// Writes the host's zone in place of `"local"`, so that the document means the same on every machine.
pub(crate) fn resolve_local_zone(
    keys: &mut [(String, Value)],
    local_zone: fn() -> Option<String>,
) -> Result<()> {
    for (key, value) in keys {
        match (key.as_str(), value) {
            ("timezone", Value::Text(name)) if trim(name).eq_ignore_ascii_case("local") => {
                *name =
                    Zone::named_or_local(name, local_zone).map_err(|error| error.under_key(key))?.to_string();
            }
            (key, Value::Map(keys)) if NESTING.contains(&key) => resolve_local_zone(keys, local_zone)?,
            (key, Value::List(members)) if NESTING.contains(&key) => {
                for member in members {
                    if let Value::Map(keys) = member {
                        resolve_local_zone(keys, local_zone)?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}
