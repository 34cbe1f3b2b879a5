//! Times and dates, to and from the `datetime` module's types.

use kalends::chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta};
use kalends::{Error, ErrorCode, Offset, Time, Zone};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDate, PyDateTime, PyList, PyString, PyTimeAccess, PyTzInfo, PyTzInfoAccess};

use crate::error::{Result, expected};
use crate::{read, zone};

const MILLIS_PER_DAY: i64 = 86_400_000;
/// The ordinal of 1970-01-01, counting 0001-01-01 as 1.
const EPOCH_ORDINAL: i64 = 719_163;
/// A long list lets other threads and Ctrl-C in after this many, which take about Python's switch interval.
const DATETIMES_PER_TURN: usize = 1 << 18;

/// Reads a time argument: a `datetime`, a `date` or ISO text.
pub fn time(object: &Bound<'_, PyAny>) -> Result<Time> {
    if let Ok(datetime) = object.cast::<PyDateTime>() {
        read_datetime(datetime)
    } else if object.is_instance_of::<PyDate>() {
        Ok(object.extract::<NaiveDate>()?.into())
    } else if object.is_instance_of::<PyString>() {
        Ok(read::text(object)?.parse()?)
    } else {
        Err(expected("a datetime, a date or ISO 8601 text", object).into())
    }
}

/// Reads a time argument that may be left out to mean the present.
pub fn time_or_now(py: Python<'_>, object: Option<&Bound<'_, PyAny>>) -> Result<Time> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();

    if let Some(object) = object {
        return time(object);
    }
    // `time.time` is looked up on every call, so that a test's fake clock is obeyed.
    let module = MODULE.get_or_try_init(py, || py.import("time").map(Bound::unbind))?;
    let seconds: f64 = module.bind(py).call_method0(intern!(py, "time"))?.extract()?;
    Ok(Time::from_fractional_millis((seconds * 1e6).round() / 1e3)?)
}

/// Reads a date argument: a `date`, a `datetime` (its own date) or `YYYY-MM-DD`.
pub fn date(object: &Bound<'_, PyAny>) -> Result<NaiveDate> {
    if object.is_instance_of::<PyString>() {
        return Ok(kalends::parse_date(read::text(object)?)?);
    }
    if !object.is_instance_of::<PyDate>() {
        return Err(expected("a date or YYYY-MM-DD text", object).into());
    }
    if !object.is_exact_instance_of::<PyDate>() {
        refuse_missing(object)?;
    }
    Ok(object.extract()?)
}

/// pandas' `NaT` is a `datetime` whose fields read as the year 1.
fn refuse_missing(object: &Bound<'_, PyAny>) -> Result<()> {
    if object.ne(object)? { Err(expected("a time", object).into()) } else { Ok(()) }
}

fn read_datetime(datetime: &Bound<'_, PyDateTime>) -> Result<Time> {
    let py = datetime.py();
    let mut wall = NaiveDateTime::new(datetime.extract()?, Default::default())
        + TimeDelta::microseconds(micros_of_day(datetime));
    if !datetime.is_exact_instance_of::<PyDateTime>() {
        refuse_missing(datetime)?;
        // pandas' `Timestamp` is finer than a `datetime`.
        if let Some(nanos) = datetime.getattr_opt(intern!(py, "nanosecond"))? {
            wall += TimeDelta::nanoseconds(nanos.extract::<u16>()?.into());
        }
    }
    let offset = match datetime.get_tzinfo() {
        None => None,
        Some(tzinfo) if tzinfo.is(&*PyTzInfo::utc(py)?) => Some(TimeDelta::zero()),
        Some(_) => datetime.call_method0(intern!(py, "utcoffset"))?.extract()?,
    };
    Ok(match offset {
        Some(offset) => (wall - offset).and_utc().into(),
        None => Time::wall(wall, datetime.get_fold()),
    })
}

fn micros_of_day(datetime: &Bound<'_, PyDateTime>) -> i64 {
    let minutes = i64::from(datetime.get_hour()) * 60 + i64::from(datetime.get_minute());
    (minutes * 60 + i64::from(datetime.get_second())) * 1_000_000 + i64::from(datetime.get_microsecond())
}

/// Makes the aware `datetime`s of one zone, looking an offset up only when the last one runs out.
pub struct Datetimes<'py> {
    zone: Zone,
    tzinfo: Bound<'py, PyTzInfo>,
    /// An instant, and the offset that holds from then on.
    segment: Option<(i64, Offset)>,
}

impl<'py> Datetimes<'py> {
    pub fn new(py: Python<'py>, zone: Zone) -> PyResult<Self> {
        Ok(Self { zone, tzinfo: zone::tzinfo(py, zone)?, segment: None })
    }

    pub fn at(&mut self, epoch_ms: i64) -> Result<Bound<'py, PyDateTime>> {
        let offset = match &self.segment {
            Some((from, offset)) if (*from..offset.until).contains(&epoch_ms) => offset,
            _ => &self.segment.insert((epoch_ms, self.zone.offset_at(epoch_ms))).1,
        };
        let wall = epoch_ms + i64::from(offset.seconds) * 1000;
        let date =
            NaiveDate::from_num_days_from_ce_opt((wall.div_euclid(MILLIS_PER_DAY) + EPOCH_ORDINAL) as i32)
                .filter(|date| (1..=9999).contains(&date.year()))
                .ok_or_else(|| {
                    Error::new(ErrorCode::OutOfRange, "the local time is outside years 1 to 9999")
                })?;
        let millis = wall.rem_euclid(MILLIS_PER_DAY) as u32;
        Ok(PyDateTime::new_with_fold(
            self.tzinfo.py(),
            date.year(),
            date.month() as u8,
            date.day() as u8,
            (millis / 3_600_000) as u8,
            (millis / 60_000 % 60) as u8,
            (millis / 1000 % 60) as u8,
            millis % 1000 * 1000,
            Some(&self.tzinfo),
            offset.fold,
        )?)
    }

    pub fn list(mut self, epochs: &[i64]) -> Result<Bound<'py, PyList>> {
        let py = self.tzinfo.py();
        let mut datetimes = Vec::with_capacity(epochs.len());
        for turn in epochs.chunks(DATETIMES_PER_TURN) {
            if !datetimes.is_empty() {
                py.detach(|| ());
                py.check_signals()?;
            }
            for &epoch_ms in turn {
                datetimes.push(self.at(epoch_ms)?);
            }
        }
        Ok(PyList::new(py, datetimes)?)
    }
}
