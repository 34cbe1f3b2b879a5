//! The WebAssembly side of the npm package. Its only caller is `npm/src`, which holds the public classes.

mod builtins;
mod calendar;
mod code_calendar;
mod column;
#[cfg(feature = "engine")]
mod engine;
mod explain;
mod handle;
mod host;
mod hours;
mod input;
mod locale;
#[cfg(target_family = "wasm")]
mod memory;
mod output;
mod reach;
mod schedule;
mod series;
mod words;
mod zone;

/// Without this a panic shows only as "unreachable".
#[cfg(debug_assertions)]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
