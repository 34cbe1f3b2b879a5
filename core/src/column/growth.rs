//! The table that answers most rows, and how it grows to hold the years that a column is about.
//!
//! A table is only ever a short cut. A row that it misses gets the scalar search, with that search's errors.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Batch, NULL};
use crate::calendar::Dates;
use crate::error::Result;
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, new_year};

/// What a table gives for a row that it cannot answer. No answer is this number.
pub(super) const MISS: i64 = i64::MAX;
/// A table reaches at most this far to either side of most rows, so that one such as 9999-12-31 costs no memory.
const RADIUS: i64 = 200 * 366;

/// How many days of table this many rows are worth building: a day costs far less than a search.
pub(super) fn credit(rows: usize) -> i64 {
    (rows as i64).saturating_mul(64)
}

/// A table, and the half-open span of days that it holds.
#[derive(Default)]
struct Held<T> {
    table: T,
    days: (Day, Day),
}

/// Keeps a table from call to call, since a database or a data frame asks in many small pieces.
#[derive(Default)]
pub(crate) struct Shelf<T>(Mutex<Option<Arc<Held<T>>>>);

/// What a table is made from.
pub(super) trait Tabled {
    type Table: Default;

    fn shelf(&self) -> &Shelf<Self::Table>;

    /// The days that no table can hold.
    fn unknown(&self) -> Option<Dates>;

    fn table(&self, from: Day, to: Day) -> Result<Self::Table>;
}

/// How one method answers the rows of a batch.
pub(super) struct Method<'a, T> {
    /// Writes each row's answer, or [`MISS`]. It may miss a row that has a null.
    pub quick: &'a dyn Fn(&T, &mut [i64]),
    /// The answer for a row that has no null.
    pub search: &'a dyn Fn(usize) -> Result<i64>,
    /// Lists the days that a row is about, given its answer if that is known.
    pub days: &'a DayLister<'a>,
}

type DayLister<'a> = dyn Fn(usize, Option<i64>, &mut Vec<i64>) + 'a;

impl Batch<'_, '_> {
    pub(super) fn by_table<S: Tabled>(
        &self,
        source: &S,
        method: Method<S::Table>,
        out: &mut [i64],
    ) -> Result<()> {
        let lock = || source.shelf().0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut held = lock().get_or_insert_default().clone();
        let mut days = Vec::new();
        let mut missed = self.misses(&held.table, &method, out);
        let grow = |days: Vec<i64>, held: &mut Arc<Held<S::Table>>, missed: usize| {
            let grown =
                grown(source, held.days, days, 2 * missed > self.inputs[0].values.len(), self.credit)?;
            *held = Arc::new(grown);
            *lock() = Some(held.clone());
            Some(())
        };
        missed.iter().for_each(|index| (method.days)(*index, None, &mut days));
        if grow(std::mem::take(&mut days), &mut held, missed.len()).is_some() {
            missed = self.misses(&held.table, &method, out);
        }
        for index in &missed {
            out[*index] = (method.search)(*index)?;
            (method.days)(*index, Some(out[*index]).filter(|answer| *answer != NULL), &mut days);
        }
        grow(days, &mut held, missed.len());
        Ok(())
    }

    /// Answers what the table can, and the rows with nulls. Returns the others.
    fn misses<T>(&self, table: &T, method: &Method<T>, out: &mut [i64]) -> Vec<usize> {
        (method.quick)(table, out);
        let mut missed = Vec::new();
        if out.contains(&MISS) {
            for (index, answer) in out.iter_mut().enumerate().filter(|(_, answer)| **answer == MISS) {
                *answer = NULL;
                missed.extend((!self.has_null(index)).then_some(index));
            }
        }
        missed
    }
}

/// A table that also holds the whole years of most of `days`, if that is a gain and `credit` pays for it. Where
/// `most_missed`, the days that are `held` may be given up.
fn grown<S: Tabled>(
    source: &S,
    held: (Day, Day),
    mut days: Vec<i64>,
    most_missed: bool,
    credit: &Cell<i64>,
) -> Option<Held<S::Table>> {
    days.retain(|day| (FIRST_DAY.into()..END_DAY.into()).contains(day));
    // The median of a few of them is near enough.
    let mut sample: Vec<i64> = days.iter().copied().step_by(days.len() / 15 + 1).collect();
    sample.sort_unstable();
    let median = *sample.get(sample.len() / 2)?;
    let is_empty = held.0 == held.1;
    let centre = if most_missed || is_empty { median } else { i64::from(held.0 + held.1) / 2 };
    days.extend([held.0, held.1 - 1].map(i64::from).iter().filter(|_| !is_empty));
    days.retain(|day| (day - centre).abs() <= RADIUS);
    let year = |day: &i64| Month::of(*day as Day).year;
    let (mut from, mut to) = (new_year(year(days.iter().min()?)), new_year(year(days.iter().max()?) + 1));
    if let Some(unknown) = source.unknown() {
        let (centre, budget) = (centre as Day, &mut Budget::new(u64::MAX));
        from = unknown.last(from, centre, budget).ok()?.map_or(from, |day| day + 1);
        to = unknown.first(centre, to, budget).ok()?.unwrap_or(to);
    }
    let cost = i64::from(to - from);
    if (held.0 <= from && to <= held.1) || !(1..=credit.get()).contains(&cost) {
        return None;
    }
    // What fails may be a year that no row needs. It is not tried again for this column.
    let table = source.table(from, to).inspect_err(|_| credit.set(0)).ok()?;
    credit.set(credit.get() - cost);
    Some(Held { table, days: (from, to) })
}
