//! Which revision of a series counts, and which changes to its instances.

use super::event::{Event, EventReader};
use super::file::{Component, File};
use super::lines::property;
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::error::{Error, Result};
use crate::points::Set;
use crate::time::DAY;
use crate::time::civil::start_of;
use crate::time::dst::Policy;

/// The events that share a UID.
pub(crate) struct Series<'a> {
    /// Those with the highest SEQUENCE, and no RECURRENCE-ID. Some feeds use one UID throughout.
    pub masters: Vec<&'a Component<'a>>,
    pub changes: Vec<&'a Component<'a>>,
}

/// An event that stands in for an instance of its series.
pub(crate) struct Change<'a> {
    pub component: &'a Component<'a>,
    /// As the series' own times are written.
    pub replaces: Stamp,
    /// RANGE=THISANDFUTURE
    pub changes_later_ones: bool,
}

impl<'a> File<'a> {
    pub(crate) fn series(&'a self) -> Vec<Series<'a>> {
        let mut events: Vec<(&str, usize)> = self.events.iter().map(Component::uid).zip(0..).collect();
        events.sort_unstable();
        let series = |events: &[(&str, usize)]| {
            let events = events.iter().map(|(_, index)| &self.events[*index]);
            let (changes, mut masters): (_, Vec<_>) =
                events.partition(|event| event.find("RECURRENCE-ID").is_some());
            let newest = masters.iter().map(|master| master.revision()).max();
            masters.retain(|master| Some(master.revision()) == newest);
            Series { masters, changes }
        };
        events.chunk_by(|one, next| one.0 == next.0 && !one.0.is_empty()).map(series).collect()
    }
}

impl EventReader<'_> {
    /// The newest change of each instance, in order, less those of instances that `master` has since lost.
    /// `fail` decides whether one that cannot be read ends the reading.
    pub(crate) fn changes<'a>(
        &mut self,
        components: &[&'a Component<'a>],
        master: Option<(&Component, &Event)>,
        fail: &mut dyn FnMut(&Component, Error) -> Result<()>,
    ) -> Result<Vec<Change<'a>>> {
        self.budget.spend(4 * components.len() as u64)?;
        let mut changes = Vec::new();
        for &component in components {
            let Some(line) = component.find("RECURRENCE-ID") else { continue };
            let localise = |time| master.map_or(Ok(time), |(_, event)| self.localise(event, time, line));
            match Stamp::from_line(line).and_then(|time| localise(time).map_err(|error| line.fault(error))) {
                Ok(replaces) => changes.push(Change {
                    component,
                    replaces,
                    changes_later_ones: line.has_parameter("RANGE", "THISANDFUTURE"),
                }),
                Err(error) => fail(component, error)?,
            }
        }
        let place = |change: &Change| {
            master.map_or(change.replaces.to_time().millis, |(_, event)| event.walls_of(change.replaces).0)
        };
        let mut order: Vec<(i64, i64)> = changes.iter().map(place).zip(0..).collect();
        order.sort_unstable();
        let age = |(_, index): &&(i64, i64)| {
            let component = changes[*index as usize].component;
            (component.revision(), property(&component.lines, "LAST-MODIFIED"))
        };
        let newest =
            order.chunk_by(|one, next| one.0 == next.0).filter_map(|same| same.iter().max_by_key(age));
        let newest: Vec<Change> = newest.map(|(_, index)| Change { ..changes[*index as usize] }).collect();
        let Some((component, event)) = master.filter(|_| !newest.is_empty()) else { return Ok(newest) };

        let whole = Recurrence { exdates: Vec::new(), ..event.recurrence.clone() };
        let (kept, all) = (self.instances(event, event.recurrence.clone())?, self.instances(event, whole)?);
        let mut live = Vec::new();
        for change in newest {
            let (from, to) = event.walls_of(change.replaces);
            // One that is as new as its series has merely named its instance badly, and programs show it.
            if kept.first(from, to, &mut self.budget)?.is_some()
                || (change.component.revision() >= component.revision()
                    && all.first(from, to, &mut self.budget)?.is_none())
            {
                live.push(change);
            }
        }
        Ok(live)
    }

    /// The wall times of a recurrence that is written as `event`'s is. Its DTSTART always counts.
    pub(crate) fn instances(&mut self, event: &Event, mut recurrence: Recurrence) -> Result<Set> {
        recurrence.dates.extend(recurrence.start);
        Ok(recurrence
            .compile(None, event.runs_in, Policy::SHIFT_FIRST, &mut self.budget)?
            .into_walls(event.runs_in))
    }
}

impl Event {
    /// The wall times of the instances that a time names, as a half-open span.
    pub(crate) fn walls_of(&self, time: Stamp) -> (i64, i64) {
        match time.is_date || self.recurrence.is_all_day() {
            true => (start_of(time.day()), start_of(time.day()) + DAY),
            false => (time.wall_in(self.runs_in), time.wall_in(self.runs_in) + 1),
        }
    }
}
