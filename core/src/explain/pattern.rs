//! One form for what a cron expression or a rule selects, with nothing left to the dialect or to DTSTART.

use super::words::{step, values};
use crate::cron::{Cron, FIRST_YEAR, ShortMonth};
use crate::points::sorted;
use crate::rrule::{self, Frequency, Recurrence, Rule, Skip};
use crate::schedule::{Source, Spec};
use crate::time::civil::{Month, bits, day_of, weekday};
use crate::time::clock::{Clock, Times};
use crate::time::{HOUR, MINUTE, SECOND};

pub(super) const ALL_MONTHS: u64 = 0x1ffe;
pub(super) const ALL_WEEKDAYS: u64 = 0x7f;
pub(super) const MONDAY_TO_FRIDAY: u64 = 0x1f;

/// Lists hold ordinals: those from the start first, then those from the end. An empty list allows everything.
#[derive(Clone, PartialEq)]
pub(super) struct Pattern {
    /// Daily, unless the pattern counts periods or counts within them.
    pub frequency: Frequency,
    pub interval: i64,
    pub clock: Clock,
    pub years: Vec<i64>,
    /// January is bit 1.
    pub months: u64,
    pub month_days: Vec<i64>,
    /// Further days of the month, each moved to the nearest Monday to Friday.
    pub nearest: Vec<i64>,
    /// What `nearest` does in a month that is too short, where that can happen.
    pub short_month: Option<ShortMonth>,
    pub year_days: Vec<i64>,
    pub weeks: Vec<i64>,
    /// Monday is bit 0.
    pub weekdays: u64,
    /// Further weekdays, numbered within the month or, with `nth_in_year`, the year.
    pub nth_weekdays: [Vec<i64>; 7],
    pub nth_in_year: bool,
    /// Whether one of the day of month and the day of week is enough.
    pub either: bool,
    pub positions: Vec<i64>,
    pub skip: Skip,
    pub week_start: u32,
}

impl Pattern {
    pub(super) fn daily(clock: Clock) -> Self {
        Self {
            frequency: Frequency::Daily,
            interval: 1,
            clock,
            years: Vec::new(),
            months: ALL_MONTHS,
            month_days: Vec::new(),
            nearest: Vec::new(),
            short_month: None,
            year_days: Vec::new(),
            weeks: Vec::new(),
            weekdays: ALL_WEEKDAYS,
            nth_weekdays: Default::default(),
            nth_in_year: false,
            either: false,
            positions: Vec::new(),
            skip: Skip::Omit,
            week_start: 0,
        }
    }

    pub(super) fn of_cron(cron: &Cron) -> Self {
        let days = &cron.days;
        let mut pattern = Self::daily(cron.clock);
        (pattern.months, pattern.weekdays) = (days.months.into(), days.weekdays.into());
        pattern.month_days = ordinals(days.days, days.specials.as_ref().map_or(0, |all| all.from_end));
        if let Some(specials) = &days.specials {
            pattern.nearest = ordinals(specials.nearest_weekday, specials.nearest_weekday_from_end);
            // The 28th is in every month, but may be its last day.
            let plain_days = if specials.short_month == ShortMonth::SkipLastSunday { 27 } else { 28 };
            pattern.short_month =
                (specials.nearest_weekday >> plain_days != 0).then_some(specials.short_month);
            for (weekday, nths) in pattern.nth_weekdays.iter_mut().enumerate() {
                let has = |weekdays: u8| u32::from(weekdays >> weekday & 1);
                let weeks = specials.nth_weekdays.iter().rfold(0, |weeks, week| weeks << 1 | has(*week));
                *nths = ordinals(weeks, has(specials.last_weekdays));
            }
        }
        for (word, years) in days.years.iter().flatten().enumerate() {
            let first = i64::from(FIRST_YEAR) + 64 * word as i64;
            values(*years).iter().for_each(|year| pattern.years.push(first + year));
        }
        pattern.either = days.either;
        pattern.simplified()
    }

    /// `start` is DTSTART's wall time.
    pub(super) fn of_rule(rule: &Rule, start: i64, all_day: bool) -> Self {
        let mut pattern = Self::daily(rrule::clock(rule, start, all_day));
        (pattern.frequency, pattern.interval) = (rule.frequency, rule.interval);
        pattern.month_days = in_order(&rule.month_days);
        pattern.year_days = in_order(&rule.year_days);
        pattern.weeks = in_order(&rule.weeks);
        pattern.positions = in_order(&rule.positions);
        pattern.week_start = rule.week_start;
        if rule.months != 0 {
            pattern.months = rule.months;
        }
        if rule.frequency >= Frequency::Monthly && rule.weeks.is_empty() {
            pattern.skip = rule.skip;
        }
        if rule.has_weekdays() {
            pattern.weekdays = rule.weekdays.into();
        }
        for (weekday, nths) in (0..).zip(&mut pattern.nth_weekdays) {
            let own = rule.nth_weekdays.iter().filter(|(_, day)| *day == weekday);
            *nths = in_order(&own.map(|(nth, _)| *nth).collect::<Vec<_>>());
        }
        let spans_year = rule.frequency == Frequency::Yearly && rule.months == 0;
        pattern.nth_in_year = spans_year && !rule.nth_weekdays.is_empty();
        if rule.takes_day_from_start() {
            let (day, month) = (day_of(start), Month::of(day_of(start)));
            if rule.frequency == Frequency::Weekly || !rule.weeks.is_empty() {
                pattern.weekdays = 1 << weekday(day);
            } else {
                pattern.month_days.push((day - month.first + 1).into());
                pattern.months = if spans_year { 1 << month.number } else { pattern.months };
            }
        }
        pattern.simplified()
    }

    /// The pattern of a cron expression, or of a rule that stands alone.
    pub(super) fn of(spec: &Spec) -> Option<Self> {
        match &spec.source {
            Source::Cron(cron) => Some(Self::of_cron(cron)),
            Source::Rule(recurrence) if recurrence.rules.len() == 1 => {
                let (start, all_day) = rule_start(spec, recurrence);
                Some(Self::of_rule(&recurrence.rules[0], start.unwrap_or(0), all_day))
            }
            _ => None,
        }
    }

    pub(super) fn has_month_days(&self) -> bool {
        !self.month_days.is_empty() || !self.nearest.is_empty()
    }

    pub(super) fn has_nth_weekdays(&self) -> bool {
        self.nth_weekdays.iter().any(|nths| !nths.is_empty())
    }

    /// Whether the days are chosen by plain weekdays and months alone.
    pub(super) fn has_only_weekdays(&self) -> bool {
        !self.has_month_days()
            && !self.has_nth_weekdays()
            && self.year_days.is_empty()
            && self.weeks.is_empty()
    }

    /// Puts an interval that falls alike in every minute, hour, day or year into that field.
    pub(super) fn with_interval_in_fields(mut self, start: i64) -> Self {
        let (size, period, field) = match self.frequency {
            Frequency::Secondly => (60, start.div_euclid(SECOND), &mut self.clock.seconds),
            Frequency::Minutely => (60, start.div_euclid(MINUTE), &mut self.clock.minutes),
            Frequency::Hourly => (24, start.div_euclid(HOUR), &mut self.clock.hours),
            Frequency::Monthly => (12, Month::of(day_of(start)).number.into(), &mut self.months),
            _ => return self,
        };
        if size % self.interval == 0 {
            let is_kept = |value: &i64| (value - period) % self.interval == 0;
            *field &= (0..60).filter(is_kept).fold(0, |kept, value| kept | 1 << value);
            self.interval = 1;
        }
        self.simplified()
    }

    /// One spelling for patterns that mean the same, so that they read well and can be compared.
    pub(super) fn simplified(mut self) -> Self {
        let any_day = self.month_days.get(30) == Some(&31);
        let any_weekday = self.weekdays == ALL_WEEKDAYS;
        if any_day || (self.either && any_weekday) {
            (self.month_days, self.nearest, self.short_month) = (Vec::new(), Vec::new(), None);
        }
        if any_weekday || (self.either && any_day) {
            (self.weekdays, self.nth_weekdays, self.nth_in_year) = (ALL_WEEKDAYS, Default::default(), false);
        }
        self.either &= !any_day && !any_weekday;
        if self.month_days.iter().all(|day| day.abs() <= 28) {
            self.skip = Skip::Omit;
        }
        if self.skip == Skip::Backward && self.month_days == [31] {
            (self.month_days[0], self.skip) = (-1, Skip::Omit);
        }
        self.name_positions();
        self.name_week_of_month();
        let counts_within = !self.positions.is_empty() || !self.weeks.is_empty() || self.nth_in_year;
        if self.interval == 1 && !counts_within && self.skip == Skip::Omit {
            (self.frequency, self.week_start) = (Frequency::Daily, 0);
        }
        self
    }

    /// The last of a month's Fridays is its last Friday.
    fn name_positions(&mut self) {
        if self.frequency != Frequency::Monthly || self.clock.len() != 1 || !self.has_only_weekdays() {
            return;
        }
        let named = match (self.weekdays, &self.positions[..]) {
            (_, []) => return,
            (MONDAY_TO_FRIDAY, [1] | [-1] | [1, -1]) => &mut self.nearest,
            (weekdays, positions)
                if weekdays.is_power_of_two() && positions.iter().all(|nth| nth.abs() <= 5) =>
            {
                &mut self.nth_weekdays[weekdays.ilog2() as usize]
            }
            _ => return,
        };
        std::mem::swap(named, &mut self.positions);
        self.weekdays = if self.nearest.is_empty() { 0 } else { ALL_WEEKDAYS };
    }

    /// A Monday among the 8th to 14th is the second Monday.
    fn name_week_of_month(&mut self) {
        let [first @ (1 | 8 | 15 | 22), _, _, _, _, _, _] = self.month_days[..] else { return };
        let is_one_weekday = self.weekdays.is_power_of_two() && !self.has_nth_weekdays();
        if step(&self.month_days) == Some(1) && is_one_weekday && !self.either && self.nearest.is_empty() {
            // A rule finer than monthly cannot number its weekdays.
            if self.interval == 1 && self.positions.is_empty() || self.frequency >= Frequency::Monthly {
                self.nth_weekdays[self.weekdays.ilog2() as usize].push(first / 7 + 1);
                (self.weekdays, self.month_days) = (0, Vec::new());
            }
        }
    }
}

/// The wall time that a recurrence counts from, if it was given one, and whether it is of whole days.
pub(super) fn rule_start(spec: &Spec, recurrence: &Recurrence) -> (Option<i64>, bool) {
    match recurrence.start {
        Some(start) => (Some(start.wall), start.is_date),
        None => (spec.origin().map(|start| start.wall_millis(&spec.zone)), false),
    }
}

/// From masks in which the first, and the last, is bit 0.
fn ordinals(from_start: u32, from_end: u32) -> Vec<i64> {
    let last_first = bits(from_end.into()).map(|bit| -bit - 1);
    in_order(&bits(from_start.into()).map(|bit| bit + 1).chain(last_first).collect::<Vec<_>>())
}

fn in_order(ordinals: &[i32]) -> Vec<i64> {
    let mut ordered = sorted(ordinals.iter().map(|ordinal| i64::from(*ordinal as u32)).collect());
    ordered.iter_mut().for_each(|ordinal| *ordinal = i64::from(*ordinal as i32));
    ordered
}
