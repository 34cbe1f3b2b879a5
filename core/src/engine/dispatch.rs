//! Decides which of a job's runs starts next, and what follows when an attempt ends.

use super::backlog::{Judge, Source, last_before};
use super::definition::Overlap;
use super::format::{request_keys, run_key};
use super::job::{Ended, Job, Next};
use super::notices::{Abort, Context, NoticeKind};
use super::run::{Cause, Run, RunKey, Ticket};
use super::status::Outcome;
use super::tasks::Task;
use super::work::Stall;
use super::{Event, earliest, later, length};
use crate::{Result, Schedule, Time};

/// The crash that ends a run, so that one which kills its process cannot do so for ever.
const FATAL_CRASH: u32 = 5;
/// How much of an error's text is stored.
const ERROR_BYTES: usize = 2000;

/// A run that could be the job's next.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// Its place in the order of runs.
    pub time: i64,
    /// When it may start.
    start: i64,
    queue: Queue,
}

#[derive(Clone, Copy, PartialEq)]
enum Queue {
    Resting(RunKey),
    Backlog,
    Requests,
    /// Still beyond the cursor.
    Coming,
}

/// When a job next needs a tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Wake {
    /// The time of a run that needs only that time and a free slot.
    pub start: Option<i64>,
    /// Something else, which is done even when the host has no free slot.
    pub alarm: Option<i64>,
}

impl Job {
    fn is_free(&self) -> bool {
        self.definition.policies().overlap == Overlap::Allow || !self.work.tasks.any_started()
    }

    fn choices(&self) -> impl Iterator<Item = Choice> {
        let work = &*self.work;
        let mut choices = [None; 3];
        if self.definition.policies().overlap == Overlap::Allow || !work.tasks.is_running() {
            choices[0] = work.tasks.first_restart().map(|task| {
                // After a rebase a run may be waiting whose nominal time is still to come.
                Choice { time: task.time.min(task.start), start: task.start, queue: Queue::Resting(task.key) }
            });
        }
        if self.is_free() {
            choices[1] = self.next_occurrence();
            let request = work.tasks.requests.front();
            choices[2] =
                request.map(|task| Choice { time: task.time, start: task.time, queue: Queue::Requests });
        }
        choices.into_iter().flatten()
    }

    fn next_occurrence(&self) -> Option<Choice> {
        let work = &*self.work;
        match (work.backlog.front(), self.next) {
            // Only a rebase can bring an id round again while its first run is still going.
            (Some(span), _) if work.tasks.has_started(RunKey::At(span.first)) => None,
            (Some(span), _) => {
                let stalled = work.backlog_stall.as_ref().map_or(i64::MIN, |stall| stall.until);
                let start = self.jittered(span.first, span.schedule()).max(stalled);
                Some(Choice { time: span.first, start, queue: Queue::Backlog })
            }
            (None, Next::At(time)) if work.cursor_stall.is_none() => {
                let start = self.jittered(time, self.definition.schedule.as_ref());
                Some(Choice { time, start, queue: Queue::Coming })
            }
            _ => None,
        }
    }

    /// The earliest deadline of an attempt or of a set of events. These pass even while the job is paused.
    pub fn next_timeout(&self) -> Option<i64> {
        let expiry = self.listener.as_ref().and_then(|listener| listener.wake());
        earliest(self.work.tasks.first_deadline().map(|(deadline, _)| deadline), expiry)
    }

    pub fn wake(&self, now: i64) -> Wake {
        let mut wake = Wake { start: None, alarm: self.next_timeout() };
        if self.paused.is_some() {
            return wake;
        }
        for choice in self.choices() {
            if choice.start <= choice.time.max(now) {
                wake.start = earliest(wake.start, Some(choice.time));
            } else {
                wake.alarm = earliest(wake.alarm, Some(choice.start));
            }
        }
        let advance = match (&self.work.cursor_stall, self.next) {
            (Some(stall), _) => Some(stall.until),
            (None, Next::Unknown) => Some(self.cursor),
            (None, Next::At(time)) if !self.is_free() => Some(time),
            _ => None,
        };
        Wake { alarm: earliest(wake.alarm, advance), ..wake }
    }

    /// The oldest run that may start now.
    pub fn choose(&self, now: i64) -> Option<Choice> {
        let ready = self.choices().filter(|choice| choice.start <= now && choice.queue != Queue::Coming);
        ready.min_by_key(|choice| choice.time).filter(|_| self.paused.is_none())
    }

    /// Applies everything up to and including `through` in the order it happened, so that the result does
    /// not depend on how often the host ticked.
    pub fn catch_up(&mut self, through: i64, judge: Judge, context: &mut Context) {
        while let Some((deadline, key)) = self.work.tasks.first_deadline().filter(|&(at, _)| at <= through) {
            self.advance(deadline - 1, judge, context);
            if let Some(task) = self.work.tasks.take_running(key) {
                self.abort(&task, Outcome::Timeout, context);
                self.report_run(NoticeKind::Timeout, &task, None, context);
                self.fail(task, Outcome::Timeout, deadline, None);
            }
        }
        self.advance(through, judge, context);
        let due = self.listener.as_mut().filter(|listener| listener.wake().is_some_and(|at| at <= through));
        let expired = due.map_or(0, |listener| listener.expire(through));
        self.report_expired(expired, context);
    }

    /// Hands out the chosen run, unless its schedule fails.
    pub fn start(&mut self, choice: Choice, context: &mut Context) -> Option<Run> {
        let mut task = match choice.queue {
            Queue::Resting(key) => self.work.tasks.take_resting(key)?,
            Queue::Requests => {
                let mut task = self.work.tasks.requests.pop_front()?;
                if let Some(schedule) = &self.definition.schedule {
                    self.place(&mut task, schedule, context);
                }
                task
            }
            Queue::Backlog => self.take_occurrence(context)?,
            Queue::Coming => return None,
        };
        let now = context.now;
        if task.attempt == 0 {
            self.work.tasks.admit(&mut task);
        }
        task.attempt = task.attempt.saturating_add(1);
        task.start = now;
        task.deadline = self.definition.policies().timeout.map(|timeout| now + length(timeout, now));
        let run = Run::new(&self.definition, &task);
        self.work.tasks.run(task);
        self.held = false;
        Some(run)
    }

    fn take_occurrence(&mut self, context: &mut Context) -> Option<Box<Task>> {
        let span = self.work.backlog.front()?.clone();
        if let Err(error) = self.drop_through(span.first) {
            Stall::record(&mut self.work.backlog_stall, &error, &self.definition.id, context);
            return None;
        }
        self.work.backlog_stall = None;
        Some(self.occurrence(span.first, &span.source, context))
    }

    pub fn occurrence(&self, time: i64, source: &Source, context: &mut Context) -> Box<Task> {
        let mut task = Task::new(RunKey::At(time), Cause::Schedule, time);
        match source {
            Source::Schedule(schedule) => self.place(&mut task, schedule, context),
            Source::After { previous } => (task.cause, task.previous) = (Cause::After, *previous),
        }
        task
    }

    /// Fills in `previous` and `origin`. A calendar that fails for an earlier year must not stop the run.
    fn place(&self, task: &mut Task, schedule: &Schedule, context: &mut Context) {
        let mut fill = || -> Result<()> {
            if matches!(task.cause, Cause::Schedule | Cause::Backfill) {
                task.origin = schedule.origin(Time::from_epoch_millis(task.time))?;
            }
            task.previous = last_before(schedule, task.time)?;
            Ok(())
        };
        if let Err(error) = fill() {
            context
                .report(NoticeKind::Error, &self.definition.id)
                .covering(task.time, task.time)
                .because(error);
        }
    }

    /// Queues an event, manual or backfill run, and returns its id.
    pub fn request(&mut self, cause: Cause, time: i64, input: Vec<Event>) -> String {
        self.requested += 1;
        let mut task = Task::new(RunKey::Request(self.requested), cause, time);
        task.input = input;
        let id = task.key.id(&self.definition.id);
        self.work.tasks.requests.push_back(task);
        id
    }

    /// Ends an attempt in progress. False if it turns out to have timed out first.
    pub fn finish(&mut self, ticket: &Ticket, error: Option<&str>, context: &mut Context) -> bool {
        let Some(task) = self.take_attempt(ticket, context) else { return false };
        if error.is_none() {
            self.note(&task, Outcome::Succeeded, context.now, None);
            self.end(&task, context.now);
        } else if let Some(task) = self.fail(task, Outcome::Failed, context.now, error) {
            self.report_run(NoticeKind::Failed, &task, error, context);
        }
        true
    }

    /// Takes back an attempt that the host gave up through no fault of the run.
    pub fn release(&mut self, ticket: &Ticket, context: &mut Context) -> bool {
        self.take_attempt(ticket, context).map(|task| self.deliver_again(task, context)).is_some()
    }

    fn take_attempt(&mut self, ticket: &Ticket, context: &mut Context) -> Option<Box<Task>> {
        self.catch_up(context.now - 1, Judge::WithoutReplacing, context);
        self.work.tasks.take_running(ticket.key)
    }

    /// The process that held the attempts in progress is gone.
    pub fn recover(&mut self, context: &mut Context) {
        self.advance(context.now, Judge::Backlog, context);
        for mut task in self.work.tasks.take_all_running() {
            task.crashes = task.crashes.saturating_add(1);
            if task.crashes < FATAL_CRASH {
                self.deliver_again(task, context);
                continue;
            }
            let error = format!("its process stopped during {FATAL_CRASH} attempts");
            self.report_run(NoticeKind::Failed, &task, Some(&error), context);
            self.note(&task, Outcome::Failed, context.now, Some(&error));
            self.end(&task, context.now);
        }
    }

    fn deliver_again(&mut self, task: Box<Task>, context: &mut Context) {
        if self.removed {
            self.report_run(NoticeKind::Removed, &task, None, context);
            self.forget(&task);
        } else {
            let start = task.time.min(context.now);
            self.work.tasks.rest(task, start);
        }
    }

    /// Ends the scheduled runs that are in progress or between attempts. Requests are never replaced.
    pub fn replace(&mut self, context: &mut Context) {
        let scheduled = self.work.tasks.started().filter(|task| task.request_number().is_none());
        for key in scheduled.map(|task| task.key).collect::<Vec<_>>() {
            let running = self.work.tasks.take_running(key).inspect(|task| {
                self.abort(task, Outcome::Replaced, context);
            });
            if let Some(task) = running.or_else(|| self.work.tasks.take_resting(key)) {
                self.report_run(NoticeKind::Replaced, &task, None, context);
                self.note(&task, Outcome::Replaced, context.now, None);
                self.end(&task, context.now);
            }
        }
    }

    /// Uses up one try. Returns the task if that was its last.
    fn fail(
        &mut self,
        mut task: Box<Task>,
        outcome: Outcome,
        end: i64,
        error: Option<&str>,
    ) -> Option<Box<Task>> {
        self.note(&task, outcome, end, error);
        task.failures = task.failures.saturating_add(1);
        let retry = self.definition.policies().retry;
        if task.failures < retry.attempts {
            let start = later(end, retry.wait(task.failures, end));
            self.work.tasks.rest(task, start);
            return None;
        }
        self.end(&task, end);
        Some(task)
    }

    fn end(&mut self, task: &Task, end: i64) {
        self.forget(task);
        if task.cause == Cause::After {
            self.restart_delay(end);
        }
    }

    /// Marks a run's records for deletion, if the store has them.
    pub fn forget(&mut self, task: &Task) {
        if task.request_number().is_some_and(|number| number <= self.saved_requests) {
            self.work.obsolete.extend(request_keys(task));
        }
        if task.own_record.is_some_and(|record| record.stored) {
            self.work.obsolete.push(run_key(task));
        }
    }

    fn note(&mut self, task: &Task, outcome: Outcome, end: i64, error: Option<&str>) {
        let error = error.map(|error| shortened(error).into());
        let Task { key, time, attempt, .. } = *task;
        self.last = Some(Box::new(Ended { key, time, attempt, outcome, end, error }));
    }

    fn abort(&self, task: &Task, reason: Outcome, context: &mut Context) {
        context.aborts.push(Abort { ticket: task.ticket(&self.definition.id), reason });
    }

    fn report_run(&self, kind: NoticeKind, task: &Task, error: Option<&str>, context: &mut Context) {
        let notice = context.report(kind, &self.definition.id).covering(task.time, task.time);
        notice.run = Some(task.ticket(&self.definition.id));
        notice.error = error.map(|error| shortened(error).to_owned());
    }
}

fn shortened(text: &str) -> &str {
    let end = (0..=ERROR_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}
