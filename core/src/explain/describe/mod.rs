//! A schedule in one line of English. The words are all in [`english`].

mod amounts;
pub(super) mod calendars;
mod days;
mod english;
pub(super) mod hours;
mod overrides;
mod times;

use amounts::{date, every, length, list, parts, some_of, unit};
use calendars::{moved, narrow, only_on};
use english::*;

use super::pattern::Pattern;
use super::words::{Words, each, join, number, say};
use crate::calendar::Tree;
use crate::error::{Result, error};
use crate::hours::{HoursSpec, Side};
use crate::points::sorted;
use crate::rrule::{Frequency, Recurrence, Rule, Stamp};
use crate::schedule::{Source, Spec};
use crate::time::clock::{Clock, Times};
use crate::time::{DAY, Kind};
use crate::{Duration, Schedule, Time, Zone};

/// How a description writes times of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HourCycle {
    /// `6:30 PM`
    H12,
    /// `18:30`
    #[default]
    H24,
}

impl HourCycle {
    /// Reads a host's `clock` option.
    ///
    /// # Errors
    /// `Invalid` unless it is 12 or 24.
    pub fn from_hours(hours: i64) -> Result<Self> {
        match hours {
            12 => Ok(Self::H12),
            24 => Ok(Self::H24),
            _ => Err(error!(Invalid, "the clock must be 12 or 24")),
        }
    }
}

impl Schedule {
    /// The schedule in English, with no full stop. The wording may change between releases.
    ///
    /// ```
    /// use kalends::{HourCycle, Schedule};
    ///
    /// let report = Schedule::builder("30 18 * * 1-5").timezone("America/New_York").build()?;
    /// assert_eq!(report.describe(HourCycle::H12), "At 6:30 PM on weekdays (America/New_York)");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn describe(&self, hours: HourCycle) -> String {
        sentence(self.with_spec(|spec| schedule(spec, hours, None)))
    }
}

fn sentence(words: Words) -> String {
    let mut text = String::from(words);
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

/// A whole schedule. Its zone is named if it is not that of the schedule around it.
pub(super) fn schedule(spec: &Spec, hours: HourCycle, outer: Option<Zone>) -> Words {
    let style = Style { hours, zone: spec.running_zone(), as_dates: false };
    let (mut dates, mut offset) = (spec.calendar.as_ref(), spec.offset);
    let mut text = match (&spec.source, offset) {
        (Source::Edges(open, side), Some(shift)) if dates.is_none() && spec.reschedule.is_none() => {
            offset = None;
            say!(if shift.sign < 0 { BEFORE } else { AFTER }, length(shift.size), style.edges(open, *side))
        }
        // The member's own clauses would leave it unclear what the offset is of.
        (Source::Union(members), Some(shift))
            if members.len() == 1 && dates.is_none() && spec.reschedule.is_none() =>
        {
            offset = None;
            let each_one = say!(EACH_OF_THESE, schedule(&members[0], hours, Some(style.zone)));
            say!(if shift.sign < 0 { BEFORE } else { AFTER }, length(shift.size), each_one)
        }
        _ => style.source(spec, &mut dates),
    };
    if outer.is_none() && matches!(&spec.source, Source::At(times) if times.len() == 1) {
        text = say!(ONCE_ON, text);
    }

    let lasting = spec.lasting.map(length);
    let mut clauses =
        Words::from(lasting.as_ref().filter(|_| !spec.is_exception).map(|it| say!(EACH_LASTING, it)));
    clauses += spec.anchor.map(|anchor| say!(COUNTED_FROM, style.time(anchor, spec.zone)));
    clauses += dates.map(only_on);
    clauses += spec.reschedule.as_ref().map(moved);
    clauses += spec.gap.map_or("", |gap| IN_GAP[gap as usize]);
    clauses += spec.fold.map_or("", |fold| IN_FOLD[fold as usize]);
    clauses += offset.map(|shift| say!(SHIFTED[usize::from(shift.sign > 0)], length(shift.size)));
    clauses += spec.during.as_ref().map(|open| say!(WHILE_OPEN, hours::hours(open, hours, Some(style.zone))));
    if !spec.except.is_empty() {
        clauses += say!(EXCEPT, style.several(&spec.except, true));
    }
    let mut bounds = Words::default();
    let has_own_start = spec.anchor.is_some()
        || matches!(&spec.source, Source::Rule(recurrence) if recurrence.start.is_some());
    for (bound, template) in
        [(spec.start, if has_own_start { NOT_BEFORE } else { STARTING }), (spec.end, UNTIL)]
    {
        bounds += bound.map(|bound| say!(template, style.time(bound, spec.zone)));
    }
    let is_endless = matches!(spec.source, Source::Cron(_) | Source::Every(_) | Source::Times(_));
    bounds += match spec.limit {
        Some(limit @ 2..) if spec.end.is_some() || !is_endless => say!(AT_MOST, number(limit as i64)),
        limit => times(limit),
    };
    // After an exception, the bounds would seem to be its own.
    let clauses = if spec.except.is_empty() { clauses + bounds } else { bounds + clauses };
    let members = spec.members();
    text += if members.len() > 1 && !clauses.is_empty() { say!(ALL_OF_IT, clauses[1..]) } else { clauses };
    if !spec.overrides.is_empty() {
        text += style.overrides(spec);
    }

    if let Some(zone) = spec.file_zone() {
        text += say!(IN_ZONE, zone.name.as_str());
    } else if outer.map_or(spec.named_zone.is_some() || spec.zone != Zone::UTC, |outer| outer != style.zone) {
        let has_others = members.iter().chain(&spec.except).any(|nested| nested.running_zone() != style.zone);
        text += say!(if has_others { OTHERWISE_IN_ZONE } else { IN_ZONE }, style.zone.to_string());
    }
    if let Some(lasting) = lasting.filter(|_| spec.is_exception) {
        say!(LASTING, lasting, text)
    } else {
        text
    }
}

/// A schedule's source alone.
pub(super) fn source(spec: &Spec) -> Words {
    Style { hours: HourCycle::H24, zone: spec.running_zone(), as_dates: false }.source(spec, &mut None)
}

fn times(count: Option<u64>) -> Words {
    count.map(|count| say!(if count == 1 { ONCE } else { TIMES }, number(count as i64))).into()
}

#[derive(Clone, Copy)]
struct Style {
    hours: HourCycle,
    /// The zone that times are written in.
    zone: Zone,
    /// Whether the words are a calendar's: a noun, with no times of day.
    as_dates: bool,
}

impl Style {
    /// Takes the calendar out of `dates` if the words cover it.
    fn source(self, spec: &Spec, dates: &mut Option<&Tree>) -> Words {
        match &spec.source {
            Source::Cron(cron) => self.pattern(&Pattern::of_cron(cron), false, dates),
            Source::Rule(recurrence) => {
                self.recurrence(recurrence, spec.origin().map(|start| start.wall_millis(&spec.zone)), dates)
            }
            Source::Every(duration) if *duration == Duration::from_days(1) && spec.origin().is_none() => {
                self.pattern(&Pattern::daily(Clock { hours: 1, minutes: 1, seconds: 1 }), false, dates)
            }
            Source::Every(duration) => interval(*duration, spec.origin().is_some()),
            Source::At(times) if times.len() + spec.ranges.len() > 0 => {
                let item = |index: usize| match times.get(index) {
                    Some(time) => self.time(*time, spec.zone),
                    None => amounts::days(spec.ranges[index - times.len()]),
                };
                say!(ON, some_of(times.len() + spec.ranges.len(), &item))
            }
            Source::Edges(open, side) => say!(AT, self.edges(open, *side)),
            Source::Times(times) if !times.is_empty() => {
                let mut noun = Words::default();
                narrow(&mut noun, dates);
                let days = if noun.is_empty() { every(1, unit::DAY) } else { say!(ON, noun) };
                say!(TIME_AND_DAYS, self.hours.at(&sorted(times.clone())), days)
            }
            Source::Union(members) if !members.is_empty() => self.several(members, false),
            Source::At(_) | Source::Times(_) | Source::Union(_) => Words::from(NEVER),
        }
    }

    fn edges(self, open: &HoursSpec, side: Side) -> Words {
        say!(EDGES[side as usize], hours::hours(open, self.hours, Some(self.zone)))
    }

    fn several(self, specs: &[Spec], are_exceptions: bool) -> Words {
        let one = |spec: &Spec| {
            let text = schedule(spec, self.hours, Some(self.zone));
            let is_nested = !(spec.except.is_empty() && spec.overrides.is_empty())
                || matches!(&spec.source, Source::Union(members) if members.len() > 1);
            if is_nested { say!(BRACKETED, text) } else { text }
        };
        let items = each(specs.len(), &|index| one(&specs[index]));
        if are_exceptions {
            let except = say!(EXCEPT, "");
            join(&items, &except, &except)
        } else {
            join(&items, BETWEEN_SCHEDULES, BEFORE_LAST_SCHEDULE)
        }
    }

    fn pattern(self, pattern: &Pattern, all_day: bool, dates: &mut Option<&Tree>) -> Words {
        if pattern.clock.is_empty() || pattern.months == 0 {
            return Words::from(NEVER);
        }
        let (mut noun, clauses) = days::days(pattern);
        let days_apart = if pattern.frequency == Frequency::Daily { pattern.interval } else { 1 };
        if self.as_dates {
            let daily =
                if days_apart == 1 { Words::from(ALL_DAYS) } else { say!(EVERY_NTH_DAY, rank(days_apart)) };
            return if noun.is_empty() { daily } else { noun } + clauses;
        }
        let skips_days = pattern.interval > 1 && pattern.frequency >= Frequency::Daily;
        if clauses.is_empty() && !skips_days {
            narrow(&mut noun, dates);
        }
        let (time, is_list) = match pattern.frequency {
            frequency if frequency < Frequency::Daily => (self.hours.stride(pattern), false),
            _ => self.hours.clock(pattern.clock),
        };
        let days = match () {
            _ if !noun.is_empty() => say!(ON, noun),
            _ if is_list || skips_days => every(days_apart, unit::DAY),
            _ => return time + clauses,
        };
        (if all_day && is_list && pattern.clock.len() == 1 { days } else { say!(TIME_AND_DAYS, time, days) })
            + clauses
    }

    /// `start` is the wall time that stands in for a missing DTSTART.
    fn recurrence(self, recurrence: &Recurrence, start: Option<i64>, dates: &mut Option<&Tree>) -> Words {
        let (start, all_day) = (recurrence.start.map(|start| start.wall).or(start), recurrence.is_all_day());
        let stamp =
            |stamp: &Stamp| self.hours.moment(stamp.wall_in(self.zone), stamp.is_date || self.as_dates);
        let stamps = |stamps: &[Stamp]| {
            say!(
                if self.as_dates { "{0}" } else { ON },
                some_of(stamps.len(), &|index| stamp(&stamps[index]))
            )
        };
        let rule = |rule: &Rule, dates: &mut Option<&Tree>, is_exclusion: bool| {
            let mut pattern = Pattern::of_rule(rule, start.unwrap_or(0), all_day);
            if start.is_none() || pattern.frequency < Frequency::Daily {
                pattern = pattern.with_interval_in_fields(start.unwrap_or(0));
            }
            let mut text = self.pattern(&pattern, all_day, dates);
            match recurrence.start {
                Some(_) if is_exclusion => {}
                Some(start)
                    if rule.frequency < Frequency::Daily
                        || pattern.clock.rank(start.wall.rem_euclid(DAY) as u32) > 0 =>
                {
                    text += say!(STARTING, stamp(&start));
                }
                Some(start) => text += say!(STARTING, date(start.wall)),
                None if start.is_none() && pattern.interval > 1 => text += say!(COUNTED_FROM, date(0)),
                None => {}
            }
            text + rule.until.map(|until| say!(UNTIL, stamp(&until))) + times(rule.count)
        };

        let is_alone =
            recurrence.rules.len() == 1 && recurrence.dates.is_empty() && recurrence.rules[0].count.is_none();
        let mut others = None;
        let dates = if is_alone { dates } else { &mut others };
        let mut included = Vec::new();
        recurrence.rules.iter().for_each(|one| included.push(rule(one, dates, false)));
        let mut listed = recurrence.dates.clone();
        if let Some(start) = recurrence.start.filter(|start| included.is_empty() && !listed.contains(start)) {
            listed.insert(0, start);
        }
        if !listed.is_empty() {
            included.push(stamps(&listed));
        }
        let mut excluded =
            each(recurrence.exrules.len(), &|index| rule(&recurrence.exrules[index], &mut None, true));
        if !recurrence.exdates.is_empty() {
            excluded.push(stamps(&recurrence.exdates));
        }
        let text = join(&included, BETWEEN_SCHEDULES, BEFORE_LAST_SCHEDULE);
        if excluded.is_empty() { text } else { text + say!(EXCEPT, list(&excluded)) }
    }

    /// A document's time, which is in `home` if it has no offset.
    fn time(self, time: Time, home: Zone) -> Words {
        self.hours.moment(self.wall(time, home), time.kind == Kind::Date)
    }

    fn wall(self, time: Time, home: Zone) -> i64 {
        if home != self.zone && time.kind != Kind::Date {
            self.zone.wall(time.instant(home))
        } else {
            time.wall_millis(&home)
        }
    }
}

fn interval(duration: Duration, has_start: bool) -> Words {
    let text = match parts(duration)[..] {
        [(count, unit)] => every(count, unit),
        _ => say!(EVERY, length(duration)),
    };
    match () {
        _ if has_start || (duration.is_elapsed() && DAY % duration.millis() == 0) => text,
        _ => text + say!(COUNTED_FROM, date(0)),
    }
}
