//! The `check` command.
//!
//! `kinds` says what a file is; `yaml` and `configs` read it into a `tree` that knows its lines; one module for
//! each platform picks the schedules out; and `expression` judges them.

mod configs;
mod crontab;
mod expression;
mod findings;
mod github;
mod jobs;
mod kinds;
mod kubernetes;
mod templates;
mod vercel;
mod wrangler;
mod yaml;

use std::collections::BTreeSet;

use super::Host;
use super::arguments::Arguments;
use super::files::{MISSING, read_text, unreadable};
use super::problem::{Problem, Severity};
use super::report::{Annotation, Report};
use super::walk::{Path, walk};
use crate::{Result, Value, Zone};
use findings::{Findings, Found, Settings};

struct Checked {
    name: String,
    schedules: Vec<Found>,
    problems: Vec<Problem>,
}

pub(super) fn check(arguments: &Arguments, host: Host) -> Result<Report> {
    // A faulty option is reported once, not as the fault of every job.
    let settings = Settings {
        zone: arguments.zone().map_or(Ok(Zone::UTC), |name| Zone::named_or_local(&name, host.local_zone))?,
        now: arguments.time("now")?.unwrap_or(host.now),
        local_zone: host.local_zone,
        calendars: arguments.texts("calendar").into_iter().collect(),
        lists: arguments.has("list"),
    };
    settings.now.epoch_millis(&settings.zone)?;

    let mut checker = Checker { host, settings: &settings, seen: BTreeSet::new(), files: Vec::new() };
    match arguments.operands() {
        [] => checker.path("."),
        paths => paths.iter().for_each(|path| checker.path(path)),
    }
    Ok(report(&checker.files, arguments))
}

struct Checker<'a> {
    host: Host<'a>,
    settings: &'a Settings,
    /// The absolute paths of `files`, since arguments may overlap.
    seen: BTreeSet<String>,
    files: Vec<Checked>,
}

impl Checker<'_> {
    fn path(&mut self, given: &str) {
        let files = self.host.files;
        match (given != "-").then(|| files.list(given)) {
            Some(Ok(names)) => walk(files, given, names, &mut |path, errno| match errno {
                None if kinds::may_hold_schedules(&path.absolute) => self.file(path, false),
                None | Some(MISSING) => {}
                Some(errno) => self.add(path, Vec::new(), vec![unreadable("the folder", errno)]),
            }),
            _ => self.file(&Path { shown: given.into(), absolute: files.absolute(given) }, true),
        }
    }

    /// A file that the user did not name counts only if it has something to show.
    fn file(&mut self, path: &Path, is_named: bool) {
        let mut findings = Findings::new(self.settings);
        match read_text(self.host.files, &path.shown) {
            Ok(text) => {
                kinds::check(&kinds::File { path: &path.absolute, text: &text, is_named }, &mut findings)
            }
            Err(errno) if errno == MISSING && !is_named => {}
            Err(errno) => findings.problems.push(unreadable("the file", &errno)),
        }
        let (schedules, problems) = findings.finish();
        if is_named || !schedules.is_empty() || !problems.is_empty() {
            self.add(path, schedules, problems);
        }
    }

    fn add(&mut self, path: &Path, schedules: Vec<Found>, problems: Vec<Problem>) {
        if self.seen.insert(path.absolute.clone()) {
            self.files.push(Checked { name: path.shown.clone(), schedules, problems });
        }
    }
}

fn report(files: &[Checked], arguments: &Arguments) -> Report {
    let problems =
        || files.iter().flat_map(|file| file.problems.iter().map(|problem| (file.name.as_str(), problem)));
    let errors = problems().filter(|(_, problem)| problem.severity == Severity::Error).count();
    let warnings = problems().count() - errors;
    let has_failed = errors > 0 || (arguments.has("strict") && warnings > 0);
    let lists = arguments.has("list");
    let mut report = Report { status: has_failed.into(), ..Report::default() };
    if arguments.wants_json() {
        let rows = Value::list(files.iter().map(|file| file.to_value(lists)));
        report.data = vec![("ok", (!has_failed).into()), ("files", rows)];
        return report;
    }
    for file in files.iter().filter(|_| lists) {
        report.lines.extend(file.schedules.iter().map(|schedule| schedule.to_line(&file.name)));
    }
    if arguments.text("format").is_some_and(|format| format == "github") {
        report.annotations.extend(problems().map(|(file, problem)| Annotation::new(file, problem)));
    } else {
        report.lines.extend(problems().flat_map(|(file, problem)| problem.lines(Some(file))));
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    report.lines.push(format!(
        "{} in {}: {}, {}",
        counted(files.iter().map(|file| file.schedules.len()).sum(), "job"),
        counted(files.len(), "file"),
        counted(errors, "error"),
        counted(warnings, "warning"),
    ));
    report
}

impl Checked {
    fn to_value(&self, lists: bool) -> Value {
        let schedules = lists.then(|| ("schedules", Value::list(self.schedules.iter().map(Found::to_value))));
        let entries = [
            ("file", self.name.as_str().into()),
            ("jobs", (self.schedules.len() as i64).into()),
            ("problems", Value::list(self.problems.iter().map(Problem::to_value))),
        ];
        Value::map(entries.into_iter().chain(schedules))
    }
}
