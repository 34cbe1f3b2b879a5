//! Python functions and containers as calendars, and how the garbage collector sees them.
//!
//! The core shares a code calendar between any number of values, but the collector must be shown
//! each reference exactly once. So one `Owner` reports the reference, and every Python object whose
//! core value uses that calendar holds the `Owner`. That lets `self.schedule`, built on the method
//! `self.holidays`, be collected.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kalends::chrono::NaiveDate;
use kalends::{Calendar, CodeCalendar};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit, intern};

use crate::time;

struct Shared {
    /// A `kalends._code_calendars.Years`.
    years: Py<PyAny>,
    identity: usize,
    /// Set once something without the `Owner` uses the calendar; the collector then leaves it alone.
    pinned: AtomicBool,
}

struct HostCalendar(Arc<Shared>);

impl CodeCalendar for HostCalendar {
    fn dates(&self, year: i32) -> Result<Vec<NaiveDate>, Box<dyn std::error::Error + Send + Sync>> {
        let dates = Python::attach(|py| -> PyResult<_> {
            let dates = self.0.years.bind(py).call_method1(intern!(py, "dates"), (year,))?;
            dates.try_iter()?.map(|date| Ok(time::date(&date?)?)).collect()
        });
        Ok(dates?)
    }

    fn identity(&self) -> usize {
        self.0.identity
    }
}

#[pyclass(frozen, module = "kalends._native")]
struct Owner(Arc<Shared>);

#[pymethods]
impl Owner {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        if self.0.pinned.load(Ordering::Relaxed) { Ok(()) } else { visit.call(&self.0.years) }
    }
}

/// The owners of the code calendars inside one core value. Keep it beside that value, or `pin` it.
#[derive(Default)]
pub struct Owners(Vec<Py<Owner>>);

/// Owners are bookkeeping, and have no part in comparing the values that hold them.
impl PartialEq for Owners {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Owners {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Owners {
    /// Makes a calendar of a function or container.
    pub fn adopt(&mut self, source: &Bound<'_, PyAny>) -> PyResult<Calendar> {
        let py = source.py();
        let years = py.import("kalends._code_calendars")?.call_method1("Years", (source,))?.unbind();
        let shared = Arc::new(Shared { years, identity: source.as_ptr().addr(), pinned: false.into() });
        self.0.push(Py::new(py, Owner(Arc::clone(&shared)))?);
        Ok(Calendar::from_code(HostCalendar(shared)))
    }

    pub fn share(&self, py: Python<'_>) -> Self {
        Self(self.0.iter().map(|owner| owner.clone_ref(py)).collect())
    }

    pub fn extend(&mut self, py: Python<'_>, others: &Self) {
        self.0.append(&mut others.share(py).0);
    }

    /// Drops repeats, which would double with each `calendar | calendar`.
    pub fn distinct(mut self) -> Self {
        self.0.sort_unstable_by_key(Py::as_ptr);
        self.0.dedup_by_key(|owner| owner.as_ptr());
        self
    }

    /// Keeps the calendars alive for as long as the core has them, even in a reference cycle.
    pub fn pin(self) {
        for owner in &self.0 {
            owner.get().0.pinned.store(true, Ordering::Relaxed);
        }
    }

    pub fn traverse(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.0.iter().try_for_each(|owner| visit.call(owner))
    }
}

/// The Python object that a code calendar was made of; `None` for any other calendar.
pub fn source<'py>(py: Python<'py>, calendar: &Calendar) -> Option<PyResult<Bound<'py, PyAny>>> {
    let code: &dyn Any = calendar.code()?;
    Some(code.downcast_ref::<HostCalendar>()?.0.years.bind(py).getattr(intern!(py, "source")))
}
