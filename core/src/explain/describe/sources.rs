//! What a schedule's source selects: a pattern, rules, an interval, listed times or a union.

use super::amounts::{self, date, every, length, parts, ranks, some_of, unit};
use super::calendars::narrow;
use super::{Style, days, hours, on_or_daily, with};
use crate::Duration;
use crate::calendar::Tree;
use crate::explain::pattern::Pattern;
use crate::hours::{HoursSpec, Side};
use crate::language::{Meaning, key, mean};
use crate::points::sorted;
use crate::rrule::{Frequency, Recurrence, Rule, Stamp};
use crate::schedule::{Source, Spec};
use crate::time::civil::{day_of, weekday};
use crate::time::clock::{Clock, Times};
use crate::time::{DAY, HOUR, Kind, YEAR, present};

/// Gives a pattern's days, less those that the schedule's calendar leaves out where that can be said with them.
type Narrow<'a> = &'a mut dyn FnMut(Meaning) -> Meaning;

impl Style {
    /// Takes the calendar out of `dates` if it is said too.
    pub(super) fn source(self, spec: &Spec, dates: &mut Option<&Tree>) -> Meaning {
        match &spec.source {
            Source::Cron(_) | Source::Every(_) | Source::At(_) => {
                self.expression(spec, &mut |days| narrow(days, dates))
            }
            Source::Rule(recurrence) => {
                self.recurrence(recurrence, spec.origin().map(|start| start.wall_millis(&spec.zone)), dates)
            }
            Source::Edges(open, side) => mean!(key::AT_EDGES, self.edges(open, *side)),
            Source::Times(times) if !times.is_empty() => {
                let days = on_or_daily(narrow(Meaning::default(), dates));
                mean!(key::TIME_AND_DAYS, self.clock.at(&sorted(times.clone())), days)
            }
            Source::Union(members) if !members.is_empty() => {
                key::SCHEDULES.each(members.len(), &|index| self.member(&members[index]))
            }
            Source::Times(_) | Source::Union(_) => key::NEVER.into(),
        }
    }

    /// The sources that a cron expression can be.
    pub(super) fn expression(self, spec: &Spec, narrow: Narrow) -> Meaning {
        match &spec.source {
            Source::Cron(cron) => self.pattern(&Pattern::of_cron(cron), false, narrow),
            Source::Every(duration) if *duration == Duration::from_days(1) && spec.origin().is_none() => {
                self.pattern(&Pattern::daily(Clock { hours: 1, minutes: 1, seconds: 1 }), false, narrow)
            }
            Source::Every(duration) => self.interval(*duration, spec.origin().is_some() || self.is_brief),
            Source::At(times) if times.len() + spec.ranges.len() > 0 => {
                let moments =
                    times.iter().map(|time| moment(self.wall(*time, spec.zone), time.kind == Kind::Date));
                let moments = sorted(moments.collect());
                let item = |index: usize| match moments.get(index) {
                    Some(moment) => self.one_date(*moment),
                    None => amounts::days(spec.ranges[index - moments.len()]),
                };
                mean!(key::ON, some_of(moments.len() + spec.ranges.len(), &item))
            }
            _ => key::NEVER.into(),
        }
    }

    pub(super) fn edges(self, open: &HoursSpec, side: Side) -> Meaning {
        mean!(key::EDGES[side as usize], hours::hours(open, self.clock, Some(self.zone)))
    }

    /// Whether the zone's clocks have changed since 1970, so that they and elapsed time can disagree.
    fn has_changes(self) -> bool {
        self.zone.next_transition(0).is_some()
    }

    fn interval(self, duration: Duration, has_start: bool) -> Meaning {
        let said = match parts(duration)[..] {
            [(count, unit)] => every(count, unit),
            _ => mean!(key::EVERY_LENGTH, length(duration)),
        };
        let millis = duration.millis();
        if !duration.is_elapsed() || DAY % millis != 0 {
            return if has_start { said } else { mean!(key::WITH, said, mean!(key::COUNTED_FROM, date(0))) };
        }
        // It would read as a cron step does, which stays on the clock.
        let leaves_clock = match HOUR % millis {
            0 => (self.zone.offset(present()) - self.zone.offset(present() + YEAR / 2)) % millis != 0,
            _ => millis % HOUR == 0 && self.has_changes(),
        };
        if leaves_clock { mean!(key::ELAPSED, said) } else { said }
    }

    /// Says a [`moment`].
    fn one_date(self, moment: i64) -> Meaning {
        mean!(key::ONE_DATE, self.clock.moment(moment >> 1, moment & 1 == 0))
    }

    fn pattern(self, pattern: &Pattern, all_day: bool, narrow: Narrow) -> Meaning {
        if pattern.clock.is_empty() || pattern.months == 0 {
            return key::NEVER.into();
        }
        let (mut days, qualifiers) = days::days(pattern, self.as_dates);
        let days_apart = if pattern.frequency == Frequency::Daily { pattern.interval } else { 1 };
        let skips_days = pattern.interval > 1 && pattern.frequency >= Frequency::Daily;
        if qualifiers.is_empty() && !skips_days {
            days = narrow(days);
        }
        let said = match days_apart {
            _ if self.as_dates && !days.is_empty() => days,
            1 if self.as_dates => key::ALL_DAYS.into(),
            _ if self.as_dates => mean!(key::EVERY_NTH_DAY, ranks(&[days_apart])),
            _ => {
                let (time, is_list) = match pattern.frequency < Frequency::Daily {
                    true => (self.clock.stride(pattern, self.has_changes()), false),
                    false => self.clock.clock(pattern.clock),
                };
                if !days.is_empty() {
                    days = mean!(key::ON, days);
                } else if is_list || skips_days {
                    days = every(days_apart, unit::DAY);
                }
                if all_day && is_list && pattern.clock.len() == 1 {
                    days
                } else {
                    with(key::TIME_AND_DAYS, time, days)
                }
            }
        };
        qualifiers.into_iter().fold(said, |said, (message, more)| mean!(message, said, more))
    }

    /// `start` is the wall time that stands in for a missing DTSTART.
    pub(super) fn recurrence(
        self,
        recurrence: &Recurrence,
        start: Option<i64>,
        dates: &mut Option<&Tree>,
    ) -> Meaning {
        let start = recurrence.start.map(|start| start.wall).or(start);
        let is_alone =
            recurrence.rules.len() == 1 && recurrence.dates.is_empty() && recurrence.rules[0].count.is_none();
        let mut others = None;
        let dates = if is_alone { dates } else { &mut others };
        let mut included = Vec::new();
        for rule in &recurrence.rules {
            included.push(self.rule(recurrence, rule, start, dates, false));
        }
        let first = recurrence.start.filter(|_| included.is_empty());
        included.push(self.stamps(&recurrence.dates, first));

        // Without its bounds it would be another exclusion.
        let (whole, mut excluded) = (Self { is_brief: false, ..self }, Vec::new());
        for rule in &recurrence.exrules {
            excluded.push(whole.rule(recurrence, rule, start, &mut None, true));
        }
        excluded.push(self.stamps(&recurrence.exdates, None));
        let (included, excluded) = (key::SCHEDULES.join(included), key::AND.join(excluded));
        match self.as_dates {
            _ if excluded.is_empty() => included,
            true => mean!(key::NARROWED, included, mean!(key::WITHOUT, excluded)),
            false => mean!(key::WITH, included, mean!(key::EXCEPT, excluded)),
        }
    }

    fn rule(
        self,
        recurrence: &Recurrence,
        rule: &Rule,
        start: Option<i64>,
        dates: &mut Option<&Tree>,
        is_exclusion: bool,
    ) -> Meaning {
        let all_day = recurrence.is_all_day();
        let mut pattern = Pattern::of_rule(rule, start.unwrap_or(0), all_day);
        if start.is_none() || pattern.frequency < Frequency::Daily {
            pattern = pattern.with_interval_in_fields(start.unwrap_or(0));
        }
        if pattern.frequency == Frequency::Weekly && pattern.weekdays.is_power_of_two() {
            // With one weekday, the week's start decides only whether that comes in the same week as DTSTART.
            let (own, first) = (pattern.weekdays.ilog2(), weekday(day_of(start.unwrap_or(0))));
            if (own < pattern.week_start) == (first < pattern.week_start) {
                pattern.week_start = 0;
            }
        }
        let stamp =
            |stamp: Stamp| self.clock.moment(stamp.wall_in(self.zone), stamp.is_date || self.as_dates);
        let from = match recurrence.start {
            Some(_) if is_exclusion => Meaning::default(),
            Some(start) => {
                let time_matters = rule.frequency < Frequency::Daily
                    || pattern.clock.rank(start.wall.rem_euclid(DAY) as u32) > 0;
                mean!(key::STARTING, if time_matters { stamp(start) } else { date(start.wall) })
            }
            None if start.is_none() && pattern.interval > 1 => mean!(key::COUNTED_FROM, date(0)),
            None => Meaning::default(),
        };
        let until = rule.until.map(|until| mean!(key::UNTIL, stamp(until)));
        let bounds = self.start_end_count(from, until.into(), key::TIMES, rule.count);
        with(
            if self.as_dates { key::NARROWED } else { key::WITH },
            self.pattern(&pattern, all_day, &mut |days| narrow(days, dates)),
            bounds,
        )
    }

    /// The earliest first, and each once.
    fn stamps(self, stamps: &[Stamp], another: Option<Stamp>) -> Meaning {
        let moments = stamps.iter().chain(&another);
        let moments = moments.map(|stamp| moment(stamp.wall_in(self.zone), stamp.is_date || self.as_dates));
        let moments = sorted(moments.collect());
        let listed = some_of(moments.len(), &|index| self.one_date(moments[index]));
        if self.as_dates || listed.is_empty() { listed } else { mean!(key::ON, listed) }
    }
}

/// A wall time and whether it is a date alone, as one number that sorts.
fn moment(wall: i64, is_date: bool) -> i64 {
    if is_date { (wall - wall.rem_euclid(DAY)) << 1 } else { wall << 1 | 1 }
}
