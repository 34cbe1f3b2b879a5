//! The `Calendar` class.

use kalends::Limits;
use kalends::chrono::NaiveDate;
use kalends::column::{CalendarMethod, Convention, Question};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use crate::code_calendar::Owners;
use crate::error::Result;
use crate::read::{self, Place, Reader};
use crate::{call_core, column, explain, time, write};

type Any<'py> = Bound<'py, PyAny>;
type Operation = fn(&kalends::Calendar, &kalends::Calendar) -> kalends::Result<kalends::Calendar>;

/// A set of dates with no zone.
///
/// `source` is a name, a document, a collection of dates, a function from a year to its dates, or
/// any other object that answers `date in source`, such as `holidays.US()`. A calendar is immutable.
#[pyclass(frozen, eq, hash, weakref, module = "kalends")]
#[derive(PartialEq, Hash)]
pub struct Calendar {
    pub inner: kalends::Calendar,
    pub owners: Owners,
}

impl Calendar {
    fn build(source: &Bound<'_, PyAny>, limits: Limits) -> Result<Self> {
        let mut reader = Reader::new(limits);
        let document = reader.read(source, Place::Calendar)?;
        let inner =
            call_core(source.py(), reader.is_small(), || kalends::Calendar::with_limits(document, limits))?;
        Ok(Self { inner, owners: reader.finish() })
    }

    /// The answer for columns, or else that of `scalar`.
    fn answer<'py, T: IntoPyObject<'py>>(
        &self,
        method: CalendarMethod,
        given: &[&Any<'py>],
        scalar: impl FnOnce(Python<'py>) -> Result<T>,
    ) -> Result<Any<'py>> {
        match column::answer(Question::Calendar(&self.inner, method), given)? {
            Some(column) => Ok(column),
            None => Ok(scalar(given[0].py())?.into_bound_py_any(given[0].py())?),
        }
    }

    fn combine(&self, py: Python<'_>, operation: Operation, other: &Self) -> Result<Self> {
        let mut owners = self.owners.share(py);
        owners.extend(py, &other.owners);
        Ok(Self { inner: operation(&self.inner, &other.inner)?, owners: owners.distinct() })
    }

    fn fold(&self, operation: Operation, others: &Bound<'_, PyTuple>) -> Result<Self> {
        let py = others.py();
        others
            .iter()
            .try_fold(Self { inner: self.inner.clone(), owners: self.owners.share(py) }, |left, right| {
                left.combine(py, operation, &Self::build(&right, Limits::default())?)
            })
    }

    /// `self <operator> other`, or `NotImplemented` if `other` cannot be a calendar.
    fn operate(&self, operation: Operation, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        let py = other.py();
        if !read::is_calendar(other)? {
            return Ok(py.NotImplemented());
        }
        Ok(self.combine(py, operation, &Self::build(other, Limits::default())?)?.into_py_any(py)?)
    }
}

#[pymethods]
impl Calendar {
    #[new]
    #[pyo3(signature = (source, *, limits=None))]
    fn new(source: &Bound<'_, PyAny>, limits: Option<&Bound<'_, PyAny>>) -> Result<Self> {
        Self::build(source, read::limits(limits)?.unwrap_or_default())
    }

    /// Whether the date is one of the calendar's; the same as `date in calendar`.
    fn contains<'py>(&self, date: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Contains, &[date], |_| self.__contains__(date))
    }

    fn __contains__(&self, date: &Any<'_>) -> Result<bool> {
        Ok(self.inner.contains(time::date(date)?)?)
    }

    /// The dates from `start` up to, not including, `end`.
    fn between(&self, start: &Bound<'_, PyAny>, end: &Bound<'_, PyAny>) -> Result<Vec<NaiveDate>> {
        let (from, to) = (time::date(start)?, time::date(end)?);
        call_core(start.py(), false, || self.inner.between(from, to))
    }

    /// An iCalendar file with an all-day event for each date from `start` up to, not including, `end`.
    #[pyo3(signature = (start, end, summary=None))]
    fn to_ics(&self, start: &Any<'_>, end: &Any<'_>, summary: Option<&str>) -> Result<String> {
        let (from, to) = (time::date(start)?, time::date(end)?);
        call_core(start.py(), false, || self.inner.to_ics(from, to, summary))
    }

    /// A warning for each event that `invalid: "skip"` has left out.
    #[pyo3(signature = (*, locale=None))]
    fn lint<'py>(&self, py: Python<'py>, locale: Option<&Any<'_>>) -> Result<Vec<Any<'py>>> {
        let locale = explain::locale(locale)?;
        explain::warnings(py, call_core(py, false, || self.inner.lint_in(locale))?)
    }

    /// The number of dates from `start` up to, not including, `end`.
    fn count<'py>(&self, start: &Any<'py>, end: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Count, &[start, end], |py| {
            let (from, to) = (time::date(start)?, time::date(end)?);
            call_core(py, false, || self.inner.count(from, to))
        })
    }

    /// `count`, or minus the count from `end` to `start` if that is earlier.
    fn distance<'py>(&self, start: &Any<'py>, end: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Distance, &[start, end], |py| {
            let (from, to) = (time::date(start)?, time::date(end)?);
            call_core(py, false, || self.inner.distance(from, to))
        })
    }

    /// The first date strictly after `date`, or None.
    fn next<'py>(&self, date: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Next, &[date], |py| {
            let from = time::date(date)?;
            call_core(py, false, || self.inner.next(from))
        })
    }

    /// The last date strictly before `date`, or None.
    fn prev<'py>(&self, date: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Prev, &[date], |py| {
            let from = time::date(date)?;
            call_core(py, false, || self.inner.prev(from))
        })
    }

    /// The nth date after `date`, or before it if `n` is negative; for 0, that date or the next.
    fn add<'py>(&self, date: &Any<'py>, n: &Any<'py>) -> Result<Any<'py>> {
        self.answer(CalendarMethod::Add, &[date, n], |py| {
            let (from, n) = (time::date(date)?, read::integer(n)?);
            call_core(py, false, || self.inner.add(from, n))
        })
    }

    /// `date` if it is one of the calendar's, and otherwise where `by` moves it, such as `"following"`.
    fn roll<'py>(&self, date: &Any<'py>, by: &Any<'py>) -> Result<Any<'py>> {
        let by = read::entry("by", by, self.inner.limits())?;
        self.answer(CalendarMethod::Roll(Convention::from_value(&by)?), &[date], |py| {
            let from = time::date(date)?;
            call_core(py, false, || self.inner.roll(from, by))
        })
    }

    /// A plain list of the dates from `start` up to, not including, `end`, which can be serialised.
    ///
    /// With `strict` it has `covers`, so a query beyond those dates raises `not_covered`.
    #[pyo3(signature = (start, end, *, strict=false))]
    fn freeze(&self, start: &Any<'_>, end: &Any<'_>, strict: bool) -> Result<Self> {
        let (from, to) = (time::date(start)?, time::date(end)?);
        let freeze = if strict { kalends::Calendar::freeze_strict } else { kalends::Calendar::freeze };
        let inner = call_core(start.py(), false, || freeze(&self.inner, from, to))?;
        Ok(Self { inner, owners: Owners::default() })
    }

    /// The dates in any of the calendars; also `|`.
    #[pyo3(signature = (*others))]
    fn union(&self, others: &Bound<'_, PyTuple>) -> Result<Self> {
        self.fold(kalends::Calendar::union, others)
    }

    /// The dates in all of the calendars; also `&`.
    #[pyo3(signature = (*others))]
    fn intersection(&self, others: &Bound<'_, PyTuple>) -> Result<Self> {
        self.fold(kalends::Calendar::intersection, others)
    }

    /// The dates in this calendar and none of the others; also `-`.
    #[pyo3(signature = (*others))]
    fn difference(&self, others: &Bound<'_, PyTuple>) -> Result<Self> {
        self.fold(kalends::Calendar::difference, others)
    }

    /// The dates in an odd number of the calendars; also `^`.
    #[pyo3(signature = (*others))]
    fn symmetric_difference(&self, others: &Bound<'_, PyTuple>) -> Result<Self> {
        self.fold(kalends::Calendar::symmetric_difference, others)
    }

    fn __or__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(kalends::Calendar::union, other)
    }

    fn __and__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(kalends::Calendar::intersection, other)
    }

    fn __sub__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(kalends::Calendar::difference, other)
    }

    fn __xor__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(kalends::Calendar::symmetric_difference, other)
    }

    fn __ror__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(|this, other| other.union(this), other)
    }

    fn __rand__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(|this, other| other.intersection(this), other)
    }

    fn __rsub__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(|this, other| other.difference(this), other)
    }

    fn __rxor__(&self, other: &Bound<'_, PyAny>) -> Result<Py<PyAny>> {
        self.operate(|this, other| other.symmetric_difference(this), other)
    }

    /// The document, in JSON's types, which rebuilds an equal calendar. A built-in one is its name.
    fn to_dict<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        write::value(py, &self.inner.to_document()?, &self.owners)
    }

    fn __repr__(&self, py: Python<'_>) -> Result<String> {
        write::repr(py, "Calendar", &self.inner.to_live_document(), &self.owners)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let state = vec![("document", self.inner.to_document()?), ("limits", self.inner.limits().to_value())];
        write::reduced(py, "restore_calendar", state, &self.owners)
    }

    fn __copy__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(slf: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        slf
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        self.owners.traverse(visit)
    }
}
