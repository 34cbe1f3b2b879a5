//! English in place of a schedule.

use crate::schedule::{Form, recognise};
use crate::text::{is_blank, strip_prefix, trim};
use crate::time::civil::day_of;
use crate::{Result, Schedule, ScheduleBuilder, Time, Value};

/// Whether text that is no schedule was meant as English, so that a slip in cron gets cron's error.
pub(super) fn is_english(text: &str) -> bool {
    let text = trim(text);
    let is_field = |word: &str| word.chars().all(|next| next.is_ascii_digit() || ",-/()#HLW".contains(next));
    let has_word = text.as_bytes().windows(3).any(|letters| letters.iter().all(u8::is_ascii_alphabetic));
    has_word
        && !text.contains(['*', '=', '?'])
        && !["@", "cron(", "rate(", "at("].iter().any(|prefix| strip_prefix(text, prefix).is_some())
        && !text.split(is_blank).filter(|word| !word.is_empty()).take(2).all(is_field)
        && matches!(recognise(text), Form::Cron | Form::Time | Form::Misplaced)
}

/// Gives today as the start only to a phrase that counts from one, since cron cannot hold it in a conversion.
pub(super) fn build(builder: ScheduleBuilder, has_start: bool, now: Time) -> Result<Schedule> {
    let unstarted = builder.clone().build_from_text();
    if has_start || unstarted.as_ref().is_ok_and(|schedule| !is_elapsed(schedule)) {
        return unstarted;
    }
    let from = |day| builder.clone().key("start", Time::of_day(day)).build_from_text();
    // The text may name the zone, and no zone is a whole day behind UTC.
    let zone = from(day_of(now.millis) - 1)?.zone();
    from(day_of(zone.wall(now.millis)))
}

fn is_elapsed(schedule: &Schedule) -> bool {
    matches!(schedule.to_live_document(), Value::Map(keys) if keys.iter().any(|(key, _)| key == "every"))
}
