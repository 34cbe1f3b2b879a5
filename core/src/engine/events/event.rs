//! A validated CloudEvent.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::digest::Digest;
use super::jq::{self, Val};
use super::json::{self, field};
use crate::document::LongIntegers;
use crate::error::error;
use crate::{Limits, Result, Time, Value, Zone};

const REQUIRED: [&str; 4] = ["specversion", "id", "source", "type"];
const OPTIONAL: [&str; 4] = ["subject", "time", "datacontenttype", "dataschema"];
pub(super) const CONTENT_TYPE: &str = "datacontenttype";

static JSON_TYPE: LazyLock<Value> = LazyLock::new(|| "application/json".into());

/// A CloudEvent, version 1.0, in its JSON form. Clones share one copy.
#[derive(Clone)]
pub struct Event(Arc<Inner>);

struct Inner {
    value: Value,
    identity: Digest,
    for_jq: OnceLock<Val>,
    for_until: OnceLock<Val>,
}

impl Event {
    /// Reads an event from an object or from JSON text.
    ///
    /// # Errors
    /// `Invalid`, naming the attribute, if `specversion`, `id`, `source` or `type` is missing or an
    /// attribute has the wrong form; `TooLarge` past `limits.event`; `OutOfRange` for an integer
    /// beyond 64 bits.
    pub fn new(mut value: Value, limits: &Limits) -> Result<Self> {
        let check_size = |size| match limits.event {
            limit if size > limit => {
                Err(error!(TooLarge, "the event is longer than the limit of {limit} bytes (limits.event)"))
            }
            _ => Ok(()),
        };
        if let Value::Text(text) = &value {
            check_size(text.len())?;
            let parsed = serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| error!(Syntax, "the event is not JSON: {error}"))?;
            LongIntegers::in_text(text).refuse(&parsed)?;
            value = parsed;
        }
        json::make_plain(&mut value, 0)?;
        check_size(serde_json::to_vec(&value).map_or(usize::MAX, |text| text.len()))?;
        Self::from_plain(value)
    }

    fn from_plain(value: Value) -> Result<Self> {
        check_attributes(&value)?;
        let identity = Digest::of_texts([text(&value, "source"), text(&value, "id")]);
        Ok(Self(Arc::new(Inner { value, identity, for_jq: OnceLock::new(), for_until: OnceLock::new() })))
    }

    /// The whole event: its attributes and its `data`.
    pub fn value(&self) -> &Value {
        &self.0.value
    }

    /// The `id` attribute, which is unique within a source.
    pub fn id(&self) -> &str {
        text(self.value(), "id")
    }

    /// The `source` attribute.
    pub fn source(&self) -> &str {
        text(self.value(), "source")
    }

    /// Equal for an event and its resent copies.
    pub(crate) fn identity(&self) -> Digest {
        self.0.identity
    }

    /// An attribute, or the `data`, as filters see it.
    pub(super) fn attribute(&self, name: &str) -> Option<&Value> {
        field(self.value(), name).or_else(|| self.implied_type().filter(|_| name == CONTENT_TYPE))
    }

    /// In the JSON format of CloudEvents, data that is not binary is JSON unless the event says otherwise.
    fn implied_type(&self) -> Option<&'static Value> {
        let is_absent = |name| field(self.value(), name).is_none();
        (is_absent(CONTENT_TYPE) && is_absent("data_base64")).then(|| &*JSON_TYPE)
    }

    pub(super) fn for_jq(&self) -> &Val {
        self.0.for_jq.get_or_init(|| {
            let mut event = jq::to_val(self.value());
            if let (Val::Obj(entries), Some(implied)) = (&mut event, self.implied_type()) {
                Arc::make_mut(entries).insert(CONTENT_TYPE.to_owned().into(), jq::to_val(implied));
            }
            event
        })
    }

    /// The event with its data's fields beside its own, since `until` is written for either.
    pub(super) fn for_until(&self) -> &Val {
        self.0.for_until.get_or_init(|| {
            let event = self.for_jq();
            (jq::member(event, "data") + event.clone()).unwrap_or_else(|_| event.clone())
        })
    }
}

fn text<'a>(event: &'a Value, attribute: &str) -> &'a str {
    match field(event, attribute) {
        Some(Value::Text(text)) => text,
        _ => "",
    }
}

/// Reads RFC 3339, which has leap seconds, or any other spelling of a [`Time`], in UTC if it has no offset.
pub(super) fn read_instant(text: &str) -> Result<DateTime<Utc>> {
    DateTime::parse_from_rfc3339(text).map(|time| time.to_utc()).or_else(|_| {
        let millis = text.parse::<Time>()?.epoch_millis(&Zone::UTC)?;
        DateTime::from_timestamp_millis(millis).ok_or_else(|| error!(OutOfRange, "the time is out of range"))
    })
}

fn check_attributes(event: &Value) -> Result<()> {
    if !matches!(event, Value::Map(_)) {
        return Err(event.expected("a CloudEvent, which is an object"));
    }
    for name in REQUIRED.into_iter().chain(OPTIONAL) {
        if field(event, name).is_some_and(|value| !matches!(value, Value::Text(_))) {
            return Err(error!(Invalid, "the CloudEvent attribute \"{name}\" must be text").under_key(name));
        }
    }
    let missing: Vec<_> = REQUIRED.into_iter().filter(|name| text(event, name).is_empty()).collect();
    if let Some(first) = missing.first() {
        let error = error!(Invalid, "the CloudEvent is missing \"{}\"", missing.join("\", \""));
        return Err(error.with_hint("required attributes are text that is not empty").under_key(first));
    }
    if text(event, "specversion") != "1.0" {
        let error = error!(Unsupported, "the CloudEvent's \"specversion\" must be \"1.0\"");
        return Err(error.under_key("specversion"));
    }
    if field(event, "time").is_some() && read_instant(text(event, "time")).is_err() {
        return Err(
            error!(Invalid, "the CloudEvent's \"time\" must be an RFC 3339 timestamp").under_key("time")
        );
    }
    Ok(())
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Event").field(self.value()).finish()
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::from_plain(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
