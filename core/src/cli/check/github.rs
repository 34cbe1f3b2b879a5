//! GitHub Actions workflows: `on.schedule`.

use super::expression::{Extension, extensions, five_fields, iana_zone, miscased, sunday_as_seven};
use super::findings::{Findings, Found, Platform};
use super::kinds::File;
use super::templates::Outline;
use super::yaml;
use crate::Zone;
use crate::cli::problem::Severity;
use crate::cron::{Cron, Dialect, Unit};
use crate::error::error;
use crate::import::tree::Node;
use crate::text::quoted;

const OUTLINE: Outline = Outline { branches: &["on", "schedule"], leaves: &["cron", "timezone"] };
const ITEM: &str = "- cron: \"30 5 * * *\"";

pub(super) fn check(file: &File, findings: &mut Findings) {
    let mut stream = yaml::read(file.text, 0);
    // A project template, such as Cookiecutter's. GitHub's own `${{ }}` is valid YAML.
    let is_template = file.text.contains("{%") && !stream.failures.is_empty();
    if is_template {
        stream = OUTLINE.read(file.text);
    }
    stream.failures.extend(yaml::no_break_spaces(file.text, &["schedule", "cron", "timezone"]));
    file.report(&stream.failures, &["schedule", "cron"], findings);
    let has_cron = file.mentions("cron");
    for workflow in &stream.documents {
        if workflow.get("on").is_none() && has_cron {
            findings.misspelt(workflow, "on", Severity::Error);
        }
        misplaced(workflow, "schedule", "indent it under \"on\"", findings);
        for events in once(workflow, "on", findings) {
            check_events(events, is_template, findings);
        }
    }
}

fn check_events(events: &Node, is_template: bool, findings: &mut Findings) {
    let names = events.items().unwrap_or(std::slice::from_ref(events));
    if let Some(bare) = names.iter().find(|name| name.text() == Some("schedule")) {
        let doubt = error!(Invalid, "the event \"schedule\" has no times, so it never comes");
        findings
            .doubt(bare.line, &doubt.with_hint(format!("make it a key, with a list under it, as in {ITEM}")));
    }
    findings.misspelt(events, "schedule", Severity::Error);
    misplaced(events, "cron", "it goes in a list under \"schedule\"", findings);
    // Under another event's key it is not an event.
    for event in events.entries().iter().filter(|event| event.key != "schedule") {
        misplaced(&event.value, "schedule", "put it directly under \"on\"", findings);
    }
    for schedule in once(events, "schedule", findings) {
        if schedule.items().is_some_and(<[_]>::is_empty) {
            findings.error(schedule.line, &error!(Invalid, "\"schedule\" is empty").with_hint("remove it"));
        }
        for item in findings.list(schedule, "schedule", ITEM) {
            if !is_template || item.text_of("cron").is_some_and(|text| !text.contains("{{")) {
                check_item(item, findings);
            }
        }
    }
}

fn misplaced(node: &Node, key: &str, hint: &str, findings: &mut Findings) {
    if let Some(value) = node.get(key) {
        findings
            .error(value.key_line, &error!(UnknownKey, "\"{key}\" is in the wrong place").with_hint(hint));
    }
}

/// Each value of a key that GitHub takes only once.
fn once<'a>(
    node: &'a Node,
    key: &'a str,
    findings: &mut Findings,
) -> impl Iterator<Item = &'a Node> + use<'a> {
    for repeat in node.all(key).skip(1) {
        let error = error!(Invalid, "the key \"{key}\" is given twice");
        findings.error(
            repeat.key_line,
            &error.with_hint(format!("each schedule is an item of one list, as in {ITEM}")),
        );
    }
    node.all(key)
}

fn check_item(item: &Node, findings: &mut Findings) {
    for entry in item.entries().iter().filter(|entry| entry.key != "cron" && entry.key != "timezone") {
        let error = error!(UnknownKey, "unknown key {}", quoted(&entry.key));
        findings.error(entry.line, &error.suggesting(&entry.key, &["cron", "timezone"]));
    }
    // An item with a misspelt key has had its error.
    if item.get("cron").is_none() && item.entries().iter().all(|entry| entry.key == "timezone") {
        let error = error!(Invalid, "each item of \"schedule\" needs the key \"cron\"")
            .with_hint(format!("as in {ITEM}"));
        match item.text() {
            Some(text) => findings.refuse(Found::new(Platform::GitHub, item.line, Some(text), None), [error]),
            None => findings.error(item.line, &error),
        }
    }
    let mut zone = Some(Zone::UTC);
    for node in once(item, "timezone", findings) {
        zone = iana_zone(Platform::GitHub, node).inspect_err(|error| findings.error(node.line, error)).ok();
        if let Some(doubt) = zone.and_then(|zone| miscased(zone, node)) {
            findings.doubt(node.line, &doubt);
        }
    }
    for node in once(item, "cron", findings) {
        if let Some(text) = findings.expression(node) {
            check_cron(text, node.line, zone, findings);
        }
    }
}

fn check_cron(text: &str, line: usize, zone: Option<Zone>, findings: &mut Findings) {
    let found = Found::new(Platform::GitHub, line, Some(text), None);
    if text.contains("${{") {
        let error = error!(Unsupported, "GitHub does not evaluate expressions in a schedule");
        return findings.refuse(found, [error.with_hint("write the five fields out").at(text, text)]);
    }
    let cron = match five_fields(Platform::GitHub, text, Dialect::Unix) {
        Ok(cron) => cron,
        Err(error) => return findings.refuse(found, [error]),
    };
    let refused = extensions(&cron)
        .into_iter()
        .filter(|(used, _)| !matches!(used, Extension::OpenStep | Extension::Name));
    let mut errors: Vec<_> = refused.map(|(used, item)| used.refused(Platform::GitHub, text, item)).collect();
    errors.extend(sunday_as_seven(&cron).map(|seven| {
        error!(OutOfRange, "day of week 7 is outside 0-6").with_hint("on GitHub Sunday is 0").at(text, seven)
    }));
    if !errors.is_empty() {
        return findings.refuse(found, errors);
    }
    if is_too_dense(&cron) {
        let doubt = error!(Unsupported, "GitHub runs a schedule at most every five minutes");
        let minutes = cron.field(Unit::Minute).text;
        findings.doubt(
            line,
            &doubt.with_hint("leave five minutes or more between runs, as */5 does").at(text, minutes),
        );
    }
    findings.accept(found, text, Dialect::Unix, zone);
}

fn is_too_dense(cron: &Cron) -> bool {
    let (hours, minutes) = (cron.clock.hours, u128::from(cron.clock.minutes));
    let has_adjoining_hours = hours & (hours << 1 | hours >> 23) != 0;
    let two_hours = if has_adjoining_hours { minutes | minutes << 60 } else { minutes };
    (1..5).any(|gap| two_hours & two_hours << gap != 0)
}
