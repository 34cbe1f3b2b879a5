//! A pattern's days.

use super::amounts::{every, month_name, names, ranks, series, unit, unit_name, weekday_name};
use crate::cron::ShortMonth;
use crate::explain::pattern::{ALL_MONTHS, ALL_WEEKDAYS, MONDAY_TO_FRIDAY, Pattern};
use crate::explain::words::{runs, step, values};
use crate::language::{Key, Meaning, key, mean};
use crate::rrule::{Frequency, Skip};
use crate::time::clock::Times;

/// Something more about the days: a message of what has been said so far, and this.
pub(super) type Qualifier = (Key<2>, Meaning);

/// The days, which say nothing for every day, and what narrows them. A calendar's days are said `as_dates`.
pub(super) fn days(pattern: &Pattern, as_dates: bool) -> (Meaning, Vec<Qualifier>) {
    let Pattern { frequency, interval, .. } = *pattern;
    let months = values(pattern.months);
    let ranks_days = !pattern.positions.is_empty()
        && pattern.has_only_weekdays()
        && pattern.clock.len() == 1
        && (frequency == Frequency::Monthly
            || (frequency > Frequency::Daily && pattern.months == ALL_MONTHS));
    let in_month = pattern.has_month_days()
        || (pattern.weekdays == 0 && !pattern.nth_in_year && pattern.year_days.is_empty())
        || (ranks_days && frequency == Frequency::Monthly);
    // "The 15th of March through July" would seem to be one long stretch.
    let names_months = in_month && !pattern.either && !has_range(&months);
    let skips_periods = interval > 1 && frequency >= Frequency::Daily;
    let of_the = |days: Meaning, unit: usize| mean!(key::OF_THE, days, unit_name(unit));
    let of_month = |days: Meaning| match () {
        _ if names_months => mean!(key::OF_MONTHS, days, names(&months, &month_name)),
        _ if pattern.either || skips_periods => of_the(days, unit::MONTH),
        _ => mean!(key::OF_EVERY_MONTH, days),
    };

    let dated = pattern.has_month_days().then(|| of_month(month_days(pattern)));
    let in_year = (!pattern.year_days.is_empty())
        .then(|| of_the(nth(&pattern.year_days, unit_name(unit::DAY)), unit::YEAR));
    let (first, mut second): (Meaning, Meaning) = match dated {
        Some(dated) => (dated, in_year.into()),
        None => (in_year.into(), Meaning::default()),
    };
    let is_plain = first.is_empty() && !pattern.has_nth_weekdays() && !ranks_days && !as_dates;
    let names_the_rest = is_plain && is_nearly_every_day(pattern.weekdays);
    let weekly = if ranks_days {
        let ranked = nth(&pattern.positions, one_weekday(pattern.weekdays));
        if frequency == Frequency::Monthly { of_month(ranked) } else { of_the(ranked, frequency as usize) }
    } else if names_the_rest {
        mean!(key::ALL_BUT, names(&values(!pattern.weekdays & ALL_WEEKDAYS), &weekday_name))
    } else if pattern.weekdays != ALL_WEEKDAYS {
        days_of_week(pattern, !first.is_empty() && !pattern.either, &|numbered| match () {
            _ if pattern.nth_in_year => of_the(numbered, unit::YEAR),
            _ if first.is_empty() && in_month => of_month(numbered),
            _ => of_the(numbered, unit::MONTH),
        })
    } else {
        Meaning::default()
    };
    second = key::AND.pair(second, weekly);
    let is_compound = !first.is_empty() && !second.is_empty();
    let mut noun = match is_compound {
        true => mean!(if pattern.either { key::OR_ON } else { key::IF_IT_IS }, first, second),
        false => key::AND.pair(first, second),
    };

    let mut qualifiers = Vec::new();
    let mut narrow = |to: Meaning| {
        let is_apart = is_compound || names_the_rest || !qualifiers.is_empty();
        qualifiers.push((if is_apart { key::ONLY_WITHIN } else { key::WITHIN }, to));
    };
    if !pattern.weeks.is_empty() {
        narrow(mean!(key::IN_WEEKS, ranks(&pattern.weeks)));
    }
    if pattern.months != ALL_MONTHS && !names_months {
        narrow(periods(&months, key::IN_MONTHS, key::MONTH_RANGE, &month_name));
    }
    if !pattern.years.is_empty() {
        narrow(periods(&pattern.years, key::IN_YEARS, key::YEAR_RANGE, &Meaning::from));
    }
    if names_months && months.len() == 1 && interval == 1 && qualifiers.is_empty() && !is_compound {
        noun = mean!(key::YEARLY, noun);
    }
    let fallback = match pattern.skip {
        Skip::Backward if pattern.month_days.iter().any(|day| *day < -28) => Some(key::OR_DAY_BEFORE),
        Skip::Backward => Some(key::OR_MONTH_END),
        Skip::Forward => Some(key::OR_DAY_AFTER),
        Skip::Omit => (pattern.short_month == Some(ShortMonth::Clamp)).then_some(key::OR_MONTH_END),
    };
    if let Some(fallback) = fallback {
        qualifiers.push((key::WITH, fallback.into()));
    }
    if !pattern.positions.is_empty() && !ranks_days {
        qualifiers
            .push((key::WITH, mean!(key::KEEPING, ranks(&pattern.positions), unit_name(frequency as usize))));
    }
    if skips_periods && !(noun.is_empty() && frequency == Frequency::Daily) {
        qualifiers.push((key::REPEATING, every(interval, frequency as usize)));
    }
    if pattern.week_start != 0 && (frequency == Frequency::Weekly || !pattern.weeks.is_empty()) {
        qualifiers.push((key::WEEKS_START, weekday_name(pattern.week_start.into())));
    }
    (noun, qualifiers)
}

fn has_range(values: &[i64]) -> bool {
    runs(values).any(|run| run.len() > 3)
}

/// Months or years: `in June and July`, or `in January and from March through July`.
fn periods(values: &[i64], listed: Key<1>, range: Key<2>, name: &dyn Fn(i64) -> Meaning) -> Meaning {
    if !has_range(values) {
        return mean!(listed, series(values, name));
    }
    let mut items = Vec::new();
    for run in runs(values) {
        items.push(match run {
            [first, _, .., last] => mean!(range, name(*first), name(*last)),
            _ => mean!(listed, names(run, name)),
        });
    }
    key::AND.join(items)
}

/// `the first and third Monday`
pub(super) fn nth(positions: &[i64], noun: Meaning) -> Meaning {
    mean!(key::NTH, ranks(positions), noun)
}

fn month_days(pattern: &Pattern) -> Meaning {
    let numbered = |days: &[i64]| match days {
        [] => Meaning::default(),
        [.., ..0] => nth(days, unit_name(unit::DAY)),
        _ => mean!(key::MONTH_DAYS, series(days, &|day| mean!(key::DAY_NUMBER, day))),
    };
    let plain = match pattern.month_days[..] {
        [day @ ..-3] if pattern.nearest.is_empty() => mean!(key::BEFORE_LAST, -day - 1),
        _ => numbered(&pattern.month_days),
    };
    let mut items = vec![plain];
    for day in &pattern.nearest {
        items.push(match day {
            1 | -1 => nth(&[*day], key::WEEKDAY.into()),
            _ => mean!(key::NEAREST_WEEKDAY, numbered(&[*day])),
        });
    }
    key::AND.join(items)
}

/// With `is_condition`, they follow "if it is". `within` says what numbered weekdays are counted in.
fn days_of_week(pattern: &Pattern, is_condition: bool, within: &dyn Fn(Meaning) -> Meaning) -> Meaning {
    let conjunction = if is_condition { key::OR } else { key::AND };
    let plain = match pattern.weekdays {
        0 => Meaning::default(),
        mask if is_condition => mean!(key::ANY_OF, one_weekday(mask)),
        mask => weekdays(mask),
    };
    if !pattern.has_nth_weekdays() {
        return plain;
    }
    let numbered = conjunction.each(7, &|day| match &pattern.nth_weekdays[day][..] {
        [] => Meaning::default(),
        positions => nth(positions, weekday_name(day as i64)),
    });
    conjunction.pair(plain, within(numbered))
}

/// The weekdays in order. A run over the weekend, such as Sunday through Thursday, stays whole.
fn week(mask: u64) -> Vec<i64> {
    let wraps = mask & 0x41 == 0x41;
    let first = if wraps { (!mask & ALL_WEEKDAYS).ilog2() + 1 } else { 0 };
    values((mask | mask << 7) & ALL_WEEKDAYS << first)
}

/// Whether the days left out are easier to say: they are few, and the rest are no ordinary working week.
fn is_nearly_every_day(mask: u64) -> bool {
    match mask.count_ones() {
        5 => step(&week(mask)) != Some(1),
        6 => mask & 0x60 == 0x60,
        _ => false,
    }
}

/// `weekdays` or `Mondays and Fridays`
pub(super) fn weekdays(mask: u64) -> Meaning {
    match mask {
        0 => key::NO_DAYS.into(),
        ALL_WEEKDAYS => key::ALL_DAYS.into(),
        MONDAY_TO_FRIDAY => key::WORKWEEK.into(),
        0x60 => key::WEEKENDS.into(),
        _ => match &week(mask)[..] {
            days @ [first, _, _, .., last] if step(days) == Some(1) => {
                mean!(key::WEEKDAY_RANGE, weekday_name(*first), weekday_name(*last))
            }
            days => mean!(key::EACH_WEEKDAY, names(days, &weekday_name)),
        },
    }
}

/// `weekday` or `Monday or Friday`
pub(super) fn one_weekday(mask: u64) -> Meaning {
    match mask {
        ALL_WEEKDAYS => unit_name(unit::DAY),
        MONDAY_TO_FRIDAY => key::WEEKDAY.into(),
        _ => key::OR.each(7, &|day| (mask >> day & 1 == 1).then(|| weekday_name(day as i64)).into()),
    }
}
