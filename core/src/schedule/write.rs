//! Schedule documents as they are stored and compared.

use super::spec::{FOLDS, GAPS, Source, Spec};
use crate::calendar::{self, Calendar};
use crate::cron::Dialect;
use crate::document::{Value, in_key_order};
use crate::error::{Result, error};
use crate::points::sorted;
use crate::text::quoted;
use crate::time::write_time_of_day;

/// One spelling for each document: text under its source's key, and names, times and durations written alike.
pub(super) fn document(spec: &Spec) -> Value {
    let mut keys: Vec<(String, Value)> = Vec::new();
    let mut put = |key: &str, value: Option<Value>| keys.extend(value.map(|value| (key.to_owned(), value)));
    let list = |specs: &[Spec]| Value::List(specs.iter().map(document).collect());
    let text = |value: &dyn std::fmt::Display| Value::Text(value.to_string());
    match &spec.source {
        Source::Cron(cron) => {
            put("cron", Some(cron.canonical_text().into()));
            put("dialect", (cron.dialect != Dialect::Unix).then(|| cron.dialect.name().into()));
            put("seed", cron.seed.map(Value::from));
        }
        Source::Rule(recurrence) => put("rrule", Some(recurrence.canonical_text().into())),
        Source::Every(every) => put("every", Some(text(every))),
        Source::At(times) if times.len() == 1 => put("at", Some(text(&times[0]))),
        Source::At(times) => put("at", Some(Value::List(times.iter().map(|time| text(time)).collect()))),
        Source::Times(times) => {
            put("times", Some(Value::list(sorted(times.clone()).into_iter().map(write_time_of_day))))
        }
        Source::Union(members) => put("union", Some(list(members))),
    }
    put("timezone", spec.named_zone.map(|zone| text(&zone)));
    let calendars = spec.fields.get("calendars").map(calendar::canonical);
    put("calendars", calendars.filter(|names| !matches!(names, Value::Map(names) if names.is_empty())));
    put("calendar", spec.fields.get("calendar").map(calendar::canonical));
    put("reschedule", spec.fields.get("reschedule").map(calendar::canonical));

    let gap = GAPS.1.iter().position(|gap| Some(*gap) == spec.gap).map(|index| ("gap", GAPS.0[index].into()));
    let fold =
        FOLDS.1.iter().position(|fold| Some(*fold) == spec.fold).map(|index| ("fold", FOLDS.0[index].into()));
    put("dst", (gap.is_some() || fold.is_some()).then(|| Value::map(gap.into_iter().chain(fold))));
    put("except", (!spec.except.is_empty()).then(|| list(&spec.except)));
    put("start", spec.start.map(|start| text(&start)));
    put("end", spec.end.map(|end| text(&end)));
    put("limit", spec.limit.map(|limit| Value::Integer(limit as i64)));
    put("lasting", spec.lasting.map(|lasting| text(&lasting)));
    Value::Map(keys)
}

/// Every entry of every `calendars` key in a canonical document, nested ones too.
fn definitions(document: &Value, found: &mut Vec<(String, Value)>) {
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
            ("union" | "except", Value::List(members)) => {
                members.iter().for_each(|member| definitions(member, found))
            }
            _ => {}
        }
    }
}

/// The code calendars that have names, in order of name.
pub(super) fn named_code(document: &Value) -> Vec<(String, Calendar)> {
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
pub(super) fn without_code(mut document: Value) -> Result<(Value, Vec<(String, Calendar)>)> {
    let named = named_code(&document);
    drop_definitions(&mut document, &named)?;
    calendar::replace_code(&mut document, &mut |code| {
        let name = named.iter().find(|(_, named)| named == code).map(|(name, _)| name.as_str().into());
        name.ok_or_else(calendar::unnamed_code)
    })?;
    Ok((document, named))
}

fn drop_definitions(document: &mut Value, named: &[(String, Calendar)]) -> Result<()> {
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
            ("union" | "except", Value::List(members)) => {
                members.iter_mut().try_for_each(|member| drop_definitions(member, named))?
            }
            _ => {}
        }
    }
    keys.retain(
        |(key, value)| !matches!((key.as_str(), value), ("calendars", Value::Map(names)) if names.is_empty()),
    );
    Ok(())
}
