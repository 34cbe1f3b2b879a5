//! Why a schedule runs at a time, or which of its stages keeps it from running.

use super::describe::{self, HourCycle, calendars::calendar, hours::hours};
use super::lint::clock_change;
use super::mismatch::unmatched_field;
use super::pattern::Pattern;
use super::words::{Words, iso_date, join, number, say, time_of_day};
use crate::error::if_covered;
use crate::points::{Budget, List, Move, Set, Sourced};
use crate::rrule::Recurrence;
use crate::schedule::{Source, Spec};
use crate::time::civil::{day_of, start_of};
use crate::time::dst::{Policy, instant_of, plain_instant};
use crate::time::{DAY, EARLIEST, END, Kind, Shift, Zone};
use crate::{Locale, Result, Schedule, Stage, Time};

/// Whether a schedule runs at a time, and why: see [`Schedule::explain`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether it runs then.
    pub matches: bool,
    /// What decided.
    pub code: Stage,
    /// The reason, in whole sentences.
    pub reason: String,
}

impl Schedule {
    /// Says why `time` is an occurrence, or why not. A date alone asks about that whole day.
    ///
    /// ```
    /// use kalends::{Schedule, Stage, Time};
    ///
    /// let answer = Schedule::new("0 9 * * 1-5")?.explain("2027-01-02T09:00".parse::<Time>()?)?;
    /// assert_eq!((answer.matches, answer.code), (false, Stage::Source));
    /// assert!(answer.reason.starts_with("The day of week (Saturday) does not match"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn explain(&self, time: impl Into<Time>) -> Result<Explanation> {
        self.explain_time(time.into())
    }

    fn explain_time(&self, time: Time) -> Result<Explanation> {
        let (zone, is_day) = (self.zone(), time.kind == Kind::Date);
        let from = time.epoch_millis(&zone)?;
        let spans = time.spans(zone)?;
        let (mut count, mut first) = (0, None);
        for (from, to) in &spans {
            count += self.count(Time::from_epoch_millis(*from), Time::from_epoch_millis(*to))?;
            first = first.or((count > 0).then_some(*from));
        }
        let day = is_day.then_some(time.millis);
        let mut question = Question { from, spans, day, zone, budget: Budget::new(self.limits().steps) };
        let (code, reason) = match first {
            Some(from) => self.why(from, count, is_day)?,
            None => self.with_spec(|spec| question.why_not(spec))?,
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
            Some(note) => {
                let code = match first.origin {
                    Some(_) => Stage::Reschedule,
                    None if first.original != first.time => Stage::Overrides,
                    None => Stage::Dst,
                };
                (code, say!("{0}. {1}", runs, note.as_str()))
            }
            None => {
                let mut budget = Budget::new(self.limits().steps);
                let cause = self.with_spec(|spec| cause(spec, instant, self.zone(), &mut budget))?;
                (Stage::Source, say!("{0}, as scheduled: {1}.", runs, cause))
            }
        })
    }
}

/// The schedule in words or, of a union, the member that gives `instant`.
fn cause(spec: &Spec, instant: i64, zone: Zone, budget: &mut Budget) -> Result<Words> {
    for member in spec.members().iter().filter(|_| spec.offset.is_none()) {
        if if_covered(member.instants(budget)?.contains(instant, budget))? == Some(true) {
            return cause(member, instant, zone, budget);
        }
    }
    Ok(describe::schedule(spec, HourCycle::H24, Some(zone), false).into())
}

/// A stage and its reason.
type Answer = (Stage, Words);

/// A time or a day at which the schedule has no occurrence.
struct Question {
    from: i64,
    /// Its instants, as half-open spans. A fold across midnight splits a day in two.
    spans: Vec<(i64, i64)>,
    /// The wall time that starts the day, where the question is about a whole day in `zone`.
    day: Option<i64>,
    zone: Zone,
    budget: Budget,
}

impl Question {
    fn to(&self) -> i64 {
        self.spans.last().map_or(self.from, |(_, to)| *to)
    }

    fn why_not(&mut self, spec: &Spec) -> Result<Answer> {
        if let Some(answer) = self.override_stage(spec)? {
            return Ok(answer);
        }
        let (start, end) = spec.bounds()?;
        let outside = |code: Stage, side: &str, bound: Option<Time>| {
            let bound = bound.map(|bound| bound.to_string()).unwrap_or_default();
            Ok((code, say!("That is {0} the schedule's {1}, {2}.", side, code.as_str(), bound)))
        };
        if self.to() <= start {
            return outside(Stage::Start, "before", spec.start);
        }
        if self.from >= end {
            return outside(Stage::End, "after", spec.end);
        }

        if let Some(anchor) = spec.anchor.filter(|_| spec.reschedule.is_none() && spec.offset.is_none())
            && self.to() <= anchor.epoch_millis(&spec.zone)?
        {
            return Ok((
                Stage::Start,
                say!("That is before the schedule's anchor, {0}.", anchor.to_string()),
            ));
        }

        let placed =
            spec.on_calendars(spec.sourced(&mut self.budget)?).into_instants(spec.zone, spec.policy());
        let shifted = spec.shifted(placed.clone());
        if let Some(instant) = self.first(&spec.while_open(shifted.clone()))? {
            return match self.exception(spec, instant)? {
                Some(answer) => Ok(answer),
                None if instant >= end => outside(Stage::End, "after", spec.end),
                None if instant < start => outside(Stage::Start, "before", spec.start),
                None => match spec.limit.filter(|_| (EARLIEST..END).contains(&instant)) {
                    Some(limit) => Ok((
                        Stage::Limit,
                        say!("The limit of {0} runs was reached before then.", number(limit as i64)),
                    )),
                    None => Ok((
                        if instant < 0 { Stage::Start } else { Stage::End },
                        "In UTC that is outside years 1 to 9999.".into(),
                    )),
                },
            };
        }
        if let Some((open, instant)) = spec.during.as_ref().zip(self.first(&shifted)?) {
            let (time, open) =
                (time_of_day(self.zone.wall(instant)), hours(open, HourCycle::H24, Some(self.zone)));
            return Ok((
                Stage::During,
                say!("The run at {0} is outside the schedule's hours: {1}.", time, open),
            ));
        }
        match spec.offset {
            Some(offset) => self.offset_stage(spec, offset, &placed),
            None => self.why_not_due(spec),
        }
    }

    fn override_stage(&mut self, spec: &Spec) -> Result<Option<Answer>> {
        if spec.overrides.is_empty() {
            return Ok(None);
        }
        let unedited = spec.unedited(&mut self.budget)?;
        let Some(was) = self.first(&unedited)? else { return Ok(None) };
        let claim = spec.claims().into_iter().find(|claim| (claim.span.0..claim.span.1).contains(&was));
        Ok(claim.map(|claim| {
            let fate = spec.overrides[claim.index].to.map_or("skipped".into(), |to| {
                let wall = self.zone.wall(Move::landing(was, to, spec.zone));
                say!("moved to {0} at {1}", iso_date(wall), time_of_day(wall))
            });
            (Stage::Overrides, say!("The run at {0} is {1}.", time_of_day(self.zone.wall(was)), fate))
        }))
    }

    /// `placed` has the runs before the offset.
    fn offset_stage(&mut self, spec: &Spec, offset: Shift, placed: &Set) -> Result<Answer> {
        if let Some(due) = self.first(placed)? {
            let [due, run] = [due, offset.apply(due, spec.zone)].map(|instant| self.zone.format(instant));
            return Ok((
                Stage::Offset,
                say!("The offset shifts the run that is due at {0} to {1}.", due, run),
            ));
        }
        let back = |instant: i64| offset.reversed().apply(instant, spec.zone).clamp(EARLIEST, END);
        let from = back(self.from);
        let day = self.day.map(|_| start_of(day_of(self.zone.wall(back(self.from + DAY / 2)))));
        let spans =
            self.spans.iter().map(|(start, end)| (back(*start), back(*start) + end - start)).collect();
        let budget = std::mem::replace(&mut self.budget, Budget::new(0));
        let mut earlier = Self { from, spans, day, zone: self.zone, budget };
        let (code, reason) = earlier.why_not_due(spec)?;
        self.budget = earlier.budget;
        let due =
            day.map_or_else(|| say!("at {0}", self.zone.format(from)), |day| say!("on {0}", iso_date(day)));
        Ok((code, say!("Before the offset, it would be due {0}. {1}", due, reason)))
    }

    /// Why the stages up to DST give no run.
    fn why_not_due(&mut self, spec: &Spec) -> Result<Answer> {
        let (zone, policy, sourced) = (spec.zone, spec.policy(), spec.sourced(&mut self.budget)?);
        if let Some(wall) = self.wall_among(spec.on_calendars(sourced.clone()).walls.as_ref(), zone)?
            && plain_instant(zone, wall).is_none()
        {
            return Ok((
                Stage::Dst,
                say!("{0}.", Locale::ENGLISH.sentence(&clock_change(zone, policy, wall))),
            ));
        }
        match self.due(sourced, spec)? {
            Some(wall) => self.calendar_stage(spec, wall),
            None => self.source_stage(spec),
        }
    }

    fn first(&mut self, instants: &Set) -> Result<Option<i64>> {
        let mut found = None;
        for (from, to) in self.spans.iter().rev() {
            found = instants.first(*from, *to, &mut self.budget)?.or(found);
        }
        Ok(found)
    }

    /// The wall time asked about, if `walls` has it. Just after a gap, that may be the time that was skipped.
    fn wall_among(&mut self, walls: Option<&Set>, zone: Zone) -> Result<Option<i64>> {
        let Some(walls) = walls else { return Ok(None) };
        if let Some(day) = self.day.filter(|_| zone == self.zone) {
            return walls.first(day, day + DAY, &mut self.budget);
        }
        let (shown, length) = (zone.wall(self.from), (self.to() - self.from).min(1));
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
            let windows = Spec::exceptions(std::slice::from_ref(exception), &mut self.budget)?;
            let left = windows.remove_from(List::of(vec![instant]));
            if !left.contains(instant, &mut self.budget)? {
                let words = describe::schedule(exception, HourCycle::H24, Some(self.zone), false);
                let time = time_of_day(self.zone.wall(instant));
                return Ok(Some((
                    Stage::Except,
                    say!("An exception removes the run at {0}: {1}.", time, words),
                )));
            }
        }
        Ok(None)
    }

    fn calendar_stage(&mut self, spec: &Spec, wall: i64) -> Result<Answer> {
        let day = day_of(wall);
        if let Some(dates) = &spec.calendar
            && !dates.dates.contains(day, &mut self.budget)?
        {
            let reason = say!("{0} is not in the schedule's calendar: {1}.", iso_date(wall), calendar(dates));
            return Ok((Stage::Calendar, reason));
        }
        let Some(reschedule) = &spec.reschedule else { return self.source_stage(spec) };
        let outcome = match if_covered(reschedule.by.roll(day, &reschedule.mover().clear, &mut self.budget))?
        {
            Some(Some(landing)) => say!("moves to {0}", iso_date(start_of(landing))),
            Some(None) => Words::from("has no free day to move to"),
            None => Words::from("moves to a date that the calendar does not cover"),
        };
        let skipped = calendar(&reschedule.skip);
        Ok((
            Stage::Reschedule,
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
        let zone = spec.running_zone();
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
            && let runs = spec.instants(&mut self.budget)?
            && let Some(Some(next)) = if_covered(runs.first(self.from + 1, END, &mut self.budget))?
        {
            reason += say!(" Its next run is at {0}.", self.zone.format(next));
        }
        Ok((Stage::Source, reason))
    }

    /// A member that was due but held back says more than those that were not due.
    fn union(&mut self, members: &[Spec]) -> Result<Answer> {
        let mut reasons = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let (code, reason) = self.why_not(member)?;
            let reason = say!("In union[{0}]: {1}", number(index as i64), reason);
            if !matches!(code, Stage::Source | Stage::Start | Stage::End) {
                return Ok((code, reason));
            }
            if index < 3 {
                reasons.push(reason);
            }
        }
        Ok((Stage::Source, say!("No member of the union runs then. {0}", join(&reasons, " ", " "))))
    }

    /// Lifts a recurrence's own exclusions and bounds one by one, until the time is due.
    fn rule_bounds(&mut self, spec: &Spec, recurrence: &Recurrence) -> Result<Option<Answer>> {
        if let Some(start) = recurrence.start.filter(|start| self.to() <= start.instant(spec.zone)) {
            return Ok(Some((
                Stage::Start,
                say!("The rule does not start until {0}.", spec.zone.format(start.instant(spec.zone))),
            )));
        }
        let mut lifted = recurrence.clone();
        for (code, part) in [
            (Stage::Except, "EXDATE"),
            (Stage::Except, "EXRULE"),
            (Stage::End, "UNTIL"),
            (Stage::Limit, "COUNT"),
        ] {
            match part {
                "EXDATE" => lifted.exdates.clear(),
                "EXRULE" => lifted.exrules.clear(),
                "UNTIL" => lifted.rules.iter_mut().for_each(|rule| rule.until = None),
                _ => lifted.rules.iter_mut().for_each(|rule| rule.count = None),
            }
            let sourced = spec.recurrence(&lifted, &mut self.budget)?;
            if self.due(sourced, spec)?.is_some() {
                let template = if code == Stage::Except {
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
