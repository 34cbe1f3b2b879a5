//! Time passing over a job: `grace`, `catchup` and `overlap` judge what falls due, and attempts end.

use smol_str::SmolStr;

use super::Job;
use super::runs::{Ending, current, tasks};
use crate::Result;
use crate::engine::context::Context;
use crate::engine::definition::{Catchup, Occurrences, Overlap};
use crate::engine::history::SkipReason;
use crate::engine::ids::{Cause, RunKey, Ticket};
use crate::engine::instants::length;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{Item, Kind, State, Task};
use crate::time::MINUTE;

/// A worker that is up sees an occurrence well within this time. One that is found later fell in downtime.
const PROMPT: i64 = MINUTE;

/// Whether `overlap: replace` may end a run.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::engine) enum Replace {
    Allowed,
    /// It is ending anyway, or nothing could take its place.
    Never,
}

impl Job {
    /// Applies everything up to now.
    pub fn tick(&mut self, context: &mut Context) {
        self.catch_up(context.now, Replace::Allowed, context);
    }

    /// Applies everything up to and including `through` in the order it happened, so that the result does
    /// not depend on how often the host ticked.
    pub(super) fn catch_up(&mut self, through: i64, replace: Replace, context: &mut Context) {
        while context.presence.is_none()
            && let Some((deadline, key)) = self.first_deadline().filter(|&(deadline, _)| deadline <= through)
        {
            self.advance(deadline - 1, replace, context);
            if let Some(task) = self.shelf.get(Kind::Running.of_run(key)).and_then(Item::as_task) {
                self.end(task.clone(), &Ending::TimedOut, deadline, context);
            }
        }
        self.advance(through, replace, context);
        if let Some(trigger) = &self.definition.on {
            let expired = self.sets.expire(trigger, through, &mut self.shelf);
            self.report_expired(expired, context);
        }
    }

    pub(super) fn first_deadline(&self) -> Option<(i64, RunKey)> {
        self.shelf.first(Kind::Deadline.range()).map(|(key, _)| key.time_and_run())
    }

    pub(super) fn report_expired(&self, events: usize, context: &mut Context) {
        if events > 0 {
            context.report(NoticeKind::Expired, &self.definition.id).counting(Some(events as u64));
        }
    }

    /// Takes in the occurrences up to and including `through`.
    fn advance(&mut self, through: i64, replace: Replace, context: &mut Context) {
        if self.lack().is_some() {
            return;
        }
        let busy_since = self.busy_since(context);
        if let Some(since) = busy_since.filter(|&since| self.timeline.cursor() < since && since < through) {
            self.take_in(since, None, context);
        }
        self.take_in(through, busy_since.filter(|&since| since < through).map(|_| replace), context);
    }

    /// After what time an occurrence overlaps one of its runs. A live run keeps the job busy, and so does a
    /// wait to retry, unless in downtime. A backfill never does, nor a run that may have died with its worker.
    fn busy_since(&self, context: &Context) -> Option<i64> {
        if matches!(self.definition.policies().overlap, Overlap::Allow | Overlap::Queue) {
            return None;
        }
        if self.running().any(|task| task.cause != Cause::Backfill && context.vouches_for(task.worker())) {
            return Some(i64::MIN);
        }
        let unseen = if context.presence.is_some() { context.now - PROMPT } else { i64::MIN };
        (self.shelf.count(Kind::Retry) > 0).then(|| context.up_since.max(unseen))
    }

    /// `overlapping` is `None` if what falls due is only a backlog.
    fn take_in(&mut self, through: i64, overlapping: Option<Replace>, context: &mut Context) {
        let judged = self.timeline.cursor();
        self.timeline.advance(through, &self.definition, &mut self.backlog, context);
        if !self.backlog.is_empty()
            && !self.backlog.setback.holds(context.now)
            && let Err(error) = self.apply_policies(judged, overlapping, context)
        {
            self.backlog.setback.record(&error, &self.definition.id, context);
        }
    }

    /// Occurrences after `judged` are the ones that have just fallen due.
    fn apply_policies(
        &mut self,
        judged: i64,
        overlapping: Option<Replace>,
        context: &mut Context,
    ) -> Result<()> {
        let policies = self.definition.policies();
        let (grace, catchup, overlap) = (policies.grace, policies.catchup, policies.overlap);
        if let Some(grace) = grace {
            let cutoff = self.grace_cutoff(length(grace, context.now), context)?;
            self.drop_before(cutoff, SkipReason::Grace, context)?;
        }
        let Some(newest) = self.backlog.spans().back().map(|span| span.last) else { return Ok(()) };
        let earlier_waits = self.backlog.front().is_some_and(|span| span.first <= judged);
        if catchup == Catchup::Latest {
            self.drop_before(newest, SkipReason::Catchup, context)?;
        }
        match (overlap, overlapping.filter(|_| newest > judged)) {
            // An `after` run waits its turn: there is never a second behind it.
            (Overlap::Skip, Some(_)) if !earlier_waits && self.definition.schedule.is_some() => {
                self.drop_before(i64::MAX, SkipReason::Overlap, context)?;
            }
            (Overlap::Replace, Some(Replace::Allowed)) if !self.is_paused() => self.replace(context),
            _ => {}
        }
        Ok(())
    }

    /// Occurrences before this time are too late. Time spent behind a backfill does not count.
    fn grace_cutoff(&self, grace: i64, context: &Context) -> Result<i64> {
        let plain = context.now - grace;
        let own = self.backfill_start().map(|start| (start, context.now)).or(self.excused);
        let excuses = own.into_iter().chain(context.presence.and_then(|presence| presence.crowded));
        let cutoff = excuses
            .filter(|&(_, to)| to >= plain)
            .map(|(from, to)| plain - (to.min(context.now) - from).max(0));
        let cutoff = cutoff.min().unwrap_or(plain);

        // Lateness counts from the jittered start. Jitter stops short of the following occurrence, so it can
        // save only the last one before the cutoff.
        let late = self.backlog.spans().iter().take_while(|span| span.first < cutoff).last();
        let Some(span) = late.filter(|_| self.definition.policies().jitter.is_some()) else {
            return Ok(cutoff);
        };
        let time = span.last_before(cutoff)?;
        Ok(if self.jittered(time, span.schedule.as_ref()) >= cutoff { time } else { cutoff })
    }

    /// When the backfill began that the job's occurrences must wait for.
    fn backfill_start(&self) -> Option<i64> {
        let must_wait = self.definition.policies().overlap != Overlap::Allow;
        must_wait.then(|| self.running().find_map(backfill_start)).flatten()
    }

    fn drop_before(&mut self, cutoff: i64, reason: SkipReason, context: &mut Context) -> Result<()> {
        while let Some(dropped) = self.backlog.take_before(cutoff)? {
            dropped.skip(reason, &self.definition, context);
            if dropped.schedule.is_none() {
                self.restart_delay(context.now);
            }
        }
        Ok(())
    }

    /// When the occurrence at `time` may start.
    pub(super) fn jittered(&self, time: i64, schedule: Option<&Occurrences>) -> i64 {
        let Some(jitter) = self.definition.policies().jitter else { return time };
        let room = length(jitter, time);
        let next = schedule.and_then(|schedule| schedule.first_in(time, time + room).ok().flatten());
        let room = next.map_or(room, |next| next - time).max(1);
        time + (RunKey::At(time).stable_hash(&self.definition.id) % room.unsigned_abs()).cast_signed()
    }

    /// Ends the scheduled runs that are in progress or between attempts. Requests are never replaced.
    fn replace(&mut self, context: &mut Context) {
        let started = self.running().chain(tasks(&self.shelf, Kind::Resting));
        for task in started.filter(|task| matches!(task.key, RunKey::At(_))).cloned().collect::<Vec<_>>() {
            self.end(task, &Ending::Replaced, context.now, context);
        }
    }

    /// Whether the attempt is in progress, and if a worker is given, on that one.
    pub fn has_attempt(&self, ticket: &Ticket, worker: Option<&SmolStr>) -> bool {
        current(&self.shelf, ticket).is_some_and(|task| worker.is_none() || task.worker() == worker)
    }

    /// Ends an attempt in progress. False if it turns out to have timed out first.
    pub fn finish(&mut self, ticket: &Ticket, ending: &Ending, context: &mut Context) -> bool {
        if *ending != Ending::Unstarted {
            self.catch_up(context.now - 1, Replace::Never, context);
        }
        let task = current(&self.shelf, ticket).cloned();
        task.map(|task| self.end(task, ending, context.now, context)).is_some()
    }

    /// Ends the attempts of dead workers. What fell due since the job was last seen is a backlog.
    pub fn recover(&mut self, is_dead: impl Fn(Option<&SmolStr>) -> bool, context: &mut Context) {
        if self.lack().is_none() {
            self.take_in(context.now, None, context);
        }
        for task in self.running().filter(|task| is_dead(task.worker())).cloned().collect::<Vec<_>>() {
            self.end(task, &Ending::Crashed, context.now, context);
        }
    }

    pub(super) fn end(&mut self, task: Task, ending: &Ending, end: i64, context: &mut Context) {
        if self.definition.policies().overlap != Overlap::Allow {
            self.excused = backfill_start(&task).map(|start| (start, end)).or(self.excused);
        }
        let (cause, job) = (task.cause, (&*self.definition, self.life.is_removed));
        if self.runs.end(task, ending, end, job, &mut self.shelf, context) && cause == Cause::After {
            self.restart_delay(end);
        }
    }

    /// Starts the `after` delay, if the job still has one, now that such a run has ended or been dropped.
    fn restart_delay(&mut self, end: i64) {
        if let Some(after) = self.definition.after() {
            self.timeline.delay_until(end + length(after, end));
        }
    }
}

fn backfill_start(task: &Task) -> Option<i64> {
    match task.state {
        State::Running { start, .. } if task.cause == Cause::Backfill => Some(start),
        _ => None,
    }
}
