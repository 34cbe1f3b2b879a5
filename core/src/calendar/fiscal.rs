//! Fiscal years of 52 or 53 weeks, and the first dates of their periods.

use super::dates::{Dates, Year, YearSource};
use super::periods::Period;
use super::read::read_weekday;
use crate::document::{Fields, Value};
use crate::error::{Result, error};
use crate::points::Budget;
use crate::text::{strip_prefix, trim};
use crate::time::YearSet;
use crate::time::civil::{Day, MONTH_NAMES, Month, nth_weekday};

#[derive(Clone, Copy)]
pub(crate) struct Fiscal {
    /// The weeks in each month of a quarter.
    pub weeks: [i32; 3],
    /// A year ends on this weekday, at or near the end of this month.
    pub weekday: u32,
    pub month: u32,
    pub is_nearest: bool,
    pub per: Period,
}

impl Fiscal {
    /// Reads a calendar's `fiscal` and `per` keys.
    pub(super) fn read(calendar: Fields) -> Result<Self> {
        let per = calendar.require("per", |per| per.choice("a fiscal period", &Period::NAMES[1..]))?;
        let per = Period::ALL[per + 1];
        calendar.require("fiscal", |fiscal| {
            let fields = Fields::new(fiscal, &["weeks", "ends", "month", "rule"])?;
            Ok(Self {
                weeks: match per {
                    Period::Month => fields.require("weeks", read_weeks)?,
                    _ => fields.read("weeks", read_weeks)?.unwrap_or([4, 4, 5]),
                },
                weekday: fields.require("ends", read_weekday)? as u32,
                month: fields.require("month", read_month)?,
                is_nearest: fields.require("rule", |rule| rule.choice("a rule", &["last", "nearest"]))? == 1,
                per,
            })
        })
    }

    pub(super) fn dates(self) -> Dates {
        Dates::new(self, Dates::ALL_TIME)
    }

    /// The day after the fiscal year that ends at that month's end in `year`.
    fn start_after(&self, year: i32) -> Day {
        let end = Month::new(year, self.month).end() + if self.is_nearest { 3 } else { 0 };
        nth_weekday(end - 7, end, self.weekday, -1) + 1
    }
}

impl YearSource for Fiscal {
    fn year(&self, year: Year, _: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        for number in year.number - 2..=year.number {
            let mut day = self.start_after(number);
            for month in 0..12 {
                if month % self.per.months() == 0 {
                    dates.insert(day - year.first);
                }
                day += 7 * self.weeks[month as usize % 3];
            }
        }
        Ok(dates & year.all())
    }
}

fn read_weeks(value: &Value) -> Result<[i32; 3]> {
    match value.items(|weeks| Ok(weeks.integer(1..=11)? as i32))?[..] {
        [first, second, third] if first + second + third == 13 => Ok([first, second, third]),
        _ => Err(error!(Invalid, "a quarter is three months of 13 weeks in all")
            .with_hint("give [4, 4, 5], [4, 5, 4] or [5, 4, 4]")),
    }
}

/// A number from 1 to 12, or three letters or more of a month's name.
fn read_month(value: &Value) -> Result<u32> {
    let word = value.text().map_or("", trim);
    match MONTH_NAMES.iter().position(|name| word.len() >= 3 && strip_prefix(name, word).is_some()) {
        Some(index) => Ok(index as u32 + 1),
        None => Ok(value.integer(1..=12)? as u32),
    }
}
