//! The WebAssembly behind `kalends/cron`: some of the library's own binding, over a [`reach`] that links less.

#[path = "../../src/builtins.rs"]
mod builtins;
#[path = "../../src/handle.rs"]
mod handle;
#[path = "../../src/host.rs"]
mod host;
#[path = "../../src/input.rs"]
mod input;
#[path = "../../src/locale.rs"]
mod locale;
#[cfg(target_family = "wasm")]
#[path = "../../src/memory.rs"]
mod memory;
#[path = "../../src/output.rs"]
mod output;
mod reach;
#[path = "../../src/schedule.rs"]
mod schedule;
#[path = "../../src/words.rs"]
mod words;
#[path = "../../src/zone.rs"]
mod zone;
