//! The `interval` limit: the shortest time allowed between occurrences.
//!
//! Sources are judged before calendars and exceptions thin them, so that those cannot hide a dense one.

use super::spec::{Source, Spec};
use crate::Limits;
use crate::error::{Result, error};
use crate::points::{Budget, Points, Sourced};
use crate::rrule::Recurrence;
use crate::time::{Duration, EARLIEST, END, Zone};

/// A source's times of day repeat, so its closest pair lies among its first few thousand occurrences.
const SAMPLE: usize = 4_096;

pub(super) fn check(spec: &Spec, limits: &Limits) -> Result<()> {
    let Some(shortest) = limits.interval else { return Ok(()) };
    Spacing { shortest, budget: Budget::new(limits.steps) }.check(spec).map(drop)
}

struct Spacing {
    shortest: Duration,
    budget: Budget,
}

impl Spacing {
    /// Returns where the schedule begins, if it ever does.
    fn check(&mut self, spec: &Spec) -> Result<Option<i64>> {
        let from = spec.start.map_or(Ok(0), |start| start.epoch_millis(&spec.zone))?;
        let mut beginnings = vec![from];
        match &spec.source {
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
        self.sample(spec, sourced, &crate::points::sorted(beginnings), most)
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
                let sample = self.spaced(&*instants, spec.zone, *from, most)?;
                first = first.or(sample.first().copied());
                checked_to = sample.get(sample.len() / 2).map_or(END, |middle| *middle);
            }
        }
        Ok(first)
    }

    fn spaced(&mut self, instants: &dyn Points, zone: Zone, from: i64, most: usize) -> Result<Vec<i64>> {
        let mut sample = Vec::new();
        instants.list(from, END, &mut sample, most, &mut self.budget)?;
        self.budget.spend(sample.len() as u64 / 8)?;
        // A daily run stays daily on a day of 23 hours.
        let apart = |pair: &[i64]| (pair[1] - pair[0]).max(zone.wall(pair[1]) - zone.wall(pair[0]));
        match sample.windows(2).map(apart).find(|apart| *apart < self.shortest.length(28)) {
            Some(apart) => Err(error!(
                TooLarge,
                "the schedule has runs {} apart, and the shortest interval allowed is {} (limits.interval)",
                Duration::from_millis(apart as u64),
                self.shortest
            )),
            None => Ok(sample),
        }
    }
}
