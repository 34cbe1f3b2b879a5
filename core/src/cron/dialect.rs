//! How each system reads a cron expression.

use std::fmt;
use std::str::FromStr;

use super::field::Unit;
use crate::document::Value;
use crate::error::{Error, Result, error};
use crate::language::{Meaning, key};
use crate::time::dst::{Fold, Gap, Policy};

/// A system's way of reading cron.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Debian cron, plus the extensions that cannot change the meaning of a valid crontab line.
    Unix,
    /// The Java scheduler.
    Quartz,
    /// Amazon EventBridge.
    Aws,
    /// Workers' cron triggers, which use the saffron library.
    Cloudflare,
    /// Its `CronExpression`.
    Spring,
    /// CronJobs, which use robfig/cron.
    Kubernetes,
    /// The npm package.
    NodeCron,
    /// The Python package.
    Croniter,
    /// The npm package.
    CronParser,
    /// APScheduler 3's `CronTrigger.from_crontab`.
    Apscheduler,
}

impl AsRef<str> for Dialect {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::from_value(&name.into())
    }
}

/// Syntax that only some dialects have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Macros,
    ZonePrefix,
    QuestionMark,
    FullNames,
    ReversedRange,
    /// `5/20`
    OpenStep,
    /// `/15`
    BareStep,
    /// `*/90` in minutes
    OversizedStep,
    /// `L`, `FRI#3` and the last of a weekday
    Specials,
    /// `15W`
    NearestWeekday,
    /// `L-3` and `LW`
    FromMonthEnd,
    /// `L-3W`
    WeekdayFromMonthEnd,
    SpecialsInLists,
    /// `L` alone as the weekday, meaning Saturday
    BareLastWeekday,
    Hash,
}

/// What `31W` does in a month without that day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShortMonth {
    Skip,
    /// It counts from the month's last day.
    Clamp,
    /// It fires only if the missing day would be a Saturday just past the end.
    Spill,
    /// As `Skip`, and it also skips a month that ends on that day, if the day is a Sunday.
    SkipLastSunday,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 10] = [
        Self::Unix,
        Self::Quartz,
        Self::Aws,
        Self::Cloudflare,
        Self::Spring,
        Self::Kubernetes,
        Self::NodeCron,
        Self::Croniter,
        Self::CronParser,
        Self::Apscheduler,
    ];
    pub(crate) const NAMES: [&str; 10] = [
        "unix",
        "quartz",
        "aws",
        "cloudflare",
        "spring",
        "kubernetes",
        "node-cron",
        "croniter",
        "cron-parser",
        "apscheduler",
    ];

    pub(crate) fn from_value(value: &Value) -> Result<Self> {
        Ok(Self::ALL[value.choice("a cron dialect", &Self::NAMES)?])
    }

    /// Its name in documents, such as `node-cron`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        use Dialect::*;
        match feature {
            Feature::Macros => !matches!(self, Quartz | Aws | Cloudflare | Apscheduler),
            Feature::ZonePrefix => self == Unix,
            Feature::QuestionMark => !matches!(self, Cloudflare | Apscheduler),
            Feature::FullNames => matches!(self, Unix | NodeCron),
            Feature::ReversedRange => !matches!(self, Spring | Kubernetes | CronParser | Apscheduler),
            Feature::OpenStep => self != NodeCron,
            Feature::BareStep => self == Quartz,
            Feature::OversizedStep => !matches!(self, Quartz | Cloudflare),
            Feature::Specials => !matches!(self, Kubernetes | Apscheduler),
            Feature::NearestWeekday => !matches!(self, Kubernetes | CronParser | Apscheduler),
            Feature::FromMonthEnd => !matches!(self, Kubernetes | Croniter | CronParser | Apscheduler),
            Feature::WeekdayFromMonthEnd => matches!(self, Unix | Quartz | Aws | Cloudflare),
            Feature::SpecialsInLists => !matches!(self, Quartz | Aws | Cloudflare),
            Feature::BareLastWeekday => matches!(self, Quartz | Aws | Cloudflare),
            Feature::Hash => matches!(self, Unix | Croniter | CronParser),
        }
    }

    /// Refuses a feature that this dialect lacks; `what` names it.
    #[inline]
    pub(super) fn require(self, feature: Feature, what: impl Into<Meaning>) -> Result<()> {
        if self.has(feature) { Ok(()) } else { Err(self.refuses(what)) }
    }

    #[cold]
    pub(super) fn refuses(self, what: impl Into<Meaning>) -> Error {
        error!(Unsupported, key::REFUSES, self.name(), what)
    }

    /// The orders of fields that it accepts, shortest first.
    pub(crate) fn layouts(self) -> &'static [&'static [Unit]] {
        use Unit::*;
        const FIVE: &[Unit] = &[Minute, Hour, Day, Month, Weekday];
        const SIX: &[Unit] = &[Second, Minute, Hour, Day, Month, Weekday];
        const SEVEN: &[Unit] = &[Second, Minute, Hour, Day, Month, Weekday, Year];
        match self {
            Self::Unix => &[FIVE, SIX, SEVEN],
            Self::Quartz => &[SIX, SEVEN],
            Self::Aws => &[&[Minute, Hour, Day, Month, Weekday, Year]],
            Self::Cloudflare | Self::Kubernetes | Self::Apscheduler => &[FIVE],
            Self::CronParser => &[
                &[Weekday],
                &[Month, Weekday],
                &[Day, Month, Weekday],
                &[Hour, Day, Month, Weekday],
                FIVE,
                SIX,
            ],
            Self::Spring => &[SIX],
            Self::NodeCron => &[FIVE, SIX],
            Self::Croniter => &[
                FIVE,
                &[Minute, Hour, Day, Month, Weekday, Second],
                &[Minute, Hour, Day, Month, Weekday, Second, Year],
            ],
        }
    }

    /// Whether weekdays run from Sunday, 1, to Saturday, 7.
    pub(crate) fn sunday_is_one(self) -> bool {
        matches!(self, Self::Quartz | Self::Aws | Self::Cloudflare)
    }

    /// The number that stands for Monday.
    pub(crate) fn monday(self) -> u32 {
        if self == Self::Apscheduler { 0 } else { 1 + u32::from(self.sunday_is_one()) }
    }

    /// How the month's last day is written, if it can be.
    pub(crate) fn last_day(self) -> Option<&'static str> {
        if self == Self::Apscheduler { Some("last") } else { self.has(Feature::Specials).then_some("L") }
    }

    /// The least and the most that may be written in a field.
    pub(crate) fn range(self, unit: Unit) -> (u32, u32) {
        match (unit, self) {
            (Unit::Second | Unit::Minute, _) => (0, 59),
            (Unit::Hour, _) => (0, 23),
            (Unit::Day, _) => (1, 31),
            (Unit::Month, _) => (1, 12),
            (Unit::Weekday, Self::Kubernetes | Self::Apscheduler) => (0, 6),
            (Unit::Weekday, _) => (self.sunday_is_one().into(), 7),
            (Unit::Year, Self::Quartz | Self::Aws) => (1970, 2199),
            (Unit::Year, Self::Croniter) => (1970, 2099),
            (Unit::Year, _) => (1970, 9999),
        }
    }

    /// What `*` spans, which differs from the range where Sunday has two numbers.
    pub(crate) fn wildcard(self, unit: Unit) -> (u32, u32) {
        match unit {
            Unit::Weekday if self.sunday_is_one() || self == Self::Spring => (1, 7),
            Unit::Weekday if self != Self::CronParser => (0, 6),
            _ => self.range(unit),
        }
    }

    pub(super) fn short_month(self) -> ShortMonth {
        match self {
            Self::Croniter => ShortMonth::Clamp,
            Self::Quartz | Self::Cloudflare => ShortMonth::Spill,
            Self::Spring => ShortMonth::SkipLastSunday,
            _ => ShortMonth::Skip,
        }
    }

    /// `fixed_time` says that the system takes the job for one at a time of day, and not a frequent one.
    pub(crate) fn dst(self, fixed_time: bool) -> Policy {
        match self {
            Self::Quartz => Policy { gap: Gap::Skip, fold: Fold::Last },
            Self::Aws | Self::NodeCron => Policy { gap: Gap::Skip, fold: Fold::First },
            Self::Kubernetes | Self::Spring => Policy::LITERAL,
            Self::Apscheduler => Policy { gap: Gap::Shift, fold: Fold::Both },
            Self::Croniter if fixed_time => Policy { gap: Gap::Next, fold: Fold::Both },
            Self::CronParser if fixed_time => Policy::SHIFT_FIRST,
            _ if fixed_time => Policy { gap: Gap::NextIfShort, fold: Fold::First },
            _ => Policy::LITERAL,
        }
    }
}
