//! Calendars in words. A named calendar is called by its name.

use super::amounts::{amount, date, list, some_of, unit};
use super::days::{nth, one_weekday, weekdays};
use super::english::*;
use super::{HourCycle, Style};
use crate::calendar::{By, read_weekday};
use crate::document::Value;
use crate::explain::pattern::{ALL_WEEKDAYS, MONDAY_TO_FRIDAY};
use crate::explain::words::{Words, each, join, say};
use crate::rrule::Recurrence;
use crate::text::{split_once, trim};
use crate::time::civil::start_of;
use crate::time::{Zone, parse_day};
use crate::{Limits, Result};

/// A key of a calendar's object.
pub(in crate::explain) fn key<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Map(entries) = object else { return None };
    entries.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

/// A list's items, or the one value that stands in its place.
fn items(value: &Value) -> &[Value] {
    if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
}

/// The weekdays of a calendar that is nothing but weekdays, if no `calendars` key takes over its name.
pub(in crate::explain) fn plain_weekdays(calendar: &Value) -> Option<u64> {
    match calendar {
        Value::Text(_) => {
            let index = calendar.choice("", &["all", "weekdays", "weekends"]).ok()?;
            Some([ALL_WEEKDAYS, MONDAY_TO_FRIDAY, 0x60][index])
        }
        Value::Map(entries) if entries.len() == 1 => listed_weekdays(calendar),
        _ => None,
    }
}

fn listed_weekdays(calendar: &Value) -> Option<u64> {
    items(key(calendar, "weekdays")?).iter().try_fold(0, |all, day| Some(all | 1 << read_weekday(day).ok()?))
}

/// The dates of a canonical document, as a noun.
pub(in crate::explain) fn calendar(document: &Value) -> Words {
    let mut text = match document {
        Value::Text(name) => return plain_weekdays(document).map_or_else(|| name.as_str().into(), weekdays),
        Value::Map(entries) => entries
            .iter()
            .find_map(|(form, value)| dates(document, form, value).transpose())
            .and_then(Result::ok),
        _ => None,
    }
    .unwrap_or_else(|| Words::from(CODE_DATES));
    for (name, template) in [("start", STARTING), ("end", UNTIL)] {
        if let Some(wall) = bound(document, name) {
            text += say!(template, date(wall));
        }
    }
    text
}

fn bound(document: &Value, name: &str) -> Option<i64> {
    parse_day(key(document, name)?.text().ok()?).ok().map(start_of)
}

/// A calendar inside another's words, in brackets if it has clauses of its own.
fn member(document: &Value) -> Words {
    let text = calendar(document);
    let is_compound = ["union", "intersection", "difference", "xor", "reschedule", "start", "end"]
        .iter()
        .any(|form| key(document, form).is_some());
    if is_compound { say!(BRACKETED, text) } else { text }
}

fn members(documents: &[Value]) -> Vec<Words> {
    each(documents.len(), &|index| member(&documents[index]))
}

/// The clause for a calendar that only takes some dates out of those called `kept`.
pub(super) fn exclusion(document: &Value, kept: &str) -> Option<Words> {
    let is_bare = matches!(document, Value::Map(entries) if entries.len() == 1);
    let (first, removed) = items(key(document, "difference")?).split_first()?;
    (is_bare && !removed.is_empty() && *calendar(first) == *kept)
        .then(|| say!(EXCEPT, list(&members(removed))))
}

/// `None` if `form` is not the key that gives the dates.
fn dates(document: &Value, form: &str, value: &Value) -> Result<Option<Words>> {
    let listed = items(value);
    let count = |value: &Value| value.integer(i64::MIN..=i64::MAX);
    Ok(Some(match form {
        "dates" | "union" | "xor" if listed.is_empty() => Words::from(NO_DAYS),
        "dates" => some_of(listed.len(), &|index| {
            let day = |text| date(start_of(parse_day(text).unwrap_or(0)));
            let text = listed[index].text().unwrap_or_default();
            split_once(text, b'/')
                .map_or_else(|| day(text), |(first, last)| say!(THROUGH, day(first), day(last)))
        }),
        "weekdays" => weekdays(listed_weekdays(document).unwrap_or(0)),
        "rrule" => {
            let unlimited = Limits { expression: usize::MAX, ..Limits::DEFAULT };
            let recurrence = Recurrence::parse(value.text()?, &unlimited)?;
            let style =
                Style { hours: HourCycle::H24, zone: recurrence.zone().unwrap_or(Zone::UTC), as_dates: true };
            style.recurrence(&recurrence, bound(document, "start"), &mut None)
        }
        "easter" => match count(value)? {
            0 => Words::from(EASTER),
            days => offset(days, UNITS[unit::DAY], EASTER),
        },
        "ics" => Words::from(ICS_DATES),
        "union" => list(&members(listed)),
        "intersection" => join(&members(listed), THAT_ARE_ALSO, THAT_ARE_ALSO),
        "xor" | "difference" => match (form, &members(listed)[..]) {
            (_, [only]) => only.clone(),
            ("xor", [one, other]) => say!(NOT_BOTH, one, other),
            ("xor", all) => say!(ODD_NUMBER, list(all)),
            (_, all) => all[0].clone() + say!(EXCEPT, list(&all[1..])),
        },
        "source" => {
            if let Some(steps) = key(document, "offset") {
                let along = key(document, "along").map_or_else(|| Words::from(UNITS[unit::DAY]), one_of);
                offset(count(steps)?, &along, &member(value))
            } else if let Some((rank, per)) = key(document, "nth").zip(key(document, "per")) {
                say!(IN_EACH, nth(&[count(rank)?], &one_of(value)), trim(per.text()?).to_ascii_lowercase())
            } else {
                member(value) + key(document, "reschedule").map(moved)
            }
        }
        _ => return Ok(None),
    }))
}

/// The noun after an ordinal: `weekday`, or `of holidays`.
fn one_of(document: &Value) -> Words {
    plain_weekdays(document)
        .filter(|mask| *mask != 0)
        .map_or_else(|| say!(OF_THESE, member(document)), one_weekday)
}

fn offset(steps: i64, noun: &str, source: &str) -> Words {
    say!(
        [BEFORE, ON_OR_AFTER, AFTER][(steps.signum() + 1) as usize],
        nth(&[steps.abs().max(1)], noun),
        source
    )
}

/// The clause for a `reschedule` key.
pub(super) fn moved(reschedule: &Value) -> Words {
    let by = key(reschedule, "by").and_then(|by| By::from_value(by).ok());
    let landing = match by.unwrap_or(By::Nearest) {
        By::Following | By::Days(1) => Words::from(NEXT_FREE),
        By::Preceding | By::Days(-1) => Words::from(PREVIOUS_FREE),
        By::ModifiedFollowing => say!(IN_SAME_MONTH, NEXT_FREE, PREVIOUS_FREE),
        By::ModifiedPreceding => say!(IN_SAME_MONTH, PREVIOUS_FREE, NEXT_FREE),
        By::Nearest => Words::from(NEAREST_FREE),
        By::Days(days) => say!(if days > 0 { LATER } else { EARLIER }, amount(days.abs().into(), unit::DAY)),
    };
    say!(MOVED, landing, key(reschedule, "skip").map(member))
}
