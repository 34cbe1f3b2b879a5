//! Schedules of a cron expression, its zone and its DST policy alone.
//!
//! They are ordinary schedules, and every query takes them. But each function here stands for one that reaches the
//! code of rules, calendars and hours, so a program that calls these in their place links none of that.

use super::source::{Implied, Source, locate, read_cron, settle_zone};
use super::spec::{KEYS, Spec};
use super::{Form, Schedule, ScheduleBuilder, Written, form, write};
use crate::document::Fields;
use crate::error::{Error, Result, error};
/// For [`inspect_in`](crate::inspect_in).
pub use crate::explain::inspect_expression as inspect_in;
use crate::explain::{describe_expression, lint_expression};
use crate::points::{List, Sourced, Zoned};
use crate::time::Kind;
use crate::{DescribeOptions, Dialect, Limits, Locale, Time, Value, Warning, Zone, interval};

const OWN_KEYS: [&str; 5] = ["cron", "dialect", "seed", "timezone", "dst"];

/// For [`ScheduleBuilder::build`].
pub fn build(builder: ScheduleBuilder) -> Result<Schedule> {
    let prepared = builder.prepare(|schedule, _| Ok(schedule.0.written.read().into_owned()))?;
    if prepared.limits.interval.is_some() {
        return Err(lacking("limits.interval"));
    }
    let spec = read(&prepared.written, &prepared.limits)?;
    let (Sourced { walls, exact }, zone) = (sourced(&spec), spec.zone);
    let instants = walls.map(|walls| Zoned::of(walls, zone, spec.policy())).or(exact);
    let instants = instants.unwrap_or_else(|| unreachable!("a source has one or the other"));
    drop(spec);
    Ok(Schedule(prepared.into_plain(instants, zone).into()))
}

/// For [`Spec::sourced`]. It has wall times or instants, never both.
pub(crate) fn sourced(spec: &Spec) -> Sourced {
    match &spec.source {
        Source::Cron(cron) => Sourced::walls(cron.walls()),
        Source::Every(every) => interval::unanchored(*every, spec.zone, spec.policy()),
        Source::At(times) if times[0].kind == Kind::Instant => {
            Sourced::exact(List::of(vec![times[0].millis]))
        }
        Source::At(times) => Sourced::walls(List::of(vec![times[0].millis])),
        _ => unreachable!("no expression has another source"),
    }
}

/// For [`Schedule::to_document`].
pub fn document(schedule: &Schedule) -> Value {
    with_spec(schedule, |spec| Value::Map(write::expression_keys(spec)))
}

/// For `==`, which on a [`Value`] reaches every kind of schedule.
pub fn equal(one: &Schedule, other: &Schedule) -> bool {
    fn texts(value: Value, found: &mut Vec<String>) {
        match value {
            Value::Text(text) => found.push(text),
            Value::Map(entries) => entries.into_iter().for_each(|(key, value)| {
                found.push(key);
                texts(value, found);
            }),
            _ => {}
        }
    }
    let mut found = [Vec::new(), Vec::new()];
    texts(document(one), &mut found[0]);
    texts(document(other), &mut found[1]);
    found[0] == found[1]
}

/// For [`Schedule::count`], whose search for days that are alike helps only unions and exceptions.
pub fn count(schedule: &Schedule, start: Time, end: Time) -> Result<u64> {
    schedule.instants().count(schedule.at_or_after(start)?, schedule.before(end)?, &mut schedule.budget())
}

/// For [`Schedule::describe`].
pub fn describe(schedule: &Schedule, options: DescribeOptions) -> String {
    with_spec(schedule, |spec| describe_expression(spec, options))
}

/// For [`Schedule::lint_in`].
pub fn lint(schedule: &Schedule, now: Time, locale: Locale) -> Result<Vec<Warning>> {
    with_spec(schedule, |spec| lint_expression(schedule, spec, now, locale))
}

/// The refusal of anything else, which `what` names.
pub fn lacking(what: &str) -> Error {
    error!(Unsupported, "kalends/cron has cron alone, and not {what}").with_hint("import from \"kalends\"")
}

fn with_spec<T>(schedule: &Schedule, look: impl FnOnce(&Spec) -> T) -> T {
    let spec = read(schedule.0.written.lend(), schedule.limits_ref());
    look(&spec.unwrap_or_else(|_| unreachable!("it was built by `build`")))
}

fn read<'a>(written: &'a Written, limits: &Limits) -> Result<Spec<'a>> {
    let (text, fields) = (written.text.as_deref(), Fields::of_entries(&written.keys, &KEYS)?);
    let zone_key = fields.read("timezone", |name| Zone::named(name.text()?))?;
    let (dialect, seed) = (fields.read("dialect", Dialect::from_value)?, fields.read("seed", Value::text)?);
    let (key, form) = locate(text, fields)?;
    // A document has `@every 1h` and `at(…)` under these keys.
    let is_own =
        |other: &str| OWN_KEYS.contains(&other) || (key == Some(other) && ["every", "at"].contains(&other));
    if let Some(other) = KEYS.iter().find(|other| !is_own(other) && fields.get(other).is_some()) {
        return Err(lacking(&format!("the key \"{other}\"")).under_key(other));
    }
    let read_text = |text: &'a str| match form.unwrap_or_else(|| form::recognise(text)) {
        Form::Cron if form.is_some() => read_cron(text, dialect, seed, limits),
        Form::Time if key != Some("every") => {
            let time = Time::from_value(&text.into(), &zone_key.unwrap_or(Zone::UTC))?;
            Ok((Source::At(vec![time.storable()?]), Implied::default()))
        }
        form @ (Form::Duration | Form::Misplaced) if key != Some("at") => {
            Ok((form::read_duration(form, text)?, Implied::default()))
        }
        _ => Err(lacking("this kind of schedule")),
    };
    let (source, implied) = match text {
        Some(text) => read_text(text)?,
        None => fields.require(key.unwrap_or_default(), |value| match value {
            Value::Text(text) => read_text(text),
            _ if key == Some("cron") => Err(value.expected("text")),
            _ => Err(lacking("this kind of schedule")),
        })?,
    };
    let (zone, named_zone) = settle_zone(&source, &implied, zone_key, None)?;
    let mut spec = Spec { text, named_zone, ..Spec::bare(source, fields, zone) };
    fields.read("dst", |dst| spec.read_dst(dst))?;
    Ok(spec)
}
