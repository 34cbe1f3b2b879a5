//! Reads job documents.

use smol_str::SmolStr;

use super::definition::{CATCHUPS, CachedJson, DEFAULTS, Definition, OVERLAPS, Payload, Policies, Retry};
use super::events::{Trigger, make_plain};
use super::schedules::Schedules;
use super::{Options, length};
use crate::document::Fields;
use crate::error::error;
use crate::{Duration, Error, ErrorCode, Limits, Result, Schedule, Value};

const KEYS: &[&str] = &[
    "id", "handler", "schedule", "after", "on", "overlap", "catchup", "grace", "batch", "timeout", "retry",
    "jitter", "payload",
];
/// Short enough for any database to index.
const LONGEST_NAME: usize = 1024;

#[derive(Default)]
pub(super) struct Reader {
    pub limits: Limits,
    schedules: Schedules,
}

impl Reader {
    pub fn new(options: Options) -> Self {
        Self { limits: options.limits, schedules: Schedules::new(options) }
    }

    /// Reads stored jobs, which were accepted once and must still load after the limits are tightened.
    pub fn for_stored<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (limits, default) = (self.limits, Limits::default());
        self.limits = Limits {
            expression: limits.expression.max(default.expression),
            document: limits.document.max(default.document),
            depth: limits.depth.max(default.depth),
            interval: None,
            ..limits
        };
        let result = read(self);
        self.limits = limits;
        result
    }

    pub fn definition(&mut self, document: &Value) -> Result<Definition> {
        let fields = Fields::new(document, KEYS).map_err(misplaced)?;
        document.measure(&self.limits, 0, &mut 0)?;
        fields.one_of(&["schedule", "after"])?;
        let id = fields.require("id", name)?;
        let policies = self.policies(fields)?;
        Ok(Definition {
            handler: fields.read("handler", name)?.filter(|handler| *handler != id),
            id,
            schedule: fields.read("schedule", |schedule| self.schedule(schedule))?,
            on: fields.read("on", |on| Trigger::new(on, &self.limits))?,
            policies: (policies != DEFAULTS).then(|| Box::new(policies)),
            payload: fields.read("payload", payload)?,
            json: CachedJson::default(),
        })
    }

    fn policies(&self, fields: Fields<'_>) -> Result<Policies> {
        let overlap =
            fields.read("overlap", |word| word.choice("an overlap policy", &OVERLAPS.map(|it| it.0)))?;
        let catchup =
            fields.read("catchup", |word| word.choice("a catchup policy", &CATCHUPS.map(|it| it.0)))?;
        let batch = fields.read("batch", |batch| batch.integer(1..=i32::MAX.into()))?;
        Ok(Policies {
            after: fields.read("after", |after| self.delay(after))?,
            overlap: OVERLAPS[overlap.unwrap_or(0)].1,
            catchup: CATCHUPS[catchup.unwrap_or(0)].1,
            grace: fields.read("grace", Duration::from_value)?,
            batch: batch.map_or(DEFAULTS.batch, |batch| batch as usize),
            timeout: fields.read("timeout", timeout)?,
            retry: fields.read("retry", retry)?.unwrap_or(DEFAULTS.retry),
            jitter: fields.read("jitter", Duration::from_value)?.filter(|jitter| !jitter.is_zero()),
        })
    }

    fn delay(&self, value: &Value) -> Result<Duration> {
        let delay = Duration::from_value(value)?;
        match self.limits.interval {
            Some(shortest) if length(delay, 0) < length(shortest, 0) => {
                Err(error!(TooLarge, "{delay} is shorter than the limit of {shortest} (limits.interval)"))
            }
            _ => Ok(delay),
        }
    }

    pub fn schedule(&mut self, document: &Value) -> Result<Schedule> {
        self.schedules.get(document, self.limits)
    }
}

/// Finds a job's faults without an engine, which alone knows its named calendars and the local zone.
pub(crate) fn check_job(document: &Value, limits: &Limits) -> Result<()> {
    let options = Options::default().limits(*limits).local_zone(|| Some("UTC".into()));
    match Reader::new(options).definition(document) {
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

fn name(value: &Value) -> Result<SmolStr> {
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

fn payload(value: &Value) -> Result<Payload> {
    let mut plain = value.clone();
    make_plain(&mut plain, 0)?;
    serde_json::to_string(&plain).map(|text| Payload(text.into())).map_err(|error| error!(Invalid, "{error}"))
}
