//! What a command has to say, and how it is written so that users' text stays text.

use super::problem::Problem;
use crate::{Error, Value};

/// What a host prints, and exits with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// For standard output.
    pub stdout: String,
    /// For standard error.
    pub stderr: String,
    /// The exit code.
    pub status: u8,
}

#[derive(Default)]
pub(super) struct Report {
    /// The entries of the object that `--json` prints.
    pub data: Vec<(&'static str, Value)>,
    /// Workflow commands, which go before the lines.
    pub annotations: Vec<Annotation>,
    /// For standard output.
    pub lines: Vec<String>,
    /// For standard error.
    pub remarks: Vec<String>,
    pub status: u8,
}

impl Report {
    pub fn failure(error: &Error) -> Self {
        let problem = Problem::error(error);
        Self {
            data: vec![("error", problem.to_value())],
            remarks: problem.lines(None),
            status: 1,
            ..Self::default()
        }
    }

    pub fn into_output(self, as_json: bool) -> Output {
        if as_json {
            return Output {
                stdout: json(&Value::map(self.data)),
                stderr: String::new(),
                status: self.status,
            };
        }
        let text = |lines: &[String]| lines.iter().map(|line| printable(line) + "\n").collect::<String>();
        let annotations: String =
            self.annotations.into_iter().map(|annotation| annotation.0 + "\n").collect();
        Output { stdout: annotations + &text(&self.lines), stderr: text(&self.remarks), status: self.status }
    }
}

/// A command to GitHub's runner, which shows the problem beside its line.
pub(super) struct Annotation(String);

impl Annotation {
    pub fn new(file: &str, problem: &Problem) -> Self {
        let data = |text: &str| printable(text).replace('%', "%25");
        let file = data(file).replace(':', "%3A").replace(',', "%2C");
        let line = problem.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let message: Vec<String> =
            [problem.message.clone()].into_iter().chain(problem.notes()).map(|part| data(&part)).collect();
        let (severity, code) = (problem.severity.as_str(), problem.code);
        Self(format!("::{severity} file={file}{line},title=kalends ({code})::{}", message.join("%0A")))
    }
}

/// Keeps text from acting on a terminal or a CI runner, one character for one so that carets stay put.
fn printable(line: &str) -> String {
    let is_invisible = |character| matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    let shown = line.chars().map(|character| match character {
        _ if character.is_whitespace() => ' ',
        _ if character.is_control() || is_invisible(character) => '?',
        _ => character,
    });
    // Runners obey `##[…]` and `##vso[…]` anywhere in a line, and `::` after its indentation.
    let shown = shown.collect::<String>().replace("##[", "#?[").replace("##vso[", "#?vso[");
    if shown.trim_start().starts_with("::") { shown.replacen(':', "?", 1) } else { shown }
}

/// ASCII alone, which reads the same in any encoding. What is escaped here can stand only in a string.
fn json(data: &Value) -> String {
    let written = serde_json::to_string_pretty(data).expect("a report holds only JSON's values");
    let mut ascii = String::with_capacity(written.len() + 1);
    for character in written.chars() {
        if character > '~' || (character == '#' && ascii.ends_with('#')) {
            ascii.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            ascii.push(character);
        }
    }
    ascii + "\n"
}

pub(super) fn or_null(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::Null, Into::into)
}
