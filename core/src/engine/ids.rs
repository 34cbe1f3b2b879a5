//! What names a run and its attempts, and how they begin and end. The serde forms are stored, so permanent.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;
use smol_str::SmolStr;

use crate::{Error, ErrorCode, Result, Time, Zone};

/// What started a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[strum(serialize_all = "snake_case")]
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
    /// A scheduler's `rerun` of an earlier run.
    Rerun,
}

impl Cause {
    /// Every cause.
    pub const ALL: &[Self] =
        &[Self::Schedule, Self::After, Self::Event, Self::Manual, Self::Backfill, Self::Rerun];

    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// The host finished it without an error.
    Succeeded,
    /// The host finished it with an error, or it crashed for the fifth time.
    Failed,
    /// It passed its deadline.
    Timeout,
    /// A later occurrence took its place.
    Replaced,
    /// A scheduler's `cancel` ended it.
    Cancelled,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: &[Self] = &[Self::Succeeded, Self::Failed, Self::Timeout, Self::Replaced, Self::Cancelled];

    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// The part of a run id that follows the job's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunKey {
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
    pub(crate) job: SmolStr,
    pub(crate) key: RunKey,
    pub(crate) attempt: u32,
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
