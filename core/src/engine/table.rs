//! Holds the jobs, and keeps the indexes that let a tick or an event visit only those it concerns.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;
use smol_str::SmolStr;

use super::dispatch::Wake;
use super::events::{Event, Index};
use super::job::Job;

/// A job's position in the table.
pub(super) type Slot = u32;

/// The time under which a job is not in a timetable. An `Option` would double the size of each.
const UNFILED: i64 = i64::MAX;

/// Jobs by time, then id.
#[derive(Default)]
pub(super) struct Timetable(BTreeSet<(i64, SmolStr, Slot)>);

impl Timetable {
    pub fn first(&self) -> Option<i64> {
        self.0.first().map(|&(time, ..)| time)
    }

    pub fn through(&self, end: i64) -> impl Iterator<Item = (i64, Slot)> {
        self.0.iter().map(|&(time, _, slot)| (time, slot)).take_while(move |&(time, _)| time <= end)
    }

    /// The earliest job, if it is due by `now`.
    pub fn first_by(&self, now: i64) -> Option<(i64, Slot)> {
        self.0.first().map(|&(time, _, slot)| (time, slot)).filter(|&(time, _)| time <= now)
    }

    fn shift(&mut self, id: &SmolStr, slot: Slot, filed: &mut i64, time: Option<i64>) {
        let to = time.unwrap_or(UNFILED);
        let from = std::mem::replace(filed, to);
        if from != to && from != UNFILED {
            self.0.remove(&(from, id.clone(), slot));
        }
        if from != to && to != UNFILED {
            self.0.insert((to, id.clone(), slot));
        }
    }
}

pub(super) struct Entry {
    pub job: Job,
    /// It has changed since the store was last told.
    pub dirty: bool,
    /// The store has been told of it.
    pub stored: bool,
    /// It may start nothing, whatever is due.
    pub parked: bool,
    /// Its times in the starts, alarms and expiries.
    filed: [i64; 3],
}

#[derive(Default)]
pub(super) struct Table {
    entries: Vec<Option<Entry>>,
    vacant: Vec<Slot>,
    /// Each slot beside the hash of its job's id, which the job itself holds.
    slots: HashTable<(u32, Slot)>,
    hasher: RandomState,
    pub starts: Timetable,
    pub alarms: Timetable,
    pub expiries: Timetable,
    listeners: Index<Slot>,
    /// Each slot is listed when it turns dirty, and may have been vacated since.
    dirty: Vec<Slot>,
    /// No job has seen a later time.
    pub horizon: Option<i64>,
}

/// The table reads both the lowest and the highest bits of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Table {
    pub fn find(&self, id: &str) -> Option<Slot> {
        let hash = self.hash(id);
        let is_job = |&(known, slot): &(u32, Slot)| known == hash && self.job(slot).definition.id == id;
        self.slots.find(spread(hash), is_job).map(|&(_, slot)| slot)
    }

    fn hash(&self, id: &str) -> u32 {
        self.hasher.hash_one(id) as u32
    }

    pub fn entry(&mut self, slot: Slot) -> &mut Entry {
        self.entries[slot as usize].as_mut().expect("indexes name only occupied slots")
    }

    pub fn job(&self, slot: Slot) -> &Job {
        &self.entries[slot as usize].as_ref().expect("indexes name only occupied slots").job
    }

    /// The slots of the jobs that pass a test, by id.
    pub fn select(&self, test: impl Fn(&Job) -> bool) -> Vec<Slot> {
        let occupied =
            self.entries.iter().zip(0..).filter_map(|(entry, slot)| Some((&entry.as_ref()?.job, slot)));
        let mut found: Vec<_> =
            occupied.filter(|(job, _)| test(job)).map(|(job, slot)| (&job.definition.id, slot)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, slot)| slot).collect()
    }

    /// The jobs that an event may concern, by id.
    pub fn listeners(&self, event: &Event) -> Vec<Slot> {
        let mut slots = self.listeners.candidates(event);
        slots.sort_unstable_by_key(|&slot| &self.job(slot).definition.id);
        slots
    }

    pub fn insert(&mut self, job: Job, stored: bool) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(None);
            (self.entries.len() - 1) as Slot
        });
        let hash = self.hash(&job.definition.id);
        self.slots.insert_unique(spread(hash), (hash, slot), |&(hash, _)| spread(hash));
        if let Some(listener) = &job.listener {
            self.listeners.insert(slot, listener.trigger());
        }
        let entry = Entry { job, dirty: false, stored, parked: false, filed: [UNFILED; 3] };
        self.entries[slot as usize] = Some(entry);
        self.index(slot, i64::MIN);
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Entry {
        self.file(slot, Wake::default(), None);
        let entry = self.entries[slot as usize].take().expect("indexes name only occupied slots");
        let hash = self.hash(&entry.job.definition.id);
        if let Ok(found) = self.slots.find_entry(spread(hash), |&(_, known)| known == slot) {
            found.remove();
        }
        if let Some(listener) = &entry.job.listener {
            self.listeners.remove(&slot, listener.trigger());
        }
        self.vacant.push(slot);
        entry
    }

    /// The one way to change a job: afterwards it is settled, filed anew and due to be stored.
    pub fn update<T>(&mut self, slot: Slot, now: i64, change: impl FnOnce(&mut Job) -> T) -> T {
        let job = &mut self.entry(slot).job;
        let old = job.listener.as_ref().map(|listener| listener.trigger().clone());
        let result = change(job);
        job.settle(now);
        let new = job.listener.as_ref().map(|listener| listener.trigger().clone());
        if old != new {
            old.inspect(|trigger| self.listeners.remove(&slot, trigger));
            new.inspect(|trigger| self.listeners.insert(slot, trigger));
        }
        self.index(slot, now);
        self.mark_dirty(slot);
        result
    }

    pub fn park(&mut self, slot: Slot, parked: bool, now: i64) {
        self.entry(slot).parked = parked;
        self.index(slot, now);
    }

    fn index(&mut self, slot: Slot, now: i64) {
        let Entry { job, parked, .. } = &*self.entry(slot);
        let wake = if *parked { Wake { start: None, alarm: job.next_timeout() } } else { job.wake(now) };
        let (expiry, horizon) = (job.expiry(), job.horizon());
        self.horizon = self.horizon.max(Some(horizon));
        self.file(slot, wake, expiry);
    }

    fn file(&mut self, slot: Slot, wake: Wake, expiry: Option<i64>) {
        let entry = self.entries[slot as usize].as_mut().expect("indexes name only occupied slots");
        let id = &entry.job.definition.id;
        self.starts.shift(id, slot, &mut entry.filed[0], wake.start);
        self.alarms.shift(id, slot, &mut entry.filed[1], wake.alarm);
        self.expiries.shift(id, slot, &mut entry.filed[2], expiry);
    }

    pub fn mark_dirty(&mut self, slot: Slot) {
        if std::mem::replace(&mut self.entry(slot).dirty, true) {
            return;
        }
        self.dirty.push(slot);
        // A host with no store never empties the list, and jobs that come and go would lengthen it for ever.
        if self.dirty.len() > 2 * self.entries.len() {
            self.dirty = self.dirty_slots();
        }
    }

    /// The jobs that have changed, by id.
    pub fn dirty_slots(&self) -> Vec<Slot> {
        let is_dirty = |slot: &Slot| self.entries[*slot as usize].as_ref().is_some_and(|entry| entry.dirty);
        let mut slots: Vec<_> = self.dirty.iter().copied().filter(is_dirty).collect();
        slots.sort_unstable_by_key(|&slot| &self.job(slot).definition.id);
        slots.dedup();
        slots
    }

    pub fn mark_all_stored(&mut self) {
        for slot in std::mem::take(&mut self.dirty) {
            if let Some(entry) = self.entries[slot as usize].as_mut() {
                (entry.dirty, entry.stored) = (false, true);
            }
        }
    }
}
