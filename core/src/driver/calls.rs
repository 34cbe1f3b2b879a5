//! The operations on jobs that users call.

use super::effects::Answer;
use super::protocol::Want;
use crate::engine::{Engine, Event, Prepared, Status};
use crate::{Result, Time};

/// A job's document, read and found good.
#[derive(Clone, Debug)]
pub struct Job(pub(super) Prepared);

/// Each does what the engine's method of its name does.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Call {
    Add(Job),
    Remove(String),
    Get(String),
    /// At most `limit` jobs whose ids come after `after`.
    Jobs {
        after: String,
        limit: usize,
    },
    Emit(Event),
    Pause(String),
    Resume(String),
    Trigger(String),
    Backfill(String, Time, Time),
    Rebase,
}

impl Call {
    pub(super) fn is_read(&self) -> bool {
        matches!(self, Self::Get(_) | Self::Jobs { .. })
    }

    /// Whether it asks for a range of jobs, of which a transaction has one of each kind.
    pub(super) fn is_wide(&self) -> bool {
        matches!(self, Self::Jobs { .. } | Self::Rebase)
    }

    /// The one job that it is about.
    pub(super) fn job(&self) -> Option<&str> {
        match self {
            Self::Add(Job(job)) => Some(job.id()),
            Self::Remove(id) | Self::Get(id) | Self::Pause(id) | Self::Resume(id) | Self::Trigger(id) => {
                Some(id)
            }
            Self::Backfill(id, ..) => Some(id),
            Self::Jobs { .. } | Self::Emit(_) | Self::Rebase => None,
        }
    }

    /// Asks for the jobs that it concerns, but for an event's listeners.
    pub(super) fn want(&self, want: &mut Want, now: i64) {
        // No job has such an id, and PostgreSQL would refuse to look for it.
        want.named.extend(self.job().filter(|id| !id.contains('\0')).map(str::to_owned));
        match self {
            Self::Add(Job(job)) => want.creating.push(job.id().to_string()),
            Self::Jobs { after, limit } => want.page = Some((after.replace('\0', "\u{1}"), *limit)),
            Self::Rebase => want.ahead = Some((now, usize::MAX)),
            _ => {}
        }
    }

    pub(super) fn apply(&self, engine: &mut Engine, now: i64) -> Result<Answer> {
        let time = Time::from_epoch_millis(now);
        let status = |status: Status| Answer::Status(Some(Box::new(status)));
        Ok(match self {
            Self::Add(Job(job)) => status(engine.put(job, now)?),
            Self::Remove(id) => Answer::Flag(engine.remove(id, time)?),
            Self::Get(id) => Answer::Status(engine.get(id).map(Box::new)),
            Self::Jobs { after, limit } => Answer::Statuses(
                engine.jobs().into_iter().filter(|job| job.id() > after.as_str()).take(*limit).collect(),
            ),
            Self::Emit(event) => Answer::Ids(engine.deliver(event, now)?),
            Self::Pause(id) => status(engine.pause(id, time)?),
            Self::Resume(id) => status(engine.resume(id, time)?),
            Self::Trigger(id) => Answer::Id(engine.trigger(id, time)?),
            Self::Backfill(id, start, end) => {
                Answer::Backfilled(engine.queue_backfill(id, *start, *end, now)?)
            }
            Self::Rebase => Answer::Ids(engine.rebase(time)?),
        })
    }
}
