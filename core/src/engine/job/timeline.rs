//! How far through its occurrences a job has come. Each one is passed once, as owed or as paused.

use std::collections::VecDeque;

use super::backlog::{Backlog, Span};
use super::stall::Setback;
use crate::Result;
use crate::engine::context::Context;
use crate::engine::definition::{Definition, Mark, Next, Occurrences};
use crate::engine::history::SkipReason;
use crate::engine::instants::length;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::{Main, Point, Promise};

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// Every occurrence up to and including this time has been owed or dropped.
    cursor: i64,
    /// When the job was first added.
    pub added: i64,
    /// When the schedule was last set.
    defined: i64,
    /// What lies beyond the cursor. For `after`, it is `Never` until the run before has ended.
    next: Next,
    /// The schedule has yet to be asked, or failed to answer; `next` is only what it said before.
    is_unsure: bool,
    /// The newest occurrence that the cursor has passed.
    latest: Option<Mark>,
    /// Where the next run's interval starts, unless that is for the schedule to say.
    previous: Option<i64>,
    /// Since when it is paused.
    paused: Option<i64>,
    /// Paused stretches, open below and closed above, that the cursor has yet to cross.
    gaps: VecDeque<(i64, i64)>,
    setback: Setback,
}

impl Timeline {
    pub fn new(now: i64) -> Self {
        let (gaps, setback) = Default::default();
        let (latest, previous, paused) = (None, None, None);
        Self {
            cursor: now,
            added: now,
            defined: now,
            next: Next::Never,
            is_unsure: false,
            latest,
            previous,
            paused,
            gaps,
            setback,
        }
    }

    pub fn cursor(&self) -> i64 {
        self.cursor
    }

    /// `None` if the schedule has failed to say.
    pub fn next(&self) -> Option<Next> {
        (!self.is_unsure).then_some(self.next)
    }

    pub fn next_time(&self) -> Option<i64> {
        Some(self.next()?.mark()?.time)
    }

    pub fn latest(&self) -> Option<i64> {
        self.latest.map(|latest| latest.time)
    }

    pub fn previous(&self) -> Option<i64> {
        self.previous
    }

    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    pub fn error(&self) -> Option<&str> {
        self.setback.error()
    }

    /// When the schedule must be asked again before the next occurrence is known.
    pub fn next_search(&self) -> Option<i64> {
        self.setback.until().or(match self.next() {
            None => Some(self.cursor),
            Some(Next::Beyond(time)) => Some(time),
            Some(_) => None,
        })
    }

    /// The latest time that a clock has shown it.
    pub fn horizon(&self) -> i64 {
        self.paused.map_or(self.cursor, |since| since.max(self.cursor))
    }

    /// Moves what is due by `through` into the backlog, and drops what fell in paused time.
    pub fn advance(&mut self, through: i64, job: &Definition, backlog: &mut Backlog, context: &mut Context) {
        if self.setback.holds(context.now) {
            return;
        }
        match self.collect(through, job, backlog, context) {
            Ok(()) => _ = self.setback.clear(),
            Err(error) => self.setback.record(&error, &job.id, context),
        }
    }

    fn collect(
        &mut self,
        through: i64,
        job: &Definition,
        backlog: &mut Backlog,
        context: &mut Context,
    ) -> Result<()> {
        let schedule = job.schedule.as_ref();
        if let Some(schedule) = schedule.filter(|_| self.is_unsure) {
            self.look_again(schedule, backlog)?;
        }
        loop {
            let gap = self.gaps.front().copied();
            let pause = gap.map(|(from, _)| from).or(self.paused);
            while let Some(span) =
                self.take_due(pause.map_or(through, |pause| pause.min(through)), schedule)?
            {
                backlog.owe(span);
            }
            let Some((_, to)) = gap.filter(|&(from, _)| from <= through) else { return Ok(()) };
            while let Some(span) = self.take_due(to, schedule)? {
                span.skip(SkipReason::Paused, job, context);
            }
            self.cursor = self.cursor.max(to);
            self.gaps.pop_front();
        }
    }

    /// Moves the cursor over the occurrences up to `through`. Where the schedule fails beyond them, they
    /// are still returned, and the next call gives the error.
    fn take_due(&mut self, through: i64, schedule: Option<&Occurrences>) -> Result<Option<Span>> {
        while let Some(schedule) = schedule {
            match self.next() {
                Some(Next::Beyond(time)) if time <= through => self.cursor = self.cursor.max(time),
                Some(_) => break,
                None => {}
            }
            (self.next, self.is_unsure) = (Next::Never, true);
            (self.next, self.is_unsure) = (schedule.next_after(self.cursor)?, false);
        }
        let Some(first) = self.next.mark().filter(|first| first.time <= through) else {
            // A calendar that has run out may grow, and then owes the time between.
            if self.next != Next::Never || !schedule.is_some_and(Occurrences::names_calendar) {
                self.cursor = self.cursor.max(through);
            }
            return Ok(None);
        };
        let (mut last, mut next) = (first, Ok(Next::Never));
        if let Some(schedule) = schedule {
            next = schedule.next_after(first.time);
            if let Ok(Next::At(second)) = next
                && second.time <= through
            {
                last = schedule.mark(schedule.last_in(first.time, through)?.unwrap_or(second.time));
                next = schedule.next_after(last.time);
            }
        }
        (self.is_unsure, self.next) = (next.is_err(), next.unwrap_or(Next::Never));
        let previous = if schedule.is_some() { self.previous } else { self.latest() };
        self.cursor = self.cursor.max(last.time);
        self.pass(last);
        Ok(Some(Span::new(first.time, last.time, previous, schedule)))
    }

    fn pass(&mut self, occurrence: Mark) {
        (self.latest, self.previous) = (Some(occurrence), Some(occurrence.time));
    }

    /// Asks what is next of a schedule whose calendars may have changed. A run that they have moved across
    /// the cursor, either way, is still owed once.
    fn look_again(&mut self, schedule: &Occurrences, backlog: &mut Backlog) -> Result<()> {
        let (promised, mut next) = (self.next.mark(), schedule.next_after(self.cursor)?);
        if next.mark().map(|next| next.time) != promised.map(|promised| promised.time) {
            while let Some((next_one, latest)) = next.mark().zip(self.latest)
                && next_one.unmoved <= latest.unmoved
                && schedule.share_origin(next_one, latest)
            {
                next = schedule.next_after(next_one.time)?;
            }
            if let Some(promised) = promised {
                self.owe_moved_back(promised, schedule, backlog);
            }
        }
        (self.next, self.is_unsure) = (next, false);
        Ok(())
    }

    fn owe_moved_back(&mut self, promised: Mark, schedule: &Occurrences, backlog: &mut Backlog) {
        let (mut moved, mut before) = (None::<(Mark, Mark)>, self.cursor + 1);
        // A calendar that fails for the past must not hold up what is ahead.
        while let Some(time) =
            schedule.last_before(before).unwrap_or(None).filter(|&time| Some(time) != self.latest())
        {
            let mark = schedule.mark(time);
            if mark.unmoved < promised.unmoved || !schedule.share_origin(mark, promised) {
                break;
            }
            (moved, before) = (Some((mark, moved.map_or(mark, |(_, last)| last))), time);
        }
        let Some((first, last)) = moved else { return };
        // It may have been moved to before the run that it was to follow.
        let previous = self.previous.filter(|&previous| previous < first.time);
        backlog.insert(Span::new(first.time, last.time, previous, Some(schedule)));
        self.pass(Mark { time: self.latest().map_or(last.time, |latest| latest.max(last.time)), ..last });
    }
}

/// Edits.
impl Timeline {
    /// Takes up a new schedule from now on. `old` is the job as it was, unless it is new.
    pub fn follow(
        &mut self,
        job: &Definition,
        old: Option<&Definition>,
        backlog: &mut Backlog,
        context: &mut Context,
    ) {
        let (Some(schedule), now) = (&job.schedule, context.now) else { return };
        let old_schedule = old.and_then(|old| old.schedule.as_ref());
        // Time that the old schedule failed to read is left for the new one, which is likely its repair.
        if !(self.setback.clear() || old_schedule.is_some_and(|old| old.lack().is_some())) {
            self.cursor = self.cursor.max(now);
        }
        if old_schedule.is_none() {
            self.next = Next::Never;
        }
        self.is_unsure = true;
        if let Err(error) = self.look_again(schedule, backlog) {
            self.setback.record(&error, &job.id, context);
        } else {
            if !context.presence.is_some_and(|presence| presence.is_stateless) && job.phase.is_none() {
                self.owe_if_just_missed(job, schedule, backlog, now);
            }
            if let Some(old) = old_schedule {
                self.report_passed_over(job, schedule, old, context);
            }
        }
        self.defined = self.cursor;
    }

    fn owe_if_just_missed(
        &mut self,
        job: &Definition,
        schedule: &Occurrences,
        backlog: &mut Backlog,
        now: i64,
    ) {
        let only = (self.next == Next::Never).then(|| schedule.only_time_by(self.cursor)).flatten();
        if let Some(time) =
            only.filter(|&time| time >= now - job.late_allowance(now) && Some(time) > self.latest())
        {
            backlog.owe(Span::new(time, time, self.previous, Some(schedule)));
            self.pass(schedule.mark(time));
        }
    }

    /// Reports the new schedule's occurrences since the job's last, which are now in the past.
    fn report_passed_over(
        &mut self,
        job: &Definition,
        new: &Occurrences,
        old: &Occurrences,
        context: &mut Context,
    ) {
        let since = self.latest().map_or(self.defined, |latest| latest.max(self.defined));
        let find = |schedule: &Occurrences, before| schedule.last_before(before).unwrap_or(None);
        let Some(last) = find(new, self.cursor + 1).filter(|&last| last > since) else { return };
        let first = new.first_in(since, last).unwrap_or(None).unwrap_or(last);
        let count = Span::new(first, last, None, Some(new)).count();
        context.report(NoticeKind::Edited, &job.id).counting(count).covering(first, last);
        // The next run's interval must reach back over them.
        self.previous = self.previous.or_else(|| find(old, since + 1)).or_else(|| find(new, first));
    }

    /// Goes on with no schedule.
    pub fn leave_schedule(&mut self, now: i64) {
        self.cursor = self.cursor.max(now);
        self.is_unsure = false;
        self.setback.clear();
        self.gaps.clear();
    }

    /// Has no occurrence ahead, as while an `after` run is under way.
    pub fn suspend(&mut self) {
        self.next = Next::Never;
    }

    /// Has the next `after` run fall due. The time is the run's id, so it must be a new one.
    pub fn delay_until(&mut self, time: i64) {
        self.next = Next::At(Mark::at(self.latest().map_or(time, |latest| time.max(latest + 1))));
    }

    /// Keeps only what stops a job that is added again from repeating an id.
    pub fn clear(&mut self) {
        *self = Self { latest: self.latest, ..Self::new(self.cursor) };
    }

    pub fn pause(&mut self, now: i64) {
        self.paused = Some(now);
    }

    pub fn resume(&mut self, job: &Definition, now: i64) {
        self.close_paused_time(job, now);
        self.paused = None;
        if let (None, Next::At(next)) = (&job.schedule, self.next) {
            self.next = Next::At(Mark::at(next.time.max(now)));
        }
    }

    /// Has the time paused so far dropped and reported, under the schedule that the job had in it.
    pub fn close_paused_time(&mut self, job: &Definition, now: i64) {
        if let Some(since) = self.paused.filter(|&since| since < now) {
            self.gaps.extend(job.schedule.as_ref().map(|_| (since, now)));
            self.paused = Some(now);
        }
    }

    pub fn lift_setback(&mut self, now: i64) {
        self.setback.lift(now);
    }

    /// Brings back to `now` every time that a wrong clock left beyond it.
    pub fn rebase(&mut self, job: &Definition, now: i64) {
        (self.cursor, self.defined) = (self.cursor.min(now), self.defined.min(now));
        self.latest = self.latest.map(|latest| if latest.time > now { Mark::at(now) } else { latest });
        self.previous = self.previous.filter(|&previous| previous <= now);
        self.paused = self.paused.map(|since| since.min(now));
        self.gaps.iter_mut().for_each(|(from, to)| (*from, *to) = (now.min(*from), now.min(*to)));
        self.setback.lift(now);
        match (&job.schedule, job.after(), self.next) {
            (Some(schedule), ..) => {
                let next = schedule.next_after(self.cursor);
                (self.is_unsure, self.next) = (next.is_err(), next.unwrap_or(Next::Never));
            }
            (_, Some(after), Next::At(next)) => {
                self.next = Next::At(Mark::at(next.time.min(now + length(after, now).max(1))));
            }
            _ => {}
        }
    }
}

/// Storage.
impl Timeline {
    pub fn write(&self, main: &mut Main) {
        let point = |mark: Mark| {
            if mark.is_moved() { Point::Moved(mark.time, mark.unmoved) } else { Point::Plain(mark.time) }
        };
        main.next = match self.next {
            Next::At(mark) => Some(Promise::At(point(mark))),
            _ if self.is_unsure => None,
            Next::Beyond(time) => Some(Promise::Beyond(time)),
            Next::Never => Some(Promise::Never),
        };
        (main.cursor, main.defined, main.previous, main.paused) =
            (self.cursor, self.defined, self.previous, self.paused);
        (main.latest, main.gaps) = (self.latest.map(point), self.gaps.iter().copied().collect());
        main.added = Some(self.added).filter(|&added| added != self.defined);
        main.cursor_stall = self.setback.0.clone();
    }

    /// Also says whether what comes next has changed since it was stored, with the zone data or a calendar.
    pub fn read(main: &mut Main, job: &Definition, backlog: &mut Backlog) -> (Self, bool) {
        let mark = |point: Point| Mark { time: point.times().0, unmoved: point.times().1 };
        let promised = match main.next {
            Some(Promise::At(point)) => Next::At(mark(point)),
            Some(Promise::Beyond(time)) => Next::Beyond(time),
            Some(Promise::Never) | None => Next::Never,
        };
        let mut timeline = Self {
            cursor: main.cursor,
            added: main.added.unwrap_or(main.defined),
            defined: main.defined,
            next: promised,
            is_unsure: job.schedule.is_some() && main.next.is_none(),
            latest: main.latest.map(mark),
            previous: main.previous,
            paused: main.paused,
            gaps: std::mem::take(&mut main.gaps).into(),
            setback: Setback(main.cursor_stall.take()),
        };
        let Some(schedule) = job.schedule.as_ref().filter(|schedule| schedule.lack().is_none()) else {
            return (timeline, false);
        };
        // A long search is not repeated, unless a calendar may have changed its answer.
        if schedule.names_calendar() || !matches!(promised, Next::Beyond(_)) {
            timeline.is_unsure = true;
            if timeline.setback.until().is_none() {
                // If it fails, the next tick asks again and reports it.
                _ = timeline.look_again(schedule, backlog);
            }
        }
        let has_moved = timeline.next != promised || timeline.latest != main.latest.map(mark);
        (timeline, has_moved)
    }
}
