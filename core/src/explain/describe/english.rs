//! Every word of a description. `{0}`, `{1}` and `{2}` stand for its parts.

use super::super::words::{Words, number, say};
pub(super) use crate::time::civil::{MONTH_NAMES, WEEKDAY_NAMES};

// Lists
pub(super) const COMMA: &str = ", ";
pub(super) const AND: &str = " and ";
pub(super) const OR: &str = " or ";
pub(super) const THROUGH: &str = "{0} through {1}";
pub(super) const AND_SO_ON: &str = "{0}, {1}, {2}, …, {3}";
pub(super) const MORE: &str = "{0} more";
pub(super) const BRACKETED: &str = "({0})";

// Amounts of time
pub(super) const UNITS: [&str; 8] =
    ["second", "minute", "hour", "day", "week", "month", "year", "millisecond"];
pub(super) const PLURAL: &str = "{0}s";
pub(super) const AMOUNT: &str = "{0} {1}";
pub(super) const EVERY: &str = "every {0}";

// Dates and times of day
pub(super) const DAY_AND_MONTH: &str = "{0} {1}";
pub(super) const DATE: &str = "{0} {1}";
pub(super) const DATE_AT: &str = "{0} at {1}";
pub(super) const HALVES_OF_DAY: [&str; 2] = ["{0} AM", "{0} PM"];
pub(super) const AT: &str = "at {0}";
pub(super) const AT_VALUES: &str = "at {0} of {1}";
pub(super) const PAST_EVERY: &str = "at {0} past every {1}";
pub(super) const FROM_PAST: &str = "{0}, starting {1} past the {2}";
pub(super) const DURING: &str = "{0} during {1}";
pub(super) const PART_OF: &str = "{0} of {1}";
pub(super) const FROM_TO: &str = "from {0} to {1}";
pub(super) const BETWEEN: &str = "between {0} and {1}";
pub(super) const WITHIN: &str = "{0} {1}";
pub(super) const HOURS_STARTING: &str = "the hours starting at {0}";

// Days
pub(super) const ON: &str = "on {0}";
pub(super) const TIME_AND_DAYS: &str = "{0} {1}";
pub(super) const WEEKDAY: &str = "weekday";
pub(super) const WEEKENDS: &str = "weekends";
pub(super) const A: &str = "a {0}";
pub(super) const THE: &str = "the {0}";
pub(super) const THE_NTH: &str = "the {0} {1}";
pub(super) const NEAREST_WEEKDAY: &str = "the weekday nearest {0}";
pub(super) const IF_IT_IS: &str = "{0}, if it is {1}";
pub(super) const OR_ON: &str = "{0} or on {1}";
pub(super) const IN: &str = " in {0}";
pub(super) const ONLY_IN: &str = ", in {0}";
pub(super) const WEEKS_START: &str = " (weeks start on {0})";
pub(super) const KEEPING: &str = ", keeping only the {0} of these in each {1}";
pub(super) const OR_DAY_BEFORE: &str = ", or the day before where a month lacks it";
pub(super) const OR_MONTH_END: &str = ", or the last day of a shorter month";
pub(super) const OR_DAY_AFTER: &str = ", or the next day where a month lacks it";

// Calendars
pub(super) const ALL_DAYS: &str = "all days";
pub(super) const EVERY_NTH_DAY: &str = "every {0} day";
pub(super) const NO_DAYS: &str = "no days";
pub(super) const CODE_DATES: &str = "the dates of a custom calendar";
pub(super) const ICS_DATES: &str = "the dates of an iCalendar file";
pub(super) const ONLY_EVENTS: &str = " (only events {0})";
pub(super) const WITHOUT_EVENTS: &str = " (without events {0})";
pub(super) const HOLDS: &str = "whose {0} has {1}";
pub(super) const QUOTED: &str = "\"{0}\"";
pub(super) const EASTER: &str = "Easter Sunday";
pub(super) const THAT_ARE_ALSO: &str = " that are also ";
pub(super) const NOT_BOTH: &str = "{0} or {1}, but not both";
pub(super) const ODD_NUMBER: &str = "the dates in an odd number of {0}";
pub(super) const OF_THESE: &str = "of {0}";
pub(super) const AFTER: &str = "{0} after {1}";
pub(super) const ON_OR_AFTER: &str = "{0} on or after {1}";
pub(super) const BEFORE: &str = "{0} before {1}";
pub(super) const IN_EACH: &str = "{0} in each {1}";
pub(super) const PERIOD_FROM: &str = "period that starts on {0}";
pub(super) const FISCAL_STARTS: &str = "the first day of each {0}";
pub(super) const FISCAL_PERIOD: &str = "{0} ({1}the year ends on {2})";
pub(super) const FISCAL: &str = "fiscal {0}";
pub(super) const FISCAL_WEEKS: &str = "{0}-{1}-{2} weeks; ";
pub(super) const LAST_IN: &str = "the last {0} of {1}";
pub(super) const NEAREST_END_OF: &str = "the {0} nearest the end of {1}";
pub(super) const KNOWN: &str = " (known from {0} to {1})";
pub(super) const ONLY_ON: &str = ", only on {0}";
pub(super) const EXCEPT: &str = ", except {0}";
pub(super) const MOVED: &str = ", moved off {1} to {0}";
pub(super) const NEXT_FREE: &str = "the next free day";
pub(super) const PREVIOUS_FREE: &str = "the previous free day";
pub(super) const NEAREST_FREE: &str = "the nearest free day";
pub(super) const IN_SAME_MONTH: &str = "{0} in the month, or else {1}";
pub(super) const LATER: &str = "the first free day in steps of {0}";
pub(super) const EARLIER: &str = "the first free day going back in steps of {0}";

// Hours
pub(super) const OPEN: &str = "open {0}";
pub(super) const NEVER_OPEN: &str = "never open";
pub(super) const USUALLY_CLOSED: &str = "usually closed";
pub(super) const CLOSED: &str = "closed";
pub(super) const ALL_DAY: &str = "all day";
pub(super) const MIDNIGHT: &str = "midnight";
pub(super) const OVERNIGHT: &str = "{0} overnight";
pub(super) const BUT: &str = "; but {0}";
pub(super) const EDGES: [&str; 2] = ["each opening ({0})", "each closing ({0})"];
pub(super) const WHILE_OPEN: &str = ", only while {0}";
pub(super) const SHIFTED: [&str; 2] = [", shifted {0} earlier", ", shifted {0} later"];

// Whole schedules
pub(super) const NEVER: &str = "never";
pub(super) const ONCE_ON: &str = "once, {0}";
pub(super) const CLAUSE: &str = ", {0}";
pub(super) const BETWEEN_SCHEDULES: &str = "; ";
pub(super) const BEFORE_LAST_SCHEDULE: &str = "; and ";
pub(super) const ALL_OF_IT: &str = "; all of this{0}";
pub(super) const LASTING: &str = "for {0} starting {1}";
pub(super) const EACH_LASTING: &str = ", lasting {0}";
pub(super) const EACH_OF_THESE: &str = "each of these: {0}";
pub(super) const MOVED_TO: &str = "{0} moved to {1}";
pub(super) const MORE_MOVED: &str = "and {0} more moved";
pub(super) const STARTING: &str = ", starting {0}";
pub(super) const NOT_BEFORE: &str = ", but not before {0}";
pub(super) const COUNTED_FROM: &str = ", counted from {0}";
pub(super) const UNTIL: &str = ", until {0}";
pub(super) const ONCE: &str = ", once";
pub(super) const TIMES: &str = ", {0} times";
pub(super) const AT_MOST: &str = ", at most {0} times";
pub(super) const IN_GAP: [&str; 3] = [
    ", skipped if the clocks jump over it",
    ", run right after the jump if the clocks jump over it",
    ", shifted with the clocks if they jump over it",
];
pub(super) const IN_FOLD: [&str; 3] = [
    ", run the first time if the clocks repeat it",
    ", run the second time if the clocks repeat it",
    ", run twice if the clocks repeat it",
];
pub(super) const OTHERWISE_IN_ZONE: &str = "; other times are in {0}";
pub(super) const IN_ZONE: &str = " ({0})";

/// `1st`, `22nd`, `last` or `2nd-to-last`.
pub(super) fn ordinal(nth: i64) -> Words {
    let ending = match (nth.abs() % 10, nth.abs() % 100 / 10) {
        (last @ 1..=3, 0 | 2..) => ["st", "nd", "rd"][last as usize - 1],
        _ => "th",
    };
    from_either_end(nth, &(number(nth.abs()) + ending))
}

/// As [`ordinal`], with small numbers in words.
pub(super) fn rank(nth: i64) -> Words {
    match ["first", "second", "third", "fourth", "fifth"].get(nth.unsigned_abs() as usize - 1) {
        Some(word) => from_either_end(nth, word),
        None => ordinal(nth),
    }
}

fn from_either_end(nth: i64, word: &str) -> Words {
    let template = match nth {
        -1 => "last",
        ..0 => "{0}-to-last",
        _ => "{0}",
    };
    say!(template, word)
}
