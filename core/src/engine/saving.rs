//! State going out to a store: whole, as a snapshot, or as the records that have changed.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::instants::earliest;
use super::loading::Unreadable;
use super::stored::{
    Floor, Key, MAIN_KEY, Pieces, Record, STORE_RECORD, VERSION, piece, salvage_requested, seal,
};
use super::table::{Slot, Standing};
use super::{Engine, Job, Routing};
use crate::Result;

/// One job's records as a store has them, by key. `None` is a deletion.
pub(crate) type Texts = BTreeMap<String, Option<String>>;

/// A job that the store has and must delete, kept as it is there in case that is taken back.
pub(super) enum Gone {
    /// With the keys of the records that it had deleted since.
    Expired(Box<Job>, Standing, Vec<Key>),
    Unreadable(Unreadable),
}

impl Gone {
    fn keys(&self) -> Vec<String> {
        match self {
            Self::Expired(_, standing, deleted) => {
                let legacy = standing.legacy.iter().flat_map(|pieces| pieces.keys().cloned());
                deleted.iter().map(Key::to_string).chain([MAIN_KEY.into()]).chain(legacy).collect()
            }
            Self::Unreadable(job) => job.records.keys().cloned().collect(),
        }
    }
}

/// Every record of a job that is wholly loaded.
pub(super) fn pieces(job: &Job) -> Result<Pieces> {
    let far = job.far_records().map(|(key, item)| Ok((key.to_string(), piece(item)?)));
    far.chain([job.to_main().and_then(|main| Ok((MAIN_KEY.to_owned(), piece(&main)?)))]).collect()
}

impl Engine {
    /// The whole state as versioned JSON text. Equal states give equal text.
    ///
    /// # Errors
    /// `Invalid` if a job uses a code calendar that has no name.
    pub fn snapshot(&self) -> Result<String> {
        let jobs = self
            .table
            .entries()
            .map(|(_, entry)| Ok((entry.job.definition().id.as_str(), pieces(&entry.job)?)));
        let mut jobs = jobs.collect::<Result<BTreeMap<_, _>>>()?;
        if self.floor.0 > 0 {
            jobs.insert(
                STORE_RECORD.0,
                [(STORE_RECORD.1.into(), piece(&Floor { requested: self.floor.0 })?)].into(),
            );
        }
        seal(VERSION, &jobs)
    }

    /// The records changed since the last call, each job and key once. Commit them together.
    ///
    /// # Errors
    /// `Invalid` if a job uses a code calendar that has no name.
    pub fn changes(&mut self) -> Result<Vec<Record>> {
        let records = self.to_records(self.pending()?)?;
        self.commit();
        Ok(records)
    }

    /// What the store must be told, by job.
    pub(crate) fn pending(&self) -> Result<BTreeMap<SmolStr, Texts>> {
        let deletions = |gone: &Gone| gone.keys().into_iter().map(|key| (key, None)).collect();
        let mut jobs: BTreeMap<_, Texts> =
            self.gone.iter().map(|(id, gone)| (id.clone(), deletions(gone))).collect();
        for entry in self.table.changed().into_iter().map(|slot| self.table.entry(slot)) {
            let (job, Standing { rewrite, legacy, .. }) = (&entry.job, &entry.standing);
            let texts = jobs.entry(job.definition().id.clone()).or_default();
            texts.extend(legacy.iter().flat_map(|pieces| pieces.keys()).map(|key| (key.clone(), None)));
            let unchanged = job.far_records().take_while(|_| *rewrite).map(|(key, item)| (key, Some(item)));
            for (key, item) in unchanged.chain(job.changed_records()) {
                texts.insert(key.to_string(), item.map(|item| seal(VERSION, item)).transpose()?);
            }
            texts.insert(MAIN_KEY.into(), Some(seal(VERSION, &job.to_main()?)?));
        }
        Ok(jobs)
    }

    /// These records as a store of `load` and `commit` takes them, with the store's own if that has changed.
    pub(crate) fn to_records(&self, jobs: BTreeMap<SmolStr, Texts>) -> Result<Vec<Record>> {
        let mut records = Vec::with_capacity(jobs.len());
        if let Some(requested) = self.raised_floor() {
            let value = Some(seal(VERSION, &Floor { requested })?);
            records.push(Record {
                job: STORE_RECORD.0.into(),
                key: STORE_RECORD.1.into(),
                value,
                wake: None,
            });
        }
        for (id, texts) in jobs {
            let wake = self.table.find(&id).map(|slot| self.table.job(slot).wake(i64::MIN, false));
            let wake = wake.and_then(|wake| wake.starts.into_iter().fold(wake.alarm, earliest));
            let record = |(key, value)| Record {
                job: id.to_string(),
                wake: wake.filter(|_| key == MAIN_KEY),
                key,
                value,
            };
            records.extend(texts.into_iter().map(record));
        }
        Ok(records)
    }

    /// The new floor for request numbers, if the store has a lower one.
    pub(crate) fn raised_floor(&self) -> Option<u64> {
        (self.floor.0 > self.floor.1).then_some(self.floor.0)
    }

    /// What the store should have of a job, which must be wholly loaded and have no changes.
    pub(crate) fn stored_texts(&self, id: &str) -> Result<BTreeMap<String, String>> {
        let Some(entry) = self.table.find(id).map(|slot| self.table.entry(slot)) else {
            return Ok(self.unreadable.get(id).map(|job| job.records.clone()).unwrap_or_default());
        };
        let (version, pieces) = match &entry.standing.legacy {
            Some(legacy) => (1, Pieces::clone(legacy)),
            None => (VERSION, pieces(&entry.job)?),
        };
        pieces.into_iter().map(|(key, piece)| Ok((key, seal(version, &piece)?))).collect()
    }

    /// The store now has everything.
    pub(crate) fn commit(&mut self) {
        self.table.commit();
        self.gone.clear();
        self.floor.1 = self.floor.0;
    }

    /// Takes back every change since the last commit, with what it had to tell.
    pub(crate) fn rollback(&mut self, now: i64) {
        self.table.rollback(now);
        for (id, gone) in std::mem::take(&mut self.gone) {
            match gone {
                Gone::Expired(job, standing, _) => _ = self.table.insert(*job, standing, now),
                Gone::Unreadable(job) => _ = self.unreadable.insert(id, job),
            }
        }
        self.floor.0 = self.floor.1;
        // Their notices go with the rest, so they must be found waiting again.
        for id in std::mem::take(&mut self.unhandled).into_values().flatten() {
            self.table.find(&id).inspect(|&slot| self.table.park(slot, false, now));
        }
        (self.notices, self.aborts, self.expired, self.records, self.lapsing) = Default::default();
    }

    /// Deletes a job whose record has been kept long enough.
    pub(super) fn bury(&mut self, slot: Slot) {
        let entry = self.table.remove(slot);
        let id = entry.job.definition().id.clone();
        self.floor.0 = self.floor.0.max(entry.job.requested());
        self.expired.extend(self.presence.as_ref().map(|_| id.clone()));
        let deleted: Vec<_> = entry.job.changed_records().map(|(key, _)| key).collect();
        if let Some((job, standing)) = entry.into_stored() {
            self.gone.insert(id, Gone::Expired(Box::new(job), standing, deleted));
        }
    }

    /// Deletes a job that cannot be read. False if there is none.
    pub(super) fn erase_unreadable(&mut self, id: &str) -> bool {
        let Some((id, job)) = self.unreadable.remove_entry(id) else { return false };
        self.floor.0 =
            self.floor.0.max(job.records.get(MAIN_KEY).and_then(|main| salvage_requested(main)).unwrap_or(0));
        self.gone.insert(id, Gone::Unreadable(job));
        true
    }

    /// What a shared store indexes a job by. It also answers for a removed job whose record is kept.
    pub fn routing(&self, id: &str) -> Option<Routing> {
        self.table.find(id).map(|slot| Routing::of(self.table.job(slot)))
    }
}
