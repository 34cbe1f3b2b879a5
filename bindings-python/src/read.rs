//! Python objects as the core's document values.

use std::collections::HashMap;

use kalends::chrono::TimeDelta;
use kalends::{Error, ErrorCode, Limits, Value};
use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDelta, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};

use crate::calendar::Calendar;
use crate::code_calendar::Owners;
use crate::error::{Result, expected, refusal};
use crate::hours::Hours;
use crate::schedule::Schedule;
use crate::time;

/// The least that a value adds to a document's size, which bounds the memory for a mass of tiny ones.
const SMALLEST_VALUE: usize = 8;
/// Up to this size, a document builds too quickly to be worth releasing the GIL.
const SMALL_DOCUMENT: usize = 2048;

/// What stands at a place in a document.
///
/// An object's type alone does not tell: a `dict` subclass is a code calendar where a calendar
/// stands (`holidays.US()`), and a mapping elsewhere (`OrderedDict`).
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A schedule or a job, or a list of them.
    Schedule,
    /// One schedule or job, where a list cannot stand.
    Single,
    Calendar,
    /// A list or mapping of calendars.
    Calendars,
    Reschedule,
    /// The periods of a calendar's `nth`.
    Per,
    Hours,
    /// A mapping whose keys may be dates.
    Overrides,
    /// A mapping whose keys may be dates or times.
    Edits,
    /// A schedule's `start` or `anchor`.
    Origin,
    Dates,
    Data,
}

impl Place {
    pub fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::Single, _) => Self::Schedule.under(key),
            (Self::Schedule, "schedule") => Self::Single,
            (Self::Schedule, "union" | "except") => Self::Schedule,
            (Self::Schedule | Self::Calendar, "reschedule") => Self::Reschedule,
            (Self::Schedule, "opens" | "closes" | "during") => Self::Hours,
            (Self::Hours, "overrides") => Self::Overrides,
            (Self::Schedule, "overrides") => Self::Edits,
            (Self::Schedule, "start" | "anchor") => Self::Origin,
            (Self::Calendar, "per") => Self::Per,
            (Self::Schedule | Self::Calendar | Self::Hours, "calendars")
            | (Self::Calendar, "union" | "intersection" | "difference" | "xor") => Self::Calendars,
            (Self::Schedule | Self::Hours, "calendar")
            | (Self::Per, "starts")
            | (Self::Calendar, "source" | "along")
            | (Self::Reschedule, "skip")
            | (Self::Calendars, _) => Self::Calendar,
            (Self::Calendar, "dates") => Self::Dates,
            _ => Self::Data,
        }
    }

    fn of_items(self) -> Self {
        match self {
            Self::Calendars => Self::Calendar,
            Self::Schedule => Self::Single,
            _ => self,
        }
    }
}

/// Reads one document, within the limits on its depth and size.
pub struct Reader {
    limits: Limits,
    depth: usize,
    size: usize,
    owners: Owners,
    /// Code calendars by their object's address, so that each use of one shares its cached years.
    adopted: Option<HashMap<usize, kalends::Calendar>>,
}

impl Reader {
    pub fn new(limits: Limits) -> Self {
        Self { limits, depth: 0, size: 0, owners: Owners::default(), adopted: None }
    }

    pub fn is_small(&self) -> bool {
        self.size <= SMALL_DOCUMENT
    }

    /// The owners of the code calendars that were read.
    pub fn finish(self) -> Owners {
        self.owners.distinct()
    }

    /// Reads the value of a key in a mapping that stands at `place`.
    pub fn entry(&mut self, key: &str, object: &Bound<'_, PyAny>, place: Place) -> Result<Value> {
        self.read(object, place.under(key)).map_err(|failure| failure.map_core(|error| error.under_key(key)))
    }

    pub fn read(&mut self, object: &Bound<'_, PyAny>, place: Place) -> Result<Value> {
        if object.is_instance_of::<PyString>() {
            return Ok(Value::Text(self.counted_text(object)?));
        }
        self.grow(SMALLEST_VALUE)?;
        if object.is_none() {
            return Ok(Value::Null);
        }
        self.depth += 1;
        self.limits.check_value_depth(self.depth)?;
        let value = self.read_object(object, place);
        self.depth -= 1;
        value
    }

    fn read_object(&mut self, object: &Bound<'_, PyAny>, place: Place) -> Result<Value> {
        let py = object.py();
        if let Ok(dict) = object.cast_exact::<PyDict>() {
            // A copy, as the Python code that reading can run might change the original.
            self.map(dict.copy()?.iter().map(Ok), place)
        } else if let Ok(schedule) = object.cast_exact::<Schedule>() {
            self.owners.extend(py, &schedule.get().owners);
            Ok(schedule.get().inner.clone().into())
        } else if let Ok(calendar) = object.cast_exact::<Calendar>() {
            self.owners.extend(py, &calendar.get().owners);
            Ok(calendar.get().inner.clone().into())
        } else if let Ok(hours) = object.cast_exact::<Hours>() {
            self.owners.extend(py, &hours.get().owners);
            Ok(hours.get().inner.clone().into())
        } else if place == Place::Calendar {
            self.calendar(object)
        } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
            self.list(object, place)
        } else if let Some(value) = scalar(object, place)? {
            Ok(value)
        } else if object.cast::<PyMapping>().is_ok() {
            let items = object.call_method0(intern!(py, "items"))?.try_iter()?;
            self.map(items.map(|item| item?.extract()), place)
        } else {
            match (simplified("plain", object)?, object.try_iter()) {
                (Some(plain), _) => self.read(&plain, place),
                // It may be endless, and no list of its items would do.
                (None, Ok(_)) if place == Place::Single => Err(expected("a schedule", object)
                    .with_hint(
                        "give its rule as text, or a list of times as \"at\", or of schedules as \"union\"",
                    )
                    .into()),
                (None, Ok(items)) => self.list(&items, place),
                (None, Err(_)) => Err(expected("text, a number, a time, a list or a dict", object).into()),
            }
        }
    }

    /// Reads an object other than text, a `dict` or a `Calendar` that stands for a calendar.
    fn calendar(&mut self, object: &Bound<'_, PyAny>) -> Result<Value> {
        if let Some(document) = simplified("calendar_document", object)? {
            return self.read(&document, Place::Calendar);
        }
        if !is_calendar(object)? {
            let wanted = "a calendar: a name, a document, dates, a function of the year or a container";
            return Err(expected(wanted, object).into());
        }
        let (adopted, address) = (self.adopted.get_or_insert_default(), object.as_ptr().addr());
        if let Some(known) = adopted.get(&address) {
            return Ok(known.clone().into());
        }
        Ok(adopted.entry(address).or_insert(self.owners.adopt(object)?).clone().into())
    }

    fn list(&mut self, object: &Bound<'_, PyAny>, place: Place) -> Result<Value> {
        let items = object.try_iter()?.enumerate().map(|(index, item)| {
            self.read(&item?, place.of_items())
                .map_err(|failure| failure.map_core(|error| error.under_index(index)))
        });
        Ok(Value::List(items.collect::<Result<_>>()?))
    }

    fn map<'py>(
        &mut self,
        items: impl Iterator<Item = PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)>>,
        place: Place,
    ) -> Result<Value> {
        let entries = items.map(|item| {
            let (key, object) = item?;
            let key = if key.is_instance_of::<PyString>() {
                self.counted_text(&key)?
            } else if let Ok(flag) = key.cast::<PyBool>() {
                // YAML 1.1 readers turn the key `on` into True.
                flag.is_true().to_string()
            } else if place == Place::Edits {
                time::time(&key)?.to_string()
            } else if place == Place::Overrides {
                kalends::Time::from(time::date(&key)?).to_string()
            } else {
                let error = expected("text as a key", &key);
                return Err(match place {
                    Place::Calendar => {
                        error.with_hint("a dict is a document; for its keys as dates, pass set(it)")
                    }
                    _ => error,
                }
                .into());
            };
            let value = self.entry(&key, &object, place)?;
            Ok((key, value))
        });
        Ok(Value::Map(entries.collect::<Result<_>>()?))
    }

    fn counted_text(&mut self, object: &Bound<'_, PyAny>) -> Result<String> {
        let text = text(object)?;
        self.grow(text.len().max(SMALLEST_VALUE))?;
        Ok(text.to_owned())
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.size += bytes;
        Ok(self.limits.check_document_size(self.size)?)
    }
}

/// Reads a value for a holder that the garbage collector cannot see into.
pub fn value(object: &Bound<'_, PyAny>, place: Place, limits: Limits) -> Result<Value> {
    let mut reader = Reader::new(limits);
    let value = reader.read(object, place)?;
    reader.finish().pin();
    Ok(value)
}

/// Reads the plain data of an option or argument, which an error then names.
pub fn entry(name: &str, object: &Bound<'_, PyAny>, limits: Limits) -> Result<Value> {
    value(object, Place::Data, limits).map_err(|failure| failure.map_core(|error| error.under_key(name)))
}

/// Reads a CloudEvent: a mapping, JSON as text or bytes, or an object of the CloudEvents SDK.
pub fn event(object: &Bound<'_, PyAny>, limits: Limits) -> Result<Value> {
    let is_usual = object.is_exact_instance_of::<PyDict>() || object.is_instance_of::<PyString>();
    let simpler = if is_usual { None } else { simplified("event", object)? };
    value(simpler.as_ref().unwrap_or(object), Place::Data, limits)
}

/// Reads the `limits` option.
pub fn limits(object: Option<&Bound<'_, PyAny>>) -> Result<Option<Limits>> {
    object.map(|object| Ok(Limits::from_value(&value(object, Place::Data, Limits::default())?)?)).transpose()
}

pub fn text<'a>(object: &'a Bound<'_, PyAny>) -> Result<&'a str> {
    let string = object.cast::<PyString>().map_err(|_| expected("text", object))?;
    Ok(string.to_str().map_err(|_| Error::new(ErrorCode::Syntax, "the text holds a lone surrogate"))?)
}

/// Reads a whole number. One beyond 64 bits saturates, which is past every limit too.
pub fn integer(object: &Bound<'_, PyAny>) -> Result<i64> {
    match object.extract() {
        Ok(number) => Ok(number),
        Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => {
            Ok(if object.lt(0)? { -i64::MAX } else { i64::MAX })
        }
        Err(_) => Err(expected("a whole number", object).into()),
    }
}

/// Reads how many results are wanted.
pub fn count(object: &Bound<'_, PyAny>) -> Result<usize> {
    match integer(object)? {
        ..0 => Err(Error::new(ErrorCode::OutOfRange, format!("the count {object} is negative")).into()),
        count => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
    }
}

/// Whether the object can stand for a calendar. Names, documents and collections all answer `in` too.
pub fn is_calendar(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    if object.is_instance_of::<Hours>() {
        return Ok(false);
    }
    Ok(object.is_callable() || object.hasattr(intern!(object.py(), "__contains__"))?)
}

/// What a function of `kalends._values` says to read in place of the object, if anything.
pub fn simplified<'py>(function: &str, object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, PyAny>>> {
    match object.py().import("kalends._values")?.call_method1(function, (object,)) {
        Ok(simpler) => Ok(Some(simpler).filter(|simpler| !simpler.is_none())),
        Err(raised) => Err(refusal(object.py(), raised)?.into()),
    }
}

fn scalar(object: &Bound<'_, PyAny>, place: Place) -> Result<Option<Value>> {
    Ok(Some(if let Ok(flag) = object.cast::<PyBool>() {
        Value::Bool(flag.is_true())
    } else if object.is_instance_of::<PyInt>() {
        let too_large = |_| Error::new(ErrorCode::OutOfRange, "the number does not fit in 64 bits");
        Value::Integer(object.extract().map_err(too_large)?)
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Value::Float(number.value())
    } else if object.is_instance_of::<PyDate>() {
        match place {
            Place::Origin => time::origin(object)?,
            Place::Dates => Value::Time(time::date(object)?.into()),
            Place::Schedule | Place::Single => keyed("at", time::time(object)?.into()),
            _ => time::time(object)?.into(),
        }
    } else if object.is_instance_of::<PyDelta>() {
        let duration = keyed("milliseconds", milliseconds(object.extract()?));
        if matches!(place, Place::Schedule | Place::Single) { keyed("every", duration) } else { duration }
    } else {
        return Ok(None);
    }))
}

fn milliseconds(elapsed: TimeDelta) -> Value {
    match elapsed.subsec_nanos() % 1_000_000 {
        0 => Value::Integer(elapsed.num_milliseconds()),
        _ => Value::Float(elapsed.as_seconds_f64() * 1e3),
    }
}

fn keyed(key: &str, value: Value) -> Value {
    Value::Map(vec![(key.to_owned(), value)])
}
