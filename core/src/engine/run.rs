//! A run as hosts see it.

use std::sync::Arc;

use chrono::NaiveDate;

use super::definition::Definition;
use super::events::Event;
use super::ids::{Cause, Ticket};
use super::stored::{State, Task};
use crate::Zone;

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
    /// The job's occurrence before it: the start of its data interval.
    pub previous: Option<i64>,
    /// The date that a rescheduled occurrence came from.
    pub origin: Option<NaiveDate>,
    /// When it was handed out; for an announced run, when it will be.
    pub start: i64,
    /// When it times out.
    pub deadline: Option<i64>,
    /// The events that started it.
    pub input: Vec<Event>,
    /// It may be what kills its process, so nothing else may run beside it.
    pub(crate) alone: bool,
    /// It takes the place of the job's.
    pub(crate) own_payload: Option<Box<str>>,
    token: Option<u64>,
    definition: Arc<Definition>,
}

impl Run {
    pub(super) fn new(definition: &Arc<Definition>, task: &Task, input: Vec<Event>) -> Self {
        let (start, deadline) = match task.state {
            State::Running { start, deadline, .. } => (start, deadline),
            State::Queued { since: start } | State::Resting { until: start, .. } => (start, None),
        };
        Self {
            ticket: task.ticket(&definition.id),
            cause: task.cause,
            time: task.time,
            previous: task.previous,
            origin: task.origin,
            start,
            deadline,
            input,
            alone: task.is_suspect(),
            own_payload: task.payload.clone(),
            token: task.token,
            definition: Arc::clone(definition),
        }
    }

    /// The idempotency key: the same for every attempt of this run, and unlike that of any other.
    pub fn key(&self) -> String {
        match self.token {
            Some(token) => format!("{}-{token:014x}", self.ticket.id()),
            None => self.ticket.id(),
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

    /// The payload that it was triggered with, or else the job's, as JSON text.
    pub fn payload(&self) -> Option<&str> {
        self.own_payload.as_deref().or(self.definition.payload.as_ref().map(|payload| &*payload.0))
    }

    /// The order in which runs are handed out: by time, then job.
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.time, &self.ticket.job, self.ticket.key).cmp(&(other.time, &other.ticket.job, other.ticket.key))
    }
}
