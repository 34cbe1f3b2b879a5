//! The engine as time passes: handing out runs, taking them back, and coping with crashes and bad clocks.

use std::collections::HashMap;

use super::backlog::Judge;
use super::definition::Overlap;
use super::notices::{Context, NoticeKind};
use super::table::Slot;
use super::{Engine, Job, Run, Ticket, earliest, instant, later, length};
use crate::{Duration, Result, Time};

const DEFAULT_LOOKAHEAD: i64 = 5 * 60_000;
/// Clocks that agree this closely are not worth a notice.
const CLOCK_TOLERANCE: i64 = 1000;

impl Engine {
    /// The runs to start now, ordered by time, then job. Those past `limit` stay owed and cost nothing;
    /// timeouts and overlap apply even with a limit of 0. Early, repeated or backward ticks return nothing
    /// twice.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn tick(&mut self, now: impl Into<Time>, limit: Option<usize>) -> Result<Vec<Run>> {
        let now = instant(now)?;
        self.check_clock(now);
        let mut runs = Vec::new();
        let mut batches: HashMap<Slot, usize> = HashMap::new();
        loop {
            if let Some((_, slot)) = self.table.alarms.first_by(now) {
                self.change(slot, now, |job, context| job.catch_up(now, Judge::Overlap, context));
                continue;
            }
            let has_room = limit.is_none_or(|limit| runs.len() < limit);
            let Some((time, slot)) = self.table.starts.first_by(now).filter(|_| has_room) else { break };
            let Some(run) = self.start(slot, time, now) else { continue };
            runs.push(run);
            let policies = self.table.job(slot).definition.policies();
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
        Ok(runs)
    }

    /// Starts the job's run that was filed under `time`. If that one has been dropped, the job goes back in
    /// line under its next.
    fn start(&mut self, slot: Slot, time: i64, now: i64) -> Option<Run> {
        let handler = self.table.job(slot).definition.handler();
        if self.handlers.as_ref().is_some_and(|handlers| !handlers.contains(handler)) {
            self.hold(slot, now);
            return None;
        }
        self.change(slot, now, |job, context| {
            job.catch_up(now, Judge::Overlap, context);
            let choice = job.choose(now).filter(|choice| choice.time <= time)?;
            job.start(choice, context)
        })
    }

    /// When to tick next, deadlines and retries included: at or before now if work waits, `None` if idle.
    pub fn next_wake(&self) -> Option<i64> {
        earliest(self.table.starts.first(), self.next_deadline())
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
        let now = instant(now)?;
        let slot = self.holder(ticket);
        Ok(slot.is_some_and(|slot| self.change(slot, now, |job, context| job.finish(ticket, error, context))))
    }

    /// Gives back an attempt that the host will not finish, as when it is stopping. It is delivered again,
    /// and counts as neither a failure nor a crash. False if it is stale.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn release(&mut self, ticket: &Ticket, now: impl Into<Time>) -> Result<bool> {
        let now = instant(now)?;
        let slot = self.holder(ticket);
        Ok(slot.is_some_and(|slot| self.change(slot, now, |job, context| job.release(ticket, context))))
    }

    fn holder(&self, ticket: &Ticket) -> Option<Slot> {
        self.table.find(&ticket.job).filter(|&slot| self.table.job(slot).work.tasks.is_current(ticket))
    }

    /// Says that the process which held the unfinished runs (of these jobs) is gone. The next tick delivers
    /// them again, and what fell due meanwhile is a backlog. Unknown ids are ignored.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn recover(&mut self, now: impl Into<Time>, jobs: Option<&[String]>) -> Result<()> {
        let now = instant(now)?;
        let unfinished = |job: &Job| job.work.tasks.any_started();
        let slots = match jobs {
            Some(ids) => {
                let known = ids.iter().filter_map(|id| self.table.find(id));
                known.filter(|&slot| unfinished(self.table.job(slot))).collect()
            }
            None => self.table.select(unfinished),
        };
        for slot in slots {
            self.change(slot, now, Job::recover);
        }
        Ok(())
    }

    /// Announces each coming run once, up to and including `now + lookahead` (by default five minutes) and
    /// at most `batch` a job. Only [`tick`](Self::tick) starts them.
    ///
    /// # Errors
    /// `OutOfRange` for a `now` outside the years 1 to 9999.
    pub fn materialize(&mut self, now: impl Into<Time>, lookahead: Option<Duration>) -> Result<Vec<Run>> {
        let now = instant(now)?;
        let horizon = later(now, lookahead.map_or(DEFAULT_LOOKAHEAD, |lookahead| length(lookahead, now)));
        let near = self.table.starts.through(horizon).chain(self.table.alarms.through(horizon));
        let mut slots: Vec<_> = near.map(|(_, slot)| slot).collect();
        slots.sort_unstable();
        slots.dedup();
        let mut runs = Vec::new();
        for slot in slots {
            if self.table.job(slot).has_unannounced(horizon) {
                self.change(slot, now, |job, context| job.announce(horizon, &mut runs, context));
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
        let slots = self.table.select(|job| {
            let requested = job.work.tasks.requests.iter().map(|task| task.time).max();
            Some(job.horizon()).max(job.announced).max(requested) > Some(now)
        });
        (self.table.horizon, self.behind) = (Some(now), None);
        let rebase = |slot| {
            self.table.update(slot, now, |job| {
                job.rebase(now);
                job.definition.id.to_string()
            })
        };
        Ok(slots.into_iter().map(rebase).collect())
    }

    /// Reports a clock that has gone back, once for each time that it does.
    fn check_clock(&mut self, now: i64) {
        let ahead = self.table.horizon.filter(|&horizon| horizon > now + CLOCK_TOLERANCE);
        if std::mem::replace(&mut self.behind, ahead) == ahead || ahead.is_none() {
            return;
        }
        let mut context = Context::at(now);
        for slot in self.table.select(|job| !job.removed && job.horizon() > now + CLOCK_TOLERANCE) {
            let job = self.table.job(slot);
            context.report(NoticeKind::Clock, &job.definition.id).covering(now, job.horizon());
        }
        self.publish(context);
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
    fn hold(&mut self, slot: Slot, now: i64) {
        self.table.park(slot, true, now);
        let job = &mut self.table.entry(slot).job;
        job.held = true;
        let (id, handler) = (&job.definition.id, job.definition.handler());
        let mut context = Context::at(now);
        if self.unhandled.entry(handler.into()).or_default().insert(id.clone()) {
            context.report(NoticeKind::Unhandled, id).because(format!("no handler is named {handler:?}"));
        }
        self.publish(context);
    }

    /// Ends any hold on a job whose handler is about to become `handler`.
    pub(super) fn unhold(&mut self, slot: Slot, handler: &str) -> Slot {
        let entry = self.table.entry(slot);
        let definition = &entry.job.definition;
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
