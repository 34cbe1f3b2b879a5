//! A job's schedule as the engine asks it: in windows where one search is not enough.

use std::sync::Arc;

use chrono::NaiveDate;

use super::schedules::live_document;
use crate::engine::events::field;
use crate::engine::instants::{EARLIEST, LATEST};
use crate::points::Trace;
use crate::schedule::Lapse;
use crate::time::MINUTE;
use crate::time::civil::day_of;
use crate::{Error, ErrorCode, Result, Schedule, Time, Value, Zone};

/// How many windows may run out of steps before a count is given up.
const COUNT_SETBACKS: usize = 200;

#[derive(Clone, Debug)]
pub(in crate::engine) enum Occurrences {
    Known {
        schedule: Schedule,
        names_calendar: bool,
    },
    /// A stored document that names a calendar which this engine lacks, and the error that says so.
    Lacking(Arc<(Value, Error)>),
}

/// An occurrence, and when it would have been had no calendar moved it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) struct Mark {
    pub time: i64,
    pub unmoved: i64,
}

/// What a search ahead found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum Next {
    At(Mark),
    /// Nothing up to and including this time, where the search stopped.
    Beyond(i64),
    Never,
}

impl Mark {
    pub fn at(time: i64) -> Self {
        Self { time, unmoved: time }
    }

    pub fn is_moved(self) -> bool {
        self.time != self.unmoved
    }
}

impl Next {
    pub fn mark(self) -> Option<Mark> {
        if let Self::At(mark) = self { Some(mark) } else { None }
    }
}

/// How far a walk through windows got.
enum Walk {
    Found(i64),
    Through,
    Stopped(i64, Error),
}

/// Has `look` search `length` milliseconds, given how many are done and how many to do next: all at once if
/// the steps allow, and otherwise in windows that grow until they run out. It stops after `setbacks` of those.
fn walk(length: i64, setbacks: usize, mut look: impl FnMut(i64, i64) -> Result<Option<i64>>) -> Result<Walk> {
    let (mut done, mut width, mut failures) = (0, length, 0);
    while done < length {
        width = width.min(length - done);
        match look(done, width) {
            Ok(Some(found)) => return Ok(Walk::Found(found)),
            Ok(None) => (done, width) = (done + width, width * 2),
            Err(error) if error.code() != ErrorCode::SearchLimit || width == 1 => return Err(error),
            Err(error) if done > 0 && failures >= setbacks => return Ok(Walk::Stopped(done, error)),
            Err(_) if done == 0 => width = (width / 4).clamp(1, MINUTE),
            Err(_) => (width, failures) = ((width / 4).max(1), failures + 1),
        }
    }
    Ok(Walk::Through)
}

impl Walk {
    fn found(self) -> Option<i64> {
        if let Self::Found(time) = self { Some(time) } else { None }
    }
}

impl Occurrences {
    pub fn known((schedule, names_calendar): (Schedule, bool)) -> Self {
        Self::Known { schedule, names_calendar }
    }

    pub fn schedule(&self) -> Result<&Schedule> {
        match self {
            Self::Known { schedule, .. } => Ok(schedule),
            Self::Lacking(lacking) => Err(lacking.1.clone()),
        }
    }

    /// Why it cannot be asked at all.
    pub fn lack(&self) -> Option<&Error> {
        if let Self::Lacking(lacking) = self { Some(&lacking.1) } else { None }
    }

    /// Whether a later deployment could change its occurrences without changing its document.
    pub fn names_calendar(&self) -> bool {
        !matches!(self, Self::Known { names_calendar: false, .. })
    }

    pub fn zone(&self) -> Zone {
        match self {
            Self::Known { schedule, .. } => schedule.zone(),
            Self::Lacking(lacking) => {
                let name = field(&lacking.0, "timezone").and_then(|name| name.text().ok());
                name.and_then(|name| Zone::named(name).ok()).unwrap_or(Zone::UTC)
            }
        }
    }

    /// The same interval, counted from this time. One that has ended by then stays as it is.
    pub fn counted_from(&self, start: i64) -> Self {
        let Self::Known { schedule, names_calendar } = self else { return self.clone() };
        let built = Schedule::builder(schedule.clone()).key("start", Time::from_epoch_millis(start)).build();
        built.map_or_else(|_| self.clone(), |schedule| Self::known((schedule, *names_calendar)))
    }

    pub fn to_document(&self) -> Result<Value> {
        match self {
            Self::Known { schedule, .. } => schedule.to_document(),
            Self::Lacking(lacking) => Ok(lacking.0.clone()),
        }
    }

    pub fn to_live_document(&self) -> Value {
        match self {
            Self::Known { schedule, .. } => live_document(schedule),
            Self::Lacking(lacking) => lacking.0.clone(),
        }
    }

    /// Looks ahead from `time` with a few searches' worth of steps.
    pub fn next_after(&self, time: i64) -> Result<Next> {
        Ok(match self.walk_forward(time, LATEST, 0)? {
            Walk::Found(found) => Next::At(self.mark(found)),
            Walk::Through => Next::Never,
            Walk::Stopped(done, _) => Next::Beyond(time + done),
        })
    }

    /// Looks back from `time` with a few searches' worth of steps.
    pub fn last_before(&self, time: i64) -> Result<Option<i64>> {
        self.walk_back(EARLIEST, time - 1, 0).map(Walk::found)
    }

    /// Its occurrence up to and including `time`, if it has just one.
    pub fn only_time_by(&self, time: i64) -> Option<i64> {
        let last = self.last_before(time + 1).ok()??;
        matches!(self.walk_back(EARLIEST, last - 1, 0), Ok(Walk::Through)).then_some(last)
    }

    /// The first occurrence after `after`, up to and including `through`, however many searches that takes.
    pub fn first_in(&self, after: i64, through: i64) -> Result<Option<i64>> {
        self.walk_forward(after, through, usize::MAX).map(Walk::found)
    }

    /// The last occurrence after `after`, up to and including `through`, however many searches that takes.
    pub fn last_in(&self, after: i64, through: i64) -> Result<Option<i64>> {
        self.walk_back(after, through, usize::MAX).map(Walk::found)
    }

    /// How many occurrences come after `after`, up to and including `through`.
    pub fn count_in(&self, after: i64, through: i64) -> Result<u64> {
        let (schedule, mut count) = (self.schedule()?, 0);
        let walked = walk(through - after, COUNT_SETBACKS, |done, width| {
            count += schedule.count_in(after + 1 + done, after + 1 + done + width)?;
            Ok(None)
        })?;
        if let Walk::Stopped(_, error) = walked { Err(error) } else { Ok(count) }
    }

    /// The occurrence that has `place` others before it, among those from `first` to `last`.
    pub fn nth_in(&self, first: i64, last: i64, mut place: u64) -> Result<Option<i64>> {
        let (mut after, mut through) = (first - 1, last);
        while place > 0 && through - after > 1 {
            let middle = after + (through - after) / 2;
            match place.checked_sub(self.count_in(after, middle)?) {
                Some(rest) => (after, place) = (middle, rest),
                None => through = middle,
            }
        }
        Ok(self.first_in(after, through)?.filter(|_| place == 0))
    }

    fn walk_forward(&self, after: i64, through: i64, setbacks: usize) -> Result<Walk> {
        let (schedule, from) = (self.schedule()?, after + 1);
        walk(through - after, setbacks, |done, width| schedule.first_in(from + done, from + done + width))
    }

    fn walk_back(&self, after: i64, through: i64, setbacks: usize) -> Result<Walk> {
        let (schedule, to) = (self.schedule()?, through + 1);
        walk(through - after, setbacks, |done, width| schedule.last_in(to - done - width, to - done))
    }

    /// The date that a calendar moved the occurrence at `time` from.
    pub fn origin(&self, time: i64) -> Result<Option<NaiveDate>> {
        self.schedule()?.origin(Time::from_epoch_millis(time))
    }

    pub fn mark(&self, time: i64) -> Mark {
        let trace = self.schedule().and_then(|schedule| schedule.trace_of(Time::from_epoch_millis(time)));
        // An override is somebody's wish for a run at its time, whether or not the original has run.
        match trace {
            Ok(Trace { origin: Some(_), original: Some(unmoved), .. }) => Mark { time, unmoved },
            _ => Mark::at(time),
        }
    }

    /// The calendar that is about to run out, if one is.
    pub fn lapse(&self, now: i64) -> Option<&Lapse> {
        if let Self::Known { schedule, .. } = self { schedule.lapse(now).ok()? } else { None }
    }

    /// Whether both come from one local date.
    pub fn share_origin(&self, first: Mark, second: Mark) -> bool {
        day_of(self.zone().wall(first.unmoved)) == day_of(self.zone().wall(second.unmoved))
    }
}

impl PartialEq for Occurrences {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known { schedule, .. }, Self::Known { schedule: other, .. }) => schedule == other,
            (Self::Lacking(lacking), Self::Lacking(other)) => lacking.0 == other.0,
            _ => false,
        }
    }
}
