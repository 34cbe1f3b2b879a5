//! Reads the rows that the statements give.

use std::str::FromStr;

use super::VERSION;
use crate::Result;
use crate::driver::{Found, Reason, Surveyed, Written};
use crate::engine::instants::{LATEST, earliest};
use crate::error::error;

/// What it is, and two values.
pub type Row = (String, String, String);

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| error!(StoreFailed, "the store's tables are damaged: {text:?} is not a whole number"))
}

/// The version of the tables, which this release must know. 0 if the rows do not say.
pub(super) fn version(rows: &[Row]) -> Result<usize> {
    let version = rows.iter().find(|row| row.0 == "version").map_or(Ok(0), |row| number(&row.1))?;
    if version > VERSION {
        let error = error!(
            StoreVersion,
            "the store's tables have version {version}, and this release reads up to {VERSION}"
        );
        return Err(error.with_hint("upgrade Kalends to open it"));
    }
    Ok(version)
}

/// `holder` is the worker that should hold the store, if it is one that has only one.
pub(super) fn found(rows: Vec<Row>, holder: Option<&str>) -> Result<Found> {
    let mut found = Found::default();
    for (kind, first, second) in rows {
        let reason = match kind.as_str() {
            "asked" => Reason::Asked,
            "page" => Reason::Page,
            "start" => Reason::Start,
            "backfill" => Reason::Backfill,
            "due" => Reason::Due,
            "orphan" => Reason::Orphan,
            fact => {
                match fact {
                    "store" => (found.floor, found.basis) = (number(&first)?, second),
                    "worker" => found.is_evicted = holder.is_some_and(|holder| holder != first),
                    "evicted" => found.is_evicted = true,
                    "alive" => found.alive.push(first),
                    _ => {}
                }
                continue;
            }
        };
        found.jobs.push((reason, first, second));
    }
    Ok(found)
}

pub(super) fn fetched(rows: Vec<Row>, count: usize) -> Vec<Vec<(String, String)>> {
    let mut ranges = vec![Vec::new(); count];
    for (range, key, value) in rows {
        if let Some(records) = range.parse().ok().and_then(|index: usize| ranges.get_mut(index)) {
            records.push((key, value));
        }
    }
    ranges.iter_mut().for_each(|records| records.sort_unstable());
    ranges
}

pub(super) fn surveyed(rows: Vec<Row>) -> Result<Surveyed> {
    let total: u64 = rows.iter().find(|row| row.0 == "total").map_or(Ok(0), |row| number(&row.1))?;
    let mut names: Vec<_> = rows.into_iter().filter(|row| row.0 == "name").map(|row| row.1).collect();
    names.sort_unstable();
    Ok(Surveyed { others: total.saturating_sub(names.len() as u64), names })
}

/// These rows are a number, a time and a value.
pub(super) fn recalled(rows: Vec<Row>) -> Result<Vec<(u64, i64, String)>> {
    rows.into_iter().map(|(first, time, value)| Ok((number(&first)?, number(&time)?, value))).collect()
}

pub(super) fn written(rows: Vec<Row>) -> Result<Written> {
    let mut written = Written::default();
    for (kind, first, second) in rows {
        let outlook = &mut written.outlook;
        match kind.as_str() {
            "next start" => outlook.start = Some((number(&first)?, second)),
            "next alarm" => {
                outlook.alarm = earliest(outlook.alarm, Some(number(&first)?).filter(|&time| time <= LATEST))
            }
            "next backfill" => outlook.backfill = true,
            "next alone" => outlook.alone = true,
            "next held" => outlook.held = true,
            "number" => _ = written.numbers.insert(second, number(&first)?),
            "untrimmed" => written.untrimmed.push(first),
            "oldest" => written.oldest = Some(number(&first)?),
            _ => {}
        }
    }
    Ok(written)
}
