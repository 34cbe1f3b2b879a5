//! Regular expressions whose cost is known before they run.

use regex_lite::{Regex, RegexBuilder};

use super::budget::Budget;
use crate::Result;
use crate::error::error;

/// regex-lite keeps its program's size to itself, so it is found by trying these limits in turn.
const SIZES: [usize; 5] = [1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18];
const MAX_GROUPS: usize = 64;
const SYNTAX: [char; 13] = ['\\', '*', '+', '?', '|', '(', ')', '[', ']', '{', '}', '^', '$'];

#[derive(Debug)]
pub(super) struct Pattern {
    pub regex: Regex,
    /// No less than the compiled size, in bytes.
    pub size: usize,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        let mut cause = String::new();
        for size in SIZES {
            match RegexBuilder::new(source).size_limit(size).build() {
                // Every thread of a search has a slot for every group.
                Ok(regex) if regex.captures_len() > MAX_GROUPS => cause = "too many groups".into(),
                Ok(regex) => return Ok(Self { regex, size }),
                Err(error) => cause = error.to_string(),
            }
        }
        Err(error!(Syntax, "invalid regular expression: {cause}"))
    }

    /// The pattern that a filter's string stands for, or `None` if it can only be meant literally.
    pub fn for_whole(text: &str) -> Result<Option<Self>> {
        if !text.contains(SYNTAX) {
            return Ok(None);
        }
        // Compiled alone first, so that `a)|(b` cannot break out of the anchors.
        match Self::new(text).and_then(|_| Self::new(&format!(r"\A(?:{text})\z"))) {
            Ok(pattern) => Ok(Some(pattern)),
            Err(error) if text.contains(['\\', '*', '|', '(', '[', '^']) => {
                Err(error.with_span(text, 0..text.len()).with_hint(
                    "write .* for any text, and put a backslash before a character that is meant literally",
                ))
            }
            // A telephone number or a URI template, say.
            Err(_) => Ok(None),
        }
    }

    /// Pays for one search of `length` bytes, in which every state may see every byte.
    pub fn pay(&self, length: usize, budget: &Budget) -> Result<()> {
        budget.spend((length as u64 + 64) * (self.size as u64 / 128))
    }

    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool> {
        self.pay(text.len(), budget)?;
        Ok(self.regex.is_match(text))
    }
}

/// Text that starts both `source` itself and everything that it matches as a whole.
pub(super) fn literal_prefix(source: &str) -> &str {
    if may_branch_at_top(source) {
        return "";
    }
    let end = source.find(|letter| letter == '.' || SYNTAX.contains(&letter)).unwrap_or(source.len());
    let mut prefix = source[..end].chars();
    if source[end..].starts_with(['*', '+', '?', '{']) || source[end..].starts_with("(?") {
        prefix.next_back();
    }
    prefix.as_str()
}

fn may_branch_at_top(source: &str) -> bool {
    // Classes and comments can hide a parenthesis.
    if source.contains(['[', '#']) {
        return source.contains('|');
    }
    let mut depth = 0;
    let mut letters = source.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '(' => depth += 1,
            ')' => depth -= 1,
            '|' if depth == 0 => return true,
            _ => {}
        }
    }
    false
}
