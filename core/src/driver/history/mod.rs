//! The history of runs: what a pass adds to it, where that is kept, and who is told.

mod memory;
mod pruning;
mod recall;

use memory::Memory;
use pruning::Pruner;
pub use recall::Filter;
pub(super) use recall::Recall;

use super::effects::Effect;
use super::protocol::{Journal, RunRow, Written};
use crate::document::Fields;
use crate::engine::instants::length;
use crate::engine::{RunOutcome, RunRecord};
use crate::{Duration, Result, Value};

/// How much history is kept.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// For how long after a record's end.
    pub keep: Duration,
    /// How many records that have ended: of each job in a store, and in all in memory.
    pub count: usize,
}

impl Default for Retention {
    fn default() -> Self {
        Self { keep: Duration::from_days(30), count: 1000 }
    }
}

impl Retention {
    /// Reads the option `history`. `None` is no history.
    ///
    /// # Errors
    /// Whatever is wrong with it.
    pub fn read(option: &Value, is_on_by_default: bool) -> Result<Option<Self>> {
        let default = Self::default();
        let read = || match option {
            Value::Null => Ok(is_on_by_default.then_some(default)),
            Value::Bool(is_on) => Ok(is_on.then_some(default)),
            Value::Map(_) => {
                let fields = Fields::new(option, &["keep", "count"])?;
                let count = fields.read("count", |count| count.integer(1..=i32::MAX.into()))?;
                Ok(Some(Self {
                    keep: fields.read("keep", Duration::positive)?.unwrap_or(default.keep),
                    count: count.map_or(default.count, |count| count as usize),
                }))
            }
            other => Err(other.expected("false, or an object with \"keep\" and \"count\"")),
        };
        read().map_err(|error| error.under_key("history"))
    }

    /// Records that ended by this time have expired.
    fn cutoff(&self, now: i64) -> i64 {
        now - length(self.keep, now)
    }
}

/// What one pass has for the history.
#[derive(Default)]
pub(super) struct Entries {
    /// The ids of attempts whose start may have been stored, and that never began.
    pub withdrawn: Vec<String>,
    /// The ends of this worker's attempts.
    pub own: Vec<RunRecord>,
    /// The same, of attempts that the store had ended already.
    pub stale: Vec<RunRecord>,
    /// What the engine has ended or dropped.
    pub decided: Vec<RunRecord>,
    /// One for each run that the pass starts.
    pub started: Vec<RunRecord>,
}

impl Entries {
    fn ended(&self) -> impl Iterator<Item = &RunRecord> {
        self.own.iter().chain(&self.decided)
    }
}

#[derive(Default)]
pub(super) struct History {
    retention: Option<Retention>,
    /// The host wants [`Effect::Record`].
    pub is_heard: bool,
    /// It has the records unless a store does.
    memory: Memory,
    pruner: Pruner,
}

impl History {
    pub fn new(retention: Option<Retention>) -> Self {
        Self { retention, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.retention.is_some()
    }

    /// What a store must write. A worker also prunes, no more than `page` allows.
    pub fn journal(&mut self, entries: &Entries, page: Option<usize>, now: i64) -> Result<Journal> {
        let row = |record: &RunRecord| {
            Ok(RunRow {
                job: record.job.to_string(),
                id: record.id.clone(),
                attempt: record.attempt,
                time: record.began().max(record.end.unwrap_or(i64::MIN)),
                outcome: record.outcome.as_str(),
                value: record.to_text()?,
                is_end: record.start.is_some() && record.end.is_some(),
            })
        };
        let Some(retention) = self.retention else {
            // It may have started under a scheduler that keeps history, and must not stay running there.
            let ends = entries.decided.iter().filter(|record| record.start.is_some());
            return Ok(Journal { rows: ends.map(row).collect::<Result<_>>()?, ..Journal::default() });
        };
        self.pruner.planned = None;
        let is_busy = !entries.started.is_empty();
        Ok(Journal {
            withdrawn: entries.withdrawn.clone(),
            rows: entries.ended().chain(&entries.started).map(row).collect::<Result<_>>()?,
            may_add: true,
            wants_numbers: self.is_heard,
            pruning: page.and_then(|page| self.pruner.plan(retention, entries.ended(), is_busy, page, now)),
        })
    }

    /// Numbers a committed pass's records, and keeps them unless a store has.
    pub fn commit(&mut self, entries: &mut Entries, written: Option<&Written>, now: i64) {
        let Entries { withdrawn, own, decided, started, .. } = entries;
        match (self.retention, written) {
            (Some(retention), Some(written)) => {
                for record in decided.iter_mut().chain(started).filter(|_| self.is_heard) {
                    let label = RunRow::label(record.outcome.as_str(), record.attempt, &record.id);
                    record.number = written.numbers.get(&label).copied().unwrap_or(0);
                }
                self.pruner.note(retention, written, now);
            }
            (Some(retention), None) => {
                withdrawn.iter().for_each(|id| self.memory.withdraw(id));
                own.iter_mut().chain(decided).chain(started).for_each(|record| self.memory.put(record));
                self.memory.prune(retention, now);
            }
            (None, _) => decided.iter_mut().chain(started).for_each(|record| self.memory.number(record)),
        }
    }

    /// Answers from memory.
    pub fn recall(&mut self, recall: &mut Recall, now: i64) {
        self.retention.inspect(|&retention| self.memory.prune(retention, now));
        while let Some(query) = recall.query() {
            recall.take(self.memory.find(&query));
        }
    }

    /// How long until a store needs pruning.
    pub fn time_to_prune(&self, is_sole_writer: bool, now: i64) -> Option<i64> {
        self.pruner.time_to_work(is_sole_writer, now)
    }

    /// Tells of a pass's ends. A live worker hears of its own attempts from [`Attempts`](super::Attempts), so that
    /// it hears of each once whoever ends it.
    pub fn tell_ends(&self, entries: &mut Entries, effects: &mut Vec<Effect>) {
        let is_owners = |record: &RunRecord| {
            record.start.is_some() && matches!(record.outcome, RunOutcome::Cancelled | RunOutcome::Replaced)
        };
        let decided = entries.decided.drain(..).filter(|record| !is_owners(record));
        for record in entries.own.drain(..).chain(entries.stale.drain(..)).chain(decided) {
            self.tell(|| record, effects);
        }
    }

    pub fn tell(&self, record: impl FnOnce() -> RunRecord, effects: &mut Vec<Effect>) {
        effects.extend(self.is_heard.then(|| Effect::Record(Box::new(record()))));
    }
}
