//! Schedules: a document is read into a [`Spec`], which compiles to the points that queries search.

mod bare_cron;
mod builder;
mod compile;
pub mod cron_only;
mod edit;
mod extents;
mod form;
mod kept;
mod keys;
mod lapse;
mod origin;
mod overrides;
#[cfg(feature = "engine")]
mod packed;
mod preview;
mod query;
mod repeating;
mod rezone;
mod source;
mod spacing;
mod spans;
mod spec;
mod split;
#[cfg(feature = "engine")]
mod windows;
mod write;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

pub use builder::ScheduleBuilder;
use extents::ByExtent;
pub(crate) use form::{Form, recognise};
use kept::Kept;
pub use keys::{Fold, Gap};
pub(crate) use lapse::Lapse;
pub(crate) use overrides::{Claim, Override};
#[cfg(feature = "engine")]
pub(crate) use packed::WeakSchedule;
pub use preview::Preview;
pub use query::Occurrences;
pub(crate) use query::to_datetime;
#[cfg(feature = "cli")]
pub(crate) use source::SOURCES;
pub(crate) use source::Source;
pub(crate) use spec::{FOLDS, GAPS, Spec};

use crate::calendar::Scope;
use crate::document::{identity, named_code, without_code};
use crate::error::{Error, Result};
use crate::limits::BoxedLimits;
use crate::points::Set;
use crate::{Calendar, Limits, Value, Zone};

/// When something runs: cron, an RRULE, an interval or listed times, shaped by a zone, calendars and bounds.
///
/// Schedules are immutable, and clones are cheap. Two are equal if their documents are.
///
/// ```
/// use kalends::{By, Calendar, Schedule, Time};
///
/// let payday = Schedule::cron("0 10 L * *")
///     .timezone("Europe/London")
///     .reschedule(&Calendar::new("weekends")?, By::Preceding)
///     .build()?;
/// let next = payday.next("2027-01-01".parse::<Time>()?)?;
/// assert_eq!(next.unwrap().to_rfc3339(), "2027-01-29T10:00:00+00:00");
/// # Ok::<(), kalends::Error>(())
/// ```
///
/// # Errors
/// Every query fails with `OutOfRange` for a time outside years 1 to 9999, `CalendarFailed` if a code
/// calendar does, `NotCovered` if it needs a date outside a calendar's `covers`, and `SearchLimit` if the work
/// budget runs out. "Never" is an empty answer, not an error.
#[derive(Clone)]
pub struct Schedule(Arc<Inner>);

struct Inner {
    instants: Set,
    zone: Zone,
    /// The half-open span in which both the instant and the wall time lie in years 1 to 9999.
    range: (i64, i64),
    is_plain: bool,
    has_moves: bool,
    /// Its source is a rule that starts on a date.
    is_all_day: bool,
    limits: BoxedLimits,
    /// Kept in place of the much larger `Spec`, which is read again when it is needed.
    written: Kept,
    document_size: usize,
    /// Worked out when first asked for, as a host asks at every run.
    lapses: OnceLock<Box<Result<Vec<Lapse>>>>,
    /// Likewise, for spans.
    extents: OnceLock<Box<Result<ByExtent>>>,
}

/// A schedule as it was given: text, a document's keys, or text with more keys.
#[derive(Clone, Default)]
struct Written {
    text: Option<String>,
    keys: Vec<(String, Value)>,
}

impl Schedule {
    /// Builds a schedule from a document, or from text that is recognised by its form.
    ///
    /// # Errors
    /// What cannot be read, with a span in the text or a path in the document.
    pub fn new(source: impl Into<Value>) -> Result<Self> {
        Self::builder(source).build()
    }

    /// Starts from text, a document or another schedule, to add keys or set limits.
    pub fn builder(source: impl Into<Value>) -> ScheduleBuilder {
        ScheduleBuilder::new(source.into())
    }

    /// The zone that wall times are read in and occurrences are shown in.
    pub fn zone(&self) -> Zone {
        self.0.zone
    }

    /// The limits that it was built with.
    pub fn limits(&self) -> Limits {
        *self.limits_ref()
    }

    /// Whether it is one source with no calendars or exceptions, so that finding an occurrence is quick
    /// and runs none of the host's code.
    pub fn is_plain(&self) -> bool {
        self.0.is_plain
    }

    /// The document, which rebuilds an equal schedule. A code calendar named under `calendars` is written as
    /// its name, and has to be supplied again: see [`code_calendars`](Self::code_calendars).
    ///
    /// # Errors
    /// `Invalid` if a code calendar has no name, or shares its name with a different calendar.
    pub fn to_document(&self) -> Result<Value> {
        without_code(self.to_live_document()).map(|(document, _)| document)
    }

    /// As [`to_document`](Self::to_document), with code calendars left in place.
    pub fn to_live_document(&self) -> Value {
        self.with_spec(|spec| write::document(spec))
    }

    /// The named code calendars that [`to_document`](Self::to_document) leaves out.
    pub fn code_calendars(&self) -> Vec<(String, Calendar)> {
        if self.is_plain() { Vec::new() } else { named_code(&self.to_live_document()) }
    }

    pub(crate) fn document_size(&self) -> usize {
        self.0.document_size
    }

    /// Whether a schedule document can have this key.
    #[cfg(feature = "engine")]
    pub(crate) fn has_key(key: &str) -> bool {
        spec::KEYS.contains(&key)
    }

    /// Whether its zone is its own choice, and not the default.
    pub(crate) fn names_zone(&self) -> bool {
        self.with_spec(|spec| match &spec.source {
            Source::Rule(rule) if rule.start.as_ref().is_some_and(|start| start.zone.is_some()) => true,
            Source::Edges(hours, _) if hours.named_zone.is_some() => true,
            _ => spec.named_zone.is_some(),
        })
    }

    /// Whether it is an `every` with no `start` or `anchor`.
    #[cfg(feature = "engine")]
    pub(crate) fn is_free_interval(&self) -> bool {
        self.with_spec(|spec| matches!(spec.source, Source::Every(_)) && spec.origin().is_none())
    }

    pub(crate) fn instants(&self) -> &Set {
        &self.0.instants
    }

    /// Looks at the parsed document.
    pub(crate) fn with_spec<T>(&self, look: impl FnOnce(&mut Spec) -> T) -> T {
        let written = self.0.written.read();
        let spec = Spec::read_written(&written, &Scope::root(self.limits_ref()));
        // `expect` would bring `Debug` formatting into the wasm.
        look(
            &mut spec
                .unwrap_or_else(|_| unreachable!("it was read once already, when the schedule was built")),
        )
    }

    /// A schedule with the same limits, whose document is this one's after `change`.
    fn changed(&self, change: &dyn Fn(&mut Spec) -> Result<()>) -> Result<Self> {
        let document = self.with_spec(|spec| change(spec).map(|()| write::document(spec)))?;
        Self::builder(document).limits(self.limits()).build()
    }

    #[inline]
    fn limits_ref(&self) -> &Limits {
        &self.0.limits
    }
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl PartialEq for Schedule {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || identity(self.to_live_document()) == identity(other.to_live_document())
    }
}

impl Eq for Schedule {}

impl Hash for Schedule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        identity(self.to_live_document()).hash(state);
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Schedule").field(&self.to_live_document()).finish()
    }
}
