//! Applying a group's exceptions and conditions: to its own days where they can be, and otherwise as a calendar.

use super::Given;
use super::cadence::Unit;
use super::dates::whole_year;
use super::fields::{calendar, class_calendar, combined};
use super::groups::Group;
use super::meaning::{check_exists, merged};
use super::picks::{ALL_DAYS, ALL_MONTHS, ANY_DAY, Class, Days, Pick, WEEKDAYS};
use super::refusal::{Read, Span, Why};
use crate::Value;

/// Calendars that a run must be in, and must not.
#[derive(Clone, Debug, Default)]
pub(super) struct Filters {
    pub kept: Vec<Value>,
    pub dropped: Vec<Value>,
}

impl Filters {
    pub fn apply(group: &Group, picks: &mut Vec<Pick>, given: &Given) -> Read<Self> {
        let mut filters = Self::default();
        let span = group.days.as_ref().map_or(group.span, |(_, span)| *span);
        picks.iter_mut().try_for_each(|pick| settle_class(pick, given, span))?;
        if let Some((only, span)) = &group.only {
            let mut only = only.clone();
            only.iter_mut().try_for_each(|pick| settle_class(pick, given, *span))?;
            let weekdays = only.iter().fold(0, |all, pick| all | pick.weekdays());
            span.refuse_if(
                !picks.is_empty() && picks.iter().all(|pick| pick.weekdays() & weekdays == 0),
                Why::NeverRuns,
            )?;
            match &picks[..] {
                [pick] if *pick == Pick::all(ANY_DAY) && group.cadence.is_none() => *picks = merged(only),
                _ => filters.keep(&merged(only)),
            }
        }
        let mut others = Vec::new();
        if let [Pick { days: Days::All(class @ Class::Working), .. }] = &mut picks[..] {
            *class = Class::Week(WEEKDAYS);
            others.push(Pick { period: Some(Unit::Month), ..Pick::all(Class::Holiday) });
        }

        for (exception, span) in &group.except {
            let mut exception = exception.clone();
            settle_class(&mut exception, given, *span)?;
            // In "Fridays except the first", that may be the first Friday.
            let is_bare = exception.period.is_none()
                && matches!(&exception.days, Days::Nth(places, ANY_DAY) if places.iter().all(|nth| *nth <= 5));
            let is_of_some = picks.iter().any(|pick| pick.is_plain() && pick.weekdays().count_ones() < 5);
            span.refuse_if(
                is_bare && is_of_some && exception.months == ALL_MONTHS,
                Why::Ambiguous("the first Friday", "the 1st of the month"),
            )?;
            let base = exception.base();
            base.period.get_or_insert(Unit::Month);
            check_exists(base, *span)?;
            if !subtract(picks, &exception, *span)? {
                others.push(exception);
            }
        }
        filters.dropped = merged(others).iter().map(calendar).collect();
        if let Some((year, _)) = group.year {
            let (first, last) = whole_year(year);
            filters.keep(&[Pick::new(Days::Dates(first, last))]);
        }
        Ok(filters)
    }

    /// Keeps only the days of these picks.
    pub fn keep(&mut self, picks: &[Pick]) {
        if !picks.iter().any(|pick| pick.days == Days::All(ANY_DAY) && pick.months == ALL_MONTHS) {
            self.kept.extend(combined("union", picks.iter().map(calendar).collect()));
        }
    }

    pub fn calendar(&self) -> Option<Value> {
        let kept = combined("intersection", self.kept.clone());
        if self.dropped.is_empty() {
            return kept;
        }
        let all =
            [kept.unwrap_or_else(|| class_calendar(ANY_DAY))].into_iter().chain(self.dropped.iter().cloned());
        combined("difference", all.collect())
    }
}

/// Takes whole weekdays or months out of the picks themselves, and says whether that was all there is to it.
fn subtract(picks: &mut Vec<Pick>, exception: &Pick, span: Span) -> Read<bool> {
    let leaves_none = |pick: &Pick| match exception.days {
        Days::All(Class::Week(mask)) => pick.weekdays() & !mask == 0 && pick.months & !exception.months == 0,
        _ => {
            pick.days == exception.days
                && pick.months & !exception.months == 0
                && (pick.is_plain() || pick.period == exception.period)
        }
    };
    span.refuse_if(!picks.is_empty() && picks.iter().all(leaves_none), Why::NeverRuns)?;
    let is_whole_months = exception.days == Days::All(ANY_DAY);
    let is_simple = |pick: &Pick| match pick.days {
        Days::All(Class::Week(_)) => true,
        Days::Nth(..) => is_whole_months && pick.period == Some(Unit::Month),
        _ => false,
    };
    let Days::All(Class::Week(weekdays)) = exception.days else { return Ok(false) };
    if picks.is_empty()
        || !picks.iter().all(is_simple)
        || (weekdays != ALL_DAYS && exception.months != ALL_MONTHS)
    {
        return Ok(false);
    }
    picks.retain(|pick| !leaves_none(pick));
    for pick in picks {
        match &mut pick.days {
            Days::All(Class::Week(mask)) if !is_whole_months => *mask &= !weekdays,
            _ => pick.months &= !exception.months,
        }
    }
    Ok(true)
}

/// With no calendar of holidays, a working day is a weekday.
fn settle_class(pick: &mut Pick, given: &Given, span: Span) -> Read<()> {
    if let Days::Offset(source, ..) | Days::Rolled(source, ..) = &mut pick.days {
        settle_class(source, given, span)?;
    }
    match &mut pick.days {
        _ if given.has_holidays() => {}
        Days::All(class) | Days::Nth(_, class) | Days::Offset(.., class) | Days::Rolled(.., class) => {
            span.refuse_if(*class == Class::Holiday, Why::NeedsHolidays)?;
            *class = if *class == Class::Working { Class::Week(WEEKDAYS) } else { *class };
        }
        Days::Dates(..) => {}
    }
    Ok(())
}
