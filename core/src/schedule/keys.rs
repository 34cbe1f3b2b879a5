//! A schedule's keys as typed calls. Each writes what [`key`](crate::Builder::key) would.

use chrono::NaiveTime;

use super::spec::{FOLDS, GAPS};
use super::{Schedule, ScheduleBuilder};
use crate::{By, Calendar, Dialect, Duration, Hours, Time, Value};

/// What becomes of a wall time that the clocks jump over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// It does not run.
    Skip,
    /// It runs at the first instant after the gap.
    Next,
    /// It moves by the gap's length.
    Shift,
}

/// Which passes of a wall time run, where the clocks show it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// The earlier.
    First,
    /// The later.
    Last,
    /// Each.
    Both,
}

impl Schedule {
    /// Starts from a cron expression.
    ///
    /// ```
    /// use kalends::{Dialect, Schedule, parse_date};
    ///
    /// let mondays = Schedule::cron("0 0 9 ? * 2").dialect(Dialect::Quartz).build()?;
    /// assert_eq!(mondays.next(parse_date("2027-01-01")?)?.unwrap().to_rfc3339(), "2027-01-04T09:00:00+00:00");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn cron(expression: &str) -> ScheduleBuilder {
        Self::from_source("cron", expression.into())
    }

    /// Starts from an RFC 5545 rule, with or without its `DTSTART` and other lines.
    ///
    /// ```
    /// use kalends::{Schedule, parse_date};
    ///
    /// let start = parse_date("2027-01-01")?;
    /// let last_fridays = Schedule::rrule("FREQ=MONTHLY;BYDAY=-1FR").start(start).limit(3).build()?;
    /// assert_eq!(last_fridays.iter(start).count(), 3);
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn rrule(text: &str) -> ScheduleBuilder {
        Self::from_source("rrule", text.into())
    }

    /// Starts from an interval, which counts from the [`start`](ScheduleBuilder::start) or
    /// [`anchor`](ScheduleBuilder::anchor).
    pub fn every(interval: Duration) -> ScheduleBuilder {
        Self::from_source("every", interval.into())
    }

    /// Starts from listed times.
    pub fn at(times: impl IntoIterator<Item = impl Into<Time>>) -> ScheduleBuilder {
        Self::from_source("at", Value::list(times.into_iter().map(Into::<Time>::into)))
    }

    /// Starts from times of day.
    pub fn daily(times: impl IntoIterator<Item = NaiveTime>) -> ScheduleBuilder {
        Self::from_source("times", Value::list(times.into_iter().map(|time| time.to_string())))
    }

    /// Starts from the occurrences of any of several schedules.
    pub fn union(members: impl IntoIterator<Item = Schedule>) -> ScheduleBuilder {
        Self::from_source("union", Value::list(members))
    }

    fn from_source(key: &str, source: Value) -> ScheduleBuilder {
        Self::builder(Value::map([(key, source)]))
    }
}

impl ScheduleBuilder {
    /// Whose cron the expression is.
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.key("dialect", dialect)
    }

    /// What `H` in a cron expression is hashed from.
    pub fn seed(self, seed: &str) -> Self {
        self.key("seed", seed)
    }

    /// Where an interval or a rule counts from, if not from its start.
    pub fn anchor(self, time: impl Into<Time>) -> Self {
        self.key("anchor", time.into())
    }

    /// Keeps the occurrences on the calendar's dates.
    pub fn calendar(self, calendar: &Calendar) -> Self {
        self.key("calendar", calendar.clone())
    }

    /// Moves the occurrences that fall on the dates of `skip`.
    pub fn reschedule(self, skip: &Calendar, by: By) -> Self {
        self.key("reschedule", Value::map([("skip", skip.clone().into()), ("by", by.into())]))
    }

    /// Says what happens where the clocks change, in place of the source's own habit.
    ///
    /// ```
    /// use kalends::{Fold, Gap, Schedule, parse_date};
    ///
    /// let nightly = Schedule::cron("30 2 * * *").timezone("Europe/Berlin").dst(Gap::Skip, Fold::Last).build()?;
    /// assert_eq!(nightly.next(parse_date("2027-03-28")?)?.unwrap().to_rfc3339(), "2027-03-29T02:30:00+02:00");
    /// assert_eq!(nightly.next(parse_date("2027-10-31")?)?.unwrap().to_rfc3339(), "2027-10-31T02:30:00+01:00");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn dst(self, gap: Gap, fold: Fold) -> Self {
        let (gap, fold) = (GAPS.0[gap as usize], FOLDS.0[fold as usize]);
        self.key("dst", Value::map([("gap", gap.into()), ("fold", fold.into())]))
    }

    /// Makes each occurrence this much later.
    pub fn later_by(self, duration: Duration) -> Self {
        self.key("offset", duration)
    }

    /// Makes each occurrence this much earlier.
    pub fn earlier_by(self, duration: Duration) -> Self {
        self.key("offset", format!("-{duration}"))
    }

    /// Keeps the occurrences that come while the hours are open.
    pub fn during(self, hours: &Hours) -> Self {
        self.key("during", hours.clone())
    }

    /// Leaves out these schedules' occurrences, for as long as each lasts.
    pub fn except(self, exceptions: impl IntoIterator<Item = Schedule>) -> Self {
        self.key("except", Value::list(exceptions))
    }

    /// The earliest time that it may run.
    pub fn start(self, time: impl Into<Time>) -> Self {
        self.key("start", time.into())
    }

    /// The latest time that it may run; a date includes its day.
    pub fn end(self, time: impl Into<Time>) -> Self {
        self.key("end", time.into())
    }

    /// How many occurrences there are from its start.
    pub fn limit(self, count: u32) -> Self {
        self.key("limit", i64::from(count))
    }

    /// How long each occurrence lasts.
    pub fn lasting(self, length: Duration) -> Self {
        self.key("lasting", length)
    }
}
