//! Occurrences that are owed and have not started, kept as spans however many they are.

use std::collections::VecDeque;
use std::ops::Range;

use super::stall::Setback;
use crate::engine::context::Context;
use crate::engine::definition::{Definition, Occurrences};
use crate::engine::history::{RunOutcome, RunRecord, SkipReason, Skipped};
use crate::engine::ids::{Cause, RunKey};
use crate::engine::stored::Task;
use crate::{Error, Result};

/// Every occurrence from `first` to `last`, which are both occurrences.
#[derive(Clone, Debug)]
pub(in crate::engine) struct Span {
    pub first: i64,
    pub last: i64,
    /// The job's own occurrence before `first`, if it had one.
    pub previous: Option<i64>,
    /// The schedule that the job had then, so that an edit keeps what was owed. `None` for an `after` run.
    pub schedule: Option<Occurrences>,
    /// The request numbers that a backfill has left.
    pub numbers: Range<u64>,
}

impl Span {
    pub fn new(first: i64, last: i64, previous: Option<i64>, schedule: Option<&Occurrences>) -> Self {
        Self { first, last, previous, schedule: schedule.cloned(), numbers: 0..0 }
    }

    /// Its last occurrence before `time`, which is after `first`.
    pub fn last_before(&self, time: i64) -> Result<i64> {
        let Some(schedule) = self.schedule.as_ref().filter(|_| time <= self.last) else {
            return Ok(self.last);
        };
        Ok(schedule.last_in(self.first, time - 1)?.unwrap_or(self.first))
    }

    /// `None` if one search cannot count them.
    pub fn count(&self) -> Option<u64> {
        let Some(schedule) = self.schedule.as_ref().filter(|_| self.first < self.last) else {
            return Some(1);
        };
        Some(schedule.schedule().ok()?.count_in(self.first, self.last).ok()? + 1)
    }

    /// How many runs a backfill has left.
    pub fn requests(&self) -> u64 {
        self.numbers.end.saturating_sub(self.numbers.start).max(1)
    }

    /// A backfill's runs before the one with this number, that one, and those after it.
    pub fn split_at(&self, number: u64) -> Result<Option<[Option<Self>; 3]>> {
        let Some(schedule) = &self.schedule else { return Ok(None) };
        let Some(time) = schedule.nth_in(self.first, self.last, number - self.numbers.start)? else {
            return Ok(None);
        };
        let part = |first, last, previous, numbers| Self { first, last, previous, numbers, ..self.clone() };
        let (before, after) =
            (schedule.last_in(self.first - 1, time - 1)?, schedule.first_in(time, self.last)?);
        Ok(Some([
            before.map(|last| part(self.first, last, self.previous, self.numbers.start..number)),
            Some(part(time, time, before.or(self.previous), number..number + 1)),
            after.map(|first| part(first, self.last, Some(time), number + 1..self.numbers.end)),
        ]))
    }

    /// Tells that these occurrences will not run.
    pub fn skip(&self, reason: SkipReason, job: &Definition, context: &mut Context) {
        let count = self.count();
        context.report(reason.kind(), &job.id).counting(count).covering(self.first, self.last);
        self.record_skip(reason, count, job, context);
    }

    pub fn record_skip(
        &self,
        reason: SkipReason,
        count: Option<u64>,
        job: &Definition,
        context: &mut Context,
    ) {
        let skipped = Some(Skipped { reason, count, last: self.last });
        context.record(|now| RunRecord { skipped, ..self.record(job, RunOutcome::Skipped, now) });
    }

    /// Its first run, ended before it began. What a calendar fails to say of that is left out.
    pub fn record(&self, job: &Definition, outcome: RunOutcome, now: i64) -> RunRecord {
        let (key, cause) = match (self.numbers.clone().next(), &self.schedule) {
            (Some(number), _) => (RunKey::Request(number), Cause::Backfill),
            (None, Some(_)) => (RunKey::At(self.first), Cause::Schedule),
            (None, None) => (RunKey::At(self.first), Cause::After),
        };
        let (mut task, schedule) = (Task::new(key, cause, self.first, now), self.schedule.as_ref());
        task.previous = self.previous.or_else(|| schedule?.last_before(self.first).ok()?);
        task.origin = schedule.and_then(|schedule| schedule.origin(self.first).ok()?);
        RunRecord::ended(job, &task, Vec::new(), outcome, now)
    }
}

/// Spans by their first occurrence.
#[derive(Clone, Debug, Default)]
pub(super) struct Backlog {
    spans: VecDeque<Span>,
    pub setback: Setback,
}

impl Backlog {
    pub fn stored(spans: VecDeque<Span>, setback: Setback) -> Self {
        Self { spans, setback }
    }

    pub fn spans(&self) -> &VecDeque<Span> {
        &self.spans
    }

    pub fn front(&self) -> Option<&Span> {
        self.spans.front()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn lack(&self) -> Option<&Error> {
        self.spans.iter().find_map(|span| span.schedule.as_ref()?.lack())
    }

    /// Adds occurrences that come after all those that it has.
    pub fn owe(&mut self, span: Span) {
        match self.spans.back_mut() {
            Some(back)
                if span.previous == Some(back.last)
                    && span.schedule.is_some()
                    && span.schedule == back.schedule =>
            {
                back.last = span.last;
            }
            _ => self.spans.push_back(span),
        }
    }

    /// Adds occurrences that may lie among those that it has.
    pub fn insert(&mut self, span: Span) {
        let index = self.spans.iter().position(|other| other.first > span.first);
        self.spans.insert(index.unwrap_or(self.spans.len()), span);
    }

    /// Puts these in the place of one span.
    pub fn replace(&mut self, index: usize, spans: impl Iterator<Item = Span>) {
        self.spans.remove(index);
        spans.for_each(|span| self.insert(span));
    }

    /// Takes the occurrences up to and including `time` off the first span.
    pub fn take_through(&mut self, time: i64) -> Result<Option<Span>> {
        let Some(span) = self.spans.front_mut() else { return Ok(None) };
        // New zone or calendar data may have moved the occurrences since the span was stored.
        let rest = span.schedule.as_ref().map_or(Ok(None), |schedule| schedule.first_in(time, span.last))?;
        let taken = Span { last: time, ..span.clone() };
        self.setback.clear();
        match rest {
            Some(first) => {
                (span.first, span.previous) = (first, Some(time));
                span.numbers.next();
            }
            None if self.spans.len() == 1 => self.spans = VecDeque::new(),
            None => drop(self.spans.pop_front()),
        }
        Ok(Some(taken))
    }

    /// Takes off the first stretch of occurrences that lie before `cutoff`.
    pub fn take_before(&mut self, cutoff: i64) -> Result<Option<Span>> {
        let Some(span) = self.front().filter(|span| span.first < cutoff) else { return Ok(None) };
        self.take_through(span.last_before(cutoff)?)
    }

    /// What an old schedule fails to read is left for the new one, which is likely its repair.
    pub fn repair(&mut self, schedule: &Occurrences) {
        let has_failed = self.setback.clear();
        for old in self.spans.iter_mut().filter_map(|span| span.schedule.as_mut()) {
            if has_failed || old.lack().is_some() {
                *old = schedule.clone();
            }
        }
    }

    /// Forgets what is owed from after `now`, which will fall due again.
    pub fn cut(&mut self, now: i64) {
        self.spans.retain(|span| span.first <= now);
        if let Some(span) = self.spans.back_mut() {
            span.last = span.last_before(now + 1).unwrap_or(now);
        }
    }
}
