//! The clauses that a phrase is made of. They may come in any order.

use super::bounds::{Bound, bound};
use super::cadence::{Cadence, Count, cadence, count};
use super::clock::{DayPart, Written};
use super::cursor::{Cursor, Found, need};
use super::dates::months;
use super::days::{Listing, days, weekday};
use super::moves::{Move, condition, exception, relocation};
use super::picks::Pick;
use super::refusal::{Read, Span, Why};
use super::times::{Minutes, day_part, minutes, phase, time_list, times, windows};
use super::vocabulary::is_one_of;
use super::words::Kind::{Clock, Date, Number, Ordinal};
use super::words::Word;
use super::zones::zone;

#[derive(Clone, Debug)]
pub(super) enum Clause {
    Cadence(Cadence),
    Count(Count),
    Days(Listing),
    Months {
        mask: u16,
        year: Option<i32>,
        says_every: bool,
    },
    /// Keeps only these days.
    Only(Vec<Pick>),
    Except(Vec<Pick>),
    ExceptTimes(Vec<Written>),
    Move(Move),
    Times(Vec<Written>),
    DayPart(DayPart),
    Minutes(Minutes),
    /// "starting at 2am"
    Phase(Written),
    /// The first and last second of each stretch of the day.
    Windows(Vec<(u32, u32)>),
    Bound(Bound),
    Zone(String),
}

/// What stands before a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joint {
    Space,
    Comma,
    And,
    Semicolon,
}

#[derive(Clone, Debug)]
pub(super) struct Said {
    pub clause: Clause,
    pub joint: Joint,
    pub span: Span,
}

/// Words of a request, which say nothing of when.
const PREAMBLE: &str = "please|can you|could you|i|need|want|would like|it|the job|the task|job|task|to run|to be|\
                        to fire|to execute|run|should|must|will|be|execute|trigger|fire|schedule|scheduled|remind me|do|to happen|happen|send|kick off";
/// Elsewhere "this" makes a date, as in "this Friday".
const THIS_JOB: &str = "this to|this should|this must|this run|this job|this task|this once|this twice|this every|this at|\
                        this on|this daily|this hourly|this weekly|this monthly";
const ASIDES: &str = "please|thanks|thank you|run|forever|indefinitely|inclusive|sharp";

pub(super) fn read(words: &[Word]) -> Read<Vec<Said>> {
    let mut cursor = Cursor::new(words);
    if words.is_empty() {
        return cursor.span().refuse(Why::Empty);
    }
    while cursor.eat(PREAMBLE) || (cursor.sees(THIS_JOB) && cursor.eat("this")) {}
    let mut all = Vec::new();
    loop {
        let joint = joint(&mut cursor);
        if cursor.peek().is_none() && joint != Joint::And && !all.is_empty() {
            return Ok(all);
        }
        let first = cursor.span();
        let Some(clause) = clause(&mut cursor)? else {
            return refuse_vagueness(&cursor).and_then(|()| cursor.stuck());
        };
        all.push(Said { clause, joint, span: cursor.since(first) });
    }
}

fn joint(cursor: &mut Cursor) -> Joint {
    let mut joint = Joint::Space;
    loop {
        let is_dash =
            cursor.sees("-") && cursor.previous().is_some_and(|last| last.span.end < cursor.span().start);
        joint = joint.max(match () {
            () if cursor.eat(";") => Joint::Semicolon,
            () if cursor.eat("and|also|as well as") => Joint::And,
            () if cursor.eat(",") || (is_dash && dash(cursor).is_some()) => Joint::Comma,
            () if cursor.eat(ASIDES) => Joint::Space,
            () => return joint,
        });
    }
}

/// A dash between spaces is a comma, unless it could be a range that its rule has passed over.
fn dash(cursor: &mut Cursor) -> Option<()> {
    let is_numeric = |word: &Word| matches!(word.kind, Number { .. } | Ordinal(_) | Clock { .. } | Date(_));
    let is_time = |word: &Word| is_numeric(word) || is_one_of(&word.text, "am pm noon midnight oclock h");
    let is_range = is_time(cursor.previous()?) && is_time(cursor.ahead().get(1)?);
    (!is_range).then(|| cursor.skip(1))
}

fn clause(cursor: &mut Cursor) -> Found<Clause> {
    const RULES: [fn(&mut Cursor) -> Found<Clause>; 14] = [
        zone,
        relocation,
        exception,
        condition,
        count,
        bound,
        minutes,
        cadence,
        days,
        month_list,
        windows,
        phase,
        times,
        |cursor| Ok(day_part(cursor).map(Clause::DayPart)),
    ];
    for rule in RULES {
        if let Some(clause) = cursor.attempt(rule)? {
            return Ok(Some(clause));
        }
    }
    Ok(None)
}

fn month_list(cursor: &mut Cursor) -> Found<Clause> {
    cursor.eat("but only|only");
    let says_every = cursor.sees("every");
    cursor.eat("in the month of|in|during the month of|during|throughout|every");
    let (mask, year) = need!(months(cursor));
    cursor.eat_trailing_only();
    Ok(Some(Clause::Months { mask, year, says_every }))
}

/// Gives words that people do use, but that no convention settles, a better hint than any other misfit.
fn refuse_vagueness(cursor: &Cursor) -> Read<()> {
    const VAGUE: [(&str, Why); 6] = [
        (
            "biweekly|bi weekly|semiweekly|semi weekly",
            Why::Ambiguous("every other Friday", "Mondays and Thursdays"),
        ),
        (
            "bimonthly|bi monthly|semimonthly|semi monthly",
            Why::Ambiguous("every other month on the 1st", "on the 1st and 15th"),
        ),
        (
            "biannually|bi yearly|biannual|semiannually|semi yearly|half yearly",
            Why::Ambiguous("every 6 months on the 1st", "every 2 years on 1 March"),
        ),
        ("today|tomorrow|tonight|yesterday|now|next|this", Why::NeedsClock),
        (
            "during business hour|during working hour|during office hour|business hour|working hour|office hour",
            Why::Incomplete("every hour from 9am to 5pm on weekdays"),
        ),
        ("every few|every couple|every so", Why::Incomplete("every 3 days")),
    ];
    let is_before_time =
        |words| cursor.would(|cursor| cursor.want(words).and_then(|()| time_list(cursor).ok()?));
    let is_choice =
        is_before_time("or") || cursor.would(|cursor| cursor.want("or").and_then(|()| weekday(cursor)));
    cursor.span().refuse_if(is_choice, Why::Incomplete("Mondays and Tuesdays at 9am and 5pm"))?;
    cursor
        .span()
        .refuse_if(is_before_time("before|after|until"), Why::Incomplete("every hour from 9am to 5pm"))?;
    let found = VAGUE.iter().find(|(words, _)| cursor.sees(words));
    found.map_or(Ok(()), |(words, why)| cursor.span_of(words).refuse(*why))
}
