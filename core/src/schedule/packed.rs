//! Less memory for each schedule, for an engine that holds a million of them.

use std::sync::{Arc, OnceLock, Weak};

use super::{Inner, Kept, Schedule, Written};
use crate::Value;

const SEPARATOR: &str = "\0";

/// A document whose values are all text, as one text: a fifth of the memory of its tree.
pub(super) struct Packed {
    keys_and_values: Box<str>,
    pub(super) lent: OnceLock<Box<Written>>,
}

impl Packed {
    fn of(written: &Written) -> Option<Self> {
        let mut parts = Vec::new();
        for (key, value) in written.text.is_none().then_some(&written.keys)? {
            let Value::Text(text) = value else { return None };
            parts.extend([key.as_str(), (!text.contains(SEPARATOR)).then_some(text)?]);
        }
        Some(Self { keys_and_values: parts.join(SEPARATOR).into(), lent: OnceLock::new() })
    }

    pub(super) fn unpack(&self) -> Written {
        let mut parts = self.keys_and_values.split(SEPARATOR);
        let keys = std::iter::from_fn(|| Some((parts.next()?.to_owned(), parts.next()?.into())));
        Written { text: None, keys: keys.collect() }
    }
}

/// A schedule that is not kept alive by being remembered.
pub(crate) struct WeakSchedule(Weak<Inner>);

impl WeakSchedule {
    pub(crate) fn upgrade(&self) -> Option<Schedule> {
        self.0.upgrade().map(Schedule)
    }
}

impl Schedule {
    /// The same schedule in less memory, if it has no clones yet.
    pub(crate) fn packed(mut self) -> Self {
        if let Some(inner) = Arc::get_mut(&mut self.0)
            && let Some(packed) = Packed::of(&inner.written.read())
        {
            inner.written = Kept::Packed(packed);
        }
        self
    }

    pub(crate) fn downgrade(&self) -> WeakSchedule {
        WeakSchedule(Arc::downgrade(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_schedule_serves_wherever_a_whole_one_does() {
        for seed in ["", "a\0b"] {
            let keys = [("cron", "H 9 * * *"), ("seed", seed), ("timezone", "Asia/Tokyo")];
            let build = || Schedule::new(Value::map(keys.map(|(key, text)| (key, text.into())))).unwrap();
            let uses = |schedule: Schedule| {
                let nested = Schedule::new(Value::map([("union", Value::list([schedule.clone()]))]));
                let extended = Schedule::builder(schedule.clone()).key("calendar", "weekdays").build();
                [schedule, nested.unwrap(), extended.unwrap()]
            };
            assert_eq!(uses(build().packed()), uses(build()));
        }
    }
}
