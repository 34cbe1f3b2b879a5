//! Settling which half of the day each time is in.

use super::refusal::{Read, Span, Why};

pub(super) const HOUR: u32 = 3_600;
pub(super) const NOON: u32 = 12 * HOUR;
pub(super) const DAY: u32 = 24 * HOUR;

const AM_OR_PM: Why = Why::Ambiguous("5am", "5pm");
/// With no "am" or "pm", 7:30 is in the morning, but 5:30 may well not be.
const EARLIEST_UNMARKED: u32 = 7 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DayPart {
    Morning,
    Afternoon,
    Evening,
    Night,
}

impl DayPart {
    fn has(self, second: u32) -> bool {
        match self {
            Self::Morning => second < NOON,
            Self::Afternoon => (NOON..19 * HOUR).contains(&second),
            Self::Evening => second >= 16 * HOUR,
            Self::Night => !(6 * HOUR..18 * HOUR).contains(&second),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    /// "5pm" or "noon"
    Marked,
    /// "17", "05:00" or "5h"
    TwentyFour,
    /// "5:00"
    Colon,
    /// "5"
    Bare,
}

/// A time of day as it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    /// From midnight, if the notation leaves no doubt, and otherwise as the digits stand.
    pub second: u32,
    pub notation: Notation,
    /// Seconds to add, for "quarter to".
    pub shift: i32,
    pub part: Option<DayPart>,
    pub span: Span,
}

impl Written {
    pub fn is_certain(self) -> bool {
        matches!(self.notation, Notation::Marked | Notation::TwentyFour)
    }

    fn readings(self) -> [u32; 2] {
        if self.is_certain() { [self.second; 2] } else { [self.second % NOON, self.second % NOON + NOON] }
    }

    /// Made certain by its own part of the day, or else by the phrase's.
    fn in_part(self, part: Option<DayPart>) -> Read<Self> {
        let Some(part) = self.part.or(part) else { return Ok(self) };
        // "12 in the morning" is said of both noon and midnight.
        self.span
            .refuse_if(part == DayPart::Morning && !self.is_certain() && self.second >= NOON, AM_OR_PM)?;
        match self.readings().into_iter().find(|second| part.has(*second)) {
            Some(second) => Ok(Self { second, notation: Notation::Marked, part: Some(part), ..self }),
            None => self.span.refuse(Why::Contradicts),
        }
    }

    fn shifted(self, second: u32) -> u32 {
        (second + DAY).wrapping_add_signed(self.shift) % DAY
    }

    /// Whether it is in the small hours of a night, which began on the day before.
    pub fn is_after_midnight(self, part: Option<DayPart>) -> bool {
        self.in_part(part)
            .is_ok_and(|time| time.part == Some(DayPart::Night) && time.shifted(time.second) < NOON)
    }
}

/// The seconds from midnight of a list of times, in order.
pub(super) fn settle(list: &[Written], part: Option<DayPart>) -> Read<Vec<u32>> {
    let is_24_hour = list.iter().any(|time| time.notation == Notation::TwentyFour);
    let has_marks = list.iter().any(|time| time.notation == Notation::Marked || time.part.is_some());
    let mut seconds: Vec<u32> = Vec::new();
    let mut next = None;
    for (index, time) in list.iter().enumerate().rev() {
        let time = time.in_part(part)?;
        time.span.refuse_if(time.second >= DAY, Why::Impossible("midnight"))?;
        let follows_earlier = list[..index].iter().all(|before| before.second < time.second);
        let second = match next {
            _ if time.is_certain() => Some(time.second),
            // In "2 and 5pm" both are in the afternoon, and in "9 and 5pm" they cannot be.
            Some(next) if has_marks => time.readings().into_iter().rfind(|second| *second < next),
            _ if has_marks => None,
            _ if is_24_hour => Some(time.second).filter(|_| follows_earlier || time.second >= 10 * HOUR),
            _ => Some(time.second).filter(|second| {
                time.notation == Notation::Colon && *second >= EARLIEST_UNMARKED && follows_earlier
            }),
        };
        let Some(second) = second else { return time.span.refuse(AM_OR_PM) };
        next = Some(second);
        seconds.push(time.shifted(second));
    }
    seconds.sort_unstable();
    seconds.dedup();
    Ok(seconds)
}

/// The ends of a range of times. The second is past [`DAY`] if the range runs over midnight.
pub(super) fn settle_range(from: Written, to: Written) -> Read<(u32, u32)> {
    let (from, to) = (from.in_part(None)?, to.in_part(None)?);
    let span = from.span.to(to.span);
    let later = |first: u32, second: u32| if second > first { second } else { second + DAY };
    let first = match to.notation {
        _ if from.is_certain() => Some(from.second),
        Notation::Marked if to.second == 0 => None,
        Notation::Marked => from.readings().into_iter().min_by_key(|first| later(*first, to.second) - first),
        Notation::TwentyFour => Some(from.second).filter(|first| *first < to.second),
        _ => Some(from.second).filter(|first| *first >= EARLIEST_UNMARKED),
    };
    let Some(first) = first.filter(|first| *first < DAY) else { return from.span.refuse(AM_OR_PM) };
    let soonest = to.readings().map(|last| later(first, last)).into_iter().min().unwrap_or(first);
    let last = match from.notation {
        _ if to.is_certain() => soonest,
        Notation::TwentyFour if first >= 18 * HOUR && to.second < NOON => to.second + DAY,
        // "13:00 to 11:00" may be a slip, or most of a day.
        _ if to.notation == Notation::Colon && to.second >= 10 * HOUR && soonest != to.second => {
            return to.span.refuse(AM_OR_PM);
        }
        _ => soonest,
    };
    span.refuse_if(last - first >= DAY && first > 0, Why::Impossible("from 9am to 5pm"))?;
    let first_shifted = from.shifted(first);
    Ok((first_shifted, if last == first + DAY { DAY } else { later(first_shifted, to.shifted(last)) }))
}
