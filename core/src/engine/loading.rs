//! State coming back from a store: whole, as a snapshot, or job by job, as records.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::saving::{Texts, pieces};
use super::stored::{
    Floor, HIGHEST_NUMBER, MAIN_KEY, Pieces, Record, STORE_RECORD, corrupt, record_count, take, unseal,
};
use super::table::{Saved, Standing, Table};
use super::{Engine, Job, Notice, NoticeKind, Options};
use crate::{Error, ErrorCode, Result};

/// A stored job that this engine cannot read at all.
pub(super) struct Unreadable {
    pub error: Error,
    pub records: BTreeMap<String, String>,
}

impl Unreadable {
    /// Whether a newer release wrote it, so that it may be sound.
    pub fn is_newer(&self) -> bool {
        self.error.code() == ErrorCode::Unsupported
    }
}

enum Loaded {
    Job(Box<Job>, Standing),
    Floor(u64),
    Nothing,
}

fn by_job(records: impl IntoIterator<Item = Record>) -> BTreeMap<String, Texts> {
    let mut jobs: BTreeMap<String, Texts> = BTreeMap::new();
    for record in records {
        jobs.entry(record.job).or_default().insert(record.key, record.value);
    }
    jobs
}

/// The version and data of the records that are not deletions. `None` if there are none.
fn unseal_all(texts: &Texts) -> Result<Option<(u64, Pieces)>> {
    let (mut versions, mut pieces) = (Vec::new(), Pieces::new());
    for (key, text) in texts.iter().filter_map(|(key, text)| Some((key, text.as_ref()?))) {
        let (version, data) = unseal(text)?;
        versions.push(version);
        pieces.insert(key.clone(), data.to_owned());
    }
    versions.dedup();
    match versions[..] {
        [] => Ok(None),
        [version] => Ok(Some((version, pieces))),
        _ => Err(corrupt("the job's records differ in version")),
    }
}

impl Engine {
    /// The inverse of [`snapshot`](Self::snapshot). Its first [`changes`](Self::changes) are every record.
    /// Call [`recover`](Self::recover) next if the process that took the snapshot is gone.
    ///
    /// # Errors
    /// `Invalid` if the text is corrupt; `Unsupported` if a newer release wrote it; `UnknownCalendar` if
    /// `options` lacks a calendar that a job names.
    pub fn restore(text: &str, options: Options) -> Result<Self> {
        let (version, data) = unseal(text)?;
        let jobs: BTreeMap<String, &RawValue> = serde_json::from_str(data.get()).map_err(corrupt)?;
        let mut engine = Self::new(options);
        for (id, pieces) in jobs {
            let pieces = serde_json::from_str(pieces.get()).map_err(corrupt)?;
            let loaded = engine.read_strictly(&id, Some((version, pieces)))?;
            engine.install(&id, loaded, i64::MIN);
            if let Some(slot) = engine.table.find(&id) {
                engine.table.touch(slot);
                engine.table.entry_mut(slot).standing.rewrite = true;
            }
        }
        engine.floor.1 = 0;
        Ok(engine)
    }

    /// Replaces the state of the jobs that the records name. For each, give either all its records or the
    /// changes that follow what this engine holds; where a key is repeated, the last counts.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore), and `Invalid` if some of a job's records are missing.
    pub fn load(&mut self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        let mut jobs = Vec::new();
        for (id, texts) in by_job(records) {
            let pieces = self.gather(&id, &texts).map_err(|error| error.under_key(&id))?;
            jobs.push((self.read_strictly(&id, pieces)?, id));
        }
        jobs.into_iter().for_each(|(loaded, id)| self.install(&id, loaded, i64::MIN));
        Ok(())
    }

    /// A job's records, with those that it already has here if the given ones are not all.
    fn gather(&self, id: &str, texts: &Texts) -> Result<Option<(u64, Pieces)>> {
        if id != STORE_RECORD.0 && !texts.contains_key(MAIN_KEY) {
            return Err(corrupt(format!("the record {MAIN_KEY:?} is missing")));
        }
        let Some((version, mut given)) = unseal_all(texts)? else { return Ok(None) };
        if let Some((slot, main)) = self.table.find(id).zip(given.get(MAIN_KEY))
            && record_count(main)? > given.len()
        {
            let entry = self.table.entry(slot);
            let legacy = entry.standing.legacy.as_deref().filter(|_| version == 1).cloned();
            let held = legacy.map_or_else(|| pieces(&entry.job), Ok)?;
            given.extend(held.into_iter().filter(|(key, _)| !texts.contains_key(key)));
        }
        Ok(Some((version, given)))
    }

    fn read(&mut self, id: &str, pieces: Option<(u64, Pieces)>) -> Result<Loaded> {
        let Some((version, mut pieces)) = pieces else { return Ok(Loaded::Nothing) };
        if id == STORE_RECORD.0 {
            let Floor { requested } = take(&mut pieces, STORE_RECORD.1)?;
            return if requested < HIGHEST_NUMBER {
                Ok(Loaded::Floor(requested))
            } else {
                Err(corrupt("a count is out of range"))
            };
        }
        let legacy = (version == 1).then(|| Box::new(pieces.clone()));
        let (job, has_moved) = Job::from_pieces(id, version, pieces, &mut self.reader)?;
        let rewrite = legacy.is_some();
        Ok(Loaded::Job(
            Box::new(job),
            Standing { saved: Saved::Same, rewrite, legacy, has_moved: has_moved || rewrite },
        ))
    }

    fn read_strictly(&mut self, id: &str, pieces: Option<(u64, Pieces)>) -> Result<Loaded> {
        let loaded = self.read(id, pieces).and_then(|loaded| match &loaded {
            Loaded::Job(job, _) => job.lack().cloned().map_or(Ok(loaded), Err),
            _ => Ok(loaded),
        });
        loaded.map_err(|error| error.under_key(id))
    }

    fn install(&mut self, id: &str, loaded: Loaded, now: i64) {
        self.forget(id);
        match loaded {
            Loaded::Job(job, standing) => _ = self.table.insert(*job, standing, now),
            Loaded::Floor(floor) => self.set_floor(floor),
            Loaded::Nothing => {}
        }
    }

    /// Takes the store's floor for request numbers.
    pub(crate) fn set_floor(&mut self, floor: u64) {
        self.floor = (self.floor.0.max(floor), self.floor.1.max(floor));
    }

    /// Takes all of each job's records, and sets aside the jobs that it cannot read.
    pub(crate) fn load_each(&mut self, records: impl IntoIterator<Item = Record>, now: i64) {
        for (id, texts) in by_job(records) {
            match unseal_all(&texts).and_then(|pieces| self.read(&id, pieces)) {
                Ok(loaded) => self.install(&id, loaded, now),
                Err(_) if id == STORE_RECORD.0 => {}
                Err(error) => self.set_aside(&id, error, texts),
            }
        }
    }

    pub(super) fn set_aside(&mut self, id: &str, error: Error, texts: Texts) {
        self.forget(id);
        let records = texts.into_iter().filter_map(|(key, text)| Some((key, text?))).collect();
        self.unreadable.insert(id.into(), Unreadable { error, records });
    }

    /// A notice for each job that it holds and cannot run.
    pub(crate) fn unreadable_jobs(&self, now: i64) -> Vec<Notice> {
        let lacking = self
            .table
            .entries()
            .filter_map(|(_, entry)| Some((&entry.job.definition().id, entry.job.lack()?)));
        let notice = |(id, error): (&smol_str::SmolStr, &Error)| {
            let mut notice = Notice::new(NoticeKind::Error, Some(id), now);
            notice.because(format!("it is set aside, as it cannot be read: {error}"));
            notice
        };
        self.unreadable.iter().map(|(id, job)| (id, &job.error)).chain(lacking).map(notice).collect()
    }

    /// Forgets these jobs, or all, and their uncommitted changes. It leaves no record and no notice: the
    /// store keeps them as they were, for another worker or a later [`load`](Self::load).
    pub fn unload(&mut self, jobs: Option<&[String]>) {
        match jobs {
            Some(ids) => ids.iter().for_each(|id| self.forget(id)),
            None => {
                self.table = Table::new(self.presence.is_some());
                (self.unreadable, self.gone) = Default::default();
                self.floor.0 = self.floor.1;
            }
        }
    }

    fn forget(&mut self, id: &str) {
        self.gone.remove(id);
        self.unreadable.remove(id);
        if let Some(slot) = self.table.find(id) {
            self.table.remove(slot);
        }
    }
}
