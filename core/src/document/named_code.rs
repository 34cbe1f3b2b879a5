//! Code calendars under `calendars`, which are stored as their names.

use super::{NESTING, Value, in_key_order};
use crate::calendar::{self, Calendar};
use crate::error::{Result, error};
use crate::text::quoted;

/// Every entry of every `calendars` key in a canonical document, nested ones too.
fn definitions(document: &Value, found: &mut Vec<(String, Value)>) {
    if let Value::List(members) = document {
        members.iter().for_each(|member| definitions(member, found));
    }
    let Value::Map(keys) = document else { return };
    for (key, value) in keys {
        match (key.as_str(), value) {
            ("calendars", Value::Map(names)) => found.extend(names.iter().map(|(name, calendar)| {
                // Only code needs comparing, so the others are not copied.
                (
                    name.clone(),
                    if matches!(calendar, Value::Calendar(_)) {
                        calendar.clone()
                    } else {
                        Value::Bool(false)
                    },
                )
            })),
            (key, nested) if NESTING.contains(&key) => definitions(nested, found),
            _ => {}
        }
    }
}

/// The code calendars that have names, in order of name.
pub(crate) fn named_code(document: &Value) -> Vec<(String, Calendar)> {
    let mut found = Vec::new();
    definitions(document, &mut found);
    let mut named: Vec<(String, Calendar)> = Vec::new();
    for (name, definition) in in_key_order(&found) {
        if let Value::Calendar(code) = definition
            && named.last().is_none_or(|(last, _)| last != name)
        {
            named.push((name.to_owned(), code.clone()));
        }
    }
    named
}

/// A canonical document with each code calendar written as its name, and those calendars.
pub(crate) fn without_code(mut document: Value) -> Result<(Value, Vec<(String, Calendar)>)> {
    let named = named_code(&document);
    drop_definitions(&mut document, &named)?;
    calendar::replace_code(&mut document, &mut |code| {
        let name = named.iter().find(|(_, named)| named == code).map(|(name, _)| name.as_str().into());
        name.ok_or_else(calendar::unnamed_code)
    })?;
    Ok((document, named))
}

/// What equality compares. Where a code calendar is named makes no difference.
pub(crate) fn identity(document: Value) -> (Value, Vec<(String, Calendar)>) {
    without_code(document.clone()).unwrap_or((document, Vec::new()))
}

fn drop_definitions(document: &mut Value, named: &[(String, Calendar)]) -> Result<()> {
    if let Value::List(members) = document {
        return members.iter_mut().try_for_each(|member| drop_definitions(member, named));
    }
    let Value::Map(keys) = document else { return Ok(()) };
    for (key, value) in keys.iter_mut() {
        match (key.as_str(), value) {
            ("calendars", Value::Map(names)) => {
                // On loading, one calendar is supplied for the name, wherever it is used.
                for (name, definition) in names.iter() {
                    let code =
                        named.binary_search_by(|(known, _)| known.cmp(name)).map(|index| &named[index].1);
                    if code
                        .is_ok_and(|code| !matches!(definition, Value::Calendar(defined) if defined == code))
                    {
                        return Err(error!(
                            Invalid,
                            "the name {} is given to a code calendar and to another calendar",
                            quoted(name)
                        )
                        .with_hint("rename one of them, so that the schedule can be stored"));
                    }
                }
                names.retain(|(_, definition)| !matches!(definition, Value::Calendar(_)));
            }
            (key, nested) if NESTING.contains(&key) => drop_definitions(nested, named)?,
            _ => {}
        }
    }
    keys.retain(
        |(key, value)| !matches!((key.as_str(), value), ("calendars", Value::Map(names)) if names.is_empty()),
    );
    Ok(())
}
