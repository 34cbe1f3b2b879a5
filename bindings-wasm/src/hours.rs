//! The functions behind the `Hours` class.

use kalends::chrono::{DateTime, FixedOffset};
use kalends::{Duration, Hours};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::{Handle, hold};
use crate::input::{to_amount, to_time, to_value, with_options};
use crate::output::{Answer, date, from_value, nullable};

#[wasm_bindgen(js_name = hoursNew)]
pub fn new(source: &JsValue, keys: &JsValue, limits: &JsValue) -> Answer<usize> {
    Ok(hold(with_options(Hours::builder(to_value(source)?), keys, limits)?.build()?))
}

#[wasm_bindgen(js_name = hoursContains)]
pub fn contains(hours: &Handle, time: &JsValue) -> Answer<bool> {
    Ok(hours.hours().contains(to_time(time)?)?)
}

#[wasm_bindgen(js_name = hoursNext)]
pub fn next(hours: &Handle, after: &JsValue, opening: bool) -> Answer<JsValue> {
    let (hours, after) = (hours.hours(), to_time(after)?);
    Ok(nullable(if opening { hours.next_open(after)? } else { hours.next_close(after)? }.map(from_time)))
}

#[wasm_bindgen(js_name = hoursAdd)]
pub fn add(hours: &Handle, time: &JsValue, amount: &JsValue) -> Answer<JsValue> {
    Ok(nullable(hours.hours().add(to_time(time)?, to_amount(amount)?)?.map(from_time)))
}

#[wasm_bindgen(js_name = hoursElapsed)]
pub fn elapsed(hours: &Handle, start: &JsValue, end: &JsValue) -> Answer<f64> {
    let elapsed = hours.hours().elapsed(to_time(start)?, to_time(end)?)?;
    Ok(from_micros(elapsed.num_microseconds().unwrap_or_default()))
}

/// A length in milliseconds, exact if it is a whole number of them.
pub fn from_micros(micros: i64) -> f64 {
    (micros / 1_000) as f64 + (micros % 1_000) as f64 / 1e3
}

#[wasm_bindgen(js_name = hoursBetween)]
pub fn between(hours: &Handle, start: &JsValue, end: &JsValue) -> Answer<Array> {
    Ok(from_spans(hours.hours().between(to_time(start)?, to_time(end)?)?))
}

/// `busy` holds the handles of schedules.
#[wasm_bindgen(js_name = hoursFree)]
pub fn free(
    hours: &Handle,
    busy: &Array,
    start: &JsValue,
    end: &JsValue,
    lasting: &JsValue,
) -> Answer<Array> {
    let busy: Vec<_> = busy.iter().map(|handle| handle.unchecked_ref::<Handle>().schedule()).collect();
    let lasting = if lasting.is_null() { None } else { Some(Duration::from_value(&to_value(lasting)?)?) };
    Ok(from_spans(hours.hours().free(&busy, to_time(start)?, to_time(end)?, lasting)?))
}

fn from_spans(spans: Vec<(DateTime<FixedOffset>, DateTime<FixedOffset>)>) -> Array {
    spans.into_iter().map(|(start, end)| Array::of2(&from_time(start), &from_time(end))).collect()
}

#[wasm_bindgen(js_name = hoursZone)]
pub fn zone(hours: &Handle) -> String {
    hours.hours().zone().to_string()
}

#[wasm_bindgen(js_name = hoursDocument)]
pub fn document(hours: &Handle) -> Answer<JsValue> {
    Ok(from_value(&hours.hours().to_document()?))
}

fn from_time(time: DateTime<FixedOffset>) -> JsValue {
    date(time.timestamp_millis())
}
