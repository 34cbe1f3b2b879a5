mod jq;
mod matching;

use serde_json::{Value as Json, json};

use super::{Event, Trigger};
use crate::{Limits, Result, Value};

fn value(json: &Json) -> Value {
    serde_json::from_str(&json.to_string()).unwrap()
}

fn trigger(on: &Json) -> Result<Trigger> {
    Trigger::new(&value(on), &Limits::default())
}

/// An event with these attributes, and defaults for the required ones.
fn event_with(attributes: &Json) -> Event {
    let mut event = json!({"specversion": "1.0", "id": "a", "source": "/shop", "type": "t"});
    event.as_object_mut().unwrap().extend(attributes.as_object().unwrap().clone());
    Event::new(value(&event), &Limits::default()).unwrap()
}
