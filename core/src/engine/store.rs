//! State going out to a store and coming back: whole, as a snapshot, or job by job, as records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::format::{MAIN_KEY, Pieces, corrupt, piece, record_count};
use super::table::Slot;
use super::{Engine, Job, Options, Routing, earliest};
use crate::{Error, ErrorCode, Result};

const VERSION: u64 = 1;

/// One piece of one job's state. A store keeps the last value for each `job` and `key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The id of the job that it belongs to.
    pub job: String,
    /// `"job"` for the record that every job has, and that changes whenever any of the others does.
    pub key: String,
    /// Versioned JSON text; `None` deletes the record.
    pub value: Option<String>,
    /// On the `"job"` record, when the job next needs a tick. [`Engine::load`] ignores it.
    pub wake: Option<i64>,
}

/// Any version's wrapping. Its content is read only once the version is known.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    version: u64,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

fn seal(data: &RawValue) -> Result<String> {
    piece(&Envelope { version: VERSION, data: Some(data) }).map(|text| Box::<str>::from(text).into())
}

fn unseal(text: &str) -> Result<&RawValue> {
    let Envelope { version, data } =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(corrupt)?;
    if version > VERSION {
        let message = format!("the stored state has version {version}, newer than this release's {VERSION}");
        return Err(Error::new(ErrorCode::Unsupported, message).with_hint("upgrade Kalends to read it"));
    }
    data.filter(|_| version == VERSION)
        .ok_or_else(|| corrupt(format!("there is no data of version {VERSION}")))
}

impl Engine {
    /// The whole state as versioned JSON text. Equal states give equal text.
    ///
    /// # Errors
    /// `Invalid` if a job uses a code calendar that has no name.
    pub fn snapshot(&self) -> Result<String> {
        let jobs = self.table.select(|_| true).into_iter().map(|slot| self.table.job(slot));
        let jobs = jobs.map(|job| Ok((job.definition.id.as_str(), piece(&job.to_pieces()?)?)));
        seal(&piece(&jobs.collect::<Result<BTreeMap<_, _>>>()?)?)
    }

    /// The inverse of [`snapshot`](Self::snapshot). Its first [`changes`](Self::changes) are every record.
    /// Call [`recover`](Self::recover) next if the process that took the snapshot is gone.
    ///
    /// # Errors
    /// `Invalid` if the text is corrupt; `Unsupported` if a newer release wrote it; `UnknownCalendar` if
    /// `options` lacks a calendar that a job names.
    pub fn restore(text: &str, options: Options) -> Result<Self> {
        let jobs: BTreeMap<String, &RawValue> = serde_json::from_str(unseal(text)?.get()).map_err(corrupt)?;
        let mut engine = Self::new(options);
        for (id, pieces) in jobs {
            let mut job = engine.read_job(&id, serde_json::from_str(pieces.get()).map_err(corrupt)?)?;
            job.resave = true;
            job.listener.iter_mut().for_each(|listener| listener.mark_all_changed());
            let slot = engine.table.insert(job, true);
            engine.table.mark_dirty(slot);
        }
        Ok(engine)
    }

    fn read_job(&mut self, id: &str, pieces: Pieces) -> Result<Job> {
        self.reader
            .for_stored(|reader| Job::from_pieces(id, pieces, reader))
            .map_err(|error| error.under_key(id))
    }

    /// The records changed since the last call, each job and key once. Commit them together.
    ///
    /// # Errors
    /// `Invalid` if a job uses a code calendar that has no name.
    pub fn changes(&mut self) -> Result<Vec<Record>> {
        let slots = self.table.dirty_slots();
        let jobs = slots.iter().map(|&slot| self.table.job(slot));
        let written = jobs.map(|job| job.own_pieces(job.resave));
        let written = written.collect::<Result<Vec<_>>>()?;

        let mut records = Vec::with_capacity(slots.len());
        for (job, keys) in std::mem::take(&mut self.buried) {
            records.extend(keys.into_iter().map(|key| Record {
                job: job.to_string(),
                key,
                value: None,
                wake: None,
            }));
        }
        for (slot, written) in slots.into_iter().zip(written) {
            let job = &mut self.table.entry(slot).job;
            let mut changed: BTreeMap<_, _> =
                job.take_obsolete().into_iter().map(|key| (key, None)).collect();
            changed.extend(written.into_iter().map(|(key, value)| (key, Some(value))));
            for (key, stored) in job.listener.iter_mut().flat_map(|listener| listener.take_changes()) {
                changed.insert(key, stored.as_ref().map(piece).transpose()?);
            }
            job.mark_stored();
            let wake = job.wake(i64::MIN);
            for (key, value) in changed {
                let wake = earliest(wake.start, wake.alarm).filter(|_| key == MAIN_KEY);
                let value = value.as_deref().map(seal).transpose()?;
                records.push(Record { job: job.definition.id.to_string(), key, value, wake });
            }
        }
        self.table.mark_all_stored();
        Ok(records)
    }

    /// Replaces the state of the jobs that the records name. For each, give either all its records or the
    /// changes that follow what this engine holds; where a key is repeated, the last counts.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore), and `Invalid` if some of a job's records are missing.
    pub fn load(&mut self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        let mut given: BTreeMap<String, BTreeMap<String, Option<String>>> = BTreeMap::new();
        for record in records {
            given.entry(record.job).or_default().insert(record.key, record.value);
        }
        let mut jobs = Vec::with_capacity(given.len());
        for (id, values) in given {
            let pieces = self.gather(&id, &values).map_err(|error| error.under_key(&id))?;
            let job = (!pieces.is_empty()).then(|| self.read_job(&id, pieces)).transpose()?;
            jobs.push((id, job));
        }
        for (id, job) in jobs {
            self.forget(&id);
            if let Some(job) = job {
                self.table.insert(job, true);
            }
        }
        Ok(())
    }

    /// A job's records, with those that it already has here if the given ones are not all.
    fn gather(&self, id: &str, values: &BTreeMap<String, Option<String>>) -> Result<Pieces> {
        let mut pieces = Pieces::new();
        for (key, text) in values.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))) {
            pieces.insert(key.clone(), unseal(text)?.to_owned());
        }
        if !values.contains_key(MAIN_KEY) {
            return Err(corrupt(format!("the record {MAIN_KEY:?} is missing")));
        }
        if let Some((slot, main)) = self.table.find(id).zip(pieces.get(MAIN_KEY))
            && record_count(main)? > pieces.len()
        {
            let held = self.table.job(slot).to_pieces()?;
            pieces.extend(held.into_iter().filter(|(key, _)| !values.contains_key(key)));
        }
        Ok(pieces)
    }

    /// Forgets these jobs, or all, and their uncommitted changes. It leaves no record and no notice: the
    /// store keeps them as they were, for another worker or a later [`load`](Self::load).
    pub fn unload(&mut self, jobs: Option<&[String]>) {
        match jobs {
            Some(ids) => ids.iter().for_each(|id| self.forget(id)),
            None => (self.table, self.buried) = Default::default(),
        }
    }

    fn forget(&mut self, id: &str) {
        self.buried.remove(id);
        if let Some(slot) = self.table.find(id) {
            self.table.remove(slot);
        }
    }

    /// Deletes a job whose record has been kept long enough.
    pub(super) fn bury(&mut self, slot: Slot) {
        let mut entry = self.table.remove(slot);
        if entry.stored {
            let mut keys = entry.job.take_obsolete();
            keys.push(MAIN_KEY.to_owned());
            keys.sort_unstable();
            keys.dedup();
            self.buried.insert(entry.job.definition.id.clone(), keys);
        }
    }

    /// What a shared store indexes a job by. It also answers for a removed job whose record is kept.
    pub fn routing(&self, id: &str) -> Option<Routing> {
        self.table.find(id).map(|slot| Routing::of(self.table.job(slot)))
    }
}

impl Job {
    fn mark_stored(&mut self) {
        (self.saved_requests, self.resave) = (self.requested, false);
        if self.work.tasks.any_started() {
            self.work.tasks.mark_stored();
        }
    }

    fn take_obsolete(&mut self) -> Vec<String> {
        if self.work.obsolete.is_empty() {
            return Vec::new();
        }
        let keys = std::mem::take(&mut self.work.obsolete);
        self.work.free_if_empty();
        keys
    }
}
