//! The documents that `load_jobs` reads: Kalends jobs, Serverless Workflows, scheduled triggers and Ordinaut tasks.

use std::collections::BTreeSet;

use super::findings::{Findings, Found, Platform, is_near};
use super::kinds::File;
use super::templates::{is_placeholder, is_template};
use super::yaml::Stream;
use crate::cli::problem::Problem;
use crate::engine::JOB_KEYS;
use crate::engine::events::{field, scalar_text};
use crate::error::error;
use crate::import::tree::{Data, Node};
use crate::import::{load_jobs, text};
use crate::schedule::SOURCES;
use crate::{Duration, Error, ErrorCode, Limits, Schedule, Value};

/// A quick test, which spares most files a reading.
pub(super) fn is_mentioned(file: &File) -> bool {
    let has = |key| file.text.contains(key) && file.mentions(key);
    has("schedule")
        || has("cronExpression")
        || has("schedule_kind")
        || (has("id") && (has("after") || has("on")))
}

/// Whether the file is surely one of these. Many other programs have an `id` and a `schedule` too.
pub(super) fn are_in(stream: &Stream, file: &File) -> bool {
    if is_template(file.text, stream) {
        return false;
    }
    // The schedule itself may be what broke the file.
    let broke_at_schedule =
        stream.failures.first().and_then(|failure| file.text.lines().nth(failure.line - 1));
    let broke_at_schedule =
        broke_at_schedule.is_some_and(|line| line.contains("schedule:") || line.contains("cron:"));
    let is_begun = |node: &Node| is_workflow(node) || (node.get("id").is_some() && has_only_job_keys(node));
    stream.documents.iter().flat_map(members).any(is_job)
        || stream
            .fragments
            .iter()
            .flat_map(members)
            .any(|node| is_job(node) || (broke_at_schedule && is_begun(node)))
}

fn members(document: &Node) -> &[Node] {
    document.items().unwrap_or(std::slice::from_ref(document))
}

fn is_workflow(node: &Node) -> bool {
    node.get("document").is_some_and(|header| header.get("dsl").is_some())
}

fn has_only_job_keys(node: &Node) -> bool {
    node.entries().iter().all(|entry| JOB_KEYS.iter().any(|key| is_near(&entry.key, key)))
}

fn is_job(node: &Node) -> bool {
    let trigger = node.get("trigger").unwrap_or(node);
    if let Some(expression) = trigger.text_of("cronExpression") {
        return has_schedule_shape(expression);
    }
    if is_workflow(node) || (node.get("schedule_kind").is_some() && node.get("schedule_expr").is_some()) {
        return node.get("schedule").or(node.get("schedule_expr")).is_some();
    }
    let has_id = node.get("id").is_some();
    let has_trigger = match node.get("schedule") {
        Some(Node { data: Data::Text(text), .. }) => has_id && has_schedule_shape(text),
        Some(schedule) => {
            let is_ours = |key: &str| Schedule::has_key(key) || ["after", "on", "read"].contains(&key);
            schedule.entries().iter().any(|entry| SOURCES.contains(&entry.key.as_str()))
                && !schedule.text_of("cron").is_some_and(is_placeholder)
                && (has_id || schedule.entries().iter().all(|entry| is_ours(&entry.key)))
        }
        None => {
            let is_delayed = node.text_of("after").is_some_and(|after| after.parse::<Duration>().is_ok());
            has_id
                && (is_delayed
                    || node
                        .get("on")
                        .is_some_and(|on| ["one", "any", "all"].iter().any(|key| on.get(key).is_some())))
        }
    };
    has_trigger && has_only_job_keys(node)
}

fn has_schedule_shape(text: &str) -> bool {
    let is_cron = text.contains('*') && text.split_whitespace().count() >= 4;
    !is_placeholder(text)
        && (is_cron || text.starts_with('@') || text.contains("FREQ=") || Schedule::new(text).is_ok())
}

pub(super) fn check(file: &File, stream: &Stream, findings: &mut Findings) {
    let limits = Limits::DEFAULT;
    // Some faults show only in the text: a number too long to keep, or a no-break space.
    let mut in_text = load_jobs(file.text, None, &limits).err();
    if let Some(error) =
        in_text.as_ref().filter(|error| error.text() == Some(file.text) && error.path().is_none())
    {
        let start = error.span().map_or(0, |span| span.start);
        return findings.error(file.text[..start].matches('\n').count() + 1, error);
    }
    let source = match text::read(file.text, &limits) {
        Ok(source) => source,
        Err(failure) => {
            let last = file.text.lines().count().max(1);
            return findings.error(failure.line.clamp(1, last), &failure.error);
        }
    };
    let root = match stream.documents.as_slice() {
        [only] => only,
        all => &Node::new(1, Data::List(all.to_vec())),
    };
    let mut reader =
        Reader { findings, ids: BTreeSet::new(), is_named: file.is_named, errors: BTreeSet::new() };
    reader.read(source, root, "");
    if let Some(error) =
        in_text.take_if(|error| error.code() == ErrorCode::OutOfRange || error.code() == ErrorCode::TooLarge)
        && !reader.errors.contains(error.message())
    {
        findings.error(line_of(root.along(error.path().unwrap_or_default())), &error);
    }
}

/// A scalar's own line, and for a list or map that of its key.
fn line_of(node: &Node) -> usize {
    if node.text().is_some() { node.line } else { node.key_line }
}

struct Reader<'a, 's> {
    findings: &'a mut Findings<'s>,
    ids: BTreeSet<String>,
    is_named: bool,
    /// The messages of the errors so far.
    errors: BTreeSet<String>,
}

impl Reader<'_, '_> {
    /// Loads each document alone, so that one's fault hides no other's. `path` is its place in the file.
    fn read(&mut self, source: Value, node: &Node, path: &str) {
        if let Value::List(items) = source {
            for (index, item) in items.into_iter().enumerate() {
                let inner = node.items().and_then(|items| items.get(index)).unwrap_or(node);
                self.read(item, inner, &format!("{path}[{index}]"));
            }
            return;
        }
        if self.findings.is_overfull()
            || (!self.is_named && is_workflow(node) && node.get("schedule").is_none())
        {
            return;
        }
        let holders = ["schedule", "schedule_expr", "cronExpression", "after", "on"];
        let written = holders
            .iter()
            .find_map(|key| node.get(key))
            .or_else(|| node.get("trigger")?.get("cronExpression"));
        let expression =
            written.and_then(|written| SOURCES.iter().find_map(|key| written.get(key)).or(Some(written)));
        let found = |name: Option<&str>| {
            Found::new(
                Platform::Kalends,
                line_of(expression.unwrap_or(node)),
                expression.and_then(Node::text),
                name,
            )
        };
        // In a list, text is a document and not the text of more.
        match load_jobs(Value::List(vec![source]), None, &Limits::DEFAULT).as_deref() {
            Ok(jobs) => {
                for job in jobs {
                    let id = field(job, "id").and_then(scalar_text).unwrap_or_default().into_owned();
                    self.lint(job, found(Some(&id)), written.unwrap_or(node));
                    if !self.ids.insert(id.clone()) {
                        let error = error!(Invalid, "two jobs have the id \"{id}\"");
                        self.fail(&error.with_hint("give each document a name of its own"), node, path, "");
                    }
                }
            }
            Err(error) => {
                if written.is_some() {
                    self.findings.count(found(None));
                }
                let inner = error.path().unwrap_or_default();
                self.fail(error, node, path, inner.strip_prefix("[0]").unwrap_or(inner));
            }
        }
    }

    fn fail(&mut self, error: &Error, node: &Node, outer: &str, inner: &str) {
        let path = format!("{outer}{inner}");
        let path = Some(path.trim_start_matches('.').to_owned()).filter(|path| !path.is_empty());
        self.findings.add(line_of(node.along(inner)), Problem { path, ..Problem::error(error) });
        self.errors.insert(error.message().into());
    }

    fn lint(&mut self, job: &Value, mut found: Found, written: &Node) {
        let Some(document) = field(job, "schedule") else {
            let description =
                if field(job, "after").is_some() { "That long after each run ends" } else { "On events" };
            found.description = Some(description.into());
            return self.findings.count(found);
        };
        let settings = self.findings.settings;
        let builder = || Schedule::builder(document.clone()).local_zone(settings.local_zone);
        let linted = match builder().build() {
            // Without the dates that the program supplies, only the names can be checked.
            Err(error) if error.code() == ErrorCode::UnknownCalendar => {
                let names = Value::map(settings.calendars.iter().map(|name| (name.as_str(), "all".into())));
                builder().key("calendars", names).build().map(|_| {
                    found.description = Some("By a calendar that your program supplies".into());
                    Vec::new()
                })
            }
            built => built.and_then(|schedule| {
                found.describe(&schedule, settings);
                schedule.lint(settings.now)
            }),
        };
        let problems = match linted {
            Ok(warnings) => warnings.into_iter().map(Problem::warning).collect(),
            Err(error) => vec![Problem::error(&error)],
        };
        for problem in problems {
            let line = problem.path.as_ref().map_or(found.line, |path| line_of(written.along(path)));
            let path = problem.path.as_ref().map_or("schedule".into(), |path| format!("schedule.{path}"));
            self.findings.add(line, Problem { job: found.name.clone(), path: Some(path), ..problem });
        }
        self.findings.count(found);
    }
}
