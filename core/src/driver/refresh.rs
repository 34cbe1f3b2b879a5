//! Working out a store's wake times again after the zone data or a calendar has changed.
//!
//! The store notes what they were worked out from. A writer with another basis marks the note as mixed, and a
//! worker that finds any note but its own goes through all the jobs, a page in each pass.

use super::protocol::{Basis, Found, Reason};
use crate::time::MINUTE;

/// The note of a store to which nothing has been written.
const EMPTY: &str = "";
const MIXED: &str = "?";
/// Workers whose calendars differ for good must not take turns at it all day.
const REST: i64 = 10 * MINUTE;

#[derive(Clone, Default)]
pub(super) struct Refresh {
    /// The id after which the next page starts, while it is under way.
    pub after: Option<String>,
    /// The steady time at which it last began.
    began: Option<i64>,
}

impl Refresh {
    /// How it stands if this pass is committed, and what the pass must write. `page` is the size of the one that
    /// it asked for, and `steady` is `None` unless it is a worker's.
    pub fn next(
        &self,
        own: &str,
        found: &Found,
        page: Option<usize>,
        steady: Option<i64>,
        writes_jobs: bool,
    ) -> (Self, Option<Basis>) {
        let under_way = format!("~{own}");
        let change =
            |from: Option<&str>, to: &str| Some(Basis { from: from.map(str::to_owned), to: to.to_owned() });
        if let Some(size) = page {
            let after =
                found.chosen(Reason::Page).max().filter(|_| found.chosen(Reason::Page).count() >= size);
            let basis = if after.is_none() { change(Some(&under_way), own) } else { None };
            return (Self { after: after.map(str::to_owned), ..self.clone() }, basis);
        }
        let may_begin = self.after.is_none()
            && steady.is_some_and(|now| self.began.is_none_or(|began| now - began >= REST));
        match found.basis.as_str() {
            note if note == own => (self.clone(), None),
            EMPTY => (self.clone(), change(Some(EMPTY), own).filter(|_| writes_jobs)),
            _ if may_begin => (Self { after: Some(String::new()), began: steady }, change(None, &under_way)),
            note => (
                self.clone(),
                change(None, MIXED).filter(|_| writes_jobs && note != MIXED && note != under_way),
            ),
        }
    }
}
