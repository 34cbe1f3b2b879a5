//! Gates that shut for exceptions.

use super::{Budget, Gate, Gated, Set, Shape};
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
    extent: Extent,
    zone: Zone,
}

/// How much time an occurrence takes up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Its own millisecond.
    Instant,
    /// Up to the next midnight, even if a gap made it start later than the last.
    Day,
    Lasting(Duration),
}

impl Extent {
    fn length(self) -> Duration {
        match self {
            Self::Instant => Duration::from_millis(1),
            Self::Day => Duration::from_days(1),
            Self::Lasting(length) => length,
        }
    }

    /// `zone` is the one whose days it counts in.
    pub(crate) fn end(self, start: i64, zone: Zone) -> i64 {
        match self {
            Self::Day => reached_at(zone, start_of(day_of(zone.wall(start)) + 1)).max(start + 1),
            _ => self.length().add_to(start, &zone),
        }
    }

    /// Nothing that starts before this reaches `point`.
    pub(crate) fn earliest_start(self, point: i64, zone: Zone) -> i64 {
        let length = self.length();
        match self {
            Self::Day => reached_at(zone, start_of(day_of(zone.wall(point)))),
            _ => point - length.length(31) - if length.is_elapsed() { 0 } else { 2 * DAY } + 1,
        }
    }
}

/// What a [`Windows`] is made from.
#[derive(Default)]
pub(crate) struct Exceptions {
    /// Half-open spans of instants.
    pub listed: Vec<(i64, i64)>,
    recurring: Vec<Recurring>,
}

impl Exceptions {
    /// Adds the window of each point.
    pub(crate) fn add(&mut self, starts: Set, extent: Extent, zone: Zone) {
        match starts.as_list() {
            Some(starts) => self.listed.extend(starts.iter().map(|start| (*start, extent.end(*start, zone)))),
            None => self.recurring.push(Recurring { starts, extent, zone }),
        }
    }

    /// Its spans, if it has no windows that recur.
    pub(crate) fn into_list(self) -> Option<Vec<(i64, i64)>> {
        self.recurring.is_empty().then_some(self.listed)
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
    fn covering(&self, point: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        let (mut from, mut to) = (self.extent.earliest_start(point, self.zone), point + 1);
        while let Some(start) = self.starts.last(from, to, budget)? {
            let end = self.extent.end(start, self.zone);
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
        if !self.extent.length().is_elapsed() {
            return Ok(start);
        }
        Ok(self.starts.first(point - self.extent.length().millis() + 1, start, budget)?.unwrap_or(start))
    }

    /// How much longer than this window an earlier one that ends after it can be. Month ends clamp several
    /// days to one, and changes of clocks reorder wall times.
    fn disorder(&self, start: i64, end: i64) -> i64 {
        let day = day_of(self.zone.wall(start));
        let clamped = self.extent.length().months() > 0 && day - Month::of(day).first >= 28;
        let change_before = |instant: i64| {
            let segment = self.zone.segment(instant + DAY);
            if instant - segment.start < DAY { (segment.offset - segment.before).abs() } else { 0 }
        };
        i64::from(clamped) * 4 * DAY
            + change_before(start)
            + change_before(end - self.extent.length().millis())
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

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        self.listed.shape(from, to, shape, budget)?;
        for Recurring { starts, extent, zone } in &self.recurring {
            // A window's length must not depend on when it starts, as it does with months, or with days near a
            // change of clocks.
            let (length, earliest) = (extent.length(), extent.earliest_start(from, *zone));
            let plain = zone.segment(earliest).plain();
            let is_steady = plain.contains(&earliest) && to + length.length(31) + DAY <= plain.end;
            if !length.is_elapsed() && (length.months() > 0 || !is_steady) {
                return shape.give_up();
            }
            starts.shape(earliest, to, shape, budget)?;
            shape.add(&[from - earliest])?;
        }
        Ok(())
    }
}
