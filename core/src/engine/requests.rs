//! Runs that are asked for rather than scheduled: by events, by hand and by backfill. And cancelling them.

use std::ops::Range;

use smol_str::SmolStr;

use super::definition::{Occurrences, read_payload};
use super::ids::RunKey;
use super::instants::instant;
use super::job::{Asked, Job};
use super::{Cause, Engine, Event, RunRecord, Ticket};
use crate::error::error;
use crate::{Error, Result, Time, Value, Zone};

/// The most ids that a backfill lists, unless `limits.results` is lower.
const MOST_LISTED: usize = 1_000_000;
/// How many full jobs an error names.
const MOST_NAMED: usize = 20;

/// The ids that a backfill lists, which are made only for whoever asks.
#[derive(Debug)]
pub struct Backfilled(SmolStr, Range<u64>);

impl Backfilled {
    /// The ids.
    pub fn ids(self) -> Vec<String> {
        self.1.map(|number| RunKey::Request(number).id(&self.0)).collect()
    }
}

impl Engine {
    /// Takes a CloudEvent, as an object or JSON text, and returns the ids of the runs that it queued. They
    /// come from the next [`tick`](Self::tick).
    ///
    /// # Errors
    /// `Invalid` or `TooLarge` for a bad event. `QueueFull` names the jobs that had no room. The others have
    /// taken the event, and will ignore it when it is sent again.
    pub fn emit(&mut self, event: Value, now: impl Into<Time>) -> Result<Vec<String>> {
        let now = instant(now)?;
        self.deliver(&Event::new(event, &self.limits())?, now)
    }

    pub(crate) fn deliver(&mut self, event: &Event, now: i64) -> Result<Vec<String>> {
        let (mut ids, mut full, limits) = (Vec::new(), Vec::new(), self.limits());
        for slot in self.table.listeners(event) {
            let Some(matched) = self.table.job(slot).hear(event) else { continue };
            let received =
                self.change(slot, now, |job, context| job.receive(event, matched, &limits, context));
            let id = &self.table.job(slot).definition().id;
            match received {
                Ok(numbers) => ids.extend(numbers.into_iter().map(|number| RunKey::Request(number).id(id))),
                Err(error) => full.push((id.clone(), error)),
            }
        }
        if full.is_empty() { Ok(ids) } else { Err(refusal(&full)) }
    }

    /// Queues one run of a job, and returns its id.
    ///
    /// # Errors
    /// `UnknownJob`; `QueueFull`.
    pub fn trigger(&mut self, id: &str, now: impl Into<Time>) -> Result<String> {
        self.queue(id, Asked::by(Cause::Manual), instant(now)?)
    }

    fn queue(&mut self, id: &str, asked: Asked, now: i64) -> Result<String> {
        let slot = self.find(id)?;
        self.table.job(slot).check_queue(&self.limits())?;
        let number = self.change(slot, now, |job, context| job.queue(asked, context));
        Ok(RunKey::Request(number).id(id))
    }

    /// As `trigger`, with a nominal time, which is in the job's zone unless it has an offset, and a payload.
    pub(crate) fn trigger_with(
        &mut self,
        id: &str,
        time: Option<Time>,
        payload: &Value,
        now: i64,
    ) -> Result<String> {
        let schedule = &self.table.job(self.find(id)?).definition().schedule;
        let zone = schedule.as_ref().map_or(self.zone(), Occurrences::zone);
        let time =
            time.map(|time| instant(Time::from_epoch_millis(time.epoch_millis(&zone)?))).transpose()?;
        let read = || payload.measure(&self.limits(), 1, &mut 0).and_then(|()| read_payload(payload));
        let payload =
            (*payload != Value::Null).then(read).transpose().map_err(|error| error.under_key("payload"))?;
        self.queue(
            id,
            Asked { time, payload: payload.map(|payload| payload.0), ..Asked::by(Cause::Manual) },
            now,
        )
    }

    /// The zone of times that are given with no offset, and about no schedule.
    pub(crate) fn zone(&self) -> Zone {
        self.reader.timezone.unwrap_or(Zone::UTC)
    }

    pub(crate) fn rerun(&mut self, record: &RunRecord, now: i64) -> Result<String> {
        let RunRecord { job, time, previous, origin, payload, input, .. } = record.clone();
        self.queue(
            &job,
            Asked { cause: Cause::Rerun, time: Some(time), previous, origin, payload, input },
            now,
        )
    }

    /// Ends a run in progress, a retry or a request. False if there is none.
    pub(crate) fn cancel(&mut self, run: &Ticket, now: i64) -> Result<bool> {
        let Some(slot) = self.table.find(run.job()) else { return Ok(false) };
        let target = self.table.job(slot).target(run.key)?;
        Ok(target.map(|target| self.change(slot, now, |job, context| job.cancel(target, context))).is_some())
    }

    /// Queues a run for each occurrence from `start` up to, not including, `end`, however many they are, and
    /// returns their ids: the first million, or [`Limits::results`](crate::Limits::results). Bounds with no
    /// offset are in the job's zone. Occurrences after `now` are left to the schedule.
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
        self.queue_backfill(id, start.into(), end.into(), None, instant(now)?).map(Backfilled::ids)
    }

    /// Given the times of the job's runs that have succeeded, it leaves out those, and any that wait.
    pub(crate) fn queue_backfill(
        &mut self,
        id: &str,
        start: Time,
        end: Time,
        succeeded: Option<Vec<i64>>,
        now: i64,
    ) -> Result<Backfilled> {
        let (slot, limits) = (self.find(id)?, self.limits());
        let job = self.table.job(slot);
        let Some(schedule) = &job.definition().schedule else {
            let error = error!(Invalid, "the job {id:?} has no schedule to backfill");
            return Err(error.with_hint("trigger runs a job once"));
        };
        let zone = schedule.schedule()?.zone();
        let (from, to) = (start.ceiling(&zone)?, end.ceiling(&zone)?);
        if to < from {
            return Err(error!(Invalid, "the end, {end}, is before the start, {start}"));
        }
        let (bounds, mut left_out) = ((from, (to - 1).min(now)), Vec::new());
        if let Some(succeeded) = succeeded {
            // What has fallen due unseen waits too, unless a policy drops it.
            self.change(slot, now, Job::take_stock);
            left_out = self.table.job(slot).awaited(bounds.0, bounds.1)?;
            left_out.extend(succeeded.into_iter().map(|time| (time, time)));
        }
        let plan = self.table.job(slot).plan_backfill(bounds, left_out, &limits)?;
        let numbers =
            if plan.is_empty() { 0..0 } else { self.change(slot, now, |job, _| job.backfill(plan)) };
        let listed = numbers.start + limits.results.min(MOST_LISTED) as u64;
        Ok(Backfilled(id.into(), numbers.start..numbers.end.min(listed)))
    }
}

fn refusal(full: &[(SmolStr, Error)]) -> Error {
    let [(_, first), others @ ..] = full else { return error!(QueueFull, "a job is full") };
    let mut names: Vec<_> = others.iter().take(MOST_NAMED).map(|(id, _)| format!("{id:?}")).collect();
    names.extend((others.len() > MOST_NAMED).then(|| format!("{} more", others.len() - MOST_NAMED)));
    let also = if names.is_empty() { String::new() } else { format!(", and so are {}", names.join(", ")) };
    let hint = first.hint().unwrap_or_default();
    error!(QueueFull, "{}{also}; any other job has taken the event", first.message())
        .with_hint(format!("{hint}, then send it again"))
}
