//! The statements for PostgreSQL. Each takes one JSON text, in which what does not apply is left out.

use std::sync::LazyLock;

use serde_json::{Map, Value as Json, json};

use super::{BACKLOG_JOBS, Command, Statement, VERSION, bounded, by_name, id_range};
use crate::driver::{Extra, Journal, KeyRange, Pruning, Route, RunQuery, STEP_BACK, Survey, Want, Write};

const BEATS_PER_LEASE: i64 = 5;
/// A worker that freezes inside a transaction loses its locks as it does its lease, but no sooner than this.
const SHORTEST_FREEZE: i64 = 5000;
/// The server has room for only a few thousand locks by name. A transaction that creates more locks the table.
const MOST_CREATED: usize = 1000;

const MIGRATIONS: [&str; VERSION] =
    [include_str!("../../../sql/postgres/001.sql"), include_str!("../../../sql/postgres/002.sql")];
static STATEMENTS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    by_name(concat!(
        include_str!("../../../sql/postgres/statements.sql"),
        include_str!("../../../sql/postgres/history.sql")
    ))
});

/// How a PostgreSQL store is used. Times are milliseconds.
#[derive(Clone, Debug)]
pub struct Postgres {
    /// Where the tables are, if not in the connection's current schema. It is made if need be.
    pub schema: Option<String>,
    /// How long a worker may be silent before its runs move to another.
    pub lease: i64,
    /// How often a worker looks for what other processes have changed.
    pub poll: i64,
}

fn statement(name: &str, parameter: Option<String>) -> Statement {
    Statement::named(&STATEMENTS, name, parameter.map(Some).into_iter().collect())
}

fn with_json(name: &str, parameter: &Json) -> Statement {
    statement(name, Some(parameter.to_string()))
}

/// A call of a function with these fields, less those that are null, false or empty.
fn call(name: &str, fields: impl IntoIterator<Item = (&'static str, Json)>) -> Vec<Statement> {
    let applies = |value: &Json| {
        !matches!(value, Json::Null | Json::Bool(false))
            && value.as_array().is_none_or(|list| !list.is_empty())
    };
    let fields: Map<_, _> = fields
        .into_iter()
        .filter(|(_, value)| applies(value))
        .map(|(key, value)| (key.to_owned(), value))
        .collect();
    vec![statement(name, Some(Json::Object(fields).to_string()))]
}

impl Postgres {
    pub(super) fn begin(&self, is_read_only: bool) -> Vec<Statement> {
        // A read may take several statements, which must agree with each other.
        let mode = if is_read_only { "REPEATABLE READ READ ONLY" } else { "READ COMMITTED" };
        let freeze = self.lease.clamp(SHORTEST_FREEZE, i32::MAX.into());
        // On a large history the planner would compile statements that touch a few rows.
        let begin = format!(
            "BEGIN ISOLATION LEVEL {mode}; SET LOCAL idle_in_transaction_session_timeout = {freeze}; \
             SET LOCAL jit = off"
        );
        let schema = self.schema.clone().map(|schema| statement("schema", Some(schema)));
        [Statement::plain(begin)].into_iter().chain(schema).collect()
    }

    pub(super) fn open(&self) -> Vec<Statement> {
        let may_create =
            self.schema.as_ref().map(|_| Statement::plain("SET LOCAL kalends.create_schema = on"));
        may_create.into_iter().chain([statement("prepare", None), statement("version", None)]).collect()
    }

    pub(super) fn heartbeat(&self, worker: String) -> Command {
        let mut statements = self.begin(false);
        statements.extend([statement("beat", Some(worker)), Statement::plain("COMMIT")]);
        Command::Beat(statements, (self.lease / BEATS_PER_LEASE).max(1))
    }

    /// `is_returning` says that the worker has enrolled before, and lost its lease.
    pub(super) fn choose(&self, want: &Want, is_returning: bool) -> Vec<Statement> {
        if let Some((after, limit)) = want.page.as_ref().filter(|_| want.is_read_only) {
            let (from, to) = id_range(after, &want.prefix);
            return [with_json("page", &json!([from, to, bounded(*limit)])), statement("version", None)]
                .into();
        }
        let locks_table = want.creating.len() > MOST_CREATED;
        let (after, page) = want.page.as_ref().map(|(after, limit)| (after, bounded(*limit))).unzip();
        let (ahead, most_ahead) = want.ahead.map(|(time, limit)| (time, bounded(limit))).unzip();
        let mut fields = vec![
            ("read_only", json!(want.is_read_only)),
            ("named", json!(want.named)),
            ("creating", json!((!locks_table).then_some(&want.creating))),
            ("addresses", json!(want.addresses)),
            ("after", json!(after)),
            ("page", json!(page)),
            ("ahead", json!(ahead)),
            ("most_ahead", json!(most_ahead)),
        ];
        if let Some(claim) = &want.claim {
            // No job can have such a handler, and PostgreSQL could not hold its name.
            let storable = |names: &[String]| {
                names.iter().filter(|name| !name.contains('\0') && name.len() <= 1024).cloned().collect()
            };
            fields.extend([
                ("worker", json!(claim.worker)),
                ("enrol", json!(claim.enrol)),
                ("returning", json!(is_returning)),
                ("lease", json!(self.lease)),
                ("offered", storable(&claim.offered)),
                ("retracted", storable(&claim.retracted)),
                ("now", json!(claim.now)),
                ("alarms", json!(claim.alarms)),
                ("starts", json!(claim.starts)),
                ("through", json!(claim.through)),
                ("alone", json!(claim.alone)),
                ("sweep", json!(claim.sweep)),
            ]);
        }
        locks_table.then(|| statement("lock all", None)).into_iter().chain(call("choose", fields)).collect()
    }
}

pub(super) fn migration(version: usize) -> Vec<Statement> {
    MIGRATIONS[version..].iter().map(|&file| Statement::plain(file)).collect()
}

pub(super) fn survey(survey: Survey) -> Vec<Statement> {
    match survey {
        Survey::Shapes => vec![statement("shapes", None)],
        Survey::Group(group) => {
            ["lock group", "members"].map(|name| statement(name, Some(group.clone()))).into()
        }
        Survey::Backlog(now) => vec![with_json("backlog", &json!([now, BACKLOG_JOBS]))],
    }
}

pub(super) fn recall(query: RunQuery) -> Vec<Statement> {
    let name = match (&query.id, &query.job, query.outcome) {
        (Some(_), ..) => "runs by id",
        (_, Some(_), _) => "runs by job",
        (.., Some(_)) => "runs by outcome",
        _ => "runs",
    };
    let outcomes: Vec<_> = query.outcomes().map(|outcome| outcome.as_str()).collect();
    let RunQuery { job, id, before, limit, .. } = query;
    vec![with_json(
        name,
        &json!({"job": job, "id": id, "outcomes": outcomes, "before": before, "limit": bounded(limit)}),
    )]
}

fn write_journal(journal: Journal, all: &mut Vec<Statement>) {
    all.extend(
        (!journal.withdrawn.is_empty()).then(|| with_json("withdraw runs", &json!(journal.withdrawn))),
    );
    if !journal.rows.is_empty() {
        let rows = journal.rows.into_iter();
        let rows: Json = rows
            .map(|row| json!([row.job, row.id, row.attempt, row.time, row.outcome, row.value, row.is_end]))
            .collect();
        let (may_add, numbers) = (journal.may_add, journal.wants_numbers);
        all.push(with_json(
            "put runs",
            &json!({"rows": rows, "may_add": may_add, "numbers": numbers, "step": STEP_BACK}),
        ));
    }
    let Some(Pruning { jobs, count, per_job, expired }) = journal.pruning else { return };
    all.extend(
        (!jobs.is_empty())
            .then(|| with_json("trim", &json!({"jobs": jobs, "count": count, "most": per_job}))),
    );
    all.extend(
        expired
            .into_iter()
            .flat_map(|expired| [with_json("expire", &json!(expired)), statement("oldest", None)]),
    );
}

pub(super) fn withdraw(worker: String) -> Vec<Statement> {
    vec![statement("withdraw", Some(worker))]
}

pub(super) fn fetch(ranges: &[KeyRange]) -> Vec<Statement> {
    let ranges = ranges.iter().map(|range| json!([range.job, range.from, range.to, bounded(range.limit)]));
    vec![statement("fetch", Some(ranges.collect::<Json>().to_string()))]
}

pub(super) fn write(write: Write) -> Vec<Statement> {
    let job = |(job, value, route): (String, String, Route)| {
        let Route { handler, start, alarm, extra, workers, horizon, held } = route;
        let (wake, alarm, extra) =
            if held { (None, None, None) } else { (start, alarm, extra.map(Extra::as_str)) };
        let workers = Some(workers).filter(|workers| !workers.is_empty());
        json!({
            "job": job, "value": value, "handler": handler, "wake": wake, "alarm": alarm, "extra": extra,
            "workers": workers, "horizon": horizon, "held": held,
        })
    };
    let (put, deleted): (Vec<_>, Vec<_>) = write.records.into_iter().partition(|(.., value)| value.is_some());
    let filters = write
        .filters
        .iter()
        .flat_map(|(job, filters)| filters.iter().map(move |(shape, address)| json!([address, job, shape])));
    let (basis_from, basis_to) = write.basis.map(|basis| (basis.from, basis.to)).unzip();
    let (worker, now) = write.claim.map(|claim| (claim.worker, claim.now)).unzip();
    let mut all = call(
        "write",
        [
            ("jobs", write.jobs.into_iter().map(job).collect()),
            ("put", json!(put)),
            ("deleted", json!(deleted)),
            ("unfiltered", write.filters.iter().map(|(job, _)| job.as_str()).collect()),
            ("filters", filters.collect()),
            ("refused", json!(write.refused)),
            ("floor", json!(write.floor)),
            ("basis_from", json!(basis_from)),
            ("basis_to", json!(basis_to)),
            ("worker", json!(worker)),
            ("now", json!(now)),
        ],
    );
    all.extend(write.groups.iter().map(|group| with_json("group", &json!(group))));
    write_journal(write.journal, &mut all);
    all
}
