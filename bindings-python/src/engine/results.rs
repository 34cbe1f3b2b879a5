//! The engine's results as Python objects.
//!
//! Runs and statuses come by the million, so they stay in Rust and convert a field when it is read. The
//! rest are the records of `kalends._engine`.

use std::sync::OnceLock;

use kalends::chrono::NaiveDate;
use kalends::driver::{RunRecord, Synced};
use kalends::engine::{self, Abort, Notice, Record, Routing};
use kalends::{Time, Zone};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDateTime, PyTuple};

use super::Object;
use crate::code_calendar::Owners;
use crate::error::Result;
use crate::time::Datetimes;
use crate::write;

type MaybeTime<'py> = Result<Option<Bound<'py, PyDateTime>>>;

fn zoned(py: Python<'_>, zone: Zone, time: Option<i64>) -> MaybeTime<'_> {
    time.map(|time| Datetimes::new(py, zone)?.at(time)).transpose()
}

pub fn utc(py: Python<'_>, time: Option<i64>) -> MaybeTime<'_> {
    zoned(py, Zone::UTC, time)
}

fn make<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Result<Object<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();

    let module = MODULE.get_or_try_init(py, || py.import("kalends._engine").map(Bound::unbind))?;
    Ok(module.bind(py).getattr(class)?.call1(fields)?)
}

/// One attempt to start. A retry or redelivery has the same `id` and a higher `attempt`.
#[pyclass(frozen, eq, hash, module = "kalends")]
pub struct Run {
    pub inner: engine::Run,
    cancelled: PyOnceLock<Py<PyAny>>,
    /// The error that says why it was cancelled.
    reason: OnceLock<Py<PyAny>>,
}

impl Run {
    pub fn new(inner: engine::Run) -> Self {
        Self { inner, cancelled: PyOnceLock::new(), reason: OnceLock::new() }
    }

    pub fn list(runs: Vec<engine::Run>) -> Vec<Self> {
        runs.into_iter().map(Self::new).collect()
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl std::hash::Hash for Run {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.inner.ticket.hash(state);
    }
}

#[pymethods]
impl Run {
    #[getter]
    fn id(&self) -> String {
        self.inner.ticket.id()
    }

    #[getter]
    fn key(&self) -> String {
        self.inner.key()
    }

    #[getter]
    fn job(&self) -> &str {
        self.inner.ticket.job()
    }

    #[getter]
    fn handler(&self) -> &str {
        self.inner.handler()
    }

    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> MaybeTime<'py> {
        zoned(py, self.inner.zone(), Some(self.inner.time))
    }

    #[getter]
    fn local(&self) -> String {
        self.inner.local()
    }

    #[getter]
    fn previous<'py>(&self, py: Python<'py>) -> MaybeTime<'py> {
        zoned(py, self.inner.zone(), self.inner.previous)
    }

    #[getter]
    fn origin(&self) -> Option<NaiveDate> {
        self.inner.origin
    }

    #[getter]
    fn cause(&self) -> &str {
        self.inner.cause.as_str()
    }

    #[getter]
    fn attempt(&self) -> u32 {
        self.inner.ticket.attempt()
    }

    #[getter]
    fn input<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        self.inner.input.iter().map(|event| write::value(py, event.value(), &Owners::default())).collect()
    }

    #[getter]
    fn payload<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.inner.payload().map(|text| py.import("json")?.call_method1("loads", (text,))).transpose()
    }

    #[getter]
    fn start<'py>(&self, py: Python<'py>) -> MaybeTime<'py> {
        zoned(py, self.inner.zone(), Some(self.inner.start))
    }

    #[getter]
    fn deadline<'py>(&self, py: Python<'py>) -> MaybeTime<'py> {
        utc(py, self.inner.deadline)
    }

    #[getter]
    fn cancelled(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.cancelled
            .get_or_try_init(py, || py.import("threading")?.call_method0("Event").map(Bound::unbind))
    }

    /// Gives up, if the scheduler has cancelled the run. After a stop it is then delivered again.
    fn raise_if_cancelled(&self, py: Python<'_>) -> PyResult<()> {
        self.reason.get().map_or(Ok(()), |reason| Err(PyErr::from_value(reason.bind(py).clone())))
    }

    fn _cancel(&self, py: Python<'_>, reason: Py<PyAny>) -> PyResult<()> {
        self.reason.get_or_init(|| reason);
        self.cancelled(py)?.call_method0(py, "set").map(drop)
    }

    fn __repr__(&self) -> String {
        format!("<Run {} attempt {}>", self.id(), self.attempt())
    }
}

/// A job as it stood when asked.
#[pyclass(frozen, eq, module = "kalends")]
#[derive(PartialEq)]
pub struct Status(pub engine::Status);

#[pymethods]
impl Status {
    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    #[getter]
    fn handler(&self) -> &str {
        self.0.handler()
    }

    #[getter]
    fn document<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        write::value(py, &self.0.document(), &Owners::default())
    }

    #[getter]
    fn next<'py>(&self, py: Python<'py>) -> MaybeTime<'py> {
        zoned(py, self.0.zone(), self.0.next)
    }

    #[getter]
    fn paused(&self) -> bool {
        self.0.paused
    }

    #[getter]
    fn running(&self) -> Vec<Run> {
        Run::list(self.0.running.clone())
    }

    #[getter]
    fn waiting(&self) -> usize {
        self.0.waiting
    }

    #[getter]
    fn last<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        let Some(last) = &self.0.last else { return Ok(None) };
        let (time, end) = (utc(py, Some(last.time))?, utc(py, Some(last.end))?);
        let fields = (last.ticket.id(), time, last.ticket.attempt(), last.outcome.as_str(), end, &last.error);
        make(py, "LastRun", fields).map(Some)
    }

    #[getter]
    fn error(&self) -> Option<&str> {
        self.0.error.as_deref()
    }

    fn __repr__(&self) -> String {
        let idle = if self.0.paused { "paused" } else { "with no next run" };
        let next = self.0.next.map(|next| format!("next at {}", Time::from_epoch_millis(next)));
        format!("<Status of {} {}>", self.id(), next.as_deref().unwrap_or(idle))
    }
}

pub fn notice<'py>(py: Python<'py>, notice: &Notice, exception: Option<Object<'py>>) -> Result<Object<'py>> {
    let (time, first, last) = (utc(py, Some(notice.time))?, utc(py, notice.first)?, utc(py, notice.last)?);
    let (run, attempt) = notice.run.as_ref().map(|run| (run.id(), run.attempt())).unzip();
    let (kind, message) = (notice.kind.as_str(), notice.to_string());
    make(
        py,
        "Notice",
        (kind, &notice.job, message, time, notice.count, first, last, run, attempt, &notice.error, exception),
    )
}

pub fn run_record<'py>(py: Python<'py>, record: &RunRecord) -> Result<Object<'py>> {
    let (time, skipped) = (|time| zoned(py, record.zone, time), record.skipped);
    let input = record.input.iter().map(|event| write::value(py, event.value(), &Owners::default()));
    // A tuple of Rust's has at most twelve items.
    let run = (
        record.number,
        &record.id,
        record.job.as_str(),
        record.handler.as_str(),
        time(Some(record.time))?,
        time(record.previous)?,
        record.origin,
        record.cause.as_str(),
        record.attempt,
        input.collect::<Result<Vec<_>>>()?,
    );
    let course = (
        time(record.start)?,
        time(record.end)?,
        record.worker.as_deref(),
        &record.error,
        record.outcome.as_str(),
        skipped.map(|skipped| skipped.reason.kind().as_str()),
        skipped.and_then(|skipped| skipped.count),
        time(skipped.map(|skipped| skipped.last))?,
    );
    let fields = run.into_pyobject(py)?.add(course)?;
    make(py, "RunRecord", fields.cast_into::<PyTuple>().map_err(PyErr::from)?)
}

pub fn synced(py: Python<'_>, Synced { added, changed, removed }: Synced) -> Result<Object<'_>> {
    make(py, "Synced", (added, changed, removed))
}

pub fn abort<'py>(py: Python<'py>, Abort { ticket, reason, .. }: &Abort) -> Result<Object<'py>> {
    make(py, "Abort", (ticket.id(), ticket.job(), ticket.attempt(), reason.as_str()))
}

pub fn record(py: Python<'_>, record: Record) -> Result<Object<'_>> {
    make(py, "Record", (record.job, record.key, record.value, utc(py, record.wake)?))
}

pub fn routing(py: Python<'_>, routing: Routing) -> Result<Object<'_>> {
    make(py, "Routing", (routing.handler, routing.running, routing.types, utc(py, routing.expires)?))
}
