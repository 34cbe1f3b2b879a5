//! The operations that change what a job is: adding, editing, pausing and removing.

use std::sync::Arc;

use smol_str::SmolStr;

use super::passing::Replace;
use super::runs::tasks;
use super::{Job, Life};
use crate::engine::context::Context;
use crate::engine::definition::{Definition, Next};
use crate::engine::ids::{Cause, RunKey};
use crate::engine::instants::{later, length};
use crate::engine::notices::NoticeKind;
use crate::engine::stored::Kind;

impl Job {
    /// Applies a definition from now on.
    pub fn define(&mut self, definition: Arc<Definition>, context: &mut Context) {
        let now = context.now;
        let old = (!self.life.is_removed).then(|| {
            self.lift_setbacks(now);
            self.timeline.close_paused_time(&self.definition, now);
            self.catch_up(now, Replace::Allowed, context);
            Arc::clone(&self.definition)
        });
        let old = old.as_deref();
        self.timeline.added = if old.is_some() { self.timeline.added } else { now };
        self.announced.revoke(&self.definition, &definition, self.timeline.cursor());
        self.take_on(Arc::clone(&definition), context);
        (self.life.is_removed, self.life.retired) = (false, None);

        let Some(schedule) = &definition.schedule else { return self.follow_delay(old, now) };
        if old.and_then(|old| old.schedule.as_ref()) != Some(schedule) {
            self.backlog.repair(schedule);
            self.backfills.repair(schedule);
            self.timeline.follow(&definition, old, &mut self.backlog, context);
            self.life.has_ended = self.is_exhausted() && self.backlog.is_empty();
            if self.life.has_ended && definition.on.is_none() {
                context.report(NoticeKind::Never, &definition.id);
            }
        }
        if definition.policies().grace.is_some() {
            let last = self.timeline.next_time().or(self.timeline.latest());
            let only = last.and_then(|last| schedule.only_time_by(last));
            let kept = only.map(|time| later(time, definition.late_allowance(time) + 1));
            self.life.kept = self.life.kept.max(kept);
        }
    }

    /// Takes a new definition, and drops the events that wait under filters which it does not have.
    fn take_on(&mut self, definition: Arc<Definition>, context: &mut Context) {
        let old = std::mem::replace(&mut self.definition, definition);
        let Some(trigger) = &old.on else { return };
        if !self.definition.on.as_ref().is_some_and(|new| new.has_filters_of(trigger)) {
            let dropped = self.sets.clear(trigger, &mut self.shelf);
            self.report_expired(dropped, context);
        }
        if self.definition.on.is_none() {
            self.shelf.discard_all(Kind::Seen);
        }
    }

    /// Says what is next for a definition with no schedule.
    fn follow_delay(&mut self, old: Option<&Definition>, now: i64) {
        self.timeline.leave_schedule(now);
        let Some(after) = self.definition.after().filter(|_| !self.has_after_run()) else {
            return self.timeline.suspend();
        };
        match old.and_then(Definition::after) {
            None => self.timeline.delay_until(now),
            Some(old) if old != after => {
                let last = self.runs.last().filter(|last| matches!(last.key, RunKey::At(_)));
                let since = last.map_or(now, |last| last.end);
                self.timeline.delay_until(now.max(since + length(after, since)));
            }
            Some(_) => {}
        }
    }

    /// Whether an `after` run is owed or under way.
    fn has_after_run(&self) -> bool {
        let mut started = self.running().chain(tasks(&self.shelf, Kind::Resting));
        self.backlog.spans().iter().any(|span| span.schedule.is_none())
            || started.any(|task| task.cause == Cause::After)
    }

    pub fn remove(&mut self, context: &mut Context) {
        self.timeline.close_paused_time(&self.definition, context.now);
        self.take_stock(context);
        self.drop_waiting(context);
        self.timeline.clear();
        (self.announced, self.group, self.excused) = Default::default();
        self.take_on(Arc::new(Definition::bare(self.definition.id.clone())), context);
        self.life = Life { is_removed: true, kept: self.life.kept, ..Life::default() };
    }

    pub fn join(&mut self, group: SmolStr) {
        self.group = Some(group);
    }

    /// Takes in what has fallen due, and starts nothing.
    pub fn take_stock(&mut self, context: &mut Context) {
        self.catch_up(context.now, Replace::Never, context);
    }

    pub fn pause(&mut self, context: &mut Context) {
        self.take_stock(context);
        self.timeline.pause(context.now);
    }

    pub fn resume(&mut self, context: &mut Context) {
        self.timeline.resume(&self.definition, context.now);
        self.catch_up(context.now, Replace::Allowed, context);
    }

    /// Has a schedule that failed read again without waiting.
    fn lift_setbacks(&mut self, now: i64) {
        self.timeline.lift_setback(now);
        self.backlog.setback.lift(now);
        self.backfills.setback.lift(now);
    }

    /// Brings back to `now` every time that a wrong clock left beyond it.
    pub fn rebase(&mut self, now: i64) {
        self.lift_setbacks(now);
        self.timeline.added = self.timeline.added.min(now);
        self.definition = self.definition.counted_from(self.timeline.added);
        self.timeline.rebase(&self.definition, now);
        self.runs.rebase(&self.definition, now, &mut self.shelf);
        self.sets.rebase(now, &mut self.shelf);
        self.backlog.cut(now);
        (self.life.retired, self.announced) = Default::default();
        self.excused = self.excused.map(|(from, to)| (from.min(now), to.min(now)));
        // An `after` run that was owed from the future falls due again.
        if self.definition.after().is_some()
            && self.timeline.next() == Some(Next::Never)
            && !self.has_after_run()
        {
            self.timeline.delay_until(now);
        }
    }

    /// Whether the end of its schedule has come, and has yet to be reported.
    pub(super) fn has_just_ended(&self) -> bool {
        !self.life.has_ended && self.is_exhausted() && self.backlog.is_empty() && !self.has_started_runs()
    }

    /// To follow every change: reports the end of the schedule, and notes when the job ran out of things to do.
    pub fn settle(&mut self, context: &mut Context) {
        if self.has_just_ended() && self.lack().is_none() {
            self.life.has_ended = true;
            let notice = context.report(NoticeKind::Ended, &self.definition.id);
            if self.awaits_calendar() {
                notice.because("it resumes if a calendar that it names grows");
            }
        }
        self.reckon_life(context.now);
        self.shelf.free_if_empty();
    }

    pub(super) fn reckon_life(&mut self, now: i64) {
        self.life.has_ended &= self.is_exhausted() && self.backlog.is_empty();
        // A job with no trigger at all exists to be run by hand.
        let is_over = self.life.has_ended
            && self.definition.on.is_none()
            && !self.is_paused()
            && !self.awaits_calendar();
        let is_spent = (self.life.is_removed || is_over) && !self.is_running() && self.waiting() == 0;
        self.life.retired = is_spent.then(|| self.life.retired.unwrap_or(now));
    }
}
