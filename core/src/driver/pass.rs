//! One transaction's decisions. They touch only the engine, so a failure takes them all back.

use std::collections::{BTreeMap, HashSet};

use smol_str::SmolStr;

use super::attempts::End;
use super::calls::Call;
use super::effects::{Answer, CallId};
use super::history::{Entries, Recall};
use super::protocol::{Claim, Found, Reason, Storage, Surveyed, Want, Write};
use crate::Result;
use crate::engine::stored::MAIN_KEY;
use crate::engine::{CLOCK_TOLERANCE, Engine, Notice, NoticeKind, Room, Run, RunRecord};

/// How many jobs that are ahead of the clock are read to report it.
const CLOCK_REPORTS: usize = 100;

/// What goes into a pass.
#[derive(Default)]
pub(super) struct Pass {
    pub storage: Storage,
    pub is_read_only: bool,
    pub calls: Vec<(CallId, Call)>,
    pub ends: Vec<End>,
    pub work: Option<Work>,
    /// The host's handlers are fixed, so a job that is added without one is reported at once.
    pub has_fixed_handlers: bool,
    /// The jobs that a failed commit may have changed.
    pub doubted: Vec<String>,
    pub has_history: bool,
    /// What the store has told it for its calls.
    pub surveyed: Surveyed,
    pub recall: Recall,
}

/// A worker's part in a pass.
pub(super) struct Work {
    pub claim: Claim,
    /// `None` if this pass is not to tick.
    pub room: Option<Room>,
    pub check_clock: bool,
    /// The jobs of its attempts, if it is time to see whether another process has cancelled one.
    pub watched: Vec<String>,
    /// A page of the jobs whose wake times are being worked out again.
    pub refresh: Option<(String, usize)>,
}

/// What comes out of it. None of this takes effect until it is committed.
#[derive(Default)]
pub(super) struct Decision {
    pub answers: Vec<Result<Answer>>,
    pub runs: Vec<Run>,
    pub entries: Entries,
    pub notices: Vec<Notice>,
    /// Of the jobs that cannot be read.
    pub unreadable: Vec<Notice>,
    /// The jobs whose records have expired.
    pub expired: Vec<SmolStr>,
}

impl Found {
    pub(super) fn chosen(&self, reason: Reason) -> impl Iterator<Item = &str> {
        self.jobs.iter().filter(move |(why, ..)| *why == reason).map(|(_, id, _)| id.as_str())
    }

    /// The jobs that were chosen because they need a worker.
    pub(super) fn due(&self) -> impl Iterator<Item = &str> {
        self.jobs
            .iter()
            .filter(|(why, ..)| !matches!(why, Reason::Asked | Reason::Page))
            .map(|(_, id, _)| id.as_str())
    }
}

impl Pass {
    /// The jobs that it needs from a store.
    pub fn want(&self, now: i64) -> Want {
        let mut want =
            Want { is_read_only: self.is_read_only, named: self.doubted.clone(), ..Want::default() };
        if let Some(work) = &self.work {
            (want.claim, want.page) = (Some(work.claim.clone()), work.refresh.clone());
            want.ahead = work.check_clock.then_some((now + CLOCK_TOLERANCE, CLOCK_REPORTS));
            want.named.extend_from_slice(&work.watched);
        }
        self.calls.iter().for_each(|(_, call)| call.want(&mut want, &self.surveyed.names, now));
        want.named.extend(self.ends.iter().map(|end| end.ticket.job().to_owned()));
        for list in [&mut want.named, &mut want.creating, &mut want.addresses] {
            list.sort_unstable();
            list.dedup();
        }
        want
    }

    /// Whether more jobs may be due than were read, so that no slot may go to a backfill.
    pub fn is_truncated(&self, found: &Found) -> bool {
        let limit = self.work.as_ref().map_or(0, |work| work.claim.starts);
        self.is_paged() && found.chosen(Reason::Start).count() >= limit
    }

    pub fn is_paged(&self) -> bool {
        matches!(self.storage, Storage::Paged | Storage::Shared)
    }

    /// Empty if it only makes calls.
    pub fn worker(&self) -> SmolStr {
        self.work.as_ref().map(|work| SmolStr::from(&work.claim.worker)).unwrap_or_default()
    }

    pub fn decide(&self, engine: &mut Engine, found: &Found, now: i64) -> Decision {
        let mut entries = self.store_ends(engine);
        if let Some(Work { claim, .. }) = self.work.as_ref().filter(|work| work.claim.sweep) {
            let alive: HashSet<_> = found.alive.iter().chain([&claim.worker]).map(String::as_str).collect();
            engine.recover_from(now, |worker| !alive.contains(worker.map_or("", SmolStr::as_str)));
        }
        let answers =
            self.calls.iter().map(|(_, call)| call.apply(engine, self, &entries.own, now)).collect();
        let runs = self.work.as_ref().map(|work| self.work(work, engine, found, now)).unwrap_or_default();
        let mut notices = engine.notices();
        if self.storage == Storage::Shared {
            let orphans: HashSet<_> = found.chosen(Reason::Orphan).collect();
            let is_anothers = |job: &String| !orphans.contains(job.as_str());
            notices.retain(|notice| {
                notice.kind != NoticeKind::Unhandled || !notice.job.as_ref().is_none_or(is_anothers)
            });
        }
        let unreadable = if self.is_paged() { engine.unreadable_jobs(now) } else { Vec::new() };
        let worker = self.worker();
        entries.started = runs.iter().map(|run| RunRecord::started(run, &worker)).collect();
        entries.decided = engine.take_records();
        Decision { answers, runs, entries, notices, unreadable, expired: engine.take_expired() }
    }

    fn store_ends(&self, engine: &mut Engine) -> Entries {
        let mut entries = Entries::default();
        for End { ticket, worker, ending, time, record } in &self.ends {
            match (engine.end(ticket, Some(worker), ending, *time), record.clone()) {
                (true, Some(record)) => entries.own.push(record),
                (true, None) => entries.withdrawn.push(ticket.id()),
                // It was cancelled as it ended, or a commit that seemed to fail has stored its end.
                (false, Some(mut record)) => {
                    if let Some((outcome, end)) = engine.outcome(ticket) {
                        record.error.take_if(|_| record.outcome != outcome.into());
                        (record.outcome, record.end) = (outcome.into(), Some(end));
                    }
                    entries.stale.push(record);
                }
                (false, None) => {}
            }
        }
        entries
    }

    fn work(&self, work: &Work, engine: &mut Engine, found: &Found, now: i64) -> Vec<Run> {
        if work.check_clock {
            engine.report_clock(now);
        }
        let room = work.room.map(|room| Room { backfills: !self.is_truncated(found), ..room });
        let runs = room.map(|room| engine.tick_in(now, room)).unwrap_or_default();
        for id in found.due() {
            // Its route is written even if the job is as it was, or it would be chosen for ever.
            if engine.can_run(id) {
                engine.touch(id);
                engine.hold_if_unhandled(id, Some(now), now);
            }
        }
        for job in self.calls.iter().filter(|_| self.has_fixed_handlers).flat_map(|(_, call)| call.added()) {
            engine.hold_if_unhandled(job.id(), None, now);
        }
        runs
    }

    /// What a store that is read in pages must write.
    pub fn write(&self, engine: &Engine, found: &Found, now: i64) -> Result<Write> {
        let orphans: HashSet<_> = found.chosen(Reason::Orphan).collect();
        // Only the store knows whether some other worker could run a job.
        let is_ours_to_hold = |id: &str| self.storage == Storage::Paged || orphans.contains(id);
        let claim = self.work.as_ref().map(|work| work.claim.clone());
        let mut write = Write { floor: engine.raised_floor(), claim, ..Write::default() };
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, mut texts) in engine.pending()? {
            engine.new_group(&id).inspect(|group| groups.entry(*group).or_default().push(id.to_string()));
            if let Some(mut route) = engine.route(&id, now) {
                route.held &= is_ours_to_hold(&id);
                write.jobs.extend(texts.remove(MAIN_KEY).flatten().map(|main| (id.to_string(), main, route)));
            }
            write
                .filters
                .extend(engine.new_addresses(&id).map(|filters| (id.to_string(), Vec::from_iter(filters))));
            write.records.extend(texts.into_iter().map(|(key, text)| (id.to_string(), key, text)));
        }
        write.groups =
            groups.into_iter().map(|(group, jobs)| (group.map(SmolStr::to_string), jobs)).collect();
        let refused =
            found.due().filter(|id| !engine.can_run(id)).map(|id| (id.to_owned(), is_ours_to_hold(id)));
        write.refused = refused.collect::<BTreeMap<_, _>>().into_iter().collect();
        Ok(write)
    }
}
