//! Why a phrase is refused, and what to write instead.

use super::vocabulary::suggestion;
use crate::ErrorCode::{Invalid, OutOfRange, Syntax, UnknownCalendar, UnknownZone, Unsupported};
use crate::error::{Error, error};
use crate::language::{Key, Meaning, key, mean};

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
        let like = |example: &str| mean!(key::WRITE_LIKE, example, Meaning::default());
        let about = |code, message: Key<1>| Error::meaning(code, mean!(message, Meaning::excerpt(written)));
        let error = match self.why {
            Why::Empty => error!(Syntax, key::EMPTY).hinting(like(EXAMPLE)),
            Why::Misfit => about(Syntax, key::MISFIT).hinting(match suggestion(written) {
                Some(word) => mean!(key::DID_YOU_MEAN, word),
                None => like(EXAMPLE),
            }),
            Why::Unfinished => about(Syntax, key::UNFINISHED).hinting(like(EXAMPLE)),
            Why::Ambiguous(one, other) => {
                about(Invalid, key::AMBIGUOUS).hinting(mean!(key::WRITE_LIKE, one, other))
            }
            Why::Incomplete(example) => about(Invalid, key::INCOMPLETE).hinting(like(example)),
            Why::Impossible(example) => about(OutOfRange, key::IMPOSSIBLE).hinting(like(example)),
            Why::Contradicts => about(Invalid, key::CONTRADICTS).hinting(key::LEAVE_ONE_OUT),
            Why::Scope => about(Invalid, key::UNCLEAR_SCOPE).hinting(key::UNCLEAR_SCOPE_HINT),
            Why::NeverRuns => about(Invalid, key::LEAVES_NOTHING).hinting(key::LEAVES_NOTHING_HINT),
            Why::NeedsClock => about(Unsupported, key::NEEDS_TODAY).hinting(like("4 January 2027")),
            Why::NeedsStart => about(Invalid, key::NEEDS_DATE).hinting(like("starting 4 January 2027")),
            Why::NeedsHolidays => {
                about(UnknownCalendar, key::NEEDS_HOLIDAYS).hinting(key::NEEDS_HOLIDAYS_HINT)
            }
            Why::UnknownZone => about(UnknownZone, key::UNKNOWN_ZONE).hinting(key::UNKNOWN_ZONE_HINT),
            Why::DiffersFromKey(name) => {
                error!(Invalid, key::DIFFERS_FROM_KEY, Meaning::excerpt(written), name)
                    .hinting(key::LEAVE_ONE_OUT)
            }
        };
        error.with_span(text, bytes)
    }
}
