//! Hours in words.

use super::amounts::{days, every, list, some_of, unit};
use super::calendars::{narrow, only_on};
use super::days::weekdays;
use super::english::*;
use super::{HourCycle, sentence};
use crate::explain::words::{Words, each, join, say};
use crate::hours::{DaySpans, HoursSpec};
use crate::points::merged;
use crate::time::DAY;
use crate::{Hours, Zone};

impl Hours {
    /// The hours in English, with no full stop. The wording may change between releases.
    pub fn describe(&self, clock: HourCycle) -> String {
        sentence(self.with_spec(|spec| hours(spec, clock, None)))
    }
}

/// Their zone is named if it is not that of the schedule around them.
pub(in crate::explain) fn hours(spec: &HoursSpec, clock: HourCycle, outer: Option<Zone>) -> Words {
    let (groups, mut dates) = (spec.by_weekdays(), spec.calendar.as_ref());
    let mut usual = Vec::new();
    for (mask, spans) in &groups {
        let mut noun = if *mask == 0x7f { Words::default() } else { weekdays((*mask).into()) };
        if groups.len() == 1 {
            narrow(&mut noun, &mut dates);
        }
        let days = if noun.is_empty() { every(1, unit::DAY) } else { say!(ON, noun) };
        usual.push(say!(TIME_AND_DAYS, times(spans, clock), days));
    }
    let mut text = match (&usual[..], &spec.overrides[..]) {
        ([], []) => Words::from(NEVER_OPEN),
        ([], _) => Words::from(USUALLY_CLOSED),
        _ => say!(OPEN, join(&usual, COMMA, AND)) + dates.map(only_on),
    };
    if !spec.overrides.is_empty() {
        let special = |index: usize| {
            let (dates, spans) = &spec.overrides[index];
            let hours = if spans.is_empty() { Words::from(CLOSED) } else { say!(OPEN, times(spans, clock)) };
            say!(TIME_AND_DAYS, hours, say!(ON, days(*dates)))
        };
        text += say!(BUT, some_of(spec.overrides.len(), &special));
    }
    let is_zone_news = outer.map_or(spec.named_zone.is_some(), |outer| outer != spec.zone);
    text + is_zone_news.then(|| say!(IN_ZONE, spec.zone.to_string()))
}

fn times(spans: &DaySpans, clock: HourCycle) -> Words {
    let spans = merged(spans.clone());
    list(&each(spans.len(), &|index| match spans[index] {
        (0, DAY) => Words::from(ALL_DAY),
        (start, DAY) => say!(FROM_TO, clock.time(start), MIDNIGHT),
        (start, end) if end > DAY => say!(FROM_TO, clock.time(start), say!(OVERNIGHT, clock.time(end))),
        (start, end) => say!(FROM_TO, clock.time(start), clock.time(end)),
    }))
}
