//! Schedule documents as they are stored and compared.

use super::source::Source;
use super::spec::{FOLDS, GAPS, Spec};
use crate::calendar;
use crate::cron::Dialect;
use crate::document::Value;
use crate::points::sorted;
use crate::time::{write_days, write_time_of_day};

/// One spelling for each document: text under its source's key, and names, times and durations written alike.
pub(super) fn document(spec: &Spec) -> Value {
    Value::Map(keys(spec))
}

type Entries = Vec<(String, Value)>;

pub(super) fn keys(spec: &Spec) -> Entries {
    let mut keys = expression(spec);
    let mut put = |key: &str, value: Option<Value>| keys.extend(value.map(|value| (key.to_owned(), value)));
    let list = |specs: &[Spec]| Value::List(specs.iter().map(document).collect());
    match &spec.source {
        Source::Cron(_) | Source::Every(_) | Source::At(_) => {}
        Source::Rule(recurrence) => put("rrule", Some(recurrence.canonical_text().into())),
        Source::Times(times) => {
            put("times", Some(Value::list(sorted(times.clone()).into_iter().map(write_time_of_day))))
        }
        Source::Union(members) => put("union", Some(list(members))),
        Source::Edges(hours, side) => put(side.key(), Some(hours.document())),
    }
    put("anchor", spec.anchor.map(|anchor| text(&anchor)));
    put("timezone", timezone(spec));
    let calendars = spec.fields.get("calendars").map(calendar::canonical);
    put("calendars", calendars.filter(|names| !matches!(names, Value::Map(names) if names.is_empty())));
    put("calendar", spec.fields.get("calendar").map(calendar::canonical));
    put("reschedule", spec.fields.get("reschedule").map(calendar::canonical));
    put("dst", dst(spec));
    put("offset", spec.offset.map(|offset| text(&offset)));
    put("during", spec.during.as_ref().map(|hours| hours.document()));
    put("except", (!spec.except.is_empty()).then(|| list(&spec.except)));
    put("start", spec.start.map(|start| text(&start)));
    put("end", spec.end.map(|end| text(&end)));
    put("limit", spec.limit.map(|limit| Value::Integer(limit as i64)));
    let overrides =
        spec.overrides.iter().map(|one| (one.key.to_string(), one.to.map_or(Value::Null, |to| text(&to))));
    put("overrides", (!spec.overrides.is_empty()).then(|| Value::Map(overrides.collect())));
    put("lasting", spec.lasting.map(|lasting| text(&lasting)));
    keys
}

/// The keys that a cron expression, its zone and its DST policy come to.
pub(super) fn expression_keys(spec: &Spec) -> Entries {
    let mut keys = expression(spec);
    for (key, value) in [("timezone", timezone(spec)), ("dst", dst(spec))] {
        keys.extend(value.map(|value| (key.to_owned(), value)));
    }
    keys
}

/// The source, if it is one that a cron expression can be.
fn expression(spec: &Spec) -> Entries {
    let mut keys = Entries::new();
    let mut put = |key: &str, value: Option<Value>| keys.extend(value.map(|value| (key.to_owned(), value)));
    match &spec.source {
        Source::Cron(cron) => {
            put("cron", Some(cron.canonical_text().into()));
            put("dialect", (cron.dialect != Dialect::Unix).then(|| cron.dialect.name().into()));
            put("seed", cron.seed.map(Value::from));
        }
        Source::Every(every) => put("every", Some(text(every))),
        Source::At(times) => {
            let ranges = spec.ranges.iter().map(|range| write_days(*range).into());
            let mut items: Vec<Value> = times.iter().map(|time| text(time)).chain(ranges).collect();
            put("at", if items.len() == 1 { items.pop() } else { Some(Value::List(items)) });
        }
        _ => {}
    }
    keys
}

fn timezone(spec: &Spec) -> Option<Value> {
    spec.named_zone.map(|zone| text(&zone))
}

fn dst(spec: &Spec) -> Option<Value> {
    let gap = GAPS.1.iter().position(|gap| Some(*gap) == spec.gap).map(|index| ("gap", GAPS.0[index].into()));
    let fold =
        FOLDS.1.iter().position(|fold| Some(*fold) == spec.fold).map(|index| ("fold", FOLDS.0[index].into()));
    (gap.is_some() || fold.is_some()).then(|| Value::map(gap.into_iter().chain(fold)))
}

fn text(value: &dyn std::fmt::Display) -> Value {
    Value::Text(value.to_string())
}
