//! The `Hours` class.

use kalends::chrono::{DateTime, FixedOffset};
use kalends::column::{HoursMethod, Question};
use kalends::{Duration, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use crate::code_calendar::Owners;
use crate::error::{Result, expected};
use crate::read::{self, Place, Reader};
use crate::schedule::Schedule;
use crate::time::{Datetimes, Pair, amount, time, time_or_now};
use crate::{call_core, column, explain, write, zone};

type Any<'py> = Bound<'py, PyAny>;

/// Working hours or market sessions: spans of wall time on each date, in a zone.
///
/// `source` is a document or other hours, and keywords add keys to it. Hours are immutable.
#[pyclass(frozen, eq, hash, weakref, module = "kalends")]
#[derive(PartialEq, Hash)]
pub struct Hours {
    pub inner: kalends::Hours,
    pub owners: Owners,
}

impl Hours {
    fn columns<'py>(&self, method: HoursMethod, given: &[&Any<'py>]) -> Result<Option<Any<'py>>> {
        column::answer(Question::Hours(&self.inner, method), given)
    }

    fn datetime<'py>(&self, py: Python<'py>, found: Option<DateTime<FixedOffset>>) -> Result<Any<'py>> {
        let datetime = found.map(|found| Datetimes::new(py, self.inner.zone())?.exactly(found));
        Ok(datetime.transpose()?.into_bound_py_any(py)?)
    }

    fn pairs<'py>(
        &self,
        py: Python<'py>,
        spans: Vec<(DateTime<FixedOffset>, DateTime<FixedOffset>)>,
    ) -> Result<Vec<Pair<'py>>> {
        let mut datetimes = Datetimes::new(py, self.inner.zone())?;
        spans
            .into_iter()
            .map(|(start, end)| Ok((datetimes.exactly(start)?, datetimes.exactly(end)?)))
            .collect()
    }

    fn next_edge<'py>(
        &self,
        py: Python<'py>,
        method: HoursMethod,
        after: Option<&Any<'py>>,
    ) -> Result<Any<'py>> {
        if let Some(column) = self.columns(method, after.as_slice())? {
            return Ok(column);
        }
        let after = time_or_now(py, after)?;
        let found = call_core(py, false, || match method {
            HoursMethod::NextOpen => self.inner.next_open(after),
            _ => self.inner.next_close(after),
        })?;
        self.datetime(py, found)
    }
}

#[pymethods]
impl Hours {
    #[new]
    #[pyo3(signature = (source=None, *, limits=None, **keys))]
    fn new(
        py: Python<'_>,
        source: Option<&Any<'_>>,
        limits: Option<&Any<'_>>,
        keys: Option<&Bound<'_, PyDict>>,
    ) -> Result<Self> {
        let limits = read::limits(limits)?;
        let mut reader = Reader::new(limits.unwrap_or_default());
        let source = source.map_or(Ok(Value::Map(Vec::new())), |source| reader.read(source, Place::Hours))?;
        let mut builder = kalends::Hours::builder(source).local_zone(zone::local_zone);
        if let Some(limits) = limits {
            builder = builder.limits(limits);
        }
        for (key, object) in keys.into_iter().flatten() {
            let key = read::text(&key)?;
            builder = builder.key(key, reader.entry(key, &object, Place::Hours)?);
        }
        let inner = call_core(py, reader.is_small(), || builder.build())?;
        Ok(Self { inner, owners: reader.finish() })
    }

    /// The name of the hours' zone.
    #[getter]
    fn timezone(&self) -> String {
        self.inner.zone().to_string()
    }

    /// Whether they are open at that instant; the same as `time in hours`. A closing instant is not open.
    fn contains<'py>(&self, time: &Any<'py>) -> Result<Any<'py>> {
        match self.columns(HoursMethod::Contains, &[time])? {
            Some(column) => Ok(column),
            None => Ok(self.__contains__(time)?.into_bound_py_any(time.py())?),
        }
    }

    fn __contains__(&self, time: &Any<'_>) -> Result<bool> {
        Ok(self.inner.contains(self::time(time)?)?)
    }

    /// The first opening strictly after `after` (by default, now), or None.
    #[pyo3(signature = (after=None))]
    fn next_open<'py>(&self, py: Python<'py>, after: Option<&Any<'py>>) -> Result<Any<'py>> {
        self.next_edge(py, HoursMethod::NextOpen, after)
    }

    /// The first closing strictly after `after` (by default, now), or None.
    #[pyo3(signature = (after=None))]
    fn next_close<'py>(&self, py: Python<'py>, after: Option<&Any<'py>>) -> Result<Any<'py>> {
        self.next_edge(py, HoursMethod::NextClose, after)
    }

    /// The earliest instant by which that much open time has passed, which may be a closing; or None.
    ///
    /// If `duration` is negative, the latest instant from which that much remains. If it is zero, `time`
    /// if that is open, and otherwise the next opening.
    fn add<'py>(&self, time: &Any<'py>, duration: &Any<'py>) -> Result<Any<'py>> {
        if let Some(column) = self.columns(HoursMethod::Add, &[time, duration])? {
            return Ok(column);
        }
        let (py, time, amount) = (time.py(), self::time(time)?, amount(duration)?);
        self.datetime(py, call_core(py, false, || self.inner.add(time, amount))?)
    }

    /// The open time from `start` to `end`, which is negative if that is earlier.
    fn elapsed<'py>(&self, start: &Any<'py>, end: &Any<'py>) -> Result<Any<'py>> {
        if let Some(column) = self.columns(HoursMethod::Elapsed, &[start, end])? {
            return Ok(column);
        }
        let (py, from, to) = (start.py(), time(start)?, time(end)?);
        Ok(call_core(py, false, || self.inner.elapsed(from, to))?.into_bound_py_any(py)?)
    }

    /// The open spans from `start` up to, not including, `end`, cut to those bounds.
    fn between<'py>(&self, start: &Any<'py>, end: &Any<'py>) -> Result<Vec<Pair<'py>>> {
        let (py, from, to) = (start.py(), time(start)?, time(end)?);
        self.pairs(py, call_core(py, false, || self.inner.between(from, to))?)
    }

    /// Those spans less the spans of the `busy` schedules. With `lasting`, only those at least that long.
    #[pyo3(signature = (busy, start, end, lasting=None))]
    fn free<'py>(
        &self,
        busy: &Any<'py>,
        start: &Any<'py>,
        end: &Any<'py>,
        lasting: Option<&Any<'py>>,
    ) -> Result<Vec<Pair<'py>>> {
        let (py, from, to, limits) = (start.py(), time(start)?, time(end)?, self.inner.limits());
        let lasting = lasting.map(|lasting| read::entry("lasting", lasting, limits)).transpose()?;
        let lasting = lasting.as_ref().map(Duration::from_value).transpose()?;
        // Text and mappings can be iterated too, and so can a dateutil rule, without end.
        let is_one = busy.is_instance_of::<PyString>()
            || busy.cast::<PyMapping>().is_ok()
            || busy.hasattr("xafter")?;
        let items =
            busy.try_iter().ok().filter(|_| !is_one).ok_or_else(|| expected("a list of schedules", busy))?;
        let read = |(index, item): (usize, PyResult<Any<'py>>)| {
            let schedule = Schedule::of(&item?, limits);
            schedule.map_err(|failure| failure.map_core(|error| error.under_index(index).under_key("busy")))
        };
        let busy = items.enumerate().map(read).collect::<Result<Vec<_>>>()?;
        let inners: Vec<_> = busy.iter().map(|schedule| schedule.inner.clone()).collect();
        self.pairs(py, call_core(py, false, || self.inner.free(&inners, from, to, lasting))?)
    }

    /// The hours in words, on the 24-hour clock unless `clock` is 12.
    #[pyo3(signature = (*, clock=None, locale=None, brief=None))]
    fn describe(
        &self,
        py: Python<'_>,
        clock: Option<&Any<'_>>,
        locale: Option<&Any<'_>>,
        brief: Option<&Any<'_>>,
    ) -> Result<String> {
        let options = explain::options(clock, locale, brief)?;
        call_core(py, false, || Ok(self.inner.describe(options)))
    }

    /// The document, in JSON's types, which rebuilds equal hours.
    ///
    /// Named code calendars are left out: give them again as `Hours(document, calendars=...)`.
    fn to_dict<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        write::value(py, &self.inner.to_document()?, &self.owners)
    }

    fn __repr__(&self, py: Python<'_>) -> Result<String> {
        write::repr(py, "Hours", &self.inner.to_live_document(), &self.owners)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        let state = write::state(self.inner.to_document()?, self.inner.code_calendars(), self.inner.limits());
        write::reduced(py, "restore_hours", state, &self.owners)
    }

    fn __copy__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(slf: Py<Self>, _memo: &Any<'_>) -> Py<Self> {
        slf
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        self.owners.traverse(visit)
    }
}
