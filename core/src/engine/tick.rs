//! The engine as time passes: handing out runs, taking them back, and coping with crashes and bad clocks.

use std::collections::HashMap;

use smol_str::SmolStr;

use super::definition::Overlap;
use super::instants::{earliest, instant, later, length};
use super::job::{Ending, Job, Lane};
use super::table::Slot;
use super::{Engine, Notice, NoticeKind, Run, Ticket};
use crate::{Duration, Result, Time};

const DEFAULT_LOOKAHEAD: i64 = 5 * 60_000;
/// Clocks that agree this closely are not worth a notice.
pub(crate) const CLOCK_TOLERANCE: i64 = 1000;

/// What a tick may start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub slots: usize,
    /// No run whose time is later.
    pub through: i64,
    /// Whether backfills may have the slots that are left.
    pub backfills: bool,
    pub suspects: Suspects,
}

/// What becomes of a run that may be what kills its worker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Suspects {
    /// It starts with the rest. Keeping it apart is left to the host.
    Together,
    /// It starts, and nothing else does.
    Alone,
    Wait,
}

impl Engine {
    /// The runs to start now, ordered by time, then job. Those past `limit` stay owed and cost nothing, and
    /// backfills are the first to stay; timeouts and overlap apply even with a limit of 0. Early, repeated or
    /// backward ticks return nothing twice.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn tick(&mut self, now: impl Into<Time>, limit: Option<usize>) -> Result<Vec<Run>> {
        let now = instant(now)?;
        let ahead = self.table.horizon.filter(|&horizon| horizon > now + CLOCK_TOLERANCE);
        // Once for each time that the clock goes back.
        if std::mem::replace(&mut self.behind, ahead) != ahead && ahead.is_some() {
            self.report_clock(now);
        }
        let slots = limit.unwrap_or(usize::MAX);
        Ok(self.tick_in(now, Room { slots, through: now, backfills: true, suspects: Suspects::Together }))
    }

    pub(crate) fn tick_in(&mut self, now: i64, room: Room) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let mut batches: HashMap<Slot, usize> = HashMap::new();
        loop {
            if let Some((_, slot)) = self.table.alarms.first_by(now) {
                self.change(slot, now, Job::tick);
                continue;
            }
            let Some((lane, time, slot)) = self.next_in_line(now, room, &runs) else { break };
            if self.lacks_handler(slot) {
                self.hold(slot, now);
                continue;
            }
            let run = self.change(slot, now, |job, context| job.start(lane, time, context));
            self.table.entry_mut(slot).held = false;
            // If that run has been dropped, the job is back in line under its next.
            let Some(run) = run else { continue };
            runs.push(run);
            let policies = self.table.job(slot).definition().policies();
            if policies.overlap == Overlap::Allow {
                let handed = batches.entry(slot).and_modify(|handed| *handed += 1).or_insert(1);
                if *handed >= policies.batch {
                    self.table.park(slot, true, now);
                }
            }
        }
        for slot in batches.into_keys() {
            if self.table.entry(slot).parked {
                self.table.park(slot, false, now);
            }
        }
        while let Some((_, slot)) = self.table.expiries.first_by(now) {
            self.bury(slot);
        }
        runs.sort_by(Run::order);
        runs
    }

    fn next_in_line(&self, now: i64, room: Room, started: &[Run]) -> Option<(Lane, i64, Slot)> {
        let first = |lane: Lane, by: i64| {
            self.table.starts[lane as usize].first_by(by).map(|(time, slot)| (lane, time, slot))
        };
        let is_solo = room.suspects == Suspects::Alone && started.first().is_some_and(|run| run.alone);
        if started.len() >= room.slots || is_solo {
            return None;
        }
        let takes_suspect =
            room.suspects == Suspects::Together || room.suspects == Suspects::Alone && started.is_empty();
        (first(Lane::Alone, now).filter(|_| takes_suspect))
            .or_else(|| first(Lane::Ordinary, room.through.min(now)))
            .or_else(|| first(Lane::Backfill, now).filter(|_| room.backfills))
    }

    /// When to tick next, deadlines and retries included: at or before now if work waits, `None` if idle.
    pub fn next_wake(&self) -> Option<i64> {
        self.table.starts.iter().map(|lane| lane.first()).fold(self.next_deadline(), earliest)
    }

    /// When a host with no free slot should tick next: [`next_wake`](Self::next_wake) without the runs
    /// that only need starting.
    pub fn next_deadline(&self) -> Option<i64> {
        self.table.alarms.first()
    }

    /// Ends an attempt, as a failure if there is an error. Occurrences before `now` fell due while it ran,
    /// ticked or not. False if the attempt is stale, which is ignored, or ran past its deadline.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn finish(&mut self, ticket: &Ticket, now: impl Into<Time>, error: Option<&str>) -> Result<bool> {
        let ending = error.map_or(Ending::Succeeded, |error| Ending::Failed(error.to_owned()));
        Ok(self.end(ticket, None, &ending, instant(now)?))
    }

    /// Gives back an attempt that the host will not finish, as when it is stopping. It is delivered again,
    /// and counts as neither a failure nor a crash. False if it is stale.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn release(&mut self, ticket: &Ticket, now: impl Into<Time>) -> Result<bool> {
        Ok(self.end(ticket, None, &Ending::Released, instant(now)?))
    }

    /// Ends an attempt if it is in progress, and on this worker if one is given.
    pub(crate) fn end(
        &mut self,
        ticket: &Ticket,
        worker: Option<&SmolStr>,
        ending: &Ending,
        time: i64,
    ) -> bool {
        let slot =
            self.table.find(&ticket.job).filter(|&slot| self.table.job(slot).has_attempt(ticket, worker));
        slot.is_some_and(|slot| self.change(slot, time, |job, context| job.finish(ticket, ending, context)))
    }

    /// Says that the process which held the unfinished runs (of these jobs) is gone. The next tick delivers
    /// them again, and what fell due meanwhile is a backlog. Unknown ids are ignored.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn recover(&mut self, now: impl Into<Time>, jobs: Option<&[String]>) -> Result<()> {
        let now = instant(now)?;
        let slots = match jobs {
            Some(ids) => {
                let known = ids.iter().filter_map(|id| self.table.find(id));
                known.filter(|&slot| self.table.job(slot).has_started_runs()).collect()
            }
            None => self.table.select(Job::has_started_runs),
        };
        for slot in slots {
            self.change(slot, now, |job, context| job.recover(|_| true, context));
        }
        Ok(())
    }

    /// Has the attempts of dead workers, and only those, delivered again.
    pub(crate) fn recover_from(&mut self, now: i64, is_dead: impl Fn(Option<&SmolStr>) -> bool) {
        for slot in self.table.select(|job| job.running().any(|task| is_dead(task.worker()))) {
            self.change(slot, now, |job, context| job.recover(&is_dead, context));
        }
    }

    /// Announces each coming run once, up to and including `now + lookahead` (by default five minutes) and
    /// at most `batch` a job. Only [`tick`](Self::tick) starts them.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn materialize(&mut self, now: impl Into<Time>, lookahead: Option<Duration>) -> Result<Vec<Run>> {
        let now = instant(now)?;
        let horizon = later(now, lookahead.map_or(DEFAULT_LOOKAHEAD, |lookahead| length(lookahead, now)));
        let near =
            self.table.starts.iter().chain([&self.table.alarms]).flat_map(|times| times.through(horizon));
        let mut slots: Vec<_> = near.map(|(_, slot)| slot).collect();
        slots.sort_unstable();
        slots.dedup();
        let mut runs = Vec::new();
        for slot in slots {
            if self.table.job(slot).has_unannounced(horizon) {
                runs.extend(self.change(slot, now, |job, context| job.announce(horizon, context)));
            }
        }
        runs.sort_by(Run::order);
        Ok(runs)
    }

    /// Frees the jobs that a wrong clock left in the future, and returns their ids. Occurrences after `now`
    /// run even if they already have: this is the one way that an id can run again.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn rebase(&mut self, now: impl Into<Time>) -> Result<Vec<String>> {
        let now = instant(now)?;
        let slots = self.table.select(|job| job.reach() > now);
        (self.table.horizon, self.behind) = (Some(now), None);
        let rebase = |slot| {
            self.change(slot, now, |job, _| {
                job.rebase(now);
                job.definition().id.to_string()
            })
        };
        Ok(slots.into_iter().map(rebase).collect())
    }

    /// Reports the jobs that have seen a later time than the clock shows.
    pub(crate) fn report_clock(&mut self, now: i64) {
        if self.table.horizon <= Some(now + CLOCK_TOLERANCE) {
            return;
        }
        for slot in self.table.select(|job| !job.is_removed() && job.horizon() > now + CLOCK_TOLERANCE) {
            let job = self.table.job(slot);
            let mut notice = Notice::new(NoticeKind::Clock, Some(&job.definition().id), now);
            notice.covering(now, job.horizon());
            self.report(notice);
        }
    }

    /// Lets the jobs with this handler start. An engine built without [`Options::handlers`] starts them all
    /// anyway.
    ///
    /// [`Options::handlers`]: super::Options::handlers
    pub fn add_handler(&mut self, name: &str) {
        let Some(handlers) = &mut self.handlers else { return };
        handlers.insert(name.into());
        for id in self.unhandled.remove(name).into_iter().flatten() {
            if let Some(slot) = self.table.find(&id) {
                self.table.park(slot, false, i64::MIN);
            }
        }
    }

    /// Makes the jobs with this handler wait.
    pub fn remove_handler(&mut self, name: &str) {
        if let Some(handlers) = &mut self.handlers {
            handlers.remove(name);
        }
    }

    /// Sets aside a job that is due and has no handler. Its cursor stays, so it loses nothing.
    pub(super) fn hold(&mut self, slot: Slot, now: i64) {
        self.table.park(slot, true, now);
        let entry = self.table.entry_mut(slot);
        entry.held = true;
        let (id, handler) = (&entry.job.definition().id, entry.job.definition().handler());
        let mut notice = Notice::new(NoticeKind::Unhandled, Some(id), now);
        notice.because(format!("no handler is named {handler:?}"));
        // A driver drops the repeats itself, since this pass may yet be taken back.
        if self.unhandled.entry(handler.into()).or_default().insert(id.clone()) || self.presence.is_some() {
            self.report(notice);
        }
    }

    /// Ends any hold on a job whose handler is about to become `handler`.
    pub(super) fn unhold(&mut self, slot: Slot, handler: &str) -> Slot {
        let entry = self.table.entry_mut(slot);
        let definition = entry.job.definition();
        if definition.handler() != handler {
            entry.parked = false;
            if let Some(ids) = self.unhandled.get_mut(definition.handler()) {
                ids.remove(&definition.id);
                if ids.is_empty() {
                    self.unhandled.remove(definition.handler());
                }
            }
        }
        slot
    }
}
