//! Runs that are asked for rather than scheduled: by events, by hand and by backfill.

use std::ops::Range;

use chrono::NaiveDate;

use super::backlog::Span;
use super::runs::{Runs, tasks};
use super::{Job, recent};
use crate::engine::context::Context;
use crate::engine::events::{Event, Matched};
use crate::engine::ids::Cause;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{HIGHEST_NUMBER, Kind};
use crate::error::error;
use crate::{Error, Limits, Result};

/// What a request's run is to have. The rest comes from its job, and from the time at which it is made.
pub(in crate::engine) struct Asked {
    pub cause: Cause,
    pub time: Option<i64>,
    pub previous: Option<i64>,
    pub origin: Option<NaiveDate>,
    pub payload: Option<Box<str>>,
    pub input: Vec<Event>,
}

impl Asked {
    pub fn by(cause: Cause) -> Self {
        Self { cause, time: None, previous: None, origin: None, payload: None, input: Vec::new() }
    }
}

/// The first and last of some occurrences, and how many they are.
type Stretch = (i64, i64, u64);

impl Job {
    /// What its filters make of an event, unless that is of no concern to it or is a repeat.
    pub fn hear(&self, event: &Event) -> Option<Matched> {
        let matched = self.definition.on.as_ref()?.matches(event);
        let concerns = !matched.fits.is_empty() || matched.error.is_some();
        (concerns && !recent::has_seen(&self.shelf, event)).then_some(matched)
    }

    /// Takes an event that it has heard, and returns the numbers of the runs that it queued.
    pub fn receive(
        &mut self,
        event: &Event,
        mut matched: Matched,
        limits: &Limits,
        context: &mut Context,
    ) -> Result<Vec<u64>> {
        let Some(trigger) = self.definition.on.clone() else { return Ok(Vec::new()) };
        let expired = self.sets.expire(&trigger, context.now, &mut self.shelf);
        self.report_expired(expired, context);
        let joins = self.sets.plan(&trigger, event, &mut matched, &self.shelf);
        // Completed sets may overfill the queue, and until it drains they still count as sets.
        let sets =
            self.shelf.count(Kind::Set) + self.shelf.count(Kind::Request).saturating_sub(limits.requests);
        for join in &joins {
            match (join.number, join.completes) {
                (None, true) => self.check_queue(limits)?,
                (None, false) if sets >= limits.sets => {
                    return Err(self.full("partial sets", limits.sets, "sets"));
                }
                (Some(_), false) if join.collected_after(&trigger) >= Some(limits.sets) => {
                    return Err(self.full("events in one set", limits.sets, "sets"));
                }
                _ => {}
            }
        }
        if let Some(error) = matched.error {
            context.report(NoticeKind::Error, &self.definition.id).because(error);
        }
        if !matched.fits.is_empty() {
            recent::remember(&mut self.shelf, event);
        }
        let mut numbers = Vec::new();
        for join in joins {
            if let Some(input) = self.sets.join(&trigger, join, event, context.now, &mut self.shelf) {
                numbers.push(self.queue(Asked { input, ..Asked::by(Cause::Event) }, context));
            }
        }
        Ok(numbers)
    }

    pub fn check_queue(&self, limits: &Limits) -> Result<()> {
        let has_room = self.shelf.count(Kind::Request) < limits.requests;
        if has_room { Ok(()) } else { Err(self.full("requests waiting", limits.requests, "requests")) }
    }

    fn full(&self, what: &str, limit: usize, key: &str) -> Error {
        let error = error!(QueueFull, "the job {:?} is at its limit of {limit} {what}", self.definition.id);
        error.with_hint(format!("let some run first, or raise `limits.{key}`"))
    }

    /// Queues a run, and returns its number.
    pub fn queue(&mut self, asked: Asked, context: &Context) -> u64 {
        let (number, Asked { cause, time, previous, origin, payload, input }) = (self.runs.reserve(1), asked);
        let mut task = Runs::request(number, cause, time.unwrap_or(context.now), &input, context);
        (task.previous, task.origin, task.payload) = (previous, origin, payload);
        self.runs.admit(task, input, &mut self.shelf);
        number
    }

    /// The times from `from` to `through` of its runs that wait or are in progress, as inclusive ranges. A range
    /// stands for the present schedule's occurrences in it.
    pub fn awaited(&self, from: i64, through: i64) -> Result<Vec<(i64, i64)>> {
        let kinds = [Kind::Request, Kind::Running, Kind::Resting].into_iter();
        let mut ranges: Vec<_> =
            kinds.flat_map(|kind| tasks(&self.shelf, kind)).map(|task| (task.time, task.time)).collect();
        for span in self.backlog.spans().iter().chain(self.backfills.spans()) {
            let (mut after, last) = (span.first.max(from) - 1, span.last.min(through));
            match &span.schedule {
                Some(earlier) if span.schedule != self.definition.schedule => {
                    while let Some(time) = earlier.first_in(after, last)? {
                        ranges.push((time, time));
                        after = time;
                    }
                }
                _ => ranges.push((span.first, span.last)),
            }
        }
        Ok(ranges)
    }

    /// The occurrences from `from` to `through`, less those in the inclusive ranges of `left_out`.
    pub fn plan_backfill(
        &self,
        (mut from, through): (i64, i64),
        mut left_out: Vec<(i64, i64)>,
        limits: &Limits,
    ) -> Result<Vec<Stretch>> {
        let (Some(schedule), mut plan) = (&self.definition.schedule, Vec::new()) else {
            return Ok(Vec::new());
        };
        left_out.push((through + 1, through + 1));
        left_out.sort_unstable();
        for (first, last) in left_out {
            let (after, to) = (from - 1, through.min(first - 1));
            let count = schedule.count_in(after, to)?;
            if count > 0 {
                let bounds = schedule.first_in(after, to)?.zip(schedule.last_in(after, to)?);
                plan.extend(bounds.map(|(first, last)| (first, last, count)));
            }
            from = from.max(last + 1);
        }
        if !plan.is_empty() && self.backfills.spans().len() + plan.len() > limits.requests {
            return Err(self.full("backfills waiting", limits.requests, "requests"));
        }
        if self.runs.requested() + plan.iter().map(|(.., count)| count).sum::<u64>() >= HIGHEST_NUMBER / 2 {
            return Err(error!(
                TooLarge,
                "the job {:?} has too few request numbers left", self.definition.id
            ));
        }
        Ok(plan)
    }

    /// Queues a planned backfill, and returns the numbers of its runs.
    pub fn backfill(&mut self, plan: Vec<Stretch>) -> Range<u64> {
        let before = self.runs.requested();
        for (first, last, count) in plan {
            let start = self.runs.reserve(count);
            let span = Span::new(first, last, None, self.definition.schedule.as_ref());
            self.backfills.insert(Span { numbers: start..start + count, ..span });
        }
        before + 1..self.runs.requested() + 1
    }
}
