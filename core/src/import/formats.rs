//! Each system's document, and the job that it means.

use crate::document::Fields;
use crate::engine::events::{Trigger, field, is_bare_expression, scalar_text};
use crate::error::{error, nearest};
use crate::{Duration, Error, Limits, Result, Schedule, Value, Zone};

type Entries = Vec<(String, Value)>;

const WORKFLOW_SCHEDULE_KEYS: [&str; 5] = ["cron", "every", "after", "on", "read"];

/// A job's keys. It has an `id` only if the document has a name.
pub(super) fn convert(document: &Value, limits: &Limits) -> Result<Entries> {
    let Value::Map(entries) = document else { return Err(unrecognised(document)) };
    let has = |key: &str| entries.iter().any(|(name, _)| name == key);
    let trigger = field(document, "trigger");
    let lost_indentation = has("schedule")
        && field(document, "schedule").is_none()
        && (has("cron") || has("every") || has("events"));
    if has("document") || has("do") || lost_indentation || is_lone_workflow_schedule(entries) {
        workflow(document, limits)
    } else if has("cronExpression") {
        scheduled_trigger(document, name(document, &["id", "name"]), limits)
    } else if let Some(trigger) = trigger.filter(|trigger| matches!(trigger, Value::Map(_))) {
        let id = name(document, &["id", "name"]).or_else(|| name(trigger, &["id", "name"]));
        scheduled_trigger(trigger, id, limits).map_err(|error| error.under_key("trigger"))
    } else if has("schedule_kind") {
        ordinaut_task(document, limits)
    } else if ["id", "schedule", "after", "on"].into_iter().any(has) {
        Ok(entries.clone())
    } else {
        Err(unrecognised(document))
    }
}

fn unrecognised(document: &Value) -> Error {
    let error = error!(Invalid, "this is not a job, a workflow, a scheduled trigger or an Ordinaut task");
    match document {
        Value::Null => error!(Invalid, "the document is empty"),
        Value::Text(_) => error.with_hint("give the text of a file, not its name; in YAML a space follows each key's colon"),
        _ => error.with_hint("expected an object with \"id\", \"document\", \"schedule\", \"cronExpression\" or \"schedule_kind\""),
    }
}

fn is_lone_workflow_schedule(entries: &Entries) -> bool {
    let [(key, Value::Map(schedule))] = entries.as_slice() else { return false };
    let mut keys = schedule.iter().map(|(key, _)| key.as_str());
    // A Kalends schedule has neither `after` nor `on`, so with those a stray key is the workflow's mistake.
    key == "schedule"
        && (keys.clone().all(|key| WORKFLOW_SCHEDULE_KEYS.contains(&key))
            || keys.any(|key| key == "after" || key == "on"))
}

fn workflow(document: &Value, limits: &Limits) -> Result<Entries> {
    let schedule = field(document, "schedule").ok_or_else(|| {
        error!(Invalid, "the workflow has no \"schedule\"")
            .with_hint("its \"cron\", \"every\", \"after\" or \"on\" is indented under it")
    });
    let triggers = schedule.and_then(|schedule| workflow_triggers(schedule, limits));
    let triggers = triggers.map_err(|error| error.under_key("schedule"))?;
    check_evaluation(document)?;
    let id = match field(document, "document") {
        Some(header @ Value::Map(_)) => {
            name(header, &["name"]).map(|own| match name(header, &["namespace"]) {
                Some(namespace) => format!("{namespace}/{own}"),
                None => own,
            })
        }
        Some(_) => {
            return Err(
                error!(Invalid, "\"document\" must be an object with a \"name\"").under_key("document")
            );
        }
        None => name(document, &["id"]),
    };
    Ok(job(id, triggers.into_iter().chain([("overlap", "allow".into())])))
}

/// Refuses a filter that the workflow's `evaluate` gives another meaning than it has here.
fn check_evaluation(workflow: &Value) -> Result<()> {
    let on = field(workflow, "schedule").and_then(|schedule| field(schedule, "on"));
    let (Some(on), Some(evaluate)) = (on, field(workflow, "evaluate")) else { return Ok(()) };
    let is_loose = name(evaluate, &["mode"]).is_some_and(|mode| mode.eq_ignore_ascii_case("loose"));
    let language = name(evaluate, &["language"]).filter(|language| !language.eq_ignore_ascii_case("jq"));
    let check = |text: &str, is_compared: bool| match &language {
        Some(language) if text.trim_start().starts_with("${") => {
            Err(error!(Unsupported, "a filter's expressions must be jq, not \"{language}\""))
        }
        _ if is_loose && is_compared && is_bare_expression(text) => Err(error!(
            Unsupported,
            "a filter's expression needs ${{ }}, even if \"evaluate.mode\" is \"loose\""
        )
        .with_hint(format!("write ${{ {} }}", text.trim()))),
        _ => Ok(()),
    };
    each_text(on, false, &check).map_err(|error| error.under_key("on").under_key("schedule"))
}

/// Visits a trigger's texts, saying of each whether an event's value is compared with it.
fn each_text(value: &Value, is_compared: bool, visit: &dyn Fn(&str, bool) -> Result<()>) -> Result<()> {
    match value {
        Value::Text(text) => visit(text, is_compared),
        Value::List(_) if !is_compared => value.each(&mut |item| each_text(item, false, visit)),
        Value::Map(entries) => entries.iter().try_for_each(|(key, item)| {
            each_text(item, is_compared || key == "with" || key == "expect", visit)
                .map_err(|error| error.under_key(key))
        }),
        _ => Ok(()),
    }
}

fn workflow_triggers(schedule: &Value, limits: &Limits) -> Result<Vec<(&'static str, Value)>> {
    let fields = Fields::new(schedule, &WORKFLOW_SCHEDULE_KEYS)?;
    let mut sources = Vec::new();
    for key in ["cron", "every"] {
        if let Some(value) = constant(schedule, key)? {
            sources.push(source(key, value, None, limits)?);
        }
    }
    let mut triggers = match sources.as_slice() {
        [] => Vec::new(),
        [only] => vec![("schedule", Value::map(only.clone()))],
        _ => vec![("schedule", Value::map([("union", Value::list(sources.into_iter().map(Value::map)))]))],
    };
    if let Some(after) = constant(schedule, "after")? {
        if !triggers.is_empty() {
            return Err(
                error!(Invalid, "\"after\" cannot stand beside \"cron\" or \"every\"").under_key("after")
            );
        }
        Duration::from_value(after).map_err(|error| error.under_key("after"))?;
        triggers.push(("after", after.clone()));
    }
    if let Some(on) = fields.read("on", |on| Trigger::new(on, limits))? {
        triggers.push(("on", on.to_document()));
    }
    if triggers.is_empty() {
        return Err(error!(Invalid, "the schedule needs \"cron\", \"every\", \"after\" or \"on\""));
    }
    Ok(triggers)
}

/// A workflow's setting, unless it is an expression: no workflow is running yet to give that a value.
fn constant<'a>(schedule: &'a Value, key: &str) -> Result<Option<&'a Value>> {
    match field(schedule, key) {
        Some(Value::Text(text)) if text.trim_start().starts_with("${") => {
            Err(error!(Unsupported, "\"{key}\" cannot be a runtime expression").under_key(key))
        }
        value => Ok(value),
    }
}

fn scheduled_trigger(trigger: &Value, id: Option<String>, limits: &Limits) -> Result<Entries> {
    if let Some(kind) = name(trigger, &["type"]).filter(|kind| !kind.eq_ignore_ascii_case("scheduled")) {
        return Err(error!(
            Unsupported,
            "a trigger of type \"{kind}\" has no schedule; expected \"SCHEDULED\""
        )
        .under_key("type"));
    }
    let mut schedule = zoned_source(trigger, "cronExpression", "cron", limits)?;
    schedule.push(("dst", Value::map([("gap", "skip".into()), ("fold", "first".into())])));
    Ok(job(id, [("schedule", Value::map(schedule)), ("overlap", "allow".into())]))
}

fn ordinaut_task(task: &Value, limits: &Limits) -> Result<Entries> {
    let key = match name(task, &["schedule_kind"]).unwrap_or_default().to_ascii_lowercase().as_str() {
        "cron" => "cron",
        "rrule" => "rrule",
        "once" => "at",
        other => {
            return Err(error!(
                Unsupported,
                "\"schedule_kind\" is \"{other}\"; expected \"cron\", \"rrule\" or \"once\""
            )
            .under_key("schedule_kind"));
        }
    };
    let schedule = Value::map(zoned_source(task, "schedule_expr", key, limits)?);
    let payload = field(task, "payload").map(|payload| ("payload", payload.clone()));
    Ok(job(name(task, &["title", "id"]), [("schedule", schedule)].into_iter().chain(payload)))
}

/// The schedule whose expression a document holds under `from`, in that document's `timezone`.
fn zoned_source(
    document: &Value,
    from: &str,
    key: &'static str,
    limits: &Limits,
) -> Result<Vec<(&'static str, Value)>> {
    let expression =
        field(document, from).ok_or_else(|| error!(Invalid, "\"{from}\" is missing").under_key(from))?;
    source(key, expression, timezone(document)?, limits).map_err(|error| relocate(&error, from))
}

/// These formats have many keys that are not ours to read, but a misspelt zone must not pass for UTC.
fn timezone(document: &Value) -> Result<Option<String>> {
    if let Some(zone) = name(document, &["timezone"]) {
        Zone::named(&zone).map_err(|error| error.under_key("timezone"))?;
        return Ok(Some(zone));
    }
    let Value::Map(entries) = document else { return Ok(None) };
    for (key, value) in entries.iter().filter(|(_, value)| *value != Value::Null) {
        if key == "timezone" && scalar_text(value).is_none() {
            return Err(error!(Invalid, "\"timezone\" must be the name of a zone").under_key(key));
        }
        let lower = key.to_ascii_lowercase();
        if key != "timezone"
            && (["tz", "zone"].contains(&lower.as_str()) || nearest(&lower, ["timezone"]).is_some())
        {
            let error = error!(UnknownKey, "unknown key \"{key}\"");
            return Err(error.with_hint("did you mean \"timezone\"?").under_key(key));
        }
    }
    Ok(None)
}

/// The keys of a schedule with one source, once it is known to build.
fn source(
    key: &'static str,
    value: &Value,
    zone: Option<String>,
    limits: &Limits,
) -> Result<Vec<(&'static str, Value)>> {
    // PyYAML has already read a timestamp.
    let value = if let Value::Time(time) = value { time.to_string().into() } else { value.clone() };
    let entries: Vec<_> =
        [(key, value)].into_iter().chain(zone.map(|zone| ("timezone", zone.into()))).collect();
    Schedule::builder(Value::map(entries.clone())).limits(*limits).build()?;
    Ok(entries)
}

/// A schedule's error, under the key that the source document has for it.
fn relocate(error: &Error, key: &str) -> Error {
    let mut moved = Error::new(error.code(), error.message());
    if let Some(hint) = error.hint() {
        moved = moved.with_hint(hint);
    }
    if let (Some(text), Some(span)) = (error.text(), error.span()) {
        moved = moved.with_span(text, span);
    }
    moved.under_key(key)
}

/// The first of these keys that holds something to go by.
fn name(document: &Value, keys: &[&str]) -> Option<String> {
    let texts = keys.iter().filter_map(|key| scalar_text(field(document, key)?));
    texts.map(|text| text.trim().to_owned()).find(|text| !text.is_empty())
}

fn job(id: Option<String>, keys: impl IntoIterator<Item = (&'static str, Value)>) -> Entries {
    id.map(|id| ("id", id.into())).into_iter().chain(keys).map(|(key, value)| (key.into(), value)).collect()
}
