//! The `interval` limit: the shortest time allowed between occurrences.
//!
//! Sources are judged before calendars and exceptions thin them, so that those cannot hide a dense one.
//! Moves can pile runs up, so the dates that they land on are judged as well.

use super::source::Source;
use super::spec::Spec;
use crate::Limits;
use crate::calendar::{Mover, Reschedule};
use crate::error::{Result, error, if_covered};
use crate::language::key;
use crate::points::{Budget, Move, Points, Sourced};
use crate::rrule::Recurrence;
use crate::time::civil::{day_of, start_of};
use crate::time::dst::reached_at;
use crate::time::{Duration, EARLIEST, END, YEAR, Zone, present};

/// A source's times of day repeat, so its closest pair lies among its first few thousand occurrences.
const SAMPLE: usize = 4_096;
/// How far ahead moves are checked.
const HORIZON: i64 = 30 * YEAR;

pub(super) fn check(spec: &Spec, limits: &Limits) -> Result<()> {
    let Some(shortest) = limits.interval else { return Ok(()) };
    let mut spacing = Spacing { shortest, budget: Budget::new(limits.steps) };
    spacing.check(spec)?;
    spacing.overrides(spec)
}

/// Adds the half-open spans in which the moved runs of `spec` come.
fn gather_landings(spec: &Spec, landings: &mut Vec<(i64, i64)>) {
    let listed = landings.len();
    spec.members().iter().for_each(|member| gather_landings(member, landings));
    if let Some(offset) = spec.offset {
        for (from, to) in &mut landings[listed..] {
            (*from, *to) = (offset.apply(*from, spec.zone), offset.apply(*to, spec.zone));
        }
    }
    landings.extend(spec.overrides.iter().filter_map(|one| Some(Move::reach(one.to?, spec.zone))));
}

struct Spacing {
    shortest: Duration,
    budget: Budget,
}

impl Spacing {
    /// Returns where the schedule begins, if it ever does.
    fn check(&mut self, spec: &Spec) -> Result<Option<i64>> {
        let from = spec.origin().map_or(Ok(0), |start| start.epoch_millis(&spec.zone))?;
        let mut beginnings = vec![from];
        match &spec.source {
            // As `shifted` makes it. A second sample would go through the member's calendars.
            Source::Union(members) if members.len() == 1 && spec.reschedule.is_none() => {
                return self.check(&members[0]).map_err(|error| error.under_index(0).under_key("union"));
            }
            Source::Union(members) => {
                for (index, member) in members.iter().enumerate() {
                    beginnings.extend(
                        self.check(member).map_err(|error| error.under_index(index).under_key("union"))?,
                    );
                }
            }
            Source::Rule(recurrence) => {
                let part = |rules, dates| Recurrence {
                    start: recurrence.start,
                    rules,
                    dates,
                    ..Recurrence::default()
                };
                let rules = recurrence.rules.iter().map(|rule| part(vec![rule.clone()], Vec::new()));
                let dates =
                    (!recurrence.dates.is_empty()).then(|| part(Vec::new(), recurrence.dates.clone()));
                for part in rules.chain(dates) {
                    let most = if part.rules.is_empty() { usize::MAX } else { SAMPLE };
                    let sourced = spec.recurrence(&part, &mut self.budget)?;
                    beginnings.extend(self.sample(spec, sourced, &[EARLIEST], most)?);
                }
            }
            _ => {}
        }
        let most = if matches!(spec.source, Source::At(_)) { usize::MAX } else { SAMPLE };
        let sourced = spec.sourced(&mut self.budget)?;
        let first = self.sample(spec, sourced.clone(), &crate::points::sorted(beginnings), most)?;
        // Where every day has the same times, runs that are moved together merge.
        let is_uniform =
            sourced.exact.is_none() && sourced.walls.as_ref().is_some_and(|walls| walls.same_every_day());
        if let Some((reschedule, first)) = spec.reschedule.as_ref().filter(|_| !is_uniform).zip(first) {
            let instants = spec.on_calendars(sourced).into_instants(spec.zone, spec.policy());
            self.landings(&*instants, reschedule, spec.zone, first)?;
        }
        Ok(first)
    }

    /// Checks the runs around each that `overrides` has moved, here or in a member.
    fn overrides(&mut self, spec: &Spec) -> Result<()> {
        let mut landings = Vec::new();
        gather_landings(spec, &mut landings);
        if landings.is_empty() {
            return Ok(());
        }
        let (instants, margin) = (spec.instants(&mut self.budget)?, self.shortest.length(28));
        for (from, to) in landings {
            self.spaced(&*instants, spec.zone, (from - margin, to + margin), SAMPLE)?;
        }
        Ok(())
    }

    /// Checks the runs around each date that skipped dates move to.
    fn landings(
        &mut self,
        instants: &dyn Points,
        reschedule: &Reschedule,
        zone: Zone,
        first: i64,
    ) -> Result<()> {
        let skip = reschedule.skip.dates.surely();
        let landings = Mover::new(skip.clone(), reschedule.by).landings(skip);
        let (mut day, end) = (day_of(first) - 366, day_of(first.max(present()) + HORIZON));
        let margin = self.shortest.length(28);
        while let Some(landing) = landings.first(day, end, &mut self.budget)? {
            let (from, to) = (reached_at(zone, start_of(landing)), reached_at(zone, start_of(landing + 1)));
            self.spaced(instants, zone, (from - margin, to + margin), SAMPLE)?;
            day = landing + 1;
        }
        Ok(())
    }

    /// Checks `most` occurrences from each of `beginnings`, and returns the first.
    fn sample(
        &mut self,
        spec: &Spec,
        sourced: Sourced,
        beginnings: &[i64],
        most: usize,
    ) -> Result<Option<i64>> {
        let instants = sourced.into_instants(spec.zone, spec.policy());
        let (mut first, mut checked_to) = (None, i64::MIN);
        for from in beginnings {
            if *from >= checked_to {
                let sample = self.spaced(&*instants, spec.zone, (*from, END), most)?;
                first = first.or(sample.first().copied());
                checked_to = sample.get(sample.len() / 2).map_or(END, |middle| *middle);
            }
        }
        Ok(first)
    }

    fn spaced(
        &mut self,
        instants: &dyn Points,
        zone: Zone,
        (from, to): (i64, i64),
        most: usize,
    ) -> Result<Vec<i64>> {
        let mut sample = Vec::new();
        if_covered(instants.list(from, to, &mut sample, most, &mut self.budget))?;
        self.budget.spend(sample.len() as u64 / 8)?;
        // A daily run stays daily on a day of 23 hours.
        let apart = |pair: &[i64]| (pair[1] - pair[0]).max(zone.wall(pair[1]) - zone.wall(pair[0]));
        match sample.windows(2).map(apart).find(|apart| *apart < self.shortest.length(28)) {
            Some(apart) => Err(error!(
                TooLarge,
                key::TOO_OFTEN,
                Duration::from_millis(apart as u64).to_string(),
                self.shortest.to_string()
            )),
            None => Ok(sample),
        }
    }
}
