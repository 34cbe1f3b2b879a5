//! Partial sets: the events that wait for the rest of an `all`, or for an `until`.
//!
//! A set has a *door* for each kind of event that it could still take, filed under the keys that such an event
//! must share with it. So an event finds its set in a few look-ups, however many there are.

use std::collections::{BTreeMap, BTreeSet};

use super::shelf::Shelf;
use crate::engine::events::{Digest, Event, Fit, Keys, Matched, Mode, Trigger, assign};
use crate::engine::stored::v1::Member;
use crate::engine::stored::{Item, Kind, Main, Set, corrupt};
use crate::{Result, Zone};

#[derive(Clone, Debug, Default)]
pub(super) struct Sets {
    /// The number of the newest. Sets are numbered in the order of their opening times.
    numbered: u64,
    /// When the newest was opened, while there is any.
    opened: Option<i64>,
    /// The names of the keys that sets have, and how many sets have just those.
    shapes: BTreeMap<Vec<String>, u32>,
}

/// What an event would do to one set.
pub(super) struct Join {
    /// `None` opens one.
    pub number: Option<u64>,
    pub completes: bool,
    set: Set,
    fit: Fit,
}

impl Join {
    /// How many events the set has, if this one would only be collected beside them.
    pub fn collected_after(&self, trigger: &Trigger) -> Option<usize> {
        (!fills(trigger, &self.fit.filters)).then_some(self.set.size as usize)
    }
}

fn agrees(set: &Set, keys: &Keys) -> bool {
    keys.iter().all(|(name, key)| set.keys.get(name).is_none_or(|own| own == key))
}

/// Whether the event takes a filter for itself, rather than being collected.
fn fills(trigger: &Trigger, filters: &[usize]) -> bool {
    filters.iter().all(|filter| trigger.slots().contains(filter))
}

fn has_place(trigger: &Trigger, set: &Set, filters: &[usize]) -> bool {
    let taken = set.fills.iter().map(|(_, filters)| filters.as_slice());
    !fills(trigger, filters) || assign(&taken.chain([filters]).collect::<Vec<_>>()).is_some()
}

/// The door for an event of this filter, which has `keys`, into a set that has the names for which `is_shared`.
fn door(trigger: &Trigger, filter: usize, keys: &Keys, is_shared: impl Fn(&str) -> bool) -> u64 {
    // Filters that only collect, and have the same names, share a door.
    let mut parts = vec![if fills(trigger, &[filter]) { filter.to_string() } else { String::new() }];
    for name in trigger.key_names(filter) {
        let key = keys.get(name).filter(|_| is_shared(name));
        parts.extend([name.to_owned(), key.map(Digest::to_string).unwrap_or_default()]);
    }
    Digest::of_texts(parts).short()
}

fn doors(trigger: &Trigger, set: &Set) -> BTreeSet<u64> {
    let open = (0..trigger.slots().end).filter(|&filter| set.size > 0 && has_place(trigger, set, &[filter]));
    open.map(|filter| door(trigger, filter, &set.keys, |_| true)).collect()
}

fn members(shelf: &Shelf, number: u64, set: &Set) -> Vec<Event> {
    // Asking for the group first has it fetched in one piece.
    shelf.all(Kind::Member.group(number)).next();
    let members = (0..set.size).map_while(|index| shelf.require(Kind::Member.key(number, index.into())));
    members.filter_map(Item::as_event).cloned().collect()
}

impl Sets {
    /// The sets that the event would join. Any that have expired must be gone.
    pub fn plan(&self, trigger: &Trigger, event: &Event, matched: &mut Matched, shelf: &Shelf) -> Vec<Join> {
        let Some(first) = matched.fits.first().cloned() else { return Vec::new() };
        let closes = first.filters.iter().any(|&filter| filter >= trigger.main);
        let mut joins = self.find(trigger, &matched.fits, closes, shelf);
        if joins.is_empty() && !closes {
            let completes =
                matches!(trigger.mode, Mode::Each) || matches!(trigger.mode, Mode::All if trigger.main == 1);
            joins.push(Join { number: None, completes, set: Set::default(), fit: first });
        }
        if let (Mode::UntilTrue(_), [join]) = (&trigger.mode, &mut joins[..]) {
            let earlier = join.number.map(|number| members(shelf, number, &join.set)).unwrap_or_default();
            join.completes = trigger.is_satisfied_by(earlier.iter().chain([event]), matched);
        }
        joins
    }

    /// The oldest set that has a place for the event, or `every` one.
    fn find(&self, trigger: &Trigger, fits: &[Fit], every: bool, shelf: &Shelf) -> Vec<Join> {
        let mut doors = BTreeSet::new();
        for (fit, names) in fits.iter().flat_map(|fit| self.shapes.keys().map(move |names| (fit, names))) {
            let is_shared = |name: &str| names.iter().any(|shared| shared == name);
            doors.extend(fit.filters.iter().map(|&filter| door(trigger, filter, &fit.keys, is_shared)));
        }
        let mut numbers = BTreeSet::new();
        for group in doors.into_iter().map(|door| Kind::Door.group(door)) {
            if every {
                numbers.extend(shelf.all(group).map(|(key, _)| key.minor));
            } else {
                numbers.extend(shelf.first(group).map(|(key, _)| key.minor));
            }
        }
        let needed =
            if matches!(trigger.mode, Mode::UntilEvents { all: false }) { 1 } else { trigger.slots().len() };
        let join = |number| {
            let set = shelf.require(Kind::Set.key(number, 0))?.as_set()?;
            let fit =
                fits.iter().find(|fit| agrees(set, &fit.keys) && has_place(trigger, set, &fit.filters))?;
            let completes = fills(trigger, &fit.filters) && set.fills.len() + 1 >= needed;
            Some(Join { number: Some(number), completes, set: set.clone(), fit: fit.clone() })
        };
        numbers.into_iter().take(if every { usize::MAX } else { 1 }).filter_map(join).collect()
    }

    /// Carries out a join. Returns the input of the run, if it completes its set.
    pub fn join(
        &mut self,
        trigger: &Trigger,
        join: Join,
        event: &Event,
        now: i64,
        shelf: &mut Shelf,
    ) -> Option<Vec<Event>> {
        let Join { number, completes, set: old, fit } = join;
        let mut set = Set { size: old.size.saturating_add(1), ..old.clone() };
        set.keys.extend(fit.keys);
        if fills(trigger, &fit.filters) {
            set.fills.push((old.size, fit.filters));
        }
        if completes {
            let mut events = number.map(|number| members(shelf, number, &old)).unwrap_or_default();
            events.push(event.clone());
            number.inspect(|&number| self.drop_set(trigger, number, &old, shelf));
            return Some(input(trigger, &set, &events));
        }
        let number = number.unwrap_or_else(|| {
            // After a step back of the clock it counts from the time reached, which keeps expiry in order.
            set.opened = *self.opened.insert(self.opened.map_or(now, |newest| newest.max(now)));
            self.numbered += 1;
            self.numbered
        });
        self.refile(trigger, number, &old, &set, shelf);
        shelf.put(Kind::Member.key(number, old.size.into()), Item::Event(event.clone()));
        shelf.put(Kind::Set.key(number, 0), Item::Set(Box::new(set)));
        None
    }

    /// Keeps the doors and the shapes in step with a set. An empty one stands for none.
    fn refile(&mut self, trigger: &Trigger, number: u64, old: &Set, new: &Set, shelf: &mut Shelf) {
        let (closed, open) = (doors(trigger, old), doors(trigger, new));
        closed.difference(&open).for_each(|&door| shelf.discard(Kind::Door.key(door, number)));
        open.difference(&closed).for_each(|&door| shelf.put(Kind::Door.key(door, number), Item::Door));
        for (set, change) in [(old, -1), (new, 1)].into_iter().filter(|(set, _)| set.size > 0) {
            let count = self.shapes.entry(set.keys.keys().cloned().collect()).or_default();
            *count = count.saturating_add_signed(change);
        }
        self.shapes.retain(|_, count| *count > 0);
    }

    fn drop_set(&mut self, trigger: &Trigger, number: u64, set: &Set, shelf: &mut Shelf) {
        self.refile(trigger, number, set, &Set::default(), shelf);
        let size = set.size.min(shelf.count(Kind::Member) as u32);
        (0..size).for_each(|index| shelf.discard(Kind::Member.key(number, index.into())));
        shelf.discard(Kind::Set.key(number, 0));
        if shelf.count(Kind::Set) == 0 {
            *self = Self::default();
        }
    }

    /// The oldest set, and when it expires.
    fn first_to_expire<'a>(trigger: &Trigger, shelf: &'a Shelf) -> Option<(i64, u64, &'a Set)> {
        let within = trigger.within?;
        let (key, item) = shelf.first(Kind::Set.range())?;
        item.as_set().map(|set| (within.add_to(set.opened, &Zone::UTC), key.major, set))
    }

    pub fn next_expiry(trigger: &Trigger, shelf: &Shelf) -> Option<i64> {
        Self::first_to_expire(trigger, shelf).map(|(time, ..)| time)
    }

    /// Drops the sets that have waited `within`, and returns how many events they held.
    pub fn expire(&mut self, trigger: &Trigger, now: i64, shelf: &mut Shelf) -> usize {
        let waiting = shelf.count(Kind::Member);
        while let Some((_, number, set)) =
            Self::first_to_expire(trigger, shelf).filter(|(time, ..)| *time <= now)
        {
            self.drop_set(trigger, number, &set.clone(), shelf);
        }
        waiting - shelf.count(Kind::Member)
    }

    /// Drops every set, and returns how many events they held.
    pub fn clear(&mut self, trigger: &Trigger, shelf: &mut Shelf) -> usize {
        let waiting = shelf.count(Kind::Member);
        for (number, set) in Self::listed(shelf) {
            self.drop_set(trigger, number, &set, shelf);
        }
        waiting
    }

    fn listed(shelf: &Shelf) -> Vec<(u64, Set)> {
        shelf
            .all(Kind::Set.range())
            .filter_map(|(key, item)| Some((key.major, item.as_set()?.clone())))
            .collect()
    }

    /// The latest time at which a set was opened, if that matters.
    pub fn horizon(&self, trigger: &Trigger) -> Option<i64> {
        trigger.within.and(self.opened)
    }

    /// Counts `within` from `now` for the sets that a wrong clock opened in the future.
    pub fn rebase(&mut self, now: i64, shelf: &mut Shelf) {
        if self.opened > Some(now) {
            self.opened = Some(now);
            for (number, set) in Self::listed(shelf).into_iter().filter(|(_, set)| set.opened > now) {
                shelf.put(Kind::Set.key(number, 0), Item::Set(Box::new(Set { opened: now, ..set })));
            }
        }
    }
}

/// A complete set's events: in filter order for `all`, and otherwise as they were collected.
fn input(trigger: &Trigger, set: &Set, events: &[Event]) -> Vec<Event> {
    if matches!(trigger.mode, Mode::All) {
        let fits: Vec<_> = set.fills.iter().map(|(_, filters)| filters.as_slice()).collect();
        return assign(&fits)
            .unwrap_or_default()
            .into_values()
            .filter_map(|index| events.get(index).cloned())
            .collect();
    }
    let is_collected = |position: u32| set.fills.iter().all(|(filling, _)| *filling != position);
    events
        .iter()
        .zip(0..)
        .filter(|(_, position)| is_collected(*position))
        .map(|(event, _)| event.clone())
        .collect()
}

/// Storage.
impl Sets {
    pub fn write(&self, main: &mut Main) {
        (main.sets, main.opened) = (self.numbered, self.opened);
        main.shapes = self.shapes.clone().into_iter().collect();
    }

    pub fn read(main: &mut Main) -> Self {
        Self { numbered: main.sets, opened: main.opened, shapes: main.shapes.drain(..).collect() }
    }

    /// Files the waiting events of format version 1, which come in order of arrival.
    pub fn adopt(
        &mut self,
        trigger: &Trigger,
        members: impl Iterator<Item = Member>,
        shelf: &mut Shelf,
    ) -> Result<()> {
        let mut numbers = BTreeMap::new();
        for Member { set: old_number, opened, fit, event } in members {
            let number = numbers.get(&old_number).copied();
            let set = number
                .and_then(|number| shelf.get(Kind::Set.key(number, 0))?.as_set().cloned())
                .unwrap_or_default();
            let is_known =
                !fit.filters.is_empty() && fit.filters.iter().all(|&filter| filter < trigger.slots().end);
            if !is_known || !has_place(trigger, &set, &fit.filters) {
                return Err(corrupt("a waiting event fits no filter"));
            }
            self.join(trigger, Join { number, completes: false, set, fit }, &event, opened, shelf);
            numbers.entry(old_number).or_insert(self.numbered);
        }
        Ok(())
    }

    /// Refuses a shelf, all of it loaded, whose sets lack a record.
    pub fn verify(trigger: &Trigger, shelf: &Shelf) -> Result<()> {
        let is_whole = |(number, set): (u64, Set)| {
            members(shelf, number, &set).len() == set.size as usize
                && doors(trigger, &set)
                    .into_iter()
                    .all(|door| shelf.get(Kind::Door.key(door, number)).is_some())
        };
        if Self::listed(shelf).into_iter().all(is_whole) {
            Ok(())
        } else {
            Err(corrupt("a set of events lacks a record"))
        }
    }
}
