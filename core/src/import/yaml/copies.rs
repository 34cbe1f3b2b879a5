//! The limit on what anchors and aliases copy.

use crate::Limits;
use crate::error::error;
use crate::import::tree::{DEEPEST, Failure, Node};

const VALUES_PER_BYTE: usize = 100;

/// How much may still be copied.
#[derive(Clone, Copy)]
pub(super) struct Room {
    values: usize,
    bytes: usize,
}

impl Room {
    /// About as much as a document of the largest size holds, but not for a short text.
    pub fn new(text: &str, limits: &Limits) -> Self {
        let values = (limits.document / 16).min(text.len().saturating_mul(VALUES_PER_BYTE));
        Self { values, bytes: limits.document }
    }

    /// A clone to stand `depth` levels down.
    pub fn copy(&mut self, node: &Node, depth: usize, line: usize) -> Result<Node, Failure> {
        self.spend(node, depth).map(|()| node.clone()).ok_or_else(|| Failure {
            line,
            error: error!(
                TooLarge,
                "the YAML is over the limit on its depth, or its size with aliases expanded"
            ),
        })
    }

    fn spend(&mut self, node: &Node, depth: usize) -> Option<()> {
        let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
        self.bytes = self.bytes.checked_sub(keys + node.text().map_or(0, str::len))?;
        self.values = self.values.checked_sub(1 + node.entries().len()).filter(|_| depth <= DEEPEST)?;
        let values = node.entries().iter().map(|entry| &entry.value);
        values.chain(node.items().unwrap_or_default()).try_for_each(|inner| self.spend(inner, depth + 1))
    }
}
