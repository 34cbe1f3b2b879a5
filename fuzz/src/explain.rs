//! The laws of what is said about a schedule.

use fastrand::Rng;
use kalends::{DIALECTS, Dialect, HourCycle, Schedule, inspect};

use crate::schedule::{DAY, LAST, YEAR, at};
use crate::{accepted, answer, law};

pub fn check_text(text: &str, random: &mut Rng) {
    let fields = inspect(text, random.choice(Dialect::ALL)).fields;
    assert!(fields.iter().all(|field| text.get(field.span.clone()).is_some()), "{fields:?}");
}

pub fn check(schedule: &Schedule, now: i64, random: &mut Rng, context: &str) {
    assert!(!schedule.describe(if random.bool() { HourCycle::H12 } else { HourCycle::H24 }).is_empty());
    for warning in answer(schedule.lint(at(now))).unwrap_or_default() {
        let part = warning.span.clone().map(|span| warning.text.as_ref().and_then(|text| text.get(span)));
        assert_ne!(part, Some(None), "{context}: {warning:?}");
    }
    let next = answer(schedule.next_epoch(at(now))).flatten().unwrap_or(now);
    for time in [now, next, next + DAY, next - 3_600_000].map(at) {
        if let Some(explanation) = answer(schedule.explain(time)) {
            law!(schedule.matches(time), explanation.matches, "{context}, at {time}: {explanation:?}");
        }
    }
    let target = random.choice(DIALECTS).filter(|_| random.u8(..3) > 0).unwrap_or("rrule");
    // A conversion answers for the years from 1970 on, but not for a day that a zone left out.
    if matches!(schedule.zone().iana_name(), Some("Pacific/Apia" | "Pacific/Kwajalein")) && now < 43 * YEAR {
        return;
    }
    let after = at(now.clamp(DAY, LAST - YEAR));
    if let Some(conversion) = accepted(schedule.convert(target))
        && let Some(runs) = answer(schedule.take_epochs(30, after))
    {
        law!(conversion.schedule.take_epochs(30, after), runs, "{context} as {target}: {conversion:?}");
    }
}
