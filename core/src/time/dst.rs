//! What a wall time means where the clocks change: the policies, for every kind of schedule.

use super::{DAY, HOUR, Segment, Zone};

/// What becomes of a wall time that the clocks jump over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Skip,
    /// It runs at the first instant after the gap.
    Next,
    /// It moves by the gap's length.
    Shift,
    /// `Next`, but a gap of over three hours is skipped: Debian cron takes that for a corrected clock.
    NextIfShort,
}

/// Which passes of a repeated wall time run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    First,
    Last,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Policy {
    pub gap: Gap,
    pub fold: Fold,
}

impl Policy {
    /// RFC 5545's rule, under which every wall time is exactly one instant.
    pub(crate) const SHIFT_FIRST: Self = Self { gap: Gap::Shift, fold: Fold::First };
    /// The instants at which the clock really reads the wall time.
    pub(crate) const LITERAL: Self = Self { gap: Gap::Skip, fold: Fold::Both };

    /// The instants of a segment, as a half-open span, at which the clock's own reading counts.
    #[inline]
    pub(crate) fn passes(&self, segment: &Segment) -> (i64, i64) {
        match self.fold {
            Fold::First => (segment.second_pass_end(), segment.end),
            Fold::Last => (segment.start, segment.first_pass_start()),
            Fold::Both => (segment.start, segment.end),
        }
    }

    /// The wall times in the gap before `segment` that land on the instants from `from` up to `to`.
    /// Both spans are half-open.
    #[inline]
    pub(crate) fn gap_walls(&self, segment: &Segment, from: i64, to: i64) -> Option<(i64, i64)> {
        let (from, to) = (from.max(segment.start), to.min(segment.start + segment.gap()));
        match self.gap {
            _ if from >= to => None,
            Gap::Shift => Some((from + segment.before, to + segment.before)),
            Gap::Skip => None,
            Gap::NextIfShort if segment.gap() > 3 * HOUR => None,
            Gap::Next | Gap::NextIfShort => {
                (from == segment.start).then_some((from + segment.before, from + segment.offset))
            }
        }
    }

    /// Where one of the [`gap_walls`](Self::gap_walls) lands.
    pub(crate) fn landing(&self, segment: &Segment, wall: i64) -> i64 {
        if self.gap == Gap::Shift { wall - segment.before } else { segment.start }
    }

    /// The instants of one wall time, in order: none, one or two.
    pub(crate) fn resolve(self, zone: Zone, wall: i64) -> impl Iterator<Item = i64> {
        // No offset reaches a day, so these segments hold every candidate.
        zone.segments(wall - DAY, wall + DAY).filter_map(move |segment| {
            let (from, to) = self.passes(&segment);
            if (from..to).contains(&(wall - segment.offset)) {
                return Some(wall - segment.offset);
            }
            let (from, to) = self.gap_walls(&segment, segment.start, segment.end)?;
            (from..to).contains(&wall).then(|| self.landing(&segment, wall))
        })
    }

    /// The wall times that resolve to `instant`, as half-open spans.
    pub(crate) fn walls_of(self, zone: Zone, instant: i64) -> impl Iterator<Item = (i64, i64)> {
        let segment = zone.segment(instant);
        let (from, to) = self.passes(&segment);
        let wall = instant + segment.offset;
        let own = (from..to).contains(&instant).then_some((wall, wall + 1));
        self.gap_walls(&segment, instant, instant + 1).into_iter().chain(own)
    }
}

/// The one instant of a wall time: shifted in a gap, and on the first pass of a fold unless `second_pass`.
pub(crate) fn instant_of(zone: Zone, wall: i64, second_pass: bool) -> i64 {
    let policy = Policy { gap: Gap::Shift, fold: if second_pass { Fold::Last } else { Fold::First } };
    policy.resolve(zone, wall).next().unwrap_or(wall)
}

/// The first instant at which the clock has reached a wall time. Later wall times never give earlier instants.
pub(crate) fn reached_at(zone: Zone, wall: i64) -> i64 {
    Policy { gap: Gap::Next, fold: Fold::First }.resolve(zone, wall).next().unwrap_or(wall)
}

/// The instants at which the clock reads from `from` up to `to`, as half-open spans in order. There are
/// several where a fold crosses either bound.
pub(crate) fn while_clock_reads(zone: Zone, from: i64, to: i64) -> Vec<(i64, i64)> {
    let part =
        |segment: Segment| (segment.start.max(from - segment.offset), segment.end.min(to - segment.offset));
    // Whatever the clocks do further in than two days, they stay within the bounds.
    let (inner_from, inner_to) = ((from + 2 * DAY).min(to + DAY), to - 2 * DAY);
    let mut spans: Vec<_> = zone.segments(from - DAY, inner_from).map(part).collect();
    spans.push((inner_from, inner_to));
    spans.extend(zone.segments(inner_to.max(from - DAY), to + DAY).map(part));
    crate::points::merged(spans)
}

/// The instant of a wall time that is in neither a gap nor a fold, so that every policy agrees on it.
pub(crate) fn plain_instant(zone: Zone, wall: i64) -> Option<i64> {
    let mut instants = Policy::LITERAL.resolve(zone, wall);
    instants.next().filter(|_| instants.next().is_none())
}

#[cfg(test)]
mod tests {
    use crate::time::{DAY, EARLIEST, YEAR, Zone, zones};

    /// Everything here looks at one transition at a time, and assumes offsets under a day.
    #[test]
    fn no_bundled_zone_has_transitions_that_overlap() {
        for name in zones() {
            for segment in Zone::named(name).unwrap().segments(EARLIEST, 150 * YEAR) {
                assert!(segment.offset.abs() < DAY, "{name}");
                let unsettled_until = segment.second_pass_end().max(segment.start + segment.gap());
                assert!(unsettled_until <= segment.first_pass_start(), "{name} at {}", segment.start);
            }
        }
    }
}
