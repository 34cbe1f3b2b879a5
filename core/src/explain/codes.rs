//! The stable names in warnings, explanations and inspections.

/// The kind of a [`Warning`](crate::Warning).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum WarningCode {
    /// There is no later run.
    Never,
    /// Both day fields are given, so either is enough.
    DayOr,
    /// A step starts again with its field, as `*/7` does each hour.
    UnevenStep,
    /// Some months lack the day.
    ShortMonth,
    /// A `*` is left in the minute or the second.
    EveryMinute,
    /// The clocks skip the time of a run.
    DstGap,
    /// The clocks repeat the time of a run.
    DstFold,
    /// The target of a conversion treats a change of clocks differently.
    DstPolicy,
    /// The expression looks like another dialect's.
    Dialect,
    /// The dialect's platform refuses it, or seems to read it otherwise.
    Platform,
    /// Its calendars' dates all lie in the past.
    CalendarEnds,
    /// A calendar runs out within 90 days, or has.
    CalendarEnding,
    /// A run is moved across `start` or `end`.
    MovedOut,
    /// An override or an exception names no occurrence.
    StaleException,
    /// Its start has an offset, but it names no zone and so runs in UTC.
    ZoneMissing,
    /// An event of an iCalendar file was left out.
    SkippedEvent,
    /// A check ran out of steps.
    SearchLimit,
}

impl WarningCode {
    /// As JavaScript and Python show it, such as `uneven_step`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// The part of a schedule that decided an [`Explanation`](crate::Explanation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The expression, rule, interval or list itself.
    Source,
    /// The key `calendar`.
    Calendar,
    /// A move off the dates that `reschedule` skips.
    Reschedule,
    /// A change of clocks.
    Dst,
    /// The key `offset`.
    Offset,
    /// The hours under `during`.
    During,
    /// An exception, or a rule's EXDATE or EXRULE.
    Except,
    /// The start or the anchor.
    Start,
    /// The end, or a rule's UNTIL.
    End,
    /// The limit, or a rule's COUNT.
    Limit,
    /// A skip or a move of one occurrence.
    Overrides,
}

impl Stage {
    /// As JavaScript and Python show it, such as `calendar`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What kind of schedule a text is: see [`inspect`](crate::inspect).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum TextForm {
    /// Cron's fields, bare or in `cron(…)`.
    Cron,
    /// Such as `@daily` or `@every 90m`.
    Macro,
    /// AWS's `rate(…)`.
    Rate,
    /// A recurrence rule, or iCalendar lines.
    Rrule,
    /// One time, bare or in `at(…)`.
    Time,
    /// Such as `1h30m`.
    Duration,
    /// ISO 8601's repeating interval.
    Interval,
}

impl TextForm {
    /// As JavaScript and Python show it, such as `rrule`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
