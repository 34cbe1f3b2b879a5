//! Crontab files, as crontab(5) lays them out.

use std::collections::BTreeMap;

use crate::cron::{self, Cron, Expression, Term, Unit};
use crate::error::error;
use crate::text::{is_blank, quoted, span_of, split_while, trim, unquote};
use crate::{Error, Limits, Result, Value, Zone};

/// A line of a crontab that runs something, or that cannot be read. Spans point into `text`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrontabLine<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The line, without the space around it.
    pub text: &'a str,
    /// Its schedule document; `None` for `@reboot`.
    pub schedule: Result<Option<Value>>,
    /// What Kalends reads in the line but cron daemons do not.
    pub caveat: Option<Error>,
    command: &'a str,
}

type Environment<'a> = BTreeMap<&'a str, &'a str>;

/// Reads every line of a crontab, going on past those at fault. `None` if the text is not a crontab.
///
/// # Errors
/// `TooLarge` if the text is past the limit on a document.
///
/// # Example
/// ```
/// let text = "MAILTO=ops\n0 24 * * * backup\n@daily rotate\n";
/// let lines = kalends::import::read_crontab(text, &Default::default())?.unwrap();
/// assert_eq!((lines[0].number, lines[0].schedule.is_ok()), (2, false));
/// assert_eq!((lines[1].number, lines[1].schedule.is_ok()), (3, true));
/// # Ok::<(), kalends::Error>(())
/// ```
pub fn read_crontab<'a>(text: &'a str, limits: &Limits) -> Result<Option<Vec<CrontabLine<'a>>>> {
    // A new crontab holds nothing but comments.
    if !is_crontab(text) && (statements(text).next().is_some() || trim(text).is_empty()) {
        return Ok(None);
    }
    let mut lines = Vec::new();
    each_line(text, limits, &mut |line, _| {
        lines.push(line);
        Ok(())
    })?;
    Ok(Some(lines))
}

/// Judges by the first statement: no job in JSON or YAML starts as a crontab's lines do.
pub(super) fn is_crontab(text: &str) -> bool {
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
    let mut size = 0;
    each_line(text, limits, &mut |line, environment| {
        let loaded = line.schedule.and_then(|schedule| {
            let schedule = schedule.ok_or_else(|| {
                error!(Unsupported, "@reboot names an event, not a time")
                    .with_hint("take the line out, and run the task when your program starts")
                    .at(line.text, line.text)
            })?;
            let environment = Value::map(environment.iter().map(|(name, value)| (*name, (*value).into())));
            let job = Value::map([
                ("handler", "crontab".into()),
                ("schedule", schedule),
                ("overlap", "allow".into()),
                ("payload", Value::map([("command", line.command.into()), ("environment", environment)])),
            ]);
            // Every job repeats the settings above it.
            job.measure(limits, 0, &mut size)?;
            visit(job)
        });
        loaded.map_err(|error| error.under_key(&format!("line {}", line.number)))
    })
}

fn each_line<'a>(
    text: &'a str,
    limits: &Limits,
    visit: &mut dyn FnMut(CrontabLine<'a>, &Environment) -> Result<()>,
) -> Result<()> {
    limits.check_document_size(text.len())?;
    let (mut zone, mut environment) = (None, Environment::new());
    for (number, text) in statements(text) {
        let mut line = CrontabLine { number, text, schedule: Ok(None), caveat: None, command: "" };
        line.schedule = match setting(text) {
            Some(("CRON_TZ", name)) => match (!name.is_empty()).then(|| Zone::named(name)).transpose() {
                Ok(named) => {
                    zone = named;
                    continue;
                }
                Err(error) => Err(error.at(text, name)),
            },
            Some((name, value)) => {
                environment.insert(name, value);
                continue;
            }
            None => line.read(zone, limits),
        };
        visit(line, &environment)?;
    }
    Ok(())
}

/// The numbered lines that are neither empty nor comments.
fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// `NAME = value`, where the value may be in quotes.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_while(line, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let value = trim(trim(rest).strip_prefix('=').filter(|_| !name.is_empty())?);
    Some((name, unquote(value)))
}

/// A line from its first field on: cronie keeps a line that starts with `-` out of its log.
fn times(line: &str) -> &str {
    line.strip_prefix('-').unwrap_or(line)
}

impl<'a> CrontabLine<'a> {
    fn read(&mut self, zone: Option<Zone>, limits: &Limits) -> Result<Option<Value>> {
        let (text, body) = (self.text, times(self.text));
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
        self.command = trim(&body[expression.len()..]);
        if wanted == 5 && words.get(5).is_some_and(|word| is_field(word, through(6))) {
            return Err(wrong_count("more").at(text, through(6)));
        }
        let schedule = if expression.eq_ignore_ascii_case("@reboot") {
            None
        } else {
            limits.check_expression(expression)?;
            let (parsed, _) =
                cron::parse(expression, None, None).map_err(|error| error.at(text, expression))?;
            self.caveat = match parsed {
                Expression::Fields(cron) if wanted == 5 => caveat(&cron, text),
                _ => None,
            };
            let zone = zone.map(|zone| ("timezone", zone.into()));
            let fields = words[..count].join(" ");
            Some(Value::map([("cron", fields.into())].into_iter().chain(zone)))
        };
        if self.command.is_empty() {
            return Err(error!(Syntax, "the line has no command")
                .with_hint("write it after the schedule, on the same line")
                .at(text, expression));
        }
        Ok(schedule)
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

/// The first item that Debian's cron and cronie do not read as Kalends does.
fn caveat(cron: &Cron, line: &str) -> Option<Error> {
    let mut found = None;
    for unit in [Unit::Minute, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday] {
        let visit = &mut |item: &str, term| {
            let hint = match term {
                Term::Range { .. } if item == "?" => "use * instead",
                Term::Range { from, to, .. } if from > to => "write the range in two parts that run upwards",
                Term::Range { .. } if item.contains('/') && !item.contains(['*', '-']) => {
                    "give the step a range, as in 5-59/20"
                }
                Term::Range { .. } => return,
                _ => {
                    "cron has no L, W or #: run on every day that could match, and test the date in the command"
                }
            };
            found.get_or_insert_with(|| {
                error!(
                    Unsupported,
                    "Kalends reads {}, but a cron daemon may refuse it or never run it",
                    quoted(item)
                )
                .with_hint(hint)
                .at(line, item)
            });
        };
        cron.field(unit).terms(visit).ok()?;
    }
    found
}
