//! When a worker deletes a store's old records: in small batches, and mostly in passes that start no run.

use std::collections::BTreeSet;
use std::ops::Bound;

use smol_str::SmolStr;

use super::Retention;
use crate::driver::protocol::{Pruning, Written};
use crate::engine::RunRecord;
use crate::engine::events::Digest;
use crate::engine::instants::later;
use crate::time::MINUTE;

/// The most jobs that one pass trims, and the most records of each.
const JOBS: usize = 50;
const PER_JOB: usize = 100;
/// A trim counts the job's records, so a busy worker trims one job for this many that need it.
const BUSY_SHARE: usize = 16;
/// For the same reason, a larger `count` has only some records lead to a trim.
const EXACT_COUNT: usize = 1000;
/// How many expired records a busy pass deletes beyond twice what it adds.
const BUSY_EXPIRED: usize = 32;
/// Records expire one by one. They are deleted this often at most, or 64 times in `keep` if that is short.
const REST: i64 = 10 * MINUTE;

#[derive(Default)]
pub(super) struct Pruner {
    /// The jobs that have gained records since they were trimmed, and the last that was.
    untrimmed: BTreeSet<SmolStr>,
    turn: SmolStr,
    /// How many have joined them since a pass last had a share.
    credit: usize,
    /// When to delete expired records. It is at once in a new process.
    expiry: Option<i64>,
    /// The store has no record that has ended, unless another process has added one.
    is_empty: bool,
    /// What the transaction under way prunes.
    pub planned: Option<Pruning>,
}

impl Pruner {
    pub fn plan<'a>(
        &mut self,
        retention: Retention,
        ended: impl Iterator<Item = &'a RunRecord>,
        is_busy: bool,
        page: usize,
        now: i64,
    ) -> Option<Pruning> {
        let (odds, mut added) = (retention.count.div_ceil(EXACT_COUNT) as u64, 0);
        for record in ended {
            added += 1;
            if odds == 1 || Digest::of_texts([&record.id]).short().is_multiple_of(odds) {
                self.untrimmed.insert(record.job.clone());
                self.credit += 1;
            }
        }
        self.is_empty &= added == 0;
        let share = if is_busy { self.credit / BUSY_SHARE } else { JOBS };
        self.credit = self.credit.saturating_sub(share.min(JOBS) * BUSY_SHARE);
        let (from, through) = (Bound::Excluded(&self.turn), Bound::Included(&self.turn));
        let in_turn = (self.untrimmed.range::<SmolStr, _>((from, Bound::Unbounded)))
            .chain(self.untrimmed.range::<SmolStr, _>((Bound::Unbounded, through)));
        let jobs: Vec<_> = in_turn.take(share.min(JOBS).min(page)).map(ToString::to_string).collect();

        let most = if is_busy { BUSY_EXPIRED + 2 * added } else { page.max(PER_JOB) };
        let is_due = self.expiry.is_none_or(|time| time <= now);
        let expired = is_due.then(|| (retention.cutoff(now), most));
        let pruning = Pruning { jobs, count: retention.count, per_job: PER_JOB, expired };
        self.planned = Some(pruning).filter(|pruning| !pruning.jobs.is_empty() || is_due);
        self.planned.clone()
    }

    /// The plan has been committed.
    pub fn note(&mut self, retention: Retention, written: &Written, now: i64) {
        let Some(Pruning { jobs, expired, .. }) = self.planned.take() else { return };
        for job in jobs {
            if !written.untrimmed.contains(&job) {
                self.untrimmed.remove(job.as_str());
            }
            self.turn = job.into();
        }
        if let Some((cutoff, _)) = expired {
            let keep = now - retention.cutoff(now);
            let rested = |oldest: i64| later(oldest, keep).max(now + REST.min(keep / 64 + 1));
            let oldest = written.oldest.unwrap_or(now);
            self.expiry = Some(if oldest <= cutoff { now } else { rested(oldest) });
            self.is_empty = written.oldest.is_none();
        }
    }

    pub fn time_to_work(&self, is_sole_writer: bool, now: i64) -> Option<i64> {
        let expiry = self.expiry.filter(|_| !(self.is_empty && is_sole_writer));
        if self.untrimmed.is_empty() { expiry.map(|time| time - now) } else { Some(0) }
    }
}
