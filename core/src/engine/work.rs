//! The part of a job's state that an idle job does not have, and so does not pay for.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use super::backlog::Span;
use super::notices::{Context, NoticeKind};
use super::tasks::Tasks;
use crate::{Error, ErrorCode};

#[derive(Debug)]
pub(super) struct Work {
    /// Occurrences that fell due and have not started, oldest first.
    pub backlog: VecDeque<Span>,
    pub tasks: Tasks,
    /// Paused stretches, open below and closed above, that the cursor has yet to cross.
    pub gaps: VecDeque<(i64, i64)>,
    /// Occurrences announced under an earlier schedule, in order.
    pub announced_before: Vec<i64>,
    pub cursor_stall: Option<Box<Stall>>,
    pub backlog_stall: Option<Box<Stall>>,
    /// Keys that the store holds and the job no longer needs.
    pub obsolete: Vec<String>,
}

impl Work {
    pub const fn new() -> Self {
        Self {
            backlog: VecDeque::new(),
            tasks: Tasks::new(),
            gaps: VecDeque::new(),
            announced_before: Vec::new(),
            cursor_stall: None,
            backlog_stall: None,
            obsolete: Vec::new(),
        }
    }

    pub fn owes_nothing(&self) -> bool {
        self.backlog.is_empty() && self.tasks.is_empty()
    }
}

/// [`Work`] that is allocated on the first write.
#[derive(Debug, Default)]
pub(super) struct LazyWork(Option<Box<Work>>);

impl LazyWork {
    pub fn free_if_empty(&mut self) {
        self.0.take_if(|work| {
            work.owes_nothing()
                && work.gaps.is_empty()
                && work.announced_before.is_empty()
                && work.cursor_stall.is_none()
                && work.obsolete.is_empty()
        });
    }
}

impl Deref for LazyWork {
    type Target = Work;

    fn deref(&self) -> &Work {
        static NONE: Work = Work::new();
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for LazyWork {
    fn deref_mut(&mut self) -> &mut Work {
        self.0.get_or_insert_with(|| Box::new(Work::new()))
    }
}

/// A schedule could not be read. Nothing moves past that point, and it is read again at `until`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stall {
    pub until: i64,
    pub failures: u32,
    pub error: String,
}

impl Stall {
    /// Starts or lengthens a stall. Only its first failure is reported.
    pub fn record(stall: &mut Option<Box<Self>>, error: &Error, job: &str, context: &mut Context) {
        let failures = stall.as_ref().map_or(0, |stall| stall.failures);
        if failures == 0 {
            context.report(NoticeKind::Error, job).because(error);
        }
        // A calendar may be back at any moment; a search that ran out of steps is costly and will again.
        let seconds =
            if error.code() == ErrorCode::SearchLimit { 3600 } else { 60.min(1 << failures.min(6)) };
        let until = super::later(context.now, seconds * 1000);
        *stall =
            Some(Box::new(Self { until, failures: failures.saturating_add(1), error: error.to_string() }));
    }

    pub fn holds(stall: &Option<Box<Self>>, now: i64) -> bool {
        stall.as_ref().is_some_and(|stall| stall.until > now)
    }
}
