//! The WebAssembly behind `kalends/text`. It only turns English into a document, which the library then builds.

use kalends::phrase::{Given, read};
use kalends::{Error, Value};
use wasm_bindgen::prelude::*;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// JSON for `{keys}` or `{error}`. The arguments after the text are the fields of [`Given`], and the lists among
/// them have a name on each line.
#[wasm_bindgen(js_name = readPhrase)]
#[allow(clippy::too_many_arguments)]
pub fn read_phrase(
    text: &str,
    names: &str,
    calendars: &str,
    timezone: Option<String>,
    start: Option<String>,
    anchor: Option<String>,
    end: Option<String>,
    limit: Option<f64>,
) -> String {
    let [names, calendars] = [names, calendars].map(|list| list.split('\n').map(String::from).collect());
    let outcome = match read(text, &Given { names, calendars, timezone, start, anchor, end, limit }) {
        Ok(keys) => ("keys", Value::Map(keys)),
        Err(error) => ("error", error_fields(&error)),
    };
    json(&Value::map([outcome]))
}

fn error_fields(error: &Error) -> Value {
    let span = error.span_utf16().map(|span| Value::list([span.start as i64, span.end as i64]));
    let fields = [
        ("code", Some(error.code().as_str().into())),
        ("message", Some(error.message().into())),
        ("hint", error.hint().map(Value::from)),
        ("path", error.path().map(Value::from)),
        ("text", error.text().map(Value::from)),
        ("span", span),
        ("params", Some(Value::Map(error.params()))),
        ("wording", error.wording().map(Value::from)),
    ];
    Value::map(fields.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

/// serde's writer would need the core compiled again, with that feature.
fn json(value: &Value) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::Text(text) => json_text(text),
        Value::List(items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(",")),
        Value::Map(entries) => {
            let entry = |(key, value): &(String, Value)| format!("{}:{}", json_text(key), json(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(","))
        }
        _ => "null".to_owned(),
    }
}

fn json_text(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
