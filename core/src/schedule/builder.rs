//! Building a schedule from its source and further keys.

use std::sync::{Arc, OnceLock};

use super::spec::Spec;
use super::{Inner, Kept, Schedule, Source, Written, spacing, write};
use crate::calendar::Scope;
use crate::document::{measure_entries, merge, resolve_local_zone};
use crate::error::Result;
use crate::rrule::Recurrence;
use crate::{Builder, Limits, Value};

/// A schedule in the making: see [`Schedule::builder`].
pub type ScheduleBuilder = Builder<Schedule>;

impl Schedule {
    /// What `added` keys are to be joined to. An object of parts replaces the rule alone, since it cannot say
    /// the DTSTART, the dates or the length that came with that.
    fn written_for(&self, added: &mut [(String, Value)]) -> Result<Written> {
        let parts = added.iter_mut().find(|(key, value)| key == "rrule" && matches!(value, Value::Map(_)));
        let Some((_, rule)) = parts else {
            return Ok(self.0.written.read().into_owned());
        };
        let parts = Recurrence::from_value(rule, None, self.limits_ref())
            .map_err(|error| error.under_key("rrule"))?;
        self.with_spec(|spec| {
            if let Source::Rule(recurrence) = &mut spec.source {
                recurrence.rules = parts.rules;
                *rule = recurrence.canonical_text().into();
            }
            Ok(Written { text: None, keys: write::keys(spec) })
        })
    }
}

impl ScheduleBuilder {
    /// Reads and compiles the schedule.
    ///
    /// # Errors
    /// What cannot be read, with a span in the text or a path in the document.
    pub fn build(mut self) -> Result<Schedule> {
        let mut limits = self.limits.unwrap_or(Limits::DEFAULT);
        let mut written = match self.source {
            Value::Schedule(schedule) if self.keys.is_empty() && self.limits.is_none() => {
                return Ok(schedule);
            }
            Value::Schedule(schedule) => {
                limits = self.limits.unwrap_or(schedule.limits());
                schedule.written_for(&mut self.keys)?
            }
            Value::Text(text) => Written { text: Some(text), keys: Vec::new() },
            Value::Map(keys) => Written { text: None, keys },
            time @ Value::Time(_) => Written { text: None, keys: vec![("at".to_owned(), time)] },
            other => return Err(other.expected("a schedule, as text or an object")),
        };
        let mut document_size = written.text.as_ref().map_or(0, String::len);
        measure_entries(&written.keys, &limits, 0, &mut document_size)?;
        measure_entries(&self.keys, &limits, 0, &mut document_size)?;
        limits.check_document_size(document_size)?;
        merge(&mut written.keys, self.keys);
        resolve_local_zone(&mut written.keys, self.local_zone)?;

        let spec = Spec::read_written(&written, &Scope::root(&limits))?;
        spacing::check(&spec, &limits)?;
        let (instants, zone, is_plain, has_moves) =
            (spec.compile(&limits)?, spec.zone, spec.is_plain(), spec.has_moves());
        let is_zoned_by_origin = spec.is_zoned_by_origin;
        let is_all_day = matches!(&spec.source, Source::Rule(recurrence) if recurrence.is_all_day());
        drop(spec);
        if is_zoned_by_origin {
            // So that the zone outlives a new `start`, as it does in the stored document.
            merge(&mut written.keys, vec![("timezone".to_owned(), zone.into())]);
        }
        let limits = (limits != Limits::DEFAULT).then(|| Box::new(limits));
        Ok(Schedule(Arc::new(Inner {
            instants,
            zone,
            range: zone.range(),
            is_plain,
            has_moves,
            is_all_day,
            limits,
            written: Kept::Whole(written),
            document_size,
            lapses: OnceLock::new(),
            extents: OnceLock::new(),
        })))
    }
}
