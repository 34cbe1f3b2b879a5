//! Reads job documents.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::value::RawValue;
use smol_str::SmolStr;

use super::schedules::Schedules;
use super::{
    CATCHUPS, CachedJson, DEFAULTS, Definition, OVERLAPS, Occurrences, PHASE, Payload, Policies, Retry,
};
use crate::document::Fields;
use crate::engine::events::{Digest, Trigger, make_plain};
use crate::engine::instants::length;
use crate::engine::options::Options;
use crate::engine::stored::{MAIN_KEY, parse};
use crate::error::error;
use crate::{Duration, Error, ErrorCode, Limits, Result, Schedule, Value, Zone};

pub(crate) const KEYS: &[&str] = &[
    "id", "handler", "schedule", "phase", "after", "on", "overlap", "catchup", "grace", "batch", "timeout",
    "retry", "jitter", "payload",
];
/// Short enough for any database to index.
const LONGEST_NAME: usize = 1024;
/// How many stored triggers stay compiled. Compiling jq takes far longer than the rest of a transaction.
const KEPT_TRIGGERS: usize = 256;

#[derive(Default)]
pub(in crate::engine) struct DefinitionReader {
    pub limits: Limits,
    /// For new jobs whose schedules name none.
    pub timezone: Option<Zone>,
    schedules: Schedules,
    triggers: HashMap<Digest, Trigger>,
}

impl DefinitionReader {
    pub fn new(options: Options) -> Self {
        let (limits, timezone) = (options.limits, options.timezone);
        Self { limits, timezone, schedules: Schedules::new(options), triggers: HashMap::new() }
    }

    /// Stands for the zone data and the calendars that schedules are built with.
    pub fn basis(&self, now: i64) -> Digest {
        self.schedules.basis(now)
    }

    pub fn definition(&mut self, document: &Value) -> Result<Definition> {
        let (limits, zone) = (self.limits, self.timezone);
        let schedules = &mut self.schedules;
        let schedule = |schedule: &Value| schedules.get_in(schedule, limits, zone).map(Occurrences::known);
        read(document, &limits, schedule, |on| Trigger::new(on, &limits))
    }

    /// Reads a stored job. One that only lacks a calendar is read all the same.
    pub fn stored_definition(&mut self, document: Box<RawValue>) -> Result<Arc<Definition>> {
        let (limits, Self { schedules, triggers, .. }) = (self.stored_limits(), self);
        let trigger = |on: &Value| {
            let digest = Digest::of(on);
            if let Some(trigger) = triggers.get(&digest) {
                return Ok(trigger.clone());
            }
            if triggers.len() >= KEPT_TRIGGERS {
                triggers.clear();
            }
            Ok(triggers.entry(digest).insert_entry(Trigger::new(on, &limits)?).get().clone())
        };
        let schedule = |schedule: &Value| or_lacking(schedule, schedules.get(schedule, limits));
        let definition = read(&parse(MAIN_KEY, &document)?, &limits, schedule, trigger)?;
        Ok(Arc::new(Definition { json: CachedJson(document.into()), ..definition }))
    }

    pub fn stored_schedule(&mut self, document: &Value) -> Result<Occurrences> {
        or_lacking(document, self.schedules.get(document, self.stored_limits()))
    }

    /// What was accepted once must still load, whatever the limits of the process that reads it.
    fn stored_limits(&self) -> Limits {
        let any = i32::MAX as usize;
        Limits { expression: any, document: any, depth: Limits::DEEPEST, interval: None, ..self.limits }
    }
}

fn or_lacking(document: &Value, built: Result<(Schedule, bool)>) -> Result<Occurrences> {
    match built {
        Err(error) if error.code() == ErrorCode::UnknownCalendar => {
            Ok(Occurrences::Lacking(Arc::new((document.clone(), error.under_key("schedule")))))
        }
        built => built.map(Occurrences::known),
    }
}

fn read(
    document: &Value,
    limits: &Limits,
    schedule: impl FnOnce(&Value) -> Result<Occurrences>,
    trigger: impl FnOnce(&Value) -> Result<Trigger>,
) -> Result<Definition> {
    let fields = Fields::new(document, KEYS).map_err(misplaced)?;
    document.measure(limits, 0, &mut 0)?;
    fields.one_of(&["schedule", "after"])?;
    let id = fields.require("id", name)?;
    let policies = policies(fields, limits)?;
    let handler = fields.read("handler", name)?.filter(|handler| *handler != id);
    let schedule = fields.read("schedule", schedule)?;
    Ok(Definition {
        id,
        handler,
        phase: fields.read("phase", |word| phase(word, schedule.as_ref()))?,
        schedule,
        on: fields.read("on", trigger)?,
        policies: (policies != DEFAULTS).then(|| Box::new(policies)),
        payload: fields.read("payload", payload)?,
        json: CachedJson::default(),
    })
}

fn phase(word: &Value, schedule: Option<&Occurrences>) -> Result<Box<Occurrences>> {
    word.choice("a phase", &[PHASE])?;
    let fits = |schedule: &&Occurrences| schedule.schedule().ok().is_none_or(Schedule::is_free_interval);
    schedule.filter(fits).map(|schedule| Box::new(schedule.clone())).ok_or_else(|| {
        error!(Invalid, "\"phase\" is for a schedule with \"every\" and no \"start\" or \"anchor\"")
            .with_hint("any other schedule says itself when it runs, so leave the key out")
    })
}

fn policies(fields: Fields<'_>, limits: &Limits) -> Result<Policies> {
    let overlap =
        fields.read("overlap", |word| word.choice("an overlap policy", &OVERLAPS.map(|it| it.0)))?;
    let catchup = fields.read("catchup", |word| word.choice("a catchup policy", &CATCHUPS.map(|it| it.0)))?;
    let batch = fields.read("batch", |batch| batch.integer(1..=i32::MAX.into()))?;
    Ok(Policies {
        after: fields.read("after", |after| delay(after, limits))?,
        overlap: OVERLAPS[overlap.unwrap_or(0)].1,
        catchup: CATCHUPS[catchup.unwrap_or(0)].1,
        grace: fields.read("grace", Duration::from_value)?,
        batch: batch.map_or(DEFAULTS.batch, |batch| batch as usize),
        timeout: fields.read("timeout", timeout)?,
        retry: fields.read("retry", retry)?.unwrap_or(DEFAULTS.retry),
        jitter: fields.read("jitter", Duration::from_value)?.filter(|jitter| !jitter.is_zero()),
    })
}

fn delay(value: &Value, limits: &Limits) -> Result<Duration> {
    let delay = Duration::from_value(value)?;
    match limits.interval {
        Some(shortest) if length(delay, 0) < length(shortest, 0) => {
            Err(error!(TooLarge, "{delay} is shorter than the limit of {shortest} (limits.interval)"))
        }
        _ => Ok(delay),
    }
}

/// Finds a job's faults without an engine, which alone knows its named calendars and the local zone.
pub(crate) fn check_job(document: &Value, limits: &Limits) -> Result<()> {
    let options = Options::default().limits(*limits).local_zone(|| Some("UTC".into()));
    match DefinitionReader::new(options).definition(document) {
        Err(error) if error.code() == ErrorCode::UnknownCalendar => Ok(()),
        outcome => outcome.map(drop),
    }
}

/// The keys of a schedule are easily written one level too high.
fn misplaced(error: Error) -> Error {
    match error.path().filter(|key| Schedule::has_key(key)) {
        Some(key) => {
            let hint = format!("\"{key}\" belongs inside \"schedule\", as in {{schedule: {{{key}: …}}}}");
            error.with_hint(hint)
        }
        None => error,
    }
}

pub(in crate::engine) fn name(value: &Value) -> Result<SmolStr> {
    match value.text()? {
        text if text.trim().is_empty() => Err(error!(Invalid, "the name is empty")),
        text if text.contains('\0') => Err(error!(Invalid, "the name holds a NUL character")),
        text if text.len() > LONGEST_NAME => {
            Err(error!(TooLarge, "the name is longer than the limit of {LONGEST_NAME} bytes"))
        }
        text => Ok(text.into()),
    }
}

fn timeout(value: &Value) -> Result<Duration> {
    let timeout = Duration::from_value(value)?;
    if timeout.is_zero() {
        return Err(
            error!(OutOfRange, "a timeout cannot be zero").with_hint("leave the key out for no timeout")
        );
    }
    Ok(timeout)
}

fn retry(value: &Value) -> Result<Retry> {
    if !matches!(value, Value::Map(_)) {
        return Err(value
            .expected("an object")
            .with_hint("write the total number of tries as {attempts: 3}"));
    }
    let fields = Fields::new(value, &["attempts", "delay", "cap"])?;
    Ok(Retry {
        attempts: fields.require("attempts", |attempts| attempts.integer(1..=i32::MAX.into()))? as u32,
        delay: fields.read("delay", Duration::from_value)?,
        cap: fields.read("cap", Duration::from_value)?,
    })
}

pub(in crate::engine) fn payload(value: &Value) -> Result<Payload> {
    let mut plain = value.clone();
    make_plain(&mut plain, 0)?;
    serde_json::to_string(&plain).map(|text| Payload(text.into())).map_err(|error| error!(Invalid, "{error}"))
}
