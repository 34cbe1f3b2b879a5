//! Recognising what kind of schedule a text is.

use super::source::Source;
use crate::error::{Result, error};
use crate::language::key;
use crate::rrule::looks_like_rule;
use crate::text::{has, split_while, strip_one_of, strip_prefix, trim};
use crate::time::{Duration, parse_time_of_day};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Also macros, zone prefixes and AWS's wrappers.
    Cron,
    Rule,
    Time,
    Duration,
    /// `R5/2027-01-01T09:00Z/P1D`
    RepeatingInterval,
    /// Text that belongs in a document, or is one.
    Misplaced,
}

/// Judges by how the text starts, so that faulty text gets the error of the form that was meant.
pub(crate) fn recognise(text: &str) -> Form {
    let text = trim(text);
    let (number, rest) = split_while(text, u8::is_ascii_digit);
    let after_letter = |letter| strip_prefix(text, letter).unwrap_or("x");
    match number.len() {
        0 if text.starts_with('*') => Form::Cron,
        0 if text.is_empty() || text.starts_with('{') => Form::Misplaced,
        0 if looks_like_rule(text) => Form::Rule,
        0 if strip_one_of(after_letter("P"), b"0123456789Tt-").is_some() => Form::Duration,
        0 if after_letter("R")
            .trim_start_matches(|next: char| next.is_ascii_digit() || next == '-')
            .starts_with('/') =>
        {
            if has(text, b'*') {
                Form::Cron
            } else {
                Form::RepeatingInterval
            }
        }
        0 => Form::Cron,
        4.. if strip_one_of(rest, b"-/").is_some() || number.len() == 8 => Form::Time,
        _ if has(text, b'*') => Form::Cron,
        _ if parse_time_of_day(text).is_ok() => Form::Misplaced,
        _ if text.parse::<Duration>().is_ok() => Form::Duration,
        _ => Form::Cron,
    }
}

/// Reads a duration, or says what misplaced text is.
pub(super) fn read_duration(form: Form, text: &str) -> Result<Source<'static>> {
    let (problem, hint) = match trim(text).chars().next() {
        _ if form == Form::Duration => {
            return Ok(Source::Every(
                text.parse::<Duration>()?.nonzero().map_err(|error| error.at(text, text))?,
            ));
        }
        None => (key::EMPTY, key::EMPTY_HINT),
        Some('{') => (key::IS_JSON, key::IS_JSON_HINT),
        Some(_) => (key::TIME_ALONE, key::TIME_ALONE_HINT),
    };
    Err(error!(Syntax, problem).hinting(hint).at(text, text))
}
