//! A store's history table, as the SQL keeps it, and the checks that it agrees with the state and the handlers.

use std::collections::{BTreeMap, BTreeSet};

use kalends::Time;
use kalends::driver::{Journal, RunQuery, RunRow, Written};
use kalends::engine::{Engine, Record};

use super::oracle::{Fate, Oracle};
use crate::support::Json;

#[derive(Default)]
pub struct Ledger {
    rows: BTreeMap<u64, RunRow>,
    newest: u64,
    has_pruned: bool,
}

impl Ledger {
    fn ended(&self) -> impl DoubleEndedIterator<Item = (u64, &RunRow)> {
        self.rows.iter().filter(|(_, row)| row.outcome != "running").map(|(number, row)| (*number, row))
    }

    fn delete(&mut self, numbers: Vec<u64>) {
        self.has_pruned |= !numbers.is_empty();
        numbers.iter().for_each(|number| _ = self.rows.remove(number));
    }

    pub fn write(&mut self, journal: Journal) -> Written {
        let mut written = Written::default();
        self.rows.retain(|_, row| row.outcome != "running" || !journal.withdrawn.contains(&row.id));
        for row in journal.rows {
            let is_start =
                |old: &RunRow| old.outcome == "running" && (&old.id, old.attempt) == (&row.id, row.attempt);
            let started = self.rows.iter().rfind(|(_, old)| row.is_end && is_start(old));
            assert!(started.is_some() || !row.is_end, "{} ended with no start", row.id);
            self.newest += u64::from(started.is_none());
            let number = started.map_or(self.newest, |(number, _)| *number);
            written.numbers.insert(RunRow::label(row.outcome, row.attempt, &row.id), number);
            let time = self.rows.values().next_back().map_or(row.time, |newest| newest.time.max(row.time));
            self.rows.insert(number, RunRow { time, ..row });
        }
        let Some(pruning) = journal.pruning else { return written };
        for job in pruning.jobs {
            let own: Vec<_> =
                self.ended().filter(|(_, row)| row.job == job).map(|(number, _)| number).collect();
            let surplus = own.len().saturating_sub(pruning.count).min(pruning.per_job);
            self.delete(own[..surplus].to_vec());
            written.untrimmed.extend((surplus == pruning.per_job).then_some(job));
        }
        if let Some((cutoff, most)) = pruning.expired {
            self.delete(
                self.ended().take(most).filter(|(_, row)| row.time <= cutoff).map(|it| it.0).collect(),
            );
            written.oldest = self.ended().next().map(|(_, row)| row.time);
        }
        written
    }

    pub fn recall(&self, query: &RunQuery) -> Vec<(u64, i64, String)> {
        let fits = |row: &RunRow| {
            query.job.as_ref().is_none_or(|job| *job == row.job)
                && query.id.as_ref().is_none_or(|id| *id == row.id)
                && query.outcomes().any(|outcome| outcome.as_str() == row.outcome)
        };
        let rows = self.rows.range(..query.before).rev().filter(|(_, row)| fits(row));
        rows.take(query.limit).map(|(number, row)| (*number, row.time, row.value.clone())).collect()
    }

    /// The running records are the attempts that the state has in progress, and each job's last end is here too.
    pub fn check_against_state(&self, records: Vec<Record>) {
        let mut state = Engine::default();
        state.load(records).unwrap();
        let (jobs, running) = (state.jobs(), self.rows.values().filter(|row| row.outcome == "running"));
        let mut recorded: Vec<_> = running.map(|row| (row.id.clone(), row.attempt)).collect();
        let runs = jobs.iter().flat_map(|job| &job.running);
        let mut stored: Vec<_> = runs.map(|run| (run.ticket.id(), run.ticket.attempt())).collect();
        recorded.sort();
        stored.sort();
        assert_eq!(recorded, stored, "the history and the state differ on what is running");
        for last in jobs.iter().filter_map(|job| job.last.as_ref()).filter(|_| !self.has_pruned) {
            let own = (last.ticket.id(), last.ticket.attempt(), last.outcome.as_str());
            let is_there = self.rows.values().any(|row| (row.id.clone(), row.attempt, row.outcome) == own);
            assert!(is_there, "the history lacks {own:?}");
        }
    }

    pub fn check_retention(&self, count: usize, cutoff: i64) {
        for job in self.rows.values().map(|row| &row.job).collect::<BTreeSet<_>>() {
            assert!(self.ended().filter(|(_, row)| row.job == *job).count() <= count, "{job} keeps too many");
        }
        assert!(self.ended().next().is_none_or(|(_, row)| row.time > cutoff), "an expired record is left");
    }

    /// Each attempt has one record, which says how it ended, and each occurrence ran or has a skipped record. Unlike
    /// a notice, a record cannot be lost with a doubtful commit.
    pub fn check_against_handlers(&self, oracle: &Oracle) {
        if self.has_pruned {
            return;
        }
        let value = |row: &RunRow| serde_json::from_str::<Json>(&row.value).unwrap()["data"].take();
        let (mut attempts, mut skipped) = (BTreeMap::new(), Vec::new());
        for (row, value) in self.rows.values().map(|row| (row, value(row))) {
            if value["start"].is_i64() {
                let again = attempts.insert((row.id.clone(), row.attempt), row.outcome);
                assert_eq!(again, None, "an attempt of {} has two records", row.id);
            } else if let Some((first, last)) = value["time"].as_i64().zip(value["skipped"]["last"].as_i64())
            {
                skipped.push((&row.job, first..=last));
            }
        }
        for attempt in &oracle.attempts {
            let (id, outcome) = (
                attempt.run.ticket.id(),
                attempts.get(&(attempt.run.ticket.id(), attempt.run.ticket.attempt())),
            );
            let allowed: &[&str] = match attempt.fate {
                _ if attempt.may_be_lost => {
                    &["succeeded", "failed", "timeout", "replaced", "cancelled", "interrupted"]
                }
                Fate::Succeeded => &["succeeded", "replaced"],
                Fate::Failed => &["failed", "timeout", "replaced"],
                Fate::Crashed => &["interrupted", "failed", "replaced"],
                _ => &["interrupted", "replaced"],
            };
            assert!(
                outcome.is_some_and(|it| allowed.contains(it)),
                "{id} {:?}, not {outcome:?}",
                attempt.fate
            );
        }
        for (job, time) in oracle.occurrences() {
            let id = format!("{job}@{}", Time::from_epoch_millis(time));
            let skips = skipped.iter().filter(|(own, span)| *own == job && span.contains(&time)).count();
            let runs = usize::from(attempts.contains_key(&(id.clone(), 1)));
            assert_eq!(skips + runs, 1, "{id} is not in the history once");
        }
    }
}
