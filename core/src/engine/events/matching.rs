//! Which of a trigger's filters an event passes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;

use super::budget::Budget;
use super::event::Event;
use super::filter::Keys;
use super::trigger::{Mode, Trigger};
use crate::Error;

/// A way for an event to join a set: as any one of these filters, with these keys.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fit {
    pub filters: Vec<usize>,
    pub keys: Keys,
}

/// What a trigger's filters made of one event.
pub(crate) struct Matched {
    /// Those with the most keys first. They are all of the `until` filters, or all of the main ones.
    pub fits: Vec<Fit>,
    /// The first filter that failed on the event. The others still counted.
    pub error: Option<Error>,
    budget: Budget,
}

impl Trigger {
    pub fn matches(&self, event: &Event) -> Matched {
        let mut matched = Matched { fits: Vec::new(), error: None, budget: Budget::new(&self.limits) };
        // An event that closes sets is not also collected.
        self.try_filters(self.main..self.filters.len(), event, &mut matched);
        if matched.fits.is_empty() {
            self.try_filters(0..self.main, event, &mut matched);
        }
        matched.fits.sort_by_key(|fit| Reverse(fit.keys.len()));
        matched
    }

    fn try_filters(&self, filters: Range<usize>, event: &Event, matched: &mut Matched) {
        for filter in filters {
            match self.filters[filter].check(event, &matched.budget) {
                Ok(Some(keys)) => match matched.fits.iter_mut().find(|fit| fit.keys == keys) {
                    Some(fit) => fit.filters.push(filter),
                    None => matched.fits.push(Fit { filters: vec![filter], keys }),
                },
                Ok(None) => {}
                Err(error) => _ = matched.error.get_or_insert_with(|| self.locate(filter, error)),
            }
        }
    }

    /// Whether `until` is an expression that holds for these events.
    pub fn is_satisfied_by<'a>(
        &self,
        events: impl Iterator<Item = &'a Event>,
        matched: &mut Matched,
    ) -> bool {
        let Mode::UntilTrue(condition) = &self.mode else { return false };
        let holds = condition.holds(events.map(|event| event.for_until().clone()).collect(), &matched.budget);
        holds.unwrap_or_else(|error| {
            matched.error.get_or_insert(error.under_key("until").under_key("on"));
            false
        })
    }

    /// The names, in order, of the keys that this filter gives an event.
    pub fn key_names(&self, filter: usize) -> Vec<&str> {
        let binding = self.filters[filter].correlations.iter().filter(|correlation| correlation.binds);
        let mut names: Vec<_> = binding.map(|correlation| correlation.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// Gives each event a filter of its own from those that it fits, and returns the event in each filter; `None`
/// if that cannot be done.
///
/// An event that fits several filters moves over for one that fits only its place (a bipartite
/// matching), so the order of arrival does not decide whether a set completes.
pub(crate) fn assign(fits: &[&[usize]]) -> Option<BTreeMap<usize, usize>> {
    let mut holders = BTreeMap::new();
    (0..fits.len())
        .all(|event| seat(event, fits, &mut holders, &mut vec![false; fits.len()]))
        .then_some(holders)
}

fn seat(event: usize, fits: &[&[usize]], holders: &mut BTreeMap<usize, usize>, asked: &mut [bool]) -> bool {
    asked[event] = true;
    let filters = fits[event];
    let free = filters.iter().find(|filter| !holders.contains_key(filter));
    let found = free.or_else(|| {
        filters.iter().find(|filter| {
            let holder = holders[filter];
            !asked[holder] && seat(holder, fits, holders, asked)
        })
    });
    found.map(|filter| holders.insert(*filter, event)).is_some()
}
