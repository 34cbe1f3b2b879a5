//! The stored form of jobs, which is permanent: see "State format" in docs/engine.md.
//!
//! These types are plain data. Reading them compiles nothing, and nothing here knows the live types.

mod item;
mod key;
mod main_record;
pub(super) mod v1;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(super) use item::{Item, Rest, Set, State, Task};
pub(crate) use key::{Key, Kind};
pub(super) use main_record::{Ended, Main, Point, Promise, Stall, Stretch};

use super::instants::{EARLIEST, LATEST};
use crate::document::to_padded_json;
use crate::time::DAY;
use crate::{Error, ErrorCode, Result};

pub(super) const VERSION: u64 = 2;
/// The key of the record that every job has.
pub(crate) const MAIN_KEY: &str = "job";
/// The job and key of the one record that belongs to the whole store. No job has the empty id.
pub(crate) const STORE_RECORD: (&str, &str) = ("", "store");
/// Holds the deepest schedule that any limits allow, which serde_json's own limit of 128 does not.
const DEEPEST: usize = 280;
/// Far beyond any real count, and exact in every language.
pub(super) const HIGHEST_NUMBER: u64 = 1 << 53;

/// One job's records by key, without their version.
pub(super) type Pieces = BTreeMap<String, Box<RawValue>>;

/// One piece of one job's state. A store keeps the last value for each `job` and `key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The id of the job that it belongs to.
    pub job: String,
    /// `"job"` for the record that every job has, and that changes whenever any of the others does.
    pub key: String,
    /// Versioned JSON text; `None` deletes the record.
    pub value: Option<String>,
    /// On the `"job"` record, when the job next needs a tick. [`Engine::load`](super::Engine::load) ignores it.
    pub wake: Option<i64>,
}

/// The data of the [`STORE_RECORD`].
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Floor {
    /// The highest request number of any job that has left the store. New jobs count on from it.
    pub requested: u64,
}

/// Any version's wrapping. Its content is read only once the version is known.
#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u64,
    data: T,
}

pub(super) fn seal(version: u64, data: &(impl Serialize + ?Sized)) -> Result<String> {
    piece(&Envelope { version, data }).map(|text| Box::<str>::from(text).into())
}

/// The version and the data.
pub(super) fn unseal(text: &str) -> Result<(u64, &RawValue)> {
    let Envelope::<Option<&RawValue>> { version, data } =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(corrupt)?;
    if version > VERSION {
        let message = format!("the stored state has version {version}, newer than this release's {VERSION}");
        return Err(Error::new(ErrorCode::Unsupported, message).with_hint("upgrade Kalends to read it"));
    }
    Ok((version, data.filter(|_| version > 0).ok_or_else(|| corrupt("there is no data of a known version"))?))
}

pub(crate) fn corrupt(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Invalid, format!("the stored state is corrupt: {why}"))
}

pub(super) fn piece(value: &(impl Serialize + ?Sized)) -> Result<Box<RawValue>> {
    to_padded_json(&value)
        .map_err(|error| Error::new(ErrorCode::Invalid, format!("cannot be stored: {error}")))
}

pub(super) fn parse<T: DeserializeOwned>(key: &str, piece: &RawValue) -> Result<T> {
    if nesting(piece.get()) > DEEPEST {
        return Err(corrupt(format!("the record {key:?} is nested too deeply")));
    }
    let mut reader = serde_json::Deserializer::from_str(piece.get());
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| corrupt(format!("in the record {key:?}, {error}")))
}

pub(super) fn take<T: DeserializeOwned>(pieces: &mut Pieces, key: &str) -> Result<T> {
    parse(key, &pieces.remove(key).ok_or_else(|| corrupt(format!("the record {key:?} is missing")))?)
}

/// How many records a job has, according to its main one.
pub(super) fn record_count(main: &RawValue) -> Result<usize> {
    #[derive(Deserialize)]
    struct Counts {
        records: Option<usize>,
        #[serde(default)]
        far: BTreeMap<Kind, u32>,
    }
    let Counts { records, far } = parse(MAIN_KEY, main)?;
    Ok(records.unwrap_or_else(|| far.values().fold(1, |sum, &count| sum.saturating_add(count as usize))))
}

/// The number of the newest request, if that much of a damaged main record is left.
pub(super) fn salvage_requested(main: &str) -> Option<u64> {
    let (_, rest) = main.split_once("\"requested\":")?;
    let digits = rest.split(|letter: char| !letter.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|&number| number < HIGHEST_NUMBER / 2)
}

/// Refuses times that no engine could have stored, before any sum is done on them.
pub(super) fn check_times(times: impl IntoIterator<Item = Option<i64>>) -> Result<()> {
    match times.into_iter().flatten().find(|time| !(EARLIEST..=LATEST + DAY).contains(time)) {
        Some(time) => Err(corrupt(format!("the time {time} is outside the years 1 to 9999"))),
        None => Ok(()),
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The greatest depth of brackets in valid JSON text.
fn nesting(json: &str) -> usize {
    let (mut depth, mut deepest, mut in_text) = (0, 0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// A date as `YYYY-MM-DD`.
pub(super) mod optional_date {
    use chrono::NaiveDate;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(date: &Option<NaiveDate>, serializer: S) -> Result<S::Ok, S::Error> {
        date.map(|date| date.to_string()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveDate>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| crate::parse_date(&text)).transpose().map_err(serde::de::Error::custom)
    }
}
