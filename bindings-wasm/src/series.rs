//! The functions behind a schedule's edits, spans and conflicts.

use kalends::Zone;
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::{Handle, hold};
use crate::host;
use crate::input::{to_time, to_value};
use crate::output::{Answer, from_value};

#[wasm_bindgen(js_name = scheduleSkip)]
pub fn skip(schedule: &Handle, time: &JsValue) -> Answer<usize> {
    Ok(hold(schedule.schedule().skip(to_time(time)?)?))
}

#[wasm_bindgen(js_name = scheduleMove)]
pub fn move_to(schedule: &Handle, time: &JsValue, to: &JsValue) -> Answer<usize> {
    Ok(hold(schedule.schedule().move_to(to_time(time)?, to_time(to)?)?))
}

#[wasm_bindgen(js_name = scheduleRestore)]
pub fn restore(schedule: &Handle, time: &JsValue) -> Answer<usize> {
    Ok(hold(schedule.schedule().restore(to_time(time)?)?))
}

/// The ids of the two halves.
#[wasm_bindgen(js_name = scheduleSplit)]
pub fn split(schedule: &Handle, time: &JsValue) -> Answer<Array> {
    let (before, after) = schedule.schedule().split(to_time(time)?)?;
    Ok(Array::of2(&hold(before).into(), &hold(after).into()))
}

#[wasm_bindgen(js_name = scheduleWithZone)]
pub fn with_zone(schedule: &Handle, zone: &str) -> Answer<usize> {
    Ok(hold(schedule.schedule().with_timezone(Zone::named_or_local(zone, host::local_zone)?)?))
}

#[wasm_bindgen(js_name = scheduleShifted)]
pub fn shifted(schedule: &Handle, by: &JsValue) -> Answer<usize> {
    Ok(hold(schedule.schedule().shifted(to_value(by)?)?))
}

#[wasm_bindgen(js_name = scheduleParts)]
pub fn parts(schedule: &Handle) -> Answer<JsValue> {
    Ok(from_value(&schedule.schedule().parts()?))
}

#[wasm_bindgen(js_name = scheduleSpans)]
pub fn spans(schedule: &Handle, start: &JsValue, end: &JsValue) -> Answer<Vec<f64>> {
    Ok(in_turn(schedule.schedule().span_epochs(to_time(start)?, to_time(end)?)?))
}

#[wasm_bindgen(js_name = scheduleConflicts)]
pub fn conflicts(schedule: &Handle, other: &Handle, start: &JsValue, end: &JsValue) -> Answer<Vec<f64>> {
    Ok(in_turn(schedule.schedule().conflict_epochs(&other.schedule(), to_time(start)?, to_time(end)?)?))
}

fn in_turn(pairs: Vec<(i64, i64)>) -> Vec<f64> {
    pairs.into_iter().flat_map(|(first, second)| [first as f64, second as f64]).collect()
}
