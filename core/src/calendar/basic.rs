//! Calendars that depend on no other: weekdays, listed dates, Easter, and the dates of wall times.

use super::dates::{Dates, Edge, Year, YearSource};
use crate::error::Result;
use crate::points::{Budget, Set, Spans};
use crate::time::YearSet;
use crate::time::civil::{Day, Month, day_of, start_of};

impl Dates {
    /// Monday is bit 0.
    pub(crate) fn weekdays(weekdays: u8) -> Self {
        Self::new(Weekdays(weekdays), if weekdays == 0 { (0, 0) } else { Self::ALL_TIME })
    }

    /// From half-open spans of days.
    pub(crate) fn listed(spans: Vec<(i64, i64)>) -> Self {
        let spans = Spans::new(spans);
        let all = spans.ending_after(i64::MIN);
        let extent =
            all.first().zip(all.last()).map_or((0, 0), |(first, last)| (first.0 as Day, last.1 as Day));
        Self::new(Listed(spans), extent)
    }

    pub(super) fn easter(days_after: i32) -> Self {
        Self::new(Easter(days_after), Self::ALL_TIME)
    }

    /// The dates on which there is a wall time.
    pub(super) fn of_walls(walls: Set) -> Self {
        Self::new(OfWalls(walls), Self::ALL_TIME)
    }

    /// As [`of_walls`](Self::of_walls), for wall times that depend on a partial calendar.
    pub(super) fn of_partial_walls(walls: Set) -> Self {
        Self::by_day(&[], Self::of_walls(walls.clone()), move |day, budget| {
            Ok(walls.first(start_of(day), start_of(day + 1), budget)?.is_some())
        })
    }
}

struct Weekdays(u8);

impl YearSource for Weekdays {
    fn year(&self, year: Year, _: &mut Budget) -> Result<YearSet> {
        Ok(YearSet::weekdays(self.0, year.first) & year.all())
    }
}

struct Listed(Spans);

impl YearSource for Listed {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        for (start, end) in
            self.0.ending_after(year.first.into()).iter().take_while(|(start, _)| *start < year.end.into())
        {
            dates = dates | year.between(*start as Day, *end as Day);
        }
        budget.spend(u64::from(dates.len()) / 32)?;
        Ok(dates)
    }
}

struct Easter(i32);

impl YearSource for Easter {
    fn year(&self, year: Year, _: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        for number in Month::of(year.first - self.0).year..=Month::of(year.end - self.0).year {
            dates.insert(easter_sunday(number) + self.0 - year.first);
        }
        Ok(dates & year.all())
    }
}

/// Western Easter, by the Gregorian computus: the Sunday after the first church full moon from 21 March.
fn easter_sunday(year: i32) -> Day {
    let (golden, century) = (year.rem_euclid(19), year.div_euclid(100));
    let lunar_correction = (8 * century + 13) / 25;
    let days_to_full_moon = (19 * golden + 15 + century - century / 4 - lunar_correction).rem_euclid(30);
    let is_pulled_back = days_to_full_moon == 29 || (days_to_full_moon == 28 && golden > 10);
    let full_moon = Month::new(year, 3).first + 20 + days_to_full_moon - i32::from(is_pulled_back);
    crate::time::civil::nth_weekday(full_moon + 1, full_moon + 8, 6, 1)
}

struct OfWalls(Set);

impl YearSource for OfWalls {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        let mut day = year.first;
        while let Some(wall) = self.0.first(start_of(day), start_of(year.end), budget)? {
            dates.insert(day_of(wall) - year.first);
            day = day_of(wall) + 1;
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let (from, to) = edge.beyond();
        Ok(self.0.first(start_of(from), start_of(to), budget)?.is_none())
    }
}
