//! What a host is asked to do.

use crate::engine::requests::Backfilled;
use crate::engine::{Notice, Run, RunRecord, Status, Synced};
use crate::{Error, Result};

/// Names a call until it is answered.
pub type CallId = u64;
/// Names an attempt while its handler runs.
pub type AttemptId = u64;

/// Something for the host to do, in order. None of them may be waited for.
#[derive(Debug)]
pub enum Effect {
    /// Call [`step`](super::Driver::step) and do as it asks until it asks nothing or the store fails, then
    /// [`settle`](super::Driver::settle). There is one transaction at a time.
    Transact,
    /// Break off what the store is doing, if that can be done. The transaction must still be settled.
    Disconnect,
    /// Call the run's handler, and then [`ended`](super::Driver::ended). The call is the `run_due` that gives it.
    Start(AttemptId, Box<Run>, Option<CallId>),
    /// Signal the handler.
    Cancel(AttemptId, Cancellation),
    /// The driver has done with this attempt, whose handler may still be running.
    Abandon(AttemptId),
    /// Tell the user's callback or the log. The error is what a handler or the store gave.
    Report(Notice, Option<Error>),
    /// Tell of a committed record, if the host [listens](super::Driver::listen). `on_run` gets those with a start.
    Record(Box<RunRecord>),
    /// End a call.
    Answer(CallId, Result<Answer>),
    /// Drop the handler of this name, which has gone with its job.
    Forget(String),
}

/// Why a handler is signalled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancellation {
    /// The job's `timeout` has passed.
    Timeout,
    /// A later run takes its place.
    Replaced,
    /// A user has cancelled it.
    Cancelled,
    /// The scheduler is stopping.
    Stopped,
    /// Its worker was taken for dead, or its job's records were replaced.
    Lost,
}

impl Cancellation {
    /// The code of the error that the handler is given.
    pub fn code(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Replaced => "replaced",
            Self::Cancelled => "cancelled",
            Self::Stopped | Self::Lost => "stopped",
        }
    }

    /// That error's message, after the run's id.
    pub fn fate(self) -> &'static str {
        match self {
            Self::Timeout => "ran past its timeout",
            Self::Replaced => "was replaced by a later run",
            Self::Cancelled => "was cancelled",
            Self::Stopped => "was interrupted because the scheduler is stopping",
            Self::Lost => "was interrupted because it is no longer this worker's",
        }
    }
}

/// What a call gives.
#[derive(Debug)]
pub enum Answer {
    /// `start`, `run_due` and `stop`.
    Done,
    /// `remove` and `cancel`.
    Flag(bool),
    /// `trigger` and `rerun`.
    Id(String),
    /// `emit` and `rebase`.
    Ids(Vec<String>),
    /// `backfill`.
    Backfilled(Backfilled),
    /// `add`, `get`, `pause` and `resume`.
    Status(Option<Box<Status>>),
    /// `jobs`.
    Statuses(Vec<Status>),
    /// `sync`.
    Synced(Synced),
    /// `runs`.
    Records(Vec<RunRecord>),
    /// The backlog.
    Count(u64),
}
