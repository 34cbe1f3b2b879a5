//! `kalends._native`: converts Python values, calls the core, and converts the answers.

mod calendar;
mod cli;
mod code_calendar;
mod column;
mod engine;
mod epochs;
mod error;
mod explain;
mod hours;
mod read;
mod schedule;
mod time;
mod write;
mod zone;

use pyo3::marker::Ungil;
use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::calendar::Calendar;
    #[pymodule_export]
    use crate::cli::run_command;
    #[pymodule_export]
    use crate::column::ArrowColumn;
    #[pymodule_export]
    use crate::engine::{Driver, Engine, Run, Status, add_duration, load_jobs, sqlite_records};
    #[pymodule_export]
    use crate::explain::{form_and_fields, language_of, live_document, translate_error};
    #[pymodule_export]
    use crate::hours::Hours;
    #[pymodule_export]
    use crate::schedule::Schedule;
    #[pymodule_export]
    use crate::zone::{local_time, next_transition, zone_info, zones};

    #[pymodule_export]
    const COMMANDS: [(&str, &str); 4] = kalends::cli::COMMANDS;
    #[pymodule_export]
    const DIALECT_NAMES: [&str; 10] = kalends::DIALECTS;
    #[pymodule_export]
    const JSON_SCHEMA: &str = kalends::JSON_SCHEMA;
    #[pymodule_export]
    const LOCALE_TAGS: [&str; kalends::Locale::TAGS.len()] = kalends::Locale::TAGS;
    #[pymodule_export]
    const TZDB_VERSION: &str = kalends::TZDB_VERSION;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Calls the core, letting other threads run unless the work is known to be `quick`.
///
/// Quick work keeps the GIL because winning it back from a busy thread takes milliseconds.
fn call_core<T>(
    py: Python<'_>,
    quick: bool,
    work: impl Ungil + FnOnce() -> kalends::Result<T>,
) -> error::Result<T>
where
    kalends::Result<T>: Ungil,
{
    Ok(if quick { work() } else { py.detach(work) }?)
}
