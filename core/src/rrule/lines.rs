//! iCalendar's content lines (RFC 5545, section 3.1).

use std::borrow::Cow;
use std::sync::Arc;

use super::vtimezone::FileZone;
use crate::error::{Error, Result, error, nearest};
use crate::language::{Meaning, key};
use crate::text::{
    has, is_blank, is_visible_or, span_of, split, split_once, split_where, split_while, strip_one_of,
    strip_prefix, trim, unquote,
};
use crate::time::Zone;

/// The properties that say when something recurs.
pub(super) const RECURRENCE_PROPERTIES: [&str; 5] = ["DTSTART", "RRULE", "EXRULE", "RDATE", "EXDATE"];

/// The rest of an event's standard properties.
const OTHER_PROPERTIES: &str = "BEGIN END DTEND DUE DURATION UID STATUS RECURRENCE-ID DTSTAMP CREATED LAST-MODIFIED \
    SEQUENCE SUMMARY DESCRIPTION LOCATION GEO CLASS TRANSP PRIORITY URL ORGANIZER ATTENDEE ATTACH CATEGORIES COMMENT \
    CONTACT RELATED-TO RESOURCES COLOR CONFERENCE IMAGE";

/// One unfolded line, which remembers where it came from so that errors can point there.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    source: &'a str,
    /// The line's part of `source`, folds and all.
    pub(super) written: &'a str,
    text: Cow<'a, str>,
    name_end: usize,
    /// Where in `text` the value starts: after the colon, or at 0 for a rule with no `RRULE:` in front.
    value_start: Option<usize>,
    /// What its TZID means, if it is part of a file.
    pub(super) zone: Option<LineZone>,
}

#[derive(Clone)]
pub(super) enum LineZone {
    Bundled(Zone),
    OfFile(Arc<FileZone>),
}

impl<'a> Line<'a> {
    fn unfolding(source: &'a str, written: &'a str) -> Self {
        let written = trim(written);
        let text = match written.bytes().any(is_line_break) {
            true => Cow::Owned(pieces(written).collect()),
            false => Cow::Borrowed(written),
        };
        Self::new(source, written, text)
    }

    fn new(source: &'a str, written: &'a str, text: Cow<'a, str>) -> Self {
        let (name, rest) = split_while(&text, |byte| byte.is_ascii_alphanumeric() || *byte == b'-');
        let name_end = name.len();
        let value_start = if trim(rest).starts_with('=') {
            Some(0)
        } else {
            value_colon(rest).map(|colon| name_end + colon + 1)
        };
        Self { source, written, text, name_end, value_start, zone: None }
    }

    /// Its errors will point into the line alone, since each holds a copy of its text.
    pub(super) fn detached(self) -> Self {
        Self { source: self.written, ..self }
    }

    pub(super) fn file_zone(&self) -> Option<&Arc<FileZone>> {
        if let Some(LineZone::OfFile(zone)) = &self.zone { Some(zone) } else { None }
    }

    /// The component that it begins or ends, if it is `edge`. A stray line of prose, as in "End: 5 pm", is not.
    pub(super) fn component(&self, edge: &str) -> Option<&str> {
        let is_name = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        self.value_if(edge).filter(is_name)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.value_if(self.name()) == Some("")
    }

    pub(crate) fn name(&self) -> &str {
        &self.text[..self.name_end]
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name_end == name.len() && self.name().eq_ignore_ascii_case(name)
    }

    /// Whether this is a rule with no `RRULE:` in front.
    pub(super) fn is_bare_rule(&self) -> bool {
        self.value_start == Some(0)
    }

    /// Reads the value, and points any error at its place in the source.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let value = self.value()?;
        read(value).map_err(|error| self.blame(error, value))
    }

    pub(crate) fn value(&self) -> Result<&str> {
        match self.value_start {
            Some(start) => Ok(trim(&self.text[start..])),
            None => Err(self.fault(error!(Syntax, key::NO_COLON, Meaning::excerpt(&self.text)))),
        }
    }

    /// The value, if this is the property `name`.
    pub(crate) fn value_if(&self, name: &str) -> Option<&str> {
        self.value_start.filter(|_| self.is(name)).map(|start| trim(&self.text[start..]))
    }

    /// Each parameter's name, and its value without quotes.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = self
            .value_start
            .filter(|start| *start > 0)
            .map_or("", |start| &self.text[self.name_end..start - 1]);
        rest = rest.strip_prefix(';').unwrap_or(rest);
        let items = std::iter::from_fn(move || {
            let end = unquoted(rest, b';').next().unwrap_or(rest.len());
            let item = (!rest.is_empty()).then(|| &rest[..end]);
            rest = &rest[rest.len().min(end + 1)..];
            item
        });
        items.map(trim).filter(|item| !item.is_empty()).map(|item| {
            let (name, value) = split_once(item, b'=').unwrap_or((item, &item[item.len()..]));
            (trim(name), unquote(trim(value)))
        })
    }

    pub(crate) fn has_parameter(&self, name: &str, value: &str) -> bool {
        self.parameters()
            .any(|given| given.0.eq_ignore_ascii_case(name) && given.1.eq_ignore_ascii_case(value))
    }

    /// Points an error at `part`, a slice of this line, or at the span that it already has there.
    #[cold]
    pub(crate) fn blame(&self, error: Error, part: &str) -> Error {
        let error = error.at(&self.text, part);
        let span = error.span().unwrap_or(0..0);
        let in_source = |mut offset: usize| {
            for piece in pieces(self.written) {
                match offset.checked_sub(piece.len()) {
                    Some(rest) => offset = rest,
                    None => return span_of(self.source, piece).start + offset,
                }
            }
            span_of(self.source, self.written).end
        };
        let start = in_source(span.start);
        error.with_span(self.source, start..if span.is_empty() { start } else { in_source(span.end - 1) + 1 })
    }

    /// Points an error at the whole line.
    #[cold]
    pub(crate) fn fault(&self, error: Error) -> Error {
        self.blame(error, &self.text)
    }

    /// Refuses a property that is not an event's. Inside a component any may appear, so there only what
    /// looks like a misspelt recurrence property is refused.
    pub(super) fn check_name(&self, in_component: bool) -> Result<()> {
        let name = self.name();
        let is_date_or_rule =
            |value: &str| split_while(value, u8::is_ascii_digit).0.len() >= 4 || has(value, b'=');
        let is_misspelt = || {
            nearest(name, RECURRENCE_PROPERTIES).is_some() && self.value_if(name).is_none_or(is_date_or_rule)
        };
        if is_property(name) || (in_component && !is_misspelt()) {
            return Ok(());
        }
        let shown = if name.is_empty() { &self.text } else { name };
        let error = error!(Syntax, key::UNKNOWN_PROPERTY, Meaning::excerpt(shown));
        Err(self.blame(error.suggesting(name, &RECURRENCE_PROPERTIES), shown))
    }
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn physical_lines(text: &str) -> impl Iterator<Item = &str> {
    split_where(text, is_line_break).filter(|line| !line.is_empty())
}

/// The colon that ends a line's parameters.
fn value_colon(text: &str) -> Option<usize> {
    if text.starts_with(':') {
        return Some(0);
    }
    // Exports leave the colon unquoted in zones such as `(UTC+01:00) Berlin` and `tzone://Microsoft/Utc`.
    let is_in_zone = |colon: &usize| match text.as_bytes()[colon + 1..] {
        [b'/', b'/', ..] => true,
        [b'0'..=b'9', b'0'..=b'9', next, ..] => !next.is_ascii_digit(),
        _ => false,
    };
    let colon = unquoted(text, b':').find(|colon| !is_in_zone(colon)).or_else(|| unquoted(text, b':').next());
    // Some close the quote around a zone's name after the value.
    colon.or_else(|| text.bytes().rposition(|byte| byte == b':'))
}

/// The parts of a folded line, without each line break and the blank after it.
fn pieces(written: &str) -> impl Iterator<Item = &str> {
    physical_lines(written).map(|piece| strip_one_of(piece, b" \t").unwrap_or(piece))
}

/// The positions of `wanted` outside double quotes.
fn unquoted(text: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let mut in_quotes = false;
    text.bytes().enumerate().filter_map(move |(position, byte)| {
        in_quotes ^= byte == b'"';
        (byte == wanted && !in_quotes).then_some(position)
    })
}

/// The standard properties of an event.
pub(crate) fn properties() -> impl Iterator<Item = &'static str> {
    RECURRENCE_PROPERTIES.into_iter().chain(split(OTHER_PROPERTIES, b' '))
}

pub(crate) fn is_property(name: &str) -> bool {
    properties().any(|known| known.eq_ignore_ascii_case(name)) || strip_prefix(name, "X-").is_some()
}

/// The name that `text` starts with, if a value or parameters follow it.
pub(super) fn leading_name(text: &str) -> Option<&str> {
    let (name, rest) = split_while(text, |byte| byte.is_ascii_alphabetic() || *byte == b'-');
    strip_one_of(rest, b":;").and(Some(name))
}

/// Splits text into unfolded lines.
///
/// An exported file is read by the letter: a line that starts with a blank continues the one before. Other
/// text may be indented in a program, or typed on one line, so there a property's name starts a new line,
/// as does any line that is indented no further than the last END.
pub(super) fn lines(source: &str) -> Vec<Line<'_>> {
    if is_visible_or(source, |byte| byte == b'\n') {
        return split(source, b'\n')
            .filter(|line| !line.is_empty())
            .map(|line| Line::new(source, line, Cow::Borrowed(line)))
            .collect();
    }
    let physical_lines = || physical_lines(source).filter(|line| !trim(line).is_empty());
    let indent = |line: &str| split_while(line, |byte| matches!(byte, b' ' | b'\t')).0.len();
    let margin =
        physical_lines().filter(|line| strip_prefix(trim(line), "END:").is_some()).last().map(indent);
    let exported = margin == Some(0);
    let mut starts = Vec::new();
    for line in physical_lines() {
        let is_indented_property = || !exported && leading_name(trim(line)).is_some_and(is_property);
        if starts.is_empty() || indent(line) <= margin.unwrap_or(0) || is_indented_property() {
            starts.push(span_of(source, line).start);
        }
        if !exported && leading_name(trim(line)).is_none_or(is_recurrence_property) {
            let words = trim(line).split(is_blank).skip(1);
            let later = words.filter(|word| leading_name(word).is_some_and(is_recurrence_property));
            starts.extend(later.map(|word| span_of(source, word).start));
        }
    }
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    starts.iter().zip(ends).map(|(start, end)| Line::unfolding(source, &source[*start..end])).collect()
}

fn is_recurrence_property(name: &str) -> bool {
    RECURRENCE_PROPERTIES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The value of the first of these lines that is the property `name`.
pub(crate) fn property<'a>(lines: &'a [Line], name: &str) -> Option<&'a str> {
    lines.iter().find_map(|line| line.value_if(name))
}
