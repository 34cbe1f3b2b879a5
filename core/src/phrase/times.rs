//! Times of day, stretches of the day, and minutes past the hour.

use super::cadence::unit;
use super::clauses::Clause;
use super::clock::{DAY, DayPart, HOUR, NOON, Notation, Written, settle_range};
use super::cursor::{Cursor, Found, need};
use super::refusal::Why;
use super::vocabulary::month;
use super::words::Kind;

#[derive(Clone, Debug)]
pub(super) struct Minutes {
    pub list: Vec<u32>,
    /// "past the hour" says how often, where "at :15" does not.
    pub is_hourly: bool,
    /// "starting 5 minutes past the hour" gives only the first.
    pub is_phase: bool,
}

const COUNTED_DAYS: &str = "workday before|workday after|workday of|weekday before|weekday after|weekday of";

pub(super) fn part_word(cursor: &mut Cursor) -> Option<DayPart> {
    use DayPart::*;
    let parts = [("morning", Morning), ("afternoon", Afternoon), ("evening", Evening), ("night", Night)];
    parts.into_iter().find(|(word, _)| cursor.eat(word)).map(|(_, part)| part)
}

pub(super) fn day_part(cursor: &mut Cursor) -> Option<DayPart> {
    cursor.eat("in the|at");
    part_word(cursor)
}

/// Whether what comes next shows that the number before it is no hour.
fn is_counted(cursor: &Cursor) -> bool {
    cursor.sees("times|time|x|occurrence|run|of")
        || cursor.sees(COUNTED_DAYS)
        || cursor.peek().is_some_and(|word| month(&word.text).is_some())
        || cursor.would(unit)
}

/// Whether what comes next shows that the number before it is no day of the month.
pub(super) fn is_hour_or_count(cursor: &Cursor) -> bool {
    cursor.sees("am|pm|oclock|noon|midnight|past|in the|at night|times|time|x|occurrence|run")
        || cursor.sees(COUNTED_DAYS)
        || cursor.would(unit)
}

fn time(cursor: &mut Cursor) -> Found<Written> {
    let first = cursor.span();
    let follows_at = cursor.previous().is_some_and(|word| word.text == "at");
    let is_to_hour = follows_at && cursor.sees("five to|ten to|twenty to");
    let shift = cursor.maybe(|cursor| {
        let minutes = match () {
            () if cursor.eat("half past") => return Some(30),
            () if cursor.eat("a quarter|quarter") => 15,
            () => cursor.number().filter(|minutes| *minutes < 60)? as i32,
        };
        // "10 to 5" is a range.
        let may_be_to = cursor.eat("minute") || is_to_hour || cursor.previous()?.text == "quarter";
        let is_past = cursor.eat("past|after");
        (is_past || (may_be_to && cursor.eat("to|before|until"))).then_some(if is_past {
            minutes
        } else {
            -minutes
        })
    });
    let time = need!(hour(cursor)?);
    let span = cursor.since(first);
    span.refuse_if(shift.is_some() && time.second % HOUR != 0, Why::Impossible("09:30"))?;
    let part = cursor.maybe(|cursor| cursor.want("in the|at").and_then(|()| part_word(cursor)));
    Ok(Some(Written { shift: shift.unwrap_or(0) * 60, part, span, ..time }))
}

fn hour(cursor: &mut Cursor) -> Found<Written> {
    let word = need!(cursor.peek());
    let written =
        |second, notation| Some(Written { second, notation, shift: 0, part: None, span: word.span });
    let (hour, mut rest, mut notation, is_padded) = match word.kind {
        _ if cursor.eat("noon") => return Ok(written(NOON, Notation::Marked)),
        _ if cursor.eat("midnight") => return Ok(written(0, Notation::Marked)),
        Kind::Clock { hour, minute, second, width } => {
            (hour, minute * 60 + second, Notation::Colon, (width == 2 && hour < 10) || word.text == "24h")
        }
        Kind::Number { value, width: width @ (3 | 4) } if value % 100 < 60 => {
            (value / 100, value % 100 * 60, Notation::Bare, width == 4)
        }
        Kind::Number { value, width: width @ ..3 } => (value, 0, Notation::Bare, width == 2 && value < 10),
        _ => return Ok(None),
    };
    cursor.skip(1);
    if let Kind::Number { width: 0, .. } = word.kind {
        let spelt = |kind| {
            if let Kind::Number { value: value @ 15..60, width: 0 } = kind { Some(value) } else { None }
        };
        rest = cursor.take(|word| spelt(word.kind)).unwrap_or(0) * 60;
    }
    cursor.eat("oclock");
    let is_long = notation == Notation::Colon || matches!(word.kind, Kind::Number { width: 4, .. });
    let is_24_hour = cursor.eat("h") || (is_long && cursor.eat("hour"));
    let half = ["am", "pm", "midnight", "noon"]
        .iter()
        .position(|half| (hour == 12 || half.len() == 2) && cursor.eat(half));
    let mut second = hour.min(25) * HOUR + rest;
    let is_sound = match half.map(|half| half % 2 == 1) {
        Some(true) => (1..=12).contains(&hour) || (hour > 12 && hour < 24 && notation == Notation::Colon),
        Some(false) => (1..=12).contains(&hour) || (hour == 0 && notation == Notation::Colon),
        None if notation == Notation::Bare && is_counted(cursor) => return Ok(None),
        None => second <= DAY,
    };
    cursor.since(word.span).refuse_if(!is_sound, Why::Impossible("9:30pm"))?;
    if let Some(half) = half {
        (second, notation) = (second % NOON + half as u32 % 2 * NOON, Notation::Marked);
    } else if is_24_hour || is_padded || !(1..=12).contains(&hour) {
        notation = Notation::TwentyFour;
    }
    Ok(written(second, notation))
}

pub(super) fn time_list(cursor: &mut Cursor) -> Found<Vec<Written>> {
    let is_announced = cursor.eat("at exactly|at");
    let is_plain_number = |cursor: &Cursor| {
        let is_padded = |written: &str| written.len() == 4 && written.starts_with('0');
        cursor
            .previous()
            .is_some_and(|last| matches!(last.kind, Kind::Number { .. }) && !is_padded(&last.written))
    };
    let mut list = vec![need!(time(cursor)?)];
    let mut follows_number = is_plain_number(cursor);
    while let Some(next) = cursor.attempt(|cursor| {
        // "09:00 +02:00" is one time.
        need!((!cursor.sees("+")).then(|| cursor.separator()).flatten());
        cursor.eat("again at|then at|at");
        // The start of a range, or of a date.
        Ok(time(cursor)?
            .filter(|_| !cursor.would(|cursor| cursor.want("-|to").and_then(|()| hour(cursor).ok()?))))
    })? {
        // In "5 and 6 minutes past 9am" the 5 may be minutes too.
        next.span.refuse_if(
            follows_number && next.shift != 0,
            Why::Ambiguous("5am and 9:06am", "9:05am and 9:06am"),
        )?;
        follows_number = is_plain_number(cursor);
        list.push(next);
    }
    // In "10 past 9am and 5pm" the ten minutes may belong to both.
    let shifted =
        list.iter().find(|time| time.shift != 0).filter(|_| list.iter().any(|time| time.shift == 0));
    shifted.map_or(Ok(()), |time| time.span.refuse(Why::Scope))?;
    // A number with nothing to show that it is an hour is not one.
    Ok((is_announced || !is_plain_number(cursor)).then_some(list))
}

pub(super) fn times(cursor: &mut Cursor) -> Found<Clause> {
    Ok(time_list(cursor)?.map(Clause::Times))
}

pub(super) fn phase(cursor: &mut Cursor) -> Found<Clause> {
    need!(cursor.want("starting at|starting from|from"));
    Ok(time(cursor)?.map(Clause::Phase))
}

pub(super) fn windows(cursor: &mut Cursor) -> Found<Clause> {
    let mut list = vec![need!(window(cursor)?)];
    while let Some(next) =
        cursor.attempt(|cursor| cursor.separator().map_or(Ok(None), |()| window(cursor)))?
    {
        list.push(next);
    }
    Ok(Some(Clause::Windows(list)))
}

fn window(cursor: &mut Cursor) -> Found<(u32, u32)> {
    let is_between = cursor.eat("between the hour of|between");
    let is_announced = is_between || cursor.eat("starting at|starting from|starting|from");
    let from = need!(time(cursor)?);
    if !(is_announced && cursor.eat("and ending at|, ending at|ending at|, until")) {
        need!(cursor.range_word(is_between));
    }
    let to = need!(time(cursor)?);
    settle_range(from, to).map(Some)
}

/// "at :15 and :45", "at 10 past", "on the hour", "at minutes 0 and 20 of every hour"
pub(super) fn minutes(cursor: &mut Cursor) -> Found<Clause> {
    let first = cursor.span();
    let is_phase = cursor.eat("starting from|starting");
    cursor.eat("at|on");
    let mut is_marked = cursor.eat("minute");
    let (mut list, mut is_hourly) = (Vec::new(), false);
    // Numbers that wait for the "past" after the last of them.
    let mut waiting = 0;
    let mut item = |cursor: &mut Cursor| {
        let minute = match cursor.kind()? {
            _ if cursor.eat("the hour|the top of the hour|the start of the hour|top of the hour") => {
                is_hourly = true;
                0
            }
            _ if cursor.sees("the top of every hour|the start of every hour") => {
                cursor.skip(2);
                0
            }
            _ if cursor.eat("the half hour|half hour") => 30,
            Kind::Minute(minute) => cursor.take(|_| Some(minute))?,
            _ if cursor.eat("the") => {
                cursor.take(|word| if let Kind::Minute(minute) = word.kind { Some(minute) } else { None })?
            }
            _ => {
                let fraction =
                    [("half", 30), ("a quarter|quarter", 15)].into_iter().find(|(word, _)| cursor.eat(word));
                let minute = fraction.map(|(_, minute)| minute).or_else(|| cursor.number())?;
                cursor.eat("minute");
                let is_past = cursor.eat("past|after");
                if !is_past && !cursor.eat("to|before") {
                    let is_listed = is_marked || cursor.would(Cursor::separator);
                    (is_listed && fraction.is_none() && !is_hour_or_count(cursor)).then_some(())?;
                    waiting += usize::from(!is_marked);
                    return Some(minute);
                }
                // "10 past 6" is a time of day.
                (!cursor.would(|cursor| hour(cursor).ok()?) && (is_past || (waiting == 0 && minute > 0)))
                    .then_some(())?;
                is_hourly |= cursor.eat("the hour");
                waiting = 0;
                if is_past { minute } else { 60u32.wrapping_sub(minute) }
            }
        };
        Some(minute)
    };
    list.push(need!(item(cursor)));
    list.extend(std::iter::from_fn(|| {
        cursor.maybe(|cursor| {
            cursor.separator()?;
            cursor.eat("at|on");
            item(cursor)
        })
    }));
    is_marked |= waiting == 0;
    need!(is_marked.then_some(()));
    cursor.since(first).refuse_if(list.iter().any(|minute| *minute > 59), Why::Impossible(":15"))?;
    is_hourly |= cursor.eat("of every hour|of the hour|past the hour|past every hour");
    list.sort_unstable();
    list.dedup();
    Ok(Some(Clause::Minutes(Minutes { list, is_hourly, is_phase })))
}
