//! The engine's results as JavaScript values.
//!
//! Runs, statuses and records come by the thousand, so they cross as rows, which
//! `npm/src/engine/results.ts` turns into objects several times faster than the wasm could.

use kalends::driver::RunRecord;
use kalends::engine::{Abort, Notice, Record, Routing, Run, Status};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::output::{date, from_job, nullable, object};

pub fn json(rows: &impl Serialize) -> String {
    serde_json::to_string(rows).unwrap_or_else(|error| unreachable!("rows are plain JSON: {error}"))
}

/// `RunRow` in `results.ts`.
fn run_row(run: &Run) -> impl Serialize {
    let names = (
        run.ticket.id(),
        run.key(),
        run.ticket.job(),
        run.handler(),
        run.cause.as_str(),
        run.ticket.attempt(),
    );
    let times = (run.time, run.local(), run.previous, run.origin.map(|date| date.to_string()));
    (names, times, run.start, run.deadline, &run.input, run.payload())
}

pub fn run(run: &Run) -> String {
    json(&run_row(run))
}

pub fn runs(runs: &[Run]) -> String {
    json(&runs.iter().map(run_row).collect::<Vec<_>>())
}

/// A line of the history, as `npm/src/host` reads it.
pub fn record_row(record: &RunRecord) -> impl Serialize {
    let names =
        (record.number, &record.id, &record.job, &record.handler, record.cause.as_str(), record.attempt);
    let times =
        (record.time, record.previous, record.origin.map(|date| date.to_string()), record.start, record.end);
    let skipped = record.skipped.map(|skipped| (Some(skipped.reason), skipped.count, Some(skipped.last)));
    (names, times, &record.input, &record.worker, &record.error, record.outcome, skipped.unwrap_or_default())
}

/// `StatusRow` in `results.ts` as JSON, and the document, which may hold functions.
pub fn status(status: &Status) -> Array {
    let running: Vec<_> = status.running.iter().map(run_row).collect();
    let last = status.last.as_ref().map(|last| {
        (last.ticket.id(), last.time, last.ticket.attempt(), last.outcome.as_str(), last.end, &last.error)
    });
    let row = (
        status.id(),
        status.handler(),
        status.next,
        status.paused,
        running,
        status.waiting,
        last,
        &status.error,
    );
    Array::of2(&json(&row).into(), &from_job(&status.document()))
}

/// Each record's job, key, value and wake in turn.
pub fn records(records: Vec<Record>) -> Array {
    let fields = |record: Record| {
        let wake = nullable(record.wake.map(|wake| wake as f64));
        [record.job.into(), record.key.into(), nullable(record.value), wake]
    };
    records.into_iter().flat_map(fields).collect()
}

pub fn notice(notice: &Notice) -> JsValue {
    object([
        ("kind", notice.kind.as_str().into()),
        ("job", nullable(notice.job.as_deref())),
        ("message", notice.to_string().into()),
        ("time", date(notice.time)),
        ("count", nullable(notice.count.map(|count| count as f64))),
        ("first", nullable(notice.first.map(date))),
        ("last", nullable(notice.last.map(date))),
        ("run", nullable(notice.run.as_ref().map(|run| run.id()))),
        ("attempt", nullable(notice.run.as_ref().map(|run| run.attempt()))),
        ("error", nullable(notice.error.as_deref())),
    ])
}

pub fn abort(abort: &Abort) -> JsValue {
    object([
        ("id", abort.ticket.id().into()),
        ("job", abort.ticket.job().into()),
        ("attempt", abort.ticket.attempt().into()),
        ("reason", abort.reason.as_str().into()),
    ])
}

pub fn routing(routing: Routing) -> JsValue {
    object([
        ("handler", nullable(routing.handler)),
        ("running", routing.running.into()),
        ("types", nullable(routing.types)),
        ("expires", nullable(routing.expires.map(date))),
    ])
}
