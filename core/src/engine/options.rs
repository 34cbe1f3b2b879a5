//! How an engine is set up.

use crate::{Calendar, Limits, Result, Schedule, Value, Zone};

/// What an [`Engine`](super::Engine) is built with. None of it is stored.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) limits: Limits,
    pub(crate) calendars: Vec<(String, Calendar)>,
    pub(super) handlers: Option<Vec<String>>,
    pub(super) timezone: Option<Zone>,
    pub(super) durable: bool,
    pub(super) local_zone: Option<fn() -> Option<String>>,
}

impl Options {
    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Names a calendar that any job's schedule may use. Jobs store only the name, so give it again when
    /// restoring or loading them.
    pub fn calendar(mut self, name: impl Into<String>, calendar: Calendar) -> Self {
        self.calendars.push((name.into(), calendar));
        self
    }

    /// Starts only the jobs whose handler is named here or added later; the others wait. It also has
    /// [`aborts`](super::Engine::aborts) kept.
    pub fn handlers(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { handlers: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Refuses at once a job that could not be stored, because it uses a code calendar with no name.
    pub fn durable(self, durable: bool) -> Self {
        Self { durable, ..self }
    }

    /// Writes this zone into the schedules of new jobs that name none. `"local"` needs
    /// [`local_zone`](Self::local_zone) first, and null is no zone.
    ///
    /// # Errors
    /// As for a schedule's `timezone`.
    pub fn timezone(self, zone: impl Into<Value>) -> Result<Self> {
        let zone = zone.into();
        if matches!(zone, Value::Null) {
            return Ok(self);
        }
        let any = Schedule::builder("@daily").timezone(zone).local_zone(self.local_zone.unwrap_or(|| None));
        Ok(Self { timezone: Some(any.build()?.zone()), ..self })
    }

    /// Supplies the zone that `"local"` stands for.
    pub fn local_zone(self, lookup: fn() -> Option<String>) -> Self {
        Self { local_zone: Some(lookup), ..self }
    }
}
