//! Finds the jobs that an event might concern without visiting the others.

use std::collections::{BTreeMap, BTreeSet};

use super::digest::Digest;
use super::event::Event;
use super::filter::{Clue, Filter, value_at};
use super::json::scalar_text;
use super::trigger::Trigger;

/// The bytes of paths that a shape may have, so that any database can index it. Clues past that are left out.
const LONGEST_SHAPE: usize = 300;

/// The paths at which a filter wants fixed text, each with a length if that text is only a prefix.
type Shape = Vec<(Vec<String>, Option<usize>)>;

/// Filters are grouped by shape, of which there are few, and then by the digest of the text they want.
/// So a million jobs that differ only in `subject` cost an event one lookup.
#[derive(Clone, Debug)]
pub(crate) struct Index<K> {
    shapes: BTreeMap<Shape, BTreeMap<Digest, BTreeSet<K>>>,
}

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self { shapes: BTreeMap::new() }
    }
}

impl<K: Ord + Clone> Index<K> {
    pub fn insert(&mut self, key: K, trigger: &Trigger) {
        for (shape, digest) in trigger.filters.iter().map(address) {
            self.shapes.entry(shape).or_default().entry(digest).or_default().insert(key.clone());
        }
    }

    /// Undoes `insert` with the same trigger.
    pub fn remove(&mut self, key: &K, trigger: &Trigger) {
        for (shape, digest) in trigger.filters.iter().map(address) {
            let Some(digests) = self.shapes.get_mut(&shape) else { continue };
            if digests.get_mut(&digest).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
                digests.remove(&digest);
            }
            if digests.is_empty() {
                self.shapes.remove(&shape);
            }
        }
    }

    /// Every job with a filter that matches, and perhaps others; sorted and without repeats.
    pub fn candidates(&self, event: &Event) -> Vec<K> {
        let groups = self.shapes.iter().filter_map(|(shape, digests)| digests.get(&digest_at(event, shape)?));
        let mut keys: Vec<K> = groups.flatten().cloned().collect();
        keys.sort();
        keys.dedup();
        keys
    }
}

fn address(filter: &Filter) -> (Shape, Digest) {
    let mut room = LONGEST_SHAPE;
    let fits = |clue: &Clue| {
        let left = room.checked_sub(clue.path.iter().map(|key| key.len() + 8).sum());
        left.inspect(|&left| room = left).is_some()
    };
    let clues: Vec<_> = filter.clues().filter(fits).collect();
    let shape = clues.iter().map(|clue| (clue.path.to_vec(), clue.partial.then_some(clue.text.len())));
    (shape.collect(), Digest::of_texts(clues.iter().map(|clue| &clue.text)))
}

impl Trigger {
    /// What a store indexes it by: each filter's shape, as JSON, and the address of the events that it wants.
    pub fn addresses(&self) -> BTreeSet<(String, String)> {
        let written = |(shape, digest): (Shape, Digest)| {
            let shape = serde_json::to_string(&shape).unwrap_or_default();
            let address = stored_address(&shape, digest);
            (shape, address)
        };
        self.filters.iter().map(address).map(written).collect()
    }
}

/// The address under which a store has the triggers of this shape that the event might match.
pub(crate) fn address_of(event: &Event, shape: &str) -> Option<String> {
    Some(stored_address(shape, digest_at(event, &serde_json::from_str(shape).ok()?)?))
}

/// The shape that asks nothing has the empty address, so that a migration can write it.
fn stored_address(shape: &str, digest: Digest) -> String {
    if shape == "[]" { String::new() } else { Digest::of_texts([shape, &digest.to_string()]).to_string() }
}

fn digest_at(event: &Event, shape: &Shape) -> Option<Digest> {
    let texts = shape.iter().map(|(path, prefix)| {
        let text = scalar_text(value_at(event, path)?)?;
        Some(text.as_bytes().get(..prefix.unwrap_or(text.len()))?.to_vec())
    });
    texts.collect::<Option<Vec<_>>>().map(Digest::of_texts)
}
