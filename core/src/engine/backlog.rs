//! Moves a job's cursor, and applies `grace`, `catchup` and `overlap` to what falls due.

use super::definition::{Catchup, Overlap};
use super::job::{Job, Next};
use super::notices::{Context, NoticeKind};
use super::run::RunKey;
use super::work::Stall;
use crate::{Result, Schedule, Time};

/// Every occurrence from `first` to `last`, which are both occurrences.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub first: i64,
    pub last: i64,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    /// The schedule that the job had then, so that an edit keeps what was owed.
    Schedule(Schedule),
    /// A single `after` run.
    After { previous: Option<i64> },
}

pub(super) fn next_after(schedule: &Schedule, time: i64) -> Result<Option<i64>> {
    schedule.next_epoch(Time::from_epoch_millis(time))
}

pub(super) fn last_before(schedule: &Schedule, time: i64) -> Result<Option<i64>> {
    schedule.prev_epoch(Time::from_epoch_millis(time))
}

impl Span {
    pub fn schedule(&self) -> Option<&Schedule> {
        match &self.source {
            Source::Schedule(schedule) => Some(schedule),
            Source::After { .. } => None,
        }
    }

    /// The span's first occurrence after `time`, which is not before `first`.
    pub fn next_after(&self, time: i64) -> Result<Option<i64>> {
        let Some(schedule) = self.schedule().filter(|_| time < self.last) else { return Ok(None) };
        // New zone or calendar data may have moved the occurrences since the span was stored.
        Ok(next_after(schedule, time)?.filter(|&next| next <= self.last))
    }

    /// The span's last occurrence before `time`, which is after `first`.
    pub fn last_before(&self, time: i64) -> Result<i64> {
        let Some(schedule) = self.schedule().filter(|_| time <= self.last) else { return Ok(self.last) };
        Ok(last_before(schedule, time)?.map_or(self.first, |last| last.max(self.first)))
    }

    pub fn count(&self) -> Option<u64> {
        let Some(schedule) = self.schedule().filter(|_| self.first < self.last) else { return Some(1) };
        let inner = schedule.count(Time::from_epoch_millis(self.first), Time::from_epoch_millis(self.last));
        inner.ok().map(|count| count + 1)
    }

    fn report(&self, kind: NoticeKind, job: &str, context: &mut Context) {
        context.report(kind, job).counting(self.count()).covering(self.first, self.last);
    }
}

/// How occurrences that fall due beside a run in progress are judged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Judge {
    /// By the job's `overlap`.
    Overlap,
    /// The same, but no run is replaced: it is ending anyway, or nothing could take its place.
    WithoutReplacing,
    /// Not at all: the run's process was gone, so they are a backlog.
    Backlog,
}

impl Job {
    /// Takes in the occurrences up to and including `through`.
    pub fn advance(&mut self, through: i64, judge: Judge, context: &mut Context) {
        let judged = self.cursor;
        if !Stall::holds(&self.work.cursor_stall, context.now) {
            match self.collect(through, context) {
                Err(error) => {
                    Stall::record(&mut self.work.cursor_stall, &error, &self.definition.id, context)
                }
                Ok(()) if self.work.cursor_stall.is_some() => self.work.cursor_stall = None,
                Ok(()) => {}
            }
        }
        if self.work.backlog.is_empty() || Stall::holds(&self.work.backlog_stall, context.now) {
            return;
        }
        if let Err(error) = self.apply_policies(judged, judge, context) {
            Stall::record(&mut self.work.backlog_stall, &error, &self.definition.id, context);
        } else if self.work.backlog.is_empty() {
            self.work.backlog_stall = None;
        }
    }

    /// Moves what is due into the backlog, and drops what fell in paused time.
    fn collect(&mut self, through: i64, context: &mut Context) -> Result<()> {
        loop {
            let gap = self.work.gaps.front().copied();
            let pause = gap.map(|(from, _)| from).or(self.paused);
            while let Some(span) = self.take_due(pause.map_or(through, |pause| pause.min(through)))? {
                self.owe(span);
            }
            let Some((_, to)) = gap.filter(|&(from, _)| from <= through) else { return Ok(()) };
            while let Some(span) = self.take_due(to)? {
                span.report(NoticeKind::Paused, &self.definition.id, context);
            }
            self.work.gaps.pop_front();
        }
    }

    /// Moves the cursor over the occurrences up to `through`. Where the schedule fails beyond them, they
    /// are still returned, and the next call gives the error.
    fn take_due(&mut self, through: i64) -> Result<Option<Span>> {
        let schedule = self.definition.schedule.as_ref();
        if self.next == Next::Unknown {
            self.next = schedule.map_or(Ok(None), |schedule| next_after(schedule, self.cursor))?.into();
        }
        let first = match self.next {
            Next::At(first) if first <= through => first,
            _ => {
                self.cursor = self.cursor.max(through);
                return Ok(None);
            }
        };
        let mut last = first;
        let source = if let Some(schedule) = schedule {
            let mut next = Next::after(schedule, first);
            if matches!(next, Next::At(second) if second <= through) {
                last = last_before(schedule, through + 1)?.unwrap_or(first);
                next = Next::after(schedule, last);
            }
            self.next = next;
            Source::Schedule(schedule.clone())
        } else {
            self.next = Next::Never;
            Source::After { previous: self.latest }
        };
        self.cursor = self.cursor.max(last);
        self.latest = Some(last);
        Ok(Some(Span { first, last, source }))
    }

    fn owe(&mut self, span: Span) {
        if let Some(back) = self.work.backlog.back_mut()
            && back.source == span.source
            && back
                .schedule()
                .is_some_and(|schedule| Next::after(schedule, back.last) == Next::At(span.first))
        {
            back.last = span.last;
        } else {
            self.work.backlog.push_back(span);
        }
    }

    /// Occurrences after `judged` are the ones that have just fallen due.
    fn apply_policies(&mut self, judged: i64, judge: Judge, context: &mut Context) -> Result<()> {
        let policies = self.definition.policies();
        let (grace, catchup, overlap) = (policies.grace, policies.catchup, policies.overlap);
        if let Some(grace) = grace {
            let cutoff = self.grace_cutoff(context.now - super::length(grace, context.now))?;
            self.drop_before(cutoff, NoticeKind::Grace, context)?;
        }
        let Some(newest) = self.work.backlog.back().map(|span| span.last) else { return Ok(()) };
        let earlier_waits = self.work.backlog.front().is_some_and(|span| span.first <= judged);
        if catchup == Catchup::Latest {
            self.drop_before(newest, NoticeKind::Catchup, context)?;
        }
        if newest <= judged || judge == Judge::Backlog || !self.is_busy() {
            return Ok(());
        }
        match overlap {
            // An `after` run waits its turn: there is never a second behind it.
            Overlap::Skip if !earlier_waits && self.definition.schedule.is_some() => {
                self.drop_before(i64::MAX, NoticeKind::Overlap, context)?;
            }
            Overlap::Replace if judge == Judge::Overlap && self.paused.is_none() => self.replace(context),
            _ => {}
        }
        Ok(())
    }

    /// A retry keeps the job busy while it waits. A run that only waits for a host, to deliver it again or
    /// to supply its handler, does not.
    fn is_busy(&self) -> bool {
        let tasks = &self.work.tasks;
        tasks.is_running() || !self.held && tasks.resting().any(|task| task.start > task.time)
    }

    /// Lateness counts from the jittered start. Jitter stops short of the following occurrence, so it can
    /// save only the last one before `cutoff`.
    fn grace_cutoff(&self, cutoff: i64) -> Result<i64> {
        let late = self.work.backlog.iter().take_while(|span| span.first < cutoff).last();
        let Some(span) = late.filter(|_| self.definition.policies().jitter.is_some()) else {
            return Ok(cutoff);
        };
        let time = span.last_before(cutoff)?;
        Ok(if self.jittered(time, span.schedule()) >= cutoff { time } else { cutoff })
    }

    fn drop_before(&mut self, cutoff: i64, kind: NoticeKind, context: &mut Context) -> Result<()> {
        while let Some(span) = self.work.backlog.front().filter(|span| span.first < cutoff) {
            let dropped = Span { last: span.last_before(cutoff)?, ..span.clone() };
            self.drop_through(dropped.last)?;
            dropped.report(kind, &self.definition.id, context);
            if dropped.schedule().is_none() {
                self.restart_delay(context.now);
            }
        }
        Ok(())
    }

    /// Takes the occurrences up to and including `time` off the backlog's first span.
    pub fn drop_through(&mut self, time: i64) -> Result<()> {
        let backlog = &mut self.work.backlog;
        let Some(span) = backlog.front_mut() else { return Ok(()) };
        match span.next_after(time)? {
            Some(first) => span.first = first,
            None => drop(backlog.pop_front()),
        }
        Ok(())
    }

    /// When the occurrence at `time` may start.
    pub fn jittered(&self, time: i64, schedule: Option<&Schedule>) -> i64 {
        let Some(jitter) = self.definition.policies().jitter else { return time };
        let mut room = super::length(jitter, time);
        if let Some(Next::At(next)) = schedule.map(|schedule| Next::after(schedule, time)) {
            room = room.min(next - time);
        }
        let delay = RunKey::At(time).stable_hash(&self.definition.id) % room.max(1).unsigned_abs();
        time + delay.cast_signed()
    }
}
