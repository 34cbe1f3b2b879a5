//! Builds a schedule's points in the document's order: source, calendar, move, DST, offset, hours, exceptions,
//! bounds.

use std::sync::Arc;

use super::exceptions::Part;
use super::source::Source;
use super::spec::Spec;
use crate::calendar::Reschedule;
use crate::error::Result;
use crate::hours::Edges;
use crate::points::{
    Bounded, Budget, Daily, EveryDay, Gated, Grid, Limited, List, Local, Offset, Set, Sourced, Stride, Union,
    Zoned,
};
use crate::rrule::Recurrence;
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
        self.instants_of(Part::All, budget)
    }

    pub(super) fn instants_of(&self, part: Part, budget: &mut Budget) -> Result<Set> {
        let placed =
            self.on_calendars(self.sourced_of(part, budget)?).into_instants(self.zone, self.policy());
        let mut instants = self.while_open(self.shifted(placed));
        if !self.except.is_empty() {
            instants = Self::exceptions(&self.except, budget)?.remove_from(instants);
        }
        if self.start.is_some() || self.end.is_some() || self.limit.is_some() {
            let (from, to) = self.bounds()?;
            if let Some(limit) = self.limit {
                instants = Limited::of(instants, from.max(EARLIEST - DAY), limit);
            }
            instants = Bounded::of(instants, from, to);
        }
        Ok(instants)
    }

    pub(crate) fn shifted(&self, instants: Set) -> Set {
        if let Some(offset) = self.offset { Offset::of(instants, offset, self.zone) } else { instants }
    }

    pub(crate) fn while_open(&self, instants: Set) -> Set {
        if let Some(hours) = &self.during { Gated::of(instants, Box::new(hours.compile())) } else { instants }
    }

    pub(crate) fn sourced(&self, budget: &mut Budget) -> Result<Sourced> {
        self.sourced_of(Part::All, budget)
    }

    fn sourced_of(&self, part: Part, budget: &mut Budget) -> Result<Sourced> {
        Ok(match &self.source {
            Source::At(times) => self.listed(times, part),
            Source::Union(members) => Sourced::exact(Union::of(
                members.iter().map(|member| member.instants_of(part, budget)).collect::<Result<Vec<_>>>()?,
            )),
            _ if !part.takes(self.names_days()) => Sourced::exact(List::of(Vec::new())),
            Source::Cron(cron) => Sourced::walls(cron.walls()),
            Source::Rule(recurrence) => self.recurrence(recurrence, budget)?,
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
    fn listed(&self, times: &[Time], part: Part) -> Sourced {
        let (mut walls, mut instants) = (Vec::new(), Vec::new());
        for time in times.iter().filter(|time| part.takes(time.kind == Kind::Date)) {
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
        for (first, last) in self.ranges.iter().filter(|_| part.takes(true)) {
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
