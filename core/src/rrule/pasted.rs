//! One whole event, with its revisions and changed instances, as a recurrence.

use super::event::{Event, EventReader};
use super::file::{Component, File, likeness};
use super::revisions::Change;
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::error::{Result, error};
use crate::language::key;
use crate::points::{Budget, sorted};
use crate::{Limits, Zone};

impl File<'_> {
    /// `zone` is the schedule's `timezone`, which counts in place of the feed's.
    pub(super) fn recurrence(&mut self, zone: Option<Zone>, limits: &Limits) -> Result<Recurrence> {
        self.prefer_bundled_zones(zone);
        let series = self.series();
        let [series] = &series[..] else { return self.too_many() };
        let mut reader = EventReader { file: self, limits, budget: Budget::new(limits.steps) };
        let mut read = |reader: &mut EventReader, component: &Component| {
            let event = reader.read(component, component.feed_zone.filter(|_| zone.is_none()));
            event.and_then(|event| known(event, component)).map_err(|error| self.locate(component, error))
        };
        let (master, changes) = match (&series.masters[..], &series.changes[..]) {
            ([master], changes) => (*master, changes),
            // With no series, its instances are all there is.
            ([], [first, ..]) => (*first, &series.changes[usize::from(series.changes.len() == 1)..]),
            _ => return self.too_many(),
        };
        let mut event = read(&mut reader, master)?;
        let is_orphaned = series.masters.is_empty() && !changes.is_empty();
        let fail = &mut |component: &Component, error| Err(self.locate(component, error));
        let changes = reader.changes(changes, (!is_orphaned).then_some((master, &event)), fail)?;
        if is_orphaned {
            event.recurrence.exdates.extend(event.recurrence.start);
        }
        self.change_instances(&mut event, &changes, &mut reader, &mut read)?;

        let mut recurrence = event.recurrence;
        let of_file = recurrence.file_zone.as_ref().zip(recurrence.start);
        recurrence.shown_in = of_file.map(|(zone, start)| likeness(zone, start.wall, None).0);
        Ok(recurrence)
    }

    #[cold]
    fn too_many(&self) -> Result<Recurrence> {
        Err(error!(Unsupported, key::MANY_EVENTS, self.events.len()).hinting(key::MANY_EVENTS_HINT))
    }

    /// Turns moved and cancelled instances into RDATEs and EXDATEs.
    fn change_instances(
        &self,
        event: &mut Event,
        changes: &[Change],
        reader: &mut EventReader,
        read: &mut dyn FnMut(&mut EventReader, &Component) -> Result<Event>,
    ) -> Result<()> {
        let mut taken = Vec::new();
        for Change { component, replaces, changes_later_ones } in changes {
            let Some(line) = component.find("DTSTART").or(component.find("RECURRENCE-ID")) else { continue };
            if *changes_later_ones {
                let error = error!(Unsupported, key::THIS_AND_FUTURE).hinting(key::THIS_AND_FUTURE_HINT);
                return Err(
                    self.locate(component, component.find("RECURRENCE-ID").unwrap_or(line).fault(error))
                );
            }
            event.recurrence.exdates.push(*replaces);
            if !component.is_cancelled() {
                let length = read(reader, component)?
                    .recurrence
                    .length
                    .filter(|own| Some(*own) != event.recurrence.length);
                let written = Stamp::from_line(line)?;
                // A time in a bundled zone stands as it is, in any series but one of a zone that is not.
                let is_exact = line.file_zone().is_none() && event.recurrence.file_zone.is_none();
                let start = if is_exact { written } else { reader.localise(event, written, line)? };
                taken.push(event.walls_of(start).0);
                event.recurrence.dates.push(Stamp { length, ..start });
            }
        }
        // An EXDATE would also remove the instance that now stands in its place.
        let (taken, mut exdates) = (sorted(taken), std::mem::take(&mut event.recurrence.exdates));
        exdates.retain(|date| taken.binary_search(&event.walls_of(*date).0).is_err());
        event.recurrence.exdates = exdates;
        Ok(())
    }
}

/// A schedule has instants, so they always depend on the zone.
fn known(event: Event, component: &Component) -> Result<Event> {
    let zones = [("DTSTART", &event.recurrence.file_zone), ("DTEND", &event.doubted)];
    for (name, zone) in zones {
        if let Some((zone, line)) = zone.as_ref().filter(|zone| zone.doubt > 0).zip(component.find(name)) {
            return Err(line.blame(zone.refusal(), super::stamp::zone_name(line).unwrap_or(line.name())));
        }
    }
    Ok(event)
}
