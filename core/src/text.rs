//! Small helpers for text as people type it.
//!
//! Those that take ASCII bytes stand in for `str`'s patterns, whose searchers are slow on a few bytes. With `trim`'s
//! short cut, they take 8% of the instructions off building a cron schedule, and 16% off a rule.

use std::ops::Range;

/// White space, and the invisible characters that editors and web pages leave in pasted text.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

#[inline]
pub(crate) fn trim(text: &str) -> &str {
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_visible(text.as_bytes().first()) && is_visible(text.as_bytes().last()) {
        return text;
    }
    text.trim_matches(is_blank)
}

pub(crate) fn unquote(text: &str) -> &str {
    match text.as_bytes() {
        [first @ (b'"' | b'\''), .., last] if first == last => &text[1..text.len() - 1],
        _ => text,
    }
}

pub(crate) fn has(text: &str, wanted: u8) -> bool {
    text.bytes().any(|byte| byte == wanted)
}

/// What follows the first character, if that is one of `firsts`.
pub(crate) fn strip_one_of<'a>(text: &'a str, firsts: &[u8]) -> Option<&'a str> {
    text.bytes().next().filter(|first| firsts.contains(first)).map(|_| &text[1..])
}

/// The text with none of the `unwanted` characters.
pub(crate) fn without(text: &str, unwanted: fn(char) -> bool) -> String {
    text.chars().filter(|character| !unwanted(*character)).collect()
}

pub(crate) fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let index = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..index], &text[index + 1..]))
}

/// What comes before the first blank, and what comes after it.
pub(crate) fn split_at_blank(text: &str) -> (&str, &str) {
    match text.bytes().position(|byte| !byte.is_ascii_graphic()) {
        None => (text, ""),
        Some(end) if text.as_bytes()[end] == b' ' => (&text[..end], &text[end + 1..]),
        Some(_) => text.split_once(is_blank).unwrap_or((text, "")),
    }
}

pub(crate) fn rsplit_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let index = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..index], &text[index + 1..]))
}

pub(crate) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    split_where(text, move |byte| byte == separator)
}

pub(crate) fn split_where(text: &str, is_separator: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(&is_separator).unwrap_or(text.len());
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

/// Whether every character is visible ASCII or passes `test`. With no early exit it can take many at once.
pub(crate) fn is_visible_or(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(true, |all, byte| all & (byte.is_ascii_graphic() | test(byte)))
}

/// What follows `prefix`, in any letter case.
pub(crate) fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// What precedes `suffix`, in any letter case.
pub(crate) fn strip_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(rest)
}

/// Splits after the leading ASCII characters that pass `test`.
pub(crate) fn split_while(text: &str, test: fn(&u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|byte| byte.is_ascii() && test(byte)).count())
}

/// Reads a run of digits. A number too long to hold becomes `i64::MAX`, which every range check refuses.
pub(crate) fn digits(text: &str) -> Option<i64> {
    if text.is_empty() {
        return None;
    }
    let appended = |number: i64, digit: u8| {
        if number < i64::MAX / 10 { number * 10 + i64::from(digit - b'0') } else { i64::MAX }
    };
    text.bytes().try_fold(0, |number, byte| byte.is_ascii_digit().then(|| appended(number, byte)))
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn span_of(whole: &str, part: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).wrapping_sub(whole.as_ptr() as usize);
    debug_assert!(start + part.len() <= whole.len());
    start..start + part.len()
}

/// Users' text for an error message: in quotes, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("\"{}…\"", &text[..cut]),
        None => format!("\"{text}\""),
    }
}
