//! Integers beyond 64 bits, which the JSON and YAML readers round to floats without a word.

use std::collections::BTreeSet;

use super::Value;
use crate::Result;
use crate::error::error;

/// No integer beyond 64 bits is shorter, in any base that YAML has.
const SHORTEST: usize = "0x8000000000000000".len();

/// The bits of the floats that a text's long integers are rounded to.
#[derive(Default)]
pub(crate) struct LongIntegers(BTreeSet<u64>);

impl LongIntegers {
    /// Digits in the midst of a string or comment count too, but matter only if a number equals them.
    pub(crate) fn in_text(text: &str) -> Self {
        let words =
            text.split(|letter: char| !(letter.is_ascii_alphanumeric() || "_.+-\"'".contains(letter)));
        Self(words.filter(|word| word.len() >= SHORTEST).filter_map(rounded).map(f64::to_bits).collect())
    }

    /// Refuses a value, read from that text, which holds one of them.
    pub(crate) fn refuse(&self, value: &Value) -> Result<()> {
        match value {
            _ if self.0.is_empty() => Ok(()),
            Value::Float(number) if self.0.contains(&number.to_bits()) => {
                Err(error!(OutOfRange, "the number does not fit in 64 bits").with_hint("put it in quotes"))
            }
            Value::List(_) => value.each(&mut |item| self.refuse(item)),
            Value::Map(entries) => (entries.iter())
                .try_for_each(|(key, item)| self.refuse(item).map_err(|error| error.under_key(key))),
            _ => Ok(()),
        }
    }
}

/// The float for a word that is a long integer.
fn rounded(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let digits =
        unsigned.starts_with(|first: char| first.is_ascii_digit()).then(|| unsigned.replace('_', ""))?;
    let (radix, digits) = match digits.split_at_checked(2)? {
        ("0x" | "0X", rest) => (16, rest),
        ("0o" | "0O", rest) => (8, rest),
        ("0b" | "0B", rest) => (2, rest),
        _ => (10, digits.as_str()),
    };
    let (sign, most) = if word.starts_with('-') { (-1.0, 1 << 63) } else { (1.0, (1 << 63) - 1) };
    let size = match u128::from_str_radix(digits, radix) {
        Ok(size) => (size > most).then_some(size as f64),
        Err(_) => digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit())),
    };
    size.map(|size| sign * size)
}
