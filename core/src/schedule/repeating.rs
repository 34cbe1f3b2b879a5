//! ISO 8601's repeating intervals, such as `R5/2027-01-01T09:00Z/P1D`.

use super::origin::{OriginZone, read_origin};
use super::source::{Implied, Source};
use crate::error::{Result, error};
use crate::language::{Meaning, key};
use crate::text::{digits, split_once, strip_prefix, trim};
use crate::time::civil::{Month, day_of};
use crate::time::{DAY, Duration, EARLIEST, Kind, Time, Zone};

/// Any day of the month comes round again within this many steps of months, even 29 February.
const CLAMPING_CYCLE: i64 = 96;

/// `zone` is the schedule's, if it has one from elsewhere.
pub(super) fn read_repeating(text: &str, zone: Option<Zone>) -> Result<(Source<'static>, Implied)> {
    let malformed = |part| {
        error!(Syntax, key::BAD_INTERVAL, Meaning::excerpt(trim(text)))
            .hinting(key::BAD_INTERVAL_HINT)
            .at(text, part)
    };
    let (count, rest) = split_once(&trim(text)[1..], b'/').ok_or_else(|| malformed(text))?;
    let limit = match count {
        "" | "-1" => None,
        _ => Some(digits(count).filter(|count| *count <= 1 << 53).ok_or_else(|| malformed(count))?),
    };
    let is_duration = |part: &str| strip_prefix(trim(part), "P").is_some();
    let length = |part: &str| part.parse().and_then(Duration::nonzero).map_err(|error| error.at(text, part));
    let mut implied = Implied { limit: limit.map(|limit| limit as u64), ..Implied::default() };
    let Some((first, second)) = halves(rest) else { return Ok((Source::Every(length(rest)?), implied)) };
    if is_duration(first) && is_duration(second) {
        return Err(malformed(first));
    }

    let written = if is_duration(first) { second } else { first };
    let origin = OriginZone::of_text(written).map_err(|error| error.at(text, written))?;
    let time = |part: &str| {
        let time = read_origin(&part.into(), zone.or(origin.named).unwrap_or(Zone::UTC));
        time.and_then(Time::storable).map_err(|error| error.at(text, part))
    };
    let given = time(written)?;
    let every = match () {
        _ if is_duration(first) => length(first)?,
        _ if is_duration(second) => length(second)?,
        _ => between(given, time(second)?).map_err(|error| error.at(text, second))?,
    };
    // Months count from the date as it was written, which in UTC may be the day before or after.
    let takes_offset = every.months() > 0;
    implied = Implied { origin, takes_offset, start: Some(given), ..implied };
    if is_duration(first) {
        let zone = zone.or(origin.named).or(origin.offset.filter(|_| takes_offset)).unwrap_or(Zone::UTC);
        // With no count it reaches back to about 1970, as any interval with no start does.
        let count = limit.unwrap_or((given.millis / every.length(31)).max(1));
        let (anchor, start) = back_from(given, every, count, zone).map_err(|error| error.at(text, text))?;
        implied.anchor = (anchor != start).then_some(anchor);
        (implied.start, implied.limit) = (Some(start), Some(count as u64));
    }
    Ok((Source::Every(every), implied))
}

/// Cuts at the slash that is not in a zone's name.
fn halves(text: &str) -> Option<(&str, &str)> {
    let mut in_brackets = false;
    let slash = text.bytes().position(|byte| {
        in_brackets ^= matches!(byte, b'[' | b']');
        byte == b'/' && !in_brackets
    })?;
    Some((&text[..slash], &text[slash + 1..]))
}

/// A start and an end give the length of each repeat.
fn between(start: Time, end: Time) -> Result<Duration> {
    match (start.kind, end.kind) {
        (Kind::Date, Kind::Date) if end.millis > start.millis => {
            Ok(Duration::from_days(day_of(end.millis - start.millis)))
        }
        (start_kind, end_kind) if (start_kind == Kind::Instant) == (end_kind == Kind::Instant) => {
            Duration::elapsed(end.millis - start.millis)?.nonzero()
        }
        _ => Err(error!(Invalid, key::MIXED_OFFSETS)),
    }
}

/// The anchor and the start of `count` repeats, of which the last ends at `end`. The anchor is earlier than the
/// start where that falls in a month too short for the day of `end`.
fn back_from(end: Time, every: Duration, count: i64, zone: Zone) -> Result<(Time, Time)> {
    let too_early = || error!(OutOfRange, key::INTERVAL_EARLY);
    let is_in_range = |count: &i64| count.saturating_mul(every.length(31)) < end.millis - EARLIEST - DAY;
    let before = |count: i64| Time::local(end.instant(zone) - count * every.millis(), zone);
    let count = Some(count).filter(is_in_range).ok_or_else(too_early)?;
    if every.is_elapsed() {
        return Ok((before(count), before(count)));
    }
    let wall = if every.millis() == 0 { end } else { before(count) }.wall_millis(&zone);
    // Days are added after months, so they come off first.
    let wall = wall - count * every.days() * DAY;
    let months_back = |count: i64| {
        let days = count * every.days() * DAY;
        Time::of_wall(every.add_calendar_part(wall, -count) + days)
    };
    let day_of_month = |wall: i64| day_of(wall) - Month::of(day_of(wall)).first;
    let is_pure = every.days() == 0 && every.millis() == 0;
    let mut anchors =
        (count..count + if is_pure { CLAMPING_CYCLE } else { 1 }).filter(is_in_range).map(months_back);
    let anchor = anchors
        .find(|anchor| day_of_month(anchor.millis) == day_of_month(wall))
        .ok_or_else(|| error!(Unsupported, key::NO_START_FITS).hinting(key::GIVE_START))?;
    Ok((anchor, months_back(count)))
}
