//! Runs that end without running their course, and what the history is told of them.

use super::Job;
use super::backlog::Span;
use super::passing::Replace;
use super::runs::{Ending, inputs, tasks};
use crate::Result;
use crate::engine::context::Context;
use crate::engine::history::{RunOutcome, RunRecord, SkipReason, Skipped};
use crate::engine::ids::RunKey;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{Item, Kind, Task};

/// A run that can be cancelled.
pub(in crate::engine) enum Target {
    Task(Box<Task>),
    /// By its backfill's position, with that split into what comes before it, itself and what comes after.
    Backfill(usize, Box<[Option<Span>; 3]>),
}

impl Job {
    /// The run in progress, retry or request with this key.
    pub fn target(&self, key: RunKey) -> Result<Option<Target>> {
        let number = if let RunKey::Request(number) = key { Some(number) } else { None };
        if number.is_some_and(|number| number > self.requested()) {
            return Ok(None);
        }
        let request = number.map(|number| Kind::Request.key(number, 0));
        let mut places = [Kind::Running.of_run(key), Kind::Resting.of_run(key)].into_iter().chain(request);
        if let Some(task) = places.find_map(|place| self.shelf.get(place).and_then(Item::as_task)) {
            return Ok(Some(Target::Task(Box::new(task.clone()))));
        }
        let mut spans = self.backfills.spans().iter().enumerate();
        let found =
            number.and_then(|number| Some((number, spans.find(|(_, span)| span.numbers.contains(&number))?)));
        let Some((number, (index, span))) = found else { return Ok(None) };
        Ok(span.split_at(number)?.map(|parts| Target::Backfill(index, Box::new(parts))))
    }

    pub fn cancel(&mut self, target: Target, context: &mut Context) {
        self.catch_up(context.now - 1, Replace::Never, context);
        match target {
            Target::Task(task) => self.end(*task, &Ending::Cancelled, context.now, context),
            Target::Backfill(index, parts) => {
                let [before, own, after] = *parts;
                self.backfills.replace(index, before.into_iter().chain(after));
                own.inspect(|own| {
                    context.record(|now| own.record(&self.definition, RunOutcome::Cancelled, now))
                });
            }
        }
    }

    /// Drops all that waits, as the job is being removed.
    pub(super) fn drop_waiting(&mut self, context: &mut Context) {
        let (waiting, job) = (self.waiting(), &*self.definition);
        let (backlog, backfills) = (std::mem::take(&mut self.backlog), std::mem::take(&mut self.backfills));
        let mut count = Some(waiting);
        for span in backlog.spans() {
            let owed = span.count();
            count = count.zip(owed).map(|(count, owed)| count.saturating_add(owed));
            span.record_skip(SkipReason::Removed, owed, job, context);
        }
        let notice = context.report(NoticeKind::Removed, &job.id).counting(count);
        if let Some((front, back)) = backlog.front().zip(backlog.spans().back()) {
            notice.covering(front.first, back.last);
        }
        for span in backfills.spans() {
            span.record_skip(SkipReason::Removed, Some(span.requests()), job, context);
        }
        for task in tasks(&self.shelf, Kind::Resting).chain(tasks(&self.shelf, Kind::Request)) {
            let skipped = Some(Skipped { reason: SkipReason::Removed, count: Some(1), last: task.time });
            context.record(|now| RunRecord {
                skipped,
                ..RunRecord::ended(job, task, inputs(&self.shelf, task), RunOutcome::Skipped, now)
            });
        }
        self.runs.drop_waiting(&mut self.shelf);
    }
}
