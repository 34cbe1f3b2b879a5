//! What is found in one file: its schedules and its problems.

use std::collections::BTreeSet;

use crate::cli::problem::{Problem, Severity};
use crate::cli::report::or_null;
use crate::error::error;
use crate::import::tree::Node;
use crate::text::quoted;
use crate::{Error, HourCycle, Schedule, Time, Value, Zone};

/// Of schedules, and of problems, in one file. All are held in memory until the report is written.
const MOST_FINDINGS: usize = 100_000;
/// One name may stand over many schedules, and each keeps a copy.
const LONGEST_NAME: usize = 1_024;

pub(super) struct Settings {
    /// The zone of a machine or cluster, which no file shows.
    pub zone: Zone,
    pub now: Time,
    pub local_zone: fn() -> Option<String>,
    /// The names of the calendars that the user's program supplies.
    pub calendars: BTreeSet<String>,
    /// Whether to work out each schedule's description and next run.
    pub lists: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Platform {
    GitHub,
    Kubernetes,
    Cloudflare,
    Vercel,
    Crontab,
    /// The documents that `load_jobs` reads.
    Kalends,
}

impl Platform {
    pub fn name(self) -> &'static str {
        ["GitHub", "Kubernetes", "Cloudflare", "Vercel", "cron", "Kalends"][self as usize]
    }
}

/// A schedule that is written out, valid or not.
pub(super) struct Found {
    pub platform: Platform,
    pub line: usize,
    pub text: Option<String>,
    /// What the file calls it, or what it runs.
    pub name: Option<String>,
    pub zone: Option<Zone>,
    pub description: Option<String>,
    pub next: Option<String>,
}

impl Found {
    pub fn new(platform: Platform, line: usize, text: Option<&str>, name: Option<&str>) -> Self {
        let (text, name) = (
            text.map(|text| text.trim().into()),
            name.filter(|name| name.len() <= LONGEST_NAME).map(String::from),
        );
        Self { platform, line, text, name, zone: None, description: None, next: None }
    }

    pub fn to_line(&self, file: &str) -> String {
        let next = self.next.as_ref().map(|next| format!("next: {next}"));
        let description = self.description.as_deref().unwrap_or("Not valid");
        let parts = [self.text.as_deref(), Some(description), next.as_deref()];
        format!("{file}:{}: {}", self.line, parts.into_iter().flatten().collect::<Vec<_>>().join("  "))
    }

    pub fn to_value(&self) -> Value {
        Value::map([
            ("line", (self.line as i64).into()),
            ("platform", self.platform.name().to_ascii_lowercase().into()),
            ("name", or_null(self.name.as_deref())),
            ("text", or_null(self.text.as_deref())),
            ("timezone", or_null(self.zone)),
            ("description", or_null(self.description.as_deref())),
            ("next", or_null(self.next.as_deref())),
        ])
    }

    /// Adds what `--list` shows of a valid schedule.
    pub fn describe(&mut self, schedule: &Schedule, settings: &Settings) {
        if settings.lists {
            self.zone = Some(schedule.zone());
            self.description = Some(schedule.describe(HourCycle::default()));
            // `lint` says why, if there is no answer.
            self.next =
                schedule.next_epoch(settings.now).ok().flatten().map(|next| schedule.zone().format(next));
        }
    }

    /// For a schedule whose next run the file does not tell.
    pub fn withhold_next(&mut self, reason: &str) {
        self.next = None;
        self.description = self.description.take().map(|description| format!("{description}; {reason}"));
    }
}

pub(super) struct Findings<'a> {
    pub settings: &'a Settings,
    pub schedules: Vec<Found>,
    pub problems: Vec<Problem>,
}

impl<'a> Findings<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, schedules: Vec::new(), problems: Vec::new() }
    }

    pub fn add(&mut self, line: usize, problem: Problem) {
        if !self.is_overfull() {
            self.problems.push(Problem { line: Some(line), ..problem });
        }
    }

    pub fn count(&mut self, found: Found) {
        if !self.is_overfull() {
            self.schedules.push(found);
        }
    }

    pub fn is_overfull(&self) -> bool {
        self.schedules.len().max(self.problems.len()) > MOST_FINDINGS
    }

    /// The schedules and the problems, in order of line.
    pub fn finish(mut self) -> (Vec<Found>, Vec<Problem>) {
        if self.is_overfull() {
            let error = error!(TooLarge, "the file has more than {MOST_FINDINGS} schedules or problems");
            return (Vec::new(), vec![Problem::error(&error)]);
        }
        self.schedules.sort_by_key(|schedule| schedule.line);
        self.problems.sort_by_key(|problem| problem.line);
        // Each alias of a YAML anchor has the anchor's faults.
        self.problems.dedup();
        (self.schedules, self.problems)
    }

    pub fn error(&mut self, line: usize, error: &Error) {
        self.add(line, Problem::error(error));
    }

    /// For what a platform may refuse, or takes but does not run as it reads.
    pub fn doubt(&mut self, line: usize, doubt: &Error) {
        self.add(line, Problem { severity: Severity::Warning, code: "platform", ..Problem::error(doubt) });
    }

    /// Reports the keys of `node` that are a slip away from `key`, which would hide a schedule or its zone.
    pub fn misspelt(&mut self, node: &Node, key: &str, severity: Severity) {
        for entry in node.entries().iter().filter(|entry| entry.key != key && is_near(&entry.key, key)) {
            let error = error!(UnknownKey, "unknown key {}", quoted(&entry.key))
                .with_hint(format!("did you mean \"{key}\"?"));
            self.add(entry.line, Problem { severity, ..Problem::error(&error) });
        }
    }

    /// The items of what should be a list; of anything else, which is an error, the thing itself.
    pub fn list<'n>(&mut self, node: &'n Node, key: &str, example: &str) -> &'n [Node] {
        node.items().unwrap_or_else(|| {
            self.error(
                node.key_line,
                &error!(Invalid, "\"{key}\" must be a list").with_hint(format!("as in {example}")),
            );
            if node.is_null() { &[] } else { std::slice::from_ref(node) }
        })
    }
}

/// The same but for letter case and, unless the key is very short, one more slip.
pub(super) fn is_near(written: &str, key: &str) -> bool {
    written.len().abs_diff(key.len()) < 2
        && strsim::osa_distance(&written.to_ascii_lowercase(), &key.to_ascii_lowercase())
            <= usize::from(key.len() > 3)
}
