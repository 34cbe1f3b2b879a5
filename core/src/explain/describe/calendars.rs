//! Calendars. A named calendar is called by its name.

use super::amounts::{amount, date, days, month_name, some_of, unit, unit_name, weekday_name};
use super::days::{nth, one_weekday, weekdays};
use super::{HourCycle, Style, with};
use crate::calendar::{By, Feed, Filter, Fiscal, Form, Operator, Per, Period, Reschedule, Tree};
use crate::explain::words::say;
use crate::language::{Joiner, Meaning, key, mean};
use crate::points::sorted;
use crate::time::Zone;
use crate::time::civil::{Day, start_of};

pub(in crate::explain) fn calendar(tree: &Tree) -> Meaning {
    let (mut said, bounds) = (dates(tree), tree.node.bounds);
    if let Some((first, last)) = bounds.covers {
        said = mean!(key::KNOWN, said, date(start_of(first)), date(start_of(last)));
    }
    let [start, end] = [(bounds.start, key::STARTING), (bounds.end, key::UNTIL)]
        .map(|(bound, clause)| bound.map(|day| mean!(clause, date(start_of(day)))).into());
    narrowed(said, key::CLAUSES.pair(start, end))
}

fn narrowed(days: Meaning, clauses: Meaning) -> Meaning {
    with(key::NARROWED, days, clauses)
}

/// A calendar inside another, in brackets if it has clauses of its own.
fn member(tree: &Tree) -> Meaning {
    let (said, bounds) = (calendar(tree), tree.node.bounds);
    let is_compound = match &tree.node.form {
        Form::Combined(..) | Form::Moved(..) => true,
        Form::Offset { along: counted, .. } | Form::Nth { source: counted, .. } => {
            weekdays_less(counted).is_some()
        }
        _ => false,
    };
    if is_compound || bounds.start.or(bounds.end).is_some() { mean!(key::BRACKETED, said) } else { said }
}

fn members(joiner: Joiner, trees: &[Tree]) -> Meaning {
    joiner.each(trees.len(), &|index| member(&trees[index]))
}

/// A calendar that is another less some dates, as that one and those that are taken out.
fn difference(tree: &Tree) -> Option<(&Tree, &[Tree])> {
    let Form::Combined(Operator::Difference, all) = tree.bare_form()? else { return None };
    all.split_first().filter(|(_, removed)| !removed.is_empty())
}

/// Likewise, where what they are taken out of is plain weekdays, as working days are.
fn weekdays_less(tree: &Tree) -> Option<(u64, &[Tree])> {
    let (first, removed) = difference(tree)?;
    Some((first.plain_weekdays().filter(|mask| *mask != 0)?, removed))
}

/// The clause for a calendar that only takes some dates out of `kept`.
fn exclusion(tree: &Tree, kept: &Meaning) -> Option<Meaning> {
    let (first, removed) = difference(tree)?;
    (calendar(first) == *kept).then(|| mean!(key::WITHOUT, members(key::AND, removed)))
}

/// The clause for a `calendar` key.
pub(super) fn only_on(tree: &Tree) -> Meaning {
    exclusion(tree, &key::ALL_DAYS.into()).unwrap_or_else(|| mean!(key::ONLY_ON, calendar(tree)))
}

/// When something runs: on `days`, or with the calendar taken into them where that says it all, as in
/// "weekdays, except holidays". Empty `days` are every day.
pub(super) fn narrow(days: Meaning, dates: &mut Option<&Tree>) -> Meaning {
    let Some(tree) = *dates else { return days };
    let (whole, is_all_less) = (calendar(tree), exclusion(tree, &key::ALL_DAYS.into()).is_some());
    let narrower = match exclusion(tree, &days) {
        Some(clause) => narrowed(days, clause),
        None if (days.is_empty() && !is_all_less) || days == whole => whole,
        None => return days,
    };
    *dates = None;
    narrower
}

fn feed_dates(feed: &Feed) -> Meaning {
    let tests = |filter: &Filter, joiner: Joiner| {
        joiner.each(filter.0.len(), &|index| {
            let (name, texts) = &filter.0[index];
            let texts = key::OR.each(texts.len(), &|index| mean!(key::QUOTED, texts[index].as_str()));
            mean!(key::HOLDS, name.as_str(), texts)
        })
    };
    let zone = feed.zone.map(|zone| Meaning::from(zone.to_string()));
    mean!(key::ICS_DATES, zone, tests(&feed.only, key::AND), tests(&feed.without, key::OR))
}

/// Inclusive ranges of days, the earliest first.
fn listed(ranges: &[(Day, Day)]) -> Meaning {
    let packed = ranges.iter().map(|(first, last)| (i64::from(*first) << 32) + i64::from(last - first));
    let packed = sorted(packed.collect());
    some_of(packed.len(), &|index| {
        let first = (packed[index] >> 32) as Day;
        days((first, first + packed[index] as Day))
    })
}

/// The dates before any bounds.
fn dates(tree: &Tree) -> Meaning {
    match &tree.node.form {
        Form::Named(name, _) => mean!(key::NAMED, name.as_str()),
        Form::Weekdays(mask) => weekdays((*mask).into()),
        Form::Listed(ranges) if ranges.is_empty() => key::NO_DAYS.into(),
        Form::Listed(ranges) => listed(ranges),
        Form::Rule(recurrence) => {
            let style = Style {
                as_dates: true,
                ..Style::new(HourCycle::H24, recurrence.zone().unwrap_or(Zone::UTC))
            };
            style.recurrence(recurrence, tree.node.bounds.start.map(start_of), &mut None)
        }
        Form::Easter(0) => key::EASTER.into(),
        Form::Easter(days) => offset((*days).into(), unit_name(unit::DAY), key::EASTER.into()),
        Form::Feed(feed) => feed_dates(feed),
        Form::Code => key::CODE_DATES.into(),
        Form::Fiscal(fiscal) => mean!(key::IN_EACH, nth(&[1], unit_name(unit::DAY)), fiscal_period(fiscal)),
        Form::Combined(operator, all) => combined(*operator, all),
        Form::Same(source) => member(source),
        Form::Moved(source, reschedule) => narrowed(member(source), moved(reschedule)),
        Form::Offset { source, steps, along } => {
            counting(along, &|noun| offset(*steps, noun, member(source)))
        }
        Form::Nth { source, positions, per } => {
            counting(source, &|noun| mean!(key::IN_EACH, nth(positions, noun), period(per)))
        }
    }
}

fn combined(operator: Operator, all: &[Tree]) -> Meaning {
    match (operator, all) {
        (_, []) => key::NO_DAYS.into(),
        (Operator::Union, _) | (_, [_]) => members(key::AND, all),
        (Operator::Intersection, _) => members(key::ALSO, all),
        (Operator::Xor, [one, other]) => mean!(key::NOT_BOTH, member(one), member(other)),
        (Operator::Xor, _) => mean!(key::ODD_NUMBER, members(key::AND, all)),
        (Operator::Difference, [first, removed @ ..]) => {
            narrowed(member(first), mean!(key::WITHOUT, members(key::AND, removed)))
        }
    }
}

fn period_name(period: Period) -> Meaning {
    unit_name([unit::WEEK, unit::MONTH, unit::QUARTER, unit::YEAR][period as usize])
}

fn period(per: &Per) -> Meaning {
    match per {
        Per::Civil(period) => period_name(*period),
        Per::Starts(starts) => match starts.bare_form() {
            Some(Form::Fiscal(fiscal)) => fiscal_period(fiscal),
            _ => mean!(key::PERIOD_FROM, member(starts)),
        },
    }
}

fn fiscal_period(fiscal: &Fiscal) -> Meaning {
    let [first, second, third] = fiscal.weeks.map(i64::from);
    let weeks =
        (fiscal.per == Period::Month).then(|| Meaning::from(say!("{0}-{1}-{2}", first, second, third)));
    let (weekday, month) = (weekday_name(fiscal.weekday.into()), month_name(fiscal.month.into()));
    let year_end = mean!(key::YEAR_END[usize::from(fiscal.is_nearest)], weekday, month);
    mean!(key::FISCAL, period_name(fiscal.per), weeks, year_end)
}

/// What `count` makes of the noun for one of the calendar's dates, such as `weekday`.
fn counting(tree: &Tree, count: &dyn Fn(Meaning) -> Meaning) -> Meaning {
    if let Some((mask, removed)) = weekdays_less(tree) {
        return narrowed(count(one_weekday(mask)), mean!(key::NOT_COUNTING, members(key::AND, removed)));
    }
    count(match tree.bare_form() {
        Some(Form::Weekdays(mask @ 1..)) => one_weekday((*mask).into()),
        Some(Form::Named(name, _)) => mean!(key::NAMED_DAY, name.as_str()),
        _ => mean!(key::DAY_AMONG, member(tree)),
    })
}

fn offset(steps: i64, noun: Meaning, source: Meaning) -> Meaning {
    mean!(key::OFFSET[(steps.signum() + 1) as usize], nth(&[steps.abs().max(1)], noun), source)
}

/// The clause for a `reschedule` key.
pub(super) fn moved(reschedule: &Reschedule) -> Meaning {
    let [next, previous, nearest] = key::FREE_DAY;
    let landing = match reschedule.by {
        By::Following | By::Days(1) => next.into(),
        By::Preceding | By::Days(-1) => previous.into(),
        By::ModifiedFollowing => mean!(key::IN_MONTH_OR, next, previous),
        By::ModifiedPreceding => mean!(key::IN_MONTH_OR, previous, next),
        By::Nearest => nearest.into(),
        By::Days(days) => {
            mean!(key::FREE_IN_STEPS[usize::from(days > 0)], amount(days.abs().into(), unit::DAY))
        }
    };
    mean!(key::MOVED, landing, member(&reschedule.skip))
}
