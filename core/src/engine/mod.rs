//! What must run now: a deterministic state machine over jobs. The host tells it the time and starts what
//! it returns.
//!
//! ```
//! use kalends::engine::Engine;
//! use kalends::{Time, Value};
//!
//! let at = |text: &str| text.parse::<Time>();
//! let job = Value::map([("id", "report".into()), ("schedule", "0 9 * * *".into())]);
//! let mut engine = Engine::default();
//! engine.add(&job, at("2027-01-04T08:00Z")?)?;
//!
//! let runs = engine.tick(at("2027-01-04T09:00Z")?, None)?;
//! assert_eq!(runs[0].ticket.id(), "report@2027-01-04T09:00:00Z");
//! engine.finish(&runs[0].ticket, at("2027-01-04T09:01Z")?, None)?;
//! # Ok::<(), kalends::Error>(())
//! ```

mod backlog;
mod definition;
mod dispatch;
pub(crate) mod events;
mod format;
mod job;
mod lookahead;
mod notices;
mod options;
mod reader;
mod requests;
mod run;
mod schedules;
mod status;
mod store;
mod table;
mod tasks;
mod tick;
mod work;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use smol_str::SmolStr;

pub use events::Event;
use job::Job;
pub use notices::{Abort, Notice, NoticeKind};
use notices::{Context, Notices};
pub use options::Options;
use reader::Reader;
pub(crate) use reader::check_job;
pub use run::{Cause, Run, Ticket};
pub use status::{LastRun, Outcome, Routing, Status};
pub use store::Record;
use table::{Slot, Table};

use crate::{Duration, Error, ErrorCode, Limits, Result, Time, Value, Zone};

/// The last millisecond of the year 9999.
const LATEST: i64 = crate::time::END - 1;

/// Jobs, what they owe and what they are running.
///
/// Delivery is at least once: commit [`changes`](Self::changes), start the runs that
/// [`tick`](Self::tick) gave, then [`finish`](Self::finish) each. A `now` with no offset is UTC, and times
/// come back as epoch milliseconds. A call that fails changes nothing.
#[derive(Default)]
pub struct Engine {
    reader: Reader,
    durable: bool,
    table: Table,
    /// The handlers that the host has, if it has said.
    handlers: Option<HashSet<SmolStr>>,
    /// For each missing handler, the jobs reported as waiting for it.
    unhandled: HashMap<SmolStr, HashSet<SmolStr>>,
    /// The keys that the store still holds for jobs that have expired.
    buried: BTreeMap<SmolStr, Vec<String>>,
    /// The horizon that the clock was reported to be behind.
    behind: Option<i64>,
    notices: Notices,
    aborts: Vec<Abort>,
}

impl Engine {
    /// An engine with no jobs.
    pub fn new(options: Options) -> Self {
        Self {
            durable: options.durable,
            handlers: options.handlers.as_ref().map(|names| names.iter().map(SmolStr::from).collect()),
            reader: Reader::new(options),
            ..Self::default()
        }
    }

    /// The limits that it was built with.
    pub fn limits(&self) -> Limits {
        self.reader.limits
    }

    /// Adds a job, or changes the one with its id. Occurrences strictly after `now` count.
    ///
    /// An equal definition changes nothing. A changed one applies from `now`; what was owed, in progress
    /// or paused stays so.
    ///
    /// # Errors
    /// Whatever is wrong with the document, with its path; `SearchLimit` if its first occurrence cannot be
    /// found. A code calendar that fails is a notice, not an error.
    pub fn add(&mut self, document: &Value, now: impl Into<Time>) -> Result<Status> {
        let now = instant(now)?;
        let definition = self.reader.definition(document)?;
        let existing = self.table.find(&definition.id);
        if let Some(job) = existing.map(|slot| self.table.job(slot))
            && !job.removed
            && *job.definition == definition
        {
            return Ok(Status::of(job));
        }
        events::check_storable(document, definition.on.as_ref(), &self.reader.limits)?;
        if self.durable {
            definition.to_json()?;
        }
        let first = match definition.schedule.as_ref().map(|schedule| backlog::next_after(schedule, now)) {
            Some(Err(error)) if error.code() != ErrorCode::CalendarFailed => {
                return Err(error.under_key("schedule"));
            }
            first => first.unwrap_or(Ok(None)),
        };
        let definition = Arc::new(definition);
        let slot = match existing {
            Some(slot) => self.unhold(slot, definition.handler()),
            None => self.create(Job::blank(Arc::clone(&definition), now)),
        };
        self.change(slot, now, |job, context| job.define(definition, first, context));
        Ok(Status::of(self.table.job(slot)))
    }

    fn create(&mut self, mut job: Job) -> Slot {
        let buried = self.buried.remove(&job.definition.id);
        let stored = buried.is_some();
        if let Some(keys) = buried {
            job.work.obsolete = keys;
        }
        self.table.insert(job, stored)
    }

    /// Drops what a job has waiting and lets its runs in progress end. False if there was no such job.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn remove(&mut self, id: &str, now: impl Into<Time>) -> Result<bool> {
        let now = instant(now)?;
        let Ok(slot) = self.find(id) else { return Ok(false) };
        self.unhold(slot, "");
        self.change(slot, now, Job::remove);
        Ok(true)
    }

    /// Starts none of the job's runs until [`resume`](Self::resume). What it owed stays owed.
    ///
    /// # Errors
    /// `UnknownJob`.
    pub fn pause(&mut self, id: &str, now: impl Into<Time>) -> Result<Status> {
        self.set_paused(id, instant(now)?, true)
    }

    /// Ends a pause. The occurrences that fell in it are reported and not caught up.
    ///
    /// # Errors
    /// `UnknownJob`.
    pub fn resume(&mut self, id: &str, now: impl Into<Time>) -> Result<Status> {
        self.set_paused(id, instant(now)?, false)
    }

    fn set_paused(&mut self, id: &str, now: i64, paused: bool) -> Result<Status> {
        let slot = self.find(id)?;
        if self.table.job(slot).paused.is_some() != paused {
            self.change(slot, now, if paused { Job::pause } else { Job::resume });
        }
        Ok(Status::of(self.table.job(slot)))
    }

    /// The status of one job.
    pub fn get(&self, id: &str) -> Option<Status> {
        self.find(id).ok().map(|slot| Status::of(self.table.job(slot)))
    }

    /// The status of every job, by id.
    pub fn jobs(&self) -> Vec<Status> {
        self.table
            .select(|job| !job.removed)
            .into_iter()
            .map(|slot| Status::of(self.table.job(slot)))
            .collect()
    }

    /// Drains the reports of everything dropped or ended. They are not part of the stored state.
    pub fn notices(&mut self) -> Vec<Notice> {
        self.notices.drain(self.reader.limits.notices)
    }

    /// Drains the attempts that timed out or were replaced. They are kept only if the engine was given
    /// [`Options::handlers`], and unlike notices they are never merged.
    pub fn aborts(&mut self) -> Vec<Abort> {
        std::mem::take(&mut self.aborts)
    }

    fn find(&self, id: &str) -> Result<Slot> {
        let slot = self.table.find(id).filter(|&slot| !self.table.job(slot).removed);
        slot.ok_or_else(|| Error::new(ErrorCode::UnknownJob, format!("there is no job {id:?}")))
    }

    fn change<T>(&mut self, slot: Slot, now: i64, change: impl FnOnce(&mut Job, &mut Context) -> T) -> T {
        let mut context = Context::at(now);
        let result = self.table.update(slot, now, |job| change(job, &mut context));
        self.publish(context);
        result
    }

    fn publish(&mut self, context: Context) {
        for notice in context.notices {
            self.notices.push(notice, self.reader.limits.notices);
        }
        if self.handlers.is_some() {
            self.aborts.extend(context.aborts);
        }
    }
}

/// Stops short of `LATEST`, so that a wait always ends after it began.
fn instant(now: impl Into<Time>) -> Result<i64> {
    Ok(now.into().epoch_millis(&Zone::UTC)?.min(LATEST - 1))
}

fn later(time: i64, millis: i64) -> i64 {
    time.saturating_add(millis).min(LATEST)
}

/// A policy's duration in milliseconds. It is elapsed time; months take their length from `time`.
fn length(duration: Duration, time: i64) -> i64 {
    (duration.add_to(time, &Zone::UTC).min(LATEST) - time).max(0)
}

fn earliest(first: Option<i64>, second: Option<i64>) -> Option<i64> {
    first.into_iter().chain(second).min()
}
