//! YAML as `check` reports on it.

use crate::Limits;
use crate::error::error;
use crate::import::tree::Failure;
use crate::import::yaml;
pub(super) use crate::import::yaml::Stream;

/// Reads text that starts on the line after `lines_above`.
pub(super) fn read(text: &str, lines_above: usize) -> Stream {
    yaml::read(text, "YAML", lines_above, &Limits::DEFAULT)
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
