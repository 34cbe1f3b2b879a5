//! Joining further keys to the document of a schedule or of hours.

use super::{NESTING, Value, in_key_order};
use crate::error::{Result, error};
use crate::text::trim;

/// More than any document has.
const MOST_KEYS: usize = 32;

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
                *name = local_zone().ok_or_else(|| {
                    error!(UnknownZone, "the host's time zone is not known")
                        .with_hint("name the zone")
                        .under_key(key)
                })?;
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
