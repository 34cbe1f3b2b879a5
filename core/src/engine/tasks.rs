//! The runs of one job that have an identity and have not ended: requested, in progress or to be tried again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Event;
use super::run::{Cause, RunKey, Ticket};

/// One run, through all its attempts. Its serde form is part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Task {
    pub key: RunKey,
    pub cause: Cause,
    pub time: i64,
    pub previous: Option<i64>,
    #[serde(with = "super::format::optional_date")]
    pub origin: Option<NaiveDate>,
    /// Deliveries so far.
    pub attempt: u32,
    pub failures: u32,
    pub crashes: u32,
    /// When the attempt in progress began, or when the next one may.
    pub start: i64,
    pub deadline: Option<i64>,
    /// Stored as records of their own.
    #[serde(skip)]
    pub input: Vec<Event>,
    #[serde(skip)]
    pub own_record: Option<OwnRecord>,
}

/// How many started runs the job's main record holds. Any more have records of their own, so that ending
/// one of thousands does not write them all.
const MOST_INLINE: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct OwnRecord {
    pub stored: bool,
    pub changed: bool,
}

impl Task {
    pub fn new(key: RunKey, cause: Cause, time: i64) -> Box<Self> {
        Box::new(Self {
            key,
            cause,
            time,
            previous: None,
            origin: None,
            attempt: 0,
            failures: 0,
            crashes: 0,
            start: time,
            deadline: None,
            input: Vec::new(),
            own_record: None,
        })
    }

    pub fn ticket(&self, job: &SmolStr) -> Ticket {
        Ticket { job: job.clone(), key: self.key, attempt: self.attempt }
    }

    /// The number of an event, manual or backfill run.
    pub fn request_number(&self) -> Option<u64> {
        match self.key {
            RunKey::Request(number) => Some(number),
            RunKey::At(_) => None,
        }
    }
}

/// Under `overlap: allow` one job may have any number of tasks, so each step on one is logarithmic.
#[derive(Debug)]
pub(super) struct Tasks {
    /// Event, manual and backfill runs that have not started, in the order they came.
    pub requests: VecDeque<Box<Task>>,
    running: BTreeMap<RunKey, Box<Task>>,
    deadlines: BTreeSet<(i64, RunKey)>,
    /// Retries and redeliveries.
    resting: BTreeMap<RunKey, Box<Task>>,
    restarts: BTreeSet<(i64, RunKey)>,
}

impl Tasks {
    pub const fn new() -> Self {
        Self {
            requests: VecDeque::new(),
            running: BTreeMap::new(),
            deadlines: BTreeSet::new(),
            resting: BTreeMap::new(),
            restarts: BTreeSet::new(),
        }
    }

    pub fn running(&self) -> impl Iterator<Item = &Task> {
        self.running.values().map(Box::as_ref)
    }

    pub fn resting(&self) -> impl Iterator<Item = &Task> {
        self.resting.values().map(Box::as_ref)
    }

    pub fn started(&self) -> impl Iterator<Item = &Task> {
        self.running().chain(self.resting())
    }

    pub fn all(&self) -> impl Iterator<Item = &Task> {
        self.started().chain(self.requests.iter().map(Box::as_ref))
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn any_started(&self) -> bool {
        self.is_running() || !self.resting.is_empty()
    }

    pub fn has_started(&self, key: RunKey) -> bool {
        self.running.contains_key(&key) || self.resting.contains_key(&key)
    }

    pub fn is_empty(&self) -> bool {
        !self.any_started() && self.requests.is_empty()
    }

    pub fn waiting_count(&self) -> usize {
        self.requests.len() + self.resting.len()
    }

    pub fn is_current(&self, ticket: &Ticket) -> bool {
        self.running.get(&ticket.key).is_some_and(|task| task.attempt == ticket.attempt)
    }

    pub fn first_deadline(&self) -> Option<(i64, RunKey)> {
        self.deadlines.first().copied()
    }

    pub fn first_restart(&self) -> Option<&Task> {
        self.resting.get(&self.restarts.first()?.1).map(Box::as_ref)
    }

    /// Decides where a run that is about to have its first attempt will be stored.
    pub fn admit(&self, task: &mut Task) {
        let is_crowded = self.running.len() + self.resting.len() >= MOST_INLINE;
        task.own_record = is_crowded.then_some(OwnRecord { stored: false, changed: true });
    }

    pub fn mark_stored(&mut self) {
        for task in self.running.values_mut().chain(self.resting.values_mut()) {
            task.own_record = task.own_record.map(|_| OwnRecord { stored: true, changed: false });
        }
    }

    pub fn run(&mut self, mut task: Box<Task>) {
        task.own_record.iter_mut().for_each(|record| record.changed = true);
        self.deadlines.extend(task.deadline.map(|deadline| (deadline, task.key)));
        self.running.insert(task.key, task);
    }

    /// Sets a task aside until `start`.
    pub fn rest(&mut self, mut task: Box<Task>, start: i64) {
        task.own_record.iter_mut().for_each(|record| record.changed = true);
        (task.start, task.deadline) = (start, None);
        self.restarts.insert((start, task.key));
        self.resting.insert(task.key, task);
    }

    pub fn take_running(&mut self, key: RunKey) -> Option<Box<Task>> {
        let task = self.running.remove(&key)?;
        if let Some(deadline) = task.deadline {
            self.deadlines.remove(&(deadline, key));
        }
        Some(task)
    }

    pub fn take_resting(&mut self, key: RunKey) -> Option<Box<Task>> {
        let task = self.resting.remove(&key)?;
        self.restarts.remove(&(task.start, key));
        Some(task)
    }

    pub fn take_all_running(&mut self) -> impl Iterator<Item = Box<Task>> + use<> {
        self.deadlines.clear();
        std::mem::take(&mut self.running).into_values()
    }

    pub fn take_all_resting(&mut self) -> impl Iterator<Item = Box<Task>> + use<> {
        self.restarts.clear();
        std::mem::take(&mut self.resting).into_values()
    }
}
