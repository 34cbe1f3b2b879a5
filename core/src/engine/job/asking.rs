//! Runs that are asked for rather than scheduled: by events, by hand and by backfill.

use std::ops::Range;

use super::backlog::Span;
use super::runs::Runs;
use super::{Job, recent};
use crate::engine::context::Context;
use crate::engine::events::{Event, Matched};
use crate::engine::ids::Cause;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{HIGHEST_NUMBER, Kind};
use crate::error::error;
use crate::{Error, Limits, Result};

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
                numbers.push(self.queue(Cause::Event, input, context));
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
    pub fn queue(&mut self, cause: Cause, input: Vec<Event>, context: &Context) -> u64 {
        let number = self.runs.reserve(1);
        self.runs.admit(Runs::request(number, cause, context.now, &input, context), input, &mut self.shelf);
        number
    }

    /// The first and last occurrence after `after`, up to and including `through`, and how many there are.
    pub fn plan_backfill(
        &self,
        after: i64,
        through: i64,
        limits: &Limits,
    ) -> Result<Option<(i64, i64, u64)>> {
        let Some(schedule) = &self.definition.schedule else { return Ok(None) };
        let count = schedule.count_in(after, through)?;
        if count == 0 {
            return Ok(None);
        }
        if self.backfills.spans().len() >= limits.requests {
            return Err(self.full("backfills waiting", limits.requests, "requests"));
        }
        if self.runs.requested() + count >= HIGHEST_NUMBER / 2 {
            return Err(error!(
                TooLarge,
                "the job {:?} has too few request numbers left", self.definition.id
            ));
        }
        let bounds = schedule.first_in(after, through)?.zip(schedule.last_in(after, through)?);
        Ok(bounds.map(|(first, last)| (first, last, count)))
    }

    /// Queues a planned backfill, and returns the numbers of its runs.
    pub fn backfill(&mut self, (first, last, count): (i64, i64, u64)) -> Range<u64> {
        let start = self.runs.reserve(count);
        let span = Span::new(first, last, None, self.definition.schedule.as_ref());
        self.backfills.insert(Span { numbers: start..start + count, ..span });
        start..start + count
    }
}
