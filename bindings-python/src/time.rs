//! Times and dates, to and from the `datetime` module's types.

use std::ops::Range;

use kalends::chrono::{DateTime, Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, TimeDelta};
use kalends::{Error, ErrorCode, Hours, Limits, Time, Value, Zone};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyDate, PyDateAccess, PyDateTime, PyDelta, PyList, PyString, PyTimeAccess, PyTzInfo, PyTzInfoAccess,
};

use crate::error::{Result, expected};
use crate::{read, zone};

const MILLIS_PER_DAY: i64 = 86_400_000;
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
        let text = read::simplified("wall_time", object)?;
        time(&text.ok_or_else(|| expected("a datetime, a date or ISO 8601 text", object))?)
    }
}

/// Reads an amount of open time: a `timedelta`, or a duration in hours and smaller units.
pub fn amount(object: &Bound<'_, PyAny>) -> Result<TimeDelta> {
    if object.is_exact_instance_of::<PyDelta>() {
        return Ok(object.extract()?);
    }
    if object.is_instance_of::<PyDelta>() {
        // pandas' `Timedelta` is finer than a `timedelta`.
        let nanos = object
            .getattr_opt(intern!(object.py(), "nanoseconds"))?
            .map_or(Ok(0), |nanos| nanos.extract())?;
        return Ok(object.extract::<TimeDelta>()? + TimeDelta::nanoseconds(nanos));
    }
    if !object.is_instance_of::<PyString>()
        && let Some(parts) = read::simplified("seconds_and_nanos", object)?
    {
        let (seconds, nanos) = (read::integer(&parts.get_item(0)?)?, parts.get_item(1)?.extract()?);
        return Ok(TimeDelta::new(seconds, nanos).unwrap_or(if seconds < 0 {
            TimeDelta::MIN
        } else {
            TimeDelta::MAX
        }));
    }
    Ok(Hours::amount(&read::value(object, read::Place::Data, Limits::default())?)?)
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
        let text = read::simplified("wall_time", object)?
            .ok_or_else(|| expected("a date or YYYY-MM-DD text", object))?;
        return Ok(kalends::parse_date(read::text(&text)?.split('T').next().unwrap_or_default())?);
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
    let mut wall = wall_time(datetime).ok_or_else(|| expected("a time", datetime))?;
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
        // `datetime.utcoffset()` makes this same call, at twice the cost.
        Some(tzinfo) => tzinfo.call_method1(intern!(py, "utcoffset"), (datetime,))?.extract()?,
    };
    let Some(offset) = offset else { return Ok(Time::wall(wall, datetime.get_fold())) };
    let utc = wall.checked_sub_signed(offset).unwrap_or(NaiveDateTime::MAX);
    Ok(utc.and_utc().into())
}

fn wall_time(datetime: &Bound<'_, PyDateTime>) -> Option<NaiveDateTime> {
    NaiveDate::from_ymd_opt(datetime.get_year(), datetime.get_month().into(), datetime.get_day().into())?
        .and_hms_micro_opt(
            datetime.get_hour().into(),
            datetime.get_minute().into(),
            datetime.get_second().into(),
            datetime.get_microsecond(),
        )
}

/// Reads a document's `start` or `anchor`. Its zone may become the schedule's, so an aware one is kept as text.
pub fn origin(object: &Bound<'_, PyAny>) -> Result<Value> {
    let time = time(object)?;
    let is_aware = object.cast::<PyDateTime>().is_ok_and(|datetime| datetime.get_tzinfo().is_some());
    let Some(named) = is_aware.then(|| read::simplified("offset_and_zone", object)).transpose()?.flatten()
    else {
        return Ok(time.into());
    };
    let (text, name): (String, Option<String>) = named.extract()?;
    let zone = name.and_then(|name| Zone::named_or_local(&name, zone::local_zone).ok());
    Ok(zone.and_then(|zone| zone.iana_name()).map_or(text.clone(), |name| format!("{text}[{name}]")).into())
}

pub type Pair<'py> = (Bound<'py, PyDateTime>, Bound<'py, PyDateTime>);

/// Pairs of instants, each side in its zone.
pub fn pairs(py: Python<'_>, epochs: Vec<(i64, i64)>, zones: [Zone; 2]) -> Result<Vec<Pair<'_>>> {
    let (mut firsts, mut seconds) = (Datetimes::new(py, zones[0])?, Datetimes::new(py, zones[1])?);
    epochs.into_iter().map(|(first, second)| Ok((firsts.at(first)?, seconds.at(second)?))).collect()
}

/// Makes the aware `datetime`s of one zone. Neighbours mostly share their offset and month, so those are kept.
pub struct Datetimes<'py> {
    zone: Zone,
    tzinfo: Bound<'py, PyTzInfo>,
    /// The instants that `offset` and `fold` hold for.
    instants: Range<i64>,
    offset: i64,
    fold: bool,
    /// The wall times that `year` and `month` hold for.
    walls: Range<i64>,
    year: i32,
    month: u8,
}

impl<'py> Datetimes<'py> {
    pub fn new(py: Python<'py>, zone: Zone) -> PyResult<Self> {
        let tzinfo = zone::tzinfo(py, zone)?;
        Ok(Self { zone, tzinfo, instants: 0..0, offset: 0, fold: false, walls: 0..0, year: 0, month: 0 })
    }

    #[inline]
    pub fn at(&mut self, epoch_ms: i64) -> Result<Bound<'py, PyDateTime>> {
        self.with_micros(epoch_ms, 0)
    }

    /// To the microsecond.
    pub fn exactly(&mut self, time: DateTime<FixedOffset>) -> Result<Bound<'py, PyDateTime>> {
        self.with_micros(time.timestamp_millis(), time.timestamp_subsec_micros() % 1000)
    }

    #[inline]
    fn with_micros(&mut self, epoch_ms: i64, micros: u32) -> Result<Bound<'py, PyDateTime>> {
        if !self.instants.contains(&epoch_ms) {
            let offset = self.zone.offset_at(epoch_ms);
            self.instants = epoch_ms..offset.until;
            (self.offset, self.fold) = (i64::from(offset.seconds) * 1000, offset.fold);
        }
        let wall = epoch_ms + self.offset;
        if !self.walls.contains(&wall) {
            self.enter_month(wall)?;
        }
        let millis = (wall - self.walls.start) as u32;
        let seconds = millis / 1000;
        Ok(PyDateTime::new_with_fold(
            self.tzinfo.py(),
            self.year,
            self.month,
            (seconds / 86_400) as u8 + 1,
            (seconds / 3600 % 24) as u8,
            (seconds / 60 % 60) as u8,
            (seconds % 60) as u8,
            millis % 1000 * 1000 + micros,
            Some(&self.tzinfo),
            self.fold,
        )?)
    }

    fn enter_month(&mut self, wall: i64) -> kalends::Result<()> {
        // Stepping to the next month takes a quarter off a monthly listing.
        let following = Month::try_from(self.month + 1).ok().and_then(|month| month.num_days(self.year));
        let walls = self.walls.end..self.walls.end + i64::from(following.unwrap_or(0)) * MILLIS_PER_DAY;
        if self.month > 0 && walls.contains(&wall) {
            (self.walls, self.month) = (walls, self.month + 1);
            return Ok(());
        }
        let day = wall.div_euclid(MILLIS_PER_DAY);
        let date = NaiveDate::from_epoch_days(day as i32)
            .filter(|date| (1..=9999).contains(&date.year()))
            .ok_or_else(|| Error::new(ErrorCode::OutOfRange, "the local time is outside years 1 to 9999"))?;
        let first = day - i64::from(date.day0());
        self.walls = first * MILLIS_PER_DAY..(first + i64::from(date.num_days_in_month())) * MILLIS_PER_DAY;
        (self.year, self.month) = (date.year(), date.month() as u8);
        Ok(())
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
