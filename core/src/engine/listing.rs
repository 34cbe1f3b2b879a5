//! Questions about jobs, which change nothing.

use super::table::Slot;
use super::{Engine, Job, Status};

/// Which jobs to list.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Those whose ids come after this one,
    pub after: String,
    /// and start so.
    pub prefix: String,
    /// The most to give.
    pub limit: usize,
    /// Only those that are not paused, and have needed a worker for this long.
    pub overdue: Option<crate::Duration>,
}

impl Default for Listing {
    fn default() -> Self {
        Self { after: String::new(), prefix: String::new(), limit: usize::MAX, overdue: None }
    }
}

impl Engine {
    /// The status of one job.
    pub fn get(&self, id: &str) -> Option<Status> {
        let unreadable =
            || self.unreadable.get_key_value(id).map(|(id, job)| Status::unreadable(id, &job.error));
        self.find(id).ok().map(|slot| self.status(slot)).or_else(unreadable)
    }

    /// The status of every job, by id.
    pub fn jobs(&self) -> Vec<Status> {
        self.list(&Listing::default(), 0)
    }

    pub(crate) fn list(&self, listing: &Listing, now: i64) -> Vec<Status> {
        let is_named = |id: &str| id > listing.after.as_str() && id.starts_with(&listing.prefix);
        let cutoff = listing.overdue.map(|overdue| now - super::instants::length(overdue, now));
        let is_late =
            |job: &Job| cutoff.is_none_or(|cutoff| job.needed(now).is_some_and(|time| time <= cutoff));
        let slots =
            self.table.select(|job| !job.is_removed() && is_named(&job.definition().id) && is_late(job));
        let mut statuses: Vec<_> =
            slots.into_iter().take(listing.limit).map(|slot| self.status(slot)).collect();
        if !self.unreadable.is_empty() && cutoff.is_none() {
            let unreadable = self.unreadable.iter().filter(|(id, _)| is_named(id));
            statuses.extend(unreadable.map(|(id, job)| Status::unreadable(id, &job.error)));
            statuses.sort_by(|first, second| first.id().cmp(second.id()));
            statuses.truncate(listing.limit);
        }
        statuses
    }

    /// How many runs are due and have not started.
    pub(crate) fn backlog(&self, now: i64) -> u64 {
        self.table.entries().map(|(_, entry)| entry.job.due(now)).fold(0, u64::saturating_add)
    }

    pub(super) fn status(&self, slot: Slot) -> Status {
        let job = self.table.job(slot);
        let is_visitor = self.presence.as_ref().is_some_and(|presence| presence.is_visitor);
        let mut status = Status::of(job);
        status.error = job.lack().filter(|_| !is_visitor).map(ToString::to_string).or(status.error);
        status
    }
}
