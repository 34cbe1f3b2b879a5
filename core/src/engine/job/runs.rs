//! The runs of one job that have an identity and have not ended. Every change of a run's state happens here.

use super::shelf::Shelf;
use crate::Result;
use crate::engine::context::{Abort, Context};
use crate::engine::definition::Definition;
use crate::engine::events::{Digest, Event};
use crate::engine::history::{ERROR_BYTES, RunOutcome, RunRecord, head};
use crate::engine::ids::{Cause, Outcome, RunKey, Ticket};
use crate::engine::instants::{later, length};
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{Ended, Item, Kind, Main, Rest, State, Task, corrupt};

/// The crash that ends a run, so that one which kills its process cannot do so for ever.
const FATAL_CRASH: u32 = 5;
/// The kinds of record that say when a resting run may start.
pub(super) const RESTARTS: [Kind; 4] = [Kind::Retry, Kind::Again, Kind::Alone, Kind::Spare];

/// How an attempt ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Succeeded,
    Failed(String),
    TimedOut,
    /// A later occurrence takes its place.
    Replaced,
    Cancelled,
    /// The host gave it back through no fault of the run.
    Released,
    /// Its start was stored, but no handler was called, so it was no attempt at all.
    Unstarted,
    /// Its worker is dead.
    Crashed,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Runs {
    /// The number of the newest request.
    requested: u64,
    /// The latest time at which a request that still waits was queued.
    queued: Option<i64>,
    last: Option<Box<Ended>>,
}

/// The tasks of one kind.
pub(super) fn tasks(shelf: &Shelf, kind: Kind) -> impl Iterator<Item = &Task> {
    shelf.all(kind.range()).filter_map(|(_, item)| item.as_task())
}

pub(super) fn inputs(shelf: &Shelf, task: &Task) -> Vec<Event> {
    if let Some(first) = task.inputs().next() {
        // Asking for the group first has it fetched in one piece.
        shelf.all(Kind::Input.group(first.major)).next();
    }
    task.inputs().map_while(|key| shelf.require(key)).filter_map(Item::as_event).cloned().collect()
}

/// The attempt in progress that the ticket names.
pub(super) fn current<'a>(shelf: &'a Shelf, ticket: &Ticket) -> Option<&'a Task> {
    shelf.get(Kind::Running.of_run(ticket.key))?.as_task().filter(|task| task.attempt == ticket.attempt)
}

fn file(task: Box<Task>, shelf: &mut Shelf) {
    if let Some(timer) = task.timer() {
        shelf.put(timer, Item::Due(task.time));
    }
    shelf.put(task.place(), Item::Run(task));
}

fn unfile(task: &Task, shelf: &mut Shelf) {
    task.timer().into_iter().chain([task.place()]).for_each(|key| shelf.discard(key));
}

fn forget_inputs(task: &Task, shelf: &mut Shelf) {
    task.inputs().take(shelf.count(Kind::Input)).for_each(|key| shelf.discard(key));
}

impl Runs {
    /// For a job whose requests are numbered on from `requested`.
    pub fn after(requested: u64) -> Self {
        Self { requested, ..Self::default() }
    }

    pub fn requested(&self) -> u64 {
        self.requested
    }

    pub fn horizon(&self) -> Option<i64> {
        self.queued
    }

    pub fn last(&self) -> Option<&Ended> {
        self.last.as_deref()
    }

    /// Sets aside this many request numbers, and returns the first.
    pub fn reserve(&mut self, count: u64) -> u64 {
        self.requested += count;
        self.requested + 1 - count
    }

    /// A request, which is not yet anywhere.
    pub fn request(number: u64, cause: Cause, time: i64, input: &[Event], context: &Context) -> Box<Task> {
        let salt = context.presence.map_or(0, |presence| presence.salt);
        let numbers = [salt, number, time.cast_unsigned(), context.now.cast_unsigned()];
        let events = input.iter().map(|event| event.identity().short());
        let token = Digest::of_texts(numbers.into_iter().chain(events).map(u64::to_le_bytes)).short();
        // JSON holds 53 bits exactly in every language.
        Box::new(Task {
            token: Some(token >> 11),
            ..*Task::new(RunKey::Request(number), cause, time, context.now)
        })
    }

    /// Files a run with the events that started it.
    pub fn admit(&mut self, mut task: Box<Task>, input: Vec<Event>, shelf: &mut Shelf) {
        task.events = input.len() as u32;
        task.inputs().zip(input).for_each(|(key, event)| shelf.put(key, Item::Event(event)));
        if let State::Queued { since } = task.state {
            self.queued = self.queued.max(Some(since));
        }
        file(task, shelf);
    }

    /// Takes a run off the shelf, to start or end it.
    pub fn withdraw(&mut self, task: &Task, shelf: &mut Shelf) {
        unfile(task, shelf);
        self.queued = self.queued.filter(|_| shelf.count(Kind::Request) > 0);
    }

    /// Begins the next attempt of a run that is not on the shelf.
    pub fn start(mut task: Box<Task>, job: &Definition, shelf: &mut Shelf, context: &Context) -> Task {
        let now = context.now;
        let deadline = job.policies().timeout.map(|timeout| now + length(timeout, now));
        task.attempt = task.attempt.saturating_add(1);
        task.state = State::Running { start: now, deadline, worker: context.worker().cloned() };
        let started = Task::clone(&task);
        file(task, shelf);
        started
    }

    /// Ends an attempt at `end`. The run rests, or is over, in which case this is true. Beside `job` is whether it
    /// has been removed.
    pub fn end(
        &mut self,
        mut task: Task,
        ending: &Ending,
        end: i64,
        job: (&Definition, bool),
        shelf: &mut Shelf,
        context: &mut Context,
    ) -> bool {
        let (job, is_removed) = job;
        self.withdraw(&task, shelf);
        let (ticket, was_running) = (task.ticket(&job.id), matches!(task.state, State::Running { .. }));
        let is_driven = context.presence.is_some();
        match ending {
            Ending::Failed(_) | Ending::TimedOut => task.failures = task.failures.saturating_add(1),
            Ending::Crashed => task.crashes = task.crashes.saturating_add(1),
            Ending::Unstarted => task.attempt = task.attempt.saturating_sub(1),
            Ending::Succeeded | Ending::Replaced | Ending::Cancelled | Ending::Released => {}
        }
        let retry = job.policies().retry;
        let retried = (task.failures < retry.attempts)
            .then(|| (later(end, retry.wait(task.failures, end)), Rest::Failed));
        let crashed = || format!("its process stopped during {FATAL_CRASH} attempts");
        let (outcome, error, rest, notice) = match ending {
            Ending::Succeeded => (Some(Outcome::Succeeded), None, None, None),
            Ending::Failed(error) => {
                let notice = retried.is_none().then_some(NoticeKind::Failed);
                (Some(Outcome::Failed), Some(head(error, ERROR_BYTES).to_owned()), retried, notice)
            }
            // A driver tells of a timeout itself, since that happens whether or not it can be stored.
            Ending::TimedOut => {
                (Some(Outcome::Timeout), None, retried, (!is_driven).then_some(NoticeKind::Timeout))
            }
            Ending::Replaced => (Some(Outcome::Replaced), None, None, Some(NoticeKind::Replaced)),
            Ending::Cancelled => (Some(Outcome::Cancelled), None, None, None),
            Ending::Crashed if task.crashes >= FATAL_CRASH => {
                (Some(Outcome::Failed), Some(crashed()), None, Some(NoticeKind::Failed))
            }
            _ if is_removed => (None, None, None, Some(NoticeKind::Removed)),
            _ => (None, None, Some((task.time.min(end), Rest::Interrupted)), None),
        };

        if let Some(kind) = notice {
            context.report(kind, &job.id).about(ticket.clone(), task.time).error.clone_from(&error);
        }
        if let Some(reason @ (Outcome::Timeout | Outcome::Replaced)) = outcome.filter(|_| was_running) {
            context.aborts.push(Abort { ticket, reason });
        }
        // Any other ending comes from the attempt's own worker, which knows more of it.
        if matches!(ending, Ending::Replaced | Ending::Cancelled | Ending::Crashed) {
            let outcome = outcome.map_or(RunOutcome::Interrupted, RunOutcome::from);
            let record = || RunRecord::ended(job, &task, inputs(shelf, &task), outcome, end);
            context.record(|_| RunRecord { error: error.clone(), ..record() });
        }
        if let Some(outcome) = outcome.filter(|_| task.attempt > 0) {
            let Task { key, time, attempt, .. } = task;
            self.last =
                Some(Box::new(Ended { key, time, attempt, outcome, end, error: error.map(Into::into) }));
        }
        match rest {
            Some((until, why)) => {
                file(Box::new(Task { state: State::Resting { until, why }, ..task }), shelf)
            }
            None => forget_inputs(&task, shelf),
        }
        rest.is_none()
    }

    /// Drops every run that is not in progress.
    pub fn drop_waiting(&mut self, shelf: &mut Shelf) {
        let waiting: Vec<_> =
            tasks(shelf, Kind::Request).chain(tasks(shelf, Kind::Resting)).cloned().collect();
        for task in &waiting {
            self.withdraw(task, shelf);
            forget_inputs(task, shelf);
        }
    }

    /// Brings back to `now` every time that a wrong clock left beyond it.
    pub fn rebase(&mut self, job: &Definition, now: i64, shelf: &mut Shelf) {
        self.queued = self.queued.map(|queued| queued.min(now));
        let all =
            [Kind::Request, Kind::Running, Kind::Resting].into_iter().flat_map(|kind| tasks(shelf, kind));
        for old in all.cloned().collect::<Vec<_>>() {
            let mut task = old.clone();
            match &mut task.state {
                // A time that was asked for did not come from the clock.
                State::Queued { since } if *since != task.time => *since = now.min(*since),
                State::Queued { since } => (*since, task.time) = (now.min(*since), task.time.min(now)),
                State::Running { start, deadline, .. } => {
                    let ahead = (*start - now).max(0);
                    (*start, *deadline) = (*start - ahead, deadline.map(|deadline| deadline - ahead));
                }
                State::Resting { until, .. } => {
                    *until = later(now, job.policies().retry.wait(task.failures, now)).min(*until);
                }
            }
            if task != old {
                unfile(&old, shelf);
                file(Box::new(task), shelf);
            }
        }
    }

    pub fn write(&self, main: &mut Main) {
        (main.requested, main.queued, main.last) = (self.requested, self.queued, self.last.clone());
    }

    pub fn read(main: &mut Main) -> Self {
        Self { requested: main.requested, queued: main.queued, last: main.last.take() }
    }

    /// Refuses a shelf, all of it loaded, whose runs and timers do not match.
    pub fn verify(&self, shelf: &Shelf) -> Result<()> {
        let (mut timers, mut events) = (0, 0);
        for task in
            [Kind::Request, Kind::Running, Kind::Resting].into_iter().flat_map(|kind| tasks(shelf, kind))
        {
            let is_whole = task.timer().into_iter().chain(task.inputs()).all(|key| shelf.get(key).is_some());
            if !is_whole || task.key > RunKey::Request(self.requested) {
                return Err(corrupt(format!("the run {} lacks a record", task.key.id(""))));
            }
            (timers, events) = (timers + usize::from(task.timer().is_some()), events + task.events as usize);
        }
        let filed: usize = RESTARTS.into_iter().chain([Kind::Deadline]).map(|kind| shelf.count(kind)).sum();
        if (filed, shelf.count(Kind::Input)) == (timers, events) {
            Ok(())
        } else {
            Err(corrupt("a record belongs to no run"))
        }
    }
}
