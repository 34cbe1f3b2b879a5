//! The dates that a cron expression's day, month, weekday and year fields select.

use super::dialect::ShortMonth;
use crate::points::Days;
use crate::time::civil::{CYCLE_MONTHS, Month, bits, weekday};

pub(crate) const FIRST_YEAR: u32 = 1970;

#[derive(Clone, Debug)]
pub(crate) struct CronDays {
    /// January is bit 1.
    pub months: u16,
    /// The 1st is bit 0.
    pub days: u32,
    /// Monday is bit 0.
    pub weekdays: u8,
    /// Whether one of the two day fields is enough.
    pub either: bool,
    pub specials: Option<Box<Specials>>,
    /// Bits from `FIRST_YEAR` on, or `None` for every year.
    pub years: Option<Box<[u64]>>,
}

/// `L`, `W` and `#`, which few expressions have.
#[derive(Clone, Debug)]
pub(crate) struct Specials {
    /// The month's last day is bit 0.
    pub from_end: u32,
    pub nearest_weekday: u32,
    pub nearest_weekday_from_end: u32,
    /// Weekdays in each of the month's five runs of seven days, and in a sixth that never comes.
    pub nth_weekdays: [u8; 6],
    pub last_weekdays: u8,
    pub short_month: ShortMonth,
}

impl Specials {
    pub(super) fn new(short_month: ShortMonth) -> Self {
        Self {
            from_end: 0,
            nearest_weekday: 0,
            nearest_weekday_from_end: 0,
            nth_weekdays: [0; 6],
            last_weekdays: 0,
            short_month,
        }
    }

    fn days(&self, month: Month) -> u32 {
        let last = month.length as i32 - 1;
        let mut days = month.counted_from_end(self.from_end);
        let mut numbered = self.nearest_weekday;
        if self.short_month == ShortMonth::SkipLastSunday && weekday(month.first + last) == 6 {
            numbered &= !(1 << last);
        }
        for nominal in bits((numbered | month.counted_from_end(self.nearest_weekday_from_end)).into()) {
            let day = match self.short_month {
                ShortMonth::Clamp => nominal.min(last),
                ShortMonth::Skip | ShortMonth::SkipLastSunday if nominal > last => continue,
                _ => nominal,
            };
            // The nearest Monday to Friday never leaves the month.
            let nearest = match weekday(month.first + day) {
                5 if day == 0 => 2,
                5 => day - 1,
                6 if day == last => day - 2,
                6 => day + 1,
                _ => day,
            };
            days |= month.only(month.first + nearest);
        }
        days
    }

    fn weekdays(&self, month: Month) -> u32 {
        let within = |weekdays: u8, first| month.weekdays(weekdays) & month.days_between(first, first + 7);
        let nth =
            (0..).zip(self.nth_weekdays).map(|(week, weekdays)| within(weekdays, month.first + 7 * week));
        nth.fold(within(self.last_weekdays, month.end() - 7), |all, days| all | days)
    }
}

impl CronDays {
    fn has_year(&self, year: i32) -> bool {
        self.years.as_ref().is_none_or(|years| {
            let index = (year as u32).wrapping_sub(FIRST_YEAR) as usize;
            years.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
        })
    }

    /// The first year selected and the year after the last, unless every year is.
    pub(super) fn year_span(&self) -> Option<(i32, i32)> {
        let years = self.years.as_ref()?;
        let first = years.iter().position(|word| *word != 0)?;
        let year = |word: usize, bit: u32| (FIRST_YEAR + 64 * word as u32 + bit) as i32;
        Some((year(first, years[first].trailing_zeros()), year(years.len() - 1, years.last()?.ilog2()) + 1))
    }
}

impl Days for CronDays {
    #[inline]
    fn in_month(&self, month: Month) -> u32 {
        if self.months >> month.number & 1 == 0 || !self.has_year(month.year) {
            return 0;
        }
        let mut days = self.days & month.all_days();
        let mut weekdays =
            if self.weekdays == 0x7f { month.all_days() } else { month.weekdays(self.weekdays) };
        if let Some(specials) = &self.specials {
            days |= specials.days(month);
            weekdays |= specials.weekdays(month);
        }
        if self.either { days | weekdays } else { days & weekdays }
    }

    #[inline]
    fn month_after(&self, month: Month) -> Month {
        // With the same for weekdays above, a monthly listing takes a seventh fewer instructions.
        if self.months == 0x1ffe {
            return month.next();
        }
        let two_years = u32::from(self.months) << 12 | u32::from(self.months);
        let number = month.number + 1 + (two_years >> (month.number + 1)).trailing_zeros();
        if number > 12 { Month::new(month.year + 1, number - 12) } else { Month::new(month.year, number) }
    }

    #[inline]
    fn weekly(&self) -> Option<u8> {
        let is_any_date = self.months == 0x1ffe && self.days == 0x7fff_ffff && self.years.is_none();
        (is_any_date && self.specials.is_none() && !self.either).then_some(self.weekdays)
    }

    fn cycle_months(&self) -> i32 {
        if self.years.is_some() { i32::MAX } else { CYCLE_MONTHS }
    }
}
