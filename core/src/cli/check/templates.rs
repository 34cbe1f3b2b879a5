//! Files that are rendered before use: by Helm, Jinja or ERB, or by putting values in place of variables.
//!
//! Nothing is rendered here. What a template writes out is judged, and what it computes is passed over.

use super::findings::is_near;
use super::yaml::{self, Stream};
use crate::text::unquote;

/// What stands in place of a template's action.
const ACTION: &str = "{{}}";
const DELIMITERS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>")];

/// Whether a value will be filled in later: `{{ .cron }}`, `${CRON}`, `<cron>`, `%CRON%` or `CRON_PLACEHOLDER`.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_constant = value.bytes().all(|byte| byte.is_ascii_uppercase() || b"_-@".contains(&byte));
    value.contains(['{', '$', '<', '%'])
        || value.starts_with("__")
        || (is_constant && (value.contains('_') || value.ends_with('@')))
        || ["placeholder", "changeme", "replaceme"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub(super) fn has_action_line(text: &str) -> bool {
    text.lines().any(|line| DELIMITERS.iter().any(|(open, _)| line.trim_start().starts_with(open)))
}

/// Whether actions kept the text from reading as YAML. Plain files have braces too, in their commands.
pub(super) fn is_template(text: &str, stream: &Stream) -> bool {
    let has_action = |text: &str| DELIMITERS.iter().any(|(open, _)| text.contains(open));
    let failed_line = stream.failures.first().and_then(|failure| text.lines().nth(failure.line - 1));
    (stream.has_nested_key && has_action(text))
        || failed_line.is_some_and(|line| has_action(line) || has_action_line(text))
}

/// The same lines, with each action replaced by a mark.
pub(super) fn without_actions(text: &str) -> String {
    DELIMITERS.iter().fold(text.to_owned(), |text, (open, close)| {
        let (mut masked, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once(open) {
            // A comment may hold whole actions.
            let is_comment = inside.trim_start_matches(['-', ' ']).starts_with("/*");
            let Some(from) = (if is_comment { inside.find("*/") } else { Some(0) }) else { break };
            let Some(end) = inside[from..].find(close).map(|end| from + end) else { break };
            masked.extend([before, ACTION]);
            masked.extend(inside[..end].matches('\n').flat_map(|newline| [newline, ACTION]));
            rest = &inside[end + close.len()..];
        }
        masked + rest
    })
}

/// The keys that a platform's schedules are found by.
pub(super) struct Outline {
    pub branches: &'static [&'static str],
    pub leaves: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Branch,
    Leaf,
    Other,
}

impl Outline {
    /// Reads a template as YAML. Only the lines of this outline are kept, since the rest need not be valid as written.
    pub fn read(&self, text: &str) -> Stream {
        let mut open = Vec::new();
        let lines: String =
            without_actions(text).lines().map(|line| self.keep(line, &mut open) + "\n").collect();
        yaml::read(&lines, 0)
    }

    /// What is left of a line. `open` has the indentation of each key that holds the line before.
    fn keep(&self, line: &str, open: &mut Vec<(usize, Part)>) -> String {
        if line.starts_with("---") {
            open.clear();
            return "---".into();
        }
        let body = line.trim_start_matches([' ', '\t', '-']);
        let (margin, code) = (&line[..line.len() - body.len()], body.split(" #").next().unwrap_or(body));
        if body.is_empty() || body.starts_with('#') || (code.starts_with(ACTION) && !code.contains(':')) {
            return String::new();
        }
        open.truncate(open.partition_point(|(indentation, _)| *indentation < margin.len()));
        match open.last() {
            Some((_, Part::Other)) => return String::new(),
            Some((_, Part::Leaf)) => return line.into(),
            _ => {}
        }
        let key = code.split_once(':').map_or("", |(key, _)| key);
        let is_among = |keys: &[&str]| keys.iter().any(|known| is_near(unquote(key.trim()), known));
        let (part, kept) = match (is_among(self.branches), is_among(self.leaves), code.contains(ACTION)) {
            (true, _, true) => (Part::Branch, format!("{margin}{key}:")),
            (true, _, false) => (Part::Branch, line.into()),
            (_, true, true) => (Part::Other, format!("{margin}{key}: \"{ACTION}\"")),
            (_, true, false) => (Part::Leaf, line.into()),
            _ => (Part::Other, margin.trim_end().into()),
        };
        open.push((margin.len(), part));
        kept
    }
}
