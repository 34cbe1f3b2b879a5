//! Zones: their `tzinfo` objects, and the host's own zone.

use std::sync::{LazyLock, PoisonError, RwLock};

use foldhash::HashMap;
use kalends::Zone;
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyDelta, PyTzInfo};

use crate::error::Result;
use crate::read;
use crate::time::{Datetimes, time, time_or_now};

/// The names of the bundled IANA zones.
#[pyfunction]
pub fn zones() -> Vec<&'static str> {
    kalends::zones().collect()
}

/// The `tzinfo` that answers in this zone carry. It reads the bundled zone data, not the host's.
#[pyfunction]
pub fn zone_info<'py>(name: &Bound<'py, PyAny>) -> Result<Bound<'py, PyTzInfo>> {
    Ok(tzinfo(name.py(), Zone::named(read::text(name)?)?)?)
}

/// A time as ISO text with the zone's offset, such as `2027-01-04T09:00:00-05:00`, from the bundled data.
#[pyfunction]
pub fn local_time(time: &Bound<'_, PyAny>, zone: &Bound<'_, PyAny>) -> Result<String> {
    let zone = Zone::named(read::text(zone)?)?;
    Ok(zone.format(self::time(time)?.epoch_millis(&zone)?))
}

/// The zone's first change of offset strictly after `after` (by default, now), or None.
#[pyfunction]
#[pyo3(signature = (zone, after=None))]
pub fn next_transition<'py>(
    zone: &Bound<'py, PyAny>,
    after: Option<&Bound<'py, PyAny>>,
) -> Result<Option<Bound<'py, PyDateTime>>> {
    let (py, zone) = (zone.py(), Zone::named(read::text(zone)?)?);
    let found = zone.next_transition(time_or_now(py, after)?.epoch_millis(&zone)?);
    found.map(|epoch_ms| Datetimes::new(py, zone)?.at(epoch_ms)).transpose()
}

/// One `tzinfo` for each zone, since Python treats datetimes differently when theirs differ.
pub fn tzinfo(py: Python<'_>, zone: Zone) -> PyResult<Bound<'_, PyTzInfo>> {
    static KNOWN: LazyLock<RwLock<HashMap<Zone, Py<PyTzInfo>>>> = LazyLock::new(RwLock::default);

    if let Some(known) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&zone) {
        return Ok(known.bind(py).clone());
    }
    let made = match zone.iana_name().zip(zone.tzif()) {
        Some(name_and_data) => {
            py.import("kalends._zones")?.call_method1("load", name_and_data)?.cast_into()?
        }
        None => PyTzInfo::fixed_offset(py, PyDelta::new(py, 0, zone.offset_at(0).seconds, 0, true)?)?,
    };
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    Ok(known.entry(zone).or_insert_with(|| made.clone().unbind()).bind(py).clone())
}

/// The name of the host's zone, for `"local"`. `TZ` overrides the system's setting, as it does for `datetime`.
pub fn local_zone() -> Option<String> {
    let setting = std::env::var("TZ").ok();
    match setting.as_deref().map(|setting| setting.trim_start_matches(':')) {
        None | Some("/etc/localtime") => iana_time_zone::get_timezone().ok(),
        Some("") => Some("UTC".to_owned()),
        // Only a name will do: the offset in a POSIX rule such as `UTC+3` has the opposite sign.
        Some(setting) => {
            Zone::named(setting.rsplit("zoneinfo/").next()?).ok()?.iana_name().map(str::to_owned)
        }
    }
}
