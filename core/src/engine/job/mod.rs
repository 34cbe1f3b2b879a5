//! One job. Its parts keep their own invariants, and only this module's children join them:
//!
//! | Part | Knows |
//! |---|---|
//! | `timeline` | How far through its occurrences it has come |
//! | `backlog` | What is owed and has not started |
//! | `runs` | The state of each run that has an identity |
//! | `sets`, `recent` | Events that wait for others, and those seen lately |
//! | `announced` | What `materialize` has given |
//! | `shelf` | Which of the records of `runs`, `sets` and `recent` are loaded or changed |
//!
//! Over them, `editing` changes what the job is, `passing` applies time and policies, `starting` says what runs
//! next, `asking` takes requests, `dropping` cancels them, and `storing` converts.

mod announced;
mod asking;
mod backlog;
mod dropping;
mod editing;
mod passing;
mod recent;
mod runs;
mod sets;
mod shelf;
mod stall;
mod starting;
mod storing;
mod timeline;

use std::sync::Arc;

use smol_str::SmolStr;

use announced::Announced;
pub(super) use asking::Asked;
use backlog::{Backlog, Span};
pub(crate) use runs::Ending;
use runs::Runs;
use sets::Sets;
use shelf::Shelf;
pub(crate) use shelf::{Doubts, Gap};
pub(super) use starting::{Lane, Wake};
use timeline::Timeline;

use super::definition::{Definition, Next, Occurrences};
use super::instants::later;
use super::run::Run;
use super::stored::{Ended, Kind, Task};
use crate::Error;
use crate::time::DAY;

/// How long the record of a removed or exhausted job is kept.
const RETENTION: i64 = 7 * DAY;

#[derive(Debug)]
pub(super) struct Job {
    definition: Arc<Definition>,
    timeline: Timeline,
    backlog: Backlog,
    backfills: Backlog,
    runs: Runs,
    sets: Sets,
    announced: Announced,
    shelf: Shelf,
    life: Life,
    group: Option<SmolStr>,
    /// The latest stretch in which a backfill of its own kept its occurrences waiting.
    excused: Option<(i64, i64)>,
}

/// How near a job is to leaving the store.
#[derive(Clone, Debug, Default)]
struct Life {
    is_removed: bool,
    /// The end of its schedule has been reported.
    has_ended: bool,
    /// Since when it has nothing to do, and no way to come by more.
    retired: Option<i64>,
    /// Until when adding it again would repeat its one run, were its record gone.
    kept: Option<i64>,
}

impl Job {
    /// A job with no history, whose requests are numbered on from `requested`. It counts as removed until it is
    /// defined.
    pub fn blank(definition: Arc<Definition>, requested: u64, now: i64) -> Self {
        let (backlog, backfills, sets, announced, shelf, group, excused) = Default::default();
        let (timeline, runs) = (Timeline::new(now), Runs::after(requested));
        let life = Life { is_removed: true, ..Life::default() };
        Self { definition, timeline, backlog, backfills, runs, sets, announced, shelf, life, group, excused }
    }

    pub fn definition(&self) -> &Arc<Definition> {
        &self.definition
    }

    /// When it was first added, or added again after a removal.
    pub fn added(&self) -> i64 {
        self.timeline.added
    }

    pub fn group(&self) -> Option<&SmolStr> {
        self.group.as_ref()
    }

    pub fn is_removed(&self) -> bool {
        self.life.is_removed
    }

    pub fn is_paused(&self) -> bool {
        self.timeline.is_paused()
    }

    pub fn is_running(&self) -> bool {
        self.shelf.count(Kind::Running) > 0
    }

    pub fn has_started_runs(&self) -> bool {
        self.is_running() || self.shelf.count(Kind::Resting) > 0
    }

    pub fn running(&self) -> impl Iterator<Item = &Task> {
        runs::tasks(&self.shelf, Kind::Running)
    }

    pub fn run_of(&self, task: &Task) -> Run {
        Run::new(&self.definition, task, runs::inputs(&self.shelf, task))
    }

    /// The number of its newest request.
    pub fn requested(&self) -> u64 {
        self.runs.requested()
    }

    /// How many requests, retries and redeliveries wait.
    pub fn waiting(&self) -> u64 {
        let backfills = self.backfills.spans().iter().map(Span::requests);
        backfills.fold(
            (self.shelf.count(Kind::Request) + self.shelf.count(Kind::Resting)) as u64,
            u64::saturating_add,
        )
    }

    /// How many runs are due and have not started. Retries are left out, as most wait by design.
    pub fn due(&self, now: i64) -> u64 {
        if self.is_paused() {
            return 0;
        }
        let since = |first: i64| self.definition.schedule.as_ref()?.count_in(first - 1, now).ok();
        let unseen = self.timeline.next_time().filter(|&time| time <= now).map(since);
        let owed = self.backlog.spans().iter().map(Span::count).chain(unseen).map(|count| count.unwrap_or(1));
        owed.fold(self.waiting().saturating_sub(self.shelf.count(Kind::Retry) as u64), u64::saturating_add)
    }

    pub fn last(&self) -> Option<&Ended> {
        self.runs.last()
    }

    /// The oldest owed or next coming scheduled run.
    pub fn next(&self) -> Option<i64> {
        self.backlog
            .front()
            .map(|span| span.first)
            .or(self.timeline.next_time())
            .filter(|_| !self.is_paused())
    }

    /// Why this engine cannot run it: it lacks a calendar that the job names.
    pub fn lack(&self) -> Option<&Error> {
        let own = self.definition.schedule.as_ref().and_then(Occurrences::lack);
        own.or_else(|| self.backlog.lack()).or_else(|| self.backfills.lack())
    }

    /// How its schedule has failed, if that has yet to pass.
    pub fn error(&self) -> Option<&str> {
        self.timeline.error().or(self.backlog.setback.error()).or(self.backfills.setback.error())
    }

    /// The latest time that a clock has shown it.
    pub fn horizon(&self) -> i64 {
        let opened = self.definition.on.as_ref().and_then(|trigger| self.sets.horizon(trigger));
        opened
            .max(self.runs.horizon())
            .map_or(self.timeline.horizon(), |time| time.max(self.timeline.horizon()))
    }

    /// As `horizon`, but with what has been announced: the time from which a rebase changes nothing.
    pub fn reach(&self) -> i64 {
        self.announced.horizon().map_or(self.horizon(), |announced| announced.max(self.horizon()))
    }

    fn is_exhausted(&self) -> bool {
        self.definition.schedule.is_some() && self.timeline.next() == Some(Next::Never)
    }

    /// Whether its occurrences have run out, and would come back if a calendar grew.
    pub fn awaits_calendar(&self) -> bool {
        self.is_exhausted() && self.definition.schedule.as_ref().is_some_and(Occurrences::names_calendar)
    }

    /// When its records may go.
    pub fn expiry(&self) -> Option<i64> {
        let expiry = later(self.life.retired?.max(self.timeline.cursor()), RETENTION);
        Some(self.life.kept.map_or(expiry, |kept| kept.max(expiry)))
    }
}
