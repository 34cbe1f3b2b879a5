//! No-break spaces, which come with text pasted from a web page.
//!
//! YAML takes them for letters, so the complaint is about something else: a later line, a key or a value.

use crate::error::error;
use crate::{Error, ErrorCode, Result, Value};

const NO_BREAK: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];
/// Each suspect costs one more reading of the text.
const MAX_SUSPECTS: usize = 16;

/// Names the first no-break space that has a part in `error`. One in a comment or a quoted text has none.
pub(super) fn blame(text: &str, error: &Error, load: &dyn Fn(&str) -> Result<Vec<Value>>) -> Option<Error> {
    if error.code() == ErrorCode::TooLarge {
        return None;
    }
    let mut suspects = suspects(text).into_iter();
    let (start, end) = suspects.find(|(start, end)| {
        let mended = [&text[..*start], &text[*start..*end].replace(NO_BREAK, " "), &text[*end..]].concat();
        !load(&mended).is_err_and(|other| is_same_fault(error, &other))
    })?;
    let line = text[..start].matches('\n').count() + 1;
    let space = text[start..].chars().next()? as u32;
    let error =
        error!(Syntax, "line {line} has a no-break space (U+{space:04X}) where a plain one is needed");
    Some(error.with_hint("replace the no-break spaces with plain ones").with_span(text, start..end))
}

/// The runs of no-break spaces that stand beside a colon, or in a line's indentation.
fn suspects(text: &str) -> Vec<(usize, usize)> {
    let (mut runs, mut is_indentation, mut end) = (Vec::new(), true, 0);
    for (start, character) in text.char_indices() {
        if !NO_BREAK.contains(&character) {
            is_indentation = character == '\n' || (is_indentation && matches!(character, ' ' | '-'));
        } else if start >= end && runs.len() < MAX_SUSPECTS {
            let after = text[start..].trim_start_matches(|next| next == ' ' || NO_BREAK.contains(&next));
            end = text.len() - after.len();
            if is_indentation || text[..start].trim_end_matches(' ').ends_with(':') || after.starts_with(':')
            {
                runs.push((start, end));
            }
        }
    }
    runs
}

/// A message may quote the text, with either kind of space.
fn is_same_fault(one: &Error, other: &Error) -> bool {
    let words = |error: &Error| error.message().replace(NO_BREAK, " ");
    one.path() == other.path() && words(one) == words(other)
}
