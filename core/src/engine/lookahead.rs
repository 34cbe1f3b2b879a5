//! Announces runs before they are due, for hosts that arm wake-ups in a delay queue.

use super::backlog::{Source, last_before, next_after};
use super::definition::{Catchup, Definition};
use super::job::{Job, Next};
use super::notices::{Context, NoticeKind};
use super::run::Run;
use crate::{Result, Schedule, Time};

impl Job {
    /// Whether [`Self::announce`] may have something to say, so that other jobs are not written again.
    pub fn has_unannounced(&self, horizon: i64) -> bool {
        let Next::At(next) = self.next else { return false };
        let first = match (self.announced.filter(|&announced| announced >= next), &self.definition.schedule) {
            (None, _) => Next::At(next),
            (Some(announced), Some(schedule)) => Next::after(schedule, announced),
            (Some(_), None) => Next::Never,
        };
        self.paused.is_none()
            && (first == Next::Unknown || matches!(first, Next::At(time) if time <= horizon))
    }

    pub fn announce(&mut self, horizon: i64, runs: &mut Vec<Run>, context: &mut Context) {
        if let Some(schedule) = self.definition.schedule.clone() {
            if let Err(error) = self.announce_occurrences(&schedule, horizon, runs, context) {
                context.report(NoticeKind::Error, &self.definition.id).because(error);
            }
        } else if let Next::At(time) = self.next {
            runs.push(self.announcement(time, &Source::After { previous: self.latest }, context));
            self.announced = Some(time);
        }
    }

    fn announce_occurrences(
        &mut self,
        schedule: &Schedule,
        horizon: i64,
        runs: &mut Vec<Run>,
        context: &mut Context,
    ) -> Result<()> {
        let mut time = self.announced.map_or(self.cursor, |announced| announced.max(self.cursor));
        // Overdue occurrences need a wake-up too, but not those that the next tick will drop.
        let (policies, now) = (self.definition.policies(), context.now);
        if let Some(grace) = policies.grace {
            let jitter = policies.jitter.map_or(0, |jitter| super::length(jitter, now));
            time = time.max(now - super::length(grace, now) - jitter - 1);
        }
        if policies.catchup == Catchup::Latest && time < now {
            time = last_before(schedule, now + 1)?.map_or(time, |latest| time.max(latest - 1));
        }
        let full = runs.len().saturating_add(policies.batch);
        let source = Source::Schedule(schedule.clone());
        while runs.len() < full
            && let Some(next) = next_after(schedule, time)?.filter(|&next| next <= horizon)
        {
            if self.work.announced_before.binary_search(&next).is_err() {
                runs.push(self.announcement(next, &source, context));
            }
            time = next;
            self.announced = Some(time);
        }
        if !self.work.announced_before.is_empty() {
            self.work.announced_before.retain(|&announced| announced > time);
        }
        Ok(())
    }

    fn announcement(&self, time: i64, source: &Source, context: &mut Context) -> Run {
        let mut task = self.occurrence(time, source, context);
        task.attempt = 1;
        task.start = self.jittered(time, self.definition.schedule.as_ref());
        Run::new(&self.definition, &task)
    }

    /// Lets the runs of a new definition be announced, except those that already were.
    pub fn revoke_announcements(&mut self, new: &Definition) {
        let old = &self.definition;
        let same_jitter = old.policies().jitter == new.policies().jitter;
        if same_jitter && old.schedule == new.schedule && old.after() == new.after() {
            return;
        }
        let Some(announced) = self.announced.take() else { return };
        let mut times = std::mem::take(&mut self.work.announced_before);
        // A jittered start depends on the whole schedule, so those runs need new wake-ups.
        if let Some(schedule) =
            old.schedule.as_ref().filter(|_| same_jitter && new.policies().jitter.is_none())
        {
            let [start, end] = [self.cursor.min(announced) + 1, announced + 1].map(Time::from_epoch_millis);
            times.extend(schedule.epochs(start, end).unwrap_or_default());
            times.retain(|&time| time > self.cursor);
            times.sort_unstable();
            self.work.announced_before = times;
        }
    }
}
