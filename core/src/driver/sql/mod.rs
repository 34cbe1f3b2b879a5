//! The driver as hosts see it: requests to a SQL store come as statements, and rows go back.
//!
//! The SQL is in `core/sql`. A host runs what it is given on one connection, and knows nothing of the tables.

mod postgres;
mod rows;
mod sqlite;

use std::borrow::Cow;

pub use postgres::Postgres;
pub use rows::Row;
pub use sqlite::records as sqlite_records;

use super::{Config, Driver, Now, Reply, Request, Storage};
use crate::Result;
use crate::engine::{Options, Record};
use crate::error::error;

/// The version of the tables, which is also the count of each database's numbered files.
const VERSION: usize = 2;

/// How many jobs are read to count the backlog. Each of the others counts as one run.
const BACKLOG_JOBS: usize = 1000;

/// What a host's jobs are in.
#[derive(Clone, Debug)]
pub enum Store {
    /// Nothing.
    Memory,
    /// An object with `load` and `commit`.
    Custom,
    /// A SQLite file.
    Sqlite,
    /// A Durable Object's SQLite, in which the host begins and ends transactions.
    Durable,
    /// A PostgreSQL database.
    Postgres(Postgres),
}

/// One statement, or with no parameters in PostgreSQL, several.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Its parameters are `?` in SQLite, and `$1` in PostgreSQL.
    pub sql: Cow<'static, str>,
    /// They are all text or null.
    pub parameters: Vec<Option<String>>,
}

/// One thing for a host to do with its store.
#[derive(Debug)]
pub enum Command {
    /// Give every record of a custom store.
    Load,
    /// Commit these to a custom store.
    Commit(Vec<Record>),
    /// Run these in order, and give all their rows. If one fails, roll back.
    Run(Vec<Statement>),
    /// Take SQLite's run lock, giving it up first if it is held.
    Lock,
    /// Run these on a connection of their own every so many milliseconds, in place of any earlier ones.
    Beat(Vec<Statement>, i64),
    /// Undo `Lock` or `Beat`.
    Unlock,
    /// Close the store.
    Close,
}

/// What a host gives back for a command.
#[derive(Debug, Default)]
pub enum Response {
    /// It had nothing to give, or this is a transaction's first step.
    #[default]
    Nothing,
    /// For `Load`.
    Records(Vec<Record>),
    /// For `Run`.
    Rows(Vec<Row>),
}

/// How to read the rows of the last command.
#[derive(Clone, Debug, Default)]
enum Awaited {
    #[default]
    Nothing,
    Version,
    Surveyed,
    /// With the worker that must hold a SQLite file.
    Found(Option<String>),
    Fetched(usize),
    Recalled,
    Written,
}

/// A driver, and the translation between it and its store.
pub struct Link {
    /// Everything but a transaction's steps goes straight to it.
    pub driver: Driver,
    store: Store,
    awaited: Awaited,
    has_begun: bool,
    /// The worker that last enrolled.
    enrolled: Option<String>,
    /// How many times it has made or migrated the tables.
    pub migrations: u32,
}

impl Statement {
    fn plain(sql: impl Into<Cow<'static, str>>) -> Self {
        Self { sql: sql.into(), parameters: Vec::new() }
    }

    /// The one of this name in a file of statements.
    fn named(
        file: &'static [(&'static str, &'static str)],
        name: &str,
        parameters: Vec<Option<String>>,
    ) -> Self {
        let (_, sql) = file.iter().find(|(known, _)| *known == name).expect("every name is in its file");
        Self { sql: Cow::Borrowed(sql), parameters }
    }
}

/// The statements of a file in which a comment names each.
fn by_name(file: &'static str) -> Vec<(&'static str, &'static str)> {
    let sections = file.split("-- name: ").skip(1).filter_map(|section| section.split_once('\n'));
    // A comment that starts a line is for the reader, and ends the statement.
    sections.map(|(name, sql)| (name.trim(), sql.split("\n--").next().unwrap_or(sql).trim())).collect()
}

/// A count that any database can hold.
fn bounded(limit: usize) -> i64 {
    limit.min(i32::MAX as usize) as i64
}

/// The range of ids, from inclusive and to exclusive, that come after one and start with a prefix.
fn id_range(after: &str, prefix: &str) -> (String, String) {
    let mut to = prefix.trim_end_matches(char::MAX).to_owned();
    match to.pop().and_then(|last| (last..=char::MAX).nth(1)) {
        Some(next) => to.push(next),
        // Longer than any id.
        None => to = char::MAX.to_string().repeat(257),
    }
    // No id holds a NUL.
    (format!("{after}\u{1}").max(prefix.to_owned()), to)
}

impl Link {
    /// What `config` says of the store is set from `store`.
    pub fn new(options: Options, mut config: Config, store: Store) -> Self {
        (config.storage, config.poll) = match &store {
            Store::Memory => (Storage::Memory, None),
            Store::Custom => (Storage::Owned, None),
            Store::Sqlite => (Storage::Paged, Some(sqlite::POLL)),
            Store::Durable => (Storage::Paged, None),
            Store::Postgres(postgres) => (Storage::Shared, Some(postgres.poll)),
        };
        config.is_alarmed = matches!(store, Store::Durable);
        let (awaited, has_begun, enrolled, migrations) = Default::default();
        Self { driver: Driver::new(options, config), store, awaited, has_begun, enrolled, migrations }
    }

    /// As [`Driver::step`].
    ///
    /// # Errors
    /// As there, and `StoreVersion` for tables that a newer release made.
    pub fn step(&mut self, response: Response, now: Now) -> Result<Option<Command>> {
        let rows = match response {
            Response::Records(records) => return self.advance(Reply::Records(records), now),
            Response::Rows(rows) => rows,
            Response::Nothing => Vec::new(),
        };
        let version = rows::version(&rows)?;
        let reply = match std::mem::take(&mut self.awaited) {
            Awaited::Version if version == 0 && self.driver.config.is_visitor => {
                let hint =
                    "a scheduler makes them when it first runs; check the path, or the URL and its schema";
                return Err(
                    error!(StoreFailed, "there is no store here: it has no Kalends tables").with_hint(hint)
                );
            }
            Awaited::Version => match self.migration(version, now) {
                statements if statements.is_empty() => Reply::Done,
                statements => return Ok(Some(Command::Run(statements))),
            },
            Awaited::Nothing => Reply::Done,
            Awaited::Surveyed => Reply::Surveyed(rows::surveyed(rows)?),
            Awaited::Found(holder) => Reply::Found(rows::found(rows, holder.as_deref())?),
            Awaited::Fetched(count) => Reply::Fetched(rows::fetched(rows, count)),
            Awaited::Recalled => Reply::Recalled(rows::recalled(rows)?),
            Awaited::Written => Reply::Written(rows::written(rows)?),
        };
        self.advance(reply, now)
    }

    /// As [`Driver::settle`].
    pub fn settle(&mut self, outcome: Result<()>, now: Now) {
        (self.awaited, self.has_begun) = Default::default();
        self.driver.settle(outcome, now);
    }

    /// As [`Driver::forked`].
    pub fn forked(&mut self, seed: String) {
        (self.awaited, self.has_begun, self.enrolled) = Default::default();
        self.driver.forked(seed);
    }

    /// What brings tables of this version up to date, and commits.
    fn migration(&mut self, version: usize, now: Now) -> Vec<Statement> {
        if version < VERSION {
            self.migrations += 1;
            self.driver.allow_migration(now);
        }
        let steps = if matches!(self.store, Store::Postgres(_)) {
            postgres::migration(version)
        } else {
            sqlite::migration(version)
        };
        self.ending(steps)
    }

    fn advance(&mut self, reply: Reply, now: Now) -> Result<Option<Command>> {
        let Some(request) = self.driver.step(reply, now)? else { return Ok(None) };
        let postgres =
            if let Store::Postgres(postgres) = &self.store { Some(postgres.clone()) } else { None };
        let (is_read_only, is_durable) = (self.driver.is_reading(), matches!(self.store, Store::Durable));
        let (awaited, statements, ends) = match (request, &postgres) {
            (Request::Load, _) => return Ok(Some(Command::Load)),
            (Request::Commit(records), _) => return Ok(Some(Command::Commit(records))),
            (Request::Lock(worker), Some(postgres)) => return Ok(Some(postgres.heartbeat(worker))),
            (Request::Lock(_), None) => return Ok(Some(Command::Lock)),
            (Request::Unlock, _) => return Ok(Some(Command::Unlock)),
            (Request::Close, _) => return Ok(Some(Command::Close)),
            (Request::Open, Some(postgres)) => (Awaited::Version, postgres.open(), false),
            (Request::Open, None) => (Awaited::Version, sqlite::open(), false),
            (Request::Survey(survey), Some(_)) => (Awaited::Surveyed, postgres::survey(survey), false),
            (Request::Survey(survey), None) => (Awaited::Surveyed, sqlite::survey(survey), false),
            (Request::Recall(query), Some(_)) => (Awaited::Recalled, postgres::recall(query), false),
            (Request::Recall(query), None) => (Awaited::Recalled, sqlite::recall(query), false),
            (Request::Choose(want), Some(postgres)) => {
                let enrolling =
                    want.claim.as_ref().filter(|claim| claim.enrol).map(|claim| claim.worker.clone());
                let is_returning = enrolling.is_some()
                    && std::mem::replace(&mut self.enrolled, enrolling.clone()) == enrolling;
                (Awaited::Found(None), postgres.choose(&want, is_returning), false)
            }
            (Request::Choose(want), None) => {
                let claim = want.claim.as_ref().filter(|_| !is_durable);
                // Once in a process, every held job is looked at again, so that it is reported there too.
                let is_first =
                    claim.is_some_and(|claim| self.enrolled.replace(claim.worker.clone()).is_none());
                (
                    Awaited::Found(claim.map(|claim| claim.worker.clone())),
                    sqlite::choose(&want, is_durable, is_first),
                    false,
                )
            }
            (Request::Fetch(ranges), Some(_)) => {
                (Awaited::Fetched(ranges.len()), postgres::fetch(&ranges), false)
            }
            (Request::Fetch(ranges), None) => (Awaited::Fetched(ranges.len()), sqlite::fetch(ranges), false),
            (Request::Write(write), Some(_)) => (Awaited::Written, postgres::write(*write), true),
            (Request::Write(write), None) => (Awaited::Written, sqlite::write(*write), true),
            (Request::Withdraw(worker), _) => (Awaited::Nothing, postgres::withdraw(worker), true),
            (Request::End, _) => (Awaited::Nothing, Vec::new(), true),
        };
        self.awaited = awaited;
        let mut all = match &self.store {
            _ if std::mem::replace(&mut self.has_begun, true) => Vec::new(),
            Store::Postgres(postgres) => postgres.begin(is_read_only),
            Store::Sqlite => sqlite::begin(is_read_only),
            _ => Vec::new(),
        };
        all.extend(statements);
        Ok(Some(Command::Run(if ends { self.ending(all) } else { all })))
    }

    fn ending(&mut self, mut statements: Vec<Statement>) -> Vec<Statement> {
        self.has_begun = false;
        statements.extend((!matches!(self.store, Store::Durable)).then(|| Statement::plain("COMMIT")));
        statements
    }
}
