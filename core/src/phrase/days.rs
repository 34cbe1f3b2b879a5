//! Lists of days: "Mon-Fri", "the 1st and 15th", "the last working day of each quarter", "3 days before the 25th".

use std::mem::discriminant;

use super::cadence::{Cadence, Unit, length, nth_unit, unit};
use super::clauses::Clause;
use super::cursor::{Cursor, Found, need};
use super::dates::{NEEDS_YEAR, date_picks, months, whole_year};
use super::picks::{
    ALL_MONTHS, ANY_DAY, Class, Days, Direction, Pick, QUARTER_STARTS, WEEKDAYS, WEEKEND, wrapping_mask,
};
use super::places::{MOST_DAYS, edge, numbered_days, ordinals, place};
use super::refusal::{Read, Span, Why};
use super::times::time_list;
use super::vocabulary;
use super::words::Kind;

#[derive(Clone, Debug, Default)]
pub(super) struct Listing {
    pub picks: Vec<Pick>,
    /// It says "every", or has a plural such as "Mondays".
    pub repeats: bool,
    /// From "of every other month".
    pub cadence: Option<Cadence>,
    /// From "of March 2027".
    pub year: Option<i32>,
    /// From "Friday the 13th".
    pub weekdays: Option<u8>,
}

pub(super) fn days(cursor: &mut Cursor) -> Found<Clause> {
    // "every 9am"
    if cursor.would(|cursor| cursor.want("every").and_then(|()| time_list(cursor).ok()?)) {
        cursor.skip(1);
        return Ok(Some(Clause::Cadence(Cadence::new(1, Unit::Day))));
    }
    let listing = need!(listing(cursor, false)?);
    cursor.eat_trailing_only();
    Ok(Some(Clause::Days(listing)))
}

/// In an exception, "or" means "and", and a month stands for its days.
pub(super) fn listing(cursor: &mut Cursor, is_exception: bool) -> Found<Listing> {
    let first = cursor.span();
    let says_every = cursor.sees("every|on every|all|on all");
    let is_alternate = cursor.previous().is_some_and(|word| word.text == "other");
    let mut listing = Listing { repeats: says_every, ..Listing::default() };
    // Where the picks begin that have no "of the month" yet.
    let mut open = 0;
    // "Except holidays, Monday to Friday" is one exception, but "except holidays, Mondays and Fridays" is three.
    let mut is_dangling = false;
    loop {
        let is_first = listing.picks.is_empty();
        let mut is_joined_by_and = false;
        let item = cursor.attempt(|cursor| {
            if !is_first {
                is_joined_by_and = cursor.sees("and|, and|as well as|+|or|nor|, or|/");
                let is_spaced = cursor.would(weekday) && follows_weekday(cursor);
                need!(
                    (is_spaced
                        || (is_exception && cursor.eat("or|nor|, or"))
                        || cursor.separator().is_some())
                    .then_some(())
                );
                need!((!cursor.sees("every|on every") || says_every).then_some(()));
                // In "every other Monday and on Fridays", the Fridays are not every other.
                need!(
                    (!is_alternate || !(cursor.sees("on") || cursor.kind() == Some(Kind::Plural)))
                        .then_some(())
                );
            }
            // After other days, a range of dates is their bounds.
            let follows_date = listing.picks.last().is_some_and(|last| matches!(last.days, Days::Dates(..)));
            need!(
                (is_first || follows_date || is_joined_by_and || !cursor.sees("from|between")).then_some(())
            );
            cursor.eat("on|at");
            cursor.eat("every|all|both");
            item(cursor, &mut listing, is_exception)
        })?;
        let Some(picks) = item else { break };
        // "Every Friday, the 13th" is hardly both.
        let is_mixed =
            listing.picks.last().is_some_and(|last| discriminant(&last.days) != discriminant(&picks[0].days));
        cursor.since(first).refuse_if(is_mixed && !is_joined_by_and && !is_exception, Why::Scope)?;
        let is_other_sort = listing.picks.last().is_some_and(|last| !is_alike(last, &picks[0]));
        is_dangling = is_exception
            && !is_joined_by_and
            && (is_dangling || is_other_sort)
            && picks[0] != Pick::all(Class::Holiday);
        listing.picks.extend(picks);
        if cursor.attempt(|cursor| period(cursor, &mut listing, open, is_exception))?.is_some() {
            open = listing.picks.len();
        }
    }
    let is_mixed_with_cadence = listing.cadence.is_some() && open < listing.picks.len();
    let is_mixed_with_filter = listing.weekdays.is_some() && listing.picks.len() > 1;
    cursor
        .since(first)
        .refuse_if(is_mixed_with_cadence || is_mixed_with_filter || is_dangling, Why::Scope)?;
    check_years(&listing.picks, cursor.since(first))?;
    Ok((!listing.picks.is_empty()).then_some(listing))
}

/// Whether both are single weekdays, months, dates or places of one kind, which a comma alone may join.
fn is_alike(one: &Pick, other: &Pick) -> bool {
    let has_months = |pick: &Pick| pick.months != ALL_MONTHS;
    has_months(one) == has_months(other)
        && match (&one.days, &other.days) {
            (Days::All(Class::Week(_)), Days::All(Class::Week(mask))) => {
                has_months(one) || mask.count_ones() == 1
            }
            (Days::Nth(_, class), Days::Nth(_, other)) => class == other,
            (Days::Dates(..), Days::Dates(first, last)) => first == last,
            _ => false,
        }
}

pub(super) fn follows_weekday(cursor: &Cursor) -> bool {
    cursor.previous().is_some_and(|word| vocabulary::weekday(&word.text).is_some())
}

/// In "1 March and 5 April 2027" the first date may be in that year or in every year.
fn check_years(picks: &[Pick], span: Span) -> Read<()> {
    let lacks_year = |pick: &Pick| matches!(pick.days, Days::Nth(_, ANY_DAY)) && pick.months != ALL_MONTHS;
    let is_dated = |pick: &Pick| matches!(pick.days, Days::Dates(..));
    span.refuse_if(picks.windows(2).any(|pair| lacks_year(&pair[0]) && is_dated(&pair[1])), NEEDS_YEAR)
}

/// "of the month", "in each quarter", "of every other month", "of March and June"
fn period(cursor: &mut Cursor, listing: &mut Listing, open: usize, is_exception: bool) -> Found<()> {
    let first = cursor.span();
    let is_of = cursor.eat("of");
    need!((is_of || cursor.eat("in")).then_some(()));
    let picks = &mut listing.picks[open..];
    let has_plain = picks.iter().any(Pick::is_plain);
    let in_quarter = cursor.maybe(|cursor| {
        cursor.want("the")?;
        let nth = place(cursor).filter(|nth| (-1..=3).contains(nth) && *nth != 0)?;
        cursor.want("month of every quarter|month of the quarter")?;
        Some((QUARTER_STARTS << if nth < 0 { 2 } else { nth - 1 }, None))
    });
    let named = in_quarter.or_else(|| {
        cursor.maybe(|cursor| {
            cursor.eat("every|the month of");
            months(cursor)
        })
    });
    if let Some((mask, year)) = named {
        // Months that follow a whole list are a clause of their own, unless the list has months already.
        let is_taken = picks.iter_mut().any(|pick| pick.base().months != ALL_MONTHS);
        let is_mixed = has_plain && (is_exception || !picks.iter().all(Pick::is_plain));
        cursor.since(first).refuse_if(is_taken || is_mixed || (year.is_some() && open > 0), Why::Scope)?;
        picks.iter_mut().for_each(|pick| pick.base().months = mask);
        listing.year = year;
        listing.repeats |= cursor.eat("of every year|in every year");
        return Ok(Some(()));
    }
    let cadence = need!(match () {
        () if cursor.eat("every other|alternate") =>
            unit(cursor).map(|one| Cadence::new(one.every * 2, one.unit)),
        () if cursor.eat("every") => {
            listing.repeats |= !has_plain;
            cursor.maybe(nth_unit).or_else(|| cursor.maybe(length)).or_else(|| unit(cursor))
        }
        () => {
            cursor.eat("the|a|any");
            unit(cursor)
        }
    });
    need!((cadence.unit > Unit::Day && (1..=MOST_DAYS).contains(&cadence.every)).then_some(()));
    if cadence.every > 1 || listing.cadence.is_some() {
        cursor
            .since(first)
            .refuse_if(open > 0 || (has_plain && !picks.iter().all(Pick::is_plain)), Why::Scope)?;
        listing.cadence = Some(cadence);
    }
    for pick in picks {
        pick.base().period.get_or_insert(cadence.unit);
    }
    Ok(Some(()))
}

fn item(cursor: &mut Cursor, listing: &mut Listing, is_exception: bool) -> Found<Vec<Pick>> {
    if let Some(pick) = cursor.attempt(|cursor| relative(cursor, listing))? {
        return Ok(Some(vec![pick]));
    }
    let dates = cursor.attempt(|cursor| {
        let is_between = cursor.eat("between");
        let is_from = cursor.eat("from");
        let picks = need!(date_picks(cursor, is_between)?);
        let is_range = picks.len() > 1 || !matches!(&picks[0].days, Days::Nth(days, _) if days.len() == 1);
        Ok((!is_from || (is_range && !matches!(picks[0].days, Days::Dates(first, last) if first == last)))
            .then_some(picks))
    })?;
    if dates.is_some() {
        return Ok(dates);
    }
    if let Some(picks) = cursor.attempt(ordinals)? {
        return Ok(Some(picks));
    }
    if let Some(pick) = cursor.maybe(edge).or_else(|| cursor.maybe(numbered_days)) {
        return Ok(Some(vec![pick]));
    }
    let named = cursor.maybe(|cursor| {
        cursor.eat("in the month of|the month of|in|during|all of");
        months(cursor).filter(|_| is_exception)
    });
    match named {
        Some((months, None)) => return Ok(Some(vec![Pick { months, ..Pick::all(ANY_DAY) }])),
        Some((months, Some(year))) => {
            let (first, last) = whole_year(year);
            return Ok(Some(vec![Pick { months, ..Pick::new(Days::Dates(first, last)) }]));
        }
        None if cursor.eat("seven day a week|7 day a week") => return Ok(Some(vec![Pick::all(ANY_DAY)])),
        None => {}
    }
    let class = need!(cursor.maybe(weekday_range).map(Class::Week).or_else(|| {
        cursor.eat("the|a|during the|over the|during|any");
        class(cursor).filter(|class| *class != ANY_DAY || cursor.sees("of|in"))
    }));
    listing.repeats |= cursor.previous().is_some_and(|word| word.kind == Kind::Plural);
    // "Friday the 13th"
    if let Class::Week(mask) = class
        && mask.count_ones() == 1
        && let Some(day) = cursor.maybe(|cursor| cursor.want("the").and_then(|()| cursor.ordinal()))
    {
        need!((!is_exception).then_some(()));
        listing.weekdays = Some(mask);
        return Ok(Some(vec![Pick::new(Days::Nth(vec![day as i32], ANY_DAY))]));
    }
    Ok(Some(vec![Pick::all(class)]))
}

pub(super) fn weekday(cursor: &mut Cursor) -> Option<u32> {
    cursor.take(|word| vocabulary::weekday(&word.text))
}

fn weekday_range(cursor: &mut Cursor) -> Option<u8> {
    let is_between = cursor.eat("between");
    cursor.eat("from");
    let first = weekday(cursor)?;
    // "Mon-Wed-Fri" is a list.
    if cursor
        .would(|cursor| (0..2).try_for_each(|_| cursor.want("-").and_then(|()| weekday(cursor).map(drop))))
    {
        let more =
            std::iter::from_fn(|| cursor.maybe(|cursor| cursor.want("-").and_then(|()| weekday(cursor))));
        return Some(more.fold(1 << first, |mask, day| mask | 1 << day));
    }
    cursor.range_word(is_between)?;
    weekday(cursor).filter(|last| *last != first).map(|last| wrapping_mask(first, last, 7) as u8)
}

pub(super) fn class(cursor: &mut Cursor) -> Option<Class> {
    let classes = [
        ("day", ANY_DAY),
        ("weekday", Class::Week(WEEKDAYS)),
        ("weekend day|weekend", Class::Week(WEEKEND)),
        ("workday", Class::Working),
        ("holiday", Class::Holiday),
    ];
    let found = classes.into_iter().find(|(word, _)| cursor.eat(word)).map(|(_, class)| class);
    found.or_else(|| weekday(cursor).map(|day| Class::Week(1 << day)))
}

/// "3 working days after the 15th", "the Friday before the last day", "the weekday nearest the 20th"
fn relative(cursor: &mut Cursor, listing: &mut Listing) -> Found<Pick> {
    let first = cursor.span();
    cursor.eat("the|a");
    let says_nearest = cursor.eat("nearest");
    let place = cursor.maybe(place);
    let count = place.map(i32::unsigned_abs).or_else(|| cursor.number()).unwrap_or(1);
    let is_weeks = place.is_none() && cursor.eat("week");
    let class = need!(if is_weeks { Some(ANY_DAY) } else { class(cursor) });
    let direction = match () {
        () if says_nearest && cursor.eat("to") || cursor.eat("nearest to|nearest") => {
            Some(Direction::Nearest)
        }
        () if cursor.eat("on or after") => Some(Direction::Following),
        () if cursor.eat("on or before") => Some(Direction::Preceding),
        () => None,
    };
    let is_after =
        direction == Some(Direction::Following) || (direction.is_none() && cursor.eat("after|next"));
    need!((direction.is_some() || is_after || cursor.eat("before|previous to|previous")).then_some(()));
    let fits = match (place, direction) {
        (None, _) => direction.is_none() || (count == 1 && !is_weeks),
        (Some(nth), None) => nth > 0 || (nth == -1 && !is_after),
        (Some(nth), Some(_)) => nth == if is_after { 1 } else { -1 },
    };
    need!((fits && says_nearest <= (direction == Some(Direction::Nearest))).then_some(()));
    need!((class != Class::Holiday && (direction.is_none() || class != ANY_DAY)).then_some(()));
    cursor
        .since(first)
        .refuse_if(!(1..=MOST_DAYS).contains(&count), Why::Impossible("3 days before the 15th"))?;
    let sources = need!(item(cursor, listing, false)?);
    let [source] = need!(<[Pick; 1]>::try_from(sources).ok());
    need!((matches!(source.days, Days::Nth(..)) && listing.weekdays.is_none()).then_some(()));
    // "Two days before the 1st and the last day" may move both.
    cursor.since(first).refuse_if(
        cursor.would(|cursor| {
            cursor.want("and").and_then(|()| item(cursor, &mut Listing::default(), false).ok()?)
        }),
        Why::Scope,
    )?;
    let steps = count as i32 * if is_weeks { 7 } else { 1 };
    Ok(Some(Pick::new(match direction {
        Some(direction) => Days::Rolled(Box::new(source), direction, class),
        None => Days::Offset(Box::new(source), if is_after { steps } else { -steps }, class),
    })))
}
