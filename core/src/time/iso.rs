//! Reading and writing ISO 8601 dates, times and offsets, with errors that point at the fault.

use chrono::NaiveDate;

use super::civil::{Day, Month, day_of, start_of, to_date};
use super::dst::instant_of;
use super::moment::{Kind, Time, outside_years};
use super::{DAY, HOUR, MINUTE, SECOND, Zone};
use crate::error::{Error, Result, error};
use crate::language::{Key, Meaning, key};
use crate::text::{digits, has, split_once, split_while, strip_one_of, strip_prefix, strip_suffix, trim};

const MINUTE_FIELD: Key<0> = key::FIELDS[0];
const HOUR_FIELD: Key<0> = key::FIELDS[1];
const MONTH_FIELD: Key<0> = key::FIELDS[3];
const SECOND_FIELD: Key<0> = key::FIELDS[5];
const YEAR_FIELD: Key<0> = key::FIELDS[6];

/// Reads a date such as `2027-01-04`.
///
/// # Errors
/// `Syntax` for any other spelling, and `OutOfRange` for a date that does not exist.
pub fn parse_date(text: &str) -> Result<NaiveDate> {
    parse_day(text).map(to_date)
}

pub(crate) fn parse_day(text: &str) -> Result<Day> {
    let mut reader = Reader::new(text, Wanted::Date);
    let day = reader.date()?;
    reader.finish(day)
}

/// Reads a date, or a range such as `2027-12-20/2027-12-31`, as its first and last day.
pub(crate) fn parse_days(text: &str) -> Result<(Day, Day)> {
    // Two slashes are a date in some other spelling, not a range.
    let Some((first, last)) = split_once(text, b'/').filter(|(_, last)| !has(last, b'/')) else {
        return parse_day(text).map(|day| (day, day));
    };
    let day = |part| parse_day(part).map_err(|error| error.at(text, part));
    match (day(first)?, day(last)?) {
        (first, last) if first > last => Err(error!(Invalid, key::RANGE_BACKWARDS)),
        days => Ok(days),
    }
}

/// What [`parse_days`] reads.
pub(crate) fn write_days((first, last): (Day, Day)) -> String {
    let mut text = String::new();
    write_day(&mut text, first);
    if last != first {
        text.push('/');
        write_day(&mut text, last);
    }
    text
}

/// Reads a time, and the offset that it was written with.
pub(crate) fn parse_written(text: &str) -> Result<(Time, Option<i64>)> {
    let mut reader = Reader::new(text, Wanted::Time);
    let midnight = start_of(reader.date()?);
    if reader.rest.is_empty() {
        return Ok((Time { millis: midnight, nanos: 0, kind: Kind::Date }, None));
    }
    reader.rest = strip_prefix(reader.rest, "T").unwrap_or(trim(reader.rest));
    let (time_of_day, nanos) = reader.clock(24)?;
    let wall = midnight + time_of_day;

    // RFC 9557 adds the zone's name in brackets, as Temporal and Java print it.
    let (offset, suffix) = split_once(reader.rest, b'[').unwrap_or((reader.rest, ""));
    let offset = trim(offset);
    let offset = if offset.is_empty() && suffix.is_empty() {
        return Ok((Time { millis: wall, nanos, kind: Kind::Wall { second_pass: false } }, None));
    } else if offset.is_empty() {
        wall - instant_of(bracketed_zone(text)?.ok_or_else(|| reader.malformed())?, wall, false)
    } else if ["Z", "UTC", "GMT"].iter().any(|name| name.eq_ignore_ascii_case(offset)) {
        0
    } else {
        parse_offset(offset).ok_or_else(|| reader.malformed())?
    };
    if !suffix.is_empty() && !suffix.ends_with(']') {
        return Err(reader.malformed());
    }
    Ok((Time { millis: wall - offset, nanos, kind: Kind::Instant }, Some(offset)))
}

/// The zone that a time names in brackets. Those with `=` hold something else, such as a calendar.
pub(crate) fn bracketed_zone(text: &str) -> Result<Option<Zone>> {
    let name = split_once(text, b'[').and_then(|(_, suffix)| split_once(suffix, b']'));
    let name = name.map(|(name, _)| name.strip_prefix('!').unwrap_or(name)).filter(|name| !has(name, b'='));
    name.map(|name| Zone::named(name).map_err(|error| error.at(text, name))).transpose()
}

/// Reads `09:00`, `18:30:15` or `6:30 PM` as milliseconds since midnight.
pub(crate) fn parse_time_of_day(text: &str) -> Result<i64> {
    let mut reader = Reader::new(text, Wanted::TimeOfDay);
    let half = [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)]
        .iter()
        .find_map(|(suffix, hours)| Some((trim(strip_suffix(reader.rest, suffix)?), hours * HOUR)));
    let Some((clock, half)) = half else {
        if !has(reader.rest, b':') {
            return Err(reader.malformed());
        }
        let time = reader.clock(23)?.0;
        return reader.finish(time);
    };
    reader.rest = clock;
    let time = reader.clock(23)?.0;
    if !(HOUR..13 * HOUR).contains(&time) {
        return Err(error!(OutOfRange, key::TWELVE_HOURS).at(text, clock));
    }
    reader.finish(time % (12 * HOUR) + half)
}

/// Reads `+05:30`, `-0800` or `+2` as milliseconds east of UTC.
pub(crate) fn parse_offset(text: &str) -> Option<i64> {
    let size = strip_one_of(text, b"+-").or(text.strip_prefix('−'))?;
    let mut reader = Reader::new(size, Wanted::TimeOfDay);
    let millis = reader.clock(23).ok()?.0;
    (reader.rest.is_empty() && millis % SECOND == 0).then_some(if text.starts_with('+') {
        millis
    } else {
        -millis
    })
}

#[derive(Clone, Copy)]
enum Wanted {
    Date,
    Time,
    TimeOfDay,
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    wanted: Wanted,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, wanted: Wanted) -> Self {
        Self { text, rest: trim(text), wanted }
    }

    fn malformed(&self) -> Error {
        error!(Syntax, key::BAD_TIME[self.wanted as usize], Meaning::excerpt(trim(self.text)))
            .hinting(key::BAD_TIME_HINT[self.wanted as usize])
            .at(self.text, self.rest)
    }

    fn finish<T>(&self, value: T) -> Result<T> {
        if self.rest.is_empty() { Ok(value) } else { Err(self.malformed()) }
    }

    fn skip(&mut self, separator: char) -> bool {
        self.rest.strip_prefix(separator).map(|rest| self.rest = rest).is_some()
    }

    fn digits_ahead(&self) -> usize {
        split_while(self.rest, u8::is_ascii_digit).0.len()
    }

    /// Reads exactly `width` digits as a number from `least` to `most`.
    fn number(&mut self, name: Key<0>, width: usize, least: i64, most: i64) -> Result<i64> {
        let field = self.rest.get(..width);
        let (field, number) = field.zip(field.and_then(digits)).ok_or_else(|| self.malformed())?;
        if !(least..=most).contains(&number) {
            return Err(error!(OutOfRange, key::OUTSIDE, name, number, least, most).at(self.text, field));
        }
        self.rest = &self.rest[width..];
        Ok(number)
    }

    fn date(&mut self) -> Result<Day> {
        let start = self.rest;
        let leading_digits = self.digits_ahead();
        let compact = leading_digits == 8;
        if leading_digits > 4 && !compact && start[leading_digits..].starts_with('-') {
            return Err(outside_years().at(self.text, start));
        }
        let year = self.number(YEAR_FIELD, 4, 1, 9999)?;
        let mut part = |name, most| {
            if !compact && !self.skip('-') {
                return Err(self.malformed());
            }
            self.number(name, if compact { 2 } else { self.digits_ahead().clamp(1, 2) }, 1, most)
        };
        let month = Month::new(year as i32, part(MONTH_FIELD, 12)? as u32);
        let day = part(key::DAY_FIELD, 31)?;
        if day > i64::from(month.length) {
            let name = key::MONTHS[month.number as usize - 1];
            let written = &start[..start.len() - self.rest.len()];
            return Err(error!(OutOfRange, key::NO_SUCH_DAY, name, year, day).at(self.text, written));
        }
        if self.digits_ahead() > 0 {
            return Err(self.malformed());
        }
        Ok(month.first + day as i32 - 1)
    }

    /// Reads a time of day, as milliseconds and the nanoseconds beyond them.
    fn clock(&mut self, last_hour: i64) -> Result<(i64, u32)> {
        let start = self.rest;
        let leading_digits = self.digits_ahead();
        let compact = leading_digits > 2;
        let mut millis = self.number(HOUR_FIELD, leading_digits.clamp(1, 2), 0, last_hour)? * HOUR;
        for (name, unit) in [(MINUTE_FIELD, MINUTE), (SECOND_FIELD, SECOND)] {
            if !(if compact {
                self.rest.starts_with(|next: char| next.is_ascii_digit())
            } else {
                self.skip(':')
            }) {
                return self.within_day(start, millis, 0);
            }
            millis += self.number(name, 2, 0, 59)? * unit;
        }
        if !self.skip('.') && !self.skip(',') {
            return self.within_day(start, millis, 0);
        }
        let (fraction, rest) = split_while(self.rest, u8::is_ascii_digit);
        let (whole, finer) = fraction.split_at(fraction.len().min(3));
        millis += digits(whole).ok_or_else(|| self.malformed())? * 10i64.pow(3 - whole.len() as u32);
        self.rest = rest;
        let (nanos, beyond) = finer.split_at(finer.len().min(6));
        let nanos = digits(nanos).unwrap_or(0) as u32 * 10u32.pow(6 - nanos.len() as u32);
        self.within_day(start, millis, nanos.max(beyond.bytes().any(|digit| digit != b'0').into()))
    }

    /// ISO 8601 allows hour 24 only for the midnight that ends a day.
    fn within_day(&self, written: &str, millis: i64, nanos: u32) -> Result<(i64, u32)> {
        if millis + i64::from(nanos > 0) > DAY {
            return Err(error!(OutOfRange, key::PAST_24).at(self.text, written));
        }
        Ok((millis, nanos))
    }
}

/// Writes `number` with at least `width` digits.
fn write_padded(text: &mut String, number: i64, width: u32) {
    let width = width.max(number.checked_ilog10().map_or(0, |power| power + 1));
    text.extend((0..width).rev().map(|power| char::from(b'0' + (number / 10i64.pow(power) % 10) as u8)));
}

pub(super) fn write_day(text: &mut String, day: Day) {
    let month = Month::of(day);
    write_padded(text, month.year.into(), 4);
    for part in [month.number as i32, day - month.first + 1] {
        text.push('-');
        write_padded(text, part.into(), 2);
    }
}

pub(super) fn write_wall(text: &mut String, wall: i64) {
    write_day(text, day_of(wall));
    text.push('T');
    write_clock(text, wall.rem_euclid(DAY), true);
}

pub(super) fn write_offset(text: &mut String, offset: i64) {
    text.push(if offset < 0 { '-' } else { '+' });
    write_clock(text, offset.abs(), false);
}

/// A wall time's hour and minute, and its seconds if it has any.
pub(crate) fn write_time_of_day(wall: i64) -> String {
    let mut text = String::new();
    write_clock(&mut text, wall.rem_euclid(DAY), false);
    text
}

fn write_clock(text: &mut String, millis: i64, always_seconds: bool) {
    write_padded(text, millis / HOUR, 2);
    text.push(':');
    write_padded(text, millis / MINUTE % 60, 2);
    if always_seconds || millis % MINUTE != 0 {
        text.push(':');
        write_padded(text, millis / SECOND % 60, 2);
    }
    if millis % SECOND != 0 {
        text.push('.');
        write_padded(text, millis % SECOND, 3);
    }
}
