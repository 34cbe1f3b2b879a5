//! Gates that shut for exceptions.

use super::{Budget, Gate, Set};
use crate::error::Result;
use crate::time::civil::{Month, day_of};
use crate::time::{DAY, Duration, Zone};

/// Half-open spans, in order, that neither overlap nor touch. As a gate it is shut inside them.
#[derive(Default)]
pub(crate) struct Spans(Vec<(i64, i64)>);

impl Spans {
    pub(crate) fn new(mut spans: Vec<(i64, i64)>) -> Self {
        spans.retain(|(start, end)| start < end);
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| {
            let joins = later.0 <= earlier.1;
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
        Self(spans)
    }

    /// The spans that end after `point`.
    pub(crate) fn ending_after(&self, point: i64) -> &[(i64, i64)] {
        &self.0[self.0.partition_point(|(_, end)| *end <= point)..]
    }

    pub(crate) fn covering(&self, point: i64) -> Option<(i64, i64)> {
        self.ending_after(point).first().copied().filter(|(start, _)| *start <= point)
    }
}

impl Gate for Spans {
    fn opens(&self, point: i64, _: i64, _: &mut Budget) -> Result<Option<i64>> {
        Ok(Some(self.covering(point).map_or(point, |(_, end)| end)))
    }

    fn last_open(&self, point: i64, _: i64, _: &mut Budget) -> Result<Option<i64>> {
        Ok(Some(self.covering(point).map_or(point, |(start, _)| start - 1)))
    }

    fn shuts(&self, point: i64, to: i64, _: &mut Budget) -> Result<i64> {
        Ok(self.ending_after(point).first().map_or(to, |(start, _)| to.min(*start)))
    }
}

/// A gate that shuts for a while at each point of some sets.
pub(crate) struct Windows {
    listed: Spans,
    recurring: Vec<Recurring>,
}

struct Recurring {
    starts: Set,
    lasting: Duration,
    zone: Zone,
}

impl Windows {
    /// Takes each set with how long its windows last, and the zone whose days that counts in.
    pub(crate) fn new(exceptions: Vec<(Set, Option<Duration>, Zone)>) -> Self {
        let (mut listed, mut recurring) = (Vec::new(), Vec::new());
        for (starts, lasting, zone) in exceptions {
            let lasting = lasting.unwrap_or(Duration::from_millis(1));
            match starts.as_list() {
                Some(starts) => {
                    listed.extend(starts.iter().map(|start| (*start, lasting.add_to(*start, &zone))))
                }
                None => recurring.push(Recurring { starts, lasting, zone }),
            }
        }
        Self { listed: Spans::new(listed), recurring }
    }

    /// A span around `point` that is shut throughout.
    fn covering(&self, point: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        if let Some(span) = self.listed.covering(point) {
            return Ok(Some(span));
        }
        for windows in &self.recurring {
            budget.spend(1)?;
            if let Some(span) = windows.covering(point, budget)? {
                return Ok(Some(span));
            }
        }
        Ok(None)
    }
}

impl Recurring {
    fn covering(&self, point: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        let longest = self.lasting.length(31) + if self.lasting.is_elapsed() { 0 } else { 2 * DAY };
        let mut from = point - longest + 1;
        let mut to = point + 1;
        while let Some(start) = self.starts.last(from, to, budget)? {
            let end = self.lasting.add_to(start, &self.zone);
            if end > point {
                return Ok(Some((self.earliest_cover(start, point, budget)?, end)));
            }
            // An earlier window can end later, but only by so much.
            (from, to) = (from.max(start + (point - end) - self.disorder(start, end)), start);
        }
        Ok(None)
    }

    /// Overlapping windows of one length are jumped together when searching backwards.
    fn earliest_cover(&self, start: i64, point: i64, budget: &mut Budget) -> Result<i64> {
        if !self.lasting.is_elapsed() {
            return Ok(start);
        }
        Ok(self.starts.first(point - self.lasting.millis() + 1, start, budget)?.unwrap_or(start))
    }

    /// How much longer than this window an earlier one that ends after it can be. Month ends clamp several
    /// days to one, and changes of clocks reorder wall times.
    fn disorder(&self, start: i64, end: i64) -> i64 {
        let day = day_of(self.zone.wall(start));
        let clamped = self.lasting.months() > 0 && day - Month::of(day).first >= 28;
        let change_before = |instant: i64| {
            let segment = self.zone.segment(instant + DAY);
            if instant - segment.start < DAY { (segment.offset - segment.before).abs() } else { 0 }
        };
        i64::from(clamped) * 4 * DAY + change_before(start) + change_before(end - self.lasting.millis())
    }
}

impl Gate for Windows {
    fn opens(&self, point: i64, _: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(Some(self.covering(point, budget)?.map_or(point, |(_, end)| end)))
    }

    fn last_open(&self, point: i64, _: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(Some(self.covering(point, budget)?.map_or(point, |(start, _)| start - 1)))
    }

    fn shuts(&self, point: i64, to: i64, budget: &mut Budget) -> Result<i64> {
        let mut to = self.listed.shuts(point, to, budget)?;
        for windows in &self.recurring {
            to = windows.starts.first(point + 1, to, budget)?.unwrap_or(to);
        }
        Ok(to)
    }
}
