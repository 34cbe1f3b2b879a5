use crate::{Error, Value, Zone};

/// Only the name carries over; offsets come from the bundled data, which may be newer.
///
/// ```
/// let zone = kalends::Zone::try_from(chrono_tz::Europe::Berlin)?;
/// assert_eq!(zone.iana_name(), Some("Europe/Berlin"));
/// # Ok::<(), kalends::Error>(())
/// ```
impl TryFrom<::chrono_tz::Tz> for Zone {
    type Error = Error;

    fn try_from(zone: ::chrono_tz::Tz) -> Result<Self, Error> {
        Self::named(zone.name())
    }
}

impl From<::chrono_tz::Tz> for Value {
    fn from(zone: ::chrono_tz::Tz) -> Self {
        zone.name().into()
    }
}
