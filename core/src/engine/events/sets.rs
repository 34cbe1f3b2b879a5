//! Partial sets: the events that wait for the rest of an `all`, or for an `until`.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::event::Event;
use super::filter::Keys;
use super::stored::{Changes, Key};

/// A way for an event to join a set: as any one of these filters, with these keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fit {
    pub filters: Vec<usize>,
    pub keys: Keys,
}

/// A waiting event. It is a record of its own, so it names its set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Member {
    pub set: u64,
    /// When the set's first event came.
    pub opened: i64,
    pub fit: Fit,
    pub event: Event,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Set {
    pub opened: i64,
    /// The keys of all its members.
    keys: Keys,
    /// The numbers of its members, oldest first.
    members: Vec<u64>,
}

/// Members are numbered in order of arrival, and a set takes the number of its first.
#[derive(Clone, Debug, Default)]
pub(super) struct Sets {
    pub members: BTreeMap<u64, Member>,
    pub sets: BTreeMap<u64, Set>,
}

impl Set {
    pub fn agrees_with(&self, keys: &Keys) -> bool {
        keys.iter().all(|(name, key)| self.keys.get(name).is_none_or(|own| own == key))
    }
}

impl Sets {
    pub fn members_of<'a>(&'a self, set: &'a Set) -> impl Iterator<Item = &'a Member> {
        set.members.iter().map(|number| &self.members[number])
    }

    /// Adds an event to a set, or to a new one, and returns that set's number.
    pub fn add(&mut self, set: Option<u64>, fit: Fit, event: Event, now: i64, changes: &mut Changes) -> u64 {
        let number = self.members.last_key_value().map_or(0, |(last, _)| last + 1);
        let set = set.unwrap_or(number);
        let opened = self.sets.get(&set).map_or(now, |set| set.opened);
        self.insert(number, Member { set, opened, fit, event });
        changes.created(Key::Waiting(number));
        set
    }

    pub fn insert(&mut self, number: u64, member: Member) {
        let set = self.sets.entry(member.set).or_default();
        set.opened = member.opened;
        set.keys.extend(member.fit.keys.clone());
        set.members.push(number);
        self.members.insert(number, member);
    }

    /// Removes a set and returns its members, oldest first.
    pub fn take(&mut self, set: u64, changes: &mut Changes) -> Vec<Member> {
        let numbers = self.sets.remove(&set).unwrap_or_default().members;
        numbers.iter().for_each(|number| changes.deleted(Key::Waiting(*number)));
        numbers.iter().filter_map(|number| self.members.remove(number)).collect()
    }

    /// Makes room, and returns how many events that cost. The oldest set loses its oldest collected
    /// event if it has another, and otherwise goes whole.
    pub fn evict(&mut self, slots: &Range<usize>, changes: &mut Changes) -> usize {
        let Some((&oldest, set)) = self.sets.first_key_value() else { return 0 };
        let mut collected = set.members.iter().filter(|number| !self.members[number].fit.fills(slots));
        let (Some(&first), Some(_)) = (collected.next(), collected.next()) else {
            return self.take(oldest, changes).len();
        };
        let mut set = self.sets.remove(&oldest).unwrap_or_default();
        self.members.remove(&first);
        changes.deleted(Key::Waiting(first));
        set.members.retain(|number| *number != first);
        set.keys = self.members_of(&set).flat_map(|member| member.fit.keys.clone()).collect();
        self.sets.insert(oldest, set);
        1
    }
}

impl Fit {
    /// Whether the event takes one of these filters for itself, rather than being collected.
    pub fn fills(&self, slots: &Range<usize>) -> bool {
        self.filters.iter().all(|filter| slots.contains(filter))
    }
}

/// Gives each event a filter of its own, and returns the event in each filter; `None` if that cannot be done.
///
/// An event that fits several filters moves over for one that fits only its place (a bipartite
/// matching), so the order of arrival does not decide whether a set completes.
pub(super) fn assign(fits: &[&Fit]) -> Option<BTreeMap<usize, usize>> {
    let mut holders = BTreeMap::new();
    (0..fits.len())
        .all(|event| seat(event, fits, &mut holders, &mut vec![false; fits.len()]))
        .then_some(holders)
}

fn seat(event: usize, fits: &[&Fit], holders: &mut BTreeMap<usize, usize>, asked: &mut [bool]) -> bool {
    asked[event] = true;
    let filters = &fits[event].filters;
    let free = filters.iter().find(|filter| !holders.contains_key(filter));
    let found = free.or_else(|| {
        filters.iter().find(|filter| {
            let holder = holders[filter];
            !asked[holder] && seat(holder, fits, holders, asked)
        })
    });
    found.map(|filter| holders.insert(*filter, event)).is_some()
}
