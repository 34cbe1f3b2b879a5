//! Zones that are not bundled: those that a file defines, such as Outlook's "Customized Time Zone", and those
//! that it only names.

use std::sync::Arc;

use super::lines::{Line, property};
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::Limits;
use crate::error::{Error, Result, error};
use crate::language::{Meaning, key};
use crate::points::{Budget, Points, Set};
use crate::time::civil::{Month, day_of, is_leap, new_year, start_of, weekday};
use crate::time::dst::Policy;
use crate::time::{DAY, HOUR, Zone, parse_offset};

/// The years whose changes are listed. A later year has those of one with the same weekdays.
const YEARS: (i32, i32) = (1900, 2100);
/// Over twice what those years hold.
const MOST_CHANGES: usize = 1_000;
/// Since this year, most zones have had today's kind of rules.
const MODERN: i32 = 1996;

#[derive(Debug, Default)]
pub(crate) struct FileZone {
    pub name: String,
    /// Its VTIMEZONE's lines that matter.
    pub definition: String,
    /// The offset before any change.
    first: i64,
    /// Each instant at which the offset changes, and the new one.
    changes: Vec<(i64, i64)>,
    /// How much greater than that the offset may be.
    pub doubt: i64,
}

impl FileZone {
    /// A zone of which nothing is known, or only its standard offset.
    pub(super) fn unknown(name: &str, standard: Option<i64>) -> Self {
        let (first, doubt) = standard.map_or((-12 * HOUR, 26 * HOUR), |offset| (offset, HOUR));
        Self { name: name.to_owned(), first, doubt, ..Self::default() }
    }

    /// `None` if the lines inside a VTIMEZONE do not say enough.
    pub(super) fn defined(name: &str, lines: &[Line]) -> Option<Self> {
        let [from, to] = [YEARS.0, YEARS.1].map(|year| start_of(new_year(year)));
        let (mut changes, mut earliest, budget) = (Vec::new(), None, &mut Budget::new(200_000));
        let mut definition = format!("BEGIN:VTIMEZONE\nTZID:{name}\n");
        for observance in lines.split(|line| line.is("BEGIN")).skip(1) {
            let offset = |name| parse_offset(property(observance, name)?);
            let after = offset("TZOFFSETTO")?;
            let before = offset("TZOFFSETFROM").unwrap_or(after);
            let (mut onsets, mut walls) = (Recurrence::default(), Vec::new());
            observance.iter().try_for_each(|line| onsets.add_line(line, true, &Limits::DEFAULT)).ok()?;
            let [old, new] = ["TZOFFSETFROM", "TZOFFSETTO"].map(|name| property(observance, name));
            let (old, new, text) = (old.or(new)?, new?, onsets.canonical_text());
            definition +=
                &format!("BEGIN:STANDARD\nTZOFFSETFROM:{old}\nTZOFFSETTO:{new}\n{text}\nEND:STANDARD\n");

            let start = *onsets.start.get_or_insert(Stamp::floating(from));
            if earliest.is_none_or(|(wall, _)| start.wall < wall) {
                earliest = Some((start.wall, before));
            }
            changes.push((start.wall - before, after));
            let zone = Zone::fixed(before);
            let onsets = onsets.compile(None, zone, Policy::LITERAL, budget).ok()?.into_walls(zone);
            onsets.list(from, to, &mut walls, MOST_CHANGES.checked_sub(changes.len())?, budget).ok()?;
            changes.extend(walls.iter().map(|wall| (wall - before, after)));
        }
        changes.sort_unstable();
        changes.dedup_by_key(|(_, offset)| *offset);
        let (name, definition) = (name.to_owned(), definition + "END:VTIMEZONE\n");
        Some(Self { name, definition, first: earliest?.1, changes, doubt: 0 })
    }

    fn offset(&self, mut instant: i64) -> i64 {
        let year = Month::of(day_of(instant)).year;
        if year >= YEARS.1 {
            let kind = |year: i32| (weekday(new_year(year)), is_leap(year));
            let twin = (YEARS.0..YEARS.1).rfind(|twin| kind(*twin) == kind(year)).unwrap_or(year);
            instant += start_of(new_year(twin) - new_year(year));
        }
        let passed = &self.changes[..self.changes.partition_point(|(change, _)| *change <= instant)];
        passed.last().map_or(self.first, |(_, offset)| *offset)
    }

    /// The earliest that its clock may read at an instant.
    pub(crate) fn wall(&self, instant: i64) -> i64 {
        instant + self.offset(instant)
    }

    /// The earliest that a wall time may be: shifted in a gap, and on the first pass of a fold.
    pub(crate) fn instant(&self, wall: i64) -> i64 {
        let (before, after) = (self.offset(wall - DAY), self.offset(wall + DAY));
        let is_later = self.offset(wall - before) != before && self.offset(wall - after) == after;
        wall - if is_later { after } else { before } - self.doubt
    }

    #[cold]
    pub(crate) fn refusal(&self) -> Error {
        Zone::named(&self.name)
            .err()
            .unwrap_or_else(|| error!(UnknownZone, key::UNKNOWN_ZONE, Meaning::excerpt(&self.name)))
    }

    /// Of these zones the one that agrees with it longest from `from` on, and whether that is for good.
    pub(super) fn likeness(&self, from: i64, zones: &mut dyn Iterator<Item = Zone>) -> (Zone, bool) {
        let end = start_of(new_year(YEARS.1 - 1));
        let parting = |zone: Zone, from: i64| {
            let own = self
                .changes
                .iter()
                .map(|(instant, _)| *instant)
                .filter(|instant| (from..end).contains(instant));
            let differs = |instant: &i64| zone.offset(*instant) != self.offset(*instant);
            let theirs = zone.segments(from, end).map(|segment| segment.start.max(from)).find(differs);
            own.into_iter().find(differs).unwrap_or(end).min(theirs.unwrap_or(end))
        };
        let modern = start_of(new_year(MODERN));
        let misses = |zone: Zone| {
            let is_missed =
                |(instant, offset): &&(i64, i64)| *instant >= modern && zone.offset(*instant) != *offset;
            self.changes.iter().filter(is_missed).count() as i64
        };
        let (from, fixed) = (from.min(end - 1), Zone::fixed(self.offset(from)));
        let zones = std::iter::once(fixed).chain(zones.filter(|zone| zone.offset(from) == self.offset(from)));
        let best = zones.min_by_key(|zone| (-parting(*zone, from), misses(*zone))).unwrap_or(fixed);
        (best, parting(best, from) == end)
    }
}

/// The instants of wall times in a zone that a file defines.
pub(crate) struct InFileZone {
    pub walls: Set,
    pub zone: Arc<FileZone>,
}

impl InFileZone {
    /// Further than this from a change of clocks, wall times and instants have one order.
    const SLACK: i64 = 3 * HOUR;

    /// The least and the greatest offset around an instant.
    fn offsets(&self, instant: i64) -> (i64, i64) {
        let [before, after] = [-Self::SLACK, Self::SLACK].map(|slack| self.zone.offset(instant + slack));
        (before.min(after), before.max(after))
    }
}

impl Points for InFileZone {
    fn first(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (mut found, mut start) = (None, from + self.offsets(from).0);
        while let Some(wall) = self.walls.first(start, to + self.offsets(to).1, budget)? {
            let instant = self.zone.instant(wall);
            if (from..to).contains(&instant) {
                (found, to) = (Some(instant), instant);
            }
            start = wall + 1;
        }
        Ok(found)
    }

    fn last(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (mut found, mut end) = (None, to + self.offsets(to).1);
        while let Some(wall) = self.walls.last(from + self.offsets(from).0, end, budget)? {
            let instant = self.zone.instant(wall);
            if (from..to).contains(&instant) {
                (found, from) = (Some(instant), instant + 1);
            }
            end = wall;
        }
        Ok(found)
    }
}
