//! The `Engine` class and `load_jobs`.

mod arguments;
mod driver;
mod guarded;
mod results;

use kalends::engine::{self, Options};
use kalends::{Duration, Limits, Zone};
use pyo3::prelude::*;
use pyo3::types::PyDateTime;

use crate::code_calendar::Owners;
use crate::error::Result;
use crate::read::{self, Place};
use crate::time::{time, time_or_now};
use crate::write;
pub use driver::{Driver, sqlite_records};
use guarded::Guarded;
pub use results::{Run, Status};

type Object<'py> = Bound<'py, PyAny>;

/// A deterministic state machine over jobs.
///
/// Tell it the time, commit its `changes()`, start the runs that `tick` gave, and `finish` each. An
/// omitted `now` is the host's clock. A call that raises changes nothing. Any thread may call it.
#[pyclass(frozen, weakref, module = "kalends")]
pub struct Engine {
    inner: Guarded<engine::Engine>,
    limits: Limits,
}

impl Engine {
    fn of(inner: engine::Engine) -> Self {
        Self { limits: inner.limits(), inner: Guarded::new(inner) }
    }

    fn with<T>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut engine::Engine) -> kalends::Result<T>,
    ) -> Result<T> {
        self.inner.with(py, call)
    }
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (*, calendars=None, limits=None, handlers=None, durable=false))]
    fn new(
        calendars: Option<&Object<'_>>,
        limits: Option<&Object<'_>>,
        handlers: Option<&Object<'_>>,
        durable: bool,
    ) -> Result<Self> {
        Ok(Self::of(engine::Engine::new(arguments::options(calendars, limits, handlers)?.durable(durable))))
    }

    /// The inverse of `snapshot()`. Call `recover` next if the process that took the snapshot is gone.
    #[staticmethod]
    #[pyo3(signature = (text, *, calendars=None, limits=None, handlers=None, durable=false))]
    fn restore(
        text: &Object<'_>,
        calendars: Option<&Object<'_>>,
        limits: Option<&Object<'_>>,
        handlers: Option<&Object<'_>>,
        durable: bool,
    ) -> Result<Self> {
        let options: Options = arguments::options(calendars, limits, handlers)?.durable(durable);
        let snapshot = read::text(text)?;
        Ok(Self::of(text.py().detach(|| engine::Engine::restore(snapshot, options))?))
    }

    /// Adds a job, or changes the one with its id from `now` on. An equal definition changes nothing.
    #[pyo3(signature = (job, now=None))]
    fn add(&self, py: Python<'_>, job: &Object<'_>, now: Option<&Object<'_>>) -> Result<Status> {
        let (job, now) = (read::value(job, Place::Schedule, self.limits)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.add(&job, now)).map(Status)
    }

    /// Drops what the job has waiting and lets its runs in progress end. False if it is not there.
    #[pyo3(signature = (id, now=None))]
    fn remove(&self, py: Python<'_>, id: &Object<'_>, now: Option<&Object<'_>>) -> Result<bool> {
        let (id, now) = (read::text(id)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.remove(id, now))
    }

    /// The job's status, or None.
    fn get(&self, py: Python<'_>, id: &Object<'_>) -> Result<Option<Status>> {
        let id = read::text(id)?;
        self.with(py, |inner| Ok(inner.get(id).map(Status)))
    }

    /// Every job's status, by id.
    fn jobs(&self, py: Python<'_>) -> Result<Vec<Status>> {
        self.with(py, |inner| Ok(inner.jobs().into_iter().map(Status).collect()))
    }

    /// The runs to start now, ordered by time, then job. Those past `limit` stay owed.
    #[pyo3(signature = (now=None, limit=None))]
    fn tick(&self, py: Python<'_>, now: Option<&Object<'_>>, limit: Option<&Object<'_>>) -> Result<Vec<Run>> {
        let (now, limit) = (time_or_now(py, now)?, limit.map(read::count).transpose()?);
        self.with(py, |inner| inner.tick(now, limit)).map(Run::list)
    }

    /// Ends an attempt: as a failure, unless `error` is None. False if the attempt is stale.
    #[pyo3(signature = (run, now=None, error=None))]
    fn finish(
        &self,
        py: Python<'_>,
        run: &Object<'_>,
        now: Option<&Object<'_>>,
        error: Option<&Object<'_>>,
    ) -> Result<bool> {
        let (ticket, now, error) =
            (arguments::ticket(run)?, time_or_now(py, now)?, error.map(arguments::failure));
        self.with(py, |inner| inner.finish(&ticket, now, error.as_deref()))
    }

    /// Gives an attempt back unfinished. It comes again, and counts as no failure or crash.
    #[pyo3(signature = (run, now=None))]
    fn release(&self, py: Python<'_>, run: &Object<'_>, now: Option<&Object<'_>>) -> Result<bool> {
        let (ticket, now) = (arguments::ticket(run)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.release(&ticket, now))
    }

    /// Takes a CloudEvent, or its JSON. Returns the ids of the runs that it queued.
    #[pyo3(signature = (event, now=None))]
    fn emit(&self, py: Python<'_>, event: &Object<'_>, now: Option<&Object<'_>>) -> Result<Vec<String>> {
        let (event, now) = (read::event(event, self.limits)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.emit(event, now))
    }

    /// Queues one run, and returns its id.
    #[pyo3(signature = (id, now=None))]
    fn trigger(&self, py: Python<'_>, id: &Object<'_>, now: Option<&Object<'_>>) -> Result<String> {
        let (id, now) = (read::text(id)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.trigger(id, now))
    }

    /// Queues a run for each past occurrence in the half-open span, and returns their ids.
    #[pyo3(signature = (id, start, end, now=None))]
    fn backfill(
        &self,
        id: &Object<'_>,
        start: &Object<'_>,
        end: &Object<'_>,
        now: Option<&Object<'_>>,
    ) -> Result<Vec<String>> {
        let py = id.py();
        let (id, start, end, now) = (read::text(id)?, time(start)?, time(end)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.backfill(id, start, end, now))
    }

    /// Starts none of the job's runs until `resume`. What it owed stays owed.
    #[pyo3(signature = (id, now=None))]
    fn pause(&self, py: Python<'_>, id: &Object<'_>, now: Option<&Object<'_>>) -> Result<Status> {
        let (id, now) = (read::text(id)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.pause(id, now)).map(Status)
    }

    /// Ends a pause. Paused time is not caught up.
    #[pyo3(signature = (id, now=None))]
    fn resume(&self, py: Python<'_>, id: &Object<'_>, now: Option<&Object<'_>>) -> Result<Status> {
        let (id, now) = (read::text(id)?, time_or_now(py, now)?);
        self.with(py, |inner| inner.resume(id, now)).map(Status)
    }

    /// Frees the jobs that a wrong clock left in the future, and returns their ids.
    #[pyo3(signature = (now=None))]
    fn rebase(&self, py: Python<'_>, now: Option<&Object<'_>>) -> Result<Vec<String>> {
        let now = time_or_now(py, now)?;
        self.with(py, |inner| inner.rebase(now))
    }

    /// Says that the process which held the unfinished runs (of these jobs) is gone.
    #[pyo3(signature = (now=None, jobs=None))]
    fn recover(&self, py: Python<'_>, now: Option<&Object<'_>>, jobs: Option<&Object<'_>>) -> Result<()> {
        let (now, jobs) = (time_or_now(py, now)?, jobs.map(arguments::names).transpose()?);
        self.with(py, |inner| inner.recover(now, jobs.as_deref()))
    }

    /// When to tick next: at or before now if work is waiting, and None if idle.
    fn next_wake<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyDateTime>>> {
        results::utc(py, self.with(py, |inner| Ok(inner.next_wake()))?)
    }

    /// `next_wake()` for a host with no free slot: it leaves out runs that only need starting.
    fn next_deadline<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyDateTime>>> {
        results::utc(py, self.with(py, |inner| Ok(inner.next_deadline()))?)
    }

    /// Announces each run up to `now + lookahead` (five minutes) once. Only `tick` starts them.
    #[pyo3(signature = (now=None, lookahead=None))]
    fn materialize(
        &self,
        py: Python<'_>,
        now: Option<&Object<'_>>,
        lookahead: Option<&Object<'_>>,
    ) -> Result<Vec<Run>> {
        let lookahead =
            lookahead.map(|lookahead| read::value(lookahead, Place::Data, self.limits)).transpose()?;
        let (now, lookahead) =
            (time_or_now(py, now)?, lookahead.as_ref().map(Duration::from_value).transpose()?);
        self.with(py, |inner| inner.materialize(now, lookahead)).map(Run::list)
    }

    /// Drains the reports of everything dropped or ended.
    fn notices<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        self.with(py, |inner| Ok(inner.notices()))?
            .iter()
            .map(|notice| results::notice(py, notice, None))
            .collect()
    }

    /// Drains the attempts that timed out or were replaced. It needs the `handlers` option.
    fn aborts<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        self.with(py, |inner| Ok(inner.aborts()))?.iter().map(|abort| results::abort(py, abort)).collect()
    }

    /// Lets the jobs with this handler start.
    fn add_handler(&self, py: Python<'_>, name: &Object<'_>) -> Result<()> {
        let name = read::text(name)?;
        self.with(py, |inner| {
            inner.add_handler(name);
            Ok(())
        })
    }

    /// Makes the jobs with this handler wait.
    fn remove_handler(&self, py: Python<'_>, name: &Object<'_>) -> Result<()> {
        let name = read::text(name)?;
        self.with(py, |inner| {
            inner.remove_handler(name);
            Ok(())
        })
    }

    /// The whole state, as versioned JSON text.
    fn snapshot(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |inner| py.detach(|| inner.snapshot()))
    }

    /// The records changed since the last call. Commit them together.
    fn changes<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        self.with(py, engine::Engine::changes)?
            .into_iter()
            .map(|record| results::record(py, record))
            .collect()
    }

    /// Replaces the state of the jobs named. Give all of a job's records, or its later changes.
    fn load(&self, py: Python<'_>, records: &Object<'_>) -> Result<()> {
        let records = arguments::records(records)?;
        self.with(py, |inner| inner.load(records))
    }

    /// Forgets these jobs (by default, all) and their uncommitted changes, leaving no trace.
    #[pyo3(signature = (jobs=None))]
    fn unload(&self, py: Python<'_>, jobs: Option<&Object<'_>>) -> Result<()> {
        let jobs = jobs.map(arguments::names).transpose()?;
        self.with(py, |inner| {
            inner.unload(jobs.as_deref());
            Ok(())
        })
    }

    /// What a shared store indexes a job by. It also answers for a removed job whose record is kept.
    fn routing<'py>(&self, py: Python<'py>, id: &Object<'_>) -> Result<Option<Object<'py>>> {
        let id = read::text(id)?;
        self.with(py, |inner| Ok(inner.routing(id)))?.map(|routing| results::routing(py, routing)).transpose()
    }
}

/// The time that much later, in UTC, for hosts' clocks and waits.
#[pyfunction]
pub fn add_duration<'py>(
    start: &Object<'py>,
    duration: &Object<'_>,
) -> Result<Option<Bound<'py, PyDateTime>>> {
    let duration = Duration::from_value(&read::value(duration, Place::Data, Limits::default())?)?;
    results::utc(start.py(), Some(duration.add_to(time(start)?.epoch_millis(&Zone::UTC)?, &Zone::UTC)))
}

/// Reads Serverless Workflow, scheduled-trigger, Ordinaut and Kalends documents as a list of jobs.
///
/// `source` is JSON or YAML text, or a parsed value. `id` is for a document with no name of its own.
#[pyfunction]
#[pyo3(signature = (source, id=None, *, limits=None))]
pub fn load_jobs<'py>(
    source: &Object<'py>,
    id: Option<&Object<'_>>,
    limits: Option<&Object<'_>>,
) -> Result<Object<'py>> {
    let (py, limits) = (source.py(), read::limits(limits)?.unwrap_or_default());
    let (source, id) = (read::value(source, Place::Schedule, limits)?, id.map(read::text).transpose()?);
    let jobs = py.detach(|| kalends::import::load_jobs(source, id, &limits))?;
    write::value(py, &jobs.into(), &Owners::default())
}
