//! When a schedule starts and ends, and how many times it runs.

use super::cadence::{Cadence, Unit, length, unit};
use super::clauses::Clause;
use super::clock::Written;
use super::cursor::{Cursor, Found, need};
use super::dates::{NEEDS_YEAR, date, date_range, days_of, month, whole_year, year, year_after};
use super::refusal::Why;
use super::times::time_list;
use super::vocabulary::{is_one_of, weekday};
use crate::time::civil::{Day, Month};

/// A date, and the time that follows it. That may be the bound's, or the time of every run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub day: Day,
    pub time: Option<Written>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Start(Edge),
    End(Edge),
    Between(Day, Day),
    /// "in 2027"
    Within(i32),
    /// "for 6 weeks"
    For(Cadence),
    Limit(u32),
}

const RELATIVE: &str = "today|tomorrow|tonight|now|next|this|the next";

pub(super) fn bound(cursor: &mut Cursor) -> Found<Clause> {
    const RULES: [fn(&mut Cursor) -> Found<Bound>; 6] = [between, start, limit, end, within, lasting];
    for rule in RULES {
        if let Some(bound) = cursor.attempt(rule)? {
            return Ok(Some(Clause::Bound(bound)));
        }
    }
    Ok(None)
}

fn between(cursor: &mut Cursor) -> Found<Bound> {
    let is_between = cursor.eat("between");
    need!((is_between || cursor.eat("starting from|starting on|starting|from")).then_some(()));
    let months = cursor.maybe(|cursor| {
        let (first, first_year) = (month(cursor)?, year_after(cursor));
        cursor.range_word(is_between)?;
        let (last, year) = (month(cursor)?, year_after(cursor)?);
        Some((Month::new(first_year.unwrap_or(year), first + 1).first, Month::new(year, last + 1).end() - 1))
    });
    let (first, last) = match months {
        Some(days) => days,
        None => days_of(need!(
            date_range(cursor, is_between)?.filter(|(from, to)| from.year.or(to.year).is_some())
        ))?,
    };
    Ok(Some(Bound::Between(first, last)))
}

/// A date and perhaps a time. `days` are added to the date, which then takes no time.
fn edge(cursor: &mut Cursor, days: Day) -> Found<Edge> {
    cursor.span_of(RELATIVE).refuse_if(cursor.sees(RELATIVE), Why::NeedsClock)?;
    let date = need!(date(cursor)?);
    // Without years, "from 1 June to 5 June" is a list of days.
    need!((date.year.is_some() || !cursor.would(|cursor| cursor.range_word(false))).then_some(()));
    let day = date.in_year(None)? + days;
    let time = cursor.attempt(|cursor| {
        let list = need!(time_list(cursor)?);
        Ok(Some(list[0]).filter(|_| list.len() == 1 && days == 0 && !cursor.sees("-|to")))
    })?;
    Ok(Some(Edge { day, time }))
}

/// A month of a year, or a year, as its first and last day.
fn whole_period(cursor: &mut Cursor) -> Found<(Day, Day)> {
    let first = cursor.span();
    let Some(month) = month(cursor) else { return Ok(year(cursor).map(whole_year)) };
    let Some(year) = year_after(cursor) else { return first.refuse(NEEDS_YEAR) };
    let month = Month::new(year, month + 1);
    Ok(Some((month.first, month.end() - 1)))
}

fn start(cursor: &mut Cursor) -> Found<Bound> {
    let is_from = cursor.sees("from");
    let days = match () {
        () if cursor.eat("starting after|after") => 1,
        () if cursor.eat("on or after|but not before|not before|as of|start date|starting|start|from") => 0,
        () => return Ok(None),
    };
    cursor.eat("on|from|in|with");
    let edge = match cursor.attempt(|cursor| edge(cursor, days))? {
        Some(edge) => edge,
        // "From March to June" is every year.
        None if days == 1
            || (is_from && cursor.would(|cursor| month(cursor).filter(|_| year_after(cursor).is_none()))) =>
        {
            return Ok(None);
        }
        None if cursor.would(|cursor| date(cursor).ok()?) => return Ok(None),
        None => Edge { day: need!(whole_period(cursor)?).0, time: None },
    };
    cursor.eat("onwards|onward");
    Ok(Some(Bound::Start(edge)))
}

fn end(cursor: &mut Cursor) -> Found<Bound> {
    let first = cursor.span();
    let is_through = cursor.sees("through");
    let days = match () {
        () if cursor.eat("ending before|before") => -1,
        () if cursor.eat("up to and including|until and including|up until|up to|until|through") => 0,
        () if cursor.eat("on or before|ending after|ending|end date|end|not after|but not after") => 0,
        // The rest of "from 1 March 2027 at 9am to …"
        () if cursor.eat("to") => 0,
        () => return Ok(None),
    };
    cursor.eat("on|by|at");
    let says_end = cursor.eat("the end of|end of");
    if let Some(edge) = cursor.attempt(|cursor| edge(cursor, days))? {
        return Ok(Some(Bound::End(edge)));
    }
    let (_, day) = need!(whole_period(cursor)?.filter(|_| days == 0));
    let why = Why::Ambiguous("until 1 March 2027", "until the end of March 2027");
    cursor.since(first).refuse_if(!says_end && !is_through, why)?;
    Ok(Some(Bound::End(Edge { day, time: None })))
}

fn within(cursor: &mut Cursor) -> Found<Bound> {
    need!(cursor.want("only in|in|during|throughout"));
    Ok(year(cursor).map(Bound::Within))
}

fn lasting(cursor: &mut Cursor) -> Found<Bound> {
    let first = cursor.span();
    need!(cursor.want("for the next|for|ending after"));
    let length = need!(if cursor.eat("a") { unit(cursor) } else { length(cursor) });
    need!((length.unit >= Unit::Day).then_some(()));
    cursor.since(first).refuse_if(!(1..=9_999).contains(&length.every), Why::Impossible("for 6 weeks"))?;
    Ok(Some(Bound::For(length)))
}

fn limit(cursor: &mut Cursor) -> Found<Bound> {
    let first = cursor.span();
    let follows_period = cursor.previous().is_none_or(|word| {
        weekday(&word.text).is_some()
            || is_one_of(&word.text, "and day daily weekday workday hour hourly week weekly month monthly")
    });
    let is_announced = cursor
        .eat("for a total of|for a maximum of|for|a total of|ending after|end after|up to|at most|limited to|no more than|max|maximum of|a maximum of");
    let runs = need!(cursor.number());
    need!(cursor.want("times|time|occurrence|run|x"));
    let is_total = cursor.eat("in total|in all|total|only") || is_announced;
    let span = cursor.since(first);
    // "Every day 3 times" may be three a day.
    let is_unclear = !is_total && (follows_period || cursor.sees("at|on|every"));
    span.refuse_if(
        is_unclear || cursor.sees("a|per"),
        Why::Ambiguous("for 3 occurrences", "at 9am, noon and 5pm"),
    )?;
    span.refuse_if(!(1..1_000_000_000).contains(&runs), Why::Impossible("10 times"))?;
    Ok(Some(Bound::Limit(runs)))
}
