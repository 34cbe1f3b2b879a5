//! Editing a series one occurrence at a time, and shifting all of it.

use super::overrides::{Claim, Override, in_order};
use super::{Schedule, Source, Spec};
use crate::error::{Error, Result, error, if_covered};
use crate::points::{DstEffect, Move, Set, sorted};
use crate::time::civil::day_of;
use crate::time::{DAY, END, Kind, Shift};
use crate::{Time, Value};

/// How many days from its original time an occurrence that `reschedule` moved is looked for.
const RESCHEDULE_REACH: i64 = 31;

/// What is to become of some occurrences.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Skip,
    Move(Time),
    Restore,
}

impl Schedule {
    /// The same schedule without one occurrence. `time` is where that stands, or else where it was; a date
    /// stands for all of its occurrences.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let time = |text: &str| text.parse::<Time>();
    /// let lessons = Schedule::builder("FREQ=WEEKLY;COUNT=3").key("start", "2027-03-02T10:00").build()?;
    /// let edited = lessons.skip(time("2027-03-02")?)?.move_to(time("2027-03-09")?, time("2027-03-10T14:00")?)?;
    /// let times: Vec<_> = edited.take(9, time("2027-01-01")?)?.iter().map(|time| time.to_rfc3339()).collect();
    /// assert_eq!(times, ["2027-03-10T14:00:00+00:00", "2027-03-16T10:00:00+00:00"]);
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid`, naming the nearest occurrence, if `time` is none and never was.
    pub fn skip(&self, time: impl Into<Time>) -> Result<Self> {
        self.edited(time.into(), Edit::Skip)
    }

    /// The same schedule with one occurrence at another time or, if `to` is a date, at its wall time on that date.
    ///
    /// # Errors
    /// As for [`skip`](Self::skip).
    pub fn move_to(&self, time: impl Into<Time>, to: impl Into<Time>) -> Result<Self> {
        let (zone, to) = (self.zone(), Time::from_value(&Value::Time(to.into()), &self.zone())?.storable()?);
        // A wall time follows the series into another zone.
        let to = if to.kind == Kind::Instant { Time::local(to.millis, zone) } else { to };
        self.edited(time.into(), Edit::Move(to))
    }

    /// The same schedule with a skipped or moved occurrence back where it was.
    ///
    /// # Errors
    /// As for [`skip`](Self::skip).
    pub fn restore(&self, time: impl Into<Time>) -> Result<Self> {
        self.edited(time.into(), Edit::Restore)
    }

    /// Each occurrence, as it stands after every edit, a signed duration later: `"-15m"` gives reminders.
    ///
    /// # Errors
    /// What cannot be read as a duration.
    pub fn shifted(&self, by: impl Into<Value>) -> Result<Self> {
        let by = Shift::from_value(&by.into())?;
        let zone = if self.names_zone() { self.zone().into() } else { Value::Null };
        let keys =
            [("union", Value::list([self.clone()])), ("timezone", zone), ("offset", by.to_string().into())];
        Self::builder(Value::map(keys)).limits(self.limits()).build()
    }

    /// The parts of its one rule, as the key `rrule` takes them.
    ///
    /// # Errors
    /// `Unsupported` unless its source is one rule.
    pub fn parts(&self) -> Result<Value> {
        self.with_spec(|spec| match &spec.source {
            Source::Rule(recurrence) if recurrence.rules.len() == 1 => Ok(recurrence.rules[0].to_parts()),
            _ => Err(error!(Unsupported, "the schedule is not one recurrence rule, so it has no parts")
                .with_hint("convert(\"rrule\") may make one of it")),
        })
    }

    fn edited(&self, time: Time, edit: Edit) -> Result<Self> {
        self.with_overrides(&|series| {
            let chosen = series.named_by(time, edit == Edit::Restore)?;
            if chosen.is_empty() { Err(series.refusal(time)) } else { series.after(edit, &chosen) }
        })
    }

    /// The same schedule with the overrides that `decide` gives.
    pub(super) fn with_overrides(&self, decide: &dyn Fn(&Series) -> Result<Vec<Override>>) -> Result<Self> {
        self.changed(&|spec| {
            spec.overrides = in_order(decide(&Series::new(self, spec)?)?);
            Ok(())
        })
    }
}

/// A schedule's occurrences as they were before `overrides`, and what those make of them.
pub(super) struct Series<'a> {
    schedule: &'a Schedule,
    pub spec: &'a Spec<'a>,
    pub unedited: Set,
    pub claims: Vec<Claim>,
}

impl<'a> Series<'a> {
    pub(super) fn new(schedule: &'a Schedule, spec: &'a Spec<'a>) -> Result<Self> {
        Ok(Self { schedule, spec, unedited: spec.unedited(&mut schedule.budget())?, claims: spec.claims() })
    }

    /// The unedited occurrences in these half-open spans.
    fn within(&self, spans: &[(i64, i64)]) -> Result<Vec<i64>> {
        let mut found = Vec::new();
        for (from, to) in spans {
            found.append(&mut self.schedule.list_all(&self.unedited, *from, *to)?);
        }
        Ok(found)
    }

    /// Each occurrence that is moved into a half-open span, as where it was and where it is.
    pub(super) fn moved_into(&self, (from, to): (i64, i64)) -> Result<Vec<(i64, i64)>> {
        let (zone, mut moves) = (self.spec.zone, Vec::new());
        for claim in &self.claims {
            let Some(target) = self.spec.overrides[claim.index].to else { continue };
            let reach = Move::reach(target, zone);
            if reach.0 < to && from < reach.1 {
                let landed = self
                    .within(&[claim.span])?
                    .into_iter()
                    .map(|was| (was, Move::landing(was, target, zone)));
                moves.extend(landed.filter(|(_, is)| (from..to).contains(is)));
            }
        }
        Ok(moves)
    }

    /// The original times of the occurrences that now stand in these spans.
    pub(super) fn standing_in(&self, spans: &[(i64, i64)]) -> Result<Vec<i64>> {
        let is_claimed = |instant: &i64| {
            let claim = self.claims.get(self.claims.partition_point(|claim| claim.span.1 <= *instant));
            claim.is_some_and(|claim| claim.span.0 <= *instant)
        };
        let mut found = self.within(spans)?;
        found.retain(|instant| !is_claimed(instant));
        for span in spans {
            found.extend(self.moved_into(*span)?.iter().map(|(was, _)| was));
        }
        Ok(sorted(found))
    }

    /// The original times of the occurrences that `time` means: those that stand there, or else those that were
    /// there. With `takes_both`, a date means both kinds.
    fn named_by(&self, time: Time, takes_both: bool) -> Result<Vec<i64>> {
        let mut spans = time.spans(self.spec.zone)?;
        let mut found = self.standing_in(&spans)?;
        if found.is_empty() && matches!(time.kind, Kind::Wall { .. }) && time.nanos == 0 {
            spans = self.spec.named_by(time);
        }
        if found.is_empty() || (takes_both && time.kind == Kind::Date) {
            found.append(&mut self.within(&spans)?);
        }
        if found.is_empty() && self.spec.has_moves() {
            found.extend(self.rescheduled_from(time)?);
        }
        Ok(sorted(found))
    }

    /// The occurrence that `reschedule` moved away from `time`.
    fn rescheduled_from(&self, time: Time) -> Result<Option<i64>> {
        let (was, budget) = (time.epoch_millis(&self.spec.zone)?, &mut self.schedule.budget());
        let wall = self.spec.zone.wall(was);
        for days in (1..=RESCHEDULE_REACH).flat_map(|days| [days, -days]) {
            let instant = Time::of_wall(wall + days * DAY).instant(self.spec.zone);
            if if_covered(self.unedited.contains(instant, budget))? == Some(true)
                && self.unedited.trace(instant, budget)?.original == Some(was)
            {
                return Ok(Some(instant));
            }
        }
        Ok(None)
    }

    #[cold]
    fn refusal(&self, time: Time) -> Error {
        let (zone, schedule) = (self.spec.zone, self.schedule);
        let instant = time.epoch_millis(&zone).unwrap_or(END);
        let middle = instant + if time.kind == Kind::Date { DAY / 2 } else { 0 };
        let around = [schedule.prev_epoch(time), schedule.next_epoch(Time::from_epoch_millis(instant - 1))];
        let nearest = around.into_iter().flatten().flatten().min_by_key(|near| (near - middle).abs());
        let asked = match time.kind {
            Kind::Date => format!("there is no occurrence on {time}"),
            _ => format!("{} is not an occurrence", zone.format(instant)),
        };
        match nearest {
            Some(nearest) => error!(Invalid, "{asked}; the nearest is {}", zone.format(nearest)),
            None => error!(Invalid, "{asked}, and none was found near it"),
        }
    }

    /// The overrides once the `chosen` original times, which are in order, have had this edit.
    pub(super) fn after(&self, edit: Edit, chosen: &[i64]) -> Result<Vec<Override>> {
        let (spec, zone) = (self.spec, self.spec.zone);
        let holds_chosen = |(from, to): &(i64, i64)| {
            chosen.get(chosen.partition_point(|instant| instant < from)).is_some_and(|instant| instant < to)
        };
        let is_replaced: Vec<bool> =
            spec.overrides.iter().map(|one| spec.named_by(one.key).iter().any(holds_chosen)).collect();
        let kept = spec.overrides.iter().zip(&is_replaced).filter(|(_, is_replaced)| !**is_replaced);
        let mut overrides: Vec<Override> = kept.map(|(one, _)| *one).collect();
        // Those that shared a key with a chosen one get keys of their own.
        for claim in self.claims.iter().filter(|claim| is_replaced[claim.index]) {
            for other in
                self.within(&[claim.span])?.iter().filter(|other| chosen.binary_search(other).is_err())
            {
                overrides.push(Override { key: self.key_of(*other)?, ..spec.overrides[claim.index] });
            }
        }

        let (to, mut chosen) = match edit {
            Edit::Restore => return Ok(overrides),
            Edit::Skip => (None, chosen.to_vec()),
            Edit::Move(to) => (Some(to), chosen.to_vec()),
        };
        chosen.retain(|was| to.is_none_or(|to| Move::landing(*was, to, zone) != *was));
        let day = |instant: &i64| day_of(zone.wall(*instant));
        for same_day in chosen.chunk_by(|one, next| day(one) == day(next)) {
            let (date, mut count) = (Time::of_day(day(&same_day[0])), 0);
            for (from, to) in spec.named_by(date) {
                count += self.unedited.count(from, to, &mut self.schedule.budget())?;
            }
            // A date still names them after the series has changed its time or zone.
            if count == same_day.len() as u64 {
                overrides.push(Override { key: date, to });
                continue;
            }
            for was in same_day {
                overrides.push(Override { key: self.key_of(*was)?, to });
            }
        }
        Ok(overrides)
    }

    /// The key that names this occurrence alone: the wall time that it was due at, if no other was due then too.
    fn key_of(&self, instant: i64) -> Result<Time> {
        let budget = &mut self.schedule.budget();
        let shown = Time::of_wall(self.spec.zone.wall(instant));
        let keys = match self.unedited.trace(instant, budget)?.dst {
            Some(DstEffect::Gap(due)) => [Time::of_wall(due), shown],
            _ => [shown; 2],
        };
        for key in keys {
            if self.within(&self.spec.named_by(key))? == [instant] {
                return Ok(key);
            }
        }
        Ok(Time::from_epoch_millis(instant))
    }
}
