//! Reads job documents.

use std::any::Any;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use chrono::NaiveDate;
use smol_str::SmolStr;

use super::definition::{CATCHUPS, CachedJson, DEFAULTS, Definition, OVERLAPS, Payload, Policies, Retry};
use super::events::{Trigger, make_plain};
use super::{Options, length};
use crate::document::Fields;
use crate::error::error;
use crate::{Calendar, CodeCalendar, Duration, ErrorCode, Limits, Result, Schedule, Value};

const KEYS: &[&str] = &[
    "id", "handler", "schedule", "after", "on", "overlap", "catchup", "grace", "batch", "timeout", "retry",
    "jitter", "payload",
];
/// Short enough for any database to index.
const LONGEST_NAME: usize = 1024;
/// How many small schedules are remembered, so that jobs with equal ones share one.
const SHARED_SCHEDULES: usize = 4096;
const SMALL_SCHEDULE: usize = 256;

#[derive(Default)]
pub(super) struct Reader {
    pub limits: Limits,
    calendars: Vec<(String, Calendar)>,
    local_zone: Option<fn() -> Option<String>>,
    /// By the hash of the document.
    recent: HashMap<u64, (Value, Schedule)>,
}

impl Reader {
    pub fn new(options: Options) -> Self {
        let Options { limits, calendars, local_zone, .. } = options;
        Self { limits, calendars, local_zone, recent: HashMap::new() }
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
        let fields = Fields::new(document, KEYS)?;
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
        if let Value::Schedule(schedule) = document
            && schedule.limits() == self.limits
        {
            return Ok(schedule.clone());
        }
        let hash = is_shareable(document).then(|| self.recent.hasher().hash_one(document));
        if let Some((known, schedule)) = hash.and_then(|hash| self.recent.get(&hash))
            && known == document
            && schedule.limits() == self.limits
        {
            return Ok(schedule.clone());
        }
        let schedule = self.build(document)?;
        if let Some(hash) = hash {
            if self.recent.len() >= SHARED_SCHEDULES {
                self.recent.clear();
            }
            self.recent.insert(hash, (document.clone(), schedule.clone()));
        }
        Ok(schedule)
    }

    fn build(&self, document: &Value) -> Result<Schedule> {
        let mut builder = Schedule::builder(document.clone()).limits(self.limits);
        if let Some(lookup) = self.local_zone {
            builder = builder.local_zone(lookup);
        }
        // Only those that the document uses and does not define, so that the engine's others do not make
        // it unequal to itself after a restart.
        let own = super::events::field(document, "calendars");
        let wanted = self.calendars.iter().filter(|(name, _)| {
            own.is_none_or(|own| super::events::field(own, name).is_none())
                && any_leaf(document, &mut |leaf| {
                    leaf.text().is_ok_and(|text| text.trim().eq_ignore_ascii_case(name))
                })
        });
        let wanted: Vec<_> = wanted.map(|(name, calendar)| (name.clone(), calendar.clone().into())).collect();
        if !wanted.is_empty() {
            builder = builder.key("calendars", Value::Map(wanted));
        }
        builder.build()
    }
}

/// Finds a job's faults without an engine, which alone knows its named calendars and the local zone.
pub(crate) fn check_job(document: &Value, limits: &Limits) -> Result<()> {
    let mut is_local = |leaf: &Value| leaf.text().is_ok_and(|text| text.trim().eq_ignore_ascii_case("local"));
    match (Reader { limits: *limits, ..Reader::default() }).definition(document) {
        Err(error) if error.code() == ErrorCode::UnknownCalendar => Ok(()),
        Err(error) if error.code() == ErrorCode::UnknownZone && any_leaf(document, &mut is_local) => Ok(()),
        outcome => outcome.map(drop),
    }
}

fn any_leaf(value: &Value, test: &mut impl FnMut(&Value) -> bool) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| any_leaf(item, test)),
        Value::Map(entries) => entries.iter().any(|(_, item)| any_leaf(item, test)),
        leaf => test(leaf),
    }
}

/// Small, and with no host object that remembering it would keep alive.
fn is_shareable(document: &Value) -> bool {
    let mut size = 0;
    !any_leaf(document, &mut |leaf| {
        size += if let Value::Text(text) = leaf { 1 + text.len() } else { 8 };
        size > SMALL_SCHEDULE || matches!(leaf, Value::Schedule(_) | Value::Calendar(_))
    })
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
    super::format::piece(&plain).map(|text| Payload(text.into()))
}

/// One of the engine's calendars. As a code calendar it is stored by its name alone, so that a change to it
/// reaches every job at the next start.
struct Shared(Arc<Calendar>);

impl CodeCalendar for Shared {
    fn dates(
        &self,
        year: i32,
    ) -> std::result::Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        let days = NaiveDate::from_yo_opt(year, 1).zip(NaiveDate::from_yo_opt(year + 1, 1));
        Ok(days.map_or(Ok(Vec::new()), |(start, end)| self.0.between(start, end))?)
    }

    fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

pub(super) fn by_name(calendar: Calendar) -> Calendar {
    if calendar.code().is_some() { calendar } else { Calendar::from_code(Shared(Arc::new(calendar))) }
}

/// A schedule's live document, less the calendars that [`by_name`] made, which no host can show.
pub(super) fn live_document(schedule: &Schedule) -> Value {
    let is_shared = |value: &Value| match value {
        Value::Calendar(calendar) => calendar.code().is_some_and(|code| (code as &dyn Any).is::<Shared>()),
        _ => false,
    };
    let mut document = schedule.to_live_document();
    if let Value::Map(entries) = &mut document {
        entries.retain_mut(|(key, value)| match value {
            Value::Map(calendars) if key == "calendars" => {
                calendars.retain(|(_, calendar)| !is_shared(calendar));
                !calendars.is_empty()
            }
            _ => true,
        });
    }
    document
}
