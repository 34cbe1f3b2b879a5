//! A calendar's answers for a batch of rows.

use chrono::NaiveDate;

use super::growth::{MISS, Method, Shelf, Tabled};
use super::{Batch, CalendarMethod, Convention, Kind, NULL, Unit};
use crate::Calendar;
use crate::calendar::{Dates, Ranks};
use crate::error::Result;
use crate::time::civil::Day;

impl Tabled for Calendar {
    type Table = Ranks;

    fn shelf(&self) -> &Shelf<Ranks> {
        self.ranks()
    }

    fn unknown(&self) -> Option<Dates> {
        self.dates().is_partial().then(|| self.dates().unknown())
    }

    fn table(&self, from: Day, to: Day) -> Result<Ranks> {
        Ranks::new(self.dates(), from, to, &mut self.budget())
    }
}

impl Batch<'_, '_> {
    pub(super) fn calendar(
        &self,
        calendar: &Calendar,
        method: CalendarMethod,
        out: &mut [i64],
    ) -> Result<()> {
        use CalendarMethod::{Add, Contains, Count, Distance, Next, Prev, Roll};
        let (first, second) = (&self.inputs[0], &self.inputs[self.inputs.len() - 1]);
        let rows = (&first.values[..], &second.values[..]);
        let quick = |ranks: &Ranks, out: &mut [i64]| match method {
            Contains => each(rows, out, |day, _| ranks.contains(day).map(i64::from)),
            Count => each(rows, out, |start, end| Some(ranks.distance(start, end)?.max(0))),
            Distance => each(rows, out, |start, end| ranks.distance(start, end)),
            Next => each(rows, out, |day, _| ranks.step(day, 1)),
            Prev => each(rows, out, |day, _| ranks.step(day, -1)),
            Add => each(rows, out, |day, nth| ranks.step(day, nth)),
            Roll(Convention(by)) => each(rows, out, |day, _| ranks.roll(day, by)),
        };
        let search = |index: usize| {
            let date = first.date(self.first_row, index)?;
            let end =
                if matches!(method, Count | Distance) { second.date(self.first_row, index)? } else { date };
            let day = |date: Option<NaiveDate>| date.map_or(NULL, |date| date.to_epoch_days().into());
            match method {
                Contains => calendar.contains(date).map(i64::from),
                Count => calendar.count(date, end).map(|count| count as i64),
                Distance => calendar.distance(date, end),
                Next => calendar.next(date).map(day),
                Prev => calendar.prev(date).map(day),
                Add => calendar.add(date, second.values[index]).map(day),
                Roll(Convention(by)) => calendar.rolled(date, by).map(day),
            }
            .map_err(|error| self.blame(error, index))
        };
        let days = |index: usize, answer: Option<i64>, days: &mut Vec<i64>| {
            days.push(first.values[index]);
            days.extend(match method {
                Contains => None,
                Count | Distance => Some(second.values[index]),
                Next | Prev | Add | Roll(_) => answer,
            });
        };
        self.by_table(calendar, Method { quick: &quick, search: &search, days: &days }, out)?;
        if let Kind::Wall(unit) = self.kind
            && unit != Unit::Day
        {
            for (index, day) in out.iter_mut().enumerate().filter(|(_, day)| **day != NULL) {
                *day = day.checked_mul(unit.in_a_day()).ok_or_else(|| self.too_far(index))?;
            }
        }
        Ok(())
    }
}

#[inline]
fn each((first, second): (&[i64], &[i64]), out: &mut [i64], answer: impl Fn(i64, i64) -> Option<i64>) {
    for ((out, first), second) in out.iter_mut().zip(first).zip(second) {
        *out = answer(*first, *second).unwrap_or(MISS);
    }
}
