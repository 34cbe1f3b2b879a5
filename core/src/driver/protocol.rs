//! What the driver asks of a store, and what the store answers.

use std::collections::HashMap;

pub use crate::engine::paging::{Extra, Outlook, Route};
use crate::engine::{Record, RunOutcome};
use crate::time::DAY;

/// Where a driver's jobs are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// Only in the engine.
    #[default]
    Memory,
    /// All in the engine, and copied to a store that takes [`Request::Load`] and [`Request::Commit`].
    Owned,
    /// Read for each transaction. Any process may change them, and one at a time runs them.
    Paged,
    /// The same, with any number of workers.
    Shared,
}

/// One step of a transaction. The first of `Survey` and `Choose` begins it, and `Write` or `End` ends it.
#[derive(Clone, Debug)]
pub enum Request {
    /// Every record, as [`Reply::Records`].
    Load,
    /// Save all of these, or none.
    Commit(Vec<Record>),
    /// Check the version of the tables, and make or migrate them.
    Open,
    /// Take the run lock, or start to keep this worker's lease.
    Lock(String),
    /// Find out which jobs to choose, as [`Reply::Surveyed`].
    Survey(Survey),
    /// Lock jobs and read their main records, as [`Reply::Found`].
    Choose(Box<Want>),
    /// Read more records of the chosen jobs, as [`Reply::Fetched`].
    Fetch(Vec<KeyRange>),
    /// Read a page of the history, as [`Reply::Recalled`].
    Recall(RunQuery),
    /// Write and commit, as [`Reply::Written`].
    Write(Box<Write>),
    /// End a transaction that has written nothing.
    End,
    /// The inverse of `Lock`.
    Unlock,
    /// Strike this worker off a shared store's list.
    Withdraw(String),
    /// Let go of the store until the next `Load` or `Open`.
    Close,
}

/// The answer to a [`Request`].
#[derive(Debug, Default)]
pub enum Reply {
    /// It had no answer to give.
    #[default]
    Done,
    /// Every record.
    Records(Vec<Record>),
    /// What a survey found.
    Surveyed(Surveyed),
    /// The chosen jobs.
    Found(Found),
    /// For each range, its keys and values in order.
    Fetched(Vec<Vec<(String, String)>>),
    /// Each row's number, [`RunRow::time`] and value, newest first.
    Recalled(Vec<(u64, i64, String)>),
    /// How the store stands now that the write is in.
    Written(Written),
}

/// A list of names that a store can give from its indexes.
#[derive(Clone, Debug)]
pub enum Survey {
    /// Each distinct shape of a filter.
    Shapes,
    /// The jobs of this group, which no other transaction may survey until this one ends.
    Group(String),
    /// Some of the jobs that may have runs due by this time, and how many others there are.
    Backlog(i64),
}

/// What a [`Survey`] found.
#[derive(Debug, Default)]
pub struct Surveyed {
    /// In order.
    pub names: Vec<String>,
    /// How many were left out.
    pub others: u64,
}

/// The jobs that a transaction is about.
#[derive(Clone, Debug, Default)]
pub struct Want {
    /// Nothing will be written, so nothing need be locked.
    pub is_read_only: bool,
    /// By id.
    pub named: Vec<String>,
    /// Those of `named` that may be created, and so must be locked even if they are not there.
    pub creating: Vec<String>,
    /// Those that have a filter at one of these addresses.
    pub addresses: Vec<String>,
    /// So many of those that have not been removed, by id, after this one.
    pub page: Option<(String, usize)>,
    /// In a read, `page` has only those whose ids start so.
    pub prefix: String,
    /// So many of those whose horizon is after this time.
    pub ahead: Option<(i64, usize)>,
    /// Those that need this worker.
    pub claim: Option<Claim>,
}

/// What a worker asks for. It gets no job that it cannot run, except as a [`Reason::Orphan`].
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// Its name.
    pub worker: String,
    /// The name under which it refuses the jobs that it cannot read.
    pub reader: String,
    /// It is not listed yet.
    pub enrol: bool,
    /// Handlers that it has gained, so that the jobs held for them go ahead.
    pub offered: Vec<String>,
    /// Handlers that it has lost.
    pub retracted: Vec<String>,
    /// The present.
    pub now: i64,
    /// How many jobs whose alarm has come.
    pub alarms: usize,
    /// How many jobs whose start is `through` or earlier, and failing those, with a backfill.
    pub starts: usize,
    /// The latest start that it wants.
    pub through: i64,
    /// One job with a run that must be alone, too.
    pub alone: bool,
    /// Dead workers' jobs and orphans, too.
    pub sweep: bool,
}

/// Why a job was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is in `named`, `addresses` or `ahead`.
    Asked,
    /// It is in `page`.
    Page,
    /// Its start has come.
    Start,
    /// It has a backfill waiting.
    Backfill,
    /// Its alarm has come, it has a run that must be alone, or a dead worker has one of its runs.
    Due,
    /// It is due, and no worker of a shared store can run it.
    Orphan,
}

/// What [`Request::Choose`] found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Each with its id and main record. A job may come for several reasons.
    pub jobs: Vec<(Reason, String, String)>,
    /// The highest request number of any job that has left the store.
    pub floor: u64,
    /// What its wake times were worked out from: see [`Basis`].
    pub basis: String,
    /// The claiming worker has been struck off, or another has taken its place.
    pub is_evicted: bool,
    /// In a sweep, the other workers that are alive. They are read after the jobs are locked.
    pub alive: Vec<String>,
}

/// The first `limit` of a job's records whose keys lie in a range, bounds included, compared as bytes.
#[derive(Clone, Debug)]
pub struct KeyRange {
    /// The job's id.
    pub job: String,
    /// The first key.
    pub from: String,
    /// The last key.
    pub to: String,
    /// The most to give.
    pub limit: usize,
}

/// A change to the store's note of the zone data and calendars that its wake times were worked out from.
#[derive(Clone, Debug)]
pub struct Basis {
    /// It is made only if the note is still this.
    pub from: Option<String>,
    /// The new note.
    pub to: String,
}

/// All that a transaction writes.
#[derive(Clone, Debug, Default)]
pub struct Write {
    /// Each job's id, main record and route.
    pub jobs: Vec<(String, String, Route)>,
    /// The job, key and value of other records. `None` deletes one, or a main one with its route.
    pub records: Vec<(String, String, Option<String>)>,
    /// For each job, the shapes and addresses that replace those of its filters.
    pub filters: Vec<(String, Vec<(String, String)>)>,
    /// The jobs that have joined each group, or with `None` have left one.
    pub groups: Vec<(Option<String>, Vec<String>)>,
    /// What becomes of the history.
    pub journal: Journal,
    /// The jobs that the claiming worker cannot read, each with whether to hold it, as no other can.
    pub refused: Vec<(String, bool)>,
    /// Raises [`Found::floor`].
    pub floor: Option<u64>,
    /// Changes [`Found::basis`].
    pub basis: Option<Basis>,
    /// The claim that began the transaction.
    pub claim: Option<Claim>,
}

/// What a store says after a [`Write`].
#[derive(Debug, Default)]
pub struct Written {
    /// What the claiming worker could do next.
    pub outlook: Outlook,
    /// If they were wanted, the rows' numbers by [label](RunRow::label).
    pub numbers: HashMap<String, u64>,
    /// The pruned jobs that lost as many records as they might, and so may have more to lose.
    pub untrimmed: Vec<String>,
    /// After expired records were deleted, the time of the first that is left and has ended.
    pub oldest: Option<i64>,
}

/// What one transaction does to the history, in this order.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// The ids whose running records are to go. Their numbers must not be given again.
    pub withdrawn: Vec<String>,
    /// New records, and the ends of running ones.
    pub rows: Vec<RunRow>,
    /// Otherwise a row that ends no running record is left out.
    pub may_add: bool,
    /// Whether to give [`Written::numbers`].
    pub wants_numbers: bool,
    /// What is to be deleted.
    pub pruning: Option<Pruning>,
}

/// A clock that goes back further than this was wrong, and its times are not carried on.
pub const STEP_BACK: i64 = DAY;

/// A record as a store has it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct RunRow {
    pub job: String,
    pub id: String,
    pub attempt: u32,
    /// Its end, or else its start. The store raises it to that of the row which it replaces or follows, by less
    /// than [`STEP_BACK`], so that no earlier record began after it.
    pub time: i64,
    pub outcome: &'static str,
    pub value: String,
    /// It replaces the running record of its id and attempt, if there is one.
    pub is_end: bool,
}

impl RunRow {
    /// Tells the rows of one transaction apart.
    pub fn label(outcome: &str, attempt: u32, id: &str) -> String {
        format!("{outcome} {attempt} {id}")
    }
}

/// Records to delete, the oldest first. A running one never is.
#[derive(Clone, Debug)]
pub struct Pruning {
    /// These keep `count` records each, but lose no more than `per_job`.
    pub jobs: Vec<String>,
    /// See `jobs`.
    pub count: usize,
    /// See `jobs`.
    pub per_job: usize,
    /// Of the first so many records, those whose time is this or earlier.
    pub expired: Option<(i64, usize)>,
}

/// The newest `limit` records whose numbers are below `before`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct RunQuery {
    pub job: Option<String>,
    pub id: Option<String>,
    pub outcome: Option<RunOutcome>,
    pub before: u64,
    pub limit: usize,
}

impl RunQuery {
    /// The outcomes that it allows.
    pub fn outcomes(&self) -> impl Iterator<Item = RunOutcome> {
        RunOutcome::ALL.into_iter().filter(|outcome| self.outcome.is_none_or(|only| only == *outcome))
    }
}
