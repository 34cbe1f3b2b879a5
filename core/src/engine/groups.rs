//! Groups of jobs, which a deployment replaces as a whole.

use std::collections::HashSet;

use smol_str::SmolStr;

use super::definition::read_name;
use super::table::Saved;
use super::{Engine, Prepared};
use crate::error::error;
use crate::{Result, Time};

/// What a group is to hold.
#[derive(Clone, Debug)]
pub struct Group {
    pub(crate) name: SmolStr,
    pub(crate) jobs: Vec<Prepared>,
}

/// What a `sync` did, as ids in order.
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Synced {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl Group {
    pub(crate) fn new(name: &str, jobs: Vec<Prepared>) -> Result<Self> {
        let name = read_name(&name.into()).map_err(|error| error.under_key("group"))?;
        let mut ids = HashSet::with_capacity(jobs.len());
        if let Some(index) = jobs.iter().position(|job| !ids.insert(job.id())) {
            let error = error!(Invalid, "two jobs have the id {:?}", jobs[index].id());
            return Err(error.under_key("id").under_index(index));
        }
        Ok(Self { name, jobs })
    }
}

impl Engine {
    /// `stored` are the members as a store lists them, which is all that is known of one that cannot be read.
    pub(crate) fn sync(&mut self, group: &Group, stored: &[String], now: i64) -> Result<Synced> {
        group.jobs.iter().try_for_each(|job| self.check_replaceable(job.id()))?;
        let wanted: HashSet<_> = group.jobs.iter().map(|job| job.id().as_str()).collect();
        let members = self.table.select(|job| job.group() == Some(&group.name));
        let members = members.into_iter().map(|slot| self.table.job(slot).definition().id.as_str());
        let unreadable = stored.iter().map(String::as_str).filter(|id| self.unreadable.contains_key(*id));
        let removed =
            members.chain(unreadable).filter(|id| !wanted.contains(id)).map(str::to_owned).collect();

        let mut synced = Synced { removed, ..Synced::default() };
        for id in &synced.removed {
            self.remove(id, Time::from_epoch_millis(now))?;
        }
        for job in &group.jobs {
            let existed = self.unreadable.contains_key(job.id())
                || self.table.find(job.id()).is_some_and(|slot| !self.table.job(slot).is_removed());
            let (slot, has_changed) = self.define(job, now);
            if self.table.job(slot).group() != Some(&group.name) {
                self.table.update(slot, now, |job| job.join(group.name.clone()));
            }
            if has_changed {
                if existed { &mut synced.changed } else { &mut synced.added }.push(job.id().to_string());
            }
        }
        for ids in [&mut synced.added, &mut synced.changed, &mut synced.removed] {
            ids.sort_unstable();
        }
        Ok(synced)
    }

    /// The group of a changed job, if that may differ from the store's.
    pub(crate) fn new_group(&self, id: &str) -> Option<Option<&SmolStr>> {
        let entry = self.table.entry(self.table.find(id)?);
        let stored = if let Saved::Before(before) = &entry.standing.saved { before.group() } else { None };
        (stored != entry.job.group() || self.gone.contains_key(id)).then(|| entry.job.group())
    }
}
