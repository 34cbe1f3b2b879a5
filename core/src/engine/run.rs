//! Runs as hosts see them, and their ids.

use std::hash::Hasher;
use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;
use smol_str::SmolStr;

use super::Event;
use super::definition::Definition;
use super::tasks::Task;
use crate::{Error, ErrorCode, Result, Time, Zone};

/// What started a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// An occurrence of the job's `schedule`.
    Schedule,
    /// The job's `after` delay.
    After,
    /// Events that matched the job's `on`.
    Event,
    /// [`Engine::trigger`](super::Engine::trigger).
    Manual,
    /// [`Engine::backfill`](super::Engine::backfill).
    Backfill,
}

impl Cause {
    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Schedule => "schedule",
            Self::After => "after",
            Self::Event => "event",
            Self::Manual => "manual",
            Self::Backfill => "backfill",
        }
    }
}

/// The part of a run id that follows the job's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RunKey {
    At(i64),
    Request(u64),
}

impl RunKey {
    pub fn id(self, job: &str) -> String {
        match self {
            Self::At(time) => format!("{job}@{}", Time::from_epoch_millis(time)),
            Self::Request(number) => format!("{job}#{number}"),
        }
    }

    /// A hash of the run id that is the same on every platform and in every release.
    pub fn stable_hash(self, job: &str) -> u64 {
        let mut hasher = SipHasher13::new();
        hasher.write(self.id(job).as_bytes());
        hasher.finish()
    }
}

/// Names one attempt at one run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ticket {
    pub(super) job: SmolStr,
    pub(super) key: RunKey,
    pub(super) attempt: u32,
}

impl Ticket {
    /// Rebuilds a ticket from a run's id and attempt, for hosts that kept only those.
    ///
    /// # Errors
    /// `Invalid` if `id` does not have the form of a run id.
    pub fn new(id: &str, attempt: u32) -> Result<Self> {
        let parse = || {
            // A job's id may hold either mark, but what follows the last one holds neither.
            let (job, rest) = id.split_at(id.rfind(['@', '#'])?);
            let key = match rest.split_at(1) {
                ("#", number) => RunKey::Request(number.parse().ok()?),
                (_, time) => RunKey::At(time.parse::<Time>().ok()?.epoch_millis(&Zone::UTC).ok()?),
            };
            Some(Self { job: job.into(), key, attempt })
        };
        parse().ok_or_else(|| {
            Error::new(ErrorCode::Invalid, format!("{id:?} is not a run id"))
                .with_hint("pass the run that tick gave")
        })
    }

    /// The run's id, which every attempt shares.
    pub fn id(&self) -> String {
        self.key.id(&self.job)
    }

    /// The id of the run's job.
    pub fn job(&self) -> &str {
        &self.job
    }

    /// Which delivery of the run this is, from 1.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }
}

/// One attempt that the host should start. Times are epoch milliseconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The run's id and attempt, to give back to [`Engine::finish`](super::Engine::finish).
    pub ticket: Ticket,
    /// What started it.
    pub cause: Cause,
    /// The nominal time.
    pub time: i64,
    /// The occurrence before it: the start of its data interval.
    pub previous: Option<i64>,
    /// The date that a rescheduled occurrence came from.
    pub origin: Option<NaiveDate>,
    /// When it was handed out; for an announced run, when it will be.
    pub start: i64,
    /// When it times out.
    pub deadline: Option<i64>,
    /// The events that started it.
    pub input: Vec<Event>,
    definition: Arc<Definition>,
}

impl Run {
    pub(super) fn new(definition: &Arc<Definition>, task: &Task) -> Self {
        Self {
            ticket: task.ticket(&definition.id),
            cause: task.cause,
            time: task.time,
            previous: task.previous,
            origin: task.origin,
            start: task.start,
            deadline: task.deadline,
            input: task.input.clone(),
            definition: Arc::clone(definition),
        }
    }

    /// The name of the handler that should run it.
    pub fn handler(&self) -> &str {
        self.definition.handler()
    }

    /// The zone of the job's schedule, or UTC.
    pub fn zone(&self) -> Zone {
        self.definition.zone()
    }

    /// The nominal time as ISO text in the job's zone.
    pub fn local(&self) -> String {
        self.zone().format(self.time)
    }

    /// The job's payload, as JSON text.
    pub fn payload(&self) -> Option<&str> {
        self.definition.payload.as_ref().map(|payload| &*payload.0)
    }

    /// The order in which runs are handed out: by time, then job.
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.time, &self.ticket.job, self.ticket.key).cmp(&(other.time, &other.ticket.job, other.ticket.key))
    }
}
