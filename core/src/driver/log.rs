//! Which notices reach the user, and for a log, how they are merged so that they cannot flood it.

use std::collections::{BTreeMap, HashSet};

use super::effects::Effect;
use crate::Error;
use crate::engine::{Level, Notice, NoticeKind};
use crate::time::HOUR;

/// In this time a log gets one line of a kind from each of a few jobs, and at its end one for all the rest.
const WINDOW: i64 = HOUR;
const LINES: usize = 10;
/// Past this many, a job's standing trouble may be told again.
const REMEMBERED: usize = 100_000;

struct Window {
    end: i64,
    jobs: Vec<Option<String>>,
    merged: Option<Notice>,
}

#[derive(Default)]
pub(super) struct Log {
    /// The user has no callback, so notices become lines of a log.
    pub merges: bool,
    windows: BTreeMap<NoticeKind, Window>,
    /// The jobs that are known to be unhandled, unreadable or running out of calendar.
    told: HashSet<(NoticeKind, String)>,
}

impl Log {
    pub fn tell(&mut self, notice: Notice, cause: Option<Error>, steady: i64, effects: &mut Vec<Effect>) {
        use NoticeKind::{Failed, Store, Threw, Timeout};
        if self.merges
            && notice.level() > Level::Info
            && !matches!(notice.kind, Threw | Failed | Timeout | Store)
        {
            let fresh = || Window { end: steady + WINDOW, jobs: Vec::new(), merged: None };
            let window = self.windows.entry(notice.kind).or_insert_with(fresh);
            if window.jobs.len() >= LINES || window.jobs.contains(&notice.job) {
                return match &mut window.merged {
                    Some(merged) => merged.absorb(notice),
                    None => window.merged = Some(notice),
                };
            }
            window.jobs.push(notice.job.clone());
        }
        effects.push(Effect::Report(notice, cause));
    }

    /// Whether this is the first word of a job's standing trouble.
    pub fn is_news(&mut self, notice: &Notice) -> bool {
        if self.told.len() >= REMEMBERED {
            self.told.clear();
        }
        notice.job.as_ref().is_none_or(|job| self.told.insert((notice.kind, job.clone())))
    }

    pub fn has_told(&self, kind: NoticeKind, job: &str) -> bool {
        !self.told.is_empty() && self.told.contains(&(kind, job.to_owned()))
    }

    /// The job's trouble is over, so the next is news.
    pub fn forget(&mut self, job: &str) {
        for kind in [NoticeKind::Unhandled, NoticeKind::Error] {
            if self.has_told(kind, job) {
                self.told.remove(&(kind, job.to_owned()));
            }
        }
    }

    /// The steady time at which merged notices are next due.
    pub fn next_flush(&self) -> Option<i64> {
        self.windows.values().filter(|window| window.merged.is_some()).map(|window| window.end).min()
    }

    /// Ends the windows whose time has come. While a kind goes on, it gets one line in each.
    pub fn flush(&mut self, steady: i64, effects: &mut Vec<Effect>) {
        self.windows.retain(|_, window| {
            if window.end > steady {
                return true;
            }
            window.end = steady + WINDOW;
            window.merged.take().map(|merged| effects.push(Effect::Report(merged, None))).is_some()
        });
    }

    pub fn flush_all(&mut self, effects: &mut Vec<Effect>) {
        let merged = self.windows.values_mut().filter_map(|window| window.merged.take());
        effects.extend(merged.map(|merged| Effect::Report(merged, None)));
    }
}
