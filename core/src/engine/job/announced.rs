//! Which runs have been announced before they are due, for hosts that arm wake-ups in a delay queue.

use super::timeline::Timeline;
use crate::engine::definition::{Catchup, Definition, Next, Occurrences};
use crate::engine::instants::length;
use crate::engine::stored::Main;
use crate::{Result, Time};

#[derive(Clone, Debug, Default)]
pub(super) struct Announced {
    /// Occurrences up to this time have been announced.
    through: Option<i64>,
    /// Occurrences announced under an earlier schedule, in order.
    before: Vec<i64>,
}

impl Announced {
    pub fn horizon(&self) -> Option<i64> {
        self.through
    }

    /// Whether [`Self::take`] may have something to give, so that other jobs are not written again.
    pub fn has_more(&self, job: &Definition, timeline: &Timeline, horizon: i64) -> bool {
        let from = match timeline.next().filter(|_| !timeline.is_paused()) {
            Some(Next::At(next)) if self.through < Some(next.time) => return next.time <= horizon,
            Some(Next::At(next)) => next.time,
            Some(Next::Beyond(time)) => time,
            Some(Next::Never) | None => return false,
        };
        let from = self.through.map_or(from, |through| through.max(from));
        job.schedule.as_ref().is_some_and(|schedule| !matches!(schedule.first_in(from, horizon), Ok(None)))
    }

    /// Adds to `times` the occurrences up to `horizon` that have not been announced, at most `batch` of them.
    pub fn take(
        &mut self,
        job: &Definition,
        timeline: &Timeline,
        (now, horizon): (i64, i64),
        times: &mut Vec<i64>,
    ) -> Result<()> {
        let Some(schedule) = &job.schedule else {
            self.through = timeline.next_time();
            times.extend(self.through);
            return Ok(());
        };
        let mut time = self.first_wanted(job, schedule, timeline, now)?;
        while times.len() < job.policies().batch
            && let Some(next) = schedule.first_in(time, horizon)?
        {
            times.extend(self.before.binary_search(&next).is_err().then_some(next));
            (time, self.through) = (next, Some(next));
        }
        self.before.retain(|&announced| announced > time);
        Ok(())
    }

    /// Overdue occurrences need a wake-up too, but not those that the next tick will drop.
    fn first_wanted(
        &self,
        job: &Definition,
        schedule: &Occurrences,
        timeline: &Timeline,
        now: i64,
    ) -> Result<i64> {
        let start = timeline.next_time().map_or(timeline.cursor(), |next| next - 1);
        let (mut time, policies) = (self.through.map_or(start, |through| through.max(start)), job.policies());
        if let Some(grace) = policies.grace {
            let jitter = policies.jitter.map_or(0, |jitter| length(jitter, now));
            time = time.max(now - length(grace, now) - jitter - 1);
        }
        if policies.catchup == Catchup::Latest {
            time = schedule.last_in(time, now)?.map_or(time, |latest| latest - 1);
        }
        Ok(time)
    }

    /// Lets the runs of a new definition be announced, except those that already were.
    pub fn revoke(&mut self, old: &Definition, new: &Definition, cursor: i64) {
        let Some(through) = self.through else { return };
        let same_jitter = old.policies().jitter == new.policies().jitter;
        if same_jitter && old.schedule == new.schedule && old.after() == new.after() {
            return;
        }
        self.through = None;
        let mut times = std::mem::take(&mut self.before);
        // A jittered start depends on the whole schedule, so those runs need new wake-ups.
        if let Some(schedule) =
            old.schedule.as_ref().filter(|_| same_jitter && new.policies().jitter.is_none())
        {
            let [start, end] = [cursor.min(through) + 1, through + 1].map(Time::from_epoch_millis);
            times.extend(
                schedule.schedule().and_then(|schedule| schedule.epochs(start, end)).unwrap_or_default(),
            );
            times.retain(|&time| time > cursor);
            times.sort_unstable();
            self.before = times;
        }
    }

    pub fn write(&self, main: &mut Main) {
        (main.announced, main.announced_before) = (self.through, self.before.clone());
    }

    pub fn read(main: &mut Main) -> Self {
        Self { through: main.announced, before: std::mem::take(&mut main.announced_before) }
    }
}
