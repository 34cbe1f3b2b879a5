//! Hours: when something is open. A document is read into an [`HoursSpec`], which compiles to an `Opening`.

mod free;
mod measure;
mod opening;
mod points;
mod query;
mod ranks;
mod read;
mod write;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) use measure::{Exact, OpenTime};
use opening::Opening;
pub(crate) use points::{Edges, Side};
pub(crate) use ranks::OpenRanks;
pub(crate) use read::{DaySpans, HoursSpec};

use crate::calendar::Scope;
use crate::column::Shelf;
use crate::document::{identity, measure_entries, merge, named_code, resolve_local_zone, without_code};
use crate::error::Result;
use crate::{Builder, Calendar, Limits, Value, Zone};

/// Working hours or market sessions: spans of wall time on each date, in a zone.
///
/// Hours are immutable, and clones are cheap. Two are equal if their documents are.
///
/// ```
/// use kalends::{Hours, Time, Value, chrono::TimeDelta};
///
/// let open = Value::map([("mon-fri", "09:00-17:00".into())]);
/// let support = Hours::builder(Value::map([("open", open)])).timezone("America/New_York").build()?;
/// let deadline = support.add("2027-03-12T16:00".parse::<Time>()?, TimeDelta::hours(2))?;
/// assert_eq!(deadline.unwrap().to_rfc3339(), "2027-03-15T10:00:00-04:00");
/// # Ok::<(), kalends::Error>(())
/// ```
///
/// # Errors
/// Every query can fail as those of a [`Calendar`] can. "There is no such instant" is `None`, not an error.
#[derive(Clone)]
pub struct Hours(Arc<Inner>);

struct Inner {
    keys: Vec<(String, Value)>,
    opening: Arc<Opening>,
    document_size: usize,
    limits: Limits,
    ranks: Shelf<OpenRanks>,
}

impl Builder<Hours> {
    /// Reads and compiles the hours.
    ///
    /// # Errors
    /// What cannot be read, with its path in the document.
    pub fn build(self) -> Result<Hours> {
        let (mut keys, limits) = match self.source {
            Value::Hours(hours) => (hours.0.keys.clone(), hours.0.limits),
            Value::Map(keys) => (keys, Limits::DEFAULT),
            other => return Err(read::not_hours(&other)),
        };
        let (limits, mut document_size) = (self.limits.map_or(limits, |given| *given), 0);
        measure_entries(&keys, &limits, 0, &mut document_size)?;
        measure_entries(&self.keys, &limits, 0, &mut document_size)?;
        merge(&mut keys, self.keys);
        resolve_local_zone(&mut keys, self.local_zone)?;
        let opening = HoursSpec::read(&keys, &Scope::root(&limits), 0, Zone::UTC)?.compile();
        Ok(Hours(Arc::new(Inner { keys, opening, document_size, limits, ranks: Shelf::default() })))
    }
}

impl Hours {
    /// Builds hours from their document.
    ///
    /// # Errors
    /// What cannot be read, with its path in the document.
    pub fn new(document: impl Into<Value>) -> Result<Self> {
        Self::builder(document).build()
    }

    /// Starts from a document or other hours, to add keys or set limits.
    pub fn builder(source: impl Into<Value>) -> Builder<Self> {
        Builder::new(source.into())
    }

    /// The zone that spans and wall times are read in, and answers are shown in.
    pub fn zone(&self) -> Zone {
        self.0.opening.zone
    }

    /// The limits that they were built with.
    pub fn limits(&self) -> Limits {
        self.0.limits
    }

    /// The document, which rebuilds equal hours. Code calendars are stored as a
    /// [`Schedule`](crate::Schedule::to_document)'s are.
    ///
    /// # Errors
    /// `Invalid` if a code calendar has no name.
    pub fn to_document(&self) -> Result<Value> {
        without_code(self.to_live_document()).map(|(document, _)| document)
    }

    /// As [`to_document`](Self::to_document), with code calendars left in place.
    pub fn to_live_document(&self) -> Value {
        self.with_spec(|spec| spec.document())
    }

    /// The named code calendars that [`to_document`](Self::to_document) leaves out.
    pub fn code_calendars(&self) -> Vec<(String, Calendar)> {
        named_code(&self.to_live_document())
    }

    pub(crate) fn document_size(&self) -> usize {
        self.0.document_size
    }

    pub(crate) fn ranks(&self) -> &Shelf<OpenRanks> {
        &self.0.ranks
    }

    fn keys(&self) -> &[(String, Value)] {
        &self.0.keys
    }

    /// Looks at the parsed document.
    pub(crate) fn with_spec<T>(&self, look: impl FnOnce(&HoursSpec) -> T) -> T {
        let spec = HoursSpec::read(&self.0.keys, &Scope::root(&self.0.limits), 0, Zone::UTC);
        look(&spec.unwrap_or_else(|_| unreachable!("it was read once already, when the hours were built")))
    }
}

impl PartialEq for Hours {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || identity(self.to_live_document()) == identity(other.to_live_document())
    }
}

impl Eq for Hours {}

impl Hash for Hours {
    fn hash<H: Hasher>(&self, state: &mut H) {
        identity(self.to_live_document()).hash(state);
    }
}

impl fmt::Debug for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Hours").field(&self.to_live_document()).finish()
    }
}
