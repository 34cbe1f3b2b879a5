//! A YAML stream as trees. A document that cannot be read does not hide those after it.

use std::collections::{BTreeMap, BTreeSet};

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span};

use super::tree::{DEEPEST, Data, Entry, Failure, Node};
use crate::error::error;
use crate::import::text::likely_cause;
use crate::{Error, Limits};

/// How many values and bytes anchors and aliases may copy, for each byte of text.
const COPIES_PER_BYTE: usize = 100;

#[derive(Default)]
pub(super) struct Stream {
    pub documents: Vec<Node>,
    pub failures: Vec<Failure>,
    /// What came before the failure, in each document that has one.
    pub fragments: Vec<Node>,
    /// Whether a list or map stands as a key, which is how `{{ name }}` reads.
    pub has_nested_key: bool,
}

/// Reads text that starts on the line after `lines_above`.
pub(super) fn read(text: &str, lines_above: usize) -> Stream {
    let room = text.len().saturating_mul(COPIES_PER_BYTE).min(Limits::DEFAULT.document / 4);
    let mut reader =
        Reader { stream: Stream::default(), open: Vec::new(), anchors: BTreeMap::new(), room, lines_above };
    let (mut parser, lines) = (Parser::new_from_str(text), text.lines().collect::<Vec<_>>());
    while let Some(next) = parser.next_event() {
        let can_go_on = match next {
            Ok((event, span)) => reader.take(event, span).map_err(|failure| reader.fail(failure)).is_ok(),
            Err(error) => {
                let line = error.marker().line().clamp(1, lines.len().max(1));
                let error = syntax(&error, lines.get(line - 1).unwrap_or(&""));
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

fn syntax(failure: &ScanError, line: &str) -> Error {
    let column = line.char_indices().nth(failure.marker().col()).map_or(line.len(), |(index, _)| index);
    let error = error!(Syntax, "invalid YAML: {}", failure.info()).with_span(line, column..column);
    match likely_cause(line) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

/// A list or map that has not ended yet.
struct Open {
    node: Node,
    anchor: usize,
    /// A map's key, with its line, until the value comes.
    key: Option<(String, usize)>,
}

struct Reader {
    stream: Stream,
    open: Vec<Open>,
    anchors: BTreeMap<usize, Node>,
    room: usize,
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
                let Some(Open { node, anchor, .. }) = self.open.pop() else { return Ok(()) };
                (merged(node), anchor)
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_null = matches!(style, ScalarStyle::Plain { .. })
                    && ["", "~", "null", "Null", "NULL"].contains(&&*value);
                let node = Node::new(line, if is_null { Data::Null } else { Data::Text(value.into_owned()) });
                (Node { last_line: self.lines_above + span.end.line(), ..node }, anchor_id)
            }
            // An alias inside its own anchor has nothing to copy yet.
            Event::Alias { anchor_id, .. } => match self.anchors.get(&anchor_id) {
                Some(node) => (copy(node, self.open.len(), &mut self.room, line)?, 0),
                None => (Node::new(line, Data::Null), 0),
            },
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, 0, &mut self.room, line)?);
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
        self.open.push(Open { node, anchor, key: None });
        Ok(())
    }

    /// Puts a node in what holds it, or gives it back if it is a whole document.
    fn place(&mut self, node: Node) -> Option<Node> {
        let Some(Open { node: holder, key, .. }) = self.open.last_mut() else { return Some(node) };
        match (&mut holder.data, key.take()) {
            (Data::List(items), _) => items.push(node),
            (Data::Map(entries), Some((key, line))) => entries.push(Entry::new(key, line, node)),
            _ => {
                self.stream.has_nested_key |= matches!(node.data, Data::List(_) | Data::Map(_));
                *key = Some((node.text().unwrap_or_default().to_owned(), node.line));
            }
        }
        None
    }

    fn fail(&mut self, failure: Failure) {
        self.stream.failures.push(failure);
        while let Some(Open { node, .. }) = self.open.pop() {
            let fragment = self.place(node);
            self.stream.fragments.extend(fragment);
        }
    }
}

/// A map with the entries that its merge key, `<<`, brings. Its own come first, then those of the earlier source.
fn merged(mut node: Node) -> Node {
    let Data::Map(entries) = &mut node.data else { return node };
    let sources: Vec<Entry> = entries.extract_if(.., |entry| entry.key == "<<").collect();
    if sources.is_empty() {
        return node;
    }
    let mut keys: BTreeSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    for Entry { value, .. } in sources {
        let maps = match value.data {
            Data::List(maps) => maps,
            _ => vec![value],
        };
        for map in maps {
            if let Data::Map(added) = map.data {
                entries.extend(added.into_iter().filter(|entry| keys.insert(entry.key.clone())));
            }
        }
    }
    node
}

/// A clone to stand `depth` levels down, if there is `room` for it.
fn copy(node: &Node, depth: usize, room: &mut usize, line: usize) -> Result<Node, Failure> {
    fn spend(node: &Node, depth: usize, room: &mut usize) -> Option<()> {
        let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
        *room = room.checked_sub(1 + keys + node.text().map_or(0, str::len)).filter(|_| depth <= DEEPEST)?;
        let values = node.entries().iter().map(|entry| &entry.value);
        values.chain(node.items().unwrap_or_default()).try_for_each(|inner| spend(inner, depth + 1, room))
    }
    spend(node, depth, room).map(|()| node.clone()).ok_or_else(|| Failure {
        line,
        error: error!(TooLarge, "the YAML is over the limit on its depth, or its size with aliases expanded"),
    })
}

/// The lines where a no-break space stands before one of these keys or after its colon. YAML takes it for a
/// letter, so the file is valid and the key is lost.
pub(super) fn no_break_spaces<'a>(text: &'a str, keys: &'a [&str]) -> impl Iterator<Item = Failure> + 'a {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let (key, value) = line.split_once(':')?;
        let head = &line[..line.len() - value.trim_start().len()];
        let (at, space) =
            head.char_indices().find(|(_, found)| found.is_whitespace() && !found.is_ascii())?;
        let is_ours = keys.contains(&key.trim_matches(|found: char| found.is_whitespace() || found == '-'));
        let error =
            error!(Syntax, "a no-break space (U+{:04X}) stands where a plain one is needed", space as u32)
                .with_hint("replace the no-break spaces with plain ones");
        is_ours.then(|| Failure { line: number, error: error.with_span(line, at..at + space.len_utf8()) })
    })
}
