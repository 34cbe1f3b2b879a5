//! Holds the jobs, and keeps the indexes that let a tick or an event visit only those it concerns.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;
use smol_str::SmolStr;

use super::events::{Event, Index};
use super::job::{Job, Wake};
use super::stored::Pieces;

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

    pub fn first_job(&self) -> Option<(i64, &SmolStr)> {
        self.0.first().map(|(time, id, _)| (*time, id))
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

/// How a job stands to what the store has of it.
#[derive(Default)]
pub(super) enum Saved {
    /// The store does not have it.
    #[default]
    Never,
    Same,
    /// It has changed since this checkpoint.
    Before(Box<Job>),
}

#[derive(Default)]
pub(super) struct Standing {
    pub saved: Saved,
    /// The store must be given all its records, not only the changed ones.
    pub rewrite: bool,
    /// Its records of format version 1, until they have been replaced.
    pub legacy: Option<Box<Pieces>>,
    /// Its stored wake time no longer holds.
    pub has_moved: bool,
}

pub(super) struct Entry {
    pub job: Job,
    pub standing: Standing,
    /// It may start nothing, whatever is due.
    pub parked: bool,
    /// It has waited for its handler since it was last ticked.
    pub held: bool,
    /// Its times in the three lanes, the alarms and the expiries.
    filed: [i64; 5],
}

#[derive(Default)]
pub(super) struct Table {
    entries: Vec<Option<Entry>>,
    vacant: Vec<Slot>,
    /// Each slot beside the hash of its job's id, which the job itself holds.
    slots: HashTable<(u32, Slot)>,
    hasher: RandomState,
    /// By [`Lane`](super::job::Lane).
    pub starts: [Timetable; 3],
    pub alarms: Timetable,
    pub expiries: Timetable,
    listeners: Index<Slot>,
    /// Each slot is listed when it comes to differ from the store, and may have been vacated since.
    changed: Vec<Slot>,
    /// No job has seen a later time.
    pub horizon: Option<i64>,
    /// A driver times the attempts, so their deadlines are no alarms.
    is_driven: bool,
}

/// The table reads both the lowest and the highest bits of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Table {
    pub fn new(is_driven: bool) -> Self {
        Self { is_driven, ..Self::default() }
    }

    pub fn find(&self, id: &str) -> Option<Slot> {
        let hash = self.hash(id);
        let is_job = |&(known, slot): &(u32, Slot)| known == hash && self.job(slot).definition().id == id;
        self.slots.find(spread(hash), is_job).map(|&(_, slot)| slot)
    }

    fn hash(&self, id: &str) -> u32 {
        self.hasher.hash_one(id) as u32
    }

    pub fn entry_mut(&mut self, slot: Slot) -> &mut Entry {
        self.entries[slot as usize].as_mut().expect("indexes name only occupied slots")
    }

    pub fn entry(&self, slot: Slot) -> &Entry {
        self.entries[slot as usize].as_ref().expect("indexes name only occupied slots")
    }

    pub fn job(&self, slot: Slot) -> &Job {
        &self.entry(slot).job
    }

    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
        (0..).zip(&self.entries).filter_map(|(slot, entry)| Some((slot, entry.as_ref()?)))
    }

    /// The slots of the jobs that pass a test, by id.
    pub fn select(&self, test: impl Fn(&Job) -> bool) -> Vec<Slot> {
        let found = self.entries().filter(|(_, entry)| test(&entry.job));
        let mut found: Vec<_> = found.map(|(slot, entry)| (&entry.job.definition().id, slot)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, slot)| slot).collect()
    }

    /// The jobs that an event may concern, by id.
    pub fn listeners(&self, event: &Event) -> Vec<Slot> {
        let mut slots = self.listeners.candidates(event);
        slots.sort_unstable_by_key(|&slot| &self.job(slot).definition().id);
        slots
    }

    pub fn insert(&mut self, job: Job, standing: Standing, now: i64) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(None);
            (self.entries.len() - 1) as Slot
        });
        let hash = self.hash(&job.definition().id);
        self.slots.insert_unique(spread(hash), (hash, slot), |&(hash, _)| spread(hash));
        job.definition().on.iter().for_each(|trigger| self.listeners.insert(slot, trigger));
        let is_new = matches!(standing.saved, Saved::Never);
        self.entries[slot as usize] =
            Some(Entry { job, standing, parked: false, held: false, filed: [UNFILED; 5] });
        self.index(slot, now);
        if is_new {
            self.list_as_changed(slot);
        }
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Entry {
        self.file(slot, Wake::default(), None);
        let entry = self.entries[slot as usize].take().expect("indexes name only occupied slots");
        let hash = self.hash(&entry.job.definition().id);
        if let Ok(found) = self.slots.find_entry(spread(hash), |&(_, known)| known == slot) {
            found.remove();
        }
        entry.job.definition().on.iter().for_each(|trigger| self.listeners.remove(&slot, trigger));
        self.vacant.push(slot);
        entry
    }

    /// The one way to change a job: afterwards it is filed anew, due to be stored, and can be taken back.
    pub fn update<T>(&mut self, slot: Slot, now: i64, change: impl FnOnce(&mut Job) -> T) -> T {
        self.touch(slot);
        let job = &mut self.entry_mut(slot).job;
        let old = job.definition().on.clone();
        let result = change(job);
        let new = job.definition().on.clone();
        if old != new {
            old.inspect(|trigger| self.listeners.remove(&slot, trigger));
            new.inspect(|trigger| self.listeners.insert(slot, trigger));
        }
        self.index(slot, now);
        result
    }

    /// Has a job stored again.
    pub fn touch(&mut self, slot: Slot) {
        let entry = self.entry_mut(slot);
        if matches!(entry.standing.saved, Saved::Same) {
            entry.standing.saved = Saved::Before(Box::new(entry.job.checkpoint()));
            self.list_as_changed(slot);
        }
    }

    pub fn park(&mut self, slot: Slot, parked: bool, now: i64) {
        self.entry_mut(slot).parked = parked;
        self.index(slot, now);
    }

    pub fn index(&mut self, slot: Slot, now: i64) {
        let Entry { job, parked, .. } = self.entry(slot);
        let wake = if *parked || job.lack().is_some() {
            Wake { alarm: job.next_timeout(self.is_driven), ..Wake::default() }
        } else {
            job.wake(now, self.is_driven)
        };
        let (expiry, horizon) = (job.expiry(), job.horizon());
        self.horizon = self.horizon.max(Some(horizon));
        self.file(slot, wake, expiry);
    }

    fn file(&mut self, slot: Slot, wake: Wake, expiry: Option<i64>) {
        let entry = self.entries[slot as usize].as_mut().expect("indexes name only occupied slots");
        let timetables = self.starts.iter_mut().chain([&mut self.alarms, &mut self.expiries]);
        let times = wake.starts.into_iter().chain([wake.alarm, expiry]);
        for ((timetable, filed), time) in timetables.zip(&mut entry.filed).zip(times) {
            timetable.shift(&entry.job.definition().id, slot, filed, time);
        }
    }

    fn list_as_changed(&mut self, slot: Slot) {
        self.changed.push(slot);
        // A host with no store never empties the list, and jobs that come and go would lengthen it for ever.
        if self.changed.len() > 2 * self.entries.len() {
            self.changed = self.changed();
        }
    }

    /// The jobs that differ from the store's, by id.
    pub fn changed(&self) -> Vec<Slot> {
        let differs = |slot: &Slot| {
            self.entries[*slot as usize]
                .as_ref()
                .is_some_and(|entry| !matches!(entry.standing.saved, Saved::Same))
        };
        let mut slots: Vec<_> = self.changed.iter().copied().filter(differs).collect();
        slots.sort_unstable_by_key(|&slot| &self.job(slot).definition().id);
        slots.dedup();
        slots
    }

    /// The store now has every job as it is.
    pub fn commit(&mut self) {
        for slot in std::mem::take(&mut self.changed) {
            if let Some(entry) = self.entries[slot as usize]
                .as_mut()
                .filter(|entry| !matches!(entry.standing.saved, Saved::Same))
            {
                entry.job.commit();
                entry.standing = Standing { saved: Saved::Same, ..Standing::default() };
            }
        }
    }

    /// Takes every job back to what the store has.
    pub fn rollback(&mut self, now: i64) {
        for slot in self.changed() {
            if let Some((job, standing)) = self.remove(slot).into_stored() {
                self.insert(job, standing, now);
            }
        }
        self.changed.clear();
    }
}

impl Entry {
    /// The job as the store has it, if it does.
    pub fn into_stored(self) -> Option<(Job, Standing)> {
        let Self { mut job, mut standing, .. } = self;
        match std::mem::replace(&mut standing.saved, Saved::Same) {
            Saved::Never => return None,
            Saved::Same => {}
            Saved::Before(before) => job.rollback(*before),
        }
        Some((job, standing))
    }
}
