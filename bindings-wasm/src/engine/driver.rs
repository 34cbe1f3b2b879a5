//! The driver behind the schedulers. Its only caller is `npm/src/host`.
//!
//! Effects and commands cross as arrays that start with their name.

use std::cell::{Cell, RefCell};
use std::error::Error as _;

use kalends::driver::sql::{self, Command, Link, Postgres, Response, Row, Statement, Store};
use kalends::driver::{self, Call, Config, Effect, Listing, Now, Retention, Storage};
use kalends::{Error, ErrorCode};
use wasm_bindgen::prelude::*;

use super::{borrow, options, results, to_records};
use crate::builtins::Array;
use crate::code_calendar::Thrown;
use crate::input::{to_time, to_value};
use crate::output::{Answer, from_error, nullable};

/// `Settings` in `npm/src/host/loop.ts`: the store's kind, the seed, the concurrency, whether notices are logged,
/// whether the clock's timers can be trusted, and PostgreSQL's schema, lease and poll.
type Settings = (String, String, f64, bool, bool, Option<(Option<String>, f64, f64)>);

fn list<const N: usize>(items: [JsValue; N]) -> JsValue {
    items.into_iter().collect::<Array>().into()
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Answer<T> {
    Ok(serde_json::from_str(json)
        .map_err(|error| Error::new(ErrorCode::StoreFailed, format!("the store is damaged: {error}")))?)
}

/// A value that the core hands back as it was given.
fn carrying(code: ErrorCode, thrown: JsValue) -> Error {
    let thrown = Thrown::new(thrown);
    Error::new(code, thrown.to_string()).caused_by(Box::new(thrown))
}

fn carried(error: &Error) -> JsValue {
    let given = error.source().and_then(|source| source.downcast_ref::<Thrown>());
    given
        .filter(|_| error.code() != ErrorCode::CalendarFailed)
        .map_or_else(|| from_error(error), |given| given.value.clone())
}

fn statements(statements: &[Statement]) -> String {
    results::json(
        &statements.iter().map(|statement| (&statement.sql, &statement.parameters)).collect::<Vec<_>>(),
    )
}

fn answer(answer: driver::Answer) -> JsValue {
    match answer {
        driver::Answer::Done => JsValue::UNDEFINED,
        driver::Answer::Flag(flag) => flag.into(),
        driver::Answer::Id(id) => id.into(),
        driver::Answer::Ids(ids) => ids.into_iter().collect::<Array>().into(),
        driver::Answer::Backfilled(runs) => runs.ids().into_iter().collect::<Array>().into(),
        driver::Answer::Status(status) => nullable(status.as_deref().map(results::status)),
        driver::Answer::Statuses(statuses) => statuses.iter().map(results::status).collect::<Array>().into(),
        driver::Answer::Synced(synced) => {
            results::json(&[synced.added, synced.changed, synced.removed]).into()
        }
        driver::Answer::Records(records) => {
            results::json(&records.iter().map(results::record_row).collect::<Vec<_>>()).into()
        }
        driver::Answer::Count(count) => (count as f64).into(),
    }
}

fn effect(effect: Effect) -> JsValue {
    let number = |number: u64| JsValue::from(number as f64);
    match effect {
        Effect::Transact => list(["transact".into()]),
        Effect::Disconnect => list(["disconnect".into()]),
        Effect::Start(attempt, run, round) => {
            list(["start".into(), number(attempt), results::run(&run).into(), nullable(round.map(number))])
        }
        Effect::Cancel(attempt, why) => {
            list(["cancel".into(), number(attempt), why.code().into(), why.fate().into()])
        }
        Effect::Abandon(attempt) => list(["abandon".into(), number(attempt)]),
        Effect::Report(notice, cause) => list([
            "report".into(),
            results::notice(&notice),
            notice.level().as_str().into(),
            cause.as_ref().map(carried).into(),
        ]),
        Effect::Record(record) => list([
            "record".into(),
            results::json(&results::record_row(&record)).into(),
            record.start.is_some().into(),
        ]),
        Effect::Answer(call, Ok(given)) => list(["answer".into(), number(call), answer(given)]),
        Effect::Answer(call, Err(error)) => list(["refuse".into(), number(call), carried(&error)]),
        Effect::Forget(handler) => list(["forget".into(), handler.into()]),
    }
}

fn command(command: Command) -> JsValue {
    match command {
        Command::Load => list(["load".into()]),
        Command::Commit(records) => list(["commit".into(), results::records(records).into()]),
        Command::Run(all) => list(["run".into(), statements(&all).into()]),
        Command::Lock => list(["lock".into()]),
        Command::Beat(all, period) => list(["beat".into(), statements(&all).into(), (period as f64).into()]),
        Command::Unlock => list(["unlock".into()]),
        Command::Close => list(["close".into()]),
    }
}

/// See `kalends::driver`. Each call is at the time that was last given to `at`.
#[wasm_bindgen]
pub struct Driver {
    link: RefCell<Link>,
    now: Cell<Now>,
}

impl Driver {
    fn with<T>(&self, call: impl FnOnce(&mut driver::Driver, Now) -> T) -> Answer<T> {
        Ok(call(&mut borrow(&self.link)?.driver, self.now.get()))
    }
}

#[wasm_bindgen]
impl Driver {
    #[wasm_bindgen(constructor)]
    pub fn new(
        settings: &str,
        calendars: &JsValue,
        limits: &JsValue,
        history: &JsValue,
        timezone: &JsValue,
    ) -> Answer<Driver> {
        let (kind, seed, concurrency, logs, trusts_timers, postgres): Settings = parse(settings)?;
        let store = match (kind.as_str(), postgres) {
            (_, Some((schema, lease, poll))) => {
                Store::Postgres(Postgres { schema, lease: lease as i64, poll: poll as i64 })
            }
            ("custom", _) => Store::Custom,
            ("sqlite", _) => Store::Sqlite,
            ("durable", _) => Store::Durable,
            _ => Store::Memory,
        };
        let (concurrency, is_stateless) = (concurrency as usize, kind == "stateless");
        let history = Retention::read(&to_value(history)?, !is_stateless && kind != "durable")?;
        let options = options(calendars, limits)?.timezone(to_value(timezone)?)?;
        let config = Config {
            concurrency,
            logs,
            trusts_timers,
            is_stateless,
            history,
            ..Config::new(Storage::Memory, seed)
        };
        Ok(Self { link: RefCell::new(Link::new(options, config, store)), now: Cell::default() })
    }

    pub fn at(&self, wall: f64, steady: f64, real: f64) {
        self.now.set(Now { wall: wall as i64, steady: steady as i64, real: real as i64 });
    }

    /// The call's number, and the handler's name.
    pub fn add(&self, job: &JsValue, has_handler: bool) -> Answer<Array> {
        let document = to_value(job)?;
        let (job, handler) = self.with(|driver, _| driver.read_job(&document, has_handler))??;
        Ok(Array::of2(&self.with(|driver, _| driver.call(Call::Add(job)) as f64)?.into(), &handler.into()))
    }

    pub fn call(
        &self,
        name: &str,
        id: String,
        first: &JsValue,
        second: &JsValue,
        third: &JsValue,
    ) -> Answer<f64> {
        let call = match name {
            "remove" => Call::Remove(id),
            "get" => Call::Get(id),
            "sync" => {
                let read = |job: JsValue, index| {
                    let document = to_value(&job)?;
                    let read = self.with(|driver, _| driver.read_job(&document, false))?;
                    Ok(read.map_err(|error| error.under_index(index))?.0)
                };
                let jobs =
                    first.unchecked_ref::<Array>().iter().zip(0..).map(|(job, index)| read(job, index));
                Call::sync(&id, jobs.collect::<Answer<_>>()?)?
            }
            "jobs" => Call::Jobs(Listing {
                after: id,
                limit: first.as_f64().map_or(usize::MAX, |limit| limit as usize),
                prefix: second.as_string().unwrap_or_default(),
                overdue: None,
            }),
            "runs" => {
                let filter = to_value(first)?;
                Call::Runs(self.with(|driver, _| driver.read_filter(&filter))??)
            }
            "backlog" => Call::Backlog,
            "emit" => {
                let event = to_value(first)?;
                Call::Emit(self.with(|driver, _| driver.read_event(event))??)
            }
            "pause" => Call::Pause(id),
            "resume" => Call::Resume(id),
            "trigger" => {
                let time = (!first.is_undefined() && !first.is_null()).then(|| to_time(first)).transpose()?;
                Call::Trigger(id, time, to_value(second)?)
            }
            "backfill" => {
                Call::Backfill(id, to_time(first)?, to_time(second)?, third.as_bool() == Some(true))
            }
            "rerun" => Call::Rerun(id.into()),
            "cancel" => Call::Cancel(id.into()),
            "rebase" => Call::Rebase,
            _ => unreachable!("the host makes no other call"),
        };
        self.with(|driver, _| driver.call(call) as f64)
    }

    pub fn handle(&self, name: &str) -> Answer<()> {
        self.with(|driver, _| driver.handle(name))
    }

    pub fn listen(&self) -> Answer<()> {
        self.with(|driver, _| driver.listen())
    }

    pub fn start(&self) -> Answer<f64> {
        self.with(|driver, _| driver.start() as f64)
    }

    #[wasm_bindgen(js_name = runDue)]
    pub fn run_due(&self, time: &JsValue) -> Answer<f64> {
        let time = (!time.is_undefined()).then(|| to_time(time)).transpose()?;
        Ok(self.with(|driver, _| driver.run_due(time))?? as f64)
    }

    pub fn stop(&self, grace: f64, timeout: f64) -> Answer<f64> {
        self.with(|driver, now| driver.stop(grace as i64, timeout as i64, now) as f64)
    }

    pub fn ended(&self, attempt: f64, thrown: JsValue, stack: Option<String>) -> Answer<()> {
        let failure = (!thrown.is_undefined())
            .then(|| (carrying(ErrorCode::Invalid, thrown), stack.unwrap_or_default()));
        self.with(|driver, now| driver.ended(attempt as u64, failure, false, now))
    }

    pub fn excuse(&self, millis: f64) -> Answer<()> {
        self.with(|driver, _| driver.excuse(millis as i64))
    }

    pub fn ring(&self) -> Answer<()> {
        self.with(driver::Driver::ring)
    }

    pub fn nudge(&self, retries: bool) -> Answer<()> {
        self.with(|driver, _| driver.nudge(retries))
    }

    pub fn poll(&self) -> Answer<Array> {
        Ok(self.with(driver::Driver::poll)?.into_iter().map(effect).collect())
    }

    /// How long to sleep, on the clock and in real time. Infinity is for ever.
    pub fn sleep(&self) -> Answer<Array> {
        let sleep = self.with(|driver, now| driver.sleep(now))?;
        let [clock, real] =
            [sleep.clock, sleep.real].map(|delay| delay.map_or(f64::INFINITY, |delay| delay as f64));
        Ok(Array::of2(&clock.into(), &real.into()))
    }

    /// `response` is nothing, rows as JSON, or records as for `Engine.load`.
    pub fn step(&self, response: &JsValue) -> Answer<JsValue> {
        let response = match response.as_string() {
            Some(rows) => Response::Rows(parse(&rows)?),
            None if response.is_undefined() => Response::Nothing,
            None => Response::Records(to_records(response.unchecked_ref())),
        };
        Ok(borrow(&self.link)?.step(response, self.now.get())?.map(command).into())
    }

    pub fn settle(&self, thrown: JsValue) -> Answer<()> {
        let outcome =
            if thrown.is_undefined() { Ok(()) } else { Err(carrying(ErrorCode::StoreFailed, thrown)) };
        borrow(&self.link).map(|mut link| link.settle(outcome, self.now.get()))
    }

    /// How many times it has made or migrated the tables.
    pub fn migrations(&self) -> Answer<u32> {
        Ok(borrow(&self.link)?.migrations)
    }
}

/// The statements that use a SQLite file as a store of `load` and `commit`.
#[wasm_bindgen(js_name = sqliteRecords)]
pub fn sqlite_records(rows: Option<String>, records: Option<Array>) -> Answer<String> {
    let rows: Option<Vec<Row>> = rows.map(|rows| parse(&rows)).transpose()?;
    Ok(statements(&sql::sqlite_records(rows, records.as_ref().map(to_records))?))
}
