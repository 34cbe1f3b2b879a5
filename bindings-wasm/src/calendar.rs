//! The functions behind the `Calendar` class. Dates cross as `YYYY-MM-DD`.

use kalends::{Calendar, parse_date};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::{Handle, hold};
use crate::input::{to_limits, to_value};
use crate::output::{Answer, from_date, from_value, nullable};

#[wasm_bindgen(js_name = calendarNew)]
pub fn new(source: &JsValue, limits: &JsValue) -> Answer<usize> {
    let source = to_value(source)?;
    Ok(hold(match to_limits(limits)? {
        Some(limits) => Calendar::with_limits(source, limits)?,
        None => Calendar::new(source)?,
    }))
}

#[wasm_bindgen(js_name = calendarContains)]
pub fn contains(calendar: &Handle, date: &str) -> Answer<bool> {
    Ok(calendar.calendar().contains(parse_date(date)?)?)
}

#[wasm_bindgen(js_name = calendarBetween)]
pub fn between(calendar: &Handle, start: &str, end: &str) -> Answer<Array> {
    let dates = calendar.calendar().between(parse_date(start)?, parse_date(end)?)?;
    Ok(dates.into_iter().map(from_date).collect())
}

#[wasm_bindgen(js_name = calendarToIcs)]
pub fn to_ics(calendar: &Handle, start: &str, end: &str, summary: Option<String>) -> Answer<String> {
    Ok(calendar.calendar().to_ics(parse_date(start)?, parse_date(end)?, summary.as_deref())?)
}

#[wasm_bindgen(js_name = calendarCount)]
pub fn count(calendar: &Handle, start: &str, end: &str) -> Answer<f64> {
    Ok(calendar.calendar().count(parse_date(start)?, parse_date(end)?)? as f64)
}

#[wasm_bindgen(js_name = calendarDistance)]
pub fn distance(calendar: &Handle, start: &str, end: &str) -> Answer<f64> {
    Ok(calendar.calendar().distance(parse_date(start)?, parse_date(end)?)? as f64)
}

#[wasm_bindgen(js_name = calendarRoll)]
pub fn roll(calendar: &Handle, date: &str, by: &JsValue) -> Answer<JsValue> {
    Ok(nullable(calendar.calendar().roll(parse_date(date)?, to_value(by)?)?.map(from_date)))
}

#[wasm_bindgen(js_name = calendarAdd)]
pub fn add(calendar: &Handle, date: &str, count: f64) -> Answer<JsValue> {
    Ok(nullable(calendar.calendar().add(parse_date(date)?, count as i64)?.map(from_date)))
}

#[wasm_bindgen(js_name = calendarUnion)]
pub fn union(left: &Handle, right: &Handle) -> Answer<usize> {
    Ok(hold(left.calendar().union(&right.calendar())?))
}

#[wasm_bindgen(js_name = calendarIntersection)]
pub fn intersection(left: &Handle, right: &Handle) -> Answer<usize> {
    Ok(hold(left.calendar().intersection(&right.calendar())?))
}

#[wasm_bindgen(js_name = calendarDifference)]
pub fn difference(left: &Handle, right: &Handle) -> Answer<usize> {
    Ok(hold(left.calendar().difference(&right.calendar())?))
}

#[wasm_bindgen(js_name = calendarSymmetricDifference)]
pub fn symmetric_difference(left: &Handle, right: &Handle) -> Answer<usize> {
    Ok(hold(left.calendar().symmetric_difference(&right.calendar())?))
}

#[wasm_bindgen(js_name = calendarFreeze)]
pub fn freeze(calendar: &Handle, start: &str, end: &str, is_strict: bool) -> Answer<usize> {
    let freeze = if is_strict { Calendar::freeze_strict } else { Calendar::freeze };
    Ok(hold(freeze(&calendar.calendar(), parse_date(start)?, parse_date(end)?)?))
}

#[wasm_bindgen(js_name = calendarDocument)]
pub fn document(calendar: &Handle) -> Answer<JsValue> {
    Ok(from_value(&calendar.calendar().to_document()?))
}
