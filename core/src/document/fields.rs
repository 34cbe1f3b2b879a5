//! Reading an object's keys.

use super::Value;
use crate::error::{Result, error};
use crate::text::quoted;

/// An object whose keys are all known and distinct.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(&'a [(String, Value)]);

impl<'a> Fields<'a> {
    pub(crate) const NONE: Self = Self(&[]);

    pub(crate) fn new(value: &'a Value, known: &[&str]) -> Result<Self> {
        match value {
            Value::Map(entries) => Self::of_entries(entries, known),
            other => Err(other.expected("an object")),
        }
    }

    pub(crate) fn of_entries(entries: &'a [(String, Value)], known: &[&str]) -> Result<Self> {
        for (index, (key, _)) in entries.iter().enumerate() {
            if !known.contains(&key.as_str()) {
                return Err(error!(UnknownKey, "unknown key {}", quoted(key))
                    .suggesting(key, known)
                    .under_key(key));
            }
            if entries[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(error!(Invalid, "the key \"{key}\" is given twice").under_key(key));
            }
        }
        Ok(Self(entries))
    }

    /// The key's value, unless it is absent or null.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.0
            .iter()
            .find(|(name, value)| name == key && !matches!(value, Value::Null))
            .map(|(_, value)| value)
    }

    /// Reads the key's value if there is one, and puts the key in any error's path.
    pub(crate) fn read<T>(&self, key: &str, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose().map_err(|error| error.under_key(key))
    }

    /// As [`read`](Self::read), for a key that must be there.
    pub(crate) fn require<T>(&self, key: &str, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<T> {
        self.read(key, read)?.ok_or_else(|| error!(Invalid, "the key \"{key}\" is missing"))
    }

    /// Which of `keys` is present; two of them are an error.
    pub(crate) fn one_of(&self, keys: &[&'static str]) -> Result<Option<&'static str>> {
        let mut present = keys.iter().copied().filter(|key| self.get(key).is_some());
        match (present.next(), present.next()) {
            (Some(first), Some(second)) => {
                Err(error!(Invalid, "\"{first}\" and \"{second}\" cannot stand together").under_key(second))
            }
            (only, _) => Ok(only),
        }
    }

    /// Refuses `key` if it is present, because it belongs only beside `partner`.
    pub(crate) fn only_with(&self, key: &str, partner: &str) -> Result<()> {
        match self.get(key) {
            Some(_) => Err(error!(Invalid, "\"{key}\" applies only to {partner}").under_key(key)),
            None => Ok(()),
        }
    }
}
