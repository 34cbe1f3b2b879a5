//! The sets of days that a phrase can name.

use super::cadence::Unit;
use crate::time::civil::{Day, Month};

/// Masks of weekdays have Monday in bit 0, and masks of months January.
pub(super) const ALL_DAYS: u8 = 0b111_1111;
pub(super) const WEEKDAYS: u8 = 0b001_1111;
pub(super) const WEEKEND: u8 = 0b110_0000;
pub(super) const ALL_MONTHS: u16 = 0xfff;

/// January, April, July and October.
pub(super) const QUARTER_STARTS: u16 = 0b0010_0100_1001;

/// A kind of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Week(u8),
    Working,
    Holiday,
}

pub(super) const ANY_DAY: Class = Class::Week(ALL_DAYS);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Following,
    Preceding,
    Nearest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Days {
    /// Every day of a class.
    All(Class),
    /// Its days at these places in each period, counted from the end if negative. A day of the month is one too.
    Nth(Vec<i32>, Class),
    /// From one date to another, inclusive.
    Dates(Day, Day),
    /// So many days of a class after each of those, or before.
    Offset(Box<Pick>, i32, Class),
    /// Each of those if it is of a class, and else the next such day in a direction.
    Rolled(Box<Pick>, Direction, Class),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pick {
    pub days: Days,
    /// What "of the month" or "of each quarter" says.
    pub period: Option<Unit>,
    pub months: u16,
}

impl Pick {
    pub fn new(days: Days) -> Self {
        Self { days, period: None, months: ALL_MONTHS }
    }

    pub fn all(class: Class) -> Self {
        Self::new(Days::All(class))
    }

    /// Days of the month, in these months.
    pub fn yearly(days: Vec<i32>, months: u16) -> Self {
        Self { days: Days::Nth(days, ANY_DAY), period: Some(Unit::Month), months }
    }

    /// What the period and months belong to: in "the day before the 1st of June", the 1st.
    pub fn base(&mut self) -> &mut Self {
        match self.days {
            Days::Offset(ref mut source, ..) | Days::Rolled(ref mut source, ..) => source.base(),
            _ => self,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.days, Days::All(_))
    }

    /// The weekdays on which it may fall.
    pub fn weekdays(&self) -> u8 {
        match self.days {
            Days::All(class) | Days::Nth(_, class) | Days::Offset(.., class) | Days::Rolled(.., class) => {
                match class {
                    Class::Week(mask) => mask,
                    Class::Working => WEEKDAYS,
                    Class::Holiday => ALL_DAYS,
                }
            }
            Days::Dates(..) => ALL_DAYS,
        }
    }

    /// How many of its class the longest period has.
    pub fn most_in_period(&self) -> i32 {
        let longest_month = (0..12).filter(|month| self.months >> month & 1 == 1).map(longest).max();
        let days = match self.period {
            Some(Unit::Week) => 7,
            Some(Unit::Quarter) => 92,
            Some(Unit::Year) => 366,
            _ => longest_month.unwrap_or(0),
        };
        let each_week = self.weekdays().count_ones() as i32;
        days / 7 * each_week + (days % 7).min(each_week)
    }
}

/// The days in a month, counted from January at 0, of a leap year.
pub(super) fn longest(month: u32) -> i32 {
    Month::new(2000, month + 1).length as i32
}

/// The bits from `first` to `last`, wrapping at `width`.
pub(super) fn wrapping_mask(first: u32, last: u32, width: u32) -> u16 {
    (0..=(last + width - first) % width).fold(0, |mask, step| mask | 1 << ((first + step) % width))
}
