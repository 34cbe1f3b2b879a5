//! The functions behind the `Schedule` class.

use kalends::{Preview, Schedule, Time};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::{Handle, held_schedule, hold};
use crate::input::{to_time, to_value, with_options};
use crate::output::{Answer, date, from_date, from_value, nullable, object, or_failed};
use crate::{host, reach};

#[wasm_bindgen(js_name = scheduleNew)]
pub fn new(source: &JsValue, keys: &JsValue, limits: &JsValue) -> Answer<usize> {
    Ok(hold(reach::build(with_options(Schedule::builder(to_value(source)?), keys, limits)?)?))
}

/// [`new`] for the commonest call, which needs no document to be read across the boundary.
#[wasm_bindgen(js_name = scheduleFromText)]
pub fn from_text(text: String, zone: Option<String>) -> f64 {
    let mut builder = Schedule::builder(text).local_zone(host::local_zone);
    if let Some(zone) = zone {
        builder = builder.timezone(zone);
    }
    or_failed(reach::build(builder).map(|schedule| hold(schedule) as f64))
}

/// The nearest occurrence in one direction, or NaN.
#[wasm_bindgen(js_name = scheduleSeek)]
pub fn seek(schedule: &Handle, time: &JsValue, forward: bool) -> Answer<f64> {
    Ok(nearest(&schedule.schedule(), to_time(time)?, forward)?)
}

/// [`seek`] for the commonest call. With only numbers to pass, it takes a fraction of the time.
#[wasm_bindgen(js_name = scheduleSeekMillis)]
pub fn seek_millis(id: usize, millis: f64, forward: bool) -> f64 {
    or_failed(
        Time::from_fractional_millis(millis).and_then(|time| nearest(&held_schedule(id), time, forward)),
    )
}

fn nearest(schedule: &Schedule, time: Time, forward: bool) -> kalends::Result<f64> {
    let found = if forward { schedule.next_epoch(time)? } else { schedule.prev_epoch(time)? };
    Ok(found.map_or(f64::NAN, |epoch| epoch as f64))
}

#[wasm_bindgen(js_name = scheduleTake)]
pub fn take(schedule: &Handle, count: f64, after: &JsValue) -> Answer<Vec<f64>> {
    Ok(to_floats(schedule.schedule().take_epochs(count as usize, to_time(after)?)?))
}

#[wasm_bindgen(js_name = scheduleEpochs)]
pub fn epochs(schedule: &Handle, start: &JsValue, end: &JsValue) -> Answer<Vec<f64>> {
    Ok(to_floats(schedule.schedule().epochs(to_time(start)?, to_time(end)?)?))
}

fn to_floats(epochs: Vec<i64>) -> Vec<f64> {
    epochs.into_iter().map(|epoch| epoch as f64).collect()
}

#[wasm_bindgen(js_name = scheduleCount)]
pub fn count(schedule: &Handle, start: &JsValue, end: &JsValue) -> Answer<f64> {
    Ok(reach::count(&schedule.schedule(), to_time(start)?, to_time(end)?)? as f64)
}

#[wasm_bindgen(js_name = scheduleMatches)]
pub fn matches(schedule: &Handle, time: &JsValue) -> Answer<bool> {
    Ok(schedule.schedule().matches(to_time(time)?)?)
}

#[wasm_bindgen(js_name = scheduleWindow)]
pub fn window(schedule: &Handle, time: &JsValue) -> Answer<Array> {
    let bounds = schedule.schedule().window_epochs(to_time(time)?)?;
    Ok(bounds.into_iter().map(|bound| nullable(bound.map(date))).collect())
}

#[wasm_bindgen(js_name = schedulePreview)]
pub fn preview(schedule: &Handle, count: f64, after: &JsValue) -> Answer<Array> {
    let previews = schedule.schedule().preview(count as usize, to_time(after)?)?;
    Ok(previews.into_iter().map(from_preview).collect())
}

fn from_preview(preview: Preview) -> JsValue {
    object([
        ("time", date(preview.time.timestamp_millis())),
        ("local", preview.local.into()),
        ("origin", nullable(preview.origin.map(from_date))),
        ("original", date(preview.original.timestamp_millis())),
        ("note", nullable(preview.note)),
    ])
}

#[wasm_bindgen(js_name = scheduleZone)]
pub fn zone(schedule: &Handle) -> String {
    schedule.schedule().zone().to_string()
}

#[wasm_bindgen(js_name = scheduleDocument)]
pub fn document(schedule: &Handle) -> Answer<JsValue> {
    Ok(from_value(&reach::document(&schedule.schedule())?))
}
