//! What the text of a `start` or `anchor` says about the schedule's zone.

use crate::document::{Fields, Value};
use crate::error::Result;
use crate::time::dst::Policy;
use crate::time::{Time, Zone, bracketed_zone, parse_written};

#[derive(Clone, Copy, Default)]
pub(super) struct OriginZone {
    /// From brackets, as in `2027-01-04T09:00+01:00[Europe/Berlin]`.
    pub named: Option<Zone>,
    /// An offset other than UTC's, with no name after it.
    pub offset: Option<Zone>,
}

impl OriginZone {
    pub(super) fn of(fields: Fields) -> Result<Self> {
        let read = |key| {
            let zone = fields.read(key, |time| time.text().map_or(Ok(Self::default()), Self::of_text));
            zone.map(Option::unwrap_or_default)
        };
        Ok(read("anchor")?.or(read("start")?))
    }

    pub(super) fn of_text(text: &str) -> Result<Self> {
        let (offset, named) = (parse_written(text)?.1, bracketed_zone(text)?);
        Ok(Self { named, offset: offset.filter(|offset| *offset != 0 && named.is_none()).map(Zone::fixed) })
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self { named: self.named.or(other.named), offset: self.offset.or(other.offset) }
    }
}

/// Reads a `start` or `anchor`. A zoned time that the clocks skip keeps its wall time, for the days after.
pub(super) fn read_origin(value: &Value, zone: Zone) -> Result<Time> {
    if let Value::Text(text) = value
        && matches!(bracketed_zone(text), Ok(Some(named)) if named.same_rules(&zone))
        && let (time, Some(offset)) = parse_written(text)?
        && let wall = Time::of_wall(time.millis + offset)
        && wall.instant(zone) == time.millis
        && Policy::LITERAL.resolve(zone, wall.millis).next().is_none()
    {
        return Ok(wall);
    }
    Time::from_value(value, &zone)
}
