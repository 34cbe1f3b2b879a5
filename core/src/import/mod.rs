//! Job documents from other systems' scheduling documents.

pub(crate) mod crontab;
mod formats;
mod spaces;
pub(crate) mod text;
pub(crate) mod tree;
pub(crate) mod yaml;

use std::collections::{BTreeMap, BTreeSet};

use crate::document::LongIntegers;
use crate::engine::check_job;
use crate::engine::events::{Digest, field, scalar_text};
use crate::error::error;
use crate::text::quoted;
use crate::{Limits, Result, Value};

/// Reads jobs from JSON or YAML text, a parsed value or a crontab.
///
/// The source is a Serverless Workflow, a scheduled trigger, an Ordinaut task or a Kalends job; or a
/// list or YAML stream of them. A document with no name takes `id`, or else an id made from its content.
///
/// # Errors
/// An error's path is its place in the source. Two jobs with one id are an error.
///
/// # Example
/// ```
/// use kalends::{Limits, import::load_jobs};
///
/// let jobs = load_jobs("schedule:\n  every: {minutes: 5}", Some("sync"), &Limits::default())?;
/// assert_eq!(
///     serde_json::to_string(&jobs)?,
///     r#"[{"id":"sync","schedule":{"every":{"minutes":5}},"overlap":"allow"}]"#
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_jobs(source: impl Into<Value>, id: Option<&str>, limits: &Limits) -> Result<Vec<Value>> {
    match source.into() {
        Value::Text(text) => {
            let load = |text: &str| load_source(text.into(), id, limits);
            load(&text).map_err(|error| spaces::blame(&text, &error, &load).unwrap_or(error))
        }
        parsed => load_source(parsed, id, limits),
    }
}

fn load_source(source: Value, id: Option<&str>, limits: &Limits) -> Result<Vec<Value>> {
    let mut loader = Loader {
        id,
        limits,
        jobs: Vec::new(),
        taken: BTreeSet::new(),
        long_integers: LongIntegers::default(),
    };
    let mut source = match source {
        Value::Text(text) if crontab::is_crontab(&text) => {
            let mut copies = BTreeMap::new();
            crontab::each_job(&text, limits, &mut |mut job| {
                if id.is_none() {
                    number_copy(&mut job, &mut copies);
                }
                loader.load(&mut job)
            })?;
            return Ok(loader.jobs);
        }
        Value::Text(text) => {
            let parsed = text::read(&text, limits).map_err(|failure| failure.error)?;
            loader.long_integers = LongIntegers::in_text(&text);
            parsed
        }
        parsed => parsed,
    };
    source.measure(limits, 0, &mut 0)?;
    refuse_repeated_keys(&source)?;
    loader.load(&mut source)?;
    Ok(loader.jobs)
}

struct Loader<'a> {
    id: Option<&'a str>,
    limits: &'a Limits,
    jobs: Vec<Value>,
    taken: BTreeSet<String>,
    long_integers: LongIntegers,
}

impl Loader<'_> {
    fn load(&mut self, source: &mut Value) -> Result<()> {
        if let Value::List(items) = source {
            let mut items = items.iter_mut().enumerate();
            return items
                .try_for_each(|(index, item)| self.load(item).map_err(|error| error.under_index(index)));
        }
        restore_on(source);
        let mut job = formats::convert(source, self.limits)?;
        if !job.iter().any(|(key, value)| key == "id" && *value != Value::Null) {
            let id = self.id.map_or_else(|| content_id(source), String::from);
            job.retain(|(key, _)| key != "id");
            job.insert(0, ("id".into(), id.into()));
        }
        let job = Value::Map(job);
        // Only what the job keeps matters: a workflow's steps may hold any number.
        self.long_integers.refuse(&job)?;
        check_job(&job, self.limits)?;
        if let Some(id) = field(&job, "id").and_then(scalar_text)
            && !self.taken.insert(id.to_string())
        {
            let error = error!(Invalid, "two jobs have the id \"{id}\"");
            return Err(error.with_hint("give each document a name of its own"));
        }
        self.jobs.push(job);
        Ok(())
    }
}

fn content_id(document: &Value) -> String {
    format!("job-{:.16}", Digest::of(document).to_string())
}

/// Cron runs a line as often as it is written, so each copy after the first gets an id of its own.
fn number_copy(job: &mut Value, copies: &mut BTreeMap<String, usize>) {
    let id = content_id(job);
    let count = *copies.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
    if let (Value::Map(entries), 2..) = (job, count) {
        entries.insert(0, ("id".into(), format!("{id}-{count}").into()));
    }
}

/// YAML 1.1 readers, PyYAML among them, take the key `on` for the boolean true.
fn restore_on(document: &mut Value) {
    let Value::Map(entries) = document else { return };
    for (key, value) in entries {
        match key.as_str() {
            "true" | "True" => *key = "on".into(),
            "schedule" => restore_on(value),
            _ => {}
        }
    }
}

/// JSON readers would silently keep one of the two.
fn refuse_repeated_keys(value: &Value) -> Result<()> {
    match value {
        Value::List(_) => value.each(&mut refuse_repeated_keys),
        Value::Map(entries) => {
            let mut keys = BTreeSet::new();
            entries.iter().try_for_each(|(key, item)| {
                let checked = if keys.insert(key) {
                    refuse_repeated_keys(item)
                } else {
                    Err(error!(Invalid, "the key {} is given twice", quoted(key)))
                };
                checked.map_err(|error| error.under_key(key))
            })
        }
        _ => Ok(()),
    }
}
