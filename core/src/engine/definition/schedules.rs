//! Builds jobs' schedules: with the engine's named calendars, and only once for all jobs that have the same.

use std::any::Any;
use std::collections::{HashMap, VecDeque};

use chrono::{Datelike, NaiveDate};

use crate::engine::events::{Digest, field};
use crate::engine::options::Options;
use crate::schedule::WeakSchedule;
use crate::time::civil::{day_of, to_date};
use crate::{Calendar, CodeCalendar, Limits, Result, Schedule, TZDB_VERSION, Value, Zone};

/// How many schedules are remembered: enough for every minute of the day in dozens of zones.
const REMEMBERED: usize = 50_000;
/// How many are kept while no job has them, as between the transactions of a store that is read in pages.
const KEPT: usize = 256;

#[derive(Default)]
pub(super) struct Schedules {
    calendars: Vec<(String, Calendar)>,
    local_zone: Option<fn() -> Option<String>>,
    /// Each with whether it names a calendar that comes from outside it.
    built: HashMap<Digest, (WeakSchedule, bool)>,
    kept: VecDeque<Schedule>,
}

impl Schedules {
    pub fn new(Options { calendars, local_zone, .. }: Options) -> Self {
        let calendars = calendars.into_iter().map(|(name, calendar)| (name, by_name(calendar))).collect();
        Self { calendars, local_zone, ..Self::default() }
    }

    /// The schedule, and whether it names a calendar that a later deployment could change.
    pub fn get(&mut self, document: &Value, limits: Limits) -> Result<(Schedule, bool)> {
        let classified = |schedule: Schedule| {
            let names_calendar = !schedule.code_calendars().is_empty();
            (schedule, names_calendar)
        };
        // A digest cannot tell code calendars apart, nor the two passes of a fold.
        let is_object = |leaf: &Value| {
            matches!(leaf, Value::Schedule(_) | Value::Calendar(_) | Value::Hours(_) | Value::Time(_))
        };
        let digest = (!any_leaf(document, &is_object)).then(|| Digest::of(document));
        let known = match document {
            Value::Schedule(schedule) => Some(classified(schedule.clone())),
            _ => (digest.and_then(|digest| self.built.get(&digest)))
                .and_then(|(schedule, names_calendar)| Some((schedule.upgrade()?, *names_calendar))),
        };
        if let Some(known) = known.filter(|(schedule, _)| schedule.limits() == limits) {
            return Ok(known);
        }
        let (schedule, names_calendar) = classified(self.build(document, limits)?);
        if let Some(digest) = digest {
            if self.built.len() >= REMEMBERED {
                self.built.clear();
            }
            self.built.insert(digest, (schedule.downgrade(), names_calendar));
            self.kept.truncate(KEPT - 1);
            self.kept.push_front(schedule.clone());
        }
        Ok((schedule, names_calendar))
    }

    /// As `get`, with this zone if the document names none.
    pub fn get_in(
        &mut self,
        document: &Value,
        limits: Limits,
        zone: Option<Zone>,
    ) -> Result<(Schedule, bool)> {
        let built = self.get(document, limits)?;
        let Some(zone) = zone.filter(|_| !built.0.names_zone()) else { return Ok(built) };
        let mut zoned = live_document(&built.0);
        if let Value::Map(keys) = &mut zoned {
            keys.push(("timezone".into(), zone.to_string().into()));
        }
        self.get(&zoned, limits)
    }

    /// Differs if the zone data or a calendar does, so that stored wake times may no longer hold. Code is
    /// known only by its dates, of which this year's and the next's count.
    pub fn basis(&self, now: i64) -> Digest {
        let year = to_date(day_of(now)).year();
        let content = |calendar: &Calendar| {
            let shared = calendar.code().and_then(|code| (code as &dyn Any).downcast_ref::<Shared>());
            shared.and_then(|shared| shared.0.to_document().ok()).unwrap_or_else(|| dates(calendar, year))
        };
        let calendars = self.calendars.iter().map(|(name, calendar)| (name.as_str(), content(calendar)));
        Digest::of(&Value::list([TZDB_VERSION.into(), Value::map(calendars)]))
    }

    fn build(&self, document: &Value, limits: Limits) -> Result<Schedule> {
        let mut builder = Schedule::builder(document.clone()).limits(limits);
        if let Some(lookup) = self.local_zone {
            builder = builder.local_zone(lookup);
        }
        // Only those that the document uses and does not define, so that the engine's others do not make
        // it unequal to itself after a restart.
        let own = field(document, "calendars");
        let wanted = self.calendars.iter().filter(|(name, _)| {
            let names_it =
                |leaf: &Value| matches!(leaf, Value::Text(text) if text.trim().eq_ignore_ascii_case(name));
            own.is_none_or(|own| field(own, name).is_none()) && any_leaf(document, &names_it)
        });
        let wanted: Vec<_> = wanted.map(|(name, calendar)| (name.clone(), calendar.clone().into())).collect();
        if !wanted.is_empty() {
            builder = builder.key("calendars", Value::Map(wanted));
        }
        builder.build().map(Schedule::packed)
    }
}

/// Null if the calendar fails.
fn dates(calendar: &Calendar, year: i32) -> Value {
    let days = NaiveDate::from_yo_opt(year, 1).zip(NaiveDate::from_yo_opt(year + 2, 1));
    let dates = days.and_then(|(start, end)| calendar.between(start, end).ok());
    dates
        .map_or(Value::Null, |dates| Value::list(dates.iter().map(|date| i64::from(date.num_days_from_ce()))))
}

fn any_leaf(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| any_leaf(item, test)),
        Value::Map(entries) => entries.iter().any(|(_, item)| any_leaf(item, test)),
        leaf => test(leaf),
    }
}

/// One of the engine's calendars. As a code calendar it is stored by its name alone, so that a change to it
/// reaches every job at the next start.
struct Shared(Calendar);

impl CodeCalendar for Shared {
    fn dates(
        &self,
        year: i32,
    ) -> std::result::Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        let days = NaiveDate::from_yo_opt(year, 1).zip(NaiveDate::from_yo_opt(year + 1, 1));
        Ok(days.map_or(Ok(Vec::new()), |(start, end)| self.0.between(start, end))?)
    }
}

fn by_name(calendar: Calendar) -> Calendar {
    if calendar.code().is_some() { calendar } else { calendar.written_as_code(Shared(calendar.clone())) }
}

/// A schedule's live document, less the calendars that [`by_name`] made, which no host can show.
pub(super) fn live_document(schedule: &Schedule) -> Value {
    let is_shared = |value: &Value| match value {
        Value::Calendar(calendar) => calendar.code().is_some_and(|code| (code as &dyn Any).is::<Shared>()),
        _ => false,
    };
    let mut document = schedule.to_live_document();
    if let Value::Map(entries) = &mut document {
        entries.retain_mut(|(key, value)| match value {
            Value::Map(calendars) if key == "calendars" => {
                calendars.retain(|(_, calendar)| !is_shared(calendar));
                !calendars.is_empty()
            }
            _ => true,
        });
    }
    document
}
