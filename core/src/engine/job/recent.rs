//! The identities of a job's latest matching events, by which repeats are known.

use super::shelf::Shelf;
use crate::engine::events::{Digest, Event};
use crate::engine::stored::{Item, Kind};

const WINDOW: usize = 1000;
/// Identities to a record: an event rewrites one short page, and reads few.
const PAGE: usize = 20;

fn pages(shelf: &Shelf) -> impl DoubleEndedIterator<Item = (u64, &Vec<Digest>)> {
    let pages = shelf.all(Kind::Seen.range());
    pages.filter_map(|(key, item)| if let Item::Seen(page) = item { Some((key.major, page)) } else { None })
}

pub(super) fn has_seen(shelf: &Shelf, event: &Event) -> bool {
    let newest_first = pages(shelf).rev().flat_map(|(_, page)| page.iter().rev());
    newest_first.take(WINDOW).any(|seen| *seen == event.identity())
}

pub(super) fn remember(shelf: &mut Shelf, event: &Event) {
    let (number, mut page) = match pages(shelf).next_back() {
        Some((number, page)) if page.len() < PAGE => (number, page.clone()),
        last => (last.map_or(0, |(number, _)| number + 1), Vec::new()),
    };
    page.push(event.identity());
    shelf.put(Kind::Seen.key(number, 0), Item::Seen(page));
    let oldest = pages(shelf).next().map(|(number, _)| number);
    if let Some(oldest) = oldest.filter(|_| shelf.count(Kind::Seen) > WINDOW / PAGE + 1) {
        shelf.discard(Kind::Seen.key(oldest, 0));
    }
}
