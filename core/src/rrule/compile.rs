//! Chooses the cheapest pattern that can run a rule.

use std::sync::Arc;

use super::days::DayParts;
use super::periods::Cadence;
use super::positioned::Positioned;
use super::rule::{Frequency, Rule, Skip, index_of};
use super::strided::Strided;
use crate::points::{Bounded, Daily, Days, Grid, Limited, List, Set};
use crate::time::civil::{Month, day_of};
use crate::time::clock::{Clock, TimeList, Times};
use crate::time::{DAY, FOREVER, HOUR, MINUTE, SECOND};

/// The wall times of a rule from `start` on, cut by COUNT but not yet by UNTIL.
pub(crate) fn walls(rule: &Rule, start: i64, all_day: bool) -> Set {
    let Some(walls) = endless(rule, start, all_day) else { return List::of(Vec::new()) };
    match rule.count {
        // COUNT counts wall times, so it does not depend on the zone.
        Some(count) => Limited::of(walls, start, count),
        None => Bounded::of(walls, start, FOREVER),
    }
}

/// `None` if the time parts leave nothing.
fn endless(rule: &Rule, start: i64, all_day: bool) -> Option<Set> {
    let clock = Some(clock(rule, start, all_day)).filter(|clock| !clock.is_empty())?;
    let parts = DayParts::new(rule, day_of(start));
    if rule.frequency < Frequency::Daily {
        return within_days(rule, start, parts, clock);
    }
    let cadence = Cadence::new(rule, day_of(start));
    let skip =
        if rule.frequency >= Frequency::Monthly && rule.weeks.is_empty() { rule.skip } else { Skip::Omit };
    if rule.frequency == Frequency::Daily || (rule.positions.is_empty() && skip == Skip::Omit) {
        return Some(daily(
            parts,
            (rule.interval > 1).then_some(cadence),
            positioned_times(clock, &rule.positions)?,
        ));
    }
    Some(Arc::new(Grid(Positioned { parts, cadence, skip, positions: rule.positions.clone(), clock })))
}

/// Absent time parts are open down to the rule's frequency, and come from DTSTART below it.
pub(crate) fn clock(rule: &Rule, start: i64, all_day: bool) -> Clock {
    let field = |given: u64, all: u64, frequency: Frequency, unit: i64| match given {
        1.. if !all_day => given & all,
        _ if rule.frequency <= frequency => all,
        _ => 1 << (start.rem_euclid(DAY) / unit % 60),
    };
    Clock {
        hours: field(rule.hours, Clock::ALL_HOURS, Frequency::Hourly, HOUR),
        minutes: field(rule.minutes, Clock::ALL_SIXTY, Frequency::Minutely, MINUTE),
        seconds: field(rule.seconds, Clock::ALL_SIXTY, Frequency::Secondly, SECOND),
    }
}

/// The times that BYSETPOS keeps where every period has the same ones; `None` if it keeps none.
fn positioned_times(clock: Clock, positions: &[i32]) -> Option<Box<dyn Times>> {
    if positions.is_empty() {
        return Some(Box::new(clock));
    }
    let ranks = positions.iter().filter_map(|position| index_of(*position, clock.len()));
    let times: Vec<i64> = ranks.map(|rank| clock.nth(rank).into()).collect();
    (!times.is_empty()).then(|| Box::new(TimeList::new(times)) as _)
}

fn within_days(rule: &Rule, start: i64, parts: DayParts, clock: Clock) -> Option<Set> {
    let mut kept = clock;
    let (unit, size, field, starts, offsets) = match rule.frequency {
        Frequency::Hourly => (
            HOUR,
            24,
            &mut kept.hours,
            Clock { minutes: 1, seconds: 1, ..clock },
            Clock { hours: 1, ..clock },
        ),
        Frequency::Minutely => (
            MINUTE,
            60,
            &mut kept.minutes,
            Clock { seconds: 1, ..clock },
            Clock { hours: 1, minutes: 1, ..clock },
        ),
        _ => (SECOND, 60, &mut kept.seconds, clock, Clock { hours: 1, minutes: 1, seconds: 1 }),
    };
    let period = start.div_euclid(unit);
    if size % rule.interval == 0 && rule.positions.is_empty() {
        // The interval falls alike in every day, hour or minute, just as a cron step does.
        *field &= (0..size)
            .filter(|value| (value - period) % rule.interval == 0)
            .fold(0, |mask, value| mask | 1 << value);
        return (!kept.is_empty()).then(|| daily(parts, None, Box::new(kept)));
    }
    let offsets = positioned_times(offsets, &rule.positions)?;
    Some(Arc::new(Grid(Strided::new(parts, unit, period * unit, rule.interval * unit, starts, offsets)?)))
}

fn daily(parts: DayParts, cadence: Option<Cadence>, times: Box<dyn Times>) -> Set {
    Arc::new(Grid(Daily { days: KeptDays { parts, cadence }, times }))
}

/// The days that the day parts select in the periods that INTERVAL keeps.
struct KeptDays {
    parts: DayParts,
    cadence: Option<Cadence>,
}

impl Days for KeptDays {
    fn in_month(&self, month: Month) -> u32 {
        match (self.parts.in_month(month), &self.cadence) {
            (days @ 1.., Some(cadence)) => days & cadence.in_month(month),
            (days, _) => days,
        }
    }

    fn cycle_months(&self) -> i32 {
        self.cadence.as_ref().map_or(self.parts.cycle_months(), Cadence::cycle_months)
    }

    fn weekly(&self) -> Option<u8> {
        self.parts.weekly().filter(|_| self.cadence.is_none())
    }

    fn cost(&self) -> u64 {
        self.parts.cost()
    }
}
