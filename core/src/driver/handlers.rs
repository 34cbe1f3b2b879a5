//! Which handlers the host has, and which of them go with their jobs.

use std::collections::{BTreeSet, HashSet};

use smol_str::SmolStr;

use crate::engine::Engine;

#[derive(Default)]
pub(super) struct Handlers {
    /// Those that came with a job and have its id as their name.
    own: HashSet<SmolStr>,
    /// The names that jobs are known to use other than as their own.
    shared: HashSet<SmolStr>,
    /// The names gained or lost since the store was last told.
    pub changed: BTreeSet<SmolStr>,
}

impl Handlers {
    /// Whether it is new.
    pub fn gain(&mut self, name: &str, is_own: bool, engine: &mut Engine) -> bool {
        let is_new = !engine.has_handler(name);
        if !is_own {
            self.own.remove(name);
        } else if is_new {
            self.own.insert(name.into());
        }
        if is_new {
            engine.add_handler(name);
        }
        is_new
    }

    pub fn share<'a>(&mut self, names: impl IntoIterator<Item = &'a SmolStr>) {
        self.shared.extend(names.into_iter().cloned());
    }

    /// Notes the names that the engine's jobs share with a job's own handler.
    pub fn share_loaded(&mut self, engine: &Engine) {
        let own = &self.own;
        self.shared.extend(engine.shared_handlers().filter(|name| own.contains(*name)).cloned());
    }

    /// The job has gone. Whether its handler has gone with it.
    pub fn release(&mut self, job: &str, engine: &mut Engine) -> bool {
        let goes = self.own.remove(job) && !self.shared.contains(job);
        if goes {
            engine.remove_handler(job);
        }
        goes
    }
}
