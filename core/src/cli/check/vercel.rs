//! Vercel: `crons` in `vercel.json`.

use super::configs;
use super::expression::{Extension, WHEN_BOTH_DAYS, extensions, five_fields, sunday_as_seven};
use super::findings::{Findings, Found, Platform};
use super::kinds::File;
use crate::Zone;
use crate::cli::problem::Severity;
use crate::cron::{Dialect, Unit};
use crate::error::error;
use crate::import::tree::Node;
use crate::text::span_of;

const LIST: &str = "[{\"path\": \"/api/cron\", \"schedule\": \"30 5 * * *\"}]";

pub(super) fn check(file: &File, findings: &mut Findings) {
    let config = match configs::json(file.text, true) {
        Ok(config) => config,
        Err(failure) => return file.report(&[failure], &["crons"], findings),
    };
    findings.misspelt(&config, "crons", Severity::Error);
    let Some(crons) = config.get("crons") else { return };
    if let Err(failure) = configs::json(file.text, false) {
        findings.doubt(
            failure.line,
            &failure.error.with_hint("Vercel reads plain JSON, with no comments or trailing commas"),
        );
    }
    for item in findings.list(crons, "crons", LIST) {
        check_item(item, findings);
    }
}

fn check_item(item: &Node, findings: &mut Findings) {
    if let Some(key) = ["schedule", "path"].into_iter().find(|key| item.get(key).is_none()) {
        let error = error!(Invalid, "each item of \"crons\" needs the key \"{key}\"");
        findings.error(item.line, &error.with_hint(format!("as in {LIST}")));
    }
    if let Some(path) = item.get("path").filter(|path| !path.text().is_some_and(|path| path.starts_with('/')))
    {
        findings.error(path.line, &error!(Invalid, "\"path\" must start with /"));
    }
    for entry in item.entries().iter().filter(|entry| entry.key.eq_ignore_ascii_case("timezone")) {
        let doubt = error!(UnknownKey, "Vercel's schedules are always in UTC");
        findings.doubt(entry.line, &doubt.with_hint("remove the key, and write the times in UTC"));
    }
    let Some(node) = item.get("schedule") else { return };
    if let Some(text) = findings.expression(node) {
        check_cron(text, Found::new(Platform::Vercel, node.line, Some(text), item.text_of("path")), findings);
    }
}

fn check_cron(text: &str, found: Found, findings: &mut Findings) {
    let cron = match five_fields(Platform::Vercel, text, Dialect::Unix) {
        Ok(cron) => cron,
        Err(error) => return findings.refuse(found, [error]),
    };
    let mut errors = Vec::new();
    for (used, item) in extensions(&cron) {
        match used {
            Extension::QuestionMark | Extension::LastOrNth | Extension::Name => {
                errors.push(used.refused(Platform::Vercel, text, item));
            }
            Extension::DownwardRange => {
                let doubt = error!(Unsupported, "Vercel may refuse a range that runs downwards");
                findings.doubt(found.line, &doubt.with_hint(used.hint()).at(text, item));
            }
            Extension::OpenStep | Extension::FullName => {}
        }
    }
    let days = [Unit::Day, Unit::Weekday].map(|unit| cron.field(unit).text);
    if days.iter().all(|field| *field != "*" && *field != "?") {
        let error = error!(Unsupported, "Vercel needs * in the day of month or the day of week");
        errors.push(
            error
                .with_hint(WHEN_BOTH_DAYS)
                .with_span(text, span_of(text, days[0]).start..span_of(text, days[1]).end),
        );
    }
    if let Some(seven) = sunday_as_seven(&cron) {
        let doubt = error!(OutOfRange, "Vercel's manual gives the days of the week as 0-6");
        findings.doubt(found.line, &doubt.with_hint("write Sunday as 0").at(text, seven));
    }
    if errors.is_empty() {
        findings.accept(found, text, Dialect::Unix, Some(Zone::UTC));
    } else {
        findings.refuse(found, errors);
    }
}
