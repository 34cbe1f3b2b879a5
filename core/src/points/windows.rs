//! Gates that shut for exceptions.

use super::{Budget, Gate, Gated, Set};
use crate::error::Result;
use crate::time::civil::{Month, day_of, start_of};
use crate::time::dst::reached_at;
use crate::time::{DAY, Duration, Zone};

/// Half-open spans, in order, that neither overlap nor touch. As a gate it is shut inside them.
#[derive(Default)]
pub(crate) struct Spans(Vec<(i64, i64)>);

/// Half-open spans in order, with those that overlap or touch joined.
pub(crate) fn merged(mut spans: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    spans.retain(|(start, end)| start < end);
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let joins = later.0 <= earlier.1;
        if joins {
            earlier.1 = earlier.1.max(later.1);
        }
        joins
    });
    spans
}

impl Spans {
    pub(crate) fn new(spans: Vec<(i64, i64)>) -> Self {
        Self(merged(spans))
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
struct Windows {
    listed: Spans,
    recurring: Vec<Recurring>,
}

struct Recurring {
    starts: Set,
    lasting: Duration,
    zone: Zone,
    /// Each window ends at the next midnight, even if a gap made it start later than the last.
    ends_with_day: bool,
}

/// What a [`Windows`] is made from.
#[derive(Default)]
pub(crate) struct Exceptions {
    /// Half-open spans of instants.
    pub listed: Vec<(i64, i64)>,
    recurring: Vec<Recurring>,
}

impl Exceptions {
    /// Adds a set with how long its windows last, and the zone whose days that counts in.
    pub(crate) fn add(&mut self, starts: Set, lasting: Option<Duration>, zone: Zone) {
        let lasting = lasting.unwrap_or(Duration::from_millis(1));
        self.push(Recurring { starts, lasting, zone, ends_with_day: false });
    }

    /// Adds the days that begin at these instants.
    pub(crate) fn add_days(&mut self, starts: Set, zone: Zone) {
        self.push(Recurring { starts, lasting: Duration::from_days(1), zone, ends_with_day: true });
    }

    fn push(&mut self, windows: Recurring) {
        match windows.starts.as_list() {
            Some(starts) => self.listed.extend(starts.iter().map(|start| (*start, windows.end(*start)))),
            None => self.recurring.push(windows),
        }
    }

    /// The points that none of them covers.
    pub(crate) fn remove_from(self, points: Set) -> Set {
        Gated::of(points, Box::new(Windows { listed: Spans::new(self.listed), recurring: self.recurring }))
    }
}

impl Windows {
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
    fn end(&self, start: i64) -> i64 {
        if self.ends_with_day {
            return reached_at(self.zone, start_of(day_of(self.zone.wall(start)) + 1)).max(start + 1);
        }
        self.lasting.add_to(start, &self.zone)
    }

    fn covering(&self, point: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        let longest = self.lasting.length(31) + if self.lasting.is_elapsed() { 0 } else { 2 * DAY };
        let mut from = match self.ends_with_day {
            true => reached_at(self.zone, start_of(day_of(self.zone.wall(point)))),
            false => point - longest + 1,
        };
        let mut to = point + 1;
        while let Some(start) = self.starts.last(from, to, budget)? {
            let end = self.end(start);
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
