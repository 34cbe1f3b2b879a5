//! The object behind the `Engine` class, and `loadJobs`.

mod driver;
mod results;

use std::cell::{RefCell, RefMut};

use kalends::engine::{self, Options, Record, Ticket};
use kalends::{Calendar, Duration, Error, ErrorCode, Value, Zone};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::host;
use crate::input::{to_limits, to_time, to_value};
use crate::output::{Answer, from_job, nullable};

#[wasm_bindgen]
pub struct Engine(RefCell<engine::Engine>);

impl Engine {
    fn inner(&self) -> Answer<RefMut<'_, engine::Engine>> {
        borrow(&self.0)
    }
}

fn borrow<T>(cell: &RefCell<T>) -> Answer<RefMut<'_, T>> {
    let busy = |_| Error::new(ErrorCode::Invalid, "a code calendar cannot call the engine that is asking it");
    Ok(cell.try_borrow_mut().map_err(busy)?)
}

fn options(calendars: &JsValue, limits: &JsValue) -> Answer<Options> {
    let limits = to_limits(limits)?.unwrap_or_default();
    let mut options = Options::default().limits(limits).local_zone(host::local_zone);
    if let Value::Map(calendars) = to_value(calendars)? {
        for (name, calendar) in calendars {
            let calendar = Calendar::with_limits(calendar, limits);
            let calendar = calendar.map_err(|error| error.under_key(&name).under_key("calendars"))?;
            options = options.calendar(name, calendar);
        }
    }
    Ok(options)
}

/// `fields` holds each record's job, key and value in turn.
fn to_records(fields: &Array) -> Vec<Record> {
    let text = |at| fields.get(at).as_string();
    let record = |at| Record {
        job: text(at).unwrap_or_default(),
        key: text(at + 1).unwrap_or_default(),
        value: text(at + 2),
        wake: None,
    };
    (0..fields.length()).step_by(3).map(record).collect()
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(
        calendars: &JsValue,
        limits: &JsValue,
        handlers: Option<Vec<String>>,
        durable: bool,
        snapshot: Option<String>,
    ) -> Answer<Engine> {
        let mut options = options(calendars, limits)?.durable(durable);
        if let Some(handlers) = handlers {
            options = options.handlers(handlers);
        }
        Ok(Self(RefCell::new(match snapshot {
            Some(text) => engine::Engine::restore(&text, options)?,
            None => engine::Engine::new(options),
        })))
    }

    pub fn add(&self, job: &JsValue, now: &JsValue) -> Answer<Array> {
        let job = to_value(job)?;
        Ok(results::status(&self.inner()?.add(&job, to_time(now)?)?))
    }

    pub fn remove(&self, id: &str, now: &JsValue) -> Answer<bool> {
        Ok(self.inner()?.remove(id, to_time(now)?)?)
    }

    pub fn get(&self, id: &str) -> Answer<Option<Array>> {
        Ok(self.inner()?.get(id).as_ref().map(results::status))
    }

    pub fn jobs(&self) -> Answer<Array> {
        Ok(self.inner()?.jobs().iter().map(results::status).collect())
    }

    pub fn pause(&self, id: &str, now: &JsValue) -> Answer<Array> {
        Ok(results::status(&self.inner()?.pause(id, to_time(now)?)?))
    }

    pub fn resume(&self, id: &str, now: &JsValue) -> Answer<Array> {
        Ok(results::status(&self.inner()?.resume(id, to_time(now)?)?))
    }

    pub fn tick(&self, now: &JsValue, limit: f64) -> Answer<String> {
        Ok(results::runs(&self.inner()?.tick(to_time(now)?, Some(limit as usize))?))
    }

    pub fn finish(&self, id: &str, attempt: u32, now: &JsValue, error: Option<String>) -> Answer<bool> {
        Ok(self.inner()?.finish(&Ticket::new(id, attempt)?, to_time(now)?, error.as_deref())?)
    }

    pub fn release(&self, id: &str, attempt: u32, now: &JsValue) -> Answer<bool> {
        Ok(self.inner()?.release(&Ticket::new(id, attempt)?, to_time(now)?)?)
    }

    pub fn emit(&self, event: &JsValue, now: &JsValue) -> Answer<Vec<String>> {
        let event = to_value(event)?;
        Ok(self.inner()?.emit(event, to_time(now)?)?)
    }

    pub fn trigger(&self, id: &str, now: &JsValue) -> Answer<String> {
        Ok(self.inner()?.trigger(id, to_time(now)?)?)
    }

    pub fn backfill(&self, id: &str, start: &JsValue, end: &JsValue, now: &JsValue) -> Answer<Vec<String>> {
        Ok(self.inner()?.backfill(id, to_time(start)?, to_time(end)?, to_time(now)?)?)
    }

    pub fn rebase(&self, now: &JsValue) -> Answer<Vec<String>> {
        Ok(self.inner()?.rebase(to_time(now)?)?)
    }

    pub fn recover(&self, now: &JsValue, jobs: Option<Vec<String>>) -> Answer<()> {
        Ok(self.inner()?.recover(to_time(now)?, jobs.as_deref())?)
    }

    #[wasm_bindgen(js_name = nextWake)]
    pub fn next_wake(&self) -> Answer<Option<f64>> {
        Ok(self.inner()?.next_wake().map(|time| time as f64))
    }

    #[wasm_bindgen(js_name = nextDeadline)]
    pub fn next_deadline(&self) -> Answer<Option<f64>> {
        Ok(self.inner()?.next_deadline().map(|time| time as f64))
    }

    pub fn materialize(&self, now: &JsValue, lookahead: &JsValue) -> Answer<String> {
        let lookahead =
            if lookahead.is_null() { None } else { Some(Duration::from_value(&to_value(lookahead)?)?) };
        Ok(results::runs(&self.inner()?.materialize(to_time(now)?, lookahead)?))
    }

    pub fn notices(&self) -> Answer<Array> {
        Ok(self.inner()?.notices().iter().map(results::notice).collect())
    }

    pub fn aborts(&self) -> Answer<Array> {
        Ok(self.inner()?.aborts().iter().map(results::abort).collect())
    }

    #[wasm_bindgen(js_name = addHandler)]
    pub fn add_handler(&self, name: &str) -> Answer<()> {
        self.inner().map(|mut inner| inner.add_handler(name))
    }

    #[wasm_bindgen(js_name = removeHandler)]
    pub fn remove_handler(&self, name: &str) -> Answer<()> {
        self.inner().map(|mut inner| inner.remove_handler(name))
    }

    pub fn snapshot(&self) -> Answer<String> {
        Ok(self.inner()?.snapshot()?)
    }

    pub fn changes(&self) -> Answer<Array> {
        Ok(results::records(self.inner()?.changes()?))
    }

    pub fn load(&self, fields: &Array) -> Answer<()> {
        Ok(self.inner()?.load(to_records(fields))?)
    }

    pub fn unload(&self, jobs: Option<Vec<String>>) -> Answer<()> {
        self.inner().map(|mut inner| inner.unload(jobs.as_deref()))
    }

    pub fn routing(&self, id: &str) -> Answer<JsValue> {
        Ok(nullable(self.inner()?.routing(id).map(results::routing)))
    }
}

/// For hosts' clocks and waits. A day is 24 hours.
#[wasm_bindgen(js_name = addDuration)]
pub fn add_duration(time: &JsValue, duration: &JsValue) -> Answer<f64> {
    let time = to_time(time)?.epoch_millis(&Zone::UTC)?;
    Ok(Duration::from_value(&to_value(duration)?)?.add_to(time, &Zone::UTC) as f64)
}

#[wasm_bindgen(js_name = loadJobs)]
pub fn load_jobs(source: &JsValue, id: Option<String>, limits: &JsValue) -> Answer<Array> {
    let limits = to_limits(limits)?.unwrap_or_default();
    Ok(kalends::import::load_jobs(to_value(source)?, id.as_deref(), &limits)?.iter().map(from_job).collect())
}
