//! The `Schedule` class and its iterator.

use kalends::column::{Question, ScheduleMethod};
use kalends::{Limits, ScheduleBuilder, Time, Value, Zone};
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyDict, PyList};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use crate::code_calendar::Owners;
use crate::error::{Result, expected};
use crate::read::{self, Place, Reader};
use crate::time::{Datetimes, Pair, pairs, time, time_or_now};
use crate::{call_core, column, epochs, explain, write, zone};

/// A plain schedule lists this many occurrences in well under a millisecond.
const SHORT_LIST: usize = 10_000;

/// When something runs: cron, a recurrence rule, an interval, a list of times, or a mix of them.
///
/// `source` is text, a document, a `timedelta`, a `datetime`, a dateutil rule or another schedule.
/// Keywords add keys to the document; `except` is spelled `except_`. A schedule is immutable.
#[pyclass(frozen, eq, hash, weakref, module = "kalends")]
#[derive(PartialEq, Hash)]
pub struct Schedule {
    pub inner: kalends::Schedule,
    pub owners: Owners,
}

impl Schedule {
    fn build(
        py: Python<'_>,
        source: Option<&Bound<'_, PyAny>>,
        timezone: Option<&Bound<'_, PyAny>>,
        limits: Option<&Bound<'_, PyAny>>,
        keys: Option<&Bound<'_, PyDict>>,
        finish: impl Send + FnOnce(ScheduleBuilder) -> kalends::Result<kalends::Schedule>,
    ) -> Result<Self> {
        let limits = read::limits(limits)?;
        let mut reader = Reader::new(limits.unwrap_or_default());
        let source =
            source.map_or(Ok(Value::Map(Vec::new())), |source| reader.read(source, Place::Single))?;
        let mut builder = kalends::Schedule::builder(source).local_zone(zone::local_zone);
        if let Some(limits) = limits {
            builder = builder.limits(limits);
        }
        if let Some(timezone) = timezone {
            builder = builder.timezone(reader.entry("timezone", timezone, Place::Schedule)?);
        }
        for (key, object) in keys.into_iter().flatten().filter(|(_, object)| !object.is_none()) {
            let key = match read::text(&key)? {
                "except_" => "except",
                key => key,
            };
            builder = builder.key(key, reader.entry(key, &object, Place::Schedule)?);
        }
        let inner = call_core(py, reader.is_small(), || finish(builder))?;
        Ok(Self { inner, owners: reader.finish() })
    }

    /// Runs a search for one occurrence.
    fn find<T: Send>(&self, py: Python<'_>, search: impl Send + FnOnce() -> kalends::Result<T>) -> Result<T> {
        call_core(py, self.inner.is_plain(), search)
    }

    fn datetime<'py>(&self, py: Python<'py>, found: Option<i64>) -> Result<Option<Bound<'py, PyDateTime>>> {
        found.map(|epoch_ms| Datetimes::new(py, self.inner.zone())?.at(epoch_ms)).transpose()
    }

    fn columns<'py>(
        &self,
        method: ScheduleMethod,
        given: &[&Bound<'py, PyAny>],
    ) -> Result<Option<Bound<'py, PyAny>>> {
        column::answer(Question::Schedule(&self.inner, method), given)
    }

    /// Makes another schedule from this one, with the same code calendars.
    fn derive(
        &self,
        py: Python<'_>,
        make: impl Send + FnOnce() -> kalends::Result<kalends::Schedule>,
    ) -> Result<Self> {
        Ok(Self { inner: call_core(py, false, make)?, owners: self.owners.share(py) })
    }

    /// Reads an argument that stands for a schedule. One that is built here gets `limits`.
    pub fn of(object: &Bound<'_, PyAny>, limits: Limits) -> Result<Self> {
        let mut reader = Reader::new(limits);
        let inner = match reader.read(object, Place::Single)? {
            Value::Schedule(schedule) => schedule,
            source => {
                let builder = kalends::Schedule::builder(source).local_zone(zone::local_zone).limits(limits);
                call_core(object.py(), reader.is_small(), || builder.build())?
            }
        };
        Ok(Self { inner, owners: reader.finish() })
    }

    fn epochs_between(&self, start: &Bound<'_, PyAny>, end: &Bound<'_, PyAny>) -> Result<Vec<i64>> {
        let (from, to) = (time(start)?, time(end)?);
        call_core(start.py(), false, || self.inner.epochs(from, to))
    }
}

#[pymethods]
impl Schedule {
    #[new]
    #[pyo3(signature = (source=None, *, timezone=None, limits=None, **keys))]
    fn new(
        py: Python<'_>,
        source: Option<&Bound<'_, PyAny>>,
        timezone: Option<&Bound<'_, PyAny>>,
        limits: Option<&Bound<'_, PyAny>>,
        keys: Option<&Bound<'_, PyDict>>,
    ) -> Result<Self> {
        Self::build(py, source, timezone, limits, keys, ScheduleBuilder::build)
    }

    /// Reads English, such as "every other Friday at 5pm". Keywords add keys to its document.
    #[staticmethod]
    #[pyo3(signature = (text, *, limits=None, **keys))]
    fn from_text(
        text: &Bound<'_, PyAny>,
        limits: Option<&Bound<'_, PyAny>>,
        keys: Option<&Bound<'_, PyDict>>,
    ) -> Result<Self> {
        read::text(text)?;
        Self::build(text.py(), Some(text), None, limits, keys, ScheduleBuilder::build_from_text)
    }

    /// The name of the schedule's zone.
    #[getter]
    fn timezone(&self) -> String {
        self.inner.zone().to_string()
    }

    /// The first occurrence strictly after `after` (by default, now), or None.
    #[pyo3(signature = (after=None))]
    fn next<'py>(&self, py: Python<'py>, after: Option<&Bound<'py, PyAny>>) -> Result<Bound<'py, PyAny>> {
        if let Some(column) = self.columns(ScheduleMethod::Next, after.as_slice())? {
            return Ok(column);
        }
        let after = time_or_now(py, after)?;
        Ok(self.datetime(py, self.find(py, || self.inner.next_epoch(after))?)?.into_bound_py_any(py)?)
    }

    /// The last occurrence strictly before `before` (by default, now), or None.
    #[pyo3(signature = (before=None))]
    fn prev<'py>(&self, py: Python<'py>, before: Option<&Bound<'py, PyAny>>) -> Result<Bound<'py, PyAny>> {
        if let Some(column) = self.columns(ScheduleMethod::Prev, before.as_slice())? {
            return Ok(column);
        }
        let before = time_or_now(py, before)?;
        Ok(self.datetime(py, self.find(py, || self.inner.prev_epoch(before))?)?.into_bound_py_any(py)?)
    }

    /// The next `n` occurrences strictly after `after` (by default, now); fewer if the schedule ends.
    #[pyo3(signature = (n, after=None))]
    fn take<'py>(
        &self,
        n: &Bound<'py, PyAny>,
        after: Option<&Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyList>> {
        let py = n.py();
        let (n, after) = (read::count(n)?, time_or_now(py, after)?);
        let quick = n <= SHORT_LIST && self.inner.is_plain();
        let epochs = call_core(py, quick, || self.inner.take_epochs(n, after))?;
        Datetimes::new(py, self.inner.zone())?.list(&epochs)
    }

    /// A lazy iterator over the occurrences strictly after `after` (by default, now), or back from before it.
    #[pyo3(signature = (after=None, *, reverse=false))]
    fn iter(slf: Bound<'_, Self>, after: Option<&Bound<'_, PyAny>>, reverse: bool) -> Result<Occurrences> {
        let last = time_or_now(slf.py(), after)?;
        Ok(Occurrences { schedule: slf.unbind(), last, reverse })
    }

    /// The occurrences from `start` up to, not including, `end`.
    fn between<'py>(&self, start: &Bound<'py, PyAny>, end: &Bound<'py, PyAny>) -> Result<Bound<'py, PyList>> {
        Datetimes::new(start.py(), self.inner.zone())?.list(&self.epochs_between(start, end)?)
    }

    /// The number of occurrences from `start` up to, not including, `end`, without listing them.
    fn count<'py>(&self, start: &Bound<'py, PyAny>, end: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        if let Some(column) = self.columns(ScheduleMethod::Count, &[start, end])? {
            return Ok(column);
        }
        let (py, from, to) = (start.py(), time(start)?, time(end)?);
        Ok(call_core(py, false, || self.inner.count(from, to))?.into_bound_py_any(py)?)
    }

    /// What `between` gives, as an int64 memoryview of epoch milliseconds.
    fn epochs<'py>(&self, start: &Bound<'py, PyAny>, end: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        Ok(epochs::view(start.py(), self.epochs_between(start, end)?)?)
    }

    /// What `between` gives, as a NumPy `datetime64[ms]` array in UTC, with no copy.
    fn to_numpy<'py>(&self, start: &Bound<'py, PyAny>, end: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let numpy = start.py().import("numpy")?;
        Ok(numpy.call_method1("frombuffer", (self.epochs(start, end)?, "datetime64[ms]"))?)
    }

    /// Whether that exact instant is an occurrence.
    fn matches<'py>(&self, time: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        if let Some(column) = self.columns(ScheduleMethod::Matches, &[time])? {
            return Ok(column);
        }
        let (py, time) = (time.py(), self::time(time)?);
        Ok(self.find(py, || self.inner.matches(time))?.into_bound_py_any(py)?)
    }

    /// The occurrence at or before `time`, and the next one: the data interval that it belongs to.
    fn window<'py>(&self, time: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        if let Some(columns) = self.columns(ScheduleMethod::Window, &[time])? {
            return Ok(columns);
        }
        let (py, time) = (time.py(), self::time(time)?);
        let [start, end] = self.find(py, || self.inner.window_epochs(time))?;
        Ok((self.datetime(py, start)?, self.datetime(py, end)?).into_bound_py_any(py)?)
    }

    /// The next `n` occurrences for display, each with its local text and any DST or calendar move.
    #[pyo3(signature = (n, after=None))]
    fn preview<'py>(
        &self,
        n: &Bound<'py, PyAny>,
        after: Option<&Bound<'py, PyAny>>,
    ) -> Result<Vec<Bound<'py, PyAny>>> {
        let py = n.py();
        let (n, after) = (read::count(n)?, time_or_now(py, after)?);
        let class = py.import("kalends._results")?.getattr("Preview")?;
        let mut datetimes = Datetimes::new(py, self.inner.zone())?;
        call_core(py, false, || self.inner.preview(n, after))?
            .into_iter()
            .map(|row| {
                Ok(class.call1((
                    datetimes.at(row.time.timestamp_millis())?,
                    row.local,
                    row.origin,
                    row.note,
                    datetimes.at(row.original.timestamp_millis())?,
                ))?)
            })
            .collect()
    }

    /// The start and end of each occurrence that overlaps the span from `start` up to `end`, uncut.
    fn spans<'py>(&self, start: &Bound<'py, PyAny>, end: &Bound<'py, PyAny>) -> Result<Vec<Pair<'py>>> {
        let (py, from, to) = (start.py(), time(start)?, time(end)?);
        pairs(py, call_core(py, false, || self.inner.span_epochs(from, to))?, [self.inner.zone(); 2])
    }

    /// An iCalendar file with an event for each occurrence from `start` up to, not including, `end`.
    #[pyo3(signature = (start, end, summary=None))]
    fn to_ics(
        &self,
        start: &Bound<'_, PyAny>,
        end: &Bound<'_, PyAny>,
        summary: Option<&str>,
    ) -> Result<String> {
        let (from, to) = (time(start)?, time(end)?);
        call_core(start.py(), false, || self.inner.to_ics(from, to, summary))
    }

    /// The starts of each two occurrences, this schedule's and the other's, that overlap between `start` and `end`.
    fn conflicts<'py>(
        &self,
        other: &Bound<'py, PyAny>,
        start: &Bound<'py, PyAny>,
        end: &Bound<'py, PyAny>,
    ) -> Result<Vec<Pair<'py>>> {
        let (py, other, from, to) =
            (start.py(), Self::of(other, self.inner.limits())?, time(start)?, time(end)?);
        let found = call_core(py, false, || self.inner.conflict_epochs(&other.inner, from, to))?;
        pairs(py, found, [self.inner.zone(), other.inner.zone()])
    }

    /// The same schedule without one occurrence, named as it stands or as it was, or without those of a date.
    fn skip(&self, time: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, time) = (time.py(), self::time(time)?);
        self.derive(py, || self.inner.skip(time))
    }

    /// The same schedule with one occurrence at another time or, given a date, at its wall time on that date.
    #[pyo3(name = "move")]
    fn move_to(&self, time: &Bound<'_, PyAny>, to: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, time, to) = (time.py(), self::time(time)?, self::time(to)?);
        self.derive(py, || self.inner.move_to(time, to))
    }

    /// The same schedule with a skipped or moved occurrence back where it was.
    fn restore(&self, time: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, time) = (time.py(), self::time(time)?);
        self.derive(py, || self.inner.restore(time))
    }

    /// The schedule before `time`, and the schedule from it on.
    fn split(&self, time: &Bound<'_, PyAny>) -> Result<(Self, Self)> {
        let (py, time) = (time.py(), self::time(time)?);
        let (before, after) = call_core(py, false, || self.inner.split(time))?;
        Ok([before, after].map(|inner| Self { inner, owners: self.owners.share(py) }).into())
    }

    /// The same wall times in another zone.
    fn with_timezone(&self, zone: &Bound<'_, PyAny>) -> Result<Self> {
        let py = zone.py();
        let Value::Text(name) = read::value(zone, Place::Data, self.inner.limits())? else {
            return Err(expected("a zone's name or a tzinfo", zone).into());
        };
        self.derive(py, || self.inner.with_timezone(Zone::named_or_local(&name, zone::local_zone)?))
    }

    /// Each occurrence, as it stands after every edit, a signed duration later: `"-15m"` gives reminders.
    fn shifted(&self, duration: &Bound<'_, PyAny>) -> Result<Self> {
        let by = read::value(duration, Place::Data, self.inner.limits())?;
        self.derive(duration.py(), || self.inner.shifted(by))
    }

    /// The parts of its one rule, as the key `rrule` takes them.
    fn parts<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        write::value(py, &self.inner.parts()?, &self.owners)
    }

    /// The schedule in words, on the 24-hour clock unless `clock` is 12.
    #[pyo3(signature = (*, clock=None, locale=None, brief=None))]
    fn describe(
        &self,
        py: Python<'_>,
        clock: Option<&Bound<'_, PyAny>>,
        locale: Option<&Bound<'_, PyAny>>,
        brief: Option<&Bound<'_, PyAny>>,
    ) -> Result<String> {
        let options = explain::options(clock, locale, brief)?;
        self.find(py, || Ok(self.inner.describe(options)))
    }

    /// Warnings about common slips, and about what will surprise after `now`.
    #[pyo3(signature = (now=None, *, locale=None))]
    fn lint<'py>(
        &self,
        py: Python<'py>,
        now: Option<&Bound<'py, PyAny>>,
        locale: Option<&Bound<'_, PyAny>>,
    ) -> Result<Vec<Bound<'py, PyAny>>> {
        let now = time_or_now(py, now)?;
        let locale = explain::locale(locale)?;
        explain::warnings(py, call_core(py, false, || self.inner.lint_in(now, locale))?)
    }

    /// Why `time` is an occurrence, or why not. A date alone asks about that whole day.
    fn explain<'py>(&self, time: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let (py, time) = (time.py(), self::time(time)?);
        explain::explanation(py, self.find(py, || self.inner.explain(time))?)
    }

    /// The same schedule as `rrule` or in a cron dialect; the error says what would be lost.
    fn convert<'py>(&self, target: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let (py, target) = (target.py(), read::text(target)?);
        explain::conversion(py, call_core(py, false, || self.inner.convert(target))?)
    }

    /// The document, in JSON's types, which rebuilds an equal schedule.
    ///
    /// Named code calendars are left out: give them again as `Schedule(document, calendars=...)`.
    fn to_dict<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        write::value(py, &self.inner.to_document()?, &self.owners)
    }

    fn __repr__(&self, py: Python<'_>) -> Result<String> {
        write::repr(py, "Schedule", &self.inner.to_live_document(), &self.owners)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let state = write::state(self.inner.to_document()?, self.inner.code_calendars(), self.inner.limits());
        write::reduced(py, "restore_schedule", state, &self.owners)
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

/// The iterator that `Schedule.iter` returns. After an error it resumes where it was.
#[pyclass(module = "kalends._native")]
struct Occurrences {
    schedule: Py<Schedule>,
    last: Time,
    reverse: bool,
}

#[pymethods]
impl Occurrences {
    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyDateTime>>> {
        let (schedule, last, reverse) = (self.schedule.get(), self.last, self.reverse);
        let inner = &schedule.inner;
        let found =
            schedule.find(py, || if reverse { inner.prev_epoch(last) } else { inner.next_epoch(last) })?;
        self.last = found.map_or(last, Time::from_epoch_millis);
        schedule.datetime(py, found)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.schedule)
    }
}
