//! Crontab files, as crontab(5) lays them out.

use std::collections::BTreeMap;

use crate::cron;
use crate::error::error;
use crate::text::{is_blank, span_of, split_while, trim, unquote};
use crate::{Error, Limits, Result, Value, Zone};

/// A line that runs something, as two slices of it.
pub(crate) struct Entry<'a> {
    pub expression: &'a str,
    pub command: &'a str,
}

/// Judges by the first statement: no job in JSON or YAML starts as a crontab's lines do.
pub(crate) fn is_crontab(text: &str) -> bool {
    statements(text).next().is_some_and(|(_, line)| {
        setting(line).is_some()
            || times(line).starts_with(|first: char| first.is_ascii_digit() || "*@".contains(first))
    })
}

/// Hands over each line as a job with no id.
pub(super) fn each_job(
    text: &str,
    limits: &Limits,
    visit: &mut dyn FnMut(Value) -> Result<()>,
) -> Result<()> {
    limits.check_document_size(text.len())?;
    let (mut zone, mut environment, mut size) = (None, BTreeMap::<&str, &str>::new(), 0);
    let mut load = |line| {
        match setting(line) {
            Some(("CRON_TZ", name)) => zone = zone_setting(line, name)?,
            Some((name, value)) => drop(environment.insert(name, value)),
            None => {
                let entry = Entry::read(line, limits)?;
                let cron = entry.cron().ok_or_else(|| {
                    error!(Unsupported, "@reboot names an event, not a time")
                        .with_hint("take the line out, and run the task when your program starts")
                        .at(line, line)
                })?;
                let zone = zone.map(|zone| ("timezone", zone.into()));
                let environment =
                    Value::map(environment.iter().map(|(name, value)| (*name, (*value).into())));
                let job = Value::map([
                    ("handler", "crontab".into()),
                    ("schedule", Value::map([("cron", cron.into())].into_iter().chain(zone))),
                    ("overlap", "allow".into()),
                    (
                        "payload",
                        Value::map([("command", entry.command.into()), ("environment", environment)]),
                    ),
                ]);
                // Every job repeats the settings above it.
                job.measure(limits, 0, &mut size)?;
                visit(job)?;
            }
        }
        Ok(())
    };
    statements(text).try_for_each(|(number, line)| {
        load(line).map_err(|error: Error| error.under_key(&format!("line {number}")))
    })
}

/// The zone that a `CRON_TZ` line names. With no name, it goes back to the default.
pub(crate) fn zone_setting(line: &str, name: &str) -> Result<Option<Zone>> {
    (!name.is_empty()).then(|| Zone::named(name)).transpose().map_err(|error| error.at(line, name))
}

/// The numbered lines that are neither empty nor comments.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// `NAME = value`, where the value may be in quotes.
pub(crate) fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_while(line, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let value = trim(trim(rest).strip_prefix('=').filter(|_| !name.is_empty())?);
    Some((name, unquote(value)))
}

/// A line from its first field on: cronie keeps a line that starts with `-` out of its log.
pub(crate) fn times(line: &str) -> &str {
    line.strip_prefix('-').unwrap_or(line)
}

impl<'a> Entry<'a> {
    /// Errors' spans point into the line.
    pub(crate) fn read(text: &'a str, limits: &Limits) -> Result<Self> {
        let body = times(text);
        let words: Vec<&str> = body.split(is_blank).filter(|word| !word.is_empty()).take(6).collect();
        let wanted = match words.first() {
            Some(name) if name.eq_ignore_ascii_case("@every") => 2,
            Some(name) if name.starts_with('@') => 1,
            _ => 5,
        };
        let through = |count: usize| &body[..words[..count].last().map_or(0, |last| span_of(body, last).end)];
        let count = words.iter().take(wanted).take_while(|word| !word.starts_with(['/', '.', '$'])).count();
        if wanted == 5 && count < wanted {
            return Err(wrong_count("fewer").at(text, through(count)));
        }
        let expression = through(count);
        let command = trim(&body[expression.len()..]);
        if wanted == 5 && words.get(5).is_some_and(|word| is_field(word, through(6))) {
            return Err(wrong_count("more").at(text, through(6)));
        }
        if !expression.eq_ignore_ascii_case("@reboot") {
            limits.check_expression(expression)?;
            cron::parse(expression, None, None).map_err(|error| error.at(text, expression))?;
        }
        if command.is_empty() {
            return Err(error!(Syntax, "the line has no command")
                .with_hint("write it after the schedule, on the same line")
                .at(text, expression));
        }
        Ok(Self { expression, command })
    }

    /// The expression with single spaces; `None` for `@reboot`.
    pub(crate) fn cron(&self) -> Option<String> {
        let words: Vec<&str> = self.expression.split(is_blank).filter(|word| !word.is_empty()).collect();
        (!self.expression.eq_ignore_ascii_case("@reboot")).then(|| words.join(" "))
    }
}

/// Whether the word after five fields is a sixth. A system crontab has a user there, who may be called `mon`.
fn is_field(word: &str, six_words: &str) -> bool {
    let is_year = word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_weekday =
        !word.bytes().all(|byte| byte.is_ascii_lowercase()) && cron::parse(six_words, None, None).is_ok();
    word.starts_with(['*', '?']) || is_year || is_weekday
}

fn wrong_count(comparison: &str) -> Error {
    error!(Syntax, "a crontab line has five time fields, but this has {comparison}")
        .with_hint("the fields are: minute, hour, day of month, month, day of week; then the command")
}
