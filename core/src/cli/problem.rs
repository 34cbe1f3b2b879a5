//! Errors and warnings, as the commands show them.

use std::ops::Range;

use super::report::or_null;
use crate::{Error, Value, Warning};

/// How many characters are shown on each side of the start of a span.
const CONTEXT: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    /// Some text, and the bytes of it that are at fault.
    pub place: Option<(String, Range<usize>)>,
    pub path: Option<String>,
    pub fix: Option<String>,
    pub job: Option<String>,
    pub line: Option<usize>,
}

impl Problem {
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity,
            code,
            message,
            hint: None,
            place: None,
            path: None,
            fix: None,
            job: None,
            line: None,
        }
    }

    pub fn error(error: &Error) -> Self {
        Self {
            hint: error.hint().map(String::from),
            place: error.text().map(String::from).zip(error.span()),
            path: error.path().map(String::from),
            ..Self::new(Severity::Error, error.code().as_str(), error.message())
        }
    }

    pub fn warning(warning: Warning) -> Self {
        Self {
            hint: Some(warning.hint).filter(|hint| !hint.is_empty()),
            place: warning.text.zip(warning.span),
            path: warning.path,
            fix: warning.fix,
            ..Self::new(Severity::Warning, warning.code.as_str(), warning.message)
        }
    }

    pub fn to_value(&self) -> Value {
        let span = self.place.as_ref().map(|(text, span)| {
            Value::list([span.start, span.end].map(|end| text[..end].chars().count() as i64))
        });
        Value::map([
            ("severity", self.severity.as_str().into()),
            ("code", self.code.into()),
            ("message", self.message.as_str().into()),
            ("hint", or_null(self.hint.as_deref())),
            ("text", or_null(self.place.as_ref().map(|(text, _)| text.as_str()))),
            ("span", or_null(span)),
            ("path", or_null(self.path.as_deref())),
            ("fix", or_null(self.fix.as_deref())),
            ("job", or_null(self.job.as_deref())),
            ("line", or_null(self.line.map(|line| line as i64))),
        ])
    }

    /// Headed as a compiler's message is, so that editors and CI can link to the line.
    pub fn lines(&self, file: Option<&str>) -> Vec<String> {
        let place = match (file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, _) => String::new(),
        };
        let head = format!("{place}{}: {} [{}]", self.severity.as_str(), self.message, self.code);
        [head].into_iter().chain(self.notes()).collect()
    }

    /// The lines that go below the message.
    pub fn notes(&self) -> Vec<String> {
        let place = self.place.iter().filter(|(text, _)| !text.is_empty());
        let labelled = [("job", &self.job), ("at", &self.path), ("hint", &self.hint), ("try", &self.fix)];
        let labelled =
            labelled.into_iter().filter_map(|(label, note)| Some(format!("  {label}: {}", note.as_ref()?)));
        place.flat_map(|(text, span)| underlined(text, span)).chain(labelled).collect()
    }
}

/// The part of a line around a span, and carets to go below it.
fn underlined(text: &str, span: &Range<usize>) -> [String; 2] {
    let (before, rest) = text.split_at(span.start);
    let before: Vec<char> = before.chars().rev().take(CONTEXT).take_while(|next| *next != '\n').collect();
    let rest: String = rest.chars().take(CONTEXT).take_while(|next| *next != '\n').collect();
    let rest = rest.trim_end();
    let carets = rest.char_indices().take_while(|(index, _)| *index < span.len()).count().max(1);
    [
        format!("  {}{rest}", before.iter().rev().collect::<String>()),
        format!("  {}{}", " ".repeat(before.len()), "^".repeat(carets)),
    ]
}
