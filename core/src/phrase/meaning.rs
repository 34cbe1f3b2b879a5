//! The days on which a group runs: the conventions for what it leaves unsaid, and the refusals where there is none.

use super::beat::Beat;
use super::cadence::{Cadence, Count, Unit};
use super::groups::{Group, Phrase};
use super::picks::{ALL_MONTHS, ANY_DAY, Class, Days, Pick, QUARTER_STARTS, WEEKDAYS, WEEKEND};
use super::places::NO_SUCH_DAY;
use super::refusal::{Read, Span, Why};
use crate::time::civil::Month;

/// The days of a group.
#[derive(Debug)]
pub(super) struct Dates {
    /// Empty if the start gives the day.
    pub picks: Vec<Pick>,
    /// Every so many days, weeks, months or years from the start.
    pub stride: Option<(Cadence, Span)>,
}

pub(super) fn dates(group: &Group, phrase: &Phrase) -> Read<Dates> {
    let cadence = group.cadence.map(|(cadence, _)| cadence);
    let stride = group.cadence.filter(|(cadence, _)| cadence.every > 1);
    let unit = cadence.map(|cadence| cadence.unit);
    let Some((listing, span)) = &group.days else {
        return dates_without_list(group, phrase);
    };
    let mut picks = listing.picks.clone();
    let months = group.months.map_or(ALL_MONTHS, |(mask, _)| mask);
    let repeats = listing.repeats || cadence.is_some() || group.daily.is_some();
    let is_several = picks.len() > 1 || matches!(&picks[0].days, Days::Nth(places, _) if places.len() > 1);
    let places_of =
        |pick: &Pick| if let Days::Nth(places, _) = &pick.days { places.clone() } else { Vec::new() };
    let has_other_places =
        picks.iter().any(|pick| places_of(pick) != places_of(&picks[0]) && !pick.is_plain())
            && !picks[0].is_plain();
    let is_counted =
        group.year.is_some() || phrase.limit.is_some() || phrase.start.is_some() || phrase.end.is_some();
    for pick in &mut picks {
        let is_moved = matches!(pick.days, Days::Offset(..) | Days::Rolled(..));
        span.refuse_if(is_moved && (stride.is_some() || group.months.is_some()), Why::Scope)?;
        let pick = pick.base();
        pick.months &= months;
        let has_months = pick.months != ALL_MONTHS;
        match &pick.days {
            Days::All(class) => {
                // "Monthly on Monday" does not say which.
                let is_all = listing.repeats || group.daily.is_some() || pick.weekdays().count_ones() > 1;
                let fits = match unit.or(pick.period) {
                    None | Some(Unit::Week) => true,
                    Some(Unit::Day) => false,
                    Some(period) => is_all && (pick.period.is_some() || (period == Unit::Year && has_months)),
                };
                span.refuse_if(!fits, Why::Incomplete("the first Monday of every month"))?;
                span.refuse_if(*class == Class::Holiday && cadence.is_some(), Why::Contradicts)?;
            }
            Days::Nth(places, class) => {
                let is_date = *class == ANY_DAY && has_months && places.iter().all(|nth| *nth > 0);
                if is_date && group.year.is_none() {
                    // One date may be meant once, and a range of them for this year alone.
                    let is_yearly = group.is_yearly || listing.repeats || cadence.is_some();
                    let is_unclear = places.len() > 2 && group.daily.is_some()
                        || (!is_several && pick.months.count_ones() == 1);
                    span.refuse_if(
                        !is_yearly && (is_unclear || group.daily.is_some()),
                        Why::Ambiguous("every year on 4 May", "on 4 May 2027"),
                    )?;
                }
                // "Every second Tuesday" may be every other, and "last Friday" is in the past.
                let is_monthly = match (*class, &places[..]) {
                    (ANY_DAY, _) => {
                        repeats || is_several || is_counted || is_moved || group.relocation.is_some()
                    }
                    (_, [2..=i32::MAX]) => has_other_places,
                    _ => repeats || is_several,
                };
                let implied =
                    if has_months { Some(Unit::Month) } else { unit.or(is_monthly.then_some(Unit::Month)) };
                let Some(period) = pick.period.or(implied) else {
                    return span
                        .refuse(Why::Ambiguous("the 2nd Tuesday of every month", "every other Tuesday"));
                };
                let fits = match (unit, period) {
                    (Some(Unit::Year), Unit::Month) => has_months,
                    (Some(Unit::Quarter), Unit::Month) => pick.months.count_ones() == 4 && stride.is_none(),
                    (Some(Unit::Year), Unit::Year) if pick.period.is_none() => {
                        *class != ANY_DAY || places.iter().all(|nth| !(2..=31).contains(nth))
                    }
                    (Some(unit), _) => unit == period && unit != Unit::Day,
                    (None, _) => true,
                };
                // A week begins on Sunday for some.
                let is_unclear = period == Unit::Week && pick.weekdays() != WEEKDAYS;
                span.refuse_if(!fits || is_unclear, Why::Contradicts)?;
                if let (Unit::Quarter, None, Some((start, span))) = (period, pick.period, phrase.start) {
                    let is_off_quarter = QUARTER_STARTS >> (Month::of(start.day).number - 1) & 1 == 0;
                    span.refuse_if(
                        is_off_quarter,
                        Why::Ambiguous("every 3 months", "the 1st of each quarter"),
                    )?;
                }
                pick.period = Some(period);
            }
            _ => {
                let is_bounded = phrase.start.is_some()
                    || phrase.end.is_some()
                    || phrase.lasting.is_some()
                    || phrase.limit.is_some();
                span.refuse_if(cadence.is_some() || listing.repeats || is_bounded, Why::Contradicts)?;
            }
        }
        check_exists(pick, *span)?;
    }
    let picks = merged(picks);
    if let Some(((), daily)) = group.daily {
        // "Every day, Monday to Friday" narrows it, but "every day at 9am and 5pm on Friday" may add to it.
        let is_wide = |pick: &Pick| match &pick.days {
            Days::All(_) => {
                pick.weekdays().count_ones() > 3
                    || group.times.as_ref().is_none_or(|(list, _)| list.len() == 1)
                        && pick.weekdays() == WEEKEND
            }
            Days::Nth(places, _) => places.len() > 2,
            Days::Dates(first, last) => first < last,
            _ => false,
        };
        daily.refuse_if(group.count.is_none() && !picks.iter().all(is_wide), Why::Contradicts)?;
    }
    Ok(Dates { picks, stride: stride.map(in_months) })
}

/// Quarters that are counted from a start are three months.
fn in_months((cadence, span): (Cadence, Span)) -> (Cadence, Span) {
    (if cadence.unit == Unit::Quarter { Cadence::new(cadence.every * 3, Unit::Month) } else { cadence }, span)
}

fn dates_without_list(group: &Group, phrase: &Phrase) -> Read<Dates> {
    let months = group.months.map_or(ALL_MONTHS, |(mask, _)| mask);
    let every_day = vec![Pick { months, ..Pick::all(ANY_DAY) }];
    let has_step = group.step.is_some() || group.minutes.is_some();
    let Some((cadence, span)) = group.cadence else {
        let is_said = group.daily.is_some() || has_step || group.only.is_some();
        group.span.refuse_if(!is_said, Why::Incomplete("every day at 9am"))?;
        return Ok(Dates { picks: every_day, stride: None });
    };
    if cadence.unit == Unit::Day || group.daily.is_some() {
        span.refuse_if(
            cadence.unit == Unit::Day && group.daily.is_some() && group.count.is_none(),
            Why::Contradicts,
        )?;
        let is_plain = cadence.every == 1 && cadence.unit == Unit::Year && months != ALL_MONTHS;
        span.refuse_if(cadence.every == 1 && !is_plain, Why::Contradicts)?;
        span.refuse_if(cadence.unit == Unit::Quarter, Why::Scope)?;
        return Ok(Dates { picks: every_day, stride: (!is_plain).then_some((cadence, span)) });
    }
    // "Weekly" takes its day from a start in the text, but hardly from one that the speaker cannot see.
    let is_open = (cadence.every == 1 && phrase.start.is_none()) || has_step || group.only.is_some();
    let example = if cadence.unit == Unit::Week { "every week on Monday" } else { "every month on the 1st" };
    span.refuse_if(
        is_open || (cadence.unit == Unit::Year && months != ALL_MONTHS),
        Why::Incomplete(example),
    )?;
    // From the 31st, a shorter month may have no run, or have it on its last day.
    let is_late =
        phrase.start.map(|(start, _)| (Month::of(start.day), start.day)).is_some_and(|(month, day)| {
            day - month.first >= 28 && (cadence.unit != Unit::Year || month.number == 2)
        });
    span.refuse_if(
        is_late && cadence.unit > Unit::Week,
        Why::Ambiguous("every month on the 31st", "the last day of every month"),
    )?;
    Ok(Dates { picks: Vec::new(), stride: Some(in_months((cadence, span))) })
}

/// Refuses a place that no period has, such as the sixth Monday of a month.
pub(super) fn check_exists(pick: &Pick, span: Span) -> Read<()> {
    span.refuse_if(pick.months == 0, Why::NeverRuns)?;
    let is_beyond = |nth: &i32| *nth == 0 || nth.abs() > pick.most_in_period();
    span.refuse_if(matches!(&pick.days, Days::Nth(places, _) if places.iter().any(is_beyond)), NO_SUCH_DAY)
}

/// Joins picks that differ only in their days, or only in their months.
pub(super) fn merged(picks: Vec<Pick>) -> Vec<Pick> {
    let mut all: Vec<Pick> = Vec::new();
    for pick in picks {
        let is_joined = all.iter_mut().any(|known| {
            let (same_months, same_period) = (known.months == pick.months, known.period == pick.period);
            match (&mut known.days, &pick.days) {
                (Days::All(Class::Week(mask)), Days::All(Class::Week(more))) if same_months => *mask |= more,
                (Days::Nth(places, class), Days::Nth(more, other))
                    if same_months && same_period && class == other =>
                {
                    let new: Vec<i32> = more.iter().copied().filter(|nth| !places.contains(nth)).collect();
                    places.extend(new);
                }
                (days, other) if days == other && same_period => known.months |= pick.months,
                _ => return false,
            }
            true
        });
        if !is_joined {
            all.push(pick);
        }
    }
    all
}

/// Holds "twice a day" to the times that are listed.
pub(super) fn check_count(group: &Group, beat: &Beat, picks: &[Pick]) -> Read<()> {
    let Some((Count { runs, per }, span)) = group.count else { return Ok(()) };
    let a_day = if let Beat::Clock { seconds, .. } = beat { seconds.len() as u32 } else { 1 };
    let unit = per.map(|per| per.unit);
    let days_of = |pick: &Pick| match (&pick.days, unit) {
        (Days::All(_), Some(Unit::Week)) => pick.weekdays().count_ones(),
        (Days::Dates(first, last), None) => (last - first + 1) as u32,
        (Days::All(_) | Days::Dates(..), _) | (_, None) => 0,
        (days, _) => {
            let places = if let Days::Nth(places, _) = days { places.len() as u32 } else { 1 };
            places
                * if unit == Some(Unit::Year) && pick.period == Some(Unit::Month) {
                    pick.months.count_ones()
                } else {
                    1
                }
        }
    };
    let listed = match unit {
        Some(Unit::Second | Unit::Minute | Unit::Hour) => {
            group.minutes.as_ref().map_or(1, |(minutes, _)| minutes.list.len() as u32)
        }
        Some(Unit::Day) => a_day,
        Some(_) if picks.is_empty() => a_day,
        _ => picks.iter().map(days_of).sum::<u32>().saturating_mul(a_day),
    };
    let why = if listed < runs { Why::Incomplete("twice a day, at 9am and 5pm") } else { Why::Contradicts };
    span.refuse_if(listed != runs, why)
}
