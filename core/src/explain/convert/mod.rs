//! The same schedule in another notation. What is written is read back and compared before it is returned.

mod cron;
mod rule;

use super::lint::Warning;
use super::pattern::{Pattern, rule_start};
use super::words::{iso_date, say};
use crate::Locale;
use crate::cron::Dialect;
use crate::interval::default_anchor;
use crate::points::{Budget, sorted};
use crate::rrule::{Frequency, Rule, Skip};
use crate::schedule::{FOLDS, GAPS, Source, Spec};
use crate::time::clock::{Clock, Times};
use crate::time::dst::{Gap, Policy};
use crate::time::{DAY, EARLIEST, END, HOUR, MINUTE, SECOND, YEAR, present};
use crate::{Duration, Error, ErrorCode, Result, Schedule, Time, Value, WarningCode, Zone};

/// A schedule in another notation: see [`Schedule::convert`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversion {
    /// The expression or rule. It is meant to run in the schedule's zone.
    pub text: String,
    /// Built from `text`, with the zone, `lasting` and any `dst` key that keeps the occurrences the same.
    pub schedule: Schedule,
    /// `dst_policy` if the target's own treatment of DST changes a run.
    pub warnings: Vec<Warning>,
}

/// Dates and weekdays, and so changes of clocks, fall together in every way within this time.
const CALENDAR_CYCLE: i64 = 28 * YEAR;
const OVERRIDES: &str = "the skips and moves of \"overrides\"";
const HOURS: &str = "the opening hours";

impl Schedule {
    /// Writes the schedule as `"rrule"`, or in a cron [`Dialect`], with the same
    /// occurrences from 1970 on.
    ///
    /// ```
    /// let conversion = kalends::Schedule::new("0 9 * * 1-5")?.convert(kalends::Dialect::Quartz)?;
    /// assert_eq!(conversion.text, "0 0 9 ? * MON-FRI");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Unsupported`, saying what would be lost; `Invalid` for an unknown target.
    pub fn convert(&self, target: impl AsRef<str>) -> Result<Conversion> {
        let mut targets = Dialect::NAMES.to_vec();
        targets.push("rrule");
        let index = Value::from(target.as_ref()).choice("a notation to convert to", &targets)?;
        self.with_spec(|spec| {
            Converter {
                schedule: self,
                spec,
                target: targets[index],
                dialect: Dialect::ALL.get(index).copied(),
            }
            .run()
        })
    }
}

struct Converter<'a> {
    schedule: &'a Schedule,
    spec: &'a Spec<'a>,
    target: &'static str,
    /// `None` for RRULE.
    dialect: Option<Dialect>,
}

impl Converter<'_> {
    fn run(&self) -> Result<Conversion> {
        let spec = self.spec;
        let lost = [
            (spec.reschedule.is_some(), "the moves of \"reschedule\""),
            (spec.offset.is_some(), "the offset"),
            (spec.during.is_some(), HOURS),
            (spec.file_zone().is_some(), "the zone that its VTIMEZONE defines"),
            (!spec.except.is_empty(), "the exceptions"),
            (!spec.overrides.is_empty() && self.dialect.is_some(), OVERRIDES),
        ];
        if let Some((_, what)) = lost.iter().find(|(is_present, _)| *is_present) {
            return Err(self.loses(what));
        }
        let text = match self.dialect {
            Some(dialect) => self.to_cron(dialect)?,
            None if !spec.overrides.is_empty() => self.to_edited_rule()?,
            None => self.to_rule()?,
        };
        let plain = self.build(&text, Value::Null)?;
        let (schedule, warning) = self.with_same_dst(&text, plain)?;

        // A start inside a change of clocks is the kind of thing that no text can say.
        let from = self.first()?.filter(|_| self.has_start()).unwrap_or(present());
        if !agree(&schedule, self.schedule, from - 2 * DAY, END, 32)? {
            return Err(self.loses("the exact times of the first runs"));
        }
        for (from, to) in spec
            .overrides
            .iter()
            .flat_map(|one| [Some(one.key), one.to])
            .flatten()
            .flat_map(|time| spec.named_by(time))
        {
            if !agree(&schedule, self.schedule, from, to, 32)? {
                return Err(self.loses(OVERRIDES));
            }
        }
        Ok(Conversion { text: text.into(), schedule, warnings: warning.into_iter().collect() })
    }

    #[cold]
    fn loses(&self, what: &str) -> Error {
        Error::new(ErrorCode::Unsupported, say!("converting to {0} would lose {1}", self.target, what))
    }

    fn build(&self, text: &str, dst: Value) -> Result<Schedule> {
        let mut builder = Schedule::builder(text).limits(self.schedule.limits());
        let dialect = self.dialect.map_or(Value::Null, |dialect| dialect.name().into());
        let is_in_utc = self.spec.named_zone.is_none() && self.spec.zone == Zone::UTC;
        let zone = if is_in_utc { Value::Null } else { self.spec.zone.into() };
        let lasting = self.spec.lasting.map_or(Value::Null, Value::from);
        for (key, value) in [("dialect", dialect), ("timezone", zone), ("dst", dst), ("lasting", lasting)] {
            if !matches!(value, Value::Null) {
                builder = builder.key(key, value);
            }
        }
        builder.build()
    }

    /// Whether the zone's clocks are ever off a clock at `offset` by other than whole steps.
    fn drifts(&self, step: i64, offset: i64) -> bool {
        self.spec
            .zone
            .segments(0, present() + CALENDAR_CYCLE)
            .any(|segment| (segment.offset - offset) % step != 0)
    }

    /// The first occurrence there ever is.
    fn first(&self) -> Result<Option<i64>> {
        self.schedule.next_epoch(Time::from_epoch_millis(EARLIEST - DAY))
    }

    fn has_start(&self) -> bool {
        self.spec.origin().is_some()
            || matches!(&self.spec.source, Source::Rule(recurrence) if recurrence.start.is_some())
            || matches!(self.spec.source, Source::At(_))
    }

    /// The source and its calendar as patterns, whose occurrences together are the schedule's, bounds apart.
    /// An elapsed interval is read on the clock `offset` ahead of UTC. Also gives the anchor's wall time.
    fn patterns(&self, offset: i64) -> Result<(Vec<Pattern>, i64)> {
        let spec = self.spec;
        let mut start = spec.origin().map_or(0, |start| start.wall_millis(&spec.zone));
        let mut patterns = match &spec.source {
            Source::Union(_) => return Err(self.loses("the union: convert its members one by one")),
            Source::At(_) => return Err(self.loses("the listed times")),
            Source::Edges(..) => return Err(self.loses(HOURS)),
            Source::Times(times) => self.daily_patterns(times)?,
            Source::Every(every) => {
                if every.is_elapsed() {
                    let anchor = spec.origin().unwrap_or(default_anchor(*every, spec.zone));
                    start = anchor.epoch_millis(&spec.zone)? + offset;
                }
                vec![Pattern::of_rule(&self.interval_rule(*every, start)?, start, false)]
            }
            source => {
                if let Source::Rule(recurrence) = source {
                    start = rule_start(spec, recurrence).0.unwrap_or(0);
                    if recurrence.dates.len() + recurrence.exdates.len() + recurrence.exrules.len() > 0 {
                        return Err(self.loses("the RDATE, EXDATE or EXRULE lines"));
                    }
                }
                vec![Pattern::of(spec).ok_or_else(|| self.loses("all but one of the rules"))?]
            }
        };
        if let Some(calendar) = &spec.calendar {
            let weekdays = calendar.plain_weekdays();
            let is_elapsed = matches!(spec.source, Source::Every(every) if every.is_elapsed());
            let reads_other_clock = spec.running_zone() != spec.zone
                || (is_elapsed && self.dialect.is_none() && !spec.zone.same_rules(&Zone::UTC));
            for pattern in &mut patterns {
                let can_narrow =
                    !pattern.either && pattern.positions.is_empty() && !pattern.has_nth_weekdays();
                pattern.weekdays &= weekdays.filter(|_| can_narrow && !reads_other_clock).unwrap_or(0);
                if pattern.weekdays == 0 {
                    return Err(self.loses("the calendar"));
                }
            }
        }
        if patterns.iter().any(|pattern| pattern.clock.is_empty()) || patterns.is_empty() {
            return Err(self.loses("its meaning, because it never runs"));
        }
        Ok((patterns, start))
    }

    /// One pattern if the times are every combination of their hours, minutes and seconds; else one for each.
    fn daily_patterns(&self, times: &[i64]) -> Result<Vec<Pattern>> {
        let times = sorted(times.to_vec());
        let clock = |times: &[i64]| {
            let mask = |size: i64| times.iter().fold(0, |mask, time| mask | 1 << (time / size % 60));
            Clock { hours: mask(HOUR), minutes: mask(MINUTE), seconds: mask(SECOND) }
        };
        if times.iter().any(|time| time % SECOND != 0) {
            return Err(self.loses("the fractions of a second"));
        }
        let together = if clock(&times).len() as usize == times.len() { times.len().max(1) } else { 1 };
        Ok(times.chunks(together).map(|times| Pattern::daily(clock(times))).collect())
    }

    fn interval_rule(&self, every: Duration, start: i64) -> Result<Rule> {
        let (frequency, interval) = match (every.months(), every.days(), every.millis()) {
            (_, _, millis) if millis % SECOND != 0 || start % SECOND != 0 => {
                return Err(self.loses("the fractions of a second"));
            }
            (months, 0, 0) if months % 12 == 0 => (Frequency::Yearly, months / 12),
            (months, 0, 0) => (Frequency::Monthly, months),
            (0, days, 0) if days % 7 == 0 => (Frequency::Weekly, days / 7),
            (0, days, 0) => (Frequency::Daily, days),
            (0, 0, millis) if millis % HOUR == 0 => (Frequency::Hourly, millis / HOUR),
            (0, 0, millis) if millis % MINUTE == 0 => (Frequency::Minutely, millis / MINUTE),
            (0, 0, millis) => (Frequency::Secondly, millis / SECOND),
            _ => return Err(self.loses("the interval's mix of units")),
        };
        if interval > i32::MAX.into() {
            return Err(self.loses("the interval's length"));
        }
        Ok(Rule { frequency, interval, skip: Skip::Backward, ..Rule::default() })
    }

    /// `plain` is the text under the target's own DST policy. Gives it the source's where that may matter.
    fn with_same_dst(&self, text: &str, plain: Schedule) -> Result<(Schedule, Option<Warning>)> {
        let is_elapsed = matches!(self.spec.source, Source::Every(every) if every.is_elapsed());
        let wanted = names(if is_elapsed { Policy::LITERAL } else { self.spec.policy() });
        let (native, zone) = plain.with_spec(|spec| (names(spec.policy()), spec.running_zone()));
        if wanted == native || zone.is_constant() {
            return Ok((plain, None));
        }
        let exact = self.build(text, Value::map([("gap", wanted.0.into()), ("fold", wanted.1.into())]))?;
        let next = exact.next_epoch(Time::from_epoch_millis(present()))?.unwrap_or(present());
        let from = self.first()?.unwrap_or(next).max(0) - DAY;
        // Only cron is sure to show every coincidence of dates and weekdays in one cycle.
        let mut needs_key = !matches!(self.spec.source, Source::Cron(_) | Source::Times(_));
        for segment in zone.segments(from, next + CALENDAR_CYCLE).skip(1) {
            let size = (segment.offset - segment.before).abs();
            if !agree(&plain, &exact, segment.start - size, segment.start + size, usize::MAX)? {
                needs_key = true;
                if segment.start >= present() || self.has_start() {
                    return Ok((exact, Some(self.dst_warning(wanted, native, zone.wall(segment.start)))));
                }
            }
        }
        Ok((if needs_key { exact } else { plain }, None))
    }

    fn dst_warning(&self, wanted: (&str, &str), native: (&str, &str), wall: i64) -> Warning {
        let message = say!(
            "{0} treats changes of clocks differently (gap {1} and fold {2}, not {3} and {4}), \
            which changes the runs on days such as {5}",
            self.target,
            native.0,
            native.1,
            wanted.0,
            wanted.1,
            iso_date(wall),
        );
        let hint =
            "use UTC or another time of day; the converted schedule's \"dst\" key keeps the runs in Kalends";
        Warning::new(WarningCode::DstPolicy, message.into(), hint.into(), Locale::ENGLISH)
    }
}

/// Whether two schedules have the same first `most` occurrences in a half-open span.
fn agree(one: &Schedule, other: &Schedule, from: i64, to: i64, most: usize) -> Result<bool> {
    let runs = |schedule: &Schedule| {
        let (mut runs, mut budget) = (Vec::new(), Budget::new(schedule.limits().steps));
        schedule.instants().list(from, to, &mut runs, most, &mut budget).map(|()| runs)
    };
    Ok(runs(one)? == runs(other)?)
}

/// A policy as the `dst` key spells it.
fn names(policy: Policy) -> (&'static str, &'static str) {
    let gap = if policy.gap == Gap::NextIfShort { Gap::Next } else { policy.gap };
    (GAPS.0[gap as usize], FOLDS.0[policy.fold as usize])
}
