//! The commands that ask about one schedule: `next`, `explain` and `convert`.

use super::Host;
use super::arguments::Arguments;
use super::english;
use super::files::{read_text, unreadable};
use super::problem::Problem;
use super::report::{Report, or_null};
use crate::error::error;
use crate::{
    DescribeOptions, HourCycle, Limits, Locale, Preview, Result, Schedule, Time, Value, Warning, Zone,
};

/// The whole answer is held in memory before it is printed.
const MOST_RUNS: i128 = 1_000_000;

pub(super) fn next(arguments: &Arguments, host: Host) -> Result<Report> {
    let schedule = schedule(arguments, host)?;
    let count = arguments.text("count").and_then(|count| count.parse().ok()).unwrap_or(5);
    if !(0..=MOST_RUNS).contains(&count) {
        return Err(error!(OutOfRange, "the count {count} is outside 0-{MOST_RUNS}"));
    }
    let runs = schedule.preview(count as usize, arguments.time("after")?.unwrap_or(host.now))?;
    let mut report = Report::default();
    if arguments.wants_json() {
        report.data =
            vec![("timezone", schedule.zone().into()), ("runs", Value::list(runs.iter().map(run_value)))];
    } else {
        report.remarks.extend((runs.len() < count as usize).then(|| "There are no more runs.".into()));
        report.lines.extend(runs.into_iter().map(|run| match run.note {
            Some(note) => format!("{}  {note}", run.local),
            None => run.local,
        }));
    }
    Ok(report)
}

fn run_value(run: &Preview) -> Value {
    Value::map([
        ("time", Zone::UTC.format(run.time.timestamp_millis()).replace("+00:00", "Z").into()),
        ("local", run.local.as_str().into()),
        ("origin", or_null(run.origin.map(|date| Time::from(date).to_string()))),
        ("note", or_null(run.note.as_deref())),
    ])
}

pub(super) fn explain(arguments: &Arguments, host: Host) -> Result<Report> {
    let schedule = schedule(arguments, host)?;
    let hours = arguments.text("clock").and_then(|hours| hours.parse().ok()).unwrap_or(24);
    let locale = Locale::named(arguments.text("locale").as_deref().unwrap_or("en"))?;
    let description =
        schedule.describe(DescribeOptions { locale, clock: HourCycle::from_hours(hours)?, brief: false });
    let answer = arguments.time("at")?.map(|time| schedule.explain(time)).transpose()?;
    let (warnings, warning_lines) =
        shown(schedule.lint_in(arguments.time("now")?.unwrap_or(host.now), locale)?);
    let explanation = answer.as_ref().map(|answer| {
        let reason = answer.reason.as_str().into();
        Value::map([
            ("matches", answer.matches.into()),
            ("reason", reason),
            ("code", answer.code.as_str().into()),
        ])
    });
    Ok(Report {
        data: vec![
            ("description", description.as_str().into()),
            ("explanation", or_null(explanation)),
            ("warnings", warnings),
        ],
        lines: [description]
            .into_iter()
            .chain(answer.map(|answer| answer.reason))
            .chain(warning_lines)
            .collect(),
        ..Report::default()
    })
}

pub(super) fn convert(arguments: &Arguments, host: Host) -> Result<Report> {
    let conversion = schedule(arguments, host)?.convert(arguments.text("to").unwrap_or_default())?;
    let (warnings, remarks) = shown(conversion.warnings);
    Ok(Report {
        lines: conversion.text.lines().map(String::from).collect(),
        data: vec![
            ("text", conversion.text.into()),
            ("schedule", conversion.schedule.to_document()?),
            ("warnings", warnings),
        ],
        remarks,
        ..Report::default()
    })
}

/// As JSON, and as lines.
fn shown(warnings: Vec<Warning>) -> (Value, Vec<String>) {
    let problems: Vec<Problem> = warnings.into_iter().map(Problem::warning).collect();
    (
        Value::list(problems.iter().map(Problem::to_value)),
        problems.iter().flat_map(|problem| problem.lines(None)).collect(),
    )
}

fn schedule(arguments: &Arguments, host: Host) -> Result<Schedule> {
    let text = match arguments.operands()[0].as_str() {
        "-" => read_text(host.files, "-")
            .map_err(|errno| error!(Invalid, "{}", unreadable("standard input", &errno).message))?,
        text => text.to_owned(),
    };
    Limits::DEFAULT.check_document_size(text.len())?;
    let is_json = text.trim_start().starts_with('{');
    let may_be_english = !is_json && arguments.text("dialect").is_none() && english::is_english(&text);
    let source = if is_json { document(&text)? } else { text.into() };
    let keys = ["dialect", "seed", "start"].map(|key| (key, arguments.text(key)));
    let keys = [("timezone", arguments.zone())]
        .into_iter()
        .chain(keys)
        .filter_map(|(key, value)| Some((key, value?)));
    let builder = keys
        .fold(Schedule::builder(source), |builder, (key, value)| builder.key(key, value))
        .local_zone(host.local_zone);
    if may_be_english {
        return english::build(builder, arguments.text("start").is_some(), host.now);
    }
    builder.build()
}

fn document(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|failure| {
        if failure.to_string().starts_with("recursion limit") {
            return error!(TooLarge, "the JSON nests too deeply");
        }
        let line: usize =
            text.split_inclusive('\n').take(failure.line().saturating_sub(1)).map(str::len).sum();
        let at = line + failure.column().saturating_sub(1);
        let span = text
            .char_indices()
            .map(|(start, found)| start..start + found.len_utf8())
            .find(|span| span.end > at);
        error!(Syntax, "invalid JSON: {failure}").with_span(text, span.unwrap_or(text.len()..text.len()))
    })
}
