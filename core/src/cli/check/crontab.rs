//! Crontabs, as Debian's cron and cronie read them.

use super::expression::{Extension, UNITS, extensions, refuse_odd_spaces};
use super::findings::{Findings, Found, Platform};
use super::kinds::File;
use super::templates::{is_placeholder, without_actions};
use crate::cli::problem::{Problem, Severity};
use crate::cron::{self, Dialect, Expression, Field, Term};
use crate::error::error;
use crate::import::crontab::{Entry, setting, statements, times, zone_setting};
use crate::text::{quoted, span_of};
use crate::{Error, Limits, Result, Zone};

/// For a file with a crontab's name, which may yet be a script or a note: most of it has the right shape.
pub(super) fn is_plausible(text: &str) -> bool {
    let (entries, others): (Vec<&str>, Vec<&str>) = commands(text).partition(|line| has_entry_shape(line));
    !entries.is_empty() && entries.len() >= others.len()
}

/// For a file of any name: all of it has the right shape, and some of it is valid.
pub(super) fn is_certain(text: &str) -> bool {
    let runs_a_program = |entry: Entry| {
        !entry.command.starts_with(|first: char| first.is_ascii_digit() || "#|=,".contains(first))
    };
    commands(text).all(has_entry_shape)
        && commands(text).any(|line| Entry::read(line, &Limits::DEFAULT).is_ok_and(runs_a_program))
}

/// The lines that should be entries.
fn commands(text: &str) -> impl Iterator<Item = &str> {
    statements(text).map(|(_, line)| line).filter(|line| setting(line).is_none() && !is_computed(line))
}

fn has_entry_shape(line: &str) -> bool {
    let is_macro = line.strip_prefix('@').is_some_and(|name| name.starts_with(char::is_alphabetic));
    let fields: Vec<bool> = times(line).split_whitespace().take(5).map(has_field_shape).collect();
    is_macro || fields.starts_with(&[true, true]) || fields.iter().filter(|is_field| **is_field).count() >= 3
}

fn has_field_shape(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || b"*,-/~?".contains(&byte))
}

/// Whether a template or a deploy script fills the times in. `$HOME/bin/job` is a command that came too soon.
fn is_computed(line: &str) -> bool {
    let wanted = if line.starts_with('@') { 1 } else { 5 };
    let first_other = line.split_whitespace().take(wanted).find(|word| !has_field_shape(word));
    first_other
        .is_some_and(|word| is_placeholder(word) && !(word.starts_with(['$', '{']) && word.contains('/')))
}

pub(super) fn check(file: &File, findings: &mut Findings) {
    // These actions have a `%` of their own.
    let text = if file.text.contains("<%") || file.text.contains("{%") {
        &without_actions(file.text)
    } else {
        file.text
    };
    let folder = file.path.rsplit('/').nth(1);
    let has_users = folder == Some("cron.d") || file.path.ends_with("/etc/crontab");
    let (default_zone, unended_line) = (findings.settings.zone, text.matches('\n').count() + 1);
    let mut zone = Some(default_zone);
    for (number, line) in statements(text) {
        match setting(line) {
            _ if findings.is_overfull() => return,
            Some(("CRON_TZ", name)) if is_placeholder(name) => zone = None,
            Some(("CRON_TZ", name)) => {
                let named = zone_setting(line, name).inspect_err(|error| findings.error(number, error));
                zone = named.ok().map(|named| named.unwrap_or(default_zone));
            }
            Some(_) => {}
            None if is_computed(line) => {}
            None => {
                check_entry(line, number, zone, has_users, findings);
                if number == unended_line {
                    let error = error!(Syntax, "the last line has no newline, so cron refuses or ignores it");
                    findings.error(number, &error.with_hint("end the file with a newline"));
                }
            }
        }
    }
}

fn check_entry(line: &str, number: usize, zone: Option<Zone>, has_users: bool, findings: &mut Findings) {
    let fixed = with_lowest_values(line);
    let read = fixed.as_deref().map_err(Error::clone).and_then(|fixed| {
        let entry = Entry::read(fixed, &Limits::DEFAULT)?;
        refuse_odd_spaces(entry.expression).map_err(|error| error.at(fixed, entry.expression))?;
        let (expression, command) = (span_of(fixed, entry.expression), span_of(fixed, entry.command));
        Ok((entry.cron(), Entry { expression: &line[expression], command: &line[command] }))
    });
    let (cron, entry) = match read {
        Ok(read) => read,
        Err(error) => {
            let span = error.span().unwrap_or(0..line.len());
            return findings.refuse(
                Found::new(Platform::Crontab, number, Some(line), None),
                [error.with_span(line, span)],
            );
        }
    };
    if let Some(caveat) = caveat(line, entry.expression) {
        findings.add(number, Problem { severity: Severity::Warning, ..Problem::error(&caveat) });
    }
    for doubt in
        [cut_short(line, entry.command), has_users.then(|| missing_user(line, entry.command)).flatten()]
    {
        doubt.inspect(|doubt| findings.doubt(number, doubt));
    }
    let mut found = Found::new(
        Platform::Crontab,
        number,
        entry.cron().as_deref().or(Some(entry.expression)),
        Some(entry.command),
    );
    let Some(cron) = cron else {
        found.description = Some("When cron starts".into());
        return findings.count(found);
    };
    let known = findings.problems.len();
    let (written, accepted) = (found.text.clone(), findings.accept(found, &cron, Dialect::Unix, zone));
    if let Some(found) = accepted.filter(|_| entry.expression.contains('~')) {
        found.withhold_next("or later, as ~ draws");
        for problem in &mut findings.problems[known..] {
            (problem.place, problem.fix) =
                (written.clone().zip(problem.place.take().map(|(_, span)| span)), None);
        }
    }
}

/// The line with each of cronie's random values, such as `10~30`, as its lowest. Zeros pad it, so spans stay put.
fn with_lowest_values(line: &str) -> Result<String> {
    let mut fixed = line.to_owned();
    let words = times(line).split_whitespace().take_while(|word| !word.starts_with(['@', '/', '.', '$']));
    for (unit, word) in UNITS.into_iter().zip(words) {
        for item in word.split(',').filter(|item| item.is_ascii() && !item.contains(['/', '-'])) {
            let Some((low, high)) = item.split_once('~') else { continue };
            let (least, most) = Dialect::Unix.range(unit);
            let value = |text: &str, default| {
                let (mut value, field) =
                    (default, Field { unit, text, dialect: Dialect::Unix, seed: None, longest_month: 31 });
                if !text.is_empty() {
                    let keep =
                        &mut |_, term| value = if let Term::Range { from, .. } = term { from } else { value };
                    field.terms(keep).map_err(|error| error.at(line, text))?;
                }
                Ok::<_, Error>(value)
            };
            let (low, high) = (value(low, least)?, value(high, most)?);
            if low > high {
                let error = error!(Invalid, "the random range {} runs downwards", quoted(item));
                return Err(error.with_hint("write the smaller value first").at(line, item));
            }
            let digits = low.to_string();
            fixed.replace_range(span_of(line, item), &("0".repeat(item.len() - digits.len()) + &digits));
        }
    }
    Ok(fixed)
}

/// The first thing that Kalends reads and the daemons do not. Others, such as supercronic, take some of them.
fn caveat(line: &str, expression: &str) -> Option<Error> {
    let (item, hint) = if expression.to_ascii_lowercase().starts_with("@every") {
        (expression, "cron has no @every: write five fields, as in */10 * * * *")
    } else if expression.starts_with('@') {
        expression.contains(char::is_uppercase).then_some((expression, "write it in lower case"))?
    } else {
        let (Expression::Fields(cron), _) = cron::parse(expression, None, None).ok()? else { return None };
        let is_foreign =
            |(used, _): &(Extension, &str)| !matches!(used, Extension::Name | Extension::FullName);
        extensions(&cron).into_iter().find(is_foreign).map(|(used, item)| (item, used.hint()))?
    };
    let caveat = error!(
        Unsupported,
        "Kalends reads {}, but a cron daemon may refuse it or never run it",
        quoted(item)
    );
    Some(caveat.with_hint(hint).at(line, item))
}

/// A `%` with no backslash before it ends the command, even in quotes. In a closing comment that does no harm.
fn cut_short(line: &str, command: &str) -> Option<Error> {
    let (mut previous, mut quote) = (' ', None);
    for (at, character) in command.char_indices() {
        match character {
            _ if previous == '\\' => {
                previous = '_';
                continue;
            }
            '%' => {
                let doubt =
                    error!(Syntax, "cron ends the command at this %, and gives the rest to it as input");
                return Some(doubt.with_hint("write \\% for a percent sign").at(line, &command[at..=at]));
            }
            '#' if quote.is_none() && previous.is_whitespace() => return None,
            '"' | '\'' if quote.is_none_or(|open| open == character) => quote = quote.xor(Some(character)),
            _ => {}
        }
        previous = character;
    }
    None
}

/// Only a warning, since a file kept under such a name may yet be installed as a user's crontab.
fn missing_user(line: &str, command: &str) -> Option<Error> {
    let user = command.split_whitespace().next()?;
    let doubt = error!(Syntax, "a system crontab has a user between the times and the command");
    (user == command || user.contains('/'))
        .then(|| doubt.with_hint("add the user, such as root").at(line, user))
}
