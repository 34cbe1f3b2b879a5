//! Days named by their place in a month or another period.

use super::cadence::{Unit, unit};
use super::cursor::{Cursor, Found, need};
use super::dates::{day_number, months};
use super::days::{class, follows_weekday, weekday};
use super::picks::{ANY_DAY, Class, Days, Pick};
use super::refusal::Why;
use super::words::Kind;

/// No period has more days.
pub(super) const MOST_DAYS: u32 = 366;
pub(super) const NO_SUCH_DAY: Why = Why::Impossible("the 2nd Monday of the month");

/// "3rd", "last", "second to last". Those from the end are negative.
pub(super) fn place(cursor: &mut Cursor) -> Option<i32> {
    if cursor.eat("next to last|last but one") {
        return Some(-2);
    }
    if cursor.eat("last") {
        return Some(-1);
    }
    // "the 15 of each month"
    let is_before_of = cursor.ahead().get(1).is_some_and(|word| word.text == "of");
    let is_bare = is_before_of && cursor.previous().is_some_and(|word| word.text == "the");
    let nth = cursor.ordinal().or_else(|| is_bare.then(|| cursor.number())?)?.min(MOST_DAYS + 1) as i32;
    // "The 25th to the last day" is a range.
    let is_from_end = (nth <= 10 && cursor.eat("to last|from last|last|from the last"))
        || ((2..=3).contains(&nth) && cursor.eat("to the last"));
    Some(if is_from_end { -nth } else { nth })
}

/// "the 1st and 15th", "the first and third Monday", "the last three working days"
pub(super) fn ordinals(cursor: &mut Cursor) -> Found<Vec<Pick>> {
    let first = cursor.span();
    let follows_every = cursor.previous().is_some_and(|word| word.text == "every");
    let starts_with_digits = cursor.would(|cursor| {
        cursor.eat("the");
        cursor.take(|word| word.text.is_empty().then_some(()))
    });
    let is_between = cursor.eat("between");
    let is_announced = is_between || cursor.eat("from");
    let mut places = Vec::new();
    let mut has_article = false;
    loop {
        let more = cursor.maybe(|cursor| {
            (places.is_empty() || cursor.separator().is_some()).then_some(())?;
            cursor.eat("on");
            let article = cursor.eat("the");
            let from = place(cursor)?;
            let to = cursor.maybe(|cursor| {
                cursor.range_word(is_between)?;
                // With no article, "the 25th to last day" may count from the end.
                let is_to_end = (cursor.eat("the") && from > 5 || is_announced) && from > 0;
                if is_to_end && cursor.eat("end|last day") {
                    return cursor.sees("of the month|of every month|of month").then_some(31);
                }
                cursor.ordinal().map(|to| to.min(MOST_DAYS + 1) as i32).filter(|to| from > 0 && *to > from)
            });
            let count = cursor.maybe(|cursor| {
                let count =
                    cursor.number().filter(|count| from.abs() == 1 && (1..=MOST_DAYS).contains(count))?;
                cursor.would(class).then_some(count as i32)
            });
            has_article = article;
            match (to, count) {
                (None, _) if is_announced && places.is_empty() => None,
                (_, Some(count)) => Some(if from > 0 { 1..=count } else { -count..=-1 }),
                _ => Some(from..=to.unwrap_or(from)),
            }
        });
        let Some(more) = more else { break };
        places.extend(more);
    }
    need!(places.first());
    // "The first weekend" and "the first holiday" are not one day of a kind.
    need!((!cursor.sees("holiday|weekend") || cursor.sees("weekend day")).then_some(()));
    let noun = class(cursor);
    let span = cursor.since(first);
    span.refuse_if(places.contains(&0), NO_SUCH_DAY)?;
    // "The 15th and last working day" may mean the 15th of the month.
    let has_month_day = places.iter().any(|nth| *nth > 5) || (has_article && starts_with_digits);
    let is_mixed = places[0] > 0 && places.contains(&-1) && noun.is_some_and(|noun| noun != ANY_DAY);
    span.refuse_if(
        is_mixed && has_month_day,
        Why::Ambiguous("the 15th day and the last Friday", "the first and last Friday"),
    )?;
    // "Every second day of the month" may mean every other day.
    let is_stride = follows_every
        && noun.is_some()
        && (matches!(places[..], [2..=5]) || (places[0] > 1 && !cursor.sees("of|in")))
        && !follows_weekday(cursor);
    span.refuse_if(is_stride, Why::Ambiguous("every 2 days", "on the 2nd"))?;
    let mut picks = vec![Pick::new(Days::Nth(places.clone(), noun.unwrap_or(ANY_DAY)))];
    // "the first Monday and Thursday"
    while follows_weekday(cursor)
        && let Some(day) = cursor.maybe(|cursor| {
            cursor.separator()?;
            weekday(cursor).filter(|_| cursor.previous().is_some_and(|word| word.kind == Kind::Plain))
        })
    {
        picks.push(Pick::new(Days::Nth(places.clone(), Class::Week(1 << day))));
    }
    Ok(Some(picks))
}

/// "the end of the month", "month end", "the start of each quarter". Any period after "of" is left to be read.
pub(super) fn edge(cursor: &mut Cursor) -> Option<Pick> {
    cursor.eat("the");
    let period = cursor.maybe(unit).map(|one| one.unit);
    let is_start = cursor.sees("start|starting");
    cursor.want(if period.is_some() { "end|start" } else { "end|start|starting" })?;
    let named = period.or_else(|| {
        let mut ahead = Cursor::new(cursor.ahead());
        ahead.want("of every|of the|of")?;
        unit(&mut ahead).map(|one| one.unit).or_else(|| months(&mut ahead).map(|_| Unit::Month))
    });
    // A week may end on Friday, Saturday or Sunday.
    named.filter(|unit| *unit > Unit::Week)?;
    Some(Pick { period, ..Pick::new(Days::Nth(vec![if is_start { 1 } else { -1 }], ANY_DAY)) })
}

/// "day 15", "days 1-5 and 20", "working day 3"
pub(super) fn numbered_days(cursor: &mut Cursor) -> Option<Pick> {
    cursor.sees("day|workday").then_some(())?;
    let class = class(cursor)?;
    let mut places = Vec::new();
    while let Some(more) = cursor.maybe(|cursor| {
        (places.is_empty() || cursor.separator().is_some()).then_some(())?;
        matches!(cursor.kind()?, Kind::Number { .. }).then_some(())?;
        let from = day_number(cursor).filter(|from| *from > 0)?;
        let to = cursor.maybe(|cursor| cursor.range_word(false).and_then(|()| day_number(cursor)));
        Some(from as i32..=to.unwrap_or(from) as i32).filter(|range| !range.is_empty())
    }) {
        places.extend(more);
    }
    // "Every working day 9-17" is about hours.
    (!places.is_empty() && (class == ANY_DAY || cursor.sees("of")))
        .then(|| Pick::new(Days::Nth(places, class)))
}
