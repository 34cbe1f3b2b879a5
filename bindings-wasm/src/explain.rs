//! The functions behind `explain` and `convert`, and the words for calendars and hours.

use wasm_bindgen::prelude::*;

use crate::handle::Handle;
use crate::input::to_time;
use crate::locale::loaded;
use crate::output::{Answer, from_value, object};
use crate::words::{from_warnings, to_options};

#[wasm_bindgen(js_name = hoursDescribe)]
pub fn describe_hours(hours: &Handle, clock: f64, locale: usize, brief: bool) -> Answer<String> {
    Ok(hours.hours().describe(to_options(clock, locale, brief)?))
}

#[wasm_bindgen(js_name = calendarLint)]
pub fn lint_calendar(calendar: &Handle, locale: usize) -> Answer<JsValue> {
    Ok(from_warnings(&calendar.calendar().lint_in(loaded(locale))?))
}

#[wasm_bindgen(js_name = scheduleExplain)]
pub fn explain(schedule: &Handle, time: &JsValue) -> Answer<JsValue> {
    let answer = schedule.schedule().explain(to_time(time)?)?;
    Ok(object([
        ("matches", answer.matches.into()),
        ("code", answer.code.as_str().into()),
        ("reason", answer.reason.into()),
    ]))
}

/// The converted schedule comes as its document.
#[wasm_bindgen(js_name = scheduleConvert)]
pub fn convert(schedule: &Handle, target: &str) -> Answer<JsValue> {
    let conversion = schedule.schedule().convert(target)?;
    Ok(object([
        ("text", conversion.text.into()),
        ("schedule", from_value(&conversion.schedule.to_live_document())),
        ("warnings", from_warnings(&conversion.warnings)),
    ]))
}
