//! Writing a phrase's document: cron where that says it exactly, and otherwise the plainest keys that do.

use super::Given;
use super::beat::{Beat, beat};
use super::cadence::{Cadence, Unit};
use super::fields::{Grid, cron_days, off_calendar, reschedule, rule_days, rule_months};
use super::filters::Filters;
use super::groups::{Group, Phrase};
use super::meaning::{Dates, check_count, dates};
use super::moves::Subject;
use super::picks::{ALL_MONTHS, ANY_DAY, Days, Pick};
use super::refusal::{Read, Why};
use super::shared::shared_keys;
use crate::time::civil::start_of;
use crate::time::{SECOND, write_time_of_day};
use crate::{Time, Value};

pub(super) type Keys = Vec<(&'static str, Value)>;

/// A list of times longer than this is shorter as cron.
const MOST_TIMES: usize = 24;

pub(super) fn write(phrase: &Phrase, given: &Given) -> Read<Vec<(String, Value)>> {
    let shared = shared_keys(phrase, given)?;
    let own_start = shared.iter().find(|(key, _)| *key == "start").map(|(_, start)| start.clone());
    let origin =
        given.anchor.as_deref().map(Value::from).or(own_start).or(given.start.as_deref().map(Value::from));
    let mut members = Vec::new();
    for group in &phrase.groups {
        members.extend(group_members(group, phrase, given, origin.is_some())?);
    }
    let clashes = |member: &Keys| member.iter().any(|(key, _)| given.has(key));
    let mut keys = match &members[..] {
        [only] if !clashes(only) => members.remove(0),
        _ => {
            // Neither of these reaches the members of a union.
            let unreached = ["dst", "anchor"].into_iter().find(|key| given.has(key));
            unreached.map_or(Ok(()), |key| phrase.groups[0].span.refuse(Why::DiffersFromKey(key)))?;
            for member in members.iter_mut().filter(|member| matches!(member[0].0, "rrule" | "every")) {
                member.extend(origin.clone().map(|origin| ("anchor", origin)));
            }
            vec![("union", Value::list(members.into_iter().map(Value::map)))]
        }
    };
    keys.extend(shared);
    Ok(keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// The schedules whose union a group is.
fn group_members(group: &Group, phrase: &Phrase, given: &Given, has_origin: bool) -> Read<Vec<Keys>> {
    let beat = beat(group)?;
    let Dates { mut picks, stride } = dates(group, phrase)?;
    check_count(group, &beat, &picks)?;
    let mut filters = Filters::apply(group, &mut picks, given)?;
    let sources = match (&beat, stride) {
        (_, Some((_, span))) if !has_origin => return span.refuse(Why::NeedsStart),
        (Beat::Elapsed(seconds), _) => {
            filters.keep(&picks);
            vec![("every", format!("{seconds}s").into())]
        }
        (Beat::Clock { seconds, .. }, Some((stride, _))) => {
            rules(stride, seconds, &picks, &mut filters, group)
        }
        (Beat::Clock { seconds, is_step }, None) => on_the_clock(seconds, *is_step, &picks, &mut filters),
    };
    let mut members = Vec::new();
    for (filters, moved) in variants(group, filters, &picks, given)? {
        for source in &sources {
            let calendar = filters.calendar().map(|calendar| ("calendar", calendar));
            members.push([source.clone()].into_iter().chain(calendar).chain(moved.clone()).collect());
        }
    }
    Ok(members)
}

fn on_the_clock(seconds: &[u32], is_step: bool, picks: &[Pick], filters: &mut Filters) -> Keys {
    let wall = |second: &u32| i64::from(*second) * SECOND;
    let single_day = |pick: &Pick| match pick.days {
        Days::Dates(first, last) if first == last && !is_step && pick.months == ALL_MONTHS => Some(first),
        _ => None,
    };
    if let Some(days) = picks.iter().map(single_day).collect::<Option<Vec<_>>>() {
        let at =
            |day| seconds.iter().map(move |second| Time::of_wall(start_of(day) + wall(second)).to_string());
        return vec![("at", Value::list(days.into_iter().flat_map(at)))];
    }
    let grids = Grid::covering(seconds);
    if grids.len() > 1 && (!is_step || (grids.len() > 3 && seconds.len() <= MOST_TIMES)) {
        filters.keep(picks);
        return vec![("times", Value::list(seconds.iter().map(|second| write_time_of_day(wall(second)))))];
    }
    let mut days: Vec<[String; 3]> = Vec::new();
    for fields in picks.iter().map(cron_days).collect::<Option<Vec<_>>>().unwrap_or_default() {
        // Lists of weekdays join, as "MON#1" and "5L" do.
        let is_alike =
            |known: &&mut [String; 3]| known[..2] == fields[..2] && known[2] != "*" && fields[2] != "*";
        match days.iter_mut().find(is_alike) {
            Some(known) => known[2] = format!("{},{}", known[2], fields[2]),
            None => days.push(fields),
        }
    }
    if days.is_empty() || days.len() > 3 {
        filters.keep(picks);
        days = vec![["*", "*", "*"].map(String::from)];
    }
    let cron = |grid: &Grid, days: &[String; 3]| {
        ("cron", format!("{} {}", grid.cron(is_step), days.join(" ")).into())
    };
    days.iter().flat_map(|days| grids.iter().map(move |grid| cron(grid, days))).collect()
}

/// Rules that count from the start. Where one cannot say the days, it has them all and a calendar chooses.
fn rules(stride: Cadence, seconds: &[u32], picks: &[Pick], filters: &mut Filters, group: &Group) -> Keys {
    let frequency = match stride.unit {
        Unit::Day => "DAILY",
        Unit::Week => "WEEKLY",
        Unit::Year => "YEARLY",
        _ => "MONTHLY",
    };
    let own_parts = match picks {
        [] => Some(rule_months(group.months.map_or(ALL_MONTHS, |(mask, _)| mask))),
        [Pick { days: Days::All(ANY_DAY), months, .. }] if stride.unit == Unit::Day => {
            Some(rule_months(*months))
        }
        // Under YEARLY, a rule with no months counts its weekdays through the year.
        [pick] => rule_days(pick).filter(|parts| stride.unit != Unit::Year || parts.contains("BYMONTH=")),
        _ => None,
    };
    let days = own_parts.unwrap_or_else(|| {
        filters.keep(picks);
        rule_days(&Pick::all(ANY_DAY)).unwrap_or_default()
    });
    let interval = if stride.every > 1 { format!(";INTERVAL={}", stride.every) } else { String::new() };
    let rule = |grid: Grid| ("rrule", format!("FREQ={frequency}{interval}{days}{}", grid.rule()).into());
    Grid::covering(seconds).into_iter().map(rule).collect()
}

/// The filters of the runs that move, with their move, and of any that stay on days where others may not land.
type Variant = (Filters, Option<(&'static str, Value)>);

fn variants(group: &Group, filters: Filters, picks: &[Pick], given: &Given) -> Read<Vec<Variant>> {
    let Some((relocation, span)) = group.relocation else { return Ok(vec![(filters, None)]) };
    let (from, past, has_holidays) = (relocation.from, relocation.past, given.has_holidays());
    span.refuse_if(past.names_holidays && !has_holidays, Why::NeedsHolidays)?;
    let is_subject = |pick: &Pick| match relocation.subject {
        Some(Subject::Weekday(day)) => pick.weekdays() == 1 << day,
        Some(Subject::MonthDay(day)) => pick.days == Days::Nth(vec![day as i32], ANY_DAY),
        None => true,
    };
    span.refuse_if(!picks.iter().all(is_subject), Why::Scope)?;
    let skip = off_calendar(past.weekdays, past.holidays && has_holidays);
    let moved = Some(("reschedule", reschedule(skip, relocation.direction)));
    let weekdays = picks.iter().map(Pick::weekdays).reduce(|all, more| all | more).unwrap_or(u8::MAX);
    if past.weekdays & !from.weekdays & weekdays == 0 && (from.holidays == past.holidays || !has_holidays) {
        return Ok(vec![(filters, moved)]);
    }
    let (mut moving, mut staying) = (filters.clone(), filters);
    let occasion = off_calendar(from.weekdays, from.holidays && has_holidays);
    moving.kept.push(occasion.clone());
    staying.dropped.push(occasion);
    Ok(vec![(staying, None), (moving, moved)])
}
