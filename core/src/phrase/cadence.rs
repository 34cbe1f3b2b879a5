//! How often: "daily", "every other week", "every hour and a half", "twice a month".

use super::clauses::Clause;
use super::clock::DayPart;
use super::cursor::{Cursor, Found, need};
use super::refusal::Why;
use super::times::part_word;
use super::vocabulary::weekday;
use super::words::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Unit {
    /// Its length, if it is shorter than a day.
    pub fn seconds(self) -> Option<u32> {
        [1, 60, 3_600].get(self as usize).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cadence {
    pub every: u32,
    pub unit: Unit,
    /// As in "every morning".
    pub part: Option<DayPart>,
}

impl Cadence {
    pub fn new(every: u32, unit: Unit) -> Self {
        Self { every, unit, part: None }
    }

    pub fn seconds(self) -> Option<u32> {
        Some(self.unit.seconds()? * self.every)
    }

    /// Whether it runs at the same times each hour or day, and is not elapsed time.
    pub fn is_on_the_clock(self) -> bool {
        (if self.unit == Unit::Hour { 24u32 } else { 60 }).is_multiple_of(self.every)
    }
}

/// So many runs in each period, or without one, in all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub runs: u32,
    pub per: Option<Cadence>,
}

const LARGEST_INTERVAL: u32 = 100_000;

/// A unit, and how many of it the word stands for.
pub(super) fn unit(cursor: &mut Cursor) -> Option<Cadence> {
    use Unit::*;
    let units = [
        ("second", 1, Second),
        ("minute", 1, Minute),
        ("hour|h", 1, Hour),
        ("day", 1, Day),
        ("week", 1, Week),
        ("fortnight", 2, Week),
        ("month", 1, Month),
        ("quarter", 1, Quarter),
        ("year", 1, Year),
    ];
    units.into_iter().find(|(word, ..)| cursor.eat(word)).map(|(_, every, unit)| Cadence::new(every, unit))
}

fn adverb(cursor: &mut Cursor) -> Option<Cadence> {
    use Unit::*;
    let adverbs = [
        ("minutely", 1, Minute),
        ("quarter hourly", 15, Minute),
        ("half hourly", 30, Minute),
        ("hourly", 1, Hour),
        ("daily", 1, Day),
        ("weekly", 1, Week),
        ("fortnightly", 2, Week),
        ("monthly", 1, Month),
        ("quarterly", 1, Quarter),
        ("yearly", 1, Year),
    ];
    let is_basis = cursor.eat("on a");
    let (_, every, unit) = adverbs.into_iter().find(|(word, ..)| cursor.eat(word))?;
    (!is_basis || cursor.eat("basis")).then_some(Cadence::new(every, unit))
}

pub(super) fn cadence(cursor: &mut Cursor) -> Found<Clause> {
    Ok(frequency(cursor)?.map(Clause::Cadence))
}

fn frequency(cursor: &mut Cursor) -> Found<Cadence> {
    let first = cursor.span();
    let found = cursor.maybe(adverb).or_else(|| cursor.maybe(at_intervals)).or_else(|| cursor.maybe(every));
    let is_absurd = found.is_some_and(|cadence| !(1..=LARGEST_INTERVAL).contains(&cadence.every));
    cursor.since(first).refuse_if(is_absurd, Why::Impossible("every 5 minutes"))?;
    Ok(found)
}

/// "at 15-minute intervals"
fn at_intervals(cursor: &mut Cursor) -> Option<Cadence> {
    cursor.want("at|in")?;
    let is_said_first = cursor.eat("interval of");
    length(cursor).filter(|_| is_said_first || cursor.eat("interval"))
}

fn every(cursor: &mut Cursor) -> Option<Cadence> {
    cursor.eat("on");
    let is_other = cursor.eat("every other|every alternate|alternate");
    if !is_other {
        cursor.want("every single|every")?;
    }
    // The days themselves are the next clause.
    if is_other && (cursor.sees("weekend") || weekday(&cursor.peek()?.text).is_some()) {
        return Some(Cadence::new(2, Unit::Week));
    }
    let every = if is_other { 2 } else { 1 };
    if let Some(part) = cursor.maybe(part_word) {
        return Some(Cadence { every, unit: Unit::Day, part: Some(part) });
    }
    let counted = if is_other { None } else { cursor.maybe(nth_unit).or_else(|| cursor.maybe(length)) };
    let cadence = counted.or_else(|| unit(cursor).map(|one| Cadence::new(one.every * every, one.unit)))?;
    // These begin a list of days.
    let is_day_list = cursor.sees("end|start|last|to last")
        || cadence.unit == Unit::Day && cursor.sees("of|in the month|in every|in a|before|after");
    // "Every second Tuesday" is not about seconds.
    let is_ordinal = cursor.previous()?.kind == Kind::Ordinal(2)
        && counted.is_none()
        && cursor.peek().is_some_and(|next| {
            weekday(&next.text).is_some() || cursor.sees("day|weekday|workday|weekend|and|or|of the month")
        });
    (!is_day_list && !is_ordinal).then_some(cadence)
}

/// "third week"
pub(super) fn nth_unit(cursor: &mut Cursor) -> Option<Cadence> {
    let nth = cursor.ordinal().filter(|nth| *nth > 1)?;
    // "Every 15th minute" and "every 2nd hour" are steps too.
    unit(cursor).map(|one| Cadence::new(one.every.saturating_mul(nth), one.unit))
}

/// A length of time, in the smallest unit that it names.
pub(super) fn length(cursor: &mut Cursor) -> Option<Cadence> {
    for (words, minutes) in
        [("half a hour|half hour", 30), ("quarter of a hour|quarter hour", 15), ("hour and a half", 90)]
    {
        if cursor.eat(words) {
            return Some(Cadence::new(minutes, Unit::Minute));
        }
    }
    let mut hundredths = cursor.take(|word| match word.kind {
        Kind::Number { value, .. } => Some(u64::from(value) * 100),
        Kind::Decimal(hundredths) => Some(hundredths.into()),
        _ => None,
    })?;
    hundredths += if cursor.eat("and a half") { 50 } else { 0 };
    let one = unit(cursor)?;
    hundredths += if cursor.eat("and a half") { 50 } else { 0 };
    let smaller = match one.unit {
        Unit::Hour => Some(Unit::Minute),
        Unit::Minute => Some(Unit::Second),
        _ => None,
    };
    let remainder = cursor.maybe(|cursor| {
        cursor.eat("and");
        let more = cursor.number()?;
        (Some(unit(cursor)?.unit) == smaller && !cursor.sees("past|after|to|before")).then_some(more)
    });
    let clamped = |amount: u64| amount.min(u32::MAX.into()) as u32;
    if remainder.is_none() && hundredths % 100 == 0 {
        return Some(Cadence::new(clamped(hundredths / 100 * u64::from(one.every)), one.unit));
    }
    let amount = clamped(hundredths * 60 / 100 + u64::from(remainder.unwrap_or(0)));
    (hundredths * 60 % 100 == 0).then_some(Cadence::new(amount, smaller?))
}

/// "twice a day", "3 times per week", "once every 2 hours", "once"
pub(super) fn count(cursor: &mut Cursor) -> Found<Clause> {
    let named = ["just once|only once|once only|one time|one off|once", "twice", "thrice"];
    let runs = match named.iter().position(|words| cursor.eat(words)) {
        Some(index) => index as u32 + 1,
        None => need!(cursor.number().filter(|_| cursor.eat("times|time|x"))),
    };
    let in_one = cursor.maybe(|cursor| cursor.want("a|per|/").and_then(|()| unit(cursor)));
    let per = if in_one.is_some() { in_one } else { frequency(cursor)? };
    Ok((per.is_some() || runs == 1).then_some(Clause::Count(Count { runs, per })))
}
