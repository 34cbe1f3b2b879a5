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

mod context;
mod definition;
pub(crate) mod events;
pub(crate) mod groups;
pub(crate) mod history;
mod ids;
pub(crate) mod instants;
mod job;
pub(crate) mod listing;
mod loading;
mod notices;
mod options;
pub(crate) mod paging;
pub(crate) mod requests;
mod run;
mod saving;
mod status;
pub(crate) mod stored;
mod table;
mod tick;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use smol_str::SmolStr;

pub use context::Abort;
use context::Context;
pub(crate) use context::Presence;
#[cfg(feature = "cli")]
pub(crate) use definition::JOB_KEYS;
pub(crate) use definition::check_job;
use definition::{Definition, DefinitionReader};
pub use events::Event;
pub(crate) use groups::{Group, Synced};
pub(crate) use history::{RunOutcome, RunRecord};
pub use ids::{Cause, Outcome, Ticket};
use instants::instant;
use job::Job;
pub(crate) use job::{Ending, Gap};
use loading::Unreadable;
use notices::Notices;
pub use notices::{Level, Notice, NoticeKind};
pub use options::Options;
pub use run::Run;
use saving::Gone;
pub(crate) use saving::Texts;
pub use status::{LastRun, Routing, Status};
pub use stored::Record;
use table::{Slot, Standing, Table};
pub(crate) use tick::{CLOCK_TOLERANCE, Room, Suspects};

use crate::{Error, ErrorCode, Limits, Result, Time, Value};

/// Jobs, what they owe and what they are running.
///
/// Delivery is at least once: commit [`changes`](Self::changes), start the runs that
/// [`tick`](Self::tick) gave, then [`finish`](Self::finish) each. A `now` with no offset is UTC, and times
/// come back as epoch milliseconds. A call that fails changes nothing, but for [`emit`](Self::emit).
#[derive(Default)]
pub struct Engine {
    reader: DefinitionReader,
    durable: bool,
    /// `None` unless a driver runs it.
    presence: Option<Presence>,
    table: Table,
    /// Stored jobs that a driver has set aside.
    unreadable: BTreeMap<SmolStr, Unreadable>,
    /// Jobs that the store still has, and must delete.
    gone: BTreeMap<SmolStr, Gone>,
    /// The highest request number of any job that has gone, and what the store takes that to be.
    floor: (u64, u64),
    /// The handlers that the host has, if it has said.
    handlers: Option<HashSet<SmolStr>>,
    /// For each missing handler, the jobs reported as waiting for it.
    unhandled: HashMap<SmolStr, HashSet<SmolStr>>,
    /// The jobs reported as having a calendar that runs out.
    lapsing: HashSet<SmolStr>,
    /// The horizon that the clock was reported to be behind.
    behind: Option<i64>,
    notices: Notices,
    aborts: Vec<Abort>,
    /// The jobs whose records have expired, for a driver.
    expired: Vec<SmolStr>,
    /// For a driver's history, what the engine has ended or dropped.
    records: Vec<RunRecord>,
}

/// A job's document, read and found good.
#[derive(Clone, Debug)]
pub(crate) struct Prepared(Arc<Definition>);

impl Prepared {
    pub fn id(&self) -> &SmolStr {
        &self.0.id
    }

    /// The handler's name, if it is not the id.
    pub fn shared_handler(&self) -> Option<&SmolStr> {
        self.0.handler.as_ref()
    }
}

impl Engine {
    /// An engine with no jobs.
    pub fn new(options: Options) -> Self {
        Self {
            durable: options.durable,
            handlers: options.handlers.as_ref().map(|names| names.iter().map(SmolStr::from).collect()),
            reader: DefinitionReader::new(options),
            ..Self::default()
        }
    }

    /// The limits that it was built with.
    pub fn limits(&self) -> Limits {
        self.reader.limits
    }

    /// Adds a job, or changes the one with its id. Occurrences strictly after `now` count, and so does a
    /// one-time job's if it is within its `grace`, or a minute.
    ///
    /// An equal definition changes nothing. A changed one applies from `now`; what was owed, in progress
    /// or paused stays so.
    ///
    /// # Errors
    /// Whatever is wrong with the document, with its path. A code calendar that fails is a notice, not an
    /// error.
    pub fn add(&mut self, document: &Value, now: impl Into<Time>) -> Result<Status> {
        let (now, job) = (instant(now)?, self.prepare(document)?);
        self.put(&job, now)
    }

    pub(crate) fn prepare(&mut self, document: &Value) -> Result<Prepared> {
        let definition = self.reader.definition(document)?;
        events::check_storable(document, definition.on.as_ref(), &self.reader.limits)?;
        if self.durable {
            definition.to_json()?;
        }
        Ok(Prepared(Arc::new(definition)))
    }

    pub(crate) fn put(&mut self, job: &Prepared, now: i64) -> Result<Status> {
        self.check_replaceable(job.id())?;
        let (slot, _) = self.define(job, now);
        Ok(self.status(slot))
    }

    fn check_replaceable(&self, id: &str) -> Result<()> {
        self.unreadable.get(id).filter(|job| job.is_newer()).map_or(Ok(()), |newer| Err(newer.error.clone()))
    }

    /// Also says whether that changed anything.
    fn define(&mut self, Prepared(definition): &Prepared, now: i64) -> (Slot, bool) {
        self.erase_unreadable(&definition.id);
        let slot = match self.table.find(&definition.id) {
            Some(slot) => self.unhold(slot, definition.handler()),
            None => self.table.insert(
                Job::blank(Arc::clone(definition), self.floor.0, now),
                Standing::default(),
                now,
            ),
        };
        let job = self.table.job(slot);
        let definition = definition.counted_from(if job.is_removed() { now } else { job.added() });
        let has_changed = job.is_removed() || *job.definition() != definition;
        if has_changed {
            self.change(slot, now, |job, context| job.define(definition, context));
        } else {
            self.report_lapse(slot, now);
        }
        (slot, has_changed)
    }

    /// Drops what a job has waiting and lets its runs in progress end. False if there was no such job.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn remove(&mut self, id: &str, now: impl Into<Time>) -> Result<bool> {
        let now = instant(now)?;
        let Ok(slot) = self.find(id) else { return Ok(self.erase_unreadable(id)) };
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
        if self.table.job(slot).is_paused() != paused {
            self.change(slot, now, if paused { Job::pause } else { Job::resume });
        }
        Ok(self.status(slot))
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
        let slot = self.table.find(id).filter(|&slot| !self.table.job(slot).is_removed());
        slot.ok_or_else(|| match self.unreadable.get(id) {
            Some(job) => job.error.clone(),
            None => Error::new(ErrorCode::UnknownJob, format!("there is no job {id:?}")),
        })
    }

    fn lacks_handler(&self, slot: Slot) -> bool {
        let handler = self.table.job(slot).definition().handler();
        self.handlers.as_ref().is_some_and(|handlers| !handlers.contains(handler))
    }

    fn change<T>(&mut self, slot: Slot, now: i64, change: impl FnOnce(&mut Job, &mut Context) -> T) -> T {
        let mut context = Context::new(now, self.presence.as_ref());
        if self.table.entry(slot).held || self.table.job(slot).has_started_runs() && self.lacks_handler(slot)
        {
            context.up_since = i64::MAX;
        }
        let result = self.table.update(slot, now, |job| {
            let result = change(job, &mut context);
            job.settle(&mut context);
            result
        });
        let Context { notices, aborts, records, .. } = context;
        self.records.extend(records);
        notices.into_iter().for_each(|notice| self.report(notice));
        if self.handlers.is_some() && self.presence.is_none() {
            self.aborts.extend(aborts);
        }
        self.report_lapse(slot, now);
        result
    }

    fn report_lapse(&mut self, slot: Slot, now: i64) {
        let definition = self.table.job(slot).definition();
        let is_visitor = self.presence.as_ref().is_some_and(|presence| presence.is_visitor);
        match definition.schedule.as_ref().filter(|_| !is_visitor).and_then(|schedule| schedule.lapse(now)) {
            Some(lapse) if self.lapsing.insert(definition.id.clone()) => {
                let mut notice = Notice::new(NoticeKind::CalendarEnding, Some(&definition.id), now);
                notice.because(lapse.message().in_english());
                self.report(notice);
            }
            None if !self.lapsing.is_empty() => drop(self.lapsing.remove(&definition.id)),
            _ => {}
        }
    }

    fn report(&mut self, notice: Notice) {
        self.notices.push(notice, self.reader.limits.notices);
    }
}
