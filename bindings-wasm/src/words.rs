//! The functions behind a schedule's `describe` and `lint`, and `inspect`.

use std::ops::Range;

use kalends::{DescribeOptions, HourCycle, TextForm, Warning};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::Handle;
use crate::input::to_time;
use crate::locale::loaded;
use crate::output::{Answer, from_span, nullable, object};
use crate::reach;

#[wasm_bindgen(js_name = scheduleDescribe)]
pub fn describe(schedule: &Handle, clock: f64, locale: usize, brief: bool) -> Answer<String> {
    Ok(reach::describe(&schedule.schedule(), to_options(clock, locale, brief)?))
}

pub fn to_options(clock: f64, locale: usize, brief: bool) -> kalends::Result<DescribeOptions> {
    let clock = HourCycle::from_hours(if clock.fract() == 0.0 { clock as i64 } else { 0 })?;
    Ok(DescribeOptions { locale: loaded(locale), clock, brief })
}

#[wasm_bindgen(js_name = scheduleLint)]
pub fn lint(schedule: &Handle, now: &JsValue, locale: usize) -> Answer<JsValue> {
    Ok(from_warnings(&reach::lint(&schedule.schedule(), to_time(now)?, loaded(locale))?))
}

#[wasm_bindgen]
pub fn inspect(text: &str, dialect: &str, locale: usize) -> JsValue {
    let inspection = reach::inspect_in(text, dialect.parse().ok(), loaded(locale));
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
    object([
        ("form", nullable(inspection.form.map(TextForm::as_str))),
        ("fields", fields.into()),
        ("error", JsValue::NULL),
    ])
}

pub fn from_warnings(warnings: &[Warning]) -> JsValue {
    let list = Array::new();
    for warning in warnings {
        let place = warning.text.as_deref().zip(warning.span.as_ref());
        list.push(&object([
            ("code", warning.code.as_str().into()),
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
