//! JSON and YAML text.

use serde_saphyr::UserMessageFormatter;

use crate::error::error;
use crate::{Error, Limits, Value};

/// The reader recurses, and this much fits a WebAssembly stack.
const MAX_YAML_DEPTH: usize = 100;
/// How many values aliases may repeat for each byte of text.
const VALUES_PER_BYTE: usize = 100;

/// A reader's complaint, with the line that it had reached.
pub(crate) struct Failure {
    pub error: Error,
    pub line: u64,
}

/// One document, or the list of a YAML stream's documents.
pub(crate) fn read(text: &str, limits: &Limits) -> Result<Value, Failure> {
    limits.check_document_size(text.len()).map_err(|error| Failure { error, line: 0 })?;
    let text = text.trim_start_matches('\u{feff}');
    // Of two complaints, the reader that got further knows what the text was meant to be.
    json(text)
        .or_else(|json| yaml(text, limits).map_err(|yaml| if json.line > yaml.line { json } else { yaml }))
}

/// Manuals put comments in their JSON, and people paste them.
fn json(text: &str) -> Result<Value, Failure> {
    let reader =
        std::io::BufReader::new(json_comments::CommentSettings::c_style().strip_comments(text.as_bytes()));
    serde_json::from_reader(reader).map_err(|error| Failure {
        error: error!(Syntax, "invalid JSON: {error}"),
        line: if error.is_eof() || !text.trim_start().starts_with(['{', '[', '/']) {
            0
        } else {
            error.line() as u64
        },
    })
}

fn yaml(text: &str, limits: &Limits) -> Result<Value, Failure> {
    // Aliases may add about as much as a document of the largest size holds, but not to a short text.
    let repeated = (limits.document / 16).min(text.len().saturating_mul(VALUES_PER_BYTE));
    let events = text.len().saturating_mul(4).saturating_add(repeated + 16);
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: repeated },
        budget: serde_saphyr::budget! {
            max_depth: MAX_YAML_DEPTH,
            max_total_scalar_bytes: limits.document,
            max_recorded_anchor_bytes: limits.document,
            max_recorded_anchor_events: repeated,
            max_events: events,
            max_nodes: events,
            max_aliases: events,
            max_anchors: events,
            max_merge_keys: events,
            max_documents: events,
            enforce_alias_anchor_ratio: false,
        },
    };
    let documents = serde_saphyr::from_multiple_with_options::<Value>(text, options)
        .map_err(|error| yaml_failure(&error, text))?;
    Ok(match <[Value; 1]>::try_from(documents) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => Value::Null,
        Err(several) => Value::List(several),
    })
}

fn yaml_failure(error: &serde_saphyr::Error, text: &str) -> Failure {
    use serde_saphyr::Error::{AliasReplayLimitExceeded, AliasReplayStackDepthExceeded, Budget};
    let cause = error.render_with_formatter(&UserMessageFormatter);
    let line = error.location().map_or(0, |location| location.line());
    let over_budget = matches!(
        error.original_error(),
        Budget { .. } | AliasReplayLimitExceeded { .. } | AliasReplayStackDepthExceeded { .. }
    );
    // The scanner's own limit on brackets has no variant.
    let error = if over_budget || cause.starts_with("recursion limit") {
        error!(
            TooLarge,
            "the YAML is over the limit on its depth, or its size with aliases expanded: {cause}"
        )
    } else {
        let error = error!(Syntax, "invalid JSON or YAML: {cause}");
        match (line as usize).checked_sub(1).and_then(|index| likely_cause(text.lines().nth(index)?)) {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    };
    Failure { error, line }
}

/// The slips that a YAML reader reports in its own terms, or only some lines later.
pub(crate) fn likely_cause(failed: &str) -> Option<&'static str> {
    if failed.trim_start().starts_with("```") {
        Some("remove the Markdown fence around the document")
    } else if [": *", ": @", "- *", "- @"].into_iter().any(|start| failed.contains(start)) {
        Some("put quotes around a value that starts with * or @")
    } else {
        None
    }
}
