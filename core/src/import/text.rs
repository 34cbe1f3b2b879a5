//! JSON and YAML text.

use super::tree::Failure;
use super::yaml;
use crate::error::error;
use crate::{Limits, Value};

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
            error.line()
        },
    })
}

fn yaml(text: &str, limits: &Limits) -> Result<Value, Failure> {
    let documents = yaml::values(text, limits)?;
    Ok(match <[Value; 1]>::try_from(documents) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => Value::Null,
        Err(several) => Value::List(several),
    })
}
