//! A job's definition and its canonical document.

mod occurrences;
mod reader;
mod schedules;

use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;
use smol_str::SmolStr;

pub(super) use occurrences::{Mark, Next, Occurrences};
#[cfg(feature = "cli")]
pub(crate) use reader::KEYS as JOB_KEYS;
pub(crate) use reader::check_job;
pub(super) use reader::{DefinitionReader, name as read_name, payload as read_payload};

use super::events::{Digest, Trigger};
use super::instants::length;
use super::stored::piece;
use crate::time::MINUTE;
use crate::{Duration, Error, ErrorCode, Result, Value, Zone};

/// The one value of the key `phase`.
const PHASE: &str = "added";
const DEFAULT_BATCH: usize = 500;
const DEFAULT_RETRY_DELAY: i64 = 1000;
const DEFAULT_RETRY_CAP: i64 = 3_600_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Overlap {
    Skip,
    Allow,
    Queue,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Catchup {
    All,
    Latest,
}

/// In each list the default comes first.
pub(super) const OVERLAPS: [(&str, Overlap); 4] = [
    ("skip", Overlap::Skip),
    ("allow", Overlap::Allow),
    ("queue", Overlap::Queue),
    ("replace", Overlap::Replace),
];
pub(super) const CATCHUPS: [(&str, Catchup); 2] = [("all", Catchup::All), ("latest", Catchup::Latest)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Retry {
    pub attempts: u32,
    pub delay: Option<Duration>,
    pub cap: Option<Duration>,
}

impl Retry {
    /// The wait after this many failures, the last of them at `time`.
    pub fn wait(&self, failures: u32, time: i64) -> i64 {
        let delay = self.delay.map_or(DEFAULT_RETRY_DELAY, |delay| length(delay, time));
        // A cap that nobody wrote does not shorten the delay that somebody did.
        let cap = self.cap.map_or(DEFAULT_RETRY_CAP.max(delay), |cap| length(cap, time));
        delay.saturating_mul(2_i64.saturating_pow(failures.saturating_sub(1))).min(cap)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Policies {
    pub after: Option<Duration>,
    pub overlap: Overlap,
    pub catchup: Catchup,
    pub grace: Option<Duration>,
    pub batch: usize,
    pub timeout: Option<Duration>,
    pub retry: Retry,
    pub jitter: Option<Duration>,
}

pub(super) static DEFAULTS: Policies = Policies {
    after: None,
    overlap: Overlap::Skip,
    catchup: Catchup::All,
    grace: None,
    batch: DEFAULT_BATCH,
    timeout: None,
    retry: Retry { attempts: 1, delay: None, cap: None },
    jitter: None,
};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Definition {
    pub id: SmolStr,
    /// `None` if it is the id.
    pub handler: Option<SmolStr>,
    pub schedule: Option<Occurrences>,
    /// With the key `phase`, the schedule as it was written, which `schedule` is with a start.
    pub phase: Option<Box<Occurrences>>,
    pub on: Option<Trigger>,
    /// `None` if they are all the defaults.
    pub policies: Option<Box<Policies>>,
    pub payload: Option<Payload>,
    pub json: CachedJson,
}

/// The document's text, once it has been stored. Writing it parses the schedule again, which is too
/// costly to do for every run.
#[derive(Clone, Debug, Default)]
pub(super) struct CachedJson(OnceLock<Box<RawValue>>);

impl PartialEq for CachedJson {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// JSON text, which is several times smaller than its tree.
#[derive(Clone, Debug)]
pub(super) struct Payload(pub Box<str>);

impl Payload {
    fn to_value(&self) -> Option<Value> {
        serde_json::from_str(&self.0).ok()
    }
}

/// The order of an object's keys makes no difference, nor whether 1 is written `1.0`.
impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        let digest = |payload: &Self| payload.to_value().as_ref().map(Digest::of);
        self.0 == other.0 || digest(self) == digest(other)
    }
}

impl Definition {
    pub fn bare(id: SmolStr) -> Self {
        Self {
            id,
            handler: None,
            schedule: None,
            phase: None,
            on: None,
            policies: None,
            payload: None,
            json: CachedJson::default(),
        }
    }

    /// As it applies to a job that was first added at this time.
    pub fn counted_from(self: &Arc<Self>, added: i64) -> Arc<Self> {
        match &self.phase {
            Some(written) => {
                Arc::new(Self { schedule: Some(written.counted_from(added)), ..Self::clone(self) })
            }
            None => Arc::clone(self),
        }
    }

    fn written_schedule(&self) -> Option<&Occurrences> {
        self.phase.as_deref().or(self.schedule.as_ref())
    }

    pub fn handler(&self) -> &str {
        self.handler.as_ref().unwrap_or(&self.id)
    }

    pub fn policies(&self) -> &Policies {
        self.policies.as_deref().unwrap_or(&DEFAULTS)
    }

    pub fn after(&self) -> Option<Duration> {
        self.policies().after
    }

    /// How long after its time a one-time job may be added, and still run.
    pub fn late_allowance(&self, now: i64) -> i64 {
        self.policies().grace.map_or(MINUTE, |grace| length(grace, now))
    }

    pub fn zone(&self) -> Zone {
        self.schedule.as_ref().map_or(Zone::UTC, Occurrences::zone)
    }

    /// The document as plain JSON.
    pub fn to_json(&self) -> Result<&RawValue> {
        if let Some(json) = self.json.0.get() {
            return Ok(json);
        }
        let schedule = self.written_schedule().map(|schedule| self.storable(schedule)).transpose()?;
        let json = piece(&self.document_with(schedule))?;
        Ok(self.json.0.get_or_init(|| json))
    }

    /// The document with its code calendars in place.
    pub fn to_live_document(&self) -> Value {
        self.document_with(self.written_schedule().map(Occurrences::to_live_document))
    }

    /// One of this job's schedules as plain JSON.
    pub fn storable(&self, schedule: &Occurrences) -> Result<Value> {
        schedule.to_document().map_err(|error| {
            let message = format!("the job {:?} cannot be stored: {}", self.id, error.message());
            let hint = "name the calendar under `calendars`, or make a date list of it with Calendar.freeze";
            Error::new(ErrorCode::Invalid, message).with_hint(hint).under_key("schedule")
        })
    }

    fn document_with(&self, schedule: Option<Value>) -> Value {
        let policies = self.policies();
        let duration =
            |duration: Option<Duration>| duration.map(|duration| Value::Text(duration.to_string()));
        let Retry { attempts, delay, cap } = policies.retry;
        let retry = (policies.retry != DEFAULTS.retry).then(|| {
            let attempts = Some(i64::from(attempts).into());
            present([("attempts", attempts), ("delay", duration(delay)), ("cap", duration(cap))])
        });
        present([
            ("id", Some(self.id.as_str().into())),
            ("handler", self.handler.as_deref().map(Value::from)),
            ("schedule", schedule),
            ("phase", self.phase.as_ref().map(|_| PHASE.into())),
            ("after", duration(policies.after)),
            ("on", self.on.as_ref().map(Trigger::to_document)),
            ("overlap", unless_default(&OVERLAPS, policies.overlap)),
            ("catchup", unless_default(&CATCHUPS, policies.catchup)),
            ("grace", duration(policies.grace)),
            ("batch", (policies.batch != DEFAULT_BATCH).then_some(Value::Integer(policies.batch as i64))),
            ("timeout", duration(policies.timeout)),
            ("retry", retry),
            ("jitter", duration(policies.jitter)),
            ("payload", self.payload.as_ref().and_then(Payload::to_value)),
        ])
    }
}

fn unless_default<T: PartialEq>(names: &[(&str, T)], choice: T) -> Option<Value> {
    names.iter().skip(1).find(|(_, option)| *option == choice).map(|&(name, _)| name.into())
}

fn present<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    Value::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
}
