//! The natives under jq's functions of time, all in UTC. A time is epoch seconds, or jq's list of parts:
//! year, month from 0, day, hour, minute, second, weekday from Sunday and day of the year from 0.

use std::fmt::Write;

use chrono::format::{Parsed, StrftimeItems};
use chrono::{DateTime, Datelike, NaiveDate, Timelike, Utc};
use jaq_json::Val;

use super::natives::{Answer, Call, STEP, as_number, as_str, fail, text_length};
use super::to_val;
use crate::engine::events::event::read_instant;
use crate::{Time, Value};

const PRICE: u64 = 8 * STEP;

pub fn from_iso((context, input): Call<'_>) -> Answer<'_> {
    context.data().spend(PRICE + text_length(&input))?;
    let instant = read_instant(as_str(&input)?).map_err(|error| fail(error.message()))?;
    Ok(to_val(&Value::Float(instant.timestamp_millis() as f64 / 1000.0)))
}

pub fn to_iso(call: Call<'_>) -> Answer<'_> {
    Ok(Time::from_epoch_millis(read(&call)?.timestamp_millis()).to_string().into())
}

pub fn to_parts(call: Call<'_>) -> Answer<'_> {
    read(&call).map(parts)
}

pub fn to_seconds(call: Call<'_>) -> Answer<'_> {
    Ok(to_val(&read(&call)?.timestamp().into()))
}

pub fn format(mut call: Call<'_>) -> Answer<'_> {
    let (pattern, mut text) = (call.0.pop_var(), String::new());
    call.0.data().spend(STEP * text_length(&pattern))?;
    write!(text, "{}", read(&call)?.format(as_str(&pattern)?)).map_err(|_| fail("invalid time format"))?;
    Ok(text.into())
}

pub fn parse((mut context, input): Call<'_>) -> Answer<'_> {
    let (pattern, mut found) = (context.pop_var(), Parsed::new());
    context.data().spend(PRICE + STEP * text_length(&pattern) + text_length(&input))?;
    chrono::format::parse(&mut found, as_str(&input)?, StrftimeItems::new(as_str(&pattern)?))
        .map_err(fail)?;
    // What the text leaves out is zero. Setting a field that it gave changes nothing.
    if found.timestamp().is_none() {
        _ = (
            found.hour_mod_12().is_none().then(|| found.set_hour(0)),
            found.set_minute(0),
            found.set_offset(0),
        );
    }
    Ok(parts(found.to_datetime().map_err(fail)?.to_utc()))
}

/// The input as a time, to the second.
fn read<'a>((context, input): &Call<'a>) -> Answer<'a, DateTime<Utc>> {
    context.data().spend(PRICE)?;
    let time = match input {
        Val::Arr(parts) => from_parts(&parts.iter().take(6).map(as_number).collect::<Answer<Vec<_>>>()?),
        seconds => DateTime::from_timestamp(as_number(seconds)?.floor() as i64, 0),
    };
    time.filter(|time| (1..=9999).contains(&time.year()))
        .ok_or_else(|| fail("not a time in the years 1 to 9999"))
}

fn from_parts(parts: &[f64]) -> Option<DateTime<Utc>> {
    let &[year, month, day, hour, minute, second] = parts else { return None };
    let whole = |part: f64| u32::try_from(part.floor() as i64).ok();
    let date = NaiveDate::from_ymd_opt(year as i32, whole(month + 1.0)?, whole(day)?)?;
    Some(date.and_hms_opt(whole(hour)?, whole(minute)?, whole(second)?)?.and_utc())
}

fn parts(time: DateTime<Utc>) -> Val {
    let weekday = time.weekday().num_days_from_sunday();
    let rest =
        [time.month0(), time.day(), time.hour(), time.minute(), time.second(), weekday, time.ordinal0()];
    to_val(&Value::list([i64::from(time.year())].into_iter().chain(rest.map(i64::from))))
}
