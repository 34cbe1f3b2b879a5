//! Fixed-size stand-ins for values of any size. They are stored, so their definition is permanent.

use std::fmt;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use siphasher::sip128::{Hasher128, SipHasher24};

use super::json::whole;
use crate::Value;

/// Equal for equal JSON, whatever the order of its keys and whether 1 is written `1.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Digest(u128);

impl Digest {
    pub fn of(value: &Value) -> Self {
        let mut hasher = SipHasher24::new();
        feed(&mut hasher, value);
        Self(hasher.finish128().as_u128())
    }

    pub fn short(self) -> u64 {
        self.0 as u64
    }

    pub fn of_texts(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = SipHasher24::new();
        texts.into_iter().for_each(|text| feed_text(&mut hasher, text.as_ref()));
        Self(hasher.finish128().as_u128())
    }
}

fn feed_word(hasher: &mut SipHasher24, tag: u8, word: u64) {
    hasher.write(&[tag]);
    hasher.write(&word.to_le_bytes());
}

fn feed_text(hasher: &mut SipHasher24, text: &[u8]) {
    feed_word(hasher, b't', text.len() as u64);
    hasher.write(text);
}

fn feed(hasher: &mut SipHasher24, value: &Value) {
    match value {
        Value::Null => feed_word(hasher, b'n', 0),
        Value::Bool(flag) => feed_word(hasher, b'b', u64::from(*flag)),
        Value::Integer(number) => feed_word(hasher, b'i', number.cast_unsigned()),
        Value::Float(number) => match whole(*number) {
            Some(number) => feed(hasher, &Value::Integer(number)),
            None => feed_word(hasher, b'f', number.to_bits()),
        },
        Value::Text(text) => feed_text(hasher, text.as_bytes()),
        Value::Time(time) => feed_text(hasher, time.to_string().as_bytes()),
        Value::List(items) => {
            feed_word(hasher, b'l', items.len() as u64);
            items.iter().for_each(|item| feed(hasher, item));
        }
        Value::Map(entries) => {
            feed_word(hasher, b'm', entries.len() as u64);
            let mut sorted: Vec<_> = entries.iter().collect();
            sorted.sort_by_key(|(key, _)| key);
            for (key, item) in sorted {
                feed_text(hasher, key.as_bytes());
                feed(hasher, item);
            }
        }
        Value::Schedule(schedule) => feed(hasher, &schedule.to_live_document()),
        Value::Hours(hours) => feed(hasher, &hours.to_live_document()),
        // Code has no content that would be the same in another process.
        Value::Calendar(calendar) => feed(hasher, &calendar.to_document().unwrap_or(Value::Null)),
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}
