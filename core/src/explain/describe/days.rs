//! A pattern's days in words.

use super::amounts::{every, list, series, unit};
use super::english::*;
use crate::cron::ShortMonth;
use crate::explain::pattern::{ALL_MONTHS, ALL_WEEKDAYS, MONDAY_TO_FRIDAY, Pattern};
use crate::explain::words::{Words, join, names, number, say, step, values};
use crate::rrule::{Frequency, Skip};
use crate::time::clock::Times;

/// The days as a noun, which is empty for every day, and the clauses that narrow them.
pub(super) fn days(pattern: &Pattern) -> (Words, Words) {
    let Pattern { frequency, interval, .. } = *pattern;
    let period = UNITS[frequency as usize];
    let months = series(&values(pattern.months), &|month| Words::from(MONTH_NAMES[month as usize - 1]));
    let ranks_days = !pattern.positions.is_empty()
        && pattern.has_only_weekdays()
        && pattern.clock.len() == 1
        && (frequency == Frequency::Monthly
            || (frequency > Frequency::Daily && pattern.months == ALL_MONTHS));
    let in_month = pattern.has_month_days()
        || (pattern.weekdays == 0 && !pattern.nth_in_year && pattern.year_days.is_empty())
        || (ranks_days && frequency == Frequency::Monthly);
    let names_months = in_month && !pattern.either && pattern.months != ALL_MONTHS;
    let (the_month, the_year) = (say!(THE, UNITS[unit::MONTH]), say!(THE, UNITS[unit::YEAR]));
    let month = match () {
        _ if names_months => months.clone(),
        _ if pattern.either || (interval > 1 && frequency >= Frequency::Daily) => the_month.clone(),
        _ => every(1, unit::MONTH),
    };

    let mut nouns = Vec::new();
    if pattern.has_month_days() {
        nouns.push(say!(PART_OF, month_days(pattern), &month));
    }
    if !pattern.year_days.is_empty() {
        nouns.push(say!(PART_OF, nth(&pattern.year_days, UNITS[unit::DAY]), &the_year));
    }
    if ranks_days {
        let within = if frequency == Frequency::Monthly { month } else { say!(THE, period) };
        nouns.push(say!(PART_OF, nth(&pattern.positions, &one_weekday(pattern.weekdays)), within));
    } else if pattern.weekdays != ALL_WEEKDAYS {
        let within = match () {
            _ if pattern.nth_in_year => &the_year,
            _ if nouns.is_empty() && in_month => &month,
            _ => &the_month,
        };
        nouns.push(days_of_week(pattern, within, !nouns.is_empty() && !pattern.either));
    }
    let is_compound = nouns.len() > 1;
    let noun = match &nouns[..] {
        [first, _, ..] => say!(if pattern.either { OR_ON } else { IF_IT_IS }, first, list(&nouns[1..])),
        _ => list(&nouns),
    };

    let mut clauses = Words::default();
    let mut narrow = |to: Words| {
        clauses += say!(if is_compound || !clauses.is_empty() { ONLY_IN } else { IN }, to);
    };
    if !pattern.weeks.is_empty() {
        narrow(say!(PART_OF, nth(&pattern.weeks, UNITS[unit::WEEK]), the_year));
    }
    if pattern.months != ALL_MONTHS && !names_months {
        narrow(months);
    }
    if !pattern.years.is_empty() {
        narrow(series(&pattern.years, &number));
    }
    let is_yearly = names_months && pattern.months.is_power_of_two() && interval == 1;
    if is_yearly && clauses.is_empty() && !is_compound {
        clauses = say!(WITHIN, "", every(1, unit::YEAR));
    }
    clauses += match pattern.skip {
        Skip::Backward if pattern.month_days.iter().any(|day| *day < -28) => OR_DAY_BEFORE,
        Skip::Backward => OR_MONTH_END,
        Skip::Forward => OR_DAY_AFTER,
        Skip::Omit if pattern.short_month == Some(ShortMonth::Clamp) => OR_MONTH_END,
        Skip::Omit => "",
    };
    if !pattern.positions.is_empty() && !ranks_days {
        clauses += say!(KEEPING, series(&pattern.positions, &rank), period);
    }
    if interval > 1 && frequency >= Frequency::Daily && !(noun.is_empty() && frequency == Frequency::Daily) {
        clauses += say!(CLAUSE, every(interval, frequency as usize));
    }
    let groups_weekdays = frequency == Frequency::Weekly && pattern.weekdays.count_ones() > 1;
    if pattern.week_start != 0 && (groups_weekdays || !pattern.weeks.is_empty()) {
        clauses += say!(WEEKS_START, WEEKDAY_NAMES[pattern.week_start as usize]);
    }
    (noun, clauses)
}

/// `the first and third Monday`
pub(super) fn nth(ordinals: &[i64], noun: &str) -> Words {
    let name = if ordinals.iter().all(|nth| nth.abs() <= 5) { rank } else { ordinal };
    say!(THE_NTH, series(ordinals, &name), noun)
}

fn month_days(pattern: &Pattern) -> Words {
    let numbered = |days: &[i64]| match days {
        [.., ..0] => nth(days, UNITS[unit::DAY]),
        _ => say!(THE, series(days, &ordinal)),
    };
    let mut items = names(&pattern.nearest, &|day| match day {
        1 | -1 => nth(&[day], WEEKDAY),
        _ => say!(NEAREST_WEEKDAY, numbered(&[day])),
    });
    if !pattern.month_days.is_empty() {
        items.insert(0, numbered(&pattern.month_days));
    }
    list(&items)
}

/// With `is_condition`, the words follow "if it is".
fn days_of_week(pattern: &Pattern, within: &str, is_condition: bool) -> Words {
    let conjunction = if is_condition { OR } else { AND };
    let mut numbered = Vec::new();
    for (nths, name) in pattern.nth_weekdays.iter().zip(WEEKDAY_NAMES) {
        if !nths.is_empty() {
            numbered.push(nth(nths, name));
        }
    }
    let mut items = Vec::new();
    if pattern.weekdays != 0 {
        items.push(if is_condition {
            say!(A, one_weekday(pattern.weekdays))
        } else {
            weekdays(pattern.weekdays)
        });
    }
    if !numbered.is_empty() {
        items.push(say!(PART_OF, join(&numbered, COMMA, conjunction), within));
    }
    join(&items, COMMA, conjunction)
}

/// `weekdays` or `Mondays and Fridays`
pub(super) fn weekdays(mask: u64) -> Words {
    match mask {
        0 => Words::from(NO_DAYS),
        ALL_WEEKDAYS => Words::from(ALL_DAYS),
        MONDAY_TO_FRIDAY => say!(PLURAL, WEEKDAY),
        0x60 => Words::from(WEEKENDS),
        _ => {
            // A run over the weekend, such as Sunday through Thursday, stays whole.
            let wraps = mask & 0x41 == 0x41;
            let first = if wraps { (!mask & ALL_WEEKDAYS).ilog2() + 1 } else { 0 };
            let week = (mask | mask << 7) & ALL_WEEKDAYS << first;
            let days = values(week);
            let is_range = days.len() > 3 && step(&days) == Some(1);
            series(&days, &|day| say!(if is_range { "{0}" } else { PLURAL }, WEEKDAY_NAMES[day as usize % 7]))
        }
    }
}

/// `weekday` or `Monday or Friday`
pub(super) fn one_weekday(mask: u64) -> Words {
    match mask {
        ALL_WEEKDAYS => Words::from(UNITS[unit::DAY]),
        MONDAY_TO_FRIDAY => Words::from(WEEKDAY),
        _ => join(&names(&values(mask), &|day| Words::from(WEEKDAY_NAMES[day as usize])), COMMA, OR),
    }
}
