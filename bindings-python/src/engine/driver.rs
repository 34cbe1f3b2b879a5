//! The driver behind `Scheduler`. Its only caller is `kalends._host`.
//!
//! Effects and commands cross as tuples that start with their name.

use std::error::Error as _;

use kalends::driver::sql::{self, Command, Link, Postgres, Response, Statement, Store};
use kalends::driver::{Answer, Call, Config, Effect, Job, Listing, Now, Retention, Storage};
use kalends::{Duration, Error, ErrorCode, Limits, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::{Guarded, Object, Run, Status, arguments, results};
use crate::error::{Result, exception};
use crate::read::{self, Place};
use crate::time::time;

/// Wall, steady and real time.
type Times = (i64, i64, i64);
type Statements = Vec<(String, Vec<Option<String>>)>;

fn now((wall, steady, real): Times) -> Now {
    Now { wall, steady, real }
}

/// An exception that the core hands back as it was given.
fn carrying(code: ErrorCode, message: String, raised: &Object<'_>) -> Error {
    Error::new(code, message).caused_by(Box::new(PyErr::from_value(raised.clone())))
}

fn carried<'py>(py: Python<'py>, error: &Error) -> PyResult<Object<'py>> {
    let given = error.source().and_then(|source| source.downcast_ref::<PyErr>());
    let raised = match given.filter(|_| error.code() != ErrorCode::CalendarFailed) {
        Some(given) => given.clone_ref(py),
        None => exception(py, error)?,
    };
    Ok(raised.into_value(py).into_bound(py).into_any())
}

fn statements(statements: Vec<Statement>) -> Statements {
    statements.into_iter().map(|statement| (statement.sql.into_owned(), statement.parameters)).collect()
}

fn answer(py: Python<'_>, answer: Answer) -> Result<Object<'_>> {
    Ok(match answer {
        Answer::Done => ().into_bound_py_any(py),
        Answer::Flag(flag) => flag.into_bound_py_any(py),
        Answer::Id(id) => id.into_bound_py_any(py),
        Answer::Ids(ids) => ids.into_bound_py_any(py),
        Answer::Backfilled(runs) => runs.ids().into_bound_py_any(py),
        Answer::Status(status) => status.map(|status| Status(*status)).into_bound_py_any(py),
        Answer::Statuses(statuses) => {
            statuses.into_iter().map(Status).collect::<Vec<_>>().into_bound_py_any(py)
        }
        Answer::Synced(synced) => Ok(results::synced(py, synced)?),
        Answer::Records(records) => {
            let records = records.iter().map(|record| results::run_record(py, record));
            records.collect::<Result<Vec<_>>>()?.into_bound_py_any(py)
        }
        Answer::Count(count) => count.into_bound_py_any(py),
    }?)
}

fn effect(py: Python<'_>, effect: Effect) -> Result<Object<'_>> {
    Ok(match effect {
        Effect::Transact => ("transact",).into_bound_py_any(py),
        Effect::Disconnect => ("disconnect",).into_bound_py_any(py),
        Effect::Start(attempt, run, round) => ("start", attempt, Run::new(*run), round).into_bound_py_any(py),
        Effect::Cancel(attempt, why) => ("cancel", attempt, why.code(), why.fate()).into_bound_py_any(py),
        Effect::Abandon(attempt) => ("abandon", attempt).into_bound_py_any(py),
        Effect::Report(notice, cause) => {
            let exception = cause.map(|cause| carried(py, &cause)).transpose()?;
            ("report", results::notice(py, &notice, exception)?, notice.level().as_str())
                .into_bound_py_any(py)
        }
        Effect::Record(record) => {
            ("record", results::run_record(py, &record)?, record.start.is_some()).into_bound_py_any(py)
        }
        // A time that Python cannot hold must fail its call, and no other effect.
        Effect::Answer(call, Ok(given)) => match answer(py, given) {
            Ok(given) => ("answer", call, given, None::<bool>).into_bound_py_any(py),
            Err(error) => ("answer", call, None::<bool>, PyErr::from(error)).into_bound_py_any(py),
        },
        Effect::Answer(call, Err(error)) => {
            ("answer", call, None::<bool>, carried(py, &error)?).into_bound_py_any(py)
        }
        Effect::Forget(handler) => ("forget", handler).into_bound_py_any(py),
    }?)
}

fn command(py: Python<'_>, command: Command) -> Result<Object<'_>> {
    Ok(match command {
        Command::Load => ("load",).into_bound_py_any(py),
        Command::Commit(records) => {
            let records = records.into_iter().map(|record| results::record(py, record));
            ("commit", records.collect::<Result<Vec<_>>>()?).into_bound_py_any(py)
        }
        Command::Run(all) => ("run", statements(all)).into_bound_py_any(py),
        Command::Lock => ("lock",).into_bound_py_any(py),
        Command::Beat(all, period) => ("beat", statements(all), period).into_bound_py_any(py),
        Command::Unlock => ("unlock",).into_bound_py_any(py),
        Command::Close => ("close",).into_bound_py_any(py),
    }?)
}

/// See `kalends::driver`.
#[pyclass(frozen, module = "kalends._native")]
pub struct Driver {
    link: Guarded<Link>,
    limits: Limits,
    is_custom: bool,
}

impl Driver {
    fn with<T>(&self, py: Python<'_>, call: impl FnOnce(&mut kalends::driver::Driver) -> T) -> Result<T> {
        self.link.with(py, |link| Ok(call(&mut link.driver)))
    }

    fn read_job(&self, py: Python<'_>, job: &Object<'_>) -> Result<Job> {
        let document = read::value(job, Place::Schedule, self.limits)?;
        Ok(self.link.with(py, |link| link.driver.read_job(&document, false))?.0)
    }
}

#[pymethods]
impl Driver {
    /// `store` is a name, or PostgreSQL's schema, lease and poll. `config` is the seed, the concurrency, whether
    /// notices are logged, whether the clock's timers can be trusted, and whether it is the command line.
    #[new]
    fn new(
        store: &Object<'_>,
        config: (String, usize, bool, bool, bool),
        calendars: Option<&Object<'_>>,
        limits: Option<&Object<'_>>,
        history: &Object<'_>,
        timezone: &Object<'_>,
    ) -> Result<Self> {
        let store = match read::text(store) {
            Ok("memory") => Store::Memory,
            Ok("sqlite") => Store::Sqlite,
            Ok(_) => Store::Custom,
            Err(_) => store
                .extract()
                .map(|(schema, lease, poll)| Store::Postgres(Postgres { schema, lease, poll }))?,
        };
        let (seed, concurrency, logs, trusts_timers, is_visitor) = config;
        let option = |option, name| read::entry(name, option, Limits::default());
        let history = Retention::read(&option(history, "history")?, true)?;
        let options = arguments::options(calendars, limits, None)?.timezone(option(timezone, "timezone")?)?;
        let config = Config {
            concurrency,
            logs,
            trusts_timers,
            is_visitor,
            history,
            ..Config::new(Storage::Memory, seed)
        };
        let is_custom = matches!(store, Store::Custom);
        let link = Link::new(options, config, store);
        Ok(Self { limits: link.driver.limits(), link: Guarded::new(link), is_custom })
    }

    fn add(&self, py: Python<'_>, job: &Object<'_>, has_handler: bool) -> Result<(u64, String)> {
        let document = read::value(job, Place::Schedule, self.limits)?;
        self.link.with(py, |link| {
            let (job, handler) = link.driver.read_job(&document, has_handler)?;
            Ok((link.driver.call(Call::Add(job)), handler))
        })
    }

    #[pyo3(signature = (name, *given))]
    fn call(&self, py: Python<'_>, name: &str, given: &Bound<'_, PyTuple>) -> Result<u64> {
        let id = || -> Result<String> { Ok(read::text(&given.get_item(0)?)?.to_owned()) };
        let optional = |index| given.get_item(index).ok().filter(|item| !item.is_none());
        let data = |name, index| {
            optional(index).map_or(Ok(Value::Null), |item| read::entry(name, &item, self.limits))
        };
        let call = match name {
            "sync" => {
                let read = |(job, index): (PyResult<Object<'_>>, usize)| {
                    self.read_job(py, &job?)
                        .map_err(|failure| failure.map_core(|error| error.under_index(index)))
                };
                let jobs = given.get_item(0)?.try_iter()?.zip(0..).map(read).collect::<Result<_>>()?;
                Call::sync(read::text(&given.get_item(1)?)?, jobs)?
            }
            "remove" => Call::Remove(id()?),
            "get" => Call::Get(id()?),
            "jobs" => {
                let prefix = optional(0).map(|prefix| read::text(&prefix).map(str::to_owned)).transpose()?;
                let overdue = Some(data("overdue", 1)?).filter(|overdue| *overdue != Value::Null);
                let overdue = overdue.as_ref().map(Duration::from_value).transpose()?;
                Call::Jobs(Listing { prefix: prefix.unwrap_or_default(), overdue, ..Listing::default() })
            }
            "runs" => {
                let filter = read::value(&given.get_item(0)?, Place::Data, Limits::default())?;
                Call::Runs(self.link.with(py, |link| link.driver.read_filter(&filter))?)
            }
            "backlog" => Call::Backlog,
            "emit" => {
                let event = read::event(&given.get_item(0)?, self.limits)?;
                Call::Emit(self.link.with(py, |link| link.driver.read_event(event))?)
            }
            "pause" => Call::Pause(id()?),
            "resume" => Call::Resume(id()?),
            "trigger" => {
                Call::Trigger(id()?, optional(1).as_ref().map(time).transpose()?, data("payload", 2)?)
            }
            "backfill" => {
                let is_missing = given.get_item(3)?.is_truthy()?;
                Call::Backfill(id()?, time(&given.get_item(1)?)?, time(&given.get_item(2)?)?, is_missing)
            }
            "rerun" => Call::Rerun(id()?.into()),
            "cancel" => Call::Cancel(id()?.into()),
            "rebase" => Call::Rebase,
            _ => unreachable!("the host makes no other call"),
        };
        self.with(py, |driver| driver.call(call))
    }

    fn handle(&self, py: Python<'_>, name: &Object<'_>) -> Result<()> {
        let name = read::text(name)?;
        self.with(py, |driver| driver.handle(name))
    }

    fn listen(&self, py: Python<'_>) -> Result<()> {
        self.with(py, kalends::driver::Driver::listen)
    }

    fn start(&self, py: Python<'_>) -> Result<u64> {
        self.with(py, kalends::driver::Driver::start)
    }

    fn run_due(&self, py: Python<'_>, at: Option<&Object<'_>>) -> Result<u64> {
        let at = at.map(time).transpose()?;
        self.link.with(py, |link| link.driver.run_due(at))
    }

    fn stop(&self, py: Python<'_>, grace: f64, timeout: f64, times: Times) -> Result<u64> {
        self.with(py, |driver| driver.stop(grace as i64, timeout as i64, now(times)))
    }

    fn ended(
        &self,
        py: Python<'_>,
        attempt: u64,
        raised: Option<&Object<'_>>,
        is_interrupted: bool,
        times: Times,
    ) -> Result<()> {
        let failure = raised.map(|raised| {
            (carrying(ErrorCode::Invalid, arguments::failure(raised), raised), arguments::stack(raised))
        });
        self.with(py, |driver| driver.ended(attempt, failure, is_interrupted, now(times)))
    }

    fn stuck<'py>(&self, py: Python<'py>, run: &Run, times: Times) -> Result<(Object<'py>, &'static str)> {
        let notice = self.with(py, |driver| driver.stuck(&run.inner, now(times)))?;
        Ok((results::notice(py, &notice, None)?, notice.level().as_str()))
    }

    fn ring(&self, py: Python<'_>, times: Times) -> Result<()> {
        self.with(py, |driver| driver.ring(now(times)))
    }

    fn nudge(&self, py: Python<'_>, retries: bool) -> Result<()> {
        self.with(py, |driver| driver.nudge(retries))
    }

    fn poll<'py>(&self, py: Python<'py>, times: Times) -> Result<Vec<Object<'py>>> {
        self.with(py, |driver| driver.poll(now(times)))?.into_iter().map(|each| effect(py, each)).collect()
    }

    /// How long to sleep, on the clock and in real time.
    fn sleep(&self, py: Python<'_>, times: Times) -> Result<(Option<i64>, Option<i64>)> {
        self.with(py, |driver| driver.sleep(now(times))).map(|sleep| (sleep.clock, sleep.real))
    }

    fn is_active(&self, py: Python<'_>) -> Result<bool> {
        self.with(py, |driver| driver.is_active())
    }

    fn is_busy(&self, py: Python<'_>) -> Result<bool> {
        self.with(py, |driver| driver.is_busy())
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        response: Option<&Object<'_>>,
        times: Times,
    ) -> Result<Option<Object<'py>>> {
        let response = match response {
            None => Response::Nothing,
            Some(records) if self.is_custom => Response::Records(arguments::records(records)?),
            Some(rows) => Response::Rows(rows.extract()?),
        };
        self.link.with(py, |link| link.step(response, now(times)))?.map(|next| command(py, next)).transpose()
    }

    fn settle(&self, py: Python<'_>, raised: Option<&Object<'_>>, times: Times) -> Result<()> {
        let failure = raised.map(|raised| {
            raised.str().map(|text| carrying(ErrorCode::StoreFailed, text.to_string_lossy().into(), raised))
        });
        let outcome = failure.transpose()?.map_or(Ok(()), Err);
        self.link.with(py, |link| {
            link.settle(outcome, now(times));
            Ok(())
        })
    }

    fn forked(&self, py: Python<'_>, seed: String) -> Result<()> {
        self.link.with(py, |link| {
            link.forked(seed);
            Ok(())
        })
    }
}

/// The statements that use a SQLite file as a store of `load` and `commit`.
#[pyfunction]
pub fn sqlite_records(rows: Option<Vec<sql::Row>>, records: Option<&Object<'_>>) -> Result<Statements> {
    Ok(statements(sql::sqlite_records(rows, records.map(arguments::records).transpose()?)?))
}
