//! Which of a job's runs starts next, and when.

use super::Job;
use super::backlog::Span;
use super::runs::{RESTARTS, Runs};
use super::sets::Sets;
use crate::Result;
use crate::engine::context::Context;
use crate::engine::definition::{Occurrences, Overlap};
use crate::engine::ids::{Cause, RunKey};
use crate::engine::instants::earliest;
use crate::engine::notices::NoticeKind;
use crate::engine::run::Run;
use crate::engine::stored::{Item, Key, Kind, State, Task};

/// The queues in which runs wait for a slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum Lane {
    Ordinary,
    /// These take only slots that no other run wants.
    Backfill,
    /// These may be what kills their worker.
    Alone,
}

/// When a job next needs a tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::engine) struct Wake {
    /// By lane, the time of a run that needs only that time and a free slot.
    pub starts: [Option<i64>; 3],
    /// Something else, which is done even when the host has no free slot.
    pub alarm: Option<i64>,
}

/// A run that could be the job's next.
#[derive(Clone, Copy)]
struct Choice {
    /// Its place in the order of runs.
    time: i64,
    /// When it may start.
    start: i64,
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// By its timer.
    Resting(Key),
    Request(Key),
    Backlog,
    Backfill,
    /// Still beyond the cursor.
    Coming,
}

impl Choice {
    fn lane(&self) -> Lane {
        match self.source {
            Source::Resting(Key { kind: Kind::Alone, .. }) => Lane::Alone,
            Source::Resting(Key { kind: Kind::Spare, .. }) | Source::Backfill => Lane::Backfill,
            _ => Lane::Ordinary,
        }
    }
}

impl Job {
    fn allows_overlap(&self) -> bool {
        self.definition.policies().overlap == Overlap::Allow
    }

    /// Whether a new run may start. A backfill that waits to retry holds up only other backfills.
    fn is_free(&self) -> bool {
        self.allows_overlap()
            || !self.is_running() && self.shelf.count(Kind::Resting) == self.shelf.count(Kind::Spare)
    }

    fn choices(&self) -> impl Iterator<Item = Choice> {
        let (is_free, may_restart) = (self.is_free(), self.allows_overlap() || !self.is_running());
        let restarts =
            RESTARTS.into_iter().filter(move |_| may_restart).filter_map(|kind| self.restart(kind));
        let may_backfill = self.allows_overlap() || !self.has_started_runs();
        let fresh = [
            is_free.then(|| self.next_occurrence()),
            is_free.then(|| self.next_request()),
            may_backfill.then(|| self.next_backfill()),
        ];
        restarts.chain(fresh.into_iter().flatten().flatten())
    }

    fn restart(&self, kind: Kind) -> Option<Choice> {
        let (timer, &Item::Due(time)) = self.shelf.first(kind.range())? else { return None };
        let (start, _) = timer.time_and_run();
        // After a rebase a run may be waiting whose nominal time is still to come.
        Some(Choice { time: time.min(start), start, source: Source::Resting(timer) })
    }

    fn next_request(&self) -> Option<Choice> {
        let (key, item) = self.shelf.first(Kind::Request.range())?;
        let State::Queued { since } = item.as_task()?.state else { return None };
        Some(Choice { time: since, start: since, source: Source::Request(key) })
    }

    fn next_backfill(&self) -> Option<Choice> {
        let time = self.backfills.front()?.first;
        let start = self.backfills.setback.until().map_or(time, |until| until.max(time));
        Some(Choice { time, start, source: Source::Backfill })
    }

    fn next_occurrence(&self) -> Option<Choice> {
        let Some(span) = self.backlog.front() else {
            let time = self.timeline.next_time().filter(|_| self.timeline.next_search().is_none())?;
            let start = self.jittered(time, self.definition.schedule.as_ref());
            return Some(Choice { time, start, source: Source::Coming });
        };
        // Only a rebase can bring an id round again while its first run is still going.
        let is_taken = |kind: Kind| self.shelf.get(kind.of_run(RunKey::At(span.first))).is_some();
        if is_taken(Kind::Running) || is_taken(Kind::Resting) {
            return None;
        }
        let start = self.jittered(span.first, span.schedule.as_ref());
        let start = self.backlog.setback.until().map_or(start, |until| until.max(start));
        Some(Choice { time: span.first, start, source: Source::Backlog })
    }

    /// What passes even while the job is paused or has no handler: the expiry of events, and with no driver to
    /// time them, the deadlines of attempts.
    pub fn next_timeout(&self, is_driven: bool) -> Option<i64> {
        let expiry = self.definition.on.as_ref().and_then(|trigger| Sets::next_expiry(trigger, &self.shelf));
        earliest(expiry, (!is_driven).then(|| self.first_deadline()).flatten().map(|(deadline, _)| deadline))
    }

    pub fn wake(&self, now: i64, is_driven: bool) -> Wake {
        let mut wake = Wake { starts: [None; 3], alarm: self.next_timeout(is_driven) };
        if self.is_paused() {
            return wake;
        }
        for choice in self.choices() {
            // A store keeps no time for the other lanes, so their runs join them only once they may start.
            let lane = choice.lane();
            let ready = if lane == Lane::Ordinary { choice.time.max(now) } else { now };
            if choice.start <= ready {
                wake.starts[lane as usize] = earliest(wake.starts[lane as usize], Some(choice.time));
            } else {
                wake.alarm = earliest(wake.alarm, Some(choice.start));
            }
        }
        let to_judge = self.timeline.next_time().filter(|_| !self.is_free());
        let to_report = self.has_just_ended().then(|| self.timeline.cursor());
        Wake { alarm: earliest(wake.alarm, self.timeline.next_search().or(to_judge).or(to_report)), ..wake }
    }

    /// Since when it needs a worker, or will. A backfill may wait for as long as other runs come.
    pub fn needed(&self, now: i64) -> Option<i64> {
        let starts =
            self.choices().filter(|choice| choice.lane() != Lane::Backfill).map(|choice| choice.start);
        starts.chain(self.wake(now, false).alarm).min().filter(|_| !self.is_paused())
    }

    /// Starts the oldest run of this lane that may start now, if its time is `time` or earlier.
    pub fn start(&mut self, lane: Lane, time: i64, context: &mut Context) -> Option<Run> {
        self.tick(context);
        let is_ready = |choice: &Choice| choice.start <= context.now && choice.source != Source::Coming;
        let ready =
            self.choices().filter(|choice| choice.lane() == lane && choice.time <= time).filter(is_ready);
        let task = match ready.min_by_key(|choice| choice.time).filter(|_| !self.is_paused())?.source {
            Source::Resting(timer) => {
                let task = self.take_filed(Kind::Resting.of_run(timer.time_and_run().1));
                // With no run behind it, the timer would ring for ever.
                task.or_else(|| {
                    self.shelf.discard(timer);
                    None
                })?
            }
            Source::Request(key) => {
                let mut task = self.take_filed(key)?;
                self.definition
                    .schedule
                    .as_ref()
                    .inspect(|schedule| self.place(&mut task, schedule, context));
                task
            }
            Source::Backlog => {
                let span = Self::take_first(&mut self.backlog, &self.definition.id, context)?;
                self.occurrence(&span, context)
            }
            Source::Backfill => {
                let span = Self::take_first(&mut self.backfills, &self.definition.id, context)?;
                // A calendar that has changed may give more occurrences than were counted.
                let number = span.numbers.clone().next().unwrap_or_else(|| self.runs.reserve(1));
                let mut task = Runs::request(number, Cause::Backfill, span.first, &[], context);
                task.previous = span.previous;
                span.schedule.inspect(|schedule| self.place(&mut task, schedule, context));
                task
            }
            Source::Coming => return None,
        };
        let task = Runs::start(task, &self.definition, &mut self.shelf, context);
        Some(self.run_of(&task))
    }

    fn take_filed(&mut self, key: Key) -> Option<Box<Task>> {
        let task = Box::new(self.shelf.require(key)?.as_task()?.clone());
        self.runs.withdraw(&task, &mut self.shelf);
        Some(task)
    }

    fn take_first(backlog: &mut super::Backlog, job: &str, context: &mut Context) -> Option<Span> {
        let taken = backlog.take_through(backlog.front()?.first);
        taken.inspect_err(|error| backlog.setback.record(error, job, context)).ok()?
    }

    fn occurrence(&self, span: &Span, context: &mut Context) -> Box<Task> {
        let cause = if span.schedule.is_some() { Cause::Schedule } else { Cause::After };
        let mut task = Task::new(RunKey::At(span.first), cause, span.first, span.first);
        task.previous = span.previous;
        span.schedule.as_ref().inspect(|schedule| self.place(&mut task, schedule, context));
        task
    }

    /// Fills in `previous` and `origin`. A calendar that fails for an earlier year must not stop the run.
    fn place(&self, task: &mut Task, schedule: &Occurrences, context: &mut Context) {
        let mut fill = || -> Result<()> {
            if matches!(task.cause, Cause::Schedule | Cause::Backfill) {
                task.origin = schedule.origin(task.time)?;
            }
            if task.previous.is_none() {
                task.previous = schedule.last_before(task.time)?;
            }
            Ok(())
        };
        if let Err(error) = fill() {
            context
                .report(NoticeKind::Error, &self.definition.id)
                .covering(task.time, task.time)
                .because(error);
        }
    }

    /// Whether [`Self::announce`] may have something to say.
    pub fn has_unannounced(&self, horizon: i64) -> bool {
        self.announced.has_more(&self.definition, &self.timeline, horizon)
    }

    /// The runs up to `horizon` that have not been announced, as they will be started.
    pub fn announce(&mut self, horizon: i64, context: &mut Context) -> Vec<Run> {
        let mut times = Vec::new();
        if let Err(error) =
            self.announced.take(&self.definition, &self.timeline, (context.now, horizon), &mut times)
        {
            context.report(NoticeKind::Error, &self.definition.id).because(error);
        }
        let schedule = self.definition.schedule.as_ref();
        let own = if schedule.is_some() { self.timeline.previous() } else { self.timeline.latest() };
        let announcement = |time| {
            let previous = own.filter(|_| self.timeline.next_time() == Some(time));
            let mut task = self.occurrence(&Span::new(time, time, previous, schedule), context);
            (task.attempt, task.state) = (1, State::Queued { since: self.jittered(time, schedule) });
            self.run_of(&task)
        };
        times.into_iter().map(announcement).collect()
    }
}
