//! Cloudflare Workers: `triggers.crons` in wrangler's files, at the top and in each environment.

use super::expression::five_fields;
use super::findings::{Findings, Found, Platform};
use super::kinds::File;
use super::templates::{has_action_line, is_placeholder};
use crate::Zone;
use crate::cli::problem::Severity;
use crate::cron::{Dialect, Unit};
use crate::error::error;
use crate::import::tree::{Failure, Node};

pub(super) fn check(file: &File, config: Result<Node, Failure>, findings: &mut Findings) {
    let config = match config {
        Ok(config) => config,
        // A project template is not valid until it is rendered.
        Err(_) if !file.is_named && has_action_line(file.text) => return,
        Err(failure) => return file.report(&[failure], &["crons"], findings),
    };
    check_environment(&config, None, findings);
    for environment in config.get("env").map_or(&[][..], Node::entries) {
        check_environment(&environment.value, Some(&environment.key), findings);
    }
}

/// Wrangler only warns of a key that it does not know, and deploys without the schedule.
fn check_environment(environment: &Node, name: Option<&str>, findings: &mut Findings) {
    findings.misspelt(environment, "triggers", Severity::Warning);
    if let Some(crons) = environment.get("crons") {
        let doubt =
            error!(UnknownKey, "wrangler ignores \"crons\" here").with_hint("put it under \"triggers\"");
        findings.doubt(crons.key_line, &doubt);
    }
    // In TOML, a key belongs to the last table above it.
    for entry in environment.entries().iter().filter(|entry| entry.key != "env") {
        let tables = entry.value.items().unwrap_or(std::slice::from_ref(&entry.value));
        for triggers in
            tables.iter().filter_map(|table| table.get("triggers")).filter(|lost| lost.get("crons").is_some())
        {
            let doubt = error!(UnknownKey, "\"triggers\" is inside another table, so it schedules nothing");
            findings
                .doubt(triggers.key_line, &doubt.with_hint("give it a table of its own, as in [triggers]"));
        }
    }
    let Some(triggers) = environment.get("triggers") else { return };
    if triggers.items().is_some() {
        let error = error!(Invalid, "\"triggers\" must be a table, not a list");
        findings.error(
            triggers.key_line,
            &error.with_hint("write [triggers] in TOML, or {\"crons\": […]} in JSON"),
        );
    }
    findings.misspelt(triggers, "crons", Severity::Warning);
    let Some(crons) = triggers.get("crons") else { return };
    for node in findings.list(crons, "crons", "[\"30 5 * * *\"]") {
        if let Some(text) = findings.expression(node).filter(|text| !is_placeholder(text)) {
            check_cron(text, Found::new(Platform::Cloudflare, node.line, Some(text), name), findings);
        }
    }
}

fn check_cron(text: &str, found: Found, findings: &mut Findings) {
    let cron = match five_fields(Platform::Cloudflare, text, Dialect::Cloudflare) {
        Ok(cron) => cron,
        Err(error) => return findings.refuse(found, [error]),
    };
    // Any other number may be meant, but this is everyone's way to write the working week.
    let weekdays = cron.field(Unit::Weekday).text;
    if weekdays == "1-5" {
        let doubt = error!(Invalid, "Cloudflare counts from Sunday, so 1-5 is Sunday to Thursday");
        findings.doubt(
            found.line,
            &doubt.with_hint("write MON-FRI, or SUN-THU if that is meant").at(text, weekdays),
        );
    }
    findings.accept(found, text, Dialect::Cloudflare, Some(Zone::UTC));
}
