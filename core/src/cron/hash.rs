//! `H`, `H(0-29)` and either with a step: values spread by a hash of the seed.
//!
//! Stored schedules depend on these values, so no formula here may ever change.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::dialect::{Dialect, Feature};
use super::field::{Field, Term, Unit};
use crate::error::{Result, error};
use crate::language::{key, mean};
use crate::text::{digits, split_once};

impl Field<'_> {
    /// `bounds` is what stands between the `H` and any step.
    pub(super) fn hashed(&self, item: &str, bounds: &str, step: Option<u32>) -> Result<Term> {
        let (croniter, cron_parser) =
            (self.dialect == Dialect::Croniter, self.dialect == Dialect::CronParser);
        let (from, to) = self.hash_range(item, bounds, step.is_some())?;
        self.dialect.require(Feature::Hash, "H")?;
        if from > to || (croniter && from == to) {
            return Err(error!(Invalid, key::HASH_BACKWARDS));
        }
        if croniter && item.len() < self.text.len() {
            return Err(self.dialect.refuses(mean!(key::IN_A_LIST, "H")));
        }
        if cron_parser && item.starts_with('h') {
            return Err(self.dialect.refuses(mean!(key::SMALL_LETTER, "h")).hinting(mean!(key::WRITE, "H")));
        }
        // To cron-parser an empty seed is none, and it then draws at random.
        let seed = self
            .seed
            .filter(|seed| !(cron_parser && seed.is_empty()))
            .ok_or_else(|| error!(Invalid, key::HASH_SEED).hinting(key::HASH_SEED_HINT))?;
        let hash = self.hash(seed);
        let size = to - from + 1;
        let first = if cron_parser {
            // Its steps count from 0, wherever the range starts.
            let scaled = |size: u32| ((u64::from(hash) * u64::from(size)) >> 32) as u32;
            let stepped = step.map(|step| from + (scaled(step) + step - from % step) % step);
            match stepped.filter(|first| *first <= to) {
                Some(first) => first,
                None => return Ok(Term::single(from + scaled(size))),
            }
        } else {
            from + hash % step.unwrap_or(size).min(size)
        };
        Ok(step.map_or(Term::single(first), |step| Term::Range { from: first, to, step }))
    }

    fn hash_range(&self, item: &str, bounds: &str, has_step: bool) -> Result<(u32, u32)> {
        let (least, most) = self.dialect.wildcard(self.unit);
        if bounds.is_empty() {
            return Ok(match self.dialect {
                _ if self.unit != Unit::Day || has_step => (least, most),
                Dialect::Croniter => (least, most),
                Dialect::CronParser => (1, if self.longest_month == 29 { 28 } else { self.longest_month }),
                // Every month has the days up to 28.
                _ => (1, 28),
            });
        }
        let inside = bounds.strip_prefix('(').and_then(|bounds| split_once(bounds.strip_suffix(')')?, b'-'));
        let (from, to) = inside.ok_or_else(|| self.malformed(item))?;
        // cron-parser cuts a range down to the field.
        let overshoots = |text, is_beyond: &dyn Fn(i64) -> bool| {
            self.dialect == Dialect::CronParser && digits(text).is_some_and(is_beyond)
        };
        Ok((
            if overshoots(from, &|from| from < least.into()) { least } else { self.value(item, from)? },
            if overshoots(to, &|to| to > most.into()) { most } else { self.value(item, to)? },
        ))
    }

    fn hash(&self, seed: &str) -> u32 {
        const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        let (checksum, unit) = (CRC.checksum(seed.as_bytes()), self.unit as u32);
        match self.dialect {
            Dialect::Croniter => checksum >> unit,
            // One draw for each field: second, minute, hour, month, day of month, day of week.
            Dialect::CronParser => mulberry32(fnv1a(seed), [2, 3, 5, 4, 6, 1, 0][unit as usize]),
            _ => {
                let salted = checksum ^ 0x5bd1_e995u32.wrapping_mul(unit);
                (u64::from(salted).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
            }
        }
    }
}

/// FNV-1a over the units of a JavaScript string.
fn fnv1a(text: &str) -> u32 {
    text.encode_utf16().fold(0x811c_9dc5, |hash, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193))
}

/// The `nth` output, from 1, of the Mulberry32 generator.
fn mulberry32(seed: u32, nth: u32) -> u32 {
    let state = seed.wrapping_add(nth.wrapping_mul(0x6d2b_79f5));
    let once = (state ^ state >> 15).wrapping_mul(state | 1);
    let twice = once ^ once.wrapping_add((once ^ once >> 7).wrapping_mul(once | 61));
    twice ^ twice >> 14
}
