//! The history of a scheduler whose store has no table for it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use smol_str::SmolStr;

use super::Retention;
use crate::driver::protocol::{RunQuery, STEP_BACK};
use crate::engine::{RunOutcome, RunRecord};

#[derive(Default)]
pub(super) struct Memory {
    /// Each with its [`RunRow::time`](crate::driver::RunRow::time).
    records: BTreeMap<u64, (i64, RunRecord)>,
    /// Each record is here with its job, and with none.
    index: BTreeSet<(Option<SmolStr>, RunOutcome, u64)>,
    running: HashMap<String, u64>,
    newest: u64,
}

impl Memory {
    pub fn number(&mut self, record: &mut RunRecord) {
        self.newest += 1;
        record.number = self.newest;
    }

    /// The end of an attempt takes the place of its start.
    pub fn put(&mut self, record: &mut RunRecord) {
        let own = record.began().max(record.end.unwrap_or(i64::MIN));
        let started = record.start.and_then(|_| self.running.remove(&record.id));
        let before = match started.and_then(|number| self.remove(number)) {
            Some((time, started)) => {
                record.number = started.number;
                Some(time)
            }
            None => {
                self.number(record);
                self.records.last_key_value().map(|(_, (time, _))| *time)
            }
        };
        let time = before.filter(|before| (own..own + STEP_BACK).contains(before)).unwrap_or(own);
        if record.outcome == RunOutcome::Running {
            self.running.insert(record.id.clone(), record.number);
        }
        self.index.extend([None, Some(record.job.clone())].map(|job| (job, record.outcome, record.number)));
        self.records.insert(record.number, (time, record.clone()));
    }

    pub fn withdraw(&mut self, id: &str) {
        self.running.remove(id).and_then(|number| self.remove(number));
    }

    fn remove(&mut self, number: u64) -> Option<(i64, RunRecord)> {
        let (time, record) = self.records.remove(&number)?;
        for job in [None, Some(record.job.clone())] {
            self.index.remove(&(job, record.outcome, number));
        }
        Some((time, record))
    }

    pub fn prune(&mut self, retention: Retention, now: i64) {
        let cutoff = retention.cutoff(now);
        while let Some((&number, &(time, _))) =
            self.records.iter().find(|(_, (_, record))| record.outcome != RunOutcome::Running)
            && (time <= cutoff || self.records.len() - self.running.len() > retention.count)
        {
            self.remove(number);
        }
    }

    pub fn find(&self, query: &RunQuery) -> Vec<(i64, RunRecord)> {
        let job = query.job.as_deref().map(SmolStr::from);
        let is_wanted = |number: &u64| query.id.as_ref().is_none_or(|id| self.records[number].1.id == *id);
        let newest = |outcome| {
            let range = self.index.range((job.clone(), outcome, 0)..(job.clone(), outcome, query.before));
            range.rev().map(|(.., number)| *number).filter(is_wanted).take(query.limit)
        };
        let numbers: BTreeSet<_> = query.outcomes().flat_map(newest).collect();
        numbers.iter().rev().take(query.limit).map(|number| self.records[number].clone()).collect()
    }
}
