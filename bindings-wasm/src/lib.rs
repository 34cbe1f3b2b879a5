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
#[cfg(all(feature = "engine", target_family = "wasm"))]
mod memory;
mod output;
mod schedule;
mod series;
mod zone;

/// Smaller and quicker than the standard allocator. The full wasm has its own way to grow: see `memory.rs`.
#[cfg(all(not(feature = "engine"), target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Without this a panic shows only as "unreachable".
#[cfg(debug_assertions)]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
