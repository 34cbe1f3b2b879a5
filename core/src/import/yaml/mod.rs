//! A YAML stream as trees. A document that cannot be read does not hide those after it.
//!
//! `load_jobs` and `check` share this reader. serde-saphyr, over the same parser, would add 80 KB to the engine's wasm.

mod copies;
mod values;

use std::collections::BTreeSet;

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, Tag};

use super::tree::{DEEPEST, Data, Entry, Failure, Node, Typing};
use crate::error::error;
use crate::text::quoted;
use crate::{Error, Limits};
use copies::Room;
pub(super) use values::values;

const MERGE_KEY: &str = "<<";

#[derive(Default)]
pub(crate) struct Stream {
    pub documents: Vec<Node>,
    pub failures: Vec<Failure>,
    /// What came before the failure, in each document that has one.
    pub fragments: Vec<Node>,
    /// Whether a list or map stands as a key, which is how `{{ name }}` reads.
    pub has_nested_key: bool,
    /// The line of the first thing that JSON has no place for, and what it is.
    pub not_json: Option<(usize, String)>,
}

/// Reads text that starts on the line after `lines_above`. Its errors call it `language`.
pub(crate) fn read(text: &str, language: &str, lines_above: usize, limits: &Limits) -> Stream {
    let room = Room::new(text, limits);
    let mut reader = Reader {
        stream: Stream::default(),
        open: Vec::new(),
        anchors: Vec::new(),
        for_anchors: room,
        for_aliases: room,
        lines_above,
    };
    let (mut parser, lines) = (Parser::new_from_str(text), text.lines().collect::<Vec<_>>());
    while let Some(next) = parser.next_event() {
        let can_go_on = match next {
            Ok((event, span)) => reader.take(event, span).map_err(|failure| reader.fail(failure)).is_ok(),
            Err(error) => {
                let line = error.marker().line().clamp(1, lines.len().max(1));
                let error = syntax(&error, language, lines.get(line - 1).unwrap_or(&""));
                reader.fail(Failure { line: lines_above + line, error });
                matches!(parser.proceed_next_document(), Ok(true))
            }
        };
        if !can_go_on {
            break;
        }
    }
    reader.stream
}

fn syntax(failure: &ScanError, language: &str, line: &str) -> Error {
    let cause = failure.info();
    // The scanner's own limit on brackets.
    if cause.starts_with("recursion limit") {
        return Failure::too_deep(0).error;
    }
    let column = line.char_indices().nth(failure.marker().col()).map_or(line.len(), |(index, _)| index);
    let error = error!(Syntax, "invalid {language}: {cause}").with_span(line, column..column);
    // The parser reports these slips in its own terms.
    if line.trim_start().starts_with("```") {
        error.with_hint("remove the Markdown fence around the document")
    } else if [": *", ": @", "- *", "- @"].into_iter().any(|start| line.contains(start)) {
        error.with_hint("put quotes around a value that starts with * or @")
    } else {
        error
    }
}

/// A list or map that has not ended yet.
struct Open {
    node: Node,
    anchor: usize,
    /// A map's key, until the value comes.
    key: Option<Node>,
    /// The values of its merge keys.
    merged: Vec<Node>,
}

struct Reader {
    stream: Stream,
    open: Vec<Open>,
    /// By the parser's numbers, which count from 1.
    anchors: Vec<Option<Node>>,
    for_anchors: Room,
    for_aliases: Room,
    lines_above: usize,
}

impl Reader {
    fn take(&mut self, event: Event, span: Span) -> Result<(), Failure> {
        let line = self.lines_above + span.start.line();
        let (node, anchor) = match event {
            Event::SequenceStart { anchor_id, .. } => {
                return self.begin(Node::new(line, Data::List(Vec::new())), anchor_id);
            }
            Event::MappingStart { anchor_id, .. } => {
                return self.begin(Node::new(line, Data::Map(Vec::new())), anchor_id);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { mut node, anchor, merged, .. }) = self.open.pop() else { return Ok(()) };
                self.merge(&mut node, merged);
                (node, anchor)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let node = scalar(line, value.into_owned(), style, tag.as_deref());
                (Node { last_line: self.lines_above + span.end.line(), ..node }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => match self.anchors.get(anchor_id) {
                Some(Some(node)) => (self.for_aliases.copy(node, self.open.len(), line)?, 0),
                _ => {
                    self.note_not_json(line, "an alias inside its own anchor");
                    (Node::new(line, Data::Null), 0)
                }
            },
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(self.for_anchors.copy(&node, 0, line)?);
        }
        if let Some(document) = self.place(node) {
            self.stream.documents.extend((!document.is_null()).then_some(document));
        }
        Ok(())
    }

    fn begin(&mut self, node: Node, anchor: usize) -> Result<(), Failure> {
        if self.open.len() == DEEPEST {
            return Err(Failure::too_deep(node.line));
        }
        self.open.push(Open { node, anchor, key: None, merged: Vec::new() });
        Ok(())
    }

    /// Puts a node in what holds it, or gives it back if it is a whole document.
    fn place(&mut self, node: Node) -> Option<Node> {
        let Some(Open { node: holder, key, merged, .. }) = self.open.last_mut() else { return Some(node) };
        match (&mut holder.data, key.take()) {
            (Data::List(items), _) => items.push(node),
            (_, Some(key)) if key.typing == Typing::Plain && key.text() == Some(MERGE_KEY) => {
                merged.push(node)
            }
            (Data::Map(entries), Some(key)) => {
                entries.push(Entry::new(key.text().unwrap_or_default().to_owned(), key.line, node));
            }
            _ => {
                let key = key.insert(node);
                self.stream.has_nested_key |= matches!(key.data, Data::List(_) | Data::Map(_));
                if key.text().is_none() {
                    let line = key.line;
                    self.note_not_json(line, "a key that is null, a list or a map");
                }
            }
        }
        None
    }

    /// Adds the entries that a map's merge keys bring. Its own come first, then those of the earlier source.
    fn merge(&mut self, node: &mut Node, mut sources: Vec<Node>) {
        let Data::Map(entries) = &mut node.data else { return };
        let mut keys = BTreeSet::new();
        for entry in entries.iter().filter(|entry| !keys.insert(entry.key.clone())) {
            self.note_not_json(entry.line, &format!("the key {} is given twice", quoted(&entry.key)));
        }
        sources.reverse();
        while let Some(source) = sources.pop() {
            match source.data {
                Data::Map(added) => {
                    entries.extend(added.into_iter().filter(|entry| keys.insert(entry.key.clone())))
                }
                Data::List(maps) => sources.extend(maps.into_iter().rev()),
                Data::Text(_) => self.note_not_json(source.line, "a merge key whose value is not a map"),
                Data::Null => {}
            }
        }
    }

    fn note_not_json(&mut self, line: usize, what: &str) {
        self.stream.not_json.get_or_insert_with(|| (line, what.to_owned()));
    }

    fn fail(&mut self, failure: Failure) {
        self.stream.failures.push(failure);
        while let Some(Open { node, .. }) = self.open.pop() {
            let fragment = self.place(node);
            self.stream.fragments.extend(fragment);
        }
    }
}

/// A tag that is not YAML's own, such as `!Ref`, changes nothing.
fn scalar(line: usize, text: String, style: ScalarStyle, tag: Option<&Tag>) -> Node {
    let is_plain = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none_or(|tag| tag.original() != "!");
    let is_null = ["", "~", "null", "Null", "NULL"].contains(&text.as_str());
    let typing = match tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")).as_deref() {
        Some("null") if is_null => return Node::new(line, Data::Null),
        Some("str" | "timestamp") => Typing::Text,
        Some("merge") => Typing::Plain,
        Some("bool") => Typing::Bool,
        Some("int") => Typing::Integer,
        Some("float") => Typing::Float,
        Some("binary") => Typing::Base64,
        Some("null" | "seq" | "map") => Typing::Mistagged,
        _ if !is_plain => Typing::Text,
        _ if is_null => return Node::new(line, Data::Null),
        _ => Typing::Plain,
    };
    Node { typing, ..Node::new(line, Data::Text(text)) }
}
