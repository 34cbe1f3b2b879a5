//! Reading a pass's jobs from a store: their main records first, and then only what turns out to be needed.

use std::collections::{BTreeMap, BTreeSet};

use super::protocol::KeyRange;
use crate::engine::{Engine, Gap, Record};

/// A job with no more than this many other records is read whole for its status, so that damage shows at once.
const SMALL_JOB: usize = 16;
const AFTER_EVERY_KEY: &str = "~";

/// What has been asked of the store in one transaction.
#[derive(Default)]
pub(super) struct Pages {
    /// `None` asks for all of a job's records.
    wanted: BTreeSet<(String, Option<Gap>)>,
    /// The jobs that have been read whole.
    whole: BTreeSet<String>,
    /// How many records of a gap to read. It grows with each round, so that there are few.
    window: usize,
}

impl Pages {
    pub fn new(slots: usize) -> Self {
        Self { window: slots.saturating_add(1).clamp(4, 1000), ..Self::default() }
    }

    /// Loads a job from its main record. `thorough` says of a job whether to check its others too, and whether
    /// however many they are.
    pub fn admit(&mut self, engine: &mut Engine, id: &str, main: &str, thorough: (bool, bool), now: i64) {
        let (if_small, always) = thorough;
        let wants_all = |others: usize| others > 0 && (always || if_small && others <= SMALL_JOB);
        if engine.load_main(id, main, now).is_none_or(wants_all) {
            self.wanted.insert((id.to_owned(), None));
        }
    }

    /// Notes what the engine could not say. Returns false if there was nothing, so that its decision stands.
    pub fn heed_doubts(&mut self, engine: &mut Engine, now: i64) -> bool {
        let doubts = engine.take_doubts();
        if !doubts.is_empty() {
            engine.rollback(now);
        }
        for (id, doubts) in &doubts {
            if self.whole.contains(id.as_str()) {
                engine.condemn(id);
            } else if doubts.is_damaged {
                self.wanted.insert((id.to_string(), None));
            } else {
                self.wanted.extend(doubts.gaps.iter().map(|gap| (id.to_string(), Some(*gap))));
            }
        }
        !doubts.is_empty()
    }

    fn limit(&self, gap: Option<Gap>) -> usize {
        if gap.is_none_or(|gap| gap.whole) { usize::MAX } else { self.window }
    }

    /// What to fetch next.
    pub fn ranges(&self) -> Vec<KeyRange> {
        let range = |(job, gap): &(String, Option<Gap>)| {
            let (from, to) = gap.map_or((String::new(), AFTER_EVERY_KEY.into()), |gap| {
                (gap.from.to_string(), gap.to.to_string())
            });
            KeyRange { job: job.clone(), from, to, limit: self.limit(*gap) }
        };
        self.wanted.iter().map(range).collect()
    }

    /// Takes the records of those ranges.
    pub fn take(&mut self, engine: &mut Engine, fetched: Vec<Vec<(String, String)>>, now: i64) {
        let mut whole = BTreeMap::new();
        for ((id, gap), records) in std::mem::take(&mut self.wanted).into_iter().zip(fetched) {
            match gap {
                None => _ = whole.insert(id, records),
                Some(gap)
                    if engine.fill(&id, gap, &records, records.len() < self.limit(Some(gap))).is_err() =>
                {
                    self.wanted.insert((id, None));
                }
                Some(_) => {}
            }
        }
        self.whole.extend(whole.keys().cloned());
        let records = whole.into_iter().flat_map(|(job, records)| {
            records.into_iter().map(move |(key, value)| Record {
                job: job.clone(),
                key,
                value: Some(value),
                wake: None,
            })
        });
        engine.load_each(records, now);
        self.window = self.window.saturating_mul(4);
        engine.take_doubts();
        engine.refile(now);
    }
}
