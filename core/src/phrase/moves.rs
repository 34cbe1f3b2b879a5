//! Exceptions, conditions, and moves off the days that they name.

use super::clauses::Clause;
use super::cursor::{Cursor, Found, need};
use super::days::{class, listing, weekday};
use super::picks::{ALL_DAYS, ANY_DAY, Class, Direction, Pick, WEEKDAYS, WEEKEND};
use super::refusal::Why;
use super::times::time_list;

/// Days to stay off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Off {
    pub weekdays: u8,
    pub holidays: bool,
    /// The holidays are named, so their calendar must be given. Those of "not a working day" need not be.
    pub names_holidays: bool,
}

impl Off {
    /// The days that are not of a class.
    fn outside(class: Class) -> Option<Self> {
        match class {
            Class::Week(mask) => Some(Self { weekdays: ALL_DAYS & !mask, ..Self::default() }),
            Class::Working => Some(Self { weekdays: WEEKEND, holidays: true, names_holidays: false }),
            Class::Holiday => None,
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            weekdays: self.weekdays | other.weekdays,
            holidays: self.holidays || other.holidays,
            names_holidays: self.names_holidays || other.names_holidays,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    /// The days from which a run moves.
    pub from: Off,
    /// The days on which it may not land, which include those.
    pub past: Off,
    pub direction: Direction,
    /// The day that it names, as in "if Friday is a holiday", which must be the schedule's only one.
    pub subject: Option<Subject>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Weekday(u32),
    MonthDay(u32),
}

pub(super) fn exception(cursor: &mut Cursor) -> Found<Clause> {
    let first = cursor.span();
    // "Daily, but on Sundays at 10am" changes the time.
    need!((!cursor.sees("but on|but at|but in")).then_some(()));
    need!(cursor.want(
        "but except|except for|except|but not|and not|not including|not|but|apart from|other than|\
         with the exception of|save for|without|no"
    ));

    if let Some(listing) = cursor.attempt(|cursor| listing(cursor, true))? {
        cursor.since(first).refuse_if(listing.cadence.is_some() || listing.year.is_some(), Why::Scope)?;
        return Ok(Some(Clause::Except(listing.picks)));
    }
    Ok(time_list(cursor)?.map(Clause::ExceptTimes))
}

/// "if it is a Friday", "unless it's a holiday", "only on weekdays"
pub(super) fn condition(cursor: &mut Cursor) -> Found<Clause> {
    if cursor.eat("but only|only") && !cursor.sees("if") {
        let listing = need!(listing(cursor, false)?);
        let is_simple =
            listing.picks.iter().all(Pick::is_plain) && listing.year.is_none() && listing.cadence.is_none();
        return Ok(Some(if is_simple { Clause::Only(listing.picks) } else { Clause::Days(listing) }));
    }
    let is_unless = cursor.eat("unless|except if|but not if|not if");
    need!((is_unless || cursor.eat("if|provided|as long as")).then_some(()));
    need!(subject(cursor).is_none().then_some(()));
    let (is_negative, classes) = need!(test(cursor));
    let picks = classes.into_iter().map(Pick::all).collect();
    Ok(Some(if is_unless == is_negative { Clause::Only(picks) } else { Clause::Except(picks) }))
}

/// What follows "if". Only a day that is named is kept.
fn subject(cursor: &mut Cursor) -> Option<Subject> {
    if cursor.eat("it|that day|that date|that|this|the day|the date|they|either") {
        return None;
    }
    cursor.maybe(|cursor| {
        cursor.eat("the");
        weekday(cursor)
            .map(Subject::Weekday)
            .or_else(|| cursor.ordinal().map(Subject::MonthDay))
            .filter(|_| cursor.sees("is"))
    })
}

/// What is said of the subject: whether it says "not", and the kinds of day.
fn test(cursor: &mut Cursor) -> Option<(bool, Vec<Class>)> {
    cursor.eat("is|are|would is|does");
    let mut is_negative = cursor.eat("not is|not");
    let mut classes = Vec::new();
    while let Some(class) = cursor.maybe(|cursor| {
        (classes.is_empty() || cursor.eat(", or|or|and|/|, a")).then_some(())?;
        cursor.eat("on|during");
        cursor.eat("a|the");
        if classes.is_empty() && !is_negative && cursor.eat("non") {
            is_negative = true;
            return class(cursor).filter(|_| !cursor.sees("or|and|/"));
        }
        class(cursor).filter(|class| *class != ANY_DAY && !cursor.sees("before|after"))
    }) {
        classes.push(class);
    }
    (!classes.is_empty()).then_some((is_negative, classes))
}

/// The days that a move is for: "if it falls on a weekend", "on holidays".
fn occasion(cursor: &mut Cursor) -> Option<(Off, Option<Subject>)> {
    cursor.want("but if|if|unless|on|for|in case of|to avoid")?;
    let subject = subject(cursor);
    let off = match test(cursor)? {
        (true, classes) => <[Class; 1]>::try_from(classes).ok().and_then(|[class]| Off::outside(class)),
        (false, classes) => classes.into_iter().try_fold(Off::default(), |off, class| match class {
            Class::Week(weekdays) => Some(off.and(Off { weekdays, ..Off::default() })),
            Class::Holiday => Some(off.and(Off { weekdays: 0, holidays: true, names_holidays: true })),
            Class::Working => None,
        }),
    };
    Some((off?, subject))
}

/// A weekday whose direction the condition gives: "Tuesday if Monday is a holiday", "Friday if it is a weekend".
fn neighbour(cursor: &mut Cursor) -> Option<(Direction, Class)> {
    cursor.eat("move");
    cursor.eat("on|to");
    cursor.eat("the");
    let day = weekday(cursor)?;
    if cursor.would(|cursor| occasion(cursor).filter(|(off, _)| off.weekdays == WEEKEND)) {
        let direction = [(0, Direction::Following), (4, Direction::Preceding)]
            .into_iter()
            .find(|(known, _)| *known == day);
        return direction.map(|(_, direction)| (direction, Class::Week(1 << day)));
    }
    let is_from = |step: u32| {
        cursor.would(|cursor| {
            cursor.want("if").and_then(|()| weekday(cursor)).filter(|from| (from + step) % 7 == day)
        })
    };
    let (direction, _) = [(Direction::Following, 1), (Direction::Preceding, 6)]
        .into_iter()
        .find(|(_, step)| is_from(*step))?;
    Some((direction, ANY_DAY))
}

/// "the next working day", "the Friday before"
fn target(cursor: &mut Cursor) -> Option<(Direction, Class)> {
    cursor.eat("move it|move|run it|run|use|do it");
    cursor.eat("back|forward");
    cursor.eat("to|on");
    cursor.eat("the|a");
    let said = [("last", Direction::Preceding), ("first", Direction::Following)];
    let implied = said.into_iter().find(|(word, _)| cursor.eat(word)).map(|(_, direction)| direction);
    let before =
        [("next", Direction::Following), ("previous", Direction::Preceding), ("nearest", Direction::Nearest)];
    let direction = before.into_iter().find(|(word, _)| cursor.eat(word));
    let class = class(cursor)?;
    let after = [
        ("after that|after it|after|later|thereafter", Direction::Following),
        ("before that|before it|before|previous|earlier", Direction::Preceding),
    ];
    let (_, direction) = direction.or_else(|| after.into_iter().find(|(word, _)| cursor.eat(word)))?;
    // "the next working day thereafter"
    cursor.eat(if direction == Direction::Following { "thereafter|instead" } else { "instead" });
    implied.is_none_or(|implied| implied == direction).then_some((direction, class))
}

/// "or the working day before if it is a holiday", "if that's a weekend, move it to the next Monday"
pub(super) fn relocation(cursor: &mut Cursor) -> Found<Clause> {
    let first = cursor.span();
    let (from, (direction, class)) = match cursor
        .maybe(|cursor| cursor.sees("if|but if|unless").then(|| occasion(cursor))?)
    {
        Some(from) => {
            cursor.eat(",");
            cursor.eat("in which case|then");
            (Some(from), need!(target(cursor)))
        }
        None => {
            // "(previous business day if a weekend)"
            let is_aside = cursor.previous().is_some_and(|word| word.text == ",")
                && cursor.would(|cursor| target(cursor).and_then(|_| cursor.want("if")));
            need!((cursor.eat("or else|or|otherwise|but") || cursor.sees("move") || is_aside).then_some(()));
            let target = need!(cursor.maybe(target).or_else(|| neighbour(cursor)));
            let from = cursor.maybe(|cursor| {
                cursor.eat(",");
                (!cursor.sees("unless")).then(|| occasion(cursor))?
            });
            (from, target)
        }
    };
    let span = cursor.since(first);
    let unclear = Why::Incomplete("or the working day before if it is not a working day");
    let Some(outside) = Off::outside(class) else { return span.refuse(unclear) };
    let is_open_day = matches!(class, Class::Working | Class::Week(WEEKDAYS));
    let Some((from, subject)) = from.or(is_open_day.then_some((outside, None))) else {
        return span.refuse(unclear);
    };
    // The day before a Sunday is a Saturday, but the speaker may be thinking of Friday.
    span.refuse_if(class == ANY_DAY && from.weekdays.count_ones() > 1, unclear)?;
    // "The Friday before, if it is a holiday" does not say what happens if that is one too.
    span.refuse_if(!is_open_day && class != ANY_DAY && from.holidays, unclear)?;
    let past = from.and(outside);
    span.refuse_if(past.weekdays == ALL_DAYS, Why::Contradicts)?;
    // From a weekend, the Friday before is simply the first day that is not in it.
    let is_adjacent = from.weekdays == WEEKEND
        && matches!(
            (class, direction),
            (Class::Week(0b1_0000), Direction::Preceding) | (Class::Week(1), Direction::Following)
        );
    Ok(Some(Clause::Move(Move { from, past: if is_adjacent { from } else { past }, direction, subject })))
}
