//! A rule part by part: as a form has it, `{freq: "weekly", byday: ["tu", "th"]}`, and as exports do.

use super::rule::{PARTS, Rule};
use super::stamp::Stamp;
use crate::document::{Fields, Value};
use crate::error::Result;
use crate::text::{split, split_once, strip_prefix, trim};
use crate::time::{Time, Zone};
use crate::{Error, Limits};

impl Rule {
    pub(super) fn from_parts(value: &Value, limits: &Limits) -> Result<Self> {
        let keys = PARTS.map(str::to_ascii_lowercase);
        let fields = Fields::new(value, &keys.each_ref().map(String::as_str)).map_err(advise)?;
        let mut parts = Vec::new();
        for (name, key) in PARTS.iter().zip(&keys) {
            let text = fields.read(key, |value| {
                let text = value.items(|item| write_item(name, item))?.join(",");
                // Read alone, a value cannot pass for further parts, and its error names its key.
                limits.check_expression(&text)?;
                if !text.is_empty() {
                    Self::default().read_part(name, &text).map_err(|error| error.at(&text, &text))?;
                }
                Ok(text)
            })?;
            parts.extend(text.filter(|text| !text.is_empty()).map(|text| format!("{name}={text}")));
        }
        let text = parts.join(";");
        limits.check_expression(&text)?;
        Self::parse(&text)
    }

    /// As [`parse`](Self::parse), but for the slips of calendar programs that leave no doubt: private and empty
    /// parts, a part that is repeated, and -1 or 0 for "none".
    pub(super) fn parse_exported(text: &str) -> Result<Self> {
        Self::parse(text).or_else(|error| {
            let mut parts: Vec<&str> = Vec::new();
            for part in split(strip_prefix(text, "RRULE:").unwrap_or(text), b';').map(trim) {
                let is = |other: &&str| other.eq_ignore_ascii_case(part);
                let is_idle = part.ends_with('=')
                    || strip_prefix(part, "X-").is_some()
                    || ["COUNT=-1", "INTERVAL=0"].iter().chain(&parts).any(is);
                parts.extend((!is_idle && parts.len() <= PARTS.len()).then_some(part));
            }
            Self::parse(&parts.join(";")).map_err(|_| error)
        })
    }

    /// The parts that it was given, in lower case. Every BY part is a list.
    pub(crate) fn to_parts(&self) -> Value {
        let read =
            |item: &str| item.parse().map_or_else(|_| item.to_ascii_lowercase().into(), Value::Integer);
        let parts = split(&self.text, b';').filter_map(|part| split_once(part, b'=')).map(|(name, text)| {
            let value = match self.until {
                Some(until) if name == "UNTIL" => until.to_time().to_string().into(),
                _ if name.starts_with("BY") => Value::list(split(text, b',').map(read)),
                _ => read(text),
            };
            (name.to_ascii_lowercase(), value)
        });
        Value::Map(parts.collect())
    }

    /// Gives a part that it has another value.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let parts = split(&self.text, b';').map(|part| match split_once(part, b'=') {
            Some((given, _)) if given == name => format!("{name}={value}"),
            _ => part.to_owned(),
        });
        *self = Self::parse(&parts.collect::<Vec<_>>().join(";"))?;
        Ok(())
    }
}

fn write_item(name: &str, item: &Value) -> Result<String> {
    match item {
        Value::Text(text) if trim(text).is_empty() => Ok(String::new()),
        _ if name == "UNTIL" => Ok(Stamp::of_time(Time::from_value(item, &Zone::UTC)?.storable()?).value()),
        Value::Text(text) => Ok(trim(text).to_owned()),
        // Libraries disagree on the numbers of weekdays and frequencies.
        _ if name == "FREQ" => Err(item.expected("a name such as \"weekly\"")),
        _ if matches!(name, "BYDAY" | "WKST") => Err(item.expected("a weekday such as \"mo\"")),
        _ => Ok(item.integer(i64::MIN..=i64::MAX)?.to_string()),
    }
}

/// Hints for the options of rrule.js and dateutil.
#[cold]
fn advise(error: Error) -> Error {
    match error.path() {
        Some("dtstart") => error.with_hint("give it as \"start\", beside \"rrule\""),
        Some("tzid") => error.with_hint("give it as \"timezone\", beside \"rrule\""),
        Some("byweekday") => error.with_hint("did you mean \"byday\"?"),
        _ => error,
    }
}
