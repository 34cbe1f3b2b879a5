//! Recognising what kind of schedule a text is, and reading ISO 8601's kinds.

use super::source::{Implied, Source};
use crate::error::{Result, error};
use crate::rrule::looks_like_rule;
use crate::text::{
    digits, has, quoted, rsplit_once, split_once, split_while, strip_one_of, strip_prefix, trim,
};
use crate::time::{Duration, Kind, Zone, parse_time_of_day, parse_written};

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

/// Reads any form but cron, RRULE and a time.
pub(super) fn read_iso(form: Form, text: &str) -> Result<(Source<'static>, Implied)> {
    let source = match form {
        Form::Duration => {
            Source::Every(text.parse::<Duration>()?.nonzero().map_err(|error| error.at(text, text))?)
        }
        Form::RepeatingInterval => return repeating_interval(text),
        _ => {
            let (problem, hint) = match trim(text).chars().next() {
                None => ("is empty", "give a cron expression such as 0 9 * * 1-5, an RRULE or a duration"),
                Some('{') => ("is JSON text", "parse it, and pass the object"),
                Some(_) => ("is a time of day alone", "to run then every day, write {times: [\"09:00\"]}"),
            };
            return Err(error!(Syntax, "the schedule {problem}").with_hint(hint).at(text, text));
        }
    };
    Ok((source, Implied::default()))
}

fn repeating_interval(text: &str) -> Result<(Source<'static>, Implied)> {
    let malformed = |part| {
        error!(Syntax, "{} is not a repeating interval", quoted(trim(text)))
            .with_hint("write the count, the start and the duration, as in R5/2027-01-01T09:00Z/P1D")
            .at(text, part)
    };
    let (count, rest) = split_once(&trim(text)[1..], b'/').ok_or_else(|| malformed(text))?;
    let limit = match count {
        "" | "-1" => None,
        _ => Some(digits(count).filter(|count| *count <= 1 << 53).ok_or_else(|| malformed(count))? as u64),
    };
    let is_duration = |part: &str| strip_prefix(trim(part), "P").is_some();
    let time = |part| {
        parse_written(part)
            .and_then(|(time, offset)| Ok((time.storable()?, offset)))
            .map_err(|error| error.at(text, part))
    };
    let (start, step) = match rsplit_once(rest, b'/') {
        Some((start, _)) if is_duration(start) => return Err(malformed(start)),
        Some((start, step)) => (Some(time(start)?), step),
        None => (None, rest),
    };
    let every = match start {
        // A start and an end give the length of each repeat.
        Some((start, _)) if !is_duration(step) => match time(step)?.0 {
            end if end.kind == Kind::Date && start.kind == Kind::Date && end.millis > start.millis => {
                Ok(Duration::from_days(crate::time::civil::day_of(end.millis - start.millis)))
            }
            end if (end.kind == Kind::Instant) == (start.kind == Kind::Instant) => {
                Duration::elapsed(end.millis - start.millis)
            }
            _ => Err(error!(Invalid, "give both ends of the interval an offset, or neither")),
        },
        _ => step.parse(),
    };
    let every = every.and_then(Duration::nonzero).map_err(|error| error.at(text, step))?;
    // Months count from the date as it was written, which in UTC may be the day before or after.
    let offset = start.and_then(|(_, offset)| offset).filter(|offset| *offset != 0 && every.months() > 0);
    let implied = Implied {
        fallback_zone: offset.map(Zone::fixed),
        start: start.map(|(start, _)| start),
        limit,
        ..Implied::default()
    };
    Ok((Source::Every(every), implied))
}
