//! English to a schedule's document.
//!
//! Text becomes `words`, the words become `clauses`, the clauses fall into `groups` of days with their times,
//! `meaning` settles what each group leaves unsaid, and `document` writes it. Every step refuses what has a second
//! reading. None needs zone data or a compiled schedule, so JavaScript has all this in a small wasm of its own.

mod beat;
mod bounds;
mod cadence;
mod clauses;
mod clock;
mod cursor;
mod dates;
mod days;
mod document;
mod fields;
mod filters;
mod groups;
mod letters;
mod meaning;
mod moves;
mod picks;
mod places;
mod refusal;
mod shared;
mod times;
mod vocabulary;
mod words;
mod zones;

use crate::document::{in_key_order, merge};
use crate::error::{Result, error};
use crate::language::key;
use crate::text::quoted;
use crate::{Schedule, ScheduleBuilder, Value};

/// The most characters that a phrase may have.
const LONGEST: usize = 1_000;

/// The keys whose values bear on a phrase.
const PROBED: [&str; 4] = ["timezone", "start", "anchor", "end"];
const SOURCES: [&str; 9] = ["cron", "rrule", "every", "at", "times", "union", "opens", "closes", "dialect"];

/// What the keys that come with a phrase say. Zones and times are spelt as a stored document spells them.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Given {
    /// Of every key that has a value.
    pub names: Vec<String>,
    /// Of the calendars under `calendars`.
    pub calendars: Vec<String>,
    pub timezone: Option<String>,
    pub start: Option<String>,
    pub anchor: Option<String>,
    pub end: Option<String>,
    pub limit: Option<f64>,
}

impl Given {
    fn has(&self, key: &str) -> bool {
        self.names.iter().any(|name| name == key)
    }

    fn has_holidays(&self) -> bool {
        self.calendars.iter().any(|name| name == "holidays")
    }
}

/// The keys that a phrase adds to those given, or puts in their place.
///
/// # Errors
/// What cannot be read, or can be read in two ways, with its span.
pub fn read(text: &str, given: &Given) -> Result<Vec<(String, Value)>> {
    if text.chars().nth(LONGEST).is_some() {
        return Err(error!(TooLarge, key::PHRASE_TOO_LONG, LONGEST));
    }
    if let Some(key) = SOURCES.into_iter().find(|key| given.has(key)) {
        return Err(error!(Invalid, "{} cannot stand beside a phrase", quoted(key)).under_key(key));
    }
    let read = || {
        let words = words::split(text)?;
        let phrase = groups::gather(clauses::read(&words)?)?;
        document::write(&phrase, given)
    };
    read().map_err(|refusal| refusal.into_error(text))
}

impl Schedule {
    /// Reads English. [`Schedule::builder`] and [`ScheduleBuilder::build_from_text`] take further keys.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let review = Schedule::from_text("last Friday of the month at 4pm, London time")?;
    /// let next = review.next("2027-06-01".parse::<Time>()?)?;
    /// assert_eq!(next.unwrap().to_rfc3339(), "2027-06-25T16:00:00+01:00");
    /// assert_eq!(Schedule::from_text("Fridays at 5").unwrap_err().span(), Some(11..12));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// A word that does not fit, or that can be read in two ways, with its span and a hint.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::builder(text).build_from_text()
    }
}

impl ScheduleBuilder {
    /// As [`build`](Self::build), where the source is English.
    ///
    /// ```
    /// let payday = kalends::Schedule::builder("every other Friday at 9am").key("start", "2027-01-04");
    /// assert!(payday.build_from_text().is_ok());
    /// ```
    ///
    /// # Errors
    /// Those of [`Schedule::from_text`], and a zone or bound that the text and a key give differently.
    pub fn build_from_text(mut self) -> Result<Schedule> {
        let mut keys = Vec::new();
        merge(&mut keys, std::mem::take(&mut self.keys));
        let given = self.given(&keys)?;
        self.keys = read(self.source.text()?, &given)?;
        self.source = Value::Map(keys);
        self.build()
    }

    fn given(&self, keys: &[(String, Value)]) -> Result<Given> {
        let mut probe = Schedule::builder("1d").local_zone(self.local_zone);
        let mut given = Given::default();
        for (key, value) in in_key_order(keys) {
            given.names.push(key.to_owned());
            match (key, value) {
                ("calendars", Value::Map(named)) => {
                    given.calendars.extend(in_key_order(named).map(|(name, _)| name.to_owned()));
                }
                ("limit", Value::Integer(limit)) => given.limit = Some(*limit as f64),
                ("limit", Value::Float(limit)) => given.limit = Some(*limit),
                _ if PROBED.contains(&key) => probe = probe.key(key, value.clone()),
                _ => {}
            }
        }
        if let Value::Map(stored) = probe.build()?.to_document()? {
            [given.timezone, given.start, given.anchor, given.end] = PROBED.map(|wanted| {
                let (_, value) = stored.iter().find(|(key, _)| key == wanted)?;
                value.text().ok().map(String::from)
            });
        }
        Ok(given)
    }
}
