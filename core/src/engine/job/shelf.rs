//! A job's other records: the one place that knows which have changed, and which are still in the store.
//!
//! A shelf may hold only some of them. Asked for one that it lacks, it says that there is none and notes the
//! gap. The driver then takes the whole pass back, fetches what was missed, and tries again.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::Result;
use crate::engine::stored::{Item, Key, Kind, corrupt};

/// How many small records the main one holds.
const MOST_NEAR: usize = 4;

/// A range of keys to fetch, bounds included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Gap {
    pub from: Key,
    pub to: Key,
    /// Its first few records will not do.
    pub whole: bool,
}

#[derive(Clone, Debug)]
enum Held {
    Absent,
    /// It is in the store, and has not been read.
    Unloaded,
    Near(Item),
    Far(Item),
}

/// It is allocated on the first write, so an idle job does not pay for it.
#[derive(Debug, Default)]
pub(in crate::engine) struct Shelf(Option<Box<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    items: BTreeMap<Key, Item>,
    near: Vec<Key>,
    counts: [u32; Kind::ALL.len()],
    unloaded: [u32; Kind::ALL.len()],
    /// What each changed key held at the last commit.
    before: BTreeMap<Key, Held>,
    /// Ranges in which nothing is unloaded, by their first key.
    fetched: BTreeMap<Key, Key>,
    doubts: Mutex<Doubts>,
}

/// What was asked of a shelf and could not be answered.
#[derive(Debug, Default)]
pub(crate) struct Doubts {
    pub gaps: Vec<Gap>,
    /// A record that must be there is not.
    pub is_damaged: bool,
}

impl Contents {
    fn doubts(&self) -> std::sync::MutexGuard<'_, Doubts> {
        self.doubts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first key from `from` on that may be unloaded.
    fn first_unknown(&self, mut from: Key) -> Option<Key> {
        if self.unloaded[from.kind as usize] == 0 {
            return None;
        }
        while let Some((_, &to)) = self.fetched.range(..=from).next_back().filter(|(_, to)| **to >= from) {
            from = to.successor()?;
        }
        Some(from)
    }

    /// The one way that a record changes. Returns what was there.
    fn swap(&mut self, key: Key, new: Held, is_unloaded: bool) -> Held {
        let kind = key.kind as usize;
        let near = self.near.iter().position(|near| *near == key).map(|index| self.near.swap_remove(index));
        let old = match self.items.remove(&key) {
            Some(item) if near.is_some() => Held::Near(item),
            Some(item) => Held::Far(item),
            None if is_unloaded => Held::Unloaded,
            None => Held::Absent,
        };
        let weigh = |held: &Held| {
            (u32::from(!matches!(held, Held::Absent)), u32::from(matches!(held, Held::Unloaded)))
        };
        let (gone, come) = (weigh(&old), weigh(&new));
        self.counts[kind] = (self.counts[kind] - gone.0).saturating_add(come.0);
        self.unloaded[kind] = (self.unloaded[kind] - gone.1).saturating_add(come.1);
        self.near.extend(matches!(new, Held::Near(_)).then_some(key));
        if let Held::Near(item) | Held::Far(item) = new {
            self.items.insert(key, item);
        }
        old
    }
}

impl Shelf {
    /// A shelf with the records that the main one holds, and with those that it counts still in the store.
    pub fn stored(near: BTreeMap<Key, Item>, far: &BTreeMap<Kind, u32>) -> Result<Self> {
        let mut shelf = Self::default();
        for (&kind, &count) in far {
            let contents = shelf.contents();
            (contents.counts[kind as usize], contents.unloaded[kind as usize]) = (count, count);
        }
        for (key, item) in near {
            item.check(key)?;
            shelf.contents().swap(key, Held::Near(item), false);
        }
        Ok(shelf)
    }

    fn contents(&mut self) -> &mut Contents {
        self.0.get_or_insert_default()
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.0.as_ref().map_or(0, |contents| contents.counts[kind as usize] as usize)
    }

    pub fn unloaded(&self) -> usize {
        self.0.iter().flat_map(|contents| contents.unloaded).map(|count| count as usize).sum()
    }

    pub fn get(&self, key: Key) -> Option<&Item> {
        self.first((key, key)).map(|(_, item)| item)
    }

    /// A record that must be there.
    pub fn require(&self, key: Key) -> Option<&Item> {
        let (contents, item) = (self.0.as_ref()?, self.get(key));
        if item.is_none() && contents.doubts().gaps.is_empty() {
            contents.doubts().is_damaged = true;
        }
        item
    }

    /// The first record in a range of one kind, bounds included.
    pub fn first(&self, (from, to): (Key, Key)) -> Option<(Key, &Item)> {
        let contents = self.0.as_ref().filter(|contents| contents.counts[from.kind as usize] > 0)?;
        let first = contents.items.range(from..=to).next().map(|(key, item)| (*key, item));
        let unknown = contents.first_unknown(from).filter(|&unknown| unknown <= to);
        match unknown.filter(|&unknown| first.is_none_or(|(key, _)| unknown < key)) {
            Some(from) => {
                contents.doubts().gaps.push(Gap { from, to, whole: false });
                None
            }
            None => first,
        }
    }

    /// Every record in a range of one kind, bounds included.
    pub fn all(&self, (from, to): (Key, Key)) -> impl DoubleEndedIterator<Item = (Key, &Item)> {
        self.0.iter().flat_map(move |contents| {
            let unknown = contents.first_unknown(from).filter(|&unknown| unknown <= to);
            unknown.inspect(|&from| contents.doubts().gaps.push(Gap { from, to, whole: true }));
            contents.items.range(from..=to).map(|(key, item)| (*key, item))
        })
    }

    /// Writes a record that is new, or has been read.
    pub fn put(&mut self, key: Key, item: Item) {
        let contents = self.contents();
        let is_small = matches!(item, Item::Run(_) | Item::Due(_));
        let held =
            if is_small && contents.near.len() < MOST_NEAR { Held::Near(item) } else { Held::Far(item) };
        let old = contents.swap(key, held, false);
        contents.before.entry(key).or_insert(old);
    }

    /// Deletes a record that is known to be there, without reading it.
    pub fn discard(&mut self, key: Key) {
        let contents = self.contents();
        let is_unloaded = contents.first_unknown(key) == Some(key) && !contents.before.contains_key(&key);
        let old = contents.swap(key, Held::Absent, is_unloaded);
        // One that comes and goes between two commits leaves no trace, so a host need never commit.
        if matches!(contents.before.entry(key).or_insert(old), Held::Absent) {
            contents.before.remove(&key);
        }
    }

    pub fn discard_all(&mut self, kind: Kind) {
        for key in self.all(kind.range()).map(|(key, _)| key).collect::<Vec<_>>() {
            self.discard(key);
        }
    }
}

/// Storage.
impl Shelf {
    /// The records that the main one holds.
    pub fn near(&self) -> BTreeMap<Key, Item> {
        let near =
            self.0.iter().flat_map(|contents| contents.near.iter().map(|key| (*key, &contents.items[key])));
        near.map(|(key, item)| (key, item.clone())).collect()
    }

    /// How many records of each kind stand apart.
    pub fn far_counts(&self) -> BTreeMap<Kind, u32> {
        let Some(contents) = &self.0 else { return BTreeMap::new() };
        let near = |kind| contents.near.iter().filter(|key| key.kind == kind).count() as u32;
        let counts = Kind::ALL.map(|(kind, _)| (kind, contents.counts[kind as usize] - near(kind)));
        counts.into_iter().filter(|(_, count)| *count > 0).collect()
    }

    /// The loaded records that stand apart.
    pub fn far(&self) -> impl Iterator<Item = (Key, &Item)> {
        self.0.iter().flat_map(|contents| {
            let far = contents.items.iter().filter(|(key, _)| !contents.near.contains(key));
            far.map(|(key, item)| (*key, item))
        })
    }

    /// What the store must be told. `None` is a deletion.
    pub fn changes(&self) -> impl Iterator<Item = (Key, Option<&Item>)> {
        self.0.iter().flat_map(|contents| {
            contents.before.iter().filter_map(|(key, before)| {
                let item = contents.items.get(key).filter(|_| !contents.near.contains(key));
                (item.is_some() || matches!(before, Held::Far(_) | Held::Unloaded)).then_some((*key, item))
            })
        })
    }

    pub fn commit(&mut self) {
        self.0.iter_mut().for_each(|contents| contents.before.clear());
        self.free_if_empty();
    }

    pub fn rollback(&mut self) {
        let Some(contents) = &mut self.0 else { return };
        for (key, before) in std::mem::take(&mut contents.before) {
            contents.swap(key, before, false);
        }
    }

    pub fn free_if_empty(&mut self) {
        self.0.take_if(|contents| contents.before.is_empty() && contents.counts == [0; Kind::ALL.len()]);
    }

    pub fn take_doubts(&mut self) -> Doubts {
        self.0.as_ref().map(|contents| std::mem::take(&mut *contents.doubts())).unwrap_or_default()
    }

    /// Takes in a record from the store. There must be no changes.
    pub fn fill(&mut self, key: Key, item: Item) -> Result<()> {
        item.check(key)?;
        let contents = self.contents();
        if contents.items.contains_key(&key) && !contents.near.contains(&key) {
            return Ok(());
        }
        if contents.unloaded[key.kind as usize] == 0 || contents.near.contains(&key) {
            return Err(corrupt(format!("the record \"{key}\" belongs to nothing")));
        }
        contents.swap(key, Held::Far(item), true);
        Ok(())
    }

    /// Notes that every record in this range has been taken in.
    pub fn mark_fetched(&mut self, from: Key, to: Key) -> Result<()> {
        let contents = self.contents();
        let inside: Vec<_> = contents.fetched.range(from..=to).map(|(from, to)| (*from, *to)).collect();
        contents.fetched.retain(|start, _| !(from..=to).contains(start));
        contents.fetched.insert(from, inside.into_iter().map(|(_, end)| end).fold(to, Key::max));
        let is_short = contents.unloaded[from.kind as usize] > 0
            && contents.first_unknown(from.kind.range().0).is_none();
        if is_short { Err(corrupt("a record is missing")) } else { Ok(()) }
    }
}
