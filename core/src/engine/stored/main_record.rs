//! The record that every job has. Times are epoch milliseconds, and empty fields are left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use smol_str::SmolStr;

use super::{HIGHEST_NUMBER, Item, Key, Kind, check_times, corrupt, is_default};
use crate::engine::ids::{Outcome, RunKey};
use crate::{Result, Value};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Main {
    /// First, so that it can be saved from a record that was cut short.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requested: u64,
    pub document: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<SmolStr>,

    pub cursor: i64,
    /// When its schedule was last set.
    pub defined: i64,
    /// When it was first added, if that is not `defined`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<i64>,
    /// What came next when it was stored. It is absent if the schedule failed to say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<Promise>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latest: Option<Point>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor_stall: Option<Box<Stall>>,

    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backlog: Vec<Stretch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backlog_stall: Option<Box<Stall>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backfills: Vec<Stretch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backfill_stall: Option<Box<Stall>>,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excused: Option<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last: Option<Box<Ended>>,

    #[serde(default, skip_serializing_if = "is_default")]
    pub sets: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opened: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<(Vec<String>, u32)>,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub announced: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub announced_before: Vec<i64>,

    #[serde(default, skip_serializing_if = "is_default")]
    pub removed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ended: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retired: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<i64>,

    /// A few small records that are kept in this one, so that a plain run writes one row.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub near: BTreeMap<Key, Item>,
    /// How many records of each kind stand apart, so that a missing one is noticed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub far: BTreeMap<Kind, u32>,
}

/// An occurrence. One that a calendar moved comes with the time that it was moved from.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub(in crate::engine) enum Point {
    Plain(i64),
    Moved(i64, i64),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::engine) enum Promise {
    At(Point),
    Beyond(i64),
    Never,
}

/// Occurrences that are owed, from `first` to `last`.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Stretch {
    pub first: i64,
    pub last: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<i64>,
    /// It is one `after` run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: bool,
    /// Absent if it is the job's present one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Value>,
    /// The half-open range of request numbers that a backfill has left.
    #[serde(default, skip_serializing_if = "is_default")]
    pub numbers: (u64, u64),
}

/// A schedule could not be read. Nothing moves past that point, and it is read again at `until`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Stall {
    pub until: i64,
    pub failures: u32,
    pub error: String,
}

/// The attempt that ended last.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Ended {
    pub key: RunKey,
    pub time: i64,
    pub attempt: u32,
    pub outcome: Outcome,
    pub end: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Box<str>>,
}

impl Point {
    pub fn times(self) -> (i64, i64) {
        match self {
            Self::Plain(time) => (time, time),
            Self::Moved(time, from) => (time, from),
        }
    }
}

impl Main {
    /// Refuses what no engine could have stored.
    pub fn check(&self) -> Result<()> {
        let pair = |(first, second): (i64, i64)| [Some(first), Some(second)];
        let next = self.next.and_then(|next| match next {
            Promise::At(point) => Some(point.times()),
            Promise::Beyond(time) => Some((time, time)),
            Promise::Never => None,
        });
        let pairs = [Some((self.cursor, self.defined)), next, self.latest.map(Point::times), self.excused];
        check_times(pairs.into_iter().flatten().chain(self.gaps.iter().copied()).flat_map(pair))?;
        check_times([self.previous, self.paused, self.queued, self.opened])?;
        check_times([self.added, self.announced, self.retired, self.kept])?;
        let stalls = [&self.cursor_stall, &self.backlog_stall, &self.backfill_stall];
        check_times(stalls.map(|stall| stall.as_ref().map(|stall| stall.until)))?;
        if let Some(last) = &self.last {
            let own = if let RunKey::At(time) = last.key { Some(time) } else { None };
            check_times([own, Some(last.time), Some(last.end)])?;
        }
        for stretch in self.backlog.iter().chain(&self.backfills) {
            check_times([Some(stretch.first), Some(stretch.last), stretch.previous])?;
            if stretch.first > stretch.last || stretch.numbers.1 > self.requested.saturating_add(1) {
                return Err(corrupt("what is owed is out of order"));
            }
        }
        if self.requested.max(self.sets) >= HIGHEST_NUMBER {
            return Err(corrupt("a count is out of range"));
        }
        if self.backlog.iter().all(|stretch| stretch.last <= self.cursor) {
            Ok(())
        } else {
            Err(corrupt("the backlog is ahead of the cursor"))
        }
    }
}
