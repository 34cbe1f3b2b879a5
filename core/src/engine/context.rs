//! What one operation on one job knows, and what it has to tell.

use smol_str::SmolStr;

use super::history::RunRecord;
use super::ids::{Outcome, Ticket};
use super::notices::{Notice, NoticeKind};

/// An attempt that the engine ended while the host may still be running it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abort {
    /// The attempt to stop.
    pub ticket: Ticket,
    /// [`Outcome::Timeout`] or [`Outcome::Replaced`].
    pub reason: Outcome,
}

/// What the driver knows about the process around the engine. An engine with no driver takes every attempt in
/// progress to be alive, times them out itself, and learns of downtime from `recover`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presence {
    /// `None` while the scheduler is not started.
    pub worker: Option<SmolStr>,
    /// What fell due up to this time fell in downtime.
    pub up_since: i64,
    /// The latest stretch in which every slot was taken, some by backfills.
    pub crowded: Option<(i64, i64)>,
    /// Makes this process's idempotency keys unlike any other's.
    pub salt: u64,
    /// Its jobs are added anew each time, so one whose time has passed has already run.
    pub is_stateless: bool,
    /// It has none of the program's code, so a calendar that it lacks is no fault of a job's.
    pub is_visitor: bool,
}

pub(super) struct Context<'a> {
    pub now: i64,
    pub presence: Option<&'a Presence>,
    /// What fell due up to this time fell in this job's downtime.
    pub up_since: i64,
    pub notices: Vec<Notice>,
    pub aborts: Vec<Abort>,
    pub records: Vec<RunRecord>,
}

impl<'a> Context<'a> {
    pub fn new(now: i64, presence: Option<&'a Presence>) -> Self {
        let up_since = presence.map_or(i64::MIN, |presence| presence.up_since);
        Self { now, presence, up_since, notices: Vec::new(), aborts: Vec::new(), records: Vec::new() }
    }

    /// Files a notice with a count of one, and returns it for the caller to fill in.
    pub fn report(&mut self, kind: NoticeKind, job: &str) -> &mut Notice {
        let index = self.notices.len();
        self.notices.push(Notice::new(kind, Some(job), self.now));
        &mut self.notices[index]
    }

    /// Files a record, made from the present time, if there is a driver to keep it.
    pub fn record(&mut self, make: impl FnOnce(i64) -> RunRecord) {
        self.records.extend(self.presence.map(|_| make(self.now)));
    }

    pub fn worker(&self) -> Option<&'a SmolStr> {
        self.presence?.worker.as_ref()
    }

    /// Whether an attempt of this worker is known to be alive.
    pub fn vouches_for(&self, worker: Option<&SmolStr>) -> bool {
        self.presence.is_none() || worker.is_some() && worker == self.worker()
    }
}
