//! Why a schedule runs at a time, or which of its stages keeps it from running.

use super::describe::{self, HourCycle, calendars::calendar, calendars::key};
use super::lint::clock_change;
use super::pattern::{ALL_WEEKDAYS, Pattern, running_zone};
use super::words::{Words, iso_date, join, number, say, time_of_day};
use crate::calendar::canonical;
use crate::cron::Unit;
use crate::points::{Budget, Gated, List, Set, Sourced, Windows};
use crate::rrule::Recurrence;
use crate::schedule::{Source, Spec};
use crate::time::civil::{MONTH_NAMES, Month, WEEKDAY_NAMES, day_of, start_of, weekday};
use crate::time::dst::{Policy, instant_of};
use crate::time::{DAY, EARLIEST, END, HOUR, Kind, MINUTE, SECOND, Zone};
use crate::{Result, Schedule, Time};

/// Whether a schedule runs at a time, and why: see [`Schedule::explain`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether it runs then.
    pub matches: bool,
    /// What decided: `source`, `calendar`, `reschedule`, `dst`, `except`, `start`, `end` or `limit`.
    pub code: &'static str,
    /// The reason, in whole sentences.
    pub reason: String,
}

impl Schedule {
    /// Says why `time` is an occurrence, or why not. A date alone asks about that whole day.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let answer = Schedule::new("0 9 * * 1-5")?.explain("2027-01-02T09:00".parse::<Time>()?)?;
    /// assert!(!answer.matches);
    /// assert!(answer.reason.starts_with("The day of week (Saturday) does not match"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn explain(&self, time: impl Into<Time>) -> Result<Explanation> {
        self.explain_time(time.into())
    }

    fn explain_time(&self, time: Time) -> Result<Explanation> {
        let (zone, is_day) = (self.zone(), time.kind == Kind::Date);
        let from = time.epoch_millis(&zone)?;
        let to =
            if is_day { instant_of(zone, time.millis + DAY, false) } else { from + i64::from(!time.finer) };
        let count = self.count(Time::from_epoch_millis(from), Time::from_epoch_millis(to))?;
        let day = is_day.then_some(time.millis);
        let mut question = Question { from, to, day, zone, budget: Budget::new(self.limits().steps) };
        let (code, reason) = if count > 0 {
            self.why(from, count, is_day)?
        } else {
            self.with_spec(|spec| question.why_not(spec))?
        };
        Ok(Explanation { matches: count > 0, code, reason: reason.into() })
    }

    fn why(&self, from: i64, count: u64, is_day: bool) -> Result<Answer> {
        let before = Time::from_epoch_millis(from - 1);
        let first = &self.preview(1, before)?[0];
        let instant = first.time.timestamp_millis();
        let wall = self.zone().wall(instant);
        let template = if is_day && count > 1 {
            "It runs {2} times on {0}, first at {1}"
        } else {
            "It runs on {0} at {1}"
        };
        let runs = say!(template, iso_date(wall), time_of_day(wall), number(count as i64));
        Ok(match &first.note {
            Some(note) => (
                if first.origin.is_some() { "reschedule" } else { "dst" },
                say!("{0}. {1}", runs, note.as_str()),
            ),
            None => {
                let mut budget = Budget::new(self.limits().steps);
                let cause = self.with_spec(|spec| cause(spec, instant, self.zone(), &mut budget))?;
                ("source", say!("{0}, as scheduled: {1}.", runs, cause))
            }
        })
    }
}

/// The schedule in words or, of a union, the member that gives `instant`.
fn cause(spec: &Spec, instant: i64, zone: Zone, budget: &mut Budget) -> Result<Words> {
    if let Source::Union(members) = &spec.source {
        for member in members {
            if member.instants(budget)?.contains(instant, budget)? {
                return cause(member, instant, zone, budget);
            }
        }
    }
    Ok(describe::schedule(spec, HourCycle::H24, Some(zone)))
}

/// A code and its reason.
type Answer = (&'static str, Words);

/// A half-open span of instants in which the schedule has no occurrence.
struct Question {
    from: i64,
    to: i64,
    /// The wall time that starts the day, where the question is about a whole day in `zone`.
    day: Option<i64>,
    zone: Zone,
    budget: Budget,
}

impl Question {
    fn why_not(&mut self, spec: &Spec) -> Result<Answer> {
        let (zone, policy) = (spec.zone, spec.policy());
        let (start, end) = spec.bounds()?;
        let outside = |code: &'static str, side: &str, bound: Option<Time>| {
            let bound = bound.map(|bound| bound.to_string()).unwrap_or_default();
            Ok((code, say!("That is {0} the schedule's {1}, {2}.", side, code, bound)))
        };
        if self.to <= start {
            return outside("start", "before", spec.start);
        }
        if self.from >= end {
            return outside("end", "after", spec.end);
        }

        let sourced = spec.sourced(&mut self.budget)?;
        let copy = |sourced: &Sourced| Sourced { walls: sourced.walls.clone(), exact: sourced.exact.clone() };
        let placed = spec.on_calendars(copy(&sourced));
        let walls = placed.walls.clone();
        if let Some(instant) = self.first(&placed.into_instants(zone, policy))? {
            return match self.exception(spec, instant)? {
                Some(answer) => Ok(answer),
                None if instant >= end => outside("end", "after", spec.end),
                None if instant < start => outside("start", "before", spec.start),
                None => match spec.limit.filter(|_| (EARLIEST..END).contains(&instant)) {
                    Some(limit) => Ok((
                        "limit",
                        say!("The limit of {0} runs was reached before then.", number(limit as i64)),
                    )),
                    None => Ok((
                        if instant < 0 { "start" } else { "end" },
                        "In UTC that is outside years 1 to 9999.".into(),
                    )),
                },
            };
        }
        if let Some(wall) = self.wall_among(walls.as_ref(), zone)? {
            return Ok(("dst", say!("O{0}.", clock_change(zone, policy, wall)[1..])));
        }
        match self.due(sourced, spec)? {
            Some(wall) => self.calendar_stage(spec, wall),
            None => self.source_stage(spec),
        }
    }

    fn first(&mut self, instants: &Set) -> Result<Option<i64>> {
        instants.first(self.from, self.to, &mut self.budget)
    }

    /// The wall time asked about, if `walls` has it. Just after a gap, that may be the time that was skipped.
    fn wall_among(&mut self, walls: Option<&Set>, zone: Zone) -> Result<Option<i64>> {
        let Some(walls) = walls else { return Ok(None) };
        if let Some(day) = self.day.filter(|_| zone == self.zone) {
            return walls.first(day, day + DAY, &mut self.budget);
        }
        let (shown, length) = (zone.wall(self.from), (self.to - self.from).min(1));
        let skipped = Policy::SHIFT_FIRST.gap_walls(&zone.segment(self.from), self.from, self.from + length);
        let (from, to) = skipped.unwrap_or((shown, shown));
        Ok(walls.first(from, to, &mut self.budget)?.or(walls.first(
            shown,
            shown + length,
            &mut self.budget,
        )?))
    }

    /// The wall time at which a source has a run in the span, before calendars and DST act on it.
    fn due(&mut self, sourced: Sourced, spec: &Spec) -> Result<Option<i64>> {
        let wall = self.wall_among(sourced.walls.as_ref(), spec.zone)?;
        let instant = self.first(&sourced.into_instants(spec.zone, spec.policy()))?;
        Ok(wall.or(instant.map(|instant| spec.zone.wall(instant))))
    }

    fn exception(&mut self, spec: &Spec, instant: i64) -> Result<Option<Answer>> {
        for exception in &spec.except {
            let windows = vec![(exception.instants(&mut self.budget)?, exception.lasting, exception.zone)];
            let left = Gated::of(List::of(vec![instant]), Box::new(Windows::new(windows)));
            if !left.contains(instant, &mut self.budget)? {
                let words = describe::schedule(exception, HourCycle::H24, Some(self.zone));
                let time = time_of_day(self.zone.wall(instant));
                return Ok(Some(("except", say!("An exception removes the run at {0}: {1}.", time, words))));
            }
        }
        Ok(None)
    }

    fn calendar_stage(&mut self, spec: &Spec, wall: i64) -> Result<Answer> {
        let words = |name| {
            spec.fields.get(name).map(canonical).map(|value| calendar(key(&value, "skip").unwrap_or(&value)))
        };
        let is_kept = spec
            .calendar
            .as_ref()
            .map_or(Ok(true), |dates| dates.contains(day_of(wall), &mut self.budget))?;
        let Some(mover) = spec.reschedule.as_ref().filter(|_| is_kept) else {
            let dates = words("calendar");
            return Ok((
                "calendar",
                say!("{0} is not in the schedule's calendar: {1}.", iso_date(wall), dates),
            ));
        };
        let landing = mover.apply(List::of(vec![wall])).first(EARLIEST, END, &mut self.budget)?;
        let outcome = landing
            .map_or(Words::from("has no free day to move to"), |to| say!("moves to {0}", iso_date(to)));
        let skipped = words("reschedule");
        Ok((
            "reschedule",
            say!("{0} is a date to skip ({1}), so its run {2}.", iso_date(wall), skipped, outcome),
        ))
    }

    fn source_stage(&mut self, spec: &Spec) -> Result<Answer> {
        match &spec.source {
            Source::Union(members) if !members.is_empty() => return self.union(members),
            Source::Rule(recurrence) => {
                if let Some(answer) = self.rule_bounds(spec, recurrence)? {
                    return Ok(answer);
                }
            }
            _ => {}
        }
        let zone = running_zone(spec);
        let wall = self.day.unwrap_or(zone.wall(self.from));
        let instants = spec.sourced(&mut self.budget)?.into_instants(spec.zone, spec.policy());
        let midnight = start_of(day_of(wall));
        let (dawn, dusk) = (instant_of(zone, midnight, false), instant_of(zone, midnight + DAY, false));
        let runs_that_day = self.day.is_none() && instants.first(dawn, dusk, &mut self.budget)?.is_some();
        let field = Pattern::of(spec).and_then(|pattern| unmatched_field(&pattern, wall, runs_that_day));
        let (field, value) = field.unwrap_or_else(|| match runs_that_day {
            true => ("time", time_of_day(wall)),
            false => ("date", iso_date(wall)),
        });
        let mut reason = say!(
            "The {0} ({1}) does not match: the schedule runs {2}.",
            field,
            value,
            describe::source(spec)
        );
        if matches!(field, "time" | "date")
            && let Some(next) =
                spec.instants(&mut self.budget)?.first(self.from + 1, END, &mut self.budget)?
        {
            reason += say!(" Its next run is at {0}.", self.zone.format(next));
        }
        Ok(("source", reason))
    }

    /// A member that was due but held back says more than those that were not due.
    fn union(&mut self, members: &[Spec]) -> Result<Answer> {
        let mut reasons = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let (code, reason) = self.why_not(member)?;
            let reason = say!("In union[{0}]: {1}", number(index as i64), reason);
            if !matches!(code, "source" | "start" | "end") {
                return Ok((code, reason));
            }
            if index < 3 {
                reasons.push(reason);
            }
        }
        Ok(("source", say!("No member of the union runs then. {0}", join(&reasons, " ", " "))))
    }

    /// Lifts a recurrence's own exclusions and bounds one by one, until the time is due.
    fn rule_bounds(&mut self, spec: &Spec, recurrence: &Recurrence) -> Result<Option<Answer>> {
        if let Some(start) = recurrence.start.filter(|start| self.to <= start.instant(spec.zone)) {
            return Ok(Some((
                "start",
                say!("The rule does not start until {0}.", spec.zone.format(start.instant(spec.zone))),
            )));
        }
        let mut lifted = recurrence.clone();
        for (code, part) in [("except", "EXDATE"), ("except", "EXRULE"), ("end", "UNTIL"), ("limit", "COUNT")]
        {
            match part {
                "EXDATE" => lifted.exdates.clear(),
                "EXRULE" => lifted.exrules.clear(),
                "UNTIL" => lifted.rules.iter_mut().for_each(|rule| rule.until = None),
                _ => lifted.rules.iter_mut().for_each(|rule| rule.count = None),
            }
            let sourced = spec.recurrence(&lifted, &mut self.budget)?;
            if self.due(sourced, spec)?.is_some() {
                let template = if code == "except" {
                    "An {0} removes that run."
                } else {
                    "The rule's {0} ends it before then."
                };
                return Ok(Some((code, say!(template, part))));
            }
        }
        Ok(None)
    }
}

/// The coarsest field that a wall time fails, and its value there.
fn unmatched_field(pattern: &Pattern, wall: i64, runs_that_day: bool) -> Option<(&'static str, Words)> {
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
