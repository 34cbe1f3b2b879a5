//! The bundled zone data.

use kalends::Zone;
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::input::to_time;
use crate::output::Answer;

#[wasm_bindgen(js_name = tzdbVersion)]
pub fn tzdb_version() -> String {
    kalends::TZDB_VERSION.into()
}

#[wasm_bindgen(unchecked_return_type = "string[]")]
pub fn zones() -> Array {
    kalends::zones().map(JsValue::from).collect()
}

#[wasm_bindgen(js_name = localTime)]
pub fn local_time(zone: &str, time: &JsValue) -> Answer<String> {
    let zone = Zone::named(zone)?;
    Ok(zone.format(to_time(time)?.epoch_millis(&zone)?))
}

/// Epoch milliseconds, or NaN.
#[wasm_bindgen(js_name = nextTransition)]
pub fn next_transition(zone: &str, after: &JsValue) -> Answer<f64> {
    let zone = Zone::named(zone)?;
    Ok(zone.next_transition(to_time(after)?.epoch_millis(&zone)?).map_or(f64::NAN, |epoch| epoch as f64))
}
