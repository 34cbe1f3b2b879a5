//! The proleptic Gregorian calendar as arithmetic on day numbers.

use chrono::NaiveDate;

use super::DAY;

/// Days since 1970-01-01.
pub(crate) type Day = i32;

/// 0001-01-01.
pub(crate) const FIRST_DAY: Day = -719_162;
/// The day after 9999-12-31.
pub(crate) const END_DAY: Day = 2_932_897;
/// Dates and weekdays repeat every 400 years.
pub(crate) const CYCLE_DAYS: i32 = 146_097;
pub(crate) const CYCLE_MONTHS: i32 = 4_800;

/// Weekdays are numbered from Monday, 0, to Sunday, 6.
pub(crate) const WEEKDAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub(crate) const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Counting from 1 March of year -400 puts leap days last and keeps every number positive.
const MARCH_ORIGIN: i32 = 719_468 + CYCLE_DAYS;

/// The day that a wall time falls on.
#[inline]
pub(crate) fn day_of(wall: i64) -> Day {
    // Unsigned division is the quicker, and no time here is this many days before 1970.
    const BIAS: i64 = 1 << 30;
    ((wall + BIAS * DAY) as u64 / DAY as u64).wrapping_sub(BIAS as u64) as Day
}

#[inline]
pub(crate) fn start_of(day: Day) -> i64 {
    i64::from(day) * DAY
}

#[inline]
pub(crate) fn weekday(day: Day) -> u32 {
    // The origin is a Wednesday.
    (day + MARCH_ORIGIN + 2) as u32 % 7
}

/// The days from `first` on whose weekday is in `weekdays`, as 63 bits.
#[inline]
pub(crate) fn weekday_bits(weekdays: u8, first: Day) -> u64 {
    const EVERY_SEVENTH: u64 = 0x0102_0408_1020_4081;
    let fortnight = u64::from(weekdays) << 7 | u64::from(weekdays);
    (fortnight >> weekday(first) & 0x7f) * EVERY_SEVENTH
}

pub(crate) fn is_leap(year: i32) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

/// 1 January of `year`.
#[inline]
pub(crate) fn new_year(year: i32) -> Day {
    Month::new(year, 1).first
}

pub(crate) fn to_date(day: Day) -> NaiveDate {
    NaiveDate::from_epoch_days(day).expect("chrono's years reach far past ours")
}

/// One month of one year. Masks of its days have the 1st in bit 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Month {
    pub year: i32,
    /// From 1 to 12.
    pub number: u32,
    pub first: Day,
    pub length: u32,
}

impl Month {
    #[inline]
    pub(crate) fn new(year: i32, number: u32) -> Self {
        let years = (year + 400) as u32 - u32::from(number < 3);
        let since_march = (153 * ((number + 9) % 12) + 2) / 5;
        let days = years * 365 + years / 4 - years / 100 + years / 400 + since_march;
        Self::starting(year, number, days as i32 - MARCH_ORIGIN)
    }

    #[inline]
    fn starting(year: i32, number: u32, first: Day) -> Self {
        let length =
            if number == 2 { 28 + u32::from(is_leap(year)) } else { 30 | (number ^ number >> 3) & 1 };
        Self { year, number, first, length }
    }

    /// The month that holds `day`.
    #[inline]
    pub(crate) fn of(day: Day) -> Self {
        let quarter_days = 4 * (day + MARCH_ORIGIN) as u32 + 3;
        let (century, in_century) = (quarter_days / 146_097, (quarter_days % 146_097) | 3);
        let (year, in_year) = (100 * century + in_century / 1_461, in_century % 1_461 / 4);
        let since_march = (5 * in_year + 2) / 153;
        let in_month = in_year - (153 * since_march + 2) / 5;
        let (year, number) =
            if since_march < 10 { (year, since_march + 3) } else { (year + 1, since_march - 9) };
        Self::starting(year as i32 - 400, number, day - in_month as i32)
    }

    /// Months since January of year 0.
    pub(crate) fn index(self) -> i32 {
        self.year * 12 + self.number as i32 - 1
    }

    pub(crate) fn from_index(index: i32) -> Self {
        Self::new(index.div_euclid(12), index.rem_euclid(12) as u32 + 1)
    }

    /// The first day of the next month.
    #[inline]
    pub(crate) fn end(self) -> Day {
        self.first + self.length as i32
    }

    #[inline]
    pub(crate) fn next(self) -> Self {
        let (year, number) =
            if self.number == 12 { (self.year + 1, 1) } else { (self.year, self.number + 1) };
        Self::starting(year, number, self.end())
    }

    #[inline]
    pub(crate) fn previous(self) -> Self {
        let (year, number) =
            if self.number == 1 { (self.year - 1, 12) } else { (self.year, self.number - 1) };
        let month = Self::starting(year, number, 0);
        Self { first: self.first - month.length as i32, ..month }
    }

    #[inline]
    pub(crate) fn all_days(self) -> u32 {
        u32::MAX >> (32 - self.length)
    }

    /// This month's days from `from` up to, not including, `to`.
    #[inline]
    pub(crate) fn days_between(self, from: Day, to: Day) -> u32 {
        let before = |day: Day| (1u32 << (day - self.first).clamp(0, self.length as i32)) - 1;
        before(to) & !before(from)
    }

    /// The mask of `day`, which is empty if it lies in another month.
    pub(crate) fn only(self, day: Day) -> u32 {
        self.days_between(day, day + 1)
    }

    #[inline]
    pub(crate) fn weekdays(self, weekdays: u8) -> u32 {
        weekday_bits(weekdays, self.first) as u32 & self.all_days()
    }

    /// Turns a mask counted from the month's last day into one counted from its first.
    #[inline]
    pub(crate) fn counted_from_end(self, days: u32) -> u32 {
        days.reverse_bits() >> (32 - self.length)
    }
}

/// The `nth` day with this weekday from `first` on or, if `nth` is negative, before `end`.
/// The caller checks that the answer lies between them.
pub(crate) fn nth_weekday(first: Day, end: Day, wanted: u32, nth: i32) -> Day {
    let on_or_after = |day: Day| day + ((wanted + 7 - weekday(day)) % 7) as i32;
    if nth > 0 { on_or_after(first) + 7 * (nth - 1) } else { on_or_after(end) + 7 * nth }
}

/// Moves by whole months, to the month's last day if it is too short.
pub(crate) fn add_months(day: Day, months: i32) -> Day {
    let month = Month::of(day);
    let target = Month::from_index(month.index() + months);
    target.first + (day - month.first).min(target.length as i32 - 1)
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as i32);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use chrono::Datelike;

    use super::*;

    #[test]
    fn every_month_agrees_with_chrono() {
        let mut month = Month::of(FIRST_DAY - 400);
        while month.first < END_DAY + 400 {
            for day in [month.first, month.end() - 1] {
                let date = to_date(day);
                let found = Month::of(day);
                assert_eq!((found.year, found.number, found.first), (date.year(), date.month(), month.first));
                assert_eq!(weekday(day), date.weekday().num_days_from_monday());
            }
            assert_eq!(Month::from_index(month.index()).first, month.first);
            assert_eq!(month.next().previous().first, month.first);
            month = month.next();
        }
    }
}
