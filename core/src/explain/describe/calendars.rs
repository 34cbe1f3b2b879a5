//! Calendars in words. A named calendar is called by its name.

use super::amounts::{amount, date, days, list, some_of, unit};
use super::days::{nth, one_weekday, weekdays};
use super::english::*;
use super::{HourCycle, Style};
use crate::calendar::{By, Feed, Filter, Fiscal, Form, Operator, Per, Period, Reschedule, Tree};
use crate::explain::words::{Words, each, join, number, say};
use crate::time::Zone;
use crate::time::civil::start_of;

/// The dates as a noun.
pub(in crate::explain) fn calendar(tree: &Tree) -> Words {
    let bounds = tree.node.bounds;
    let mut text = dates(tree);
    text += bounds.covers.map(|(first, last)| say!(KNOWN, date(start_of(first)), date(start_of(last))));
    for (bound, template) in [(bounds.start, STARTING), (bounds.end, UNTIL)] {
        text += bound.map(|day| say!(template, date(start_of(day))));
    }
    text
}

/// A calendar inside another's words, in brackets if it has clauses of its own.
fn member(tree: &Tree) -> Words {
    let (text, bounds) = (calendar(tree), tree.node.bounds);
    let is_compound = matches!(tree.node.form, Form::Combined(..) | Form::Moved(..));
    if is_compound || bounds.start.or(bounds.end).is_some() { say!(BRACKETED, text) } else { text }
}

fn members(trees: &[Tree]) -> Vec<Words> {
    each(trees.len(), &|index| member(&trees[index]))
}

/// The clause for a calendar that only takes some dates out of those called `kept`.
fn exclusion(tree: &Tree, kept: &str) -> Option<Words> {
    let Form::Combined(Operator::Difference, all) = tree.bare_form()? else { return None };
    let (first, removed) = all.split_first()?;
    (!removed.is_empty() && *calendar(first) == *kept).then(|| say!(EXCEPT, list(&members(removed))))
}

/// The clause for a `calendar` key.
pub(super) fn only_on(tree: &Tree) -> Words {
    exclusion(tree, ALL_DAYS).unwrap_or_else(|| say!(ONLY_ON, calendar(tree)))
}

/// Takes the calendar into the days' noun where that says it all, as in "weekdays, except holidays".
pub(super) fn narrow(noun: &mut Words, dates: &mut Option<&Tree>) {
    let Some(tree) = *dates else { return };
    let words = calendar(tree);
    match exclusion(tree, noun) {
        Some(clause) => *noun += clause,
        None if (noun.is_empty() && exclusion(tree, ALL_DAYS).is_none()) || *noun == words => *noun = words,
        None => return,
    }
    *dates = None;
}

fn feed_dates(feed: &Feed) -> Words {
    let tests = |filter: &Filter, template: &str, between: &str| {
        let test = |index: usize| {
            let (name, texts) = &filter.0[index];
            say!(
                HOLDS,
                name.as_str(),
                join(&each(texts.len(), &|index| say!(QUOTED, texts[index].as_str())), COMMA, OR)
            )
        };
        (!filter.0.is_empty()).then(|| say!(template, join(&each(filter.0.len(), &test), between, between)))
    };
    let zone = feed.zone.map(|zone| say!(IN, zone.to_string()));
    Words::from(ICS_DATES)
        + zone
        + tests(&feed.only, ONLY_EVENTS, AND)
        + tests(&feed.without, WITHOUT_EVENTS, OR)
}

/// The dates before any bounds.
fn dates(tree: &Tree) -> Words {
    match &tree.node.form {
        Form::Named(name, _) => name.as_str().into(),
        Form::Weekdays(mask) => weekdays((*mask).into()),
        Form::Listed(ranges) if ranges.is_empty() => Words::from(NO_DAYS),
        Form::Listed(ranges) => some_of(ranges.len(), &|index| days(ranges[index])),
        Form::Rule(recurrence) => {
            let style =
                Style { hours: HourCycle::H24, zone: recurrence.zone().unwrap_or(Zone::UTC), as_dates: true };
            style.recurrence(recurrence, tree.node.bounds.start.map(start_of), &mut None)
        }
        Form::Easter(0) => Words::from(EASTER),
        Form::Easter(days) => offset((*days).into(), UNITS[unit::DAY], EASTER),
        Form::Feed(feed) => feed_dates(feed),
        Form::Code => Words::from(CODE_DATES),
        Form::Fiscal(fiscal) => say!(FISCAL_STARTS, fiscal_period(fiscal)),
        Form::Combined(operator, all) => combined(*operator, &members(all)),
        Form::Same(source) => member(source),
        Form::Moved(source, reschedule) => member(source) + moved(reschedule),
        Form::Offset { source, steps, along } => offset(*steps, &one_of(along), &member(source)),
        Form::Nth { source, positions, per } => say!(IN_EACH, nth(positions, &one_of(source)), period(per)),
    }
}

fn combined(operator: Operator, members: &[Words]) -> Words {
    match (operator, members) {
        (_, []) => Words::from(NO_DAYS),
        (_, [only]) => only.clone(),
        (Operator::Union, all) => list(all),
        (Operator::Intersection, all) => join(all, THAT_ARE_ALSO, THAT_ARE_ALSO),
        (Operator::Xor, [one, other]) => say!(NOT_BOTH, one, other),
        (Operator::Xor, all) => say!(ODD_NUMBER, list(all)),
        (Operator::Difference, [first, removed @ ..]) => first.clone() + say!(EXCEPT, list(removed)),
    }
}

fn period(per: &Per) -> Words {
    match per {
        Per::Civil(period) => Words::from(Period::NAMES[*period as usize]),
        Per::Starts(starts) => match starts.bare_form() {
            Some(Form::Fiscal(fiscal)) => fiscal_period(fiscal),
            _ => say!(PERIOD_FROM, member(starts)),
        },
    }
}

fn fiscal_period(fiscal: &Fiscal) -> Words {
    let [first, second, third] = fiscal.weeks.map(|weeks| number(weeks.into()));
    let year_end = say!(
        if fiscal.is_nearest { NEAREST_END_OF } else { LAST_IN },
        WEEKDAY_NAMES[fiscal.weekday as usize],
        MONTH_NAMES[fiscal.month as usize - 1]
    );
    let weeks = (fiscal.per == Period::Month).then(|| say!(FISCAL_WEEKS, first, second, third));
    say!(FISCAL_PERIOD, say!(FISCAL, Period::NAMES[fiscal.per as usize]), weeks, year_end)
}

/// The noun after an ordinal: `weekday`, or `of holidays`.
fn one_of(tree: &Tree) -> Words {
    tree.plain_weekdays().filter(|mask| *mask != 0).map_or_else(|| say!(OF_THESE, member(tree)), one_weekday)
}

fn offset(steps: i64, noun: &str, source: &str) -> Words {
    say!(
        [BEFORE, ON_OR_AFTER, AFTER][(steps.signum() + 1) as usize],
        nth(&[steps.abs().max(1)], noun),
        source
    )
}

/// The clause for a `reschedule` key.
pub(super) fn moved(reschedule: &Reschedule) -> Words {
    let landing = match reschedule.by {
        By::Following | By::Days(1) => Words::from(NEXT_FREE),
        By::Preceding | By::Days(-1) => Words::from(PREVIOUS_FREE),
        By::ModifiedFollowing => say!(IN_SAME_MONTH, NEXT_FREE, PREVIOUS_FREE),
        By::ModifiedPreceding => say!(IN_SAME_MONTH, PREVIOUS_FREE, NEXT_FREE),
        By::Nearest => Words::from(NEAREST_FREE),
        By::Days(days) => say!(if days > 0 { LATER } else { EARLIER }, amount(days.abs().into(), unit::DAY)),
    };
    say!(MOVED, landing, member(&reschedule.skip))
}
