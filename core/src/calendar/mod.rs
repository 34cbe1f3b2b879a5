//! Calendars: sets of dates with no zone.

mod apply;
mod basic;
mod cache;
mod code;
mod covers;
mod dates;
mod derived;
mod fiscal;
mod ics;
mod lists;
mod moves;
mod periods;
mod ranks;
mod read;
mod recent;
mod scope;
mod tree;
mod typed;
mod write;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use chrono::NaiveDate;

pub use code::CodeCalendar;
pub(crate) use dates::Dates;
pub(crate) use derived::Operator;
pub(crate) use fiscal::Fiscal;
pub(crate) use ics::{Feed, Filter};
pub(crate) use lists::{Reach, Reaches};
pub use moves::By;
pub(crate) use moves::Mover;
pub(crate) use periods::{Per, Period};
pub(crate) use ranks::Ranks;
pub(crate) use read::{half_open, read_weekday};
pub(crate) use scope::{Scope, built_in};
pub(crate) use tree::{Bounds, Form, Reschedule, Tree};
pub(crate) use write::{canonical, replace_code, unnamed_code};

use crate::column::Shelf;
use crate::error::{Result, error};
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, to_date};
use crate::time::write_days;
use crate::{Limits, Value};

/// A set of dates with no zone. Clones are cheap, and share the cached years.
///
/// ```
/// use kalends::{Calendar, parse_date};
///
/// let holidays = Calendar::from_dates([parse_date("2026-12-25")?, parse_date("2026-12-28")?])?;
/// let working = Calendar::new("weekdays")?.difference(&holidays)?;
/// assert_eq!(working.add(parse_date("2026-12-24")?, 1)?, Some(parse_date("2026-12-29")?));
/// # Ok::<(), kalends::Error>(())
/// ```
///
/// # Errors
/// Every query fails with `OutOfRange` for a date outside years 1 to 9999, `CalendarFailed` if a code
/// calendar does, `NotCovered` if it needs a date outside `covers`, and `SearchLimit` if the work budget runs out.
#[derive(Clone)]
pub struct Calendar(Arc<Inner>);

struct Inner {
    written: Written,
    tree: Tree,
    document_size: usize,
    limits: Limits,
    ranks: Shelf<Ranks>,
}

enum Written {
    Document(Value),
    Code(Arc<dyn CodeCalendar>),
}

impl Calendar {
    /// Builds a calendar from its document, or from one of the names `all`, `weekdays` and `weekends`.
    ///
    /// # Errors
    /// A document that cannot be read, with the path to the fault.
    pub fn new(document: impl Into<Value>) -> Result<Self> {
        Self::with_limits(document, Limits::DEFAULT)
    }

    /// As [`new`](Self::new), with other limits.
    ///
    /// # Errors
    /// As for `new`.
    pub fn with_limits(document: impl Into<Value>, limits: Limits) -> Result<Self> {
        Self::read(document.into(), limits)
    }

    fn read(document: Value, limits: Limits) -> Result<Self> {
        let mut document_size = 0;
        document.measure(&limits, 0, &mut document_size)?;
        let tree = Scope::root(&limits).calendar(&document, 0)?.cached();
        let written = match document {
            Value::Calendar(calendar) => match &calendar.0.written {
                Written::Document(document) => Written::Document(document.clone()),
                Written::Code(code) => Written::Code(code.clone()),
            },
            document => Written::Document(document),
        };
        Ok(Self::of(written, tree, document_size, limits))
    }

    fn of(written: Written, tree: Tree, document_size: usize, limits: Limits) -> Self {
        Self(Arc::new(Inner { written, tree, document_size, limits, ranks: Shelf::default() }))
    }

    /// A calendar whose dates come from code. It may stand wherever a calendar does.
    ///
    /// ```
    /// use kalends::{Calendar, chrono::NaiveDate, parse_date};
    ///
    /// let leap_days = Calendar::from_code(|year| Vec::from_iter(NaiveDate::from_ymd_opt(year, 2, 29)));
    /// assert_eq!(leap_days.next(parse_date("2027-01-01")?)?, Some(parse_date("2028-02-29")?));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn from_code(code: impl CodeCalendar) -> Self {
        let code: Arc<dyn CodeCalendar> = Arc::new(code);
        let tree = Tree::new(Form::Code, Dates::from_code(code.clone()), Bounds::default());
        Self::of(Written::Code(code), tree, 1, Limits::DEFAULT)
    }

    /// The same dates, searched as quickly, in a calendar that is stored and compared as `code`.
    #[cfg(feature = "engine")]
    pub(crate) fn written_as_code(&self, code: impl CodeCalendar) -> Self {
        Self::of(Written::Code(Arc::new(code)), self.0.tree.clone(), 1, self.0.limits)
    }

    /// The code behind a calendar made by [`from_code`](Self::from_code).
    pub fn code(&self) -> Option<&dyn CodeCalendar> {
        match &self.0.written {
            Written::Code(code) => Some(&**code),
            Written::Document(_) => None,
        }
    }

    /// The limits that it was built with.
    pub fn limits(&self) -> Limits {
        self.0.limits
    }

    /// Whether `date` is one of its dates.
    pub fn contains(&self, date: NaiveDate) -> Result<bool> {
        self.dates().contains(day(date)?, &mut self.budget())
    }

    /// The dates from `start` up to, not including, `end`.
    pub fn between(&self, start: NaiveDate, end: NaiveDate) -> Result<Vec<NaiveDate>> {
        Ok(self.days(start, end)?.into_iter().map(to_date).collect())
    }

    /// How many dates there are from `start` up to, not including, `end`.
    pub fn count(&self, start: NaiveDate, end: NaiveDate) -> Result<u64> {
        self.dates().count(day(start)?, day(end)?, &mut self.budget())
    }

    /// [`count`](Self::count) from `start` to `end`, or minus the count from `end` to `start` if that is earlier.
    pub fn distance(&self, start: NaiveDate, end: NaiveDate) -> Result<i64> {
        let count = self.count(start.min(end), start.max(end))? as i64;
        Ok(if end < start { -count } else { count })
    }

    /// `date` if it is one of its dates, and otherwise where `by` moves it: a convention such as `following`
    /// or a number of days, as in `reschedule`.
    ///
    /// ```
    /// use kalends::{By, Calendar, parse_date};
    ///
    /// let rolled = Calendar::new("weekdays")?.roll(parse_date("2027-01-31")?, By::ModifiedFollowing)?;
    /// assert_eq!(rolled, Some(parse_date("2027-01-29")?));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn roll(&self, date: NaiveDate, by: impl Into<Value>) -> Result<Option<NaiveDate>> {
        self.rolled(date, By::from_value(&by.into())?)
    }

    pub(crate) fn rolled(&self, date: NaiveDate, by: By) -> Result<Option<NaiveDate>> {
        Ok(by.roll(day(date)?, self.dates(), &mut self.budget())?.map(to_date))
    }

    /// The first date strictly after `date`.
    pub fn next(&self, date: NaiveDate) -> Result<Option<NaiveDate>> {
        self.add(date, 1)
    }

    /// The last date strictly before `date`.
    pub fn prev(&self, date: NaiveDate) -> Result<Option<NaiveDate>> {
        self.add(date, -1)
    }

    /// The nth of its dates after `date`, which need not be one of them; before it if `n` is negative.
    /// For 0 it is `date` itself or else the next.
    pub fn add(&self, date: NaiveDate, n: i64) -> Result<Option<NaiveDate>> {
        Ok(self.dates().step(day(date)?, n, &mut self.budget())?.map(to_date))
    }

    /// The dates in either calendar.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(Operator::Union, other)
    }

    /// The dates in both calendars.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(Operator::Intersection, other)
    }

    /// The dates that are not in `other`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(Operator::Difference, other)
    }

    /// The dates in exactly one of the two.
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self> {
        self.combine(Operator::Xor, other)
    }

    /// A plain list of the dates from `start` up to, not including, `end`, which can be stored even if
    /// they came from code.
    pub fn freeze(&self, start: NaiveDate, end: NaiveDate) -> Result<Self> {
        Self::read(Value::map([("dates", self.listed(start, end)?)]), self.0.limits)
    }

    /// As [`freeze`](Self::freeze), with `covers` set, so that a query beyond those dates fails.
    ///
    /// # Errors
    /// `Invalid` unless `end` is after `start`.
    pub fn freeze_strict(&self, start: NaiveDate, end: NaiveDate) -> Result<Self> {
        let covers = (day(start)?, day(end)? - 1);
        if covers.0 > covers.1 {
            return Err(error!(Invalid, "the calendar would cover no dates: the end is not after the start"));
        }
        let keys = [("dates", self.listed(start, end)?), ("covers", write_days(covers).into())];
        Self::read(Value::map(keys), self.0.limits)
    }

    fn listed(&self, start: NaiveDate, end: NaiveDate) -> Result<Value> {
        let days = self.days(start, end)?;
        let runs = days.chunk_by(|day, next| day + 1 == *next);
        Ok(Value::list(runs.map(|run| write_days((run[0], run[run.len() - 1])))))
    }

    /// The document, which rebuilds an equal calendar.
    ///
    /// # Errors
    /// `Invalid` if it holds a code calendar; [`freeze`](Self::freeze) it first.
    pub fn to_document(&self) -> Result<Value> {
        let mut document = self.to_live_document();
        replace_code(&mut document, &mut |_| Err(unnamed_code()))?;
        Ok(document)
    }

    /// As [`to_document`](Self::to_document), with code calendars left in place.
    pub fn to_live_document(&self) -> Value {
        match &self.0.written {
            Written::Document(document) => canonical(document),
            Written::Code(_) => Value::Calendar(self.clone()),
        }
    }

    pub(crate) fn document_size(&self) -> usize {
        self.0.document_size
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.0.tree
    }

    pub(crate) fn ranks(&self) -> &Shelf<Ranks> {
        &self.0.ranks
    }

    pub(crate) fn dates(&self) -> &Dates {
        &self.0.tree.dates
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.0.limits.steps)
    }

    pub(crate) fn days(&self, start: NaiveDate, end: NaiveDate) -> Result<Vec<Day>> {
        let days = self.dates().list(day(start)?, day(end)?, &mut self.budget())?;
        self.0.limits.check_results(days.len())?;
        Ok(days)
    }

    fn combine(&self, operator: Operator, other: &Self) -> Result<Self> {
        let mut members = match &self.0.written {
            // Members fold from the left, so a chain of one operator stays flat however long it grows.
            Written::Document(Value::Map(entries)) => match &entries[..] {
                [(key, Value::List(members))] if key == operator.key() && members.iter().all(is_built) => {
                    members.clone()
                }
                _ => vec![self.clone().into()],
            },
            _ => vec![self.clone().into()],
        };
        members.push(other.clone().into());
        Self::read(Value::map([(operator.key(), members.into())]), self.0.limits)
    }
}

/// Whether a member brings its tree, and so its cached years, with it.
fn is_built(member: &Value) -> bool {
    matches!(member, Value::Calendar(_))
}

fn day(date: NaiveDate) -> Result<Day> {
    Some(date.to_epoch_days()).filter(|day| (FIRST_DAY..=END_DAY).contains(day)).ok_or_else(outside_years)
}

#[cold]
pub(crate) fn outside_years() -> crate::Error {
    error!(OutOfRange, "the date is outside years 1 to 9999")
}

/// Calendars are equal if their documents are. Code calendars compare by identity.
impl PartialEq for Calendar {
    fn eq(&self, other: &Self) -> bool {
        match (self.code(), other.code()) {
            (None, None) => {
                Arc::ptr_eq(&self.0, &other.0) || self.to_live_document() == other.to_live_document()
            }
            (one, other) => one.map(CodeCalendar::identity) == other.map(CodeCalendar::identity),
        }
    }
}

impl Eq for Calendar {}

impl Hash for Calendar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.code() {
            Some(code) => code.identity().hash(state),
            None => self.to_live_document().hash(state),
        }
    }
}

impl fmt::Debug for Calendar {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.code() {
            Some(_) => formatter.write_str("Calendar(code)"),
            None => formatter.debug_tuple("Calendar").field(&self.to_live_document()).finish(),
        }
    }
}
