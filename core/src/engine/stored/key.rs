//! The keys of a job's other records. Within a kind their text sorts as they do, so a store can give a range.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::engine::ids::RunKey;

/// Makes every time a positive number.
const TIME_OFFSET: i64 = 100_000_000_000_000;
/// Puts requests after every time.
const REQUEST_OFFSET: u64 = 1_000_000_000_000_000;

/// What a record holds, and what its two numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// A run that has not started, by its number.
    Request,
    /// A run in progress, by run.
    Running,
    /// A run between attempts, by run.
    Resting,
    /// When a run in progress times out, by that time and run.
    Deadline,
    /// When a resting run may start, by that time and run: one that failed,
    Retry,
    /// one that was interrupted,
    Again,
    /// one that must run alone,
    Alone,
    /// and a backfill.
    Spare,
    /// An event that started a run, by request and position.
    Input,
    /// A page of the identities of recent events, by its number.
    Seen,
    /// A partial set of events, by its number.
    Set,
    /// An event that waits, by set and position.
    Member,
    /// A way into a set, by the digest of what an event must have, and set.
    Door,
}

impl Kind {
    pub const ALL: [(Self, &str); 13] = [
        (Self::Request, "request"),
        (Self::Running, "running"),
        (Self::Resting, "resting"),
        (Self::Deadline, "deadline"),
        (Self::Retry, "retry"),
        (Self::Again, "again"),
        (Self::Alone, "alone"),
        (Self::Spare, "spare"),
        (Self::Input, "input"),
        (Self::Seen, "seen"),
        (Self::Set, "set"),
        (Self::Member, "member"),
        (Self::Door, "door"),
    ];

    pub fn key(self, major: u64, minor: u64) -> Key {
        Key { kind: self, major, minor }
    }

    pub fn of_run(self, run: RunKey) -> Key {
        self.key(code(run), 0)
    }

    pub fn timed(self, time: i64, run: RunKey) -> Key {
        self.key(code(RunKey::At(time)), code(run))
    }

    /// The first and last of its keys.
    pub fn range(self) -> (Key, Key) {
        (self.key(0, 0), self.key(u64::MAX, u64::MAX))
    }

    /// The first and last of its keys that have this first number.
    pub fn group(self, major: u64) -> (Key, Key) {
        (self.key(major, 0), self.key(major, u64::MAX))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Key {
    pub kind: Kind,
    pub major: u64,
    pub minor: u64,
}

fn code(run: RunKey) -> u64 {
    match run {
        RunKey::At(time) => (time + TIME_OFFSET).cast_unsigned(),
        RunKey::Request(number) => number + REQUEST_OFFSET,
    }
}

impl Key {
    /// The time and run of a key that [`Kind::timed`] made.
    pub fn time_and_run(self) -> (i64, RunKey) {
        let time = |code: u64| code.min(REQUEST_OFFSET).cast_signed() - TIME_OFFSET;
        let run =
            self.minor.checked_sub(REQUEST_OFFSET).map_or(RunKey::At(time(self.minor)), RunKey::Request);
        (time(self.major), run)
    }

    /// The next key of its kind.
    pub fn successor(self) -> Option<Self> {
        match self.minor.checked_add(1) {
            Some(minor) => Some(Self { minor, ..self }),
            None => Some(self.kind.key(self.major.checked_add(1)?, 0)),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('/');
        let name = parts.next()?;
        let (kind, _) = Kind::ALL.into_iter().find(|(_, known)| *known == name)?;
        let number = |part: &str| part.get(1..)?.parse().ok();
        let key = kind.key(number(parts.next()?)?, parts.next().map_or(Some(0), number)?);
        // Under another spelling the store's record would never be deleted.
        (key.to_string() == text).then_some(key)
    }
}

/// A letter before each number gives its count of digits: `request/a9` sorts before `request/b10`.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |number: u64| char::from(b'a' + number.checked_ilog10().unwrap_or(0) as u8);
        write!(formatter, "{}/{}{}", Kind::ALL[self.kind as usize].1, letter(self.major), self.major)?;
        if self.minor > 0 { write!(formatter, "/{}{}", letter(self.minor), self.minor) } else { Ok(()) }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is no key"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_sorts_as_keys_do_and_reads_back() {
        let numbers = [0, 1, 9, 10, 99, 100, 1 << 53, u64::MAX];
        for (kind, _) in Kind::ALL {
            let keys: Vec<_> = numbers.iter().flat_map(|&a| numbers.map(|b| kind.key(a, b))).collect();
            assert!(keys.is_sorted() && keys.iter().map(Key::to_string).is_sorted());
            assert!(keys.iter().all(|key| Key::parse(&key.to_string()) == Some(*key)));
        }
        assert_eq!(["request/a01", "request/b1", "request/1", "seen/a1/a0"].map(Key::parse), [None; 4]);
    }
}
