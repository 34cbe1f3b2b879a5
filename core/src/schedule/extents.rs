//! How much time each occurrence takes up: what it removes under `except`, and what it keeps busy.

use super::source::Source;
use super::spec::Spec;
use crate::error::Result;
use crate::points::{Budget, Exceptions, Extent, Set};
use crate::rrule::{Recurrence, Rule, Stamp};
use crate::time::Kind;
use crate::time::civil::{day_of, start_of};
use crate::time::dst::while_clock_reads;

/// Occurrences, in one set for each extent that they have.
pub(super) type ByExtent = Vec<(Extent, Set)>;

impl Spec<'_> {
    pub(crate) fn exceptions(specs: &[Self], budget: &mut Budget) -> Result<Exceptions> {
        let mut exceptions = Exceptions::default();
        specs.iter().try_for_each(|spec| spec.add_to(&mut exceptions, budget))?;
        Ok(exceptions)
    }

    fn add_to(&self, exceptions: &mut Exceptions, budget: &mut Budget) -> Result<()> {
        let parts = match &self.source {
            Source::Union(members) if self.is_source_alone() => {
                return members.iter().try_for_each(|member| member.add_to(exceptions, budget));
            }
            Source::At(times) if self.is_source_alone() => {
                let dates =
                    times.iter().filter(|time| time.kind == Kind::Date).map(|time| day_of(time.millis));
                for (first, last) in dates.map(|day| (day, day)).chain(self.ranges.iter().copied()) {
                    exceptions.listed.extend(while_clock_reads(
                        self.zone,
                        start_of(first),
                        start_of(last + 1),
                    ));
                }
                vec![(Extent::Instant, self.instants_of(Some(Extent::Instant), budget)?)]
            }
            _ => self.by_extent(None, budget)?,
        };
        parts.into_iter().for_each(|(extent, starts)| exceptions.add(starts, extent, self.zone));
        Ok(())
    }

    /// `all`, its occurrences, spares compiling them again.
    pub(super) fn by_extent(&self, all: Option<&Set>, budget: &mut Budget) -> Result<ByExtent> {
        let mut extents = Vec::new();
        self.gather_extents(&mut extents, budget)?;
        let set = |extent: &Extent| match (extents.len(), all) {
            (1, Some(all)) => Ok((*extent, all.clone())),
            (count, _) => Ok((*extent, self.instants_of((count > 1).then_some(*extent), budget)?)),
        };
        extents.iter().map(set).collect()
    }

    fn gather_extents(&self, extents: &mut Vec<Extent>, budget: &mut Budget) -> Result<()> {
        let own = match &self.source {
            Source::Union(members) if self.lasting.is_none() => {
                return members.iter().try_for_each(|member| member.gather_extents(extents, budget));
            }
            Source::At(times) => {
                let are_dates = times.iter().map(|time| time.kind == Kind::Date);
                are_dates
                    .chain(self.ranges.iter().map(|_| true))
                    .map(|is_date| self.extent(is_date))
                    .collect()
            }
            Source::Rule(recurrence) => {
                let periods = recurrence.dates.iter().filter_map(extent_of_period);
                periods.chain([self.extent(recurrence.is_all_day())]).collect()
            }
            _ => vec![self.extent(false)],
        };
        for extent in own {
            budget.spend(extents.len() as u64 / 16)?;
            if !extents.contains(&extent) {
                extents.push(extent);
            }
        }
        Ok(())
    }

    /// That of its own occurrences. One that is written as a date alone takes its whole day.
    fn extent(&self, is_date: bool) -> Extent {
        self.lasting.map_or(if is_date { Extent::Day } else { Extent::Instant }, Extent::Lasting)
    }

    pub(super) fn is_wanted(&self, only: Option<Extent>, is_date: bool) -> bool {
        only.is_none_or(|extent| extent == self.extent(is_date))
    }

    /// What gives those of a recurrence's occurrences that have this extent.
    pub(super) fn part_of(&self, recurrence: &Recurrence, extent: Extent) -> Recurrence {
        let (usual, mut part) = (self.extent(recurrence.is_all_day()), recurrence.clone());
        let is_wanted = |date: &Stamp| extent_of_period(date).unwrap_or(usual) == extent;
        part.dates.retain(is_wanted);
        if extent == usual {
            part.exdates.extend(recurrence.dates.iter().filter(|date| !is_wanted(date)));
        } else {
            // With no rule at all, DTSTART would be an occurrence.
            part.rules = vec![Rule { interval: 1, count: Some(0), ..Rule::default() }];
        }
        part
    }

    /// Whether no other key changes what its source gives.
    pub(crate) fn is_source_alone(&self) -> bool {
        ["calendar", "reschedule", "offset", "during", "except", "start", "end", "overrides", "lasting"]
            .iter()
            .all(|key| self.fields.get(key).is_none())
    }
}

fn extent_of_period(date: &Stamp) -> Option<Extent> {
    date.length.map(|length| if length.is_zero() { Extent::Instant } else { Extent::Lasting(length) })
}
