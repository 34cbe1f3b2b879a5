//! One job's state, and the operations that change what it is: adding, editing, pausing and removing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::backlog::{Judge, Source, next_after};
use super::definition::Definition;
use super::events::Listener;
use super::notices::{Context, NoticeKind};
use super::run::{Cause, RunKey};
use super::status::Outcome;
use super::work::{LazyWork, Stall};
use super::{later, length};
use crate::{Result, Schedule};

/// How long the record of a removed or exhausted job is kept.
const RETENTION: i64 = 7 * crate::time::DAY;

/// The first occurrence beyond the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Next {
    At(i64),
    /// There is none, or the `after` run before it has not ended.
    Never,
    /// The schedule failed when asked.
    Unknown,
}

impl Next {
    pub fn after(schedule: &Schedule, time: i64) -> Self {
        next_after(schedule, time).map_or(Self::Unknown, Self::from)
    }

    pub fn time(self) -> Option<i64> {
        if let Self::At(time) = self { Some(time) } else { None }
    }
}

impl From<Option<i64>> for Next {
    fn from(time: Option<i64>) -> Self {
        time.map_or(Self::Never, Self::At)
    }
}

/// The attempt that ended last. Its serde form is part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ended {
    pub key: RunKey,
    pub time: i64,
    pub attempt: u32,
    pub outcome: Outcome,
    pub end: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Box<str>>,
}

#[derive(Debug)]
pub(super) struct Job {
    pub definition: Arc<Definition>,
    /// Every occurrence up to and including this time has been owed or dropped.
    pub cursor: i64,
    pub next: Next,
    /// The newest occurrence that the cursor has passed.
    pub latest: Option<i64>,
    /// Occurrences up to this time have been announced.
    pub announced: Option<i64>,
    /// The number of the newest request.
    pub requested: u64,
    /// Requests up to this number have been given to the store.
    pub saved_requests: u64,
    /// All its requests and runs must be given to the store again.
    pub resave: bool,
    /// Since when it is paused.
    pub paused: Option<i64>,
    /// Since when it has nothing to do, and no way to come by more.
    pub retired: Option<i64>,
    pub removed: bool,
    /// Its handler was missing when it last tried to start a run.
    pub held: bool,
    pub last: Option<Box<Ended>>,
    pub work: LazyWork,
    pub listener: Option<Box<Listener>>,
}

impl Job {
    /// A job with no history. It counts as removed until [`Self::define`] is called.
    pub fn blank(definition: Arc<Definition>, now: i64) -> Self {
        Self {
            definition,
            cursor: now,
            next: Next::Never,
            latest: None,
            announced: None,
            requested: 0,
            saved_requests: 0,
            resave: false,
            paused: None,
            retired: None,
            removed: true,
            held: false,
            last: None,
            work: LazyWork::default(),
            listener: None,
        }
    }

    /// Applies a definition from now on. `first` is its schedule's answer for the time after now.
    pub fn define(&mut self, definition: Arc<Definition>, first: Result<Option<i64>>, context: &mut Context) {
        let now = context.now;
        let old = (!self.removed).then(|| {
            self.lift_stalls(now);
            self.close_paused_time(now);
            self.catch_up(now, Judge::Overlap, context);
            Arc::clone(&self.definition)
        });
        let old = old.as_deref();
        self.revoke_announcements(&definition);
        self.definition = Arc::clone(&definition);
        (self.removed, self.retired) = (false, None);

        match &definition.schedule {
            Some(schedule) if old.and_then(|old| old.schedule.as_ref()) != Some(schedule) => {
                self.follow(schedule, first, context);
            }
            Some(_) => {}
            None => self.follow_delay(old, now),
        }
        self.listen(context);
        if self.next == Next::Never && definition.after().is_none() && definition.on.is_none() {
            context.report(NoticeKind::Never, &definition.id);
        }
    }

    fn follow(&mut self, schedule: &Schedule, mut first: Result<Option<i64>>, context: &mut Context) {
        // Time that the old schedule failed to read is left for the new one, which is likely its repair.
        if self.work.backlog_stall.is_some() {
            for span in self.work.backlog.iter_mut().filter(|span| span.schedule().is_some()) {
                span.source = Source::Schedule(schedule.clone());
            }
            self.work.backlog_stall = None;
        }
        if self.work.cursor_stall.is_some() {
            self.work.cursor_stall = None;
        } else {
            self.cursor = self.cursor.max(context.now);
        }
        if self.cursor != context.now {
            first = next_after(schedule, self.cursor);
        }
        self.next = first.map_or_else(
            |error| {
                Stall::record(&mut self.work.cursor_stall, &error, &self.definition.id, context);
                Next::Unknown
            },
            Next::from,
        );
    }

    /// Sets `next` for a definition with no schedule.
    fn follow_delay(&mut self, old: Option<&Definition>, now: i64) {
        self.cursor = self.cursor.max(now);
        if self.work.cursor_stall.is_some() {
            self.work.cursor_stall = None;
            self.work.gaps.clear();
        }
        let work = &*self.work;
        let under_way = work.backlog.iter().any(|span| span.schedule().is_none())
            || work.tasks.started().any(|task| task.cause == Cause::After);
        match (old.and_then(Definition::after), self.definition.after()) {
            (_, None) => self.next = Next::Never,
            _ if under_way => self.next = Next::Never,
            (None, Some(_)) => self.delay_until(now),
            (Some(old), Some(new)) if old != new => {
                let last = self.last.as_ref().filter(|last| matches!(last.key, RunKey::At(_)));
                let since = last.map_or(now, |last| last.end);
                self.delay_until(now.max(since + length(new, since)));
            }
            _ => {}
        }
    }

    /// Starts the `after` delay, if the job still has one, now that such a run has ended or been dropped.
    pub fn restart_delay(&mut self, end: i64) {
        if let Some(after) = self.definition.after() {
            self.delay_until(end + length(after, end));
        }
    }

    /// The time is the run's id, so it must be a new one.
    fn delay_until(&mut self, time: i64) {
        self.next = Next::At(self.latest.map_or(time, |latest| time.max(latest + 1)));
    }

    /// Brings the listener in line with the definition.
    fn listen(&mut self, context: &mut Context) {
        let dropped = match (self.definition.on.clone(), &mut self.listener) {
            (Some(trigger), Some(listener)) if *listener.trigger() == trigger => 0,
            (Some(trigger), Some(listener)) => listener.set_trigger(trigger),
            (Some(trigger), None) => {
                self.listener = Some(Box::new(Listener::new(trigger)));
                0
            }
            (None, _) => self.listener.take().map_or(0, |listener| {
                let waiting = listener.waiting();
                self.work.obsolete.extend(listener.into_deletions());
                waiting
            }),
        };
        self.report_expired(dropped, context);
    }

    pub fn report_expired(&self, events: usize, context: &mut Context) {
        if events > 0 {
            context.report(NoticeKind::Expired, &self.definition.id).counting(Some(events as u64));
        }
    }

    pub fn remove(&mut self, context: &mut Context) {
        self.close_paused_time(context.now);
        self.catch_up(context.now, Judge::WithoutReplacing, context);
        let work = &mut *self.work;
        let owed: Option<u64> = work.backlog.iter().map(|span| span.count()).sum();
        let waiting = work.tasks.waiting_count() as u64;
        let notice = context.report(NoticeKind::Removed, &self.definition.id);
        notice.counting(owed.map(|owed| owed + waiting));
        if let Some((front, back)) = work.backlog.front().zip(work.backlog.back()) {
            notice.covering(front.first, back.last);
        }
        work.backlog.clear();
        work.gaps.clear();
        work.announced_before.clear();
        (work.cursor_stall, work.backlog_stall) = (None, None);
        for task in work.tasks.take_all_resting().chain(std::mem::take(&mut work.tasks.requests)) {
            self.forget(&task);
        }
        self.definition = Arc::new(Definition::bare(self.definition.id.clone()));
        self.listen(context);
        (self.next, self.paused, self.announced) = (Next::Never, None, None);
        (self.removed, self.retired) = (true, None);
    }

    pub fn pause(&mut self, context: &mut Context) {
        self.catch_up(context.now, Judge::WithoutReplacing, context);
        self.paused = Some(context.now);
    }

    pub fn resume(&mut self, context: &mut Context) {
        let now = context.now;
        self.close_paused_time(now);
        self.paused = None;
        if let (None, Next::At(time)) = (&self.definition.schedule, self.next) {
            self.next = Next::At(time.max(now));
        }
        self.catch_up(now, Judge::Overlap, context);
    }

    /// Has the time paused so far dropped and reported, under the schedule that the job had in it.
    fn close_paused_time(&mut self, now: i64) {
        if let Some(since) = self.paused.filter(|&since| since < now) {
            if self.definition.schedule.is_some() {
                self.work.gaps.push_back((since, now));
            }
            self.paused = Some(now);
        }
    }

    /// Has a schedule that failed read again without waiting.
    pub fn lift_stalls(&mut self, now: i64) {
        if self.work.cursor_stall.is_some() || self.work.backlog_stall.is_some() {
            let work = &mut *self.work;
            for stall in work.cursor_stall.iter_mut().chain(&mut work.backlog_stall) {
                stall.until = stall.until.min(now);
            }
        }
    }

    /// The latest time that a clock has shown this job.
    pub fn horizon(&self) -> i64 {
        // The first request holds up the others, and is the latest if the clock has since gone back.
        let requests = &self.work.tasks.requests;
        let requested = requests.front().into_iter().chain(requests.back()).map(|task| task.time).max();
        let opened = self.listener.as_ref().and_then(|listener| listener.horizon());
        requested.max(opened).max(self.paused).map_or(self.cursor, |time| time.max(self.cursor))
    }

    /// Brings back to `now` every time that a wrong clock left beyond it.
    pub fn rebase(&mut self, now: i64) {
        self.cursor = self.cursor.min(now);
        self.latest = self.latest.map(|latest| latest.min(now));
        self.paused = self.paused.map(|since| since.min(now));
        (self.retired, self.announced, self.resave) = (None, None, true);
        self.lift_stalls(now);
        self.listener.iter_mut().for_each(|listener| listener.rebase(now));
        self.next = match (&self.definition.schedule, self.definition.after(), self.next) {
            (Some(schedule), ..) => Next::after(schedule, self.cursor),
            (_, Some(after), Next::At(time)) => Next::At(time.min(now + length(after, now).max(1))),
            (.., next) => next,
        };

        let work = &mut *self.work;
        work.announced_before.clear();
        for (from, to) in &mut work.gaps {
            (*from, *to) = (now.min(*from), now.min(*to));
        }
        // What is owed from the future will fall due again.
        let delayed = work.backlog.iter().any(|span| span.first > now && span.schedule().is_none());
        work.backlog.retain(|span| span.first <= now);
        if let Some(span) = work.backlog.back_mut() {
            span.last = span.last_before(now + 1).unwrap_or(now);
        }
        for task in &mut work.tasks.requests {
            task.time = task.time.min(now);
            task.start = task.time;
        }
        for mut task in work.tasks.take_all_running() {
            let ahead = (task.start - now).max(0);
            task.start -= ahead;
            task.deadline = task.deadline.map(|deadline| deadline - ahead);
            work.tasks.run(task);
        }
        for task in work.tasks.take_all_resting() {
            let start = task.start.min(later(now, self.definition.policies().retry.wait(task.failures, now)));
            work.tasks.rest(task, start);
        }
        if delayed && self.definition.after().is_some() {
            self.delay_until(now);
        }
    }

    /// Frees what is no longer needed, and notes when the job ran out of things to do.
    pub fn settle(&mut self, now: i64) {
        self.work.free_if_empty();
        self.retired = self.is_spent().then(|| self.retired.unwrap_or(now));
    }

    pub fn is_spent(&self) -> bool {
        // A job with no trigger at all exists to be run by hand.
        let exhausted = self.next == Next::Never
            && self.definition.schedule.is_some()
            && self.listener.is_none()
            && self.paused.is_none();
        (self.removed || exhausted) && self.work.owes_nothing()
    }

    /// When the job's record may go.
    pub fn expiry(&self) -> Option<i64> {
        self.retired.map(|since| later(since.max(self.cursor), RETENTION))
    }
}
