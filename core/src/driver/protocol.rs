//! What the driver asks of a store, and what the store answers.

use crate::engine::Record;
pub use crate::engine::paging::{Extra, Outlook, Route};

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

/// One step of a transaction. The first of `Shapes` and `Choose` begins it, and `Write` or `End` ends it.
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
    /// The shapes of all filters, as [`Reply::Shapes`].
    Shapes,
    /// Lock jobs and read their main records, as [`Reply::Found`].
    Choose(Box<Want>),
    /// Read more records of the chosen jobs, as [`Reply::Fetched`].
    Fetch(Vec<KeyRange>),
    /// Write and commit. A worker is given its [`Reply::Outlook`].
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
    /// Each distinct shape.
    Shapes(Vec<String>),
    /// The chosen jobs.
    Found(Found),
    /// For each range, its keys and values in order.
    Fetched(Vec<Vec<(String, String)>>),
    /// What the worker could do next, now that the write is in.
    Outlook(Outlook),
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
    /// The jobs that the claiming worker cannot read, each with whether to hold it, as no other can.
    pub refused: Vec<(String, bool)>,
    /// Raises [`Found::floor`].
    pub floor: Option<u64>,
    /// Changes [`Found::basis`].
    pub basis: Option<Basis>,
    /// The claim that began the transaction.
    pub claim: Option<Claim>,
}
