//! The identities of a job's latest matching events, by which repeats are known.

use std::collections::BTreeMap;

use super::digest::Digest;
use super::stored::{Changes, Key, corrupt};
use crate::Result;

const WINDOW: usize = 1000;
/// Identities to a record: an event rewrites one short page, and loading a job reads few records.
const PAGE: usize = 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Recent {
    pub pages: BTreeMap<u64, Vec<Digest>>,
}

impl Recent {
    pub fn contains(&self, identity: Digest) -> bool {
        let newest_first = self.pages.values().rev().flat_map(|page| page.iter().rev());
        newest_first.take(WINDOW).any(|seen| *seen == identity)
    }

    pub fn push(&mut self, identity: Digest, changes: &mut Changes) {
        if let Some((&number, page)) = self.pages.iter_mut().next_back().filter(|(_, page)| page.len() < PAGE)
        {
            page.push(identity);
            return changes.updated(Key::Seen(number));
        }
        let number = self.pages.last_key_value().map_or(0, |(last, _)| last + 1);
        self.pages.insert(number, vec![identity]);
        changes.created(Key::Seen(number));
        if self.pages.len() > WINDOW / PAGE + 1
            && let Some((oldest, _)) = self.pages.pop_first()
        {
            changes.deleted(Key::Seen(oldest));
        }
    }

    pub fn restore(&mut self, number: u64, page: Vec<Digest>) -> Result<()> {
        if page.is_empty() || self.pages.insert(number, page).is_some() {
            return Err(corrupt(Key::Seen(number)));
        }
        Ok(())
    }
}
