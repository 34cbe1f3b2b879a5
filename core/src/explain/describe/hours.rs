//! Opening hours.

use super::amounts::{days, some_of};
use super::calendars::{narrow, only_on};
use super::days::weekdays;
use super::{DescribeOptions, HourCycle, on_or_daily, with};
use crate::hours::{DaySpans, HoursSpec};
use crate::language::{Meaning, key, mean};
use crate::points::merged;
use crate::time::DAY;
use crate::{Hours, Zone};

impl Hours {
    /// The hours in words, with no full stop. The wording may change between releases.
    pub fn describe(&self, options: impl Into<DescribeOptions>) -> String {
        let DescribeOptions { locale, clock, brief } = options.into();
        locale.sentence(&self.with_spec(|spec| hours(spec, clock, brief.then_some(spec.zone))))
    }
}

/// Their zone is named if it is not that of the schedule around them.
pub(in crate::explain) fn hours(spec: &HoursSpec, clock: HourCycle, outer: Option<Zone>) -> Meaning {
    let (groups, mut dates) = (spec.by_weekdays(), spec.calendar.as_ref());
    let mut usual = Vec::new();
    for (mask, spans) in &groups {
        let mut days = if *mask == 0x7f { Meaning::default() } else { weekdays((*mask).into()) };
        if groups.len() == 1 {
            days = narrow(days, &mut dates);
        }
        usual.push(mean!(key::TIME_AND_DAYS, times(spans, clock), on_or_daily(days)));
    }
    let mut said = match (&usual[..], &spec.overrides[..]) {
        ([], []) => key::NEVER_OPEN.into(),
        ([], _) => key::USUALLY_CLOSED.into(),
        _ => with(key::WITH, mean!(key::OPEN, key::AND.join(usual)), dates.map(only_on).into()),
    };
    let special = |index: usize| {
        let (dates, spans) = &spec.overrides[index];
        let hours = if spans.is_empty() { key::CLOSED.into() } else { mean!(key::OPEN, times(spans, clock)) };
        mean!(key::TIME_AND_DAYS, hours, mean!(key::ON, days(*dates)))
    };
    said = with(key::BUT, said, some_of(spec.overrides.len(), &special));
    let is_zone_news = outer.map_or(spec.named_zone.is_some(), |outer| outer != spec.zone);
    if is_zone_news { mean!(key::IN_ZONE, said, spec.zone.to_string()) } else { said }
}

fn times(spans: &DaySpans, clock: HourCycle) -> Meaning {
    let spans = merged(spans.clone());
    key::AND.each(spans.len(), &|index| match spans[index] {
        (0, DAY) => key::ALL_DAY.into(),
        (start, DAY) => mean!(key::TO_MIDNIGHT, clock.time(start)),
        (start, end) => {
            mean!(if end > DAY { key::OVERNIGHT } else { key::FROM_TO }, clock.time(start), clock.time(end))
        }
    })
}
