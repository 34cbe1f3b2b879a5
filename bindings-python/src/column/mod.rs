//! Whole columns in place of single dates, times and numbers. `kalends._columns` knows the libraries' classes.

mod arrow;
mod numpy;

use std::time::{Duration, Instant};

pub use arrow::ArrowColumn;
use kalends::column::{Answers, Argument, Kind, Question, Role, Unit, Wishes};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDate, PyDelta, PyInt, PyString, PyTuple};

use crate::error::Result;
use crate::{read, time};

/// How long the work goes on before Ctrl-C gets a turn.
const TURN: Duration = Duration::from_millis(100);
/// In the order of [`Unit`], as NumPy spells them.
const UNITS: [(&str, Unit); 7] = [
    ("D", Unit::Day),
    ("h", Unit::Hour),
    ("m", Unit::Minute),
    ("s", Unit::Second),
    ("ms", Unit::Milli),
    ("us", Unit::Micro),
    ("ns", Unit::Nano),
];

fn unit(name: &str) -> Option<Unit> {
    UNITS.iter().find(|(known, _)| *known == name).map(|(_, unit)| *unit)
}

fn library(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    Ok(MODULE.get_or_try_init(py, || py.import("kalends._columns").map(Bound::unbind))?.bind(py))
}

fn is_column(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    let is_scalar = object.is_instance_of::<PyDate>()
        || object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyInt>()
        || object.is_instance_of::<PyDelta>();
    Ok(!is_scalar && library(object.py())?.call_method1("is_column", (object,))?.is_truthy()?)
}

/// An argument, with whatever keeps a column's memory alive.
enum Given<'py> {
    Scalar(Bound<'py, PyAny>),
    NumPy(numpy::Lent<'py>),
    Arrow(arrow::Lent),
}

/// The answer as a column, or as a tuple of them. `None` if no argument is a column.
pub fn answer<'py>(question: Question, given: &[&Bound<'py, PyAny>]) -> Result<Option<Bound<'py, PyAny>>> {
    let mut columns = Vec::new();
    for ((name, _), object) in question.parameters().iter().zip(given) {
        if is_column(object)? {
            columns.push((*name, *object));
        }
    }
    let Some((_, first)) = columns.first() else { return Ok(None) };
    let (py, library) = (first.py(), library(first.py())?);
    let mould = library.call_method1("Mould", (&columns,))?;

    let mut lent = Vec::new();
    for ((name, role), object) in question.parameters().iter().zip(given) {
        lent.push(match columns.iter().any(|(column, _)| column == name) {
            false => Given::Scalar((*object).clone()),
            true => match library.call_method1("lend", (name, object))? {
                parts if parts.is_instance_of::<PyTuple>() => {
                    Given::NumPy(numpy::Lent::new(&parts, name, *role)?)
                }
                exporter => Given::Arrow(arrow::Lent::new(&exporter, name, *role)?),
            },
        });
    }
    let arguments = question.parameters().iter().zip(&lent).map(|((name, role), given)| match given {
        Given::Scalar(object) => {
            scalar(object, *role).map_err(|error| error.map_core(|error| error.under_key(name)))
        }
        Given::NumPy(column) => Ok(column.argument()),
        Given::Arrow(column) => Ok(column.argument()),
    });
    let arguments = arguments.collect::<Result<_>>()?;
    let wishes = Wishes {
        is_aware: mould.getattr("is_aware")?.extract()?,
        date_unit: unit(mould.getattr("date_unit")?.extract()?).unwrap_or(Unit::Day),
    };
    let mut answers = Answers::new(question, arguments, wishes)?;

    let filled = match mould.getattr("takes")?.extract()? {
        "arrow" => {
            let zone = if let Some(Given::Arrow(times)) = lent.first() { times.zone() } else { None };
            let columns = arrow::gather(py, &mut answers, zone)?;
            columns
                .into_iter()
                .map(|column| mould.call_method1("from_arrow", (column,)))
                .collect::<PyResult<Vec<_>>>()?
        }
        takes => {
            let zone = if let Kind::Instant(_, Some(zone)) = answers.kind() {
                Some(crate::zone::tzinfo(py, zone)?)
            } else {
                None
            };
            let arrays = numpy::gather(py, &mut answers, takes == "masked")?;
            arrays
                .into_iter()
                .map(|(values, mask)| mould.call_method1("from_numpy", (values, mask, &zone)))
                .collect::<PyResult<_>>()?
        }
    };
    Ok(Some(match <[_; 1]>::try_from(filled) {
        Ok([only]) => only,
        Err(several) => PyTuple::new(py, several)?.into_any(),
    }))
}

fn scalar(object: &Bound<'_, PyAny>, role: Role) -> Result<Argument<'static>> {
    Ok(match role {
        Role::Date => Argument::Date(time::date(object)?),
        Role::Time => Argument::Time(time::time(object)?),
        Role::Integer => Argument::Integer(read::integer(object)?),
        Role::Duration => Argument::Duration(time::amount(object)?),
    })
}

/// Where one column of the answer goes.
trait Sink: Send {
    /// Takes the next rows, or fails with the place among them of a null that it cannot hold.
    fn take(&mut self, rows: &[i64]) -> std::result::Result<(), usize>;
}

/// Works out every row, with the GIL released.
fn fill(py: Python<'_>, answers: &mut Answers, sinks: &mut [impl Sink]) -> Result<()> {
    let mut turn = || {
        let start = Instant::now();
        while let Some(batch) = answers.next_batch()? {
            if let Err(index) = sinks.iter_mut().zip(batch).try_for_each(|(sink, rows)| sink.take(rows)) {
                return Err(answers
                    .null_error(index)
                    .with_hint("leave those rows out, or use pandas, Polars or Arrow"));
            }
            if start.elapsed() > TURN {
                return Ok(true);
            }
        }
        Ok(false)
    };
    while py.detach(&mut turn)? {
        py.check_signals()?;
    }
    Ok(())
}

/// A whole number as a column lends it. One at or past an end of 64 bits is past every limit too.
#[inline]
fn widened(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX).max(-i64::MAX)
}
