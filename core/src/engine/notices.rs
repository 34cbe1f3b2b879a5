//! Reports of what was dropped or ended, held within a bound until the host drains them.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};

use super::ids::Ticket;
use super::instants::earliest;
use crate::Time;

/// What a [`Notice`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NoticeKind {
    /// Occurrences were skipped because a run was in progress.
    Overlap,
    /// Occurrences gave way to a later one.
    Catchup,
    /// Occurrences were found too late.
    Grace,
    /// An attempt passed its deadline.
    Timeout,
    /// A run gave way to a later one.
    Replaced,
    /// A run failed for the last time.
    Failed,
    /// Occurrences fell in paused time.
    Paused,
    /// The job was removed; the count is of what it had waiting.
    Removed,
    /// The job was added, but nothing will ever start it.
    Never,
    /// The clock is behind a time that the job has already seen.
    Clock,
    /// Events were dropped from incomplete sets.
    Expired,
    /// A filter or a calendar failed.
    Error,
    /// The job is due, and waits for its handler.
    Unhandled,
    /// An edit put occurrences in the past, where they do not run.
    Edited,
    /// The job's schedule has no more occurrences.
    Ended,
    /// A calendar of the job's runs out within 90 days, or has run out.
    CalendarEnding,
    /// A run has waited over a minute for a scheduler's slot.
    Waiting,
    /// A scheduler's handler failed.
    Threw,
    /// A scheduler gave up on a handler that it cannot stop.
    Stuck,
    /// A scheduler's store failed.
    Store,
}

/// How much a [`Notice`] matters to whoever reads the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    /// Nothing was lost.
    Info,
    /// Work was dropped, or is held up.
    Warning,
    /// Something failed.
    Error,
}

impl Level {
    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl NoticeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Overlap,
        Self::Catchup,
        Self::Grace,
        Self::Timeout,
        Self::Replaced,
        Self::Failed,
        Self::Paused,
        Self::Removed,
        Self::Never,
        Self::Clock,
        Self::Expired,
        Self::Error,
        Self::Unhandled,
        Self::Edited,
        Self::Ended,
        Self::CalendarEnding,
        Self::Waiting,
        Self::Threw,
        Self::Stuck,
        Self::Store,
    ];

    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    /// The name, what the count counts, and what became of those.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Overlap => ("overlap", "occurrence", "skipped while a run was in progress"),
            Self::Catchup => ("catchup", "occurrence", "dropped for a later one"),
            Self::Grace => ("grace", "occurrence", "dropped as too late"),
            Self::Timeout => ("timeout", "attempt", "timed out"),
            Self::Replaced => ("replaced", "run", "replaced by a later one"),
            Self::Failed => ("failed", "run", "failed"),
            Self::Paused => ("paused", "occurrence", "dropped while paused"),
            Self::Removed => ("removed", "waiting run", "dropped on removal"),
            Self::Never => ("never", "job", "will never fire"),
            Self::Clock => ("clock", "job", "ahead of the clock; rebase if the clock is right now"),
            Self::Expired => ("expired", "event", "dropped from an incomplete set"),
            Self::Error => ("error", "error", "met"),
            Self::Unhandled => ("unhandled", "job", "waiting for a handler"),
            Self::Edited => ("edited", "occurrence", "put in the past by an edit"),
            Self::Ended => ("ended", "job", "out of occurrences"),
            Self::CalendarEnding => ("calendar_ending", "job", "running out of calendar"),
            Self::Waiting => ("waiting", "job", "kept waiting over a minute for a free slot"),
            Self::Threw => ("threw", "attempt", "threw"),
            Self::Stuck => ("stuck", "attempt", "was cancelled, but its thread may still be running"),
            Self::Store => ("store", "outage", "began"),
        }
    }
}

/// Something that the engine dropped or ended. `Display` gives one line for a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// What happened.
    pub kind: NoticeKind,
    /// The job, unless notices of several jobs were merged.
    pub job: Option<String>,
    /// When the engine found it.
    pub time: i64,
    /// How many occurrences, runs or events it covers, unless counting them passed the search limit.
    pub count: Option<u64>,
    /// The earliest nominal time that it covers.
    pub first: Option<i64>,
    /// The latest nominal time that it covers.
    pub last: Option<i64>,
    /// The attempt, if it is about exactly one.
    pub run: Option<Ticket>,
    /// The text of the error behind it.
    pub error: Option<String>,
}

impl Notice {
    pub(crate) fn new(kind: NoticeKind, job: Option<&str>, time: i64) -> Self {
        let job = job.map(str::to_owned);
        Self { kind, job, time, count: Some(1), first: None, last: None, run: None, error: None }
    }

    /// The level at which hosts log it.
    pub fn level(&self) -> Level {
        match self.kind {
            NoticeKind::Threw | NoticeKind::Failed | NoticeKind::Store | NoticeKind::Error => Level::Error,
            NoticeKind::Removed if self.count == Some(0) => Level::Info,
            NoticeKind::Ended if self.error.is_none() => Level::Info,
            _ => Level::Warning,
        }
    }

    pub(crate) fn about(&mut self, ticket: Ticket, time: i64) -> &mut Self {
        self.run = Some(ticket);
        self.covering(time, time)
    }

    pub(super) fn counting(&mut self, count: Option<u64>) -> &mut Self {
        self.count = count;
        self
    }

    pub(crate) fn covering(&mut self, first: i64, last: i64) -> &mut Self {
        (self.first, self.last) = (Some(first), Some(last));
        self
    }

    pub(crate) fn because(&mut self, error: impl ToString) -> &mut Self {
        self.error = Some(error.to_string());
        self
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        if self.job != other.job {
            self.job = None;
        }
        self.time = self.time.max(other.time);
        self.count = self.count.zip(other.count).map(|(ours, theirs)| ours.saturating_add(theirs));
        self.first = earliest(self.first, other.first);
        self.last = self.last.max(other.last);
        self.run = None;
        self.error = other.error.or(self.error.take());
    }
}

/// Spells out control characters, so that an id or an error cannot forge a line of a log.
struct OneLine<'a, 'b>(&'a mut fmt::Formatter<'b>);

impl Write for OneLine<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|letter| match letter {
            '\u{2028}' | '\u{2029}' => write!(self.0, "{}", letter.escape_default()),
            _ if letter.is_control() => write!(self.0, "{}", letter.escape_default()),
            _ => self.0.write_char(letter),
        })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut f, (_, noun, fate)) = (OneLine(f), self.kind.words());
        let error = self.error.as_deref().and_then(|error| error.lines().next());
        if let (None, Some(1), Some(error)) = (&self.job, self.count, error) {
            return f.write_str(error);
        }
        let job = self.job.as_deref().unwrap_or("several jobs");
        match (&self.run, self.count) {
            (None, Some(0)) if self.kind == NoticeKind::Removed => write!(f, "{job}: removed")?,
            (None, Some(1)) if self.kind == NoticeKind::Error => write!(f, "{job}")?,
            (Some(run), _) => write!(f, "{} (attempt {}) {fate}", run.id(), run.attempt)?,
            (None, Some(1)) if noun == "job" => write!(f, "{job}: {fate}")?,
            (None, Some(1)) => write!(f, "{job}: 1 {noun} {fate}")?,
            (None, Some(count)) => write!(f, "{job}: {count} {noun}s {fate}")?,
            (None, None) => write!(f, "{job}: many {noun}s {fate}")?,
        }
        if let (None, Some(first), Some(last)) = (&self.run, self.first, self.last) {
            write!(f, " ({}", Time::from_epoch_millis(first))?;
            if last != first {
                write!(f, " to {}", Time::from_epoch_millis(last))?;
            }
            write!(f, ")")?;
        }
        match error {
            Some(error) => write!(f, ": {error}"),
            None => Ok(()),
        }
    }
}

/// Undrained notices. Past the limit a new one joins the last of its job and kind, or else a total for its kind.
#[derive(Default)]
pub(super) struct Notices {
    listed: Vec<Notice>,
    /// Filled only once the list is full.
    positions: HashMap<(NoticeKind, Option<String>), usize>,
    totals: BTreeMap<NoticeKind, Notice>,
}

impl Notices {
    pub fn push(&mut self, notice: Notice, limit: usize) {
        if self.listed.len() < limit {
            return self.listed.push(notice);
        }
        if self.positions.is_empty() {
            self.positions = self.listed.iter().map(|old| (old.kind, old.job.clone())).zip(0..).collect();
        }
        match self.positions.get(&(notice.kind, notice.job.clone())) {
            Some(&position) => self.listed[position].absorb(notice),
            None => self.add_to_totals(notice),
        }
    }

    pub fn drain(&mut self, limit: usize) -> Vec<Notice> {
        while self.listed.len() + self.totals.len() > limit
            && let Some(notice) = self.listed.pop()
        {
            self.add_to_totals(notice);
        }
        let Self { mut listed, totals, .. } = std::mem::take(self);
        listed.extend(totals.into_values());
        listed
    }

    fn add_to_totals(&mut self, notice: Notice) {
        match self.totals.get_mut(&notice.kind) {
            Some(total) => total.absorb(notice),
            None => drop(self.totals.insert(notice.kind, notice)),
        }
    }
}
