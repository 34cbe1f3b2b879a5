//! Builds a schedule's points in the document's order: source, calendar, move, DST, exceptions, bounds.

use std::sync::Arc;

use super::spec::{Source, Spec};
use crate::error::Result;
use crate::points::{
    Bounded, Budget, Daily, EveryDay, Gated, Grid, Limited, List, Local, Set, Sourced, Union, Windows, Zoned,
};
use crate::rrule::Recurrence;
use crate::time::clock::{TimeList, Times};
use crate::time::dst::{Policy, plain_instant};
use crate::time::{Kind, Time, Zone};
use crate::{Limits, interval};

impl Spec<'_> {
    pub(super) fn compile(&self, limits: &Limits) -> Result<Set> {
        self.instants(&mut Budget::new(limits.steps))
    }

    pub(crate) fn instants(&self, budget: &mut Budget) -> Result<Set> {
        let mut instants = self.on_calendars(self.sourced(budget)?).into_instants(self.zone, self.policy());
        if !self.except.is_empty() {
            let mut exceptions = Vec::new();
            for exception in &self.except {
                exceptions.push((exception.instants(budget)?, exception.lasting, exception.zone));
            }
            instants = Gated::of(instants, Box::new(Windows::new(exceptions)));
        }
        if self.start.is_some() || self.end.is_some() {
            let (from, to) = self.bounds()?;
            if let Some(limit) = self.limit {
                instants = Limited::of(instants, from, limit);
            }
            instants = Bounded::of(instants, from, to);
        }
        Ok(instants)
    }

    pub(crate) fn sourced(&self, budget: &mut Budget) -> Result<Sourced> {
        Ok(match &self.source {
            Source::Cron(cron) => Sourced::walls(cron.walls()),
            Source::Rule(recurrence) => self.recurrence(recurrence, budget)?,
            Source::Every(every) => interval::compile(*every, self.start, self.zone, self.policy())?,
            Source::At(times) => self.listed(times),
            Source::Times(times) if times.is_empty() => Sourced::exact(List::of(Vec::new())),
            Source::Times(times) => {
                let times: Box<dyn Times> = Box::new(TimeList::new(times.clone()));
                Sourced::walls(Arc::new(Grid(Daily { days: EveryDay, times })))
            }
            Source::Union(members) => Sourced::exact(Union::of(
                members.iter().map(|member| member.instants(budget)).collect::<Result<Vec<_>>>()?,
            )),
        })
    }

    pub(crate) fn recurrence(&self, recurrence: &Recurrence, budget: &mut Budget) -> Result<Sourced> {
        let runs_in = recurrence.zone().unwrap_or(self.zone);
        let start = self.start.map(|start| start.wall_millis(&self.zone));
        let mut sourced = recurrence.compile(start, runs_in, self.policy(), budget)?;
        // A rule that takes its start from a fold's second pass runs on that pass, or COUNT would fall short.
        if let Some(Time { millis, kind: Kind::Instant, .. }) = self.start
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
    fn listed(&self, times: &[Time]) -> Sourced {
        let (mut walls, mut instants) = (Vec::new(), Vec::new());
        for time in times {
            match if time.kind == Kind::Instant {
                Some(time.millis)
            } else {
                plain_instant(self.zone, time.millis)
            } {
                Some(instant) => instants.push(instant),
                None => walls.push(time.millis),
            }
        }
        Sourced { walls: (!walls.is_empty()).then(|| List::of(walls)), exact: Some(List::of(instants)) }
    }

    pub(crate) fn on_calendars(&self, Sourced { mut walls, mut exact }: Sourced) -> Sourced {
        if let Some(calendar) = &self.calendar {
            walls = walls.map(|walls| calendar.filter(walls, Zone::UTC));
            exact = exact.map(|instants| calendar.filter(instants, self.zone));
        }
        if let Some(mover) = &self.reschedule {
            // An instant that stays is still exact; one that moves keeps only its wall time.
            let local = exact.clone().map(|instants| Arc::new(Local { instants, zone: self.zone }));
            let moving = local.map(|local| mover.skip.filter(local, Zone::UTC));
            walls = Some(mover.apply(Union::of(walls.into_iter().chain(moving))));
            exact = exact.map(|instants| mover.clear.filter(instants, self.zone));
        }
        Sourced { walls, exact }
    }
}
