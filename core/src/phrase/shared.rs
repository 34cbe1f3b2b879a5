//! The zone and the bounds, which hold for a whole phrase, and must agree with the keys that come with it.

use super::Given;
use super::beat::{Beat, beat};
use super::bounds::Edge;
use super::cadence::{Cadence, Unit};
use super::clock::settle;
use super::document::Keys;
use super::groups::{Group, Phrase};
use super::picks::{Days, Pick};
use super::refusal::{Read, Span, Why};
use crate::Time;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, add_months, start_of};
use crate::time::{SECOND, parse_day, write_days};

/// A day, and the second of it if one is given.
type Moment = (Day, Option<u32>);

pub(super) fn shared_keys(phrase: &Phrase, given: &Given) -> Read<Keys> {
    let mut keys = Keys::new();
    let zone = agreed("timezone", phrase.zone.clone(), given.timezone.as_ref())?;
    // A zone that came with the key `start` outlives it.
    keys.extend(zone.or(given.timezone.clone()).map(|zone| ("timezone", zone.into())));

    let settled =
        |edge: Option<(Edge, Span)>| edge.map(|(edge, span)| Ok((moment(edge, span)?, span))).transpose();
    let (start, mut end) = (settled(phrase.start)?, settled(phrase.end)?);
    let first_day = start.map(|((day, _), _)| day).or_else(|| local_day(given.start.as_deref()?));
    for (listing, span) in phrase.groups.iter().filter_map(|group| group.days.as_ref()) {
        let is_past = |pick: &Pick| matches!(pick.days, Days::Dates(_, last) if Some(last) < first_day);
        span.refuse_if(listing.picks.iter().all(is_past), Why::DiffersFromKey("start"))?;
    }
    if let Some((length, span)) = phrase.lasting {
        span.refuse_if(end.is_some(), Why::Contradicts)?;
        span.refuse_if(phrase.groups.iter().any(|group| may_be_length_of_run(length, group)), Why::Scope)?;
        let Some(first) = first_day else { return span.refuse(Why::NeedsStart) };
        end = Some((moment(Edge { day: after(first, length) - 1, time: None }, span)?, span));
    }
    if let Some(((day, second), span)) = start {
        let last_day = given.end.as_deref().and_then(local_day);
        span.refuse_if(last_day.is_some_and(|last| last < day), Why::DiffersFromKey("end"))?;
        second.map_or(Ok(()), |second| {
            phrase.groups.iter().try_for_each(|group| check_phase(group, second, span))
        })?;
        keys.push(("start", written((day, second)).into()));
    }
    if let Some(((day, second), span)) = end {
        let first_second = start.and_then(|((_, second), _)| second).unwrap_or(0);
        let is_reversed =
            first_day.is_some_and(|first| (first, first_second) > (day, second.unwrap_or(u32::MAX)));
        span.refuse_if(is_reversed, Why::NeverRuns)?;
    }
    let end = agreed("end", end.map(|(end, span)| (written(end), span)), given.end.as_ref())?;
    keys.extend(end.map(|end| ("end", end.into())));

    if let Some((runs, span)) = phrase.limit {
        span.refuse_if(start.is_none() && given.start.is_none() && given.anchor.is_none(), Why::NeedsStart)?;
        span.refuse_if(given.has("limit") && given.limit != Some(runs.into()), Why::DiffersFromKey("limit"))?;
        keys.push(("limit", i64::from(runs).into()));
    }
    Ok(keys)
}

fn agreed(key: &'static str, said: Option<(String, Span)>, given: Option<&String>) -> Read<Option<String>> {
    let Some((said, span)) = said else { return Ok(None) };
    span.refuse_if(given.is_some_and(|given| *given != said), Why::DiffersFromKey(key))?;
    Ok(Some(said))
}

fn moment(edge: Edge, span: Span) -> Read<Moment> {
    span.refuse_if(!(FIRST_DAY..END_DAY).contains(&edge.day), Why::Impossible("4 January 2027"))?;
    Ok((edge.day, edge.time.map(|time| settle(&[time], None)).transpose()?.map(|seconds| seconds[0])))
}

fn written((day, second): Moment) -> String {
    match second {
        Some(second) => Time::of_wall(start_of(day) + i64::from(second) * SECOND).to_string(),
        None => write_days((day, day)),
    }
}

/// The date of a stored time. That of an instant would take zone data.
fn local_day(time: &str) -> Option<Day> {
    parse_day(time.get(..10).filter(|_| !time.ends_with('Z'))?).ok()
}

fn after(day: Day, length: Cadence) -> Day {
    let count = length.every as i32;
    match length.unit {
        Unit::Week => day + 7 * count,
        Unit::Month => add_months(day, count),
        Unit::Quarter => add_months(day, 3 * count),
        Unit::Year => add_months(day, 12 * count),
        _ => day + count,
    }
}

/// "Every Monday for 2 days" may say how long each run is.
fn may_be_length_of_run(length: Cadence, group: &Group) -> bool {
    let picks = group.days.as_ref().map_or(&[][..], |(listing, _)| &listing.picks);
    let gap_of = |days: &Days, period: Option<Unit>| match days {
        Days::All(_) => Unit::Week,
        _ => period.unwrap_or(Unit::Month),
    };
    let units = picks.iter().map(|pick| gap_of(&pick.days, pick.period)).map(|unit| Cadence::new(1, unit));
    let mut gaps = units.chain(group.cadence.map(|(cadence, _)| cadence));
    gaps.any(|gap| after(0, length) < after(0, Cadence::new(gap.every.min(9_999), gap.unit)))
}

/// "Every 2 hours starting … at 9am" may be on the even hours or the odd.
fn check_phase(group: &Group, start: u32, span: Span) -> Read<()> {
    let is_off = matches!(beat(group)?, Beat::Clock { seconds, is_step: true } if !seconds.contains(&start));
    let is_free = group.windows.is_none() && group.minutes.is_none();
    span.refuse_if(
        is_off && is_free,
        Why::Ambiguous("every 2 hours from 1am to 11pm", "starting 4 January 2027"),
    )
}
