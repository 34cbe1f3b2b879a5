//! The functions behind `describe`, `lint`, `explain`, `convert` and `inspect`.

use std::ops::Range;

use kalends::{DescribeOptions, HourCycle, Warning};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::Handle;
use crate::input::to_time;
use crate::locale::loaded;
use crate::output::{Answer, from_span, from_value, nullable, object};

#[wasm_bindgen(js_name = scheduleDescribe)]
pub fn describe(schedule: &Handle, clock: f64, locale: usize, brief: bool) -> Answer<String> {
    Ok(schedule.schedule().describe(to_options(clock, locale, brief)?))
}

#[wasm_bindgen(js_name = hoursDescribe)]
pub fn describe_hours(hours: &Handle, clock: f64, locale: usize, brief: bool) -> Answer<String> {
    Ok(hours.hours().describe(to_options(clock, locale, brief)?))
}

fn to_options(clock: f64, locale: usize, brief: bool) -> kalends::Result<DescribeOptions> {
    let clock = HourCycle::from_hours(if clock.fract() == 0.0 { clock as i64 } else { 0 })?;
    Ok(DescribeOptions { locale: loaded(locale), clock, brief })
}

#[wasm_bindgen(js_name = scheduleLint)]
pub fn lint(schedule: &Handle, now: &JsValue, locale: usize) -> Answer<JsValue> {
    Ok(from_warnings(&schedule.schedule().lint_in(to_time(now)?, loaded(locale))?))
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
        ("code", answer.code.into()),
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

#[wasm_bindgen]
pub fn inspect(text: &str, dialect: &str, locale: usize) -> JsValue {
    let inspection = kalends::inspect_in(text, Some(dialect), loaded(locale));
    let fields = Array::new();
    for field in &inspection.fields {
        let span = in_utf16(text, &field.span);
        let values = field
            .values
            .as_ref()
            .map(|values| values.iter().map(|value| JsValue::from(*value as f64)).collect::<Array>());
        fields.push(&object([
            ("name", field.name.into()),
            ("label", field.label.as_str().into()),
            ("span", span),
            ("help", field.help.as_str().into()),
            ("values", nullable(values)),
        ]));
    }
    object([("form", nullable(inspection.form)), ("fields", fields.into()), ("error", JsValue::NULL)])
}

fn from_warnings(warnings: &[Warning]) -> JsValue {
    let list = Array::new();
    for warning in warnings {
        let place = warning.text.as_deref().zip(warning.span.as_ref());
        list.push(&object([
            ("code", warning.code.into()),
            ("message", warning.message.as_str().into()),
            ("hint", warning.hint.as_str().into()),
            ("fix", nullable(warning.fix.as_deref())),
            ("text", nullable(warning.text.as_deref())),
            ("span", nullable(place.map(|(text, span)| in_utf16(text, span)))),
            ("path", nullable(warning.path.as_deref())),
        ]));
    }
    list.into()
}

fn in_utf16(text: &str, bytes: &Range<usize>) -> JsValue {
    let index = |byte: usize| text[..byte].chars().map(char::len_utf16).sum();
    from_span(index(bytes.start)..index(bytes.end))
}
