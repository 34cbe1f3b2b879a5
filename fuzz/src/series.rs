//! The laws of edits.

use fastrand::Rng;
use kalends::{Schedule, Zone};

use crate::schedule::{DAY, FIRST, LAST, at};
use crate::{accepted, answer, grammar, law};

/// `listed` is a run of consecutive occurrences.
pub fn check(schedule: &Schedule, listed: &[i64], random: &mut Rng, context: &str) {
    let (Some(&first), Some(&last), Some(&one)) = (listed.first(), listed.last(), random.choice(listed))
    else {
        return;
    };
    let (start, end, context) = (at(first), at(last + 1), format!("{context}, editing {}", at(one)));
    if let Some(spans) = answer(schedule.span_epochs(start, end)) {
        let starts: Vec<i64> = spans.iter().map(|span| span.0).filter(|start| *start >= first).collect();
        assert_eq!(starts, listed, "{context}");
    }
    accepted(schedule.with_timezone(Zone::named(&grammar::generate("zone", random)).unwrap()));
    // A wall time within a day of either end of time may have no text.
    if first < FIRST + 2 * DAY || last > LAST - 2 * DAY {
        accepted(schedule.split(at(one)));
        accepted(schedule.skip(at(one)));
        return;
    }
    let others: Vec<i64> = listed.iter().copied().filter(|time| *time != one).collect();
    if let Some(skipped) = answer(schedule.skip(at(one))) {
        law!(skipped.epochs(start, end), others, "{context}");
    }
    if let Some((before, after)) = answer(schedule.split(at(one))) {
        let (early, late) = listed.split_at(listed.partition_point(|time| *time < one));
        law!(before.epochs(start, end), early, "{context}, before it {before:?}");
        law!(after.epochs(start, end), late, "{context}, from it on {after:?}");
    }
}
