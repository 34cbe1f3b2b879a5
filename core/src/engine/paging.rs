//! What the driver needs of the engine beyond its public face, most of it for stores that are read in pieces.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::definition::Overlap;
use super::events::Digest;
use super::ids::RunKey;
use super::instants::{earliest, later};
use super::job::{Doubts, Gap, Lane};
use super::stored::{MAIN_KEY, VERSION, corrupt, parse, unseal};
use super::table::{Saved, Standing, Table};
use super::{Engine, Job, Options, Outcome, Presence, RunRecord, Ticket};
use crate::Result;
use crate::time::DAY;

/// What a store finds a job by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// `None` once the job is removed.
    pub handler: Option<String>,
    /// The time of a run that needs only that time and a free slot.
    pub start: Option<i64>,
    /// When it needs a tick even if there is no free slot.
    pub alarm: Option<i64>,
    /// A run that may start, but not in the ordinary way.
    pub extra: Option<Extra>,
    /// Those that have one of its runs in progress. An unknown one has the empty name.
    pub workers: Vec<String>,
    /// The latest time that a clock has shown it.
    pub horizon: i64,
    /// It waits for a handler, and is out of every line until a worker has that.
    pub held: bool,
}

/// A line of its own for a free slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Extra {
    /// It takes a slot that no other run wants.
    Backfill,
    /// It needs a worker to itself.
    Alone,
}

impl Extra {
    /// Its name in a store.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What a worker could do next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outlook {
    /// The earliest [`Route::start`], and its job.
    pub start: Option<(i64, String)>,
    /// The earliest [`Route::alarm`].
    pub alarm: Option<i64>,
    /// Whether a backfill waits.
    pub backfill: bool,
    /// Whether a run waits to be alone.
    pub alone: bool,
    /// Whether a job waits for a handler or a calendar.
    pub held: bool,
}

impl Engine {
    pub(crate) fn driven(options: Options, presence: Presence) -> Self {
        let handlers = options.handlers.clone().unwrap_or_default();
        Self { presence: Some(presence), table: Table::new(true), ..Self::new(options.handlers(handlers)) }
    }

    pub(crate) fn presence(&mut self) -> &mut Presence {
        self.presence.get_or_insert_default()
    }

    pub(crate) fn has_handler(&self, name: &str) -> bool {
        self.handlers.as_ref().is_some_and(|handlers| handlers.contains(name))
    }

    pub(crate) fn handler_names(&self) -> impl Iterator<Item = &SmolStr> {
        self.handlers.iter().flatten()
    }

    /// The handlers that its jobs name, other than by their own ids.
    pub(crate) fn shared_handlers(&self) -> impl Iterator<Item = &SmolStr> {
        self.table.entries().filter_map(|(_, entry)| entry.job.definition().handler.as_ref())
    }

    /// Stands for the zone data and the calendars that wake times are worked out from.
    pub(crate) fn basis(&self, now: i64) -> Digest {
        self.reader.basis(now)
    }

    pub(crate) fn has_jobs(&self) -> bool {
        self.table.entries().next().is_some()
    }

    pub(crate) fn take_expired(&mut self) -> Vec<SmolStr> {
        std::mem::take(&mut self.expired)
    }

    pub(crate) fn take_records(&mut self) -> Vec<RunRecord> {
        std::mem::take(&mut self.records)
    }

    /// Forgets a transaction's jobs, and all that it had to tell.
    pub(crate) fn clear(&mut self) {
        self.unload(None);
        (self.notices, self.aborts, self.expired, self.records, self.unhandled, self.floor) =
            Default::default();
        self.lapsing.clear();
    }

    /// Takes a job from its main record alone, and says how many more it has. `None` if it can be judged only
    /// with all of them.
    pub(crate) fn load_main(&mut self, id: &str, text: &str, now: i64) -> Option<usize> {
        let (version, data) = unseal(text).ok()?;
        let main = parse(MAIN_KEY, data).ok().filter(|_| version == VERSION)?;
        let (job, has_moved) = Job::from_main(id, main, &mut self.reader).ok()?;
        let unloaded = job.unloaded();
        self.table.insert(job, Standing { saved: Saved::Same, has_moved, ..Standing::default() }, now);
        Some(unloaded)
    }

    /// What its jobs were asked since the last call, and could not say.
    pub(crate) fn take_doubts(&mut self) -> Vec<(SmolStr, Doubts)> {
        let slots: Vec<_> = self.table.entries().map(|(slot, _)| slot).collect();
        let doubts = slots.into_iter().map(|slot| {
            let job = &mut self.table.entry_mut(slot).job;
            (job.definition().id.clone(), job.take_doubts())
        });
        doubts.filter(|(_, doubts)| doubts.is_damaged || !doubts.gaps.is_empty()).collect()
    }

    /// Takes the first records of a gap, in order. Unless `is_all`, there are more.
    pub(crate) fn fill(
        &mut self,
        id: &str,
        gap: Gap,
        records: &[(String, String)],
        is_all: bool,
    ) -> Result<()> {
        let Some(slot) = self.table.find(id) else { return Ok(()) };
        let (job, mut last) = (&mut self.table.entry_mut(slot).job, gap.from);
        for (key, text) in records {
            last = job.fill(key, unseal(text)?.1)?;
        }
        job.mark_fetched(gap.from, if is_all { gap.to } else { last })
    }

    /// Files every job anew, now that more of their records are known.
    pub(crate) fn refile(&mut self, now: i64) {
        for slot in self.table.entries().map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.table.index(slot, now);
        }
    }

    /// Sets aside a job whose records were all read, and still do not add up.
    pub(crate) fn condemn(&mut self, id: &str) {
        let texts =
            self.stored_texts(id).unwrap_or_default().into_iter().map(|(key, text)| (key, Some(text)));
        self.set_aside(id, corrupt("the job's records do not agree"), texts.collect());
    }

    pub(crate) fn can_run(&self, id: &str) -> bool {
        !self.unreadable.contains_key(id)
            && self.table.find(id).is_none_or(|slot| self.table.job(slot).lack().is_none())
    }

    pub(crate) fn has_attempt(&self, ticket: &Ticket, worker: &SmolStr) -> Option<bool> {
        self.table.find(ticket.job()).map(|slot| self.table.job(slot).has_attempt(ticket, Some(worker)))
    }

    /// How and when an attempt ended, if it is the last of its job to have done so.
    pub(crate) fn outcome(&self, ticket: &Ticket) -> Option<(Outcome, i64)> {
        let last = self.table.job(self.table.find(ticket.job())?).last()?;
        ((last.key, last.attempt) == (ticket.key, ticket.attempt)).then_some((last.outcome, last.end))
    }

    /// What took an attempt from a worker that is alive. `None` if its job's records were replaced.
    pub(crate) fn fate(&self, ticket: &Ticket, now: i64) -> Option<(Outcome, i64)> {
        let job = self.table.job(self.table.find(ticket.job())?);
        let may_be_replaced =
            job.definition().policies().overlap == Overlap::Replace && matches!(ticket.key, RunKey::At(_));
        let likely = if may_be_replaced { Outcome::Replaced } else { Outcome::Cancelled };
        self.outcome(ticket).or(job.last().map(|_| (likely, now)))
    }

    /// Has a job stored again, so that its route is.
    pub(crate) fn touch(&mut self, id: &str) {
        self.table.find(id).inspect(|&slot| self.table.touch(slot));
    }

    /// Has every job stored again whose records are of an older format, or whose wake time has moved.
    pub(crate) fn touch_outdated(&mut self) {
        let outdated = self.table.entries().filter(|(_, entry)| entry.standing.has_moved);
        for slot in outdated.map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.table.touch(slot);
        }
    }

    /// Holds a job that has no handler here, if it has a run to start by `due`.
    pub(crate) fn hold_if_unhandled(&mut self, id: &str, due: Option<i64>, now: i64) {
        let Ok(slot) = self.find(id) else { return };
        let job = self.table.job(slot);
        let is_due = |due| job.wake(now, true).starts.into_iter().flatten().any(|time| time <= due);
        if self.lacks_handler(slot)
            && !self.table.entry(slot).held
            && job.lack().is_none()
            && due.is_none_or(is_due)
        {
            self.table.touch(slot);
            self.hold(slot, now);
        }
    }

    pub(crate) fn route(&self, id: &str, now: i64) -> Option<Route> {
        let entry = self.table.entry(self.table.find(id)?);
        let (job, wake) = (&entry.job, entry.job.wake(now, true));
        let workers: BTreeSet<_> =
            job.running().map(|task| task.worker().map_or("", SmolStr::as_str)).collect();
        let extras = [(Lane::Alone, Extra::Alone), (Lane::Backfill, Extra::Backfill)];
        // A calendar may have grown in years that no fingerprint covered.
        let second_look = job.awaits_calendar().then(|| later(now, DAY));
        Some(Route {
            handler: (!job.is_removed()).then(|| job.definition().handler().to_owned()),
            start: wake.starts[Lane::Ordinary as usize],
            alarm: [job.expiry(), second_look].into_iter().fold(wake.alarm, earliest),
            extra: extras
                .into_iter()
                .find(|(lane, _)| wake.starts[*lane as usize].is_some())
                .map(|(_, extra)| extra),
            workers: workers.into_iter().map(str::to_owned).collect(),
            horizon: job.reach(),
            held: entry.held,
        })
    }

    /// The shapes and addresses of a changed job's filters, if those may differ from the store's.
    pub(crate) fn new_addresses(&self, id: &str) -> Option<BTreeSet<(String, String)>> {
        let Some(entry) = self.table.find(id).map(|slot| self.table.entry(slot)) else {
            return Some(BTreeSet::new());
        };
        let on = &entry.job.definition().on;
        let is_same = match &entry.standing.saved {
            _ if entry.standing.rewrite || self.gone.contains_key(id) => false,
            Saved::Never => on.is_none(),
            Saved::Same => true,
            Saved::Before(before) => before.definition().on == *on,
        };
        (!is_same).then(|| on.iter().flat_map(|trigger| trigger.addresses()).collect())
    }

    /// For an engine that holds every job.
    pub(crate) fn outlook(&self) -> Outlook {
        let lane = |lane: Lane| &self.table.starts[lane as usize];
        Outlook {
            start: lane(Lane::Ordinary).first_job().map(|(time, id)| (time, id.to_string())),
            alarm: earliest(self.table.alarms.first(), self.table.expiries.first()),
            backfill: lane(Lane::Backfill).first().is_some(),
            alone: lane(Lane::Alone).first().is_some(),
            held: false,
        }
    }
}
