//! Building a schedule from its source and further keys.

use std::sync::{Arc, OnceLock};

use super::spec::Spec;
use super::{Inner, Kept, Schedule, Source, Written, bare_cron, spacing, write};
use crate::calendar::Scope;
use crate::document::{measure_entries, merge, resolve_local_zone};
use crate::error::Result;
use crate::limits::BoxedLimits;
use crate::points::Set;
use crate::rrule::Recurrence;
use crate::{Builder, Value, Zone};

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

/// A builder's source and keys as one document, which is within the limits.
pub(super) struct Prepared {
    pub written: Written,
    pub limits: BoxedLimits,
    pub size: usize,
}

impl Prepared {
    /// As a schedule of one source, with no calendars or exceptions.
    pub(super) fn into_plain(self, instants: Set, zone: Zone) -> Inner {
        Inner {
            instants,
            zone,
            range: zone.range(),
            is_plain: true,
            has_moves: false,
            is_all_day: false,
            limits: self.limits,
            written: Kept::Whole(self.written),
            document_size: self.size,
            lapses: OnceLock::new(),
            extents: OnceLock::new(),
        }
    }
}

impl ScheduleBuilder {
    /// Reads and compiles the schedule.
    ///
    /// # Errors
    /// What cannot be read, with a span in the text or a path in the document.
    pub fn build(self) -> Result<Schedule> {
        if let (Value::Schedule(schedule), [], None) = (&self.source, &self.keys[..], &self.limits) {
            return Ok(schedule.clone());
        }
        let mut prepared = self.prepare(Schedule::written_for)?;
        if let Some((instants, zone)) = bare_cron::compile(&prepared.written, &prepared.limits) {
            return Ok(Schedule(Arc::new(prepared.into_plain(instants, zone))));
        }
        let limits = *prepared.limits;
        let spec = Spec::read_written(&prepared.written, &Scope::root(&limits))?;
        spacing::check(&spec, &limits)?;
        let (instants, zone, is_plain, has_moves) =
            (spec.compile(&limits)?, spec.zone, spec.is_plain(), spec.has_moves());
        let is_zoned_by_origin = spec.is_zoned_by_origin;
        let is_all_day = matches!(&spec.source, Source::Rule(recurrence) if recurrence.is_all_day());
        drop(spec);
        if is_zoned_by_origin {
            // So that the zone outlives a new `start`, as it does in the stored document.
            merge(&mut prepared.written.keys, vec![("timezone".to_owned(), zone.into())]);
        }
        Ok(Schedule(Arc::new(Inner {
            is_plain,
            has_moves,
            is_all_day,
            ..prepared.into_plain(instants, zone)
        })))
    }

    /// `written_for` gives what the keys are joined to, where the source is another schedule.
    pub(super) fn prepare(
        mut self,
        written_for: impl FnOnce(&Schedule, &mut [(String, Value)]) -> Result<Written>,
    ) -> Result<Prepared> {
        let mut written = match self.source {
            Value::Schedule(schedule) => {
                self.limits.get_or_insert_with(|| schedule.0.limits.clone());
                written_for(&schedule, &mut self.keys)?
            }
            Value::Text(text) => Written { text: Some(text), keys: Vec::new() },
            Value::Map(keys) => Written { text: None, keys },
            time @ Value::Time(_) => Written { text: None, keys: vec![("at".to_owned(), time)] },
            other => return Err(other.expected("a schedule, as text or an object")),
        };
        let limits = self.limits.unwrap_or_default();
        let mut size = written.text.as_ref().map_or(0, String::len);
        measure_entries(&written.keys, &limits, 0, &mut size)?;
        measure_entries(&self.keys, &limits, 0, &mut size)?;
        limits.check_document_size(size)?;
        merge(&mut written.keys, self.keys);
        resolve_local_zone(&mut written.keys, self.local_zone)?;
        Ok(Prepared { written, limits, size })
    }
}
