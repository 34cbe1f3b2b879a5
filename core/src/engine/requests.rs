//! Runs that are asked for rather than scheduled: by events, by hand and by backfill.

use super::notices::NoticeKind;
use super::table::Slot;
use super::{Cause, Engine, Event, instant};
use crate::{Error, ErrorCode, Result, Time, Value};

impl Engine {
    /// Takes a CloudEvent, as an object or JSON text, and returns the ids of the runs that it queued. They
    /// come from the next [`tick`](Self::tick).
    ///
    /// # Errors
    /// `Invalid` or `TooLarge` for a bad event. `QueueFull` if any job has no room; then no job takes it.
    pub fn emit(&mut self, event: Value, now: impl Into<Time>) -> Result<Vec<String>> {
        let (now, limits) = (instant(now)?, self.limits());
        let event = Event::new(event, &limits)?;
        let mut plans = Vec::new();
        for slot in self.table.listeners(&event) {
            let plan = self.table.job(slot).listener.as_ref().map(|listener| listener.plan(&event, now));
            if let Some(plan) = plan.filter(|plan| !plan.is_empty()) {
                self.check_room(slot, plan.runs())?;
                plans.push((slot, plan));
            }
        }
        let mut ids = Vec::new();
        for (slot, plan) in plans {
            self.change(slot, now, |job, context| {
                let Some(listener) = &mut job.listener else { return };
                let outcome = listener.apply(plan, &limits);
                job.report_expired(outcome.expired, context);
                if let Some(error) = outcome.error {
                    context.report(NoticeKind::Error, &job.definition.id).because(error);
                }
                ids.extend(outcome.runs.into_iter().map(|input| job.request(Cause::Event, now, input)));
            });
        }
        Ok(ids)
    }

    /// Queues one run of a job, and returns its id.
    ///
    /// # Errors
    /// `UnknownJob`; `QueueFull`.
    pub fn trigger(&mut self, id: &str, now: impl Into<Time>) -> Result<String> {
        let (slot, now) = (self.find(id)?, instant(now)?);
        self.check_room(slot, 1)?;
        Ok(self.change(slot, now, |job, _| job.request(Cause::Manual, now, Vec::new())))
    }

    /// Queues a run for each occurrence from `start` up to, not including, `end`, and returns their ids.
    /// Bounds with no offset are in the job's zone. Occurrences after `now` are left to the schedule.
    ///
    /// # Errors
    /// `UnknownJob`; `Invalid` if the job has no schedule or `end` is before `start`; `QueueFull`; any
    /// error of the schedule.
    pub fn backfill(
        &mut self,
        id: &str,
        start: impl Into<Time>,
        end: impl Into<Time>,
        now: impl Into<Time>,
    ) -> Result<Vec<String>> {
        let (slot, now) = (self.find(id)?, instant(now)?);
        let Some(schedule) = &self.table.job(slot).definition.schedule else {
            let error = Error::new(ErrorCode::Invalid, format!("the job {id:?} has no schedule to backfill"));
            return Err(error.with_hint("trigger runs a job once"));
        };
        let (start, end) = (start.into(), end.into());
        let (from, to) = (start.epoch_millis(&schedule.zone())?, end.epoch_millis(&schedule.zone())?);
        if to < from {
            return Err(Error::new(
                ErrorCode::Invalid,
                format!("the end, {end}, is before the start, {start}"),
            ));
        }
        if from > now {
            return Ok(Vec::new());
        }
        let end = if to > now { Time::from_epoch_millis(now + 1) } else { end };
        self.check_room(slot, usize::try_from(schedule.count(start, end)?).unwrap_or(usize::MAX))?;
        let times = schedule.epochs(start, end)?;
        Ok(self.change(slot, now, |job, _| {
            times.into_iter().map(|time| job.request(Cause::Backfill, time, Vec::new())).collect()
        }))
    }

    fn check_room(&self, slot: Slot, more: usize) -> Result<()> {
        let (job, limit) = (self.table.job(slot), self.reader.limits.requests);
        let (id, waiting) = (&job.definition.id, job.work.tasks.requests.len());
        if more <= limit.saturating_sub(waiting) {
            return Ok(());
        }
        let message = format!(
            "the job {id:?} has {waiting} requests waiting, and {more} more would pass the limit of {limit}"
        );
        Err(Error::new(ErrorCode::QueueFull, message)
            .with_hint("let some run first, or raise `limits.requests`"))
    }
}
