//! Why a phrase is refused, and what to write instead.

use super::vocabulary::suggestion;
use crate::error::{Error, error};
use crate::text::quoted;

pub(super) type Read<T> = Result<T, Refusal>;

/// A range of bytes in the phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn refuse<T>(self, why: Why) -> Read<T> {
        Err(Refusal { why, span: self })
    }

    pub fn refuse_if(self, is_faulty: bool, why: Why) -> Read<()> {
        if is_faulty { self.refuse(why) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Refusal {
    why: Why,
    span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Why {
    Empty,
    Misfit,
    Unfinished,
    /// The text has these two readings, each given as a phrase that has only one.
    Ambiguous(&'static str, &'static str),
    /// More must be said, as in this phrase.
    Incomplete(&'static str),
    /// No such time, date or number exists. This one does.
    Impossible(&'static str),
    Contradicts,
    Scope,
    NeverRuns,
    NeedsClock,
    NeedsStart,
    NeedsHolidays,
    UnknownZone,
    DiffersFromKey(&'static str),
}

const EXAMPLE: &str = "every weekday at 9am";

impl Refusal {
    pub fn into_error(self, text: &str) -> Error {
        let bytes = self.span.start..self.span.end;
        let written = text.get(bytes.clone()).unwrap_or_default();
        let words = quoted(written);
        let like = |example: &str| format!("write something like \"{example}\"");
        let error = match self.why {
            Why::Empty => error!(Syntax, "the schedule is empty").with_hint(like(EXAMPLE)),
            Why::Misfit => error!(Syntax, "{words} does not fit here").with_hint(match suggestion(written) {
                Some(word) => format!("did you mean \"{word}\"?"),
                None => like(EXAMPLE),
            }),
            Why::Unfinished => error!(Syntax, "something is missing after {words}").with_hint(like(EXAMPLE)),
            Why::Ambiguous(one, other) => error!(Invalid, "{words} can be read in more than one way")
                .with_hint(format!("write something like \"{one}\" or \"{other}\"")),
            Why::Incomplete(example) => {
                error!(Invalid, "{words} does not say enough").with_hint(like(example))
            }
            Why::Impossible(example) => {
                error!(OutOfRange, "{words} is out of range").with_hint(like(example))
            }
            Why::Contradicts => error!(Invalid, "{words} does not agree with the rest of the text")
                .with_hint("leave one of them out"),
            Why::Scope => error!(Invalid, "it is not clear what {words} applies to").with_hint(
                "give each part its own days and times, and put what they share last, after a comma",
            ),
            Why::NeverRuns => {
                error!(Invalid, "{words} leaves no time to run").with_hint("check the days and the dates")
            }
            Why::NeedsClock => {
                error!(Unsupported, "{words} depends on today's date").with_hint(like("4 January 2027"))
            }
            Why::NeedsStart => error!(Invalid, "{words} needs a date to count from")
                .with_hint(like("starting 4 January 2027")),
            Why::NeedsHolidays => error!(UnknownCalendar, "{words} needs a calendar of holidays")
                .with_hint("give one named \"holidays\" under \"calendars\""),
            Why::UnknownZone => error!(UnknownZone, "unknown time zone {words}")
                .with_hint("use an IANA name such as America/New_York, or an offset such as +05:30"),
            Why::DiffersFromKey(key) => error!(Invalid, "{words} does not agree with the key \"{key}\"")
                .with_hint("leave one of them out"),
        };
        error.with_span(text, bytes)
    }
}
