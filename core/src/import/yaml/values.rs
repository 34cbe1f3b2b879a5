//! YAML 1.2's trees as values.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::error::error;
use crate::import::tree::{Data, Failure, Node, Typing};
use crate::text::{quoted, without};
use crate::{Error, Limits, Value};

const LANGUAGE: &str = "JSON or YAML";

/// The documents of a stream, or its first fault.
pub fn values(text: &str, limits: &Limits) -> Result<Vec<Value>, Failure> {
    let stream = super::read(text, LANGUAGE, 0, limits);
    let values = match (stream.failures.into_iter().next(), stream.not_json) {
        (Some(failure), _) => Err(failure),
        (None, Some((line, what))) => Err(invalid(line, &what)),
        (None, None) => stream.documents.into_iter().map(value).collect(),
    };
    values.map_err(placed)
}

/// With its place in its message.
fn placed(Failure { line, error }: Failure) -> Failure {
    let column = error.span_chars().map(|span| format!(", column {}", span.start + 1)).unwrap_or_default();
    let placed = Error::new(error.code(), format!("{} at line {line}{column}", error.message()));
    Failure { line, error: error.hint().into_iter().fold(placed, Error::with_hint) }
}

fn invalid(line: usize, what: &str) -> Failure {
    Failure { line, error: error!(Syntax, "invalid {LANGUAGE}: {what}") }
}

fn value(node: Node) -> Result<Value, Failure> {
    match node.data {
        Data::Null => Ok(Value::Null),
        Data::Text(text) => scalar(text, node.typing).map_err(|what| invalid(node.line, &what)),
        Data::List(items) => items.into_iter().map(value).collect::<Result<_, _>>().map(Value::List),
        Data::Map(entries) => {
            let entries = entries.into_iter().map(|entry| Ok((entry.key, value(entry.value)?)));
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
    }
}

fn scalar(text: String, typing: Typing) -> Result<Value, String> {
    let word = text.trim_ascii();
    let typed = match typing {
        Typing::Text => return Ok(Value::Text(text)),
        Typing::Plain => match boolean(word).or_else(|| integer(word)).or_else(|| float(word)) {
            None => return Ok(Value::Text(text)),
            typed => typed,
        },
        Typing::Bool => boolean(word),
        Typing::Integer => integer(word),
        Typing::Float => match integer(word) {
            Some(Value::Integer(number)) => Some(Value::Float(number as f64)),
            long => long.or_else(|| float(word)),
        },
        Typing::Base64 => (BASE64_STANDARD.decode(without(word, char::is_whitespace)).ok())
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .map(Value::Text),
        Typing::Mistagged => None,
    };
    match typed {
        Some(Value::Float(number)) if !number.is_finite() => {
            Err(format!("{} is not a finite number", quoted(word)))
        }
        typed => typed.ok_or_else(|| format!("{} is not what its tag says", quoted(word))),
    }
}

fn boolean(word: &str) -> Option<Value> {
    match word {
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ => None,
    }
}

fn unsigned(word: &str) -> &str {
    word.strip_prefix(['+', '-']).unwrap_or(word)
}

/// `007` is neither seven nor, as in YAML 1.1, octal.
fn has_leading_zero(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0')
}

/// One beyond 64 bits is rounded to a float.
fn integer(word: &str) -> Option<Value> {
    let (radix, digits) = match unsigned(word).split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if has_leading_zero(unsigned(word)) => return None,
        _ => (10, unsigned(word)),
    };
    let is_group = |group: &str| !group.is_empty() && group.chars().all(|digit| digit.is_digit(radix));
    let digits = digits.split('_').all(is_group).then(|| without(digits, |mark| mark == '_'))?;
    let size = i128::from_str_radix(&digits, radix).ok()?;
    let number = if word.starts_with('-') { -size } else { size };
    Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Integer))
}

fn float(word: &str) -> Option<Value> {
    match unsigned(word) {
        ".inf" | ".Inf" | ".INF" => Some(f64::INFINITY),
        _ if matches!(word, ".nan" | ".NaN" | ".NAN") => Some(f64::NAN),
        digits if has_leading_zero(digits) && digits.bytes().all(|byte| byte.is_ascii_digit()) => None,
        // Rust also reads the words `inf` and `nan`.
        digits if digits.starts_with(|first: char| first.is_ascii_alphabetic()) => None,
        _ => word.parse().ok(),
    }
    .map(Value::Float)
}
