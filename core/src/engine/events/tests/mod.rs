mod jq;
mod matching;
mod sets;
mod storage;

use serde_json::{Value as Json, json};

use super::listener::Outcome;
use super::{Event, Listener, Trigger};
use crate::{Limits, Result, Value};

fn value(json: &Json) -> Value {
    serde_json::from_str(&json.to_string()).unwrap()
}

fn trigger(on: &Json) -> Result<Trigger> {
    Trigger::new(&value(on), &Limits::default())
}

fn listener(on: &Json) -> Listener {
    Listener::new(trigger(on).unwrap())
}

/// An event with these attributes, and defaults for the required ones.
fn event_with(attributes: &Json) -> Event {
    let mut event = json!({"specversion": "1.0", "id": "a", "source": "/shop", "type": "t"});
    event.as_object_mut().unwrap().extend(attributes.as_object().unwrap().clone());
    Event::new(value(&event), &Limits::default()).unwrap()
}

/// `paid:1:x` is an event with that whole id, of type `paid`, whose data has the `order` 1.
fn event(id: &str) -> Event {
    let mut parts = id.split(':');
    event_with(&json!({"id": id, "type": parts.next(), "data": {"order": parts.next()}}))
}

fn emit(listener: &mut Listener, event: &Event, now: i64) -> Outcome {
    let plan = listener.plan(event, now);
    let (promised, limits) = (plan.runs(), listener.trigger().limits);
    let outcome = listener.apply(plan, &limits);
    assert_eq!(outcome.runs.len(), promised);
    outcome
}

fn inputs(outcome: &Outcome) -> Vec<String> {
    outcome.runs.iter().map(|run| run.iter().map(Event::id).collect::<Vec<_>>().join(" ")).collect()
}
