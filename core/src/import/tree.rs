//! A YAML, JSON or TOML document whose parts know their lines.

use crate::Error;
use crate::error::error;

/// Cloning and dropping a tree recurse, and this much fits a WebAssembly stack.
pub(crate) const DEEPEST: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Counted from 1.
    pub line: usize,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub last_line: usize,
    /// The line of the key that holds it, or else its own.
    pub key_line: usize,
    pub data: Data,
    pub typing: Typing,
}

/// What a scalar's text stands for in YAML.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Typing {
    Text,
    /// With no quotes or tag: whatever it looks like.
    Plain,
    Bool,
    Integer,
    Float,
    Base64,
    /// It has the tag of something that it cannot be.
    Mistagged,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Null,
    /// Any other scalar, as it is written: a number in a schedule's place fails as that text would.
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Node,
}

impl Entry {
    pub fn new(key: String, line: usize, mut value: Node) -> Self {
        value.key_line = line;
        if value.is_null() {
            value.line = line;
        }
        Self { key, line, value }
    }
}

/// Where reading a document stopped, and why.
pub(crate) struct Failure {
    pub line: usize,
    pub error: Error,
}

impl Failure {
    pub fn too_deep(line: usize) -> Self {
        Self { line, error: error!(TooLarge, "the nesting is deeper than the limit of {DEEPEST} levels") }
    }
}

impl Node {
    pub fn new(line: usize, data: Data) -> Self {
        Self { line, last_line: line, key_line: line, data, typing: Typing::Text }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn items(&self) -> Option<&[Node]> {
        if let Data::List(items) = &self.data { Some(items) } else { None }
    }

    /// None, unless it is a map.
    pub fn entries(&self) -> &[Entry] {
        if let Data::Map(entries) = &self.data { entries } else { &[] }
    }
}

#[cfg(feature = "cli")]
impl Node {
    /// Each value of a key: a template has one in each branch.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Node> {
        self.entries().iter().filter(move |entry| entry.key == key).map(|entry| &entry.value)
    }

    /// The last value of a key, which is the one that counts where a repeat is allowed.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().rfind(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The innermost part that lies along an error's path, such as `union[0].cron`.
    pub fn along(&self, path: &str) -> &Node {
        let mut node = self;
        for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
            let inner = match step.strip_suffix(']').and_then(|index| index.parse::<usize>().ok()) {
                Some(index) => node.items().and_then(|items| items.get(index)),
                None => node.get(step),
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        node
    }
}
