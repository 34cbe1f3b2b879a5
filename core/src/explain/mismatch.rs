//! Which field of a pattern keeps it from a wall time.

use super::pattern::{ALL_WEEKDAYS, Pattern};
use super::words::{Words, number};
use crate::cron::Unit;
use crate::time::civil::{MONTH_NAMES, Month, WEEKDAY_NAMES, day_of, weekday};
use crate::time::{DAY, HOUR, MINUTE, SECOND};

/// The coarsest field that a wall time fails, and its value there.
pub(super) fn unmatched_field(
    pattern: &Pattern,
    wall: i64,
    runs_that_day: bool,
) -> Option<(&'static str, Words)> {
    let lacks = |mask: u64, value: i64| mask >> value & 1 == 0;
    if runs_that_day {
        let (time, clock) = (wall.rem_euclid(DAY), pattern.clock);
        return [
            (Unit::Hour, clock.hours, HOUR),
            (Unit::Minute, clock.minutes, MINUTE),
            (Unit::Second, clock.seconds, SECOND),
        ]
        .into_iter()
        .find(|(_, mask, size)| lacks(*mask, time / size % 60))
        .map(|(unit, _, size)| (unit.name(), number(time / size % 60)));
    }
    let (month, weekday) = (Month::of(day_of(wall)), weekday(day_of(wall)) as usize);
    let day = i64::from(day_of(wall) - month.first + 1);
    let lacks_weekday = lacks(pattern.weekdays, weekday as i64) && pattern.nth_weekdays[weekday].is_empty();
    let is_listed = pattern.month_days.contains(&day)
        || pattern.month_days.contains(&(day - 1 - i64::from(month.length)));
    let (unit, value) = match () {
        _ if !pattern.years.is_empty() && !pattern.years.contains(&month.year.into()) => {
            (Unit::Year, number(month.year.into()))
        }
        _ if lacks(pattern.months, month.number.into()) => {
            (Unit::Month, Words::from(MONTH_NAMES[month.number as usize - 1]))
        }
        _ if pattern.either => return None,
        _ if pattern.weekdays != ALL_WEEKDAYS && lacks_weekday => {
            (Unit::Weekday, Words::from(WEEKDAY_NAMES[weekday]))
        }
        _ if !pattern.month_days.is_empty() && !is_listed => (Unit::Day, number(day)),
        _ => return None,
    };
    Some((unit.name(), value))
}
