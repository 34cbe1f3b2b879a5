//! Dates, with or without a year, and months.

use super::cursor::{Cursor, Found, need};
use super::picks::{Days, Pick, longest, wrapping_mask};
use super::refusal::{Read, Span, Why};
use super::times::is_hour_or_count;
use super::vocabulary;
use super::words::Kind;
use crate::time::civil::{Day, Month, weekday};

const NO_SUCH_DATE: Why = Why::Impossible("30 April 2027");
pub(super) const NEEDS_YEAR: Why = Why::Incomplete("4 January 2027");

/// Each with its month, from January at 0, and its day.
const FEASTS: [(&str, (u32, u32)); 5] = [
    ("new year eve", (11, 31)),
    ("new year day", (0, 1)),
    ("leap day", (1, 29)),
    ("christmas eve", (11, 24)),
    ("christmas day", (11, 25)),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Date {
    pub year: Option<i32>,
    /// From January, 0.
    month: u32,
    day: u32,
    span: Span,
}

impl Date {
    /// The day, in `year` if it has none of its own.
    pub fn in_year(self, year: Option<i32>) -> Read<Day> {
        let Some(year) = self.year.or(year) else { return self.span.refuse(NEEDS_YEAR) };
        let month = Month::new(year, self.month + 1);
        self.span.refuse_if(self.day > month.length, NO_SUCH_DATE)?;
        Ok(month.first + self.day as Day - 1)
    }

    fn checked(self) -> Read<Self> {
        self.span.refuse_if(self.day == 0 || self.day > longest(self.month) as u32, NO_SUCH_DATE)?;
        Ok(self)
    }
}

pub(super) fn month(cursor: &mut Cursor) -> Option<u32> {
    cursor.take(|word| vocabulary::month(&word.text))
}

pub(super) fn year(cursor: &mut Cursor) -> Option<i32> {
    let year = cursor.take(|word| match word.kind {
        Kind::Number { value: year @ 1970.., width: 4 } => Some(year as i32),
        _ => None,
    });
    year.filter(|_| !is_hour_or_count(cursor) || cursor.sees("noon|midnight|in the|at night"))
}

pub(super) fn year_after(cursor: &mut Cursor) -> Option<i32> {
    cursor.maybe(|cursor| {
        cursor.eat(",|of");
        year(cursor)
    })
}

/// "the 4th", or "4" where nothing shows it to be an hour.
pub(super) fn day_number(cursor: &mut Cursor) -> Option<u32> {
    cursor.eat("the");
    let is_short = matches!(cursor.kind()?, Kind::Number { width: ..3, .. });
    let is_next_noun = |cursor: &Cursor| {
        cursor.sees("day|weekday|workday|last|to last")
            || cursor.peek().is_some_and(|word| vocabulary::weekday(&word.text).is_some())
    };
    let ordinal = cursor.maybe(|cursor| cursor.ordinal().filter(|_| !is_next_noun(cursor)));
    ordinal.or_else(|| {
        cursor.number().filter(|_| is_short && (!is_hour_or_count(cursor) || cursor.sees("noon|midnight")))
    })
}

/// One date, perhaps after its weekday.
pub(super) fn date(cursor: &mut Cursor) -> Found<Date> {
    let first = cursor.span();
    let named = cursor.take(|word| vocabulary::weekday(&word.text).filter(|_| word.kind == Kind::Plain));
    if named.is_some() {
        cursor.eat(",");
    }
    let (year, month, day) = match cursor.kind() {
        Some(Kind::Date(day)) => {
            cursor.skip(1);
            let month = Month::of(day);
            (Some(month.year), month.number - 1, (day - month.first + 1) as u32)
        }
        _ => {
            let feast = FEASTS.into_iter().find(|(name, _)| cursor.eat(name)).map(|(_, date)| date);
            let month_first =
                feast.or_else(|| cursor.maybe(|cursor| Some((month(cursor)?, day_number(cursor)?))));
            let (month, day) = need!(month_first.or_else(|| {
                let day = day_number(cursor)?;
                cursor.eat("of");
                Some((month(cursor)?, day))
            }));
            (year_after(cursor), month, day)
        }
    };
    let date = Date { year, month, day, span: cursor.since(first) }.checked()?;
    match (named, year) {
        (Some(_), None) => return Ok(None),
        (Some(named), _) => date.span.refuse_if(weekday(date.in_year(None)?) != named, Why::Contradicts)?,
        _ => {}
    }
    Ok(Some(date))
}

/// Two dates, of which one may leave its month to the other: "1-5 March", "March 1 to 5", "1 March to 5 April 2027".
pub(super) fn date_range(cursor: &mut Cursor, is_between: bool) -> Found<(Date, Date)> {
    let first = cursor.span();
    let is_announced = cursor.previous().is_some_and(|word| matches!(&*word.text, "from" | "starting"));
    let Some(from) = cursor.attempt(date)? else {
        let day = need!(day_number(cursor));
        need!(cursor.range_word(is_between));
        let is_day_first = !cursor.would(month) && !matches!(cursor.kind(), Some(Kind::Date(_)));
        let to = need!(date(cursor)?.filter(|_| is_day_first));
        first.to(to.span).refuse_if(day > to.day, Why::NeverRuns)?;
        return Ok(Some((Date { day, span: first, ..to }.checked()?, to)));
    };
    // In "every 15 April until 2 May 2030" the second date is a bound.
    need!((is_announced || !cursor.sees("until")).then(|| cursor.range_word(is_between)).flatten());
    if let Some(to) = cursor.attempt(date)? {
        return Ok(Some((from, to)));
    }
    let day = need!(day_number(cursor).filter(|_| from.year.is_none()));
    let to = Date { year: year_after(cursor), day, span: cursor.since(first), ..from }.checked()?;
    to.span.refuse_if(day < from.day, Why::NeverRuns)?;
    Ok(Some((from, to)))
}

/// The first and last day of a range, whose end must have a year.
pub(super) fn days_of((from, to): (Date, Date)) -> Read<(Day, Day)> {
    let (last, first) = (to.in_year(None)?, from.in_year(to.year)?);
    from.span.to(to.span).refuse_if(first > last, Why::NeverRuns)?;
    Ok((first, last))
}

/// A date, a range of them, or several days of one month: "June 1 and 15", "1, 8 and 15 June 2027".
pub(super) fn date_picks(cursor: &mut Cursor, is_between: bool) -> Found<Vec<Pick>> {
    if let Some((from, to)) = cursor.attempt(|cursor| date_range(cursor, is_between))? {
        if from.year.or(to.year).is_none() {
            return Ok(Some(every_year(from, to)));
        }
        let (first, last) = days_of((from, to))?;
        return Ok(Some(vec![Pick::new(Days::Dates(first, last))]));
    }
    let first = cursor.span();
    let mut days: Vec<u32> = std::iter::from_fn(|| {
        cursor.maybe(|cursor| day_number(cursor).filter(|_| cursor.separator().is_some()))
    })
    .collect();
    let is_month_first = cursor.would(month);
    let mut date = need!(date(cursor)?.filter(|_| !is_between && (days.is_empty() || !is_month_first)));
    if is_month_first && date.year.is_none() {
        days.extend(std::iter::from_fn(|| {
            cursor.maybe(|cursor| {
                cursor.separator()?;
                day_number(cursor).filter(|_| !cursor.sees("of|-|to") && !cursor.would(month))
            })
        }));
        date.year = year_after(cursor);
    }
    days.push(date.day);
    if date.year.is_none() && !is_month_first {
        // "the 10th of February, June and November"
        let mask = more_months(cursor, 1 << date.month);
        if mask.count_ones() > 1 {
            return Ok(Some(vec![Pick::yearly(days.iter().map(|day| *day as i32).collect(), mask)]));
        }
    }
    let span = cursor.since(first);
    let pick = |day| {
        let date = Date { day, span, ..date }.checked()?;
        Ok(match date.year {
            Some(_) => date.in_year(None).map(|day| Pick::new(Days::Dates(day, day)))?,
            None => Pick::yearly(vec![day as i32], 1 << date.month),
        })
    };
    days.into_iter().map(pick).collect::<Read<_>>().map(Some)
}

/// The days from one date to another in any year, month by month.
fn every_year(from: Date, to: Date) -> Vec<Pick> {
    let is_whole_turn = from.month == to.month && from.day > to.day;
    let steps = if is_whole_turn { 12 } else { (to.month + 12 - from.month) % 12 };
    let pick = |step| {
        let month = (from.month + step) % 12;
        let first = if step == 0 { from.day as i32 } else { 1 };
        let last = if step == steps { to.day as i32 } else { longest(month) };
        Pick::yearly((first..=last).collect(), 1 << month)
    };
    (0..=steps).map(pick).collect()
}

/// A month that does not begin a date.
fn bare_month(cursor: &mut Cursor) -> Option<u32> {
    let is_range_of_hours = |cursor: &Cursor| cursor.sees("-|to");
    month(cursor)
        .filter(|_| !cursor.would(|cursor| day_number(cursor).filter(|_| !is_range_of_hours(cursor))))
}

fn month_range(cursor: &mut Cursor) -> Option<u16> {
    let is_between = cursor.eat("between");
    let is_announced = is_between || cursor.eat("from");
    let first = bare_month(cursor)?;
    let last = cursor.maybe(|cursor| cursor.range_word(is_between).and_then(|()| bare_month(cursor)));
    Some(wrapping_mask(first, last.or((!is_announced).then_some(first))?, 12))
}

/// Adds what follows a first month: the rest of its range, and of its list.
fn more_months(cursor: &mut Cursor, mut mask: u16) -> u16 {
    if mask.count_ones() == 1
        && let Some(last) = cursor.maybe(|cursor| cursor.range_word(false).and_then(|()| bare_month(cursor)))
    {
        mask = wrapping_mask(mask.trailing_zeros(), last, 12);
    }
    while let Some(more) = cursor.maybe(|cursor| {
        cursor.separator()?;
        cursor.eat("in");
        month_range(cursor)
    }) {
        mask |= more;
    }
    mask
}

/// A list of months and ranges of them, and its year if it has one.
pub(super) fn months(cursor: &mut Cursor) -> Option<(u16, Option<i32>)> {
    let first = month_range(cursor)?;
    let mask = more_months(cursor, first);
    // In "November to February 2028" the year is not that of every month.
    let may_wrap = mask & 1 == 1 && mask >> 11 == 1;
    Some((mask, if may_wrap { None } else { year_after(cursor) }))
}

/// The first and last day of a year.
pub(super) fn whole_year(year: i32) -> (Day, Day) {
    (Month::new(year, 1).first, Month::new(year, 12).end() - 1)
}
