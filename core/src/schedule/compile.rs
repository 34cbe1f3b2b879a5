//! Builds a schedule's points in the document's order: source, calendar, move, DST, offset, hours, exceptions,
//! bounds, overrides.

use std::sync::Arc;

use super::source::Source;
use super::spec::Spec;
use crate::calendar::Reschedule;
use crate::error::Result;
use crate::hours::Edges;
use crate::points::{
    Bounded, Budget, Daily, EveryDay, Extent, Gated, Grid, Limited, List, Local, Offset, Set, Sourced,
    Stride, Union, Zoned,
};
use crate::rrule::{InFileZone, Recurrence};
use crate::time::civil::start_of;
use crate::time::clock::{TimeList, Times};
use crate::time::dst::{Policy, plain_instant};
use crate::time::{DAY, EARLIEST, Kind, Time, Zone};
use crate::{Limits, interval};

impl Spec<'_> {
    pub(super) fn compile(&self, limits: &Limits) -> Result<Set> {
        self.instants(&mut Budget::new(limits.steps))
    }

    pub(crate) fn instants(&self, budget: &mut Budget) -> Result<Set> {
        self.instants_of(None, budget)
    }

    /// Its occurrences, or `only` those of one extent.
    pub(super) fn instants_of(&self, only: Option<Extent>, budget: &mut Budget) -> Result<Set> {
        Ok(self.overridden(self.unedited_of(only, budget)?))
    }

    /// Its occurrences before `overrides`.
    pub(crate) fn unedited(&self, budget: &mut Budget) -> Result<Set> {
        self.unedited_of(None, budget)
    }

    fn unedited_of(&self, only: Option<Extent>, budget: &mut Budget) -> Result<Set> {
        let mut instants = self.unbounded_of(only, budget)?;
        if self.start.is_some() || self.end.is_some() || self.limit.is_some() {
            let (from, to) = self.bounds()?;
            if let Some(limit) = self.limit {
                let all = if only.is_some() { self.unbounded_of(None, budget)? } else { instants.clone() };
                instants = Limited::among(instants, all, from.max(EARLIEST - DAY), limit);
            }
            instants = Bounded::of(instants, from, to);
        }
        Ok(instants)
    }

    fn unbounded_of(&self, only: Option<Extent>, budget: &mut Budget) -> Result<Set> {
        let instants = self.due(self.sourced_of(only, budget)?);
        Ok(if self.except.is_empty() {
            instants
        } else {
            Self::exceptions(&self.except, budget)?.remove_from(instants)
        })
    }

    /// What every stage before `except` makes of a source.
    pub(crate) fn due(&self, sourced: Sourced) -> Set {
        self.while_open(self.shifted(self.on_calendars(sourced).into_instants(self.zone, self.policy())))
    }

    pub(crate) fn shifted(&self, instants: Set) -> Set {
        if let Some(offset) = self.offset { Offset::of(instants, offset, self.zone) } else { instants }
    }

    pub(crate) fn while_open(&self, instants: Set) -> Set {
        if let Some(hours) = &self.during { Gated::of(instants, Box::new(hours.compile())) } else { instants }
    }

    pub(crate) fn sourced(&self, budget: &mut Budget) -> Result<Sourced> {
        self.sourced_of(None, budget)
    }

    fn sourced_of(&self, only: Option<Extent>, budget: &mut Budget) -> Result<Sourced> {
        budget.spend(only.is_some().into())?;
        Ok(match &self.source {
            Source::At(times) => self.listed(times, only),
            Source::Rule(recurrence) => match only {
                Some(extent) => self.recurrence(&self.part_of(recurrence, extent), budget)?,
                None => self.recurrence(recurrence, budget)?,
            },
            Source::Union(members) if self.lasting.is_none() || self.is_wanted(only, false) => {
                let only = only.filter(|_| self.lasting.is_none());
                let members = members.iter().map(|member| member.instants_of(only, budget));
                Sourced::exact(Union::of(members.collect::<Result<Vec<_>>>()?))
            }
            Source::Union(_) => Sourced::exact(List::of(Vec::new())),
            _ if !self.is_wanted(only, false) => Sourced::exact(List::of(Vec::new())),
            Source::Cron(cron) => Sourced::walls(cron.walls()),
            Source::Every(every) => interval::compile(*every, self.origin(), self.zone, self.policy())?,
            Source::Edges(hours, side) => Sourced::exact(Arc::new(Edges(hours.compile(), *side))),
            Source::Times(times) if times.is_empty() => Sourced::exact(List::of(Vec::new())),
            Source::Times(times) => {
                let times: Box<dyn Times> = Box::new(TimeList::new(times.clone()));
                Sourced::walls(Arc::new(Grid(Daily { days: EveryDay, times })))
            }
        })
    }

    pub(crate) fn recurrence(&self, recurrence: &Recurrence, budget: &mut Budget) -> Result<Sourced> {
        if let Some(zone) = recurrence.file_zone.clone() {
            let walls = recurrence.compile(None, Zone::UTC, self.policy(), budget)?.into_walls(Zone::UTC);
            return Ok(Sourced::exact(Arc::new(InFileZone { walls, zone })));
        }
        let runs_in = recurrence.zone().unwrap_or(self.zone);
        let start = self.origin().map(|start| start.wall_millis(&self.zone));
        let mut sourced = recurrence.compile(start, runs_in, self.policy(), budget)?;
        // A rule that takes its start from a fold's second pass runs on that pass, or COUNT would fall short.
        if let Some(Time { millis, kind: Kind::Instant, .. }) = self.origin()
            && let (None, Some(walls)) = (recurrence.start, &sourced.walls)
            && let pass_end = self.zone.segment(millis).second_pass_end()
            && millis < pass_end
        {
            let both_passes = Zoned::of(walls.clone(), self.zone, Policy::LITERAL);
            sourced.exact = Some(Union::of(sourced.exact.into_iter().chain([Bounded::of(
                both_passes,
                millis,
                pass_end,
            )])));
        }
        // A DTSTART in UTC runs there, and the schedule's zone only shows it.
        Ok(if runs_in.same_rules(&self.zone) {
            sourced
        } else {
            Sourced::exact(sourced.into_instants(runs_in, self.policy()))
        })
    }

    /// Wall times that no policy can affect become instants at once, because plain lists of those merge.
    fn listed(&self, times: &[Time], only: Option<Extent>) -> Sourced {
        let (mut walls, mut instants) = (Vec::new(), Vec::new());
        for time in times.iter().filter(|time| self.is_wanted(only, time.kind == Kind::Date)) {
            match if time.kind == Kind::Instant {
                Some(time.millis)
            } else {
                plain_instant(self.zone, time.millis)
            } {
                Some(instant) => instants.push(instant),
                None => walls.push(time.millis),
            }
        }
        let mut walls = Vec::from_iter((!walls.is_empty()).then(|| List::of(walls)));
        for (first, last) in self.ranges.iter().filter(|_| self.is_wanted(only, true)) {
            let midnights = Arc::new(Stride { anchor: start_of(*first), step: DAY });
            walls.push(Bounded::of(midnights, start_of(*first), start_of(last + 1)));
        }
        Sourced { walls: (!walls.is_empty()).then(|| Union::of(walls)), exact: Some(List::of(instants)) }
    }

    pub(crate) fn on_calendars(&self, Sourced { mut walls, mut exact }: Sourced) -> Sourced {
        if let Some(calendar) = &self.calendar {
            walls = walls.map(|walls| calendar.dates.filter(walls, Zone::UTC));
            exact = exact.map(|instants| calendar.dates.filter(instants, self.zone));
        }
        if let Some(mover) = self.reschedule.as_ref().map(Reschedule::mover) {
            let is_partial = match exact {
                Some(_) => self.is_partial(),
                None => self.calendar.as_ref().is_some_and(|calendar| calendar.dates.is_partial()),
            };
            // An instant that stays is still exact; one that moves keeps only its wall time.
            let local = exact.clone().map(|instants| Arc::new(Local { instants, zone: self.zone }));
            let moving = local.map(|local| mover.skip.filter(local, Zone::UTC));
            walls = Some(mover.apply(Union::of(walls.into_iter().chain(moving)), is_partial));
            exact = exact.map(|instants| mover.clear.filter(instants, self.zone));
        }
        Sourced { walls, exact }
    }
}
