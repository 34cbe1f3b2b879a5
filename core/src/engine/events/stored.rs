//! The stored form of a listener, which is permanent, and the account of what has changed in it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::sets::Member;
use crate::Error;
use crate::error::error;

/// The start of the key of every record that a listener makes.
pub(crate) const KEY_PREFIX: &str = "on/";

/// The content of one record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Stored(pub(super) Content);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Content {
    /// One page of the identities of recent events.
    Seen(Vec<Digest>),
    /// One event in a partial set.
    Waiting(Member),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Seen(u64),
    Waiting(u64),
}

impl Key {
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, number) = text.strip_prefix(KEY_PREFIX)?.split_once('/')?;
        // Far beyond any real count, and far enough from overflow.
        let number = number.parse().ok().filter(|number| *number < 1 << 53)?;
        let key = if kind == "seen" { Self::Seen(number) } else { Self::Waiting(number) };
        // Under another spelling the store's record would never be deleted.
        (key.to_string() == text).then_some(key)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seen(page) => write!(formatter, "{KEY_PREFIX}seen/{page}"),
            Self::Waiting(number) => write!(formatter, "{KEY_PREFIX}waiting/{number}"),
        }
    }
}

pub(super) fn corrupt(key: impl fmt::Display) -> Error {
    error!(Invalid, "the stored event record \"{key}\" is corrupt")
}

/// The records that differ from the store's, each with whether the store has a version of it.
///
/// A record that comes and goes between two writes leaves no trace, so this stays bounded even if
/// the host never asks for changes.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes(BTreeMap<Key, bool>);

impl Changes {
    pub fn created(&mut self, key: Key) {
        self.0.entry(key).or_insert(false);
    }

    pub fn updated(&mut self, key: Key) {
        self.0.entry(key).or_insert(true);
    }

    pub fn deleted(&mut self, key: Key) {
        if !*self.0.entry(key).or_insert(true) {
            self.0.remove(&key);
        }
    }

    /// The changed records that the store has a version of.
    pub fn into_stored(self) -> impl Iterator<Item = Key> {
        self.0.into_iter().filter_map(|(key, stored)| stored.then_some(key))
    }

    pub fn take(&mut self) -> impl Iterator<Item = Key> + use<> {
        std::mem::take(&mut self.0).into_keys()
    }
}
