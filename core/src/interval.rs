//! `every`: occurrence k is the anchor plus k times the duration, so nothing drifts.

use std::sync::Arc;

use crate::error::Result;
use crate::points::{Bounded, Budget, List, Points, Sourced, Stride, Union, count_by_stepping};
use crate::time::civil::CYCLE_DAYS;
use crate::time::dst::{Fold, Gap, Policy};
use crate::time::{DAY, Duration, END, FOREVER, HOUR, Kind, Time, Zone};

/// Where an interval with no start counts from: 1970-01-01T00:00 in the zone. Where the clocks have since
/// moved by part of an hour, elapsed time reads that on today's, so that `1h` is on the hour.
pub(crate) fn default_anchor(every: Duration, zone: Zone) -> Time {
    let (midnight, standard) = (Time::of_day(0), zone.standard_offset());
    let is_off_the_hour = every.is_elapsed() && (midnight.instant(zone) + standard) % HOUR != 0;
    if is_off_the_hour { Time::from_epoch_millis(-standard) } else { midnight }
}

pub(crate) fn compile(every: Duration, start: Option<Time>, zone: Zone, policy: Policy) -> Result<Sourced> {
    let Some(start) = start else { return Ok(unanchored(every, zone, policy)) };
    let instant = start.epoch_millis(&zone)?;
    if every.is_elapsed() {
        return Ok(multiples(every, Time::from_epoch_millis(instant), zone, policy, 0));
    }
    if start.kind != Kind::Instant || !zone.segment(instant).in_fold(instant) {
        return Ok(multiples(every, start, zone, policy, 0));
    }
    // A start given as one pass of a fold is that pass, whatever the policy says of later days.
    let Sourced { walls, exact } = multiples(every, start, zone, policy, 1);
    Ok(Sourced {
        walls: walls.map(|walls| Bounded::of(walls, start.wall_millis(&zone) + 1, FOREVER)),
        exact: Some(Union::of([List::of(vec![instant])].into_iter().chain(exact))),
    })
}

pub(crate) fn unanchored(every: Duration, zone: Zone, policy: Policy) -> Sourced {
    multiples(every, default_anchor(every, zone), zone, policy, 0)
}

/// `first` is the least multiple of a duration that has both a calendar part and an elapsed one.
fn multiples(every: Duration, start: Time, zone: Zone, policy: Policy, first: i64) -> Sourced {
    let anchor = start.wall_millis(&zone);
    match (every.millis(), every.months()) {
        (step, _) if every.is_elapsed() => {
            Sourced::exact(Arc::new(Stride { anchor: start.instant(zone), step }))
        }
        (1.., _) => Sourced::exact(Arc::new(Multiples { anchor, every, zone, policy, first })),
        (_, 0) => Sourced::walls(Arc::new(Stride { anchor, step: every.days() * DAY })),
        _ => Sourced::walls(Arc::new(Multiples { anchor, every, zone: Zone::UTC, policy, first: 0 })),
    }
}

/// Multiples of a duration of uneven length: the calendar part on the wall clock, then the elapsed part.
struct Multiples {
    anchor: i64,
    every: Duration,
    zone: Zone,
    policy: Policy,
    /// The least multiple.
    first: i64,
}

impl Multiples {
    /// Occurrence `index` as if the zone were UTC, which is within a day of the truth.
    fn roughly(&self, index: i64) -> i64 {
        self.every.add_calendar_part(self.anchor, index) + index * self.every.millis()
    }

    /// The least index whose rough time is at or after `time`.
    fn index_at(&self, time: i64) -> i64 {
        const MEAN_MONTH: i64 = CYCLE_DAYS as i64 * DAY / 4_800;
        let time = time.min(END + 2 * DAY);
        let mean = self.every.length(0) + self.every.months() * MEAN_MONTH;
        let mut index = ((time - self.anchor) / mean - 1).max(self.first);
        while self.roughly(index) < time {
            index += 1;
        }
        index
    }

    /// The indices that may have an occurrence from `from` up to `to`.
    fn candidates(&self, from: i64, to: i64) -> std::ops::Range<i64> {
        self.index_at(from - DAY)..self.index_at(to + DAY)
    }

    fn instants(&self, index: i64, from: i64, to: i64) -> impl Iterator<Item = i64> {
        let elapsed = index * self.every.millis();
        let instants = self.policy.resolve(self.zone, self.every.add_calendar_part(self.anchor, index));
        instants.map(move |instant| instant + elapsed).filter(move |instant| (from..to).contains(instant))
    }
}

impl Points for Multiples {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        budget.spend(3)?;
        Ok(self.candidates(from, to).find_map(|index| self.instants(index, from, to).next()))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        budget.spend(3)?;
        Ok(self.candidates(from, to).rev().find_map(|index| self.instants(index, from, to).last()))
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let one_each =
            self.zone.is_constant() || (self.policy.gap != Gap::Skip && self.policy.fold != Fold::Both);
        if !one_each {
            return count_by_stepping(&|from, budget| self.first(from, to, budget), from, budget);
        }
        budget.spend(6)?;
        let occurs = |index: &i64| self.instants(*index, from, to).next().is_some();
        let (first, last) = (self.candidates(from, to).find(occurs), self.candidates(from, to).rfind(occurs));
        Ok(first.zip(last).map_or(0, |(first, last)| (last - first + 1) as u64))
    }
}
