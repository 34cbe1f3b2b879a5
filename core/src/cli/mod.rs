//! The commands that both packages install: `next`, `explain`, `convert` and `check`.
//!
//! A host gives the arguments and the time, reads what it is asked to, and prints the [`Output`].

mod arguments;
mod check;
mod english;
mod files;
mod problem;
mod queries;
mod report;
mod walk;

pub use arguments::COMMANDS;
pub use files::Files;
pub use report::Output;

use crate::Time;
use arguments::{Arguments, Command};
use report::Report;

/// What a command knows of the machine that it runs on.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// The present.
    pub now: Time,
    /// The name of the machine's zone.
    pub local_zone: fn() -> Option<String>,
    /// Its files.
    pub files: &'a dyn Files,
}

/// Runs one command line, given without the program's name.
pub fn run(words: &[String], host: Host) -> Output {
    let arguments = match Arguments::parse(words) {
        Ok(arguments) => arguments,
        Err(help_or_refusal) => return help_or_refusal,
    };
    let report = match arguments.command {
        Command::Next => queries::next(&arguments, host),
        Command::Explain => queries::explain(&arguments, host),
        Command::Convert => queries::convert(&arguments, host),
        Command::Check => check::check(&arguments, host),
    };
    report.unwrap_or_else(|error| Report::failure(&error)).into_output(arguments.wants_json())
}
