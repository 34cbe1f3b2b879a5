//! The statements for a SQLite file, and for a Durable Object.

use std::sync::LazyLock;

use super::{BACKLOG_JOBS, Row, Statement, VERSION, bounded, by_name, id_range, rows};
use crate::Result;
use crate::driver::{Extra, Journal, KeyRange, Pruning, Route, RunQuery, STEP_BACK, Survey, Want, Write};
use crate::engine::Record;
use crate::engine::stored::{MAIN_KEY, STORE_RECORD};

/// A runner sees another process's change within a second.
pub(super) const POLL: i64 = 500;
/// The alarm of a job that has a run in progress and no other, so that a new worker finds it among the alarms.
const NO_ALARM: i64 = 1 << 53;

const MIGRATIONS: [&str; VERSION] =
    [include_str!("../../../sql/sqlite/001.sql"), include_str!("../../../sql/sqlite/002.sql")];
static STATEMENTS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    by_name(concat!(
        include_str!("../../../sql/sqlite/statements.sql"),
        include_str!("../../../sql/sqlite/history.sql")
    ))
});

fn statement<const N: usize>(name: &str, parameters: [Option<String>; N]) -> Statement {
    Statement::named(&STATEMENTS, name, parameters.into())
}

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

/// The statement with this list as JSON, unless it is empty.
fn with_list(name: &str, list: &[String]) -> Option<Statement> {
    (!list.is_empty()).then(|| statement(name, [serde_json::to_string(list).ok()]))
}

pub(super) fn begin(is_read_only: bool) -> Vec<Statement> {
    vec![Statement::plain(if is_read_only { "BEGIN" } else { "BEGIN IMMEDIATE" })]
}

pub(super) fn open() -> Vec<Statement> {
    vec![statement("prepare", []), statement("version", [])]
}

pub(super) fn migration(version: usize) -> Vec<Statement> {
    let statements = MIGRATIONS[version..].iter().flat_map(|file| file.split_inclusive(";\n"));
    statements.map(|sql| Statement::plain(sql.trim().trim_end_matches(';'))).collect()
}

/// The file as a store of `load` and `commit`, in two steps: with no rows, and then with the first step's. The
/// second commits these records, or without any gives them all.
///
/// # Errors
/// `StoreVersion` for tables that a newer release made.
pub fn records(rows: Option<Vec<Row>>, records: Option<Vec<Record>>) -> Result<Vec<Statement>> {
    let Some(rows) = rows else { return Ok([begin(false), open()].concat()) };
    let mut all = migration(rows::version(&rows)?);
    all.extend(records.is_none().then(|| statement("all", [])));
    for Record { job, key, value, .. } in records.into_iter().flatten() {
        let is_main = key == MAIN_KEY;
        all.extend(is_main.then(|| statement("delete filters", [text(&job)])));
        all.extend(
            (is_main && value.is_some()).then(|| statement("put filter", [text(""), text(&job), text("[]")])),
        );
        all.push(match value {
            Some(value) if job == STORE_RECORD.0 => statement("floor record", [Some(value)]),
            Some(value) if is_main => statement("put unrouted", [text(&job), Some(value), Some(job)]),
            Some(value) => statement("put", [Some(job), Some(key), Some(value)]),
            None => statement("delete", [Some(job), Some(key)]),
        });
    }
    all.push(Statement::plain("COMMIT"));
    Ok(all)
}

pub(super) fn survey(survey: Survey) -> Vec<Statement> {
    vec![match survey {
        Survey::Shapes => statement("shapes", []),
        Survey::Group(group) => statement("members", [Some(group)]),
        Survey::Backlog(now) => statement("backlog", [text(now), text(BACKLOG_JOBS)]),
    }]
}

pub(super) fn recall(query: RunQuery) -> Vec<Statement> {
    let outcomes: Vec<_> = query.outcomes().map(|outcome| outcome.as_str()).collect();
    let (before, limit) = (text(query.before), text(bounded(query.limit)));
    vec![match (query.id, query.job, query.outcome) {
        (Some(id), ..) => statement("runs by id", [Some(id), before, limit]),
        (_, Some(job), _) => {
            statement("runs by job", [Some(job), serde_json::to_string(&outcomes).ok(), before, limit])
        }
        (.., Some(outcome)) => statement("runs by outcome", [text(outcome.as_str()), before, limit]),
        _ => statement("runs", [before, limit]),
    }]
}

pub(super) fn choose(want: &Want, is_durable: bool, is_first: bool) -> Vec<Statement> {
    let mut all = Vec::new();
    if let Some(claim) = &want.claim {
        all.extend((claim.enrol && !is_durable).then(|| statement("enrol", [text(&claim.worker)])));
        all.extend(is_first.then(|| statement("release all", [])));
        all.extend((claim.enrol && is_durable).then(|| statement("release refused", [text(&claim.reader)])));
        all.extend(with_list("release unhandled", &claim.offered));
        all.extend(claim.sweep.then(|| statement("running", [])));
        all.extend((claim.alarms > 0).then(|| statement("alarms", [text(claim.now), text(claim.alarms)])));
        if claim.starts > 0 {
            all.push(statement("starts", [text(claim.through), text(claim.starts)]));
            all.push(statement("extras", [text("backfill"), text("backfill"), text(claim.starts)]));
        }
        all.extend(claim.alone.then(|| statement("extras", [text("due"), text("alone"), text(1)])));
    }
    all.push(statement("facts", []));
    all.extend(with_list("named", &want.named));
    all.extend(with_list("listening", &want.addresses));
    all.extend(want.page.as_ref().map(|(after, limit)| {
        let (from, to) = id_range(after, &want.prefix);
        statement("page", [Some(from), Some(to), text(bounded(*limit))])
    }));
    all.extend(want.ahead.map(|(time, limit)| statement("ahead", [text(time), text(bounded(limit))])));
    all
}

pub(super) fn fetch(ranges: Vec<KeyRange>) -> Vec<Statement> {
    let fetch = |(index, KeyRange { job, from, to, limit })| {
        statement("fetch", [text(index), Some(job), Some(from), Some(to), text(bounded(limit))])
    };
    ranges.into_iter().enumerate().map(fetch).collect()
}

pub(super) fn write(write: Write) -> Vec<Statement> {
    let mut all: Vec<_> = write.jobs.into_iter().map(put_job).collect();
    all.extend(write.records.into_iter().map(|(job, key, value)| match value {
        Some(value) => statement("put", [Some(job), Some(key), Some(value)]),
        None => statement("delete", [Some(job), Some(key)]),
    }));
    for (job, filters) in write.filters {
        all.push(statement("delete filters", [text(&job)]));
        all.extend(
            filters
                .into_iter()
                .map(|(shape, address)| statement("put filter", [Some(address), text(&job), Some(shape)])),
        );
    }
    let regroup = |(group, jobs): (_, Vec<_>)| statement("group", [group, serde_json::to_string(&jobs).ok()]);
    all.extend(write.groups.into_iter().map(regroup));
    write_journal(write.journal, &mut all);
    all.extend(write.floor.map(|floor| statement("floor", [text(floor)])));
    all.extend(write.basis.map(|basis| statement("basis", [Some(basis.to), basis.from])));
    if let Some(claim) = write.claim {
        all.extend(
            write.refused.into_iter().map(|(job, _)| statement("refuse", [text(&claim.reader), Some(job)])),
        );
        all.push(statement("outlook", []));
    }
    all
}

fn write_journal(journal: Journal, all: &mut Vec<Statement>) {
    all.extend(with_list("withdraw runs", &journal.withdrawn));
    for row in journal.rows {
        let (id, attempt, outcome) = (Some(row.id), text(row.attempt), text(row.outcome));
        let number = journal
            .wants_numbers
            .then(|| statement("number", [id.clone(), attempt.clone(), outcome.clone()]));
        let (time, value) = (text(row.time), Some(row.value));
        all.push(if journal.may_add {
            let is_end = row.is_end.then(String::new);
            statement("put run", [Some(row.job), id, attempt, time, outcome, value, is_end, text(STEP_BACK)])
        } else {
            statement("end run", [id, attempt, time, outcome, value])
        });
        all.extend(number);
    }
    let Some(Pruning { jobs, count, per_job, expired }) = journal.pruning else { return };
    for job in jobs {
        all.push(statement("trim", [text(&job), text(count), text(per_job)]));
        all.push(statement("untrimmed", [Some(job), text(per_job)]));
    }
    if let Some((cutoff, limit)) = expired {
        all.push(statement("expire", [text(cutoff), text(limit)]));
        all.extend([statement("expire newest", [text(cutoff)]), statement("oldest", [])]);
    }
}

fn put_job((job, main, route): (String, String, Route)) -> Statement {
    let Route { handler, start, alarm, extra, workers, horizon, held } = route;
    let is_running = !workers.is_empty();
    let in_line = |value: Option<String>| value.filter(|_| !held);
    let (start, alarm) = (start.and_then(text), alarm.or(is_running.then_some(NO_ALARM)).and_then(text));
    let (extra, running) = (extra.map(Extra::as_str).and_then(text), text(u8::from(is_running)));
    let held = held.then(String::new);
    statement(
        "put job",
        [
            Some(job),
            Some(main),
            handler,
            in_line(start),
            in_line(alarm),
            in_line(extra),
            running,
            text(horizon),
            held,
        ],
    )
}
