//! What the engine tells about a job. Times are epoch milliseconds.

use std::sync::Arc;

use smol_str::SmolStr;

use super::definition::Definition;
use super::ids::{Outcome, Ticket};
use super::job::Job;
use super::run::Run;
use crate::{Error, Value, Zone};

/// The attempt of a job that ended last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastRun {
    /// Its run id and attempt.
    pub ticket: Ticket,
    /// Its nominal time.
    pub time: i64,
    /// How it ended.
    pub outcome: Outcome,
    /// When it ended.
    pub end: i64,
    /// The start of its error's text.
    pub error: Option<String>,
}

/// A job as it stood when asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// The oldest owed or next coming scheduled run. `None` if there will be none, while the job is
    /// paused, and while an `after` run is in progress.
    pub next: Option<i64>,
    /// Whether it is paused.
    pub paused: bool,
    /// The attempts in progress.
    pub running: Vec<Run>,
    /// How many requests, retries and redeliveries wait.
    pub waiting: usize,
    /// The attempt that ended last.
    pub last: Option<LastRun>,
    /// Why it, or its schedule, cannot be read at present.
    pub error: Option<String>,
    definition: Arc<Definition>,
}

impl Status {
    pub(super) fn of(job: &Job) -> Self {
        let last = job.last().map(|last| LastRun {
            ticket: Ticket { job: job.definition().id.clone(), key: last.key, attempt: last.attempt },
            time: last.time,
            outcome: last.outcome,
            end: last.end,
            error: last.error.as_deref().map(str::to_owned),
        });
        Self {
            next: job.next(),
            paused: job.is_paused(),
            running: job.running().map(|task| job.run_of(task)).collect(),
            waiting: usize::try_from(job.waiting()).unwrap_or(usize::MAX),
            last,
            error: job.error().map(str::to_owned),
            definition: Arc::clone(job.definition()),
        }
    }

    /// Of a job whose records cannot be read, only the id is known.
    pub(super) fn unreadable(id: &SmolStr, error: &Error) -> Self {
        let (error, definition) = (Some(error.to_string()), Arc::new(Definition::bare(id.clone())));
        Self { next: None, paused: false, running: Vec::new(), waiting: 0, last: None, error, definition }
    }

    /// The job's id.
    pub fn id(&self) -> &str {
        &self.definition.id
    }

    /// The name of the job's handler.
    pub fn handler(&self) -> &str {
        self.definition.handler()
    }

    /// The zone of the job's schedule, or UTC.
    pub fn zone(&self) -> Zone {
        self.definition.zone()
    }

    /// The job's canonical document, without the keys that have their default. Adding it changes nothing.
    pub fn document(&self) -> Value {
        self.definition.to_live_document()
    }
}

/// What a store that several workers share needs in order to find a job without reading its records.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Routing {
    /// The handler that a worker needs; `None` once the job is removed.
    pub handler: Option<String>,
    /// Whether an attempt is in progress, so that the job needs [`recover`](super::Engine::recover) if
    /// its worker dies.
    pub running: bool,
    /// The event types that can matter to it; `None` if any type can.
    pub types: Option<Vec<String>>,
    /// When the records of a removed or exhausted job may be deleted.
    pub expires: Option<i64>,
}

impl Routing {
    pub(super) fn of(job: &Job) -> Self {
        Self {
            handler: (!job.is_removed()).then(|| job.definition().handler().to_owned()),
            running: job.is_running(),
            types: job.definition().on.as_ref().map_or(Some(Vec::new()), |trigger| trigger.types()),
            expires: job.expiry(),
        }
    }
}
