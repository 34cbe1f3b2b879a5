//! What a job's other records hold.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{HIGHEST_NUMBER, Key, Kind, check_times, corrupt, is_default, optional_date};
use crate::Result;
use crate::engine::events::{Digest, Event, Keys};
use crate::engine::ids::{Cause, RunKey, Ticket};

/// After this many crashes a run starts alone, so that any more are known to be its own.
const SUSPECT_CRASHES: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::engine) enum Item {
    Run(Box<Task>),
    /// Beside a time in the key, the run's nominal time.
    Due(i64),
    Event(Event),
    Seen(Vec<Digest>),
    Set(Box<Set>),
    Door,
}

/// One run, through all its attempts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Task {
    pub key: RunKey,
    pub cause: Cause,
    pub time: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default", with = "optional_date")]
    pub origin: Option<NaiveDate>,
    /// What its idempotency key has beyond its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<u64>,
    /// JSON text that takes the place of the job's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub payload: Option<Box<str>>,
    /// How many [`Kind::Input`] records it has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: u32,
    /// Deliveries so far.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attempt: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failures: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub crashes: u32,
    pub state: State,
}

/// Where a run stands. docs/architecture.md has the diagram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub(in crate::engine) enum State {
    Queued {
        since: i64,
    },
    Running {
        start: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        deadline: Option<i64>,
        #[serde(default, skip_serializing_if = "is_default")]
        worker: Option<SmolStr>,
    },
    Resting {
        until: i64,
        why: Rest,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::engine) enum Rest {
    Failed,
    Interrupted,
}

/// Events that wait for the rest of an `all`, or for an `until`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Set {
    /// When its first event came.
    pub opened: i64,
    /// The correlation keys of all its events.
    pub keys: Keys,
    /// How many [`Kind::Member`] records it has.
    pub size: u32,
    /// The position of each event that takes a filter for itself, and the filters that it could take.
    pub fills: Vec<(u32, Vec<usize>)>,
}

impl Task {
    pub fn new(key: RunKey, cause: Cause, time: i64, since: i64) -> Box<Self> {
        Box::new(Self {
            key,
            cause,
            time,
            previous: None,
            origin: None,
            token: None,
            payload: None,
            events: 0,
            attempt: 0,
            failures: 0,
            crashes: 0,
            state: State::Queued { since },
        })
    }

    pub fn ticket(&self, job: &SmolStr) -> Ticket {
        Ticket { job: job.clone(), key: self.key, attempt: self.attempt }
    }

    pub fn is_suspect(&self) -> bool {
        self.crashes >= SUSPECT_CRASHES
    }

    /// The worker that has it in progress.
    pub fn worker(&self) -> Option<&SmolStr> {
        if let State::Running { worker, .. } = &self.state { worker.as_ref() } else { None }
    }

    /// The key of its own record.
    pub fn place(&self) -> Key {
        match (&self.state, self.key) {
            (State::Queued { .. }, RunKey::Request(number)) => Kind::Request.key(number, 0),
            (State::Running { .. }, _) => Kind::Running.of_run(self.key),
            _ => Kind::Resting.of_run(self.key),
        }
    }

    /// The key by which its deadline or its next attempt is found.
    pub fn timer(&self) -> Option<Key> {
        let (kind, time) = match self.state {
            State::Queued { .. } => return None,
            State::Running { deadline, .. } => (Kind::Deadline, deadline?),
            State::Resting { until, .. } if self.is_suspect() => (Kind::Alone, until),
            State::Resting { until, .. } if self.cause == Cause::Backfill => (Kind::Spare, until),
            State::Resting { until, why: Rest::Failed } => (Kind::Retry, until),
            State::Resting { until, why: Rest::Interrupted } => (Kind::Again, until),
        };
        Some(kind.timed(time, self.key))
    }

    /// The keys of the events that started it.
    pub fn inputs(&self) -> impl Iterator<Item = Key> + use<> {
        let number = if let RunKey::Request(number) = self.key { number } else { 0 };
        (0..self.events).map(move |index| Kind::Input.key(number, index.into()))
    }

    pub fn check(&self) -> Result<()> {
        let own = match self.key {
            RunKey::At(_) if matches!(self.state, State::Queued { .. }) => Err("an occurrence is queued"),
            RunKey::At(time) => Ok(Some(time)),
            RunKey::Request(1..HIGHEST_NUMBER) => Ok(None),
            RunKey::Request(_) => Err("a request's number is out of range"),
        };
        let (since, deadline) = match self.state {
            State::Running { start, deadline, .. } => (start, deadline),
            State::Queued { since } | State::Resting { until: since, .. } => (since, None),
        };
        check_times([own.map_err(corrupt)?, Some(self.time), self.previous, Some(since), deadline])
    }
}

impl Item {
    pub fn as_task(&self) -> Option<&Task> {
        if let Self::Run(task) = self { Some(task) } else { None }
    }

    pub fn as_event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn as_set(&self) -> Option<&Set> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }

    /// Refuses what no engine could have stored under this key.
    pub fn check(&self, key: Key) -> Result<()> {
        match (key.kind, self) {
            (_, Self::Run(task)) if task.check().is_ok() && task.place() == key => Ok(()),
            (Kind::Deadline | Kind::Retry | Kind::Again | Kind::Alone | Kind::Spare, Self::Due(time)) => {
                check_times([Some(*time), Some(key.time_and_run().0)])
            }
            (Kind::Set, Self::Set(set)) if key.major < HIGHEST_NUMBER => check_times([Some(set.opened)]),
            (Kind::Seen, Self::Seen(_)) if key.major < HIGHEST_NUMBER => Ok(()),
            (Kind::Input | Kind::Member, Self::Event(_)) | (Kind::Door, Self::Door) => Ok(()),
            _ => Err(corrupt(format!("the record \"{key}\" holds something else"))),
        }
    }
}
