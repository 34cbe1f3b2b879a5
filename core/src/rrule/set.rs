//! A recurrence set: rules and dates, less other rules and dates (RFC 5545, section 3.8.5).

use std::sync::Arc;

use super::compile;
use super::rule::Rule;
use super::stamp::Stamp;
use super::vtimezone::FileZone;
use crate::error::{Result, error};
use crate::language::key;
use crate::points::{Bounded, Budget, Exceptions, Extent, Gated, List, Set, Sourced, Spans, Union, Zoned};
use crate::time::civil::{day_of, start_of};
use crate::time::dst::Policy;
use crate::time::{DAY, Duration, FOREVER, Zone};

#[derive(Clone, Debug, Default)]
pub(crate) struct Recurrence {
    pub start: Option<Stamp>,
    pub rules: Vec<Rule>,
    pub exrules: Vec<Rule>,
    pub dates: Vec<Stamp>,
    pub exdates: Vec<Stamp>,
    /// From DTEND or DURATION.
    pub length: Option<Duration>,
    /// The zone of its floating times, where that is not bundled.
    pub file_zone: Option<Arc<FileZone>>,
    /// The bundled zone that is most like that.
    pub shown_in: Option<Zone>,
}

/// What every part of one set is compiled against.
#[derive(Clone, Copy)]
struct Frame {
    start: Stamp,
    zone: Zone,
    policy: Policy,
}

impl Recurrence {
    /// The zone that DTSTART names.
    pub(crate) fn zone(&self) -> Option<Zone> {
        self.start?.zone
    }

    pub(super) fn rules_mut(&mut self, are_exclusions: bool) -> &mut Vec<Rule> {
        if are_exclusions { &mut self.exrules } else { &mut self.rules }
    }

    pub(crate) fn is_all_day(&self) -> bool {
        self.start.is_some_and(|start| start.is_date)
    }

    /// `zone` is where the rules run. `fallback_start` is a wall time to use if there is no DTSTART.
    pub(crate) fn compile(
        &self,
        fallback_start: Option<i64>,
        zone: Zone,
        policy: Policy,
        budget: &mut Budget,
    ) -> Result<Sourced> {
        let start = self.start.unwrap_or(Stamp::floating(fallback_start.unwrap_or(0)));
        let frame = Frame { start, zone, policy };
        let (mut walls, mut instants) = (Vec::with_capacity(self.rules.len()), Vec::new());
        for rule in &self.rules {
            walls.push(frame.rule(rule, &mut instants, budget)?);
        }
        // With no rule to produce it, DTSTART is an occurrence of its own.
        let dates = || self.dates.iter().chain(self.start.iter().filter(|_| self.rules.is_empty()));
        instants.extend(dates().filter(|date| !date.is_local_to(zone)).map(|date| date.instant(zone)));
        let local_dates: Vec<i64> =
            dates().filter(|date| date.is_local_to(zone)).map(|date| date.wall).collect();
        if !local_dates.is_empty() {
            walls.push(List::of(local_dates));
        }
        let walls = if walls.len() == 1 { walls.remove(0) } else { Union::of(walls) };
        if self.exdates.is_empty() && self.exrules.is_empty() {
            return Ok(Sourced {
                walls: Some(walls),
                exact: (!instants.is_empty()).then(|| List::of(instants)),
            });
        }
        self.exclude(frame, walls, instants, budget)
    }

    /// Refuses rules that would mean something arbitrary if they started in 1970 for want of a DTSTART.
    pub(crate) fn check_needs_no_start(&self) -> Result<()> {
        for rule in self.rules.iter().chain(&self.exrules).filter(|_| self.start.is_none()) {
            let need = match rule.count {
                Some(_) => key::COUNT_NEEDS_START,
                None if rule.takes_day_from_start() => key::DAY_NEEDS_START,
                None => continue,
            };
            return Err(error!(Invalid, need).hinting(key::NEEDS_START_HINT));
        }
        Ok(())
    }

    fn exclude(
        &self,
        frame: Frame,
        mut walls: Set,
        instants: Vec<i64>,
        budget: &mut Budget,
    ) -> Result<Sourced> {
        let Frame { zone, policy, .. } = frame;
        let (mut days, mut wall_spans, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        let mut rules = Vec::new();
        for rule in &self.exrules {
            rules.push(frame.rule(rule, &mut removed, budget)?);
        }
        for date in &self.exdates {
            if date.is_date || frame.start.is_date {
                days.push((start_of(date.day()), start_of(date.day() + 1)));
            } else {
                removed.push(date.instant(zone));
                wall_spans.extend(date.is_local_to(zone).then_some((date.wall, date.wall + 1)));
            }
        }
        wall_spans.extend(removed.iter().flat_map(|instant| policy.walls_of(zone, *instant)));
        wall_spans.extend(&days);

        let (days, removed) = (Spans::new(days), List::of(removed));
        let mut kept = Vec::new();
        for instant in instants {
            let mut is_removed =
                days.covering(zone.wall(instant)).is_some() || removed.contains(instant, budget)?;
            for (wall, _) in policy.walls_of(zone, instant) {
                for rule in &rules {
                    is_removed |= rule.contains(wall, budget)?;
                }
            }
            kept.extend((!is_removed).then_some(instant));
        }
        if !wall_spans.is_empty() {
            walls = Gated::of(walls, Box::new(Spans::new(wall_spans)));
        }
        if !rules.is_empty() {
            let mut exceptions = Exceptions::default();
            rules.into_iter().for_each(|rule| exceptions.add(rule, Extent::Instant, Zone::UTC));
            walls = exceptions.remove_from(walls);
        }
        Ok(Sourced { walls: Some(walls), exact: (!kept.is_empty()).then(|| List::of(kept)) })
    }
}

impl Frame {
    /// A rule's wall times. Where UNTIL is an instant at a change of clocks, no single wall time divides what
    /// is kept from what is not; the occurrences at that change are then added to `instants`.
    fn rule(&self, rule: &Rule, instants: &mut Vec<i64>, budget: &mut Budget) -> Result<Set> {
        let walls = compile::walls(rule, self.start.wall, self.start.is_date);
        let end = match rule.until {
            None => return Ok(walls),
            Some(until) if until.is_date => start_of(day_of(until.wall) + 1),
            Some(until) if until.is_local_to(self.zone) => until.wall + 1,
            Some(until) => {
                let until = until.instant(self.zone);
                let segment = self.zone.segment(until);
                let change = if until >= segment.first_pass_start() {
                    self.zone.segment(segment.end)
                } else {
                    segment
                };
                if until >= change.start + (change.offset - change.before).abs() {
                    until + segment.offset + 1
                } else {
                    let end = change.start + change.offset.min(change.before);
                    let at_change =
                        Zoned::of(Bounded::of(walls.clone(), end, FOREVER), self.zone, self.policy);
                    at_change.list(until - 2 * DAY, until + 1, instants, usize::MAX, budget)?;
                    end
                }
            }
        };
        Ok(Bounded::of(walls, -FOREVER, end))
    }
}
