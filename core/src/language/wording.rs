//! An error's meaning as plain data, so that a host's copy of the error can be translated later, and elsewhere.

use super::Locale;
use super::marks::NAME;
use super::meaning::{Meaning, Node};
use super::packs::EDITION;
use crate::Value;
use crate::text::{digits, split, split_while};

/// No error's meaning is nearly this deep.
const DEEPEST: usize = 12;

/// The edition of the messages, then the message and the hint. Each node is a number and a letter for its kind.
pub(crate) fn wording(message: &Meaning, hint: &Meaning) -> String {
    let mut text = String::new();
    for meaning in [&EDITION.into(), message, hint] {
        write(meaning, &mut text);
    }
    text
}

fn write(meaning: &Meaning, out: &mut String) {
    let (number, kind) = match meaning.0.as_deref() {
        None => (0, "e"),
        Some(Node::Number(number)) => (number.saturating_abs(), if *number < 0 { "m" } else { "n" }),
        Some(Node::Text(text)) => (text.len() as i64, "t"),
        Some(Node::Message { number, .. }) => (*number as i64, "("),
    };
    *out += &number.to_string();
    *out += kind;
    match meaning.0.as_deref() {
        Some(Node::Text(text)) => *out += text,
        Some(Node::Message { parts, .. }) => {
            parts.iter().for_each(|part| write(part, out));
            *out += ")";
        }
        _ => {}
    }
}

fn read(text: &mut &str, depth: usize) -> Option<Meaning> {
    let (number, rest) = split_while(text, u8::is_ascii_digit);
    let (number, (kind, rest)) = (digits(number).filter(|_| depth < DEEPEST)?, rest.split_at_checked(1)?);
    *text = rest;
    Some(match kind.as_bytes()[0] {
        b'n' => number.into(),
        b'm' => (-number).into(),
        b't' => {
            let (own, rest) = rest.split_at_checked(number as usize)?;
            *text = rest;
            own.into()
        }
        b'(' => {
            let mut parts = Vec::new();
            while !text.starts_with(')') {
                parts.push(read(text, depth + 1)?);
            }
            *text = &text[1..];
            Node::Message { number: usize::from(number as u16), english: "", parts }.into()
        }
        _ => Meaning::default(),
    })
}

/// The message and the hint of an [`Error::wording`](crate::Error::wording), the hint empty if it has no
/// translation. `None` for the wording of another release. `locale` must come from a tag or a pack.
#[doc(hidden)]
pub fn translate_error(mut wording: &str, locale: Locale) -> Option<[String; 2]> {
    let mut next = || read(&mut wording, 0);
    next().filter(|edition| *edition == EDITION.into())?;
    Some([locale.render(&next()?), locale.render(&next()?)])
}

/// Adds the values in an error's message by their names, which the English has. The first of a name stays.
pub(crate) fn parameters(meaning: &Meaning, found: &mut Vec<(String, Value)>) {
    let Some(Node::Message { english, parts, .. }) = meaning.0.as_deref() else { return };
    for (name, part) in split(english, NAME).skip(1).zip(parts) {
        if !part.is_empty() && found.iter().all(|(known, _)| known != name) {
            let value = match part.0.as_deref() {
                Some(Node::Number(number)) => Value::Integer(*number),
                _ => Value::Text(part.in_english()),
            };
            found.push((name.to_owned(), value));
        }
        parameters(part, found);
    }
}
