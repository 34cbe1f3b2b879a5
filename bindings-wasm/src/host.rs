//! What `npm/src/wasm-imports.ts` provides.

use wasm_bindgen::prelude::*;

use crate::builtins::Array;

#[wasm_bindgen(raw_module = "#host")]
extern "C" {
    #[wasm_bindgen(js_name = createError)]
    pub fn create_error(fields: JsValue) -> JsValue;

    #[wasm_bindgen(js_name = holdFailure)]
    pub fn hold_failure(error: JsValue);

    #[wasm_bindgen(js_name = localZone)]
    pub fn local_zone() -> Option<String>;

    #[wasm_bindgen(js_name = identityOf)]
    pub fn identity_of(function: &JsValue) -> usize;

    #[wasm_bindgen(js_name = callCalendar, catch)]
    pub fn call_calendar(function: &JsValue, year: i32) -> Result<Array, JsValue>;

    #[wasm_bindgen(js_name = readRows)]
    pub fn read_rows(column: &JsValue, start: usize, rows: &mut [f64]);

    #[wasm_bindgen(js_name = messageOf)]
    pub fn message_of(thrown: &JsValue) -> String;
}
