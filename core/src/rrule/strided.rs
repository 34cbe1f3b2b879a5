//! Hourly, minutely and secondly rules whose INTERVAL falls differently from day to day.

use std::sync::OnceLock;

use super::days::DayParts;
use super::periods::{cycle_months, gcd};
use crate::points::{Days, Pattern, align_up};
use crate::time::civil::{CYCLE_DAYS, Day, Month, day_of, start_of};
use crate::time::clock::{Clock, MIDNIGHT, Times};
use crate::time::{DAY, SECOND};

/// With a longer INTERVAL a day has so few periods that counting them beats a table.
const LONGEST_TABLED_INTERVAL: i64 = 1_024;

/// All times here are milliseconds on the wall clock.
pub(super) struct Strided {
    parts: DayParts,
    /// The length of one period: an hour, a minute or a second.
    unit: i64,
    /// The start of DTSTART's period, and the distance between kept periods.
    anchor: i64,
    step: i64,
    /// The times of day at which BYHOUR, BYMINUTE and BYSECOND let a period start.
    starts: Clock,
    /// The occurrences within each period, from its start.
    offsets: Box<dyn Times>,
    /// The periods in a whole day, by the number of the day's first kept period.
    periods_by_phase: OnceLock<Vec<u32>>,
}

impl Strided {
    /// `None` if no kept period can ever start at an allowed time.
    pub(super) fn new(
        parts: DayParts,
        unit: i64,
        anchor: i64,
        step: i64,
        starts: Clock,
        offsets: Box<dyn Times>,
    ) -> Option<Self> {
        let grain = gcd(step, DAY);
        let mut reachable = (anchor.rem_euclid(grain)..DAY).step_by(grain as usize);
        let strided = Self { parts, unit, anchor, step, starts, offsets, periods_by_phase: OnceLock::new() };
        reachable.any(|time| strided.may_start(time)).then_some(strided)
    }

    fn may_start(&self, time: i64) -> bool {
        self.starts.contains_second((time / SECOND) as u32)
    }

    /// The first kept period of `day` that starts at or after `from`, allowed or not.
    fn kept_from(&self, day: Day, from: i64) -> i64 {
        align_up(from, self.anchor - start_of(day), self.step)
    }

    /// The first period that is kept and allowed, by leaping between the two conditions.
    fn first_period(&self, day: Day, mut from: i64) -> Option<i64> {
        loop {
            let kept = Some(self.kept_from(day, from)).filter(|kept| *kept < DAY)?;
            from = self.starts.first(kept as u32)?.into();
            if from == kept {
                return Some(kept);
            }
        }
    }

    fn last_period(&self, day: Day, mut before: i64) -> Option<i64> {
        loop {
            let kept = Some(self.kept_from(day, before) - self.step).filter(|kept| *kept >= 0)?;
            before = i64::from(self.starts.last(kept as u32 + 1)?) + 1;
            if before > kept {
                return Some(kept);
            }
        }
    }

    fn count_periods(&self, first: i64, before: i64) -> u32 {
        let kept = ((before - first).max(0) + self.step - 1) / self.step;
        if i64::from(self.starts.len()) * self.unit == DAY {
            return kept as u32;
        }
        (0..kept).filter(|index| self.may_start(first + index * self.step)).count() as u32
    }

    /// The start of the period that holds `time`, and whether it is kept and allowed.
    fn period_at(&self, day: Day, time: u32) -> (i64, bool) {
        let start = i64::from(time) / self.unit * self.unit;
        (start, start < DAY && self.kept_from(day, start) == start && self.may_start(start))
    }
}

impl Days for Strided {
    fn in_month(&self, month: Month) -> u32 {
        let days = self.parts.in_month(month);
        if self.step <= DAY {
            return days;
        }
        let first = align_up(start_of(month.first), self.anchor, self.step);
        let kept = std::iter::successors(Some(first), |period| Some(period + self.step));
        days & kept
            .take_while(|period| *period < start_of(month.end()))
            .fold(0, |days, period| days | month.only(day_of(period)))
    }

    fn cycle_months(&self) -> i32 {
        cycle_months(self.step / self.unit, i64::from(CYCLE_DAYS) * DAY / self.unit)
    }

    fn cost(&self) -> u64 {
        1 + self.parts.cost()
    }
}

impl Pattern for Strided {
    fn first_time(&self, day: Day, from: u32) -> Option<u32> {
        let (start, active) = self.period_at(day, from);
        if active && let Some(offset) = self.offsets.first(from - start as u32) {
            return Some(start as u32 + offset);
        }
        Some(self.first_period(day, start + self.unit)? as u32 + self.offsets.first(0)?)
    }

    fn last_time(&self, day: Day, before: u32) -> Option<u32> {
        let (start, active) = self.period_at(day, before);
        if active && let Some(offset) = self.offsets.last(before - start as u32) {
            return Some(start as u32 + offset);
        }
        Some(self.last_period(day, start)? as u32 + self.offsets.last(MIDNIGHT)?)
    }

    fn count_before(&self, day: Day, before: u32) -> u32 {
        let first = self.kept_from(day, 0);
        let (start, active) = self.period_at(day, before);
        let interval = self.step / self.unit;
        let periods = if before == MIDNIGHT && interval <= LONGEST_TABLED_INTERVAL {
            let table = || (0..interval).map(|phase| self.count_periods(phase * self.unit, DAY)).collect();
            self.periods_by_phase.get_or_init(table)[(first / self.unit) as usize]
        } else {
            self.count_periods(first, start)
        };
        periods * self.offsets.len() + if active { self.offsets.rank(before - start as u32) } else { 0 }
    }
}
