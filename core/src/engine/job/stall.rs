//! Waiting out a schedule that cannot be read.

use crate::engine::context::Context;
use crate::engine::instants::later;
use crate::engine::notices::NoticeKind;
use crate::engine::stored::Stall;
use crate::{Error, ErrorCode};

/// A failure, if there is one, and when to ask again.
#[derive(Clone, Debug, Default)]
pub(super) struct Setback(pub Option<Box<Stall>>);

impl Setback {
    /// Starts or lengthens it. Only its first failure is reported.
    pub fn record(&mut self, error: &Error, job: &str, context: &mut Context) {
        let failures = self.0.as_ref().map_or(0, |stall| stall.failures);
        if failures == 0 {
            context.report(NoticeKind::Error, job).because(error);
        }
        // A calendar may be back at any moment; a search that could not get through a millisecond will not.
        let seconds =
            if error.code() == ErrorCode::SearchLimit { 3600 } else { 60.min(1 << failures.min(6)) };
        let until = later(context.now, seconds * 1000);
        self.0 =
            Some(Box::new(Stall { until, failures: failures.saturating_add(1), error: error.to_string() }));
    }

    pub fn until(&self) -> Option<i64> {
        self.0.as_ref().map(|stall| stall.until)
    }

    pub fn holds(&self, now: i64) -> bool {
        self.until() > Some(now)
    }

    pub fn error(&self) -> Option<&str> {
        self.0.as_ref().map(|stall| &*stall.error)
    }

    /// Has the schedule asked again without waiting.
    pub fn lift(&mut self, now: i64) {
        self.0.iter_mut().for_each(|stall| stall.until = stall.until.min(now));
    }

    /// Whether there was one.
    pub fn clear(&mut self) -> bool {
        self.0.take().is_some()
    }
}
