//! Wall times into instants and back. Inside a segment that is one subtraction.

use std::sync::Arc;

use super::{Budget, DstEffect, Points, Set, Shape, Trace, count_by_stepping, earlier, sorted};
use crate::error::Result;
use crate::time::dst::{Policy, instant_of};
use crate::time::{DAY, EARLIEST, END, Segment, YEAR, Zone};

/// The instants of some wall times.
pub(crate) struct Zoned {
    walls: Set,
    zone: Zone,
    policy: Policy,
}

/// No two offsets differ by this much, so wall times further apart than this keep their order.
const REORDERING: i64 = 2 * DAY;
/// Occurrences further apart than this are listed across segments, this many at a time.
const SPARSE: i64 = 8 * DAY;
const SPARSE_BATCH: usize = 64;

impl Zoned {
    pub(crate) fn of(walls: Set, zone: Zone, policy: Policy) -> Set {
        if zone.is_constant() && zone.wall(0) == 0 { walls } else { Arc::new(Self { walls, zone, policy }) }
    }

    /// The wall times that the clock shows on allowed passes of `segment`, from `from` up to `to`.
    #[inline]
    fn shown(&self, segment: &Segment, from: i64, to: i64) -> (i64, i64) {
        let (start, end) = self.policy.passes(segment);
        (from.max(start) + segment.offset, to.min(end) + segment.offset)
    }

    /// A bound on the wall times of instants before `to`. It is tight, because a calendar may cover no more,
    /// but a search with no end is spared the look-up.
    #[inline]
    fn wall_end(&self, to: i64) -> i64 {
        if to >= END - DAY { to + DAY } else { self.zone.latest_wall(to - 1) + 1 }
    }

    /// Likewise for the instants from `from` on, onto which a gap or a fold may put earlier wall times.
    #[inline]
    fn wall_start(&self, from: i64) -> i64 {
        let segment = (from > EARLIEST + DAY).then(|| self.zone.segment(from));
        segment
            .filter(|segment| segment.plain().contains(&from))
            .map_or(from - DAY, |segment| from + segment.offset)
    }

    /// The instant of a wall time, if that is before `to` and far from any change of offset. `guess` is some offset.
    fn plain_instant(&self, wall: i64, guess: i64, to: i64) -> Option<i64> {
        let segment = self.zone.segment(wall - guess);
        let far_from_changes = segment.start + REORDERING..to.min(segment.end - REORDERING);
        Some(wall - segment.offset).filter(|instant| far_from_changes.contains(instant))
    }

    /// Turns wall times from `segment` on into instants before `to`, until one needs the policy.
    /// Returns how many it turned.
    fn convert_plain(&self, walls: &mut [i64], mut segment: Segment, to: i64) -> usize {
        let mut end = to.min(segment.first_pass_start());
        for (index, wall) in walls.iter_mut().enumerate() {
            if *wall - segment.offset >= end {
                segment = self.zone.segment(*wall - segment.offset);
                end = to.min(segment.first_pass_start());
                if !(segment.plain().start..end).contains(&(*wall - segment.offset)) {
                    return index;
                }
            }
            *wall -= segment.offset;
        }
        walls.len()
    }

    /// Splits a segment's part of a span into the instants just after a gap, where moved wall times may
    /// fall among or on the others, and the plain wall times that follow.
    fn split(
        &self,
        segment: &Segment,
        from: i64,
        to: i64,
        budget: &mut Budget,
    ) -> Result<(Vec<i64>, (i64, i64))> {
        let mut instants = Vec::new();
        if let Some((start, end)) = self.policy.gap_walls(segment, from, to) {
            self.walls.list(start, end, &mut instants, usize::MAX, budget)?;
        }
        instants.iter_mut().for_each(|wall| *wall = self.policy.landing(segment, *wall));
        let Some(&last_moved) = instants.last() else { return Ok((instants, self.shown(segment, from, to))) };

        let moved = instants.len();
        let (start, end) = self.shown(segment, from, last_moved + 1);
        self.walls.list(start, end, &mut instants, usize::MAX, budget)?;
        instants[moved..].iter_mut().for_each(|wall| *wall -= segment.offset);
        budget.spend(instants.len() as u64 / 8)?;
        Ok((sorted(instants), self.shown(segment, last_moved + 1, to)))
    }
}

impl Points for Zoned {
    fn first(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while from < to {
            let segment = self.zone.segment(from);
            let (start, end) = self.shown(&segment, from, to);
            // Looking past the segment lets a sparse schedule jump over the segments that follow.
            let wall =
                self.walls.first(start, if to > segment.end { self.wall_end(to) } else { end }, budget)?;
            let mut found = wall.filter(|wall| *wall < end).map(|wall| wall - segment.offset);
            let near_the_end = segment.end + segment.offset - start < REORDERING;
            if from - segment.start > REORDERING {
                // Saves a second search, which is a third of a quarterly schedule's `next`.
                let later = || self.plain_instant(wall.filter(|_| !near_the_end)?, segment.offset, to);
                if let Some(instant) = found.or_else(later) {
                    return Ok(Some(instant));
                }
            }
            if let Some((start, end)) = self.policy.gap_walls(&segment, from, to) {
                let moved = self.walls.first(start, end, budget)?;
                found = earlier(found, moved.map(|wall| self.policy.landing(&segment, wall)));
            }
            from = match wall {
                _ if found.is_some() => return Ok(found),
                _ if near_the_end => segment.end,
                Some(wall) => segment.end.max(wall - DAY),
                None => break,
            };
        }
        Ok(None)
    }

    fn last(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while from < to {
            let segment = self.zone.segment(to - 1);
            let (start, end) = self.shown(&segment, from, to);
            let wall = self.walls.last(
                if from < segment.start { self.wall_start(from) } else { start },
                end,
                budget,
            )?;
            let mut found = wall.filter(|wall| *wall >= start).map(|wall| wall - segment.offset);
            if let Some((start, end)) = self.policy.gap_walls(&segment, from, to) {
                let moved = self.walls.last(start, end, budget)?;
                found = found.max(moved.map(|wall| self.policy.landing(&segment, wall)));
            }
            let near_the_start = end - segment.offset - segment.start < REORDERING;
            to = match wall {
                _ if found.is_some() => return Ok(found),
                _ if near_the_start => segment.start,
                Some(wall) => segment.start.min(wall + DAY),
                None => break,
            };
        }
        Ok(None)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let mut total = 0;
        for segment in self.zone.segments(from, to) {
            let (after_gap, (start, end)) = self.split(&segment, from, to, budget)?;
            total += after_gap.len() as u64 + self.walls.count(start, end, budget)?;
        }
        Ok(total)
    }

    fn list(
        &self,
        mut from: i64,
        to: i64,
        out: &mut Vec<i64>,
        most: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        while out.len() < most
            && let Some(first) = self.first(from, to, budget)?
        {
            out.push(first);
            let segment = self.zone.segment(first);
            if segment.plain().contains(&first) {
                // A sparse schedule has too few in one segment to pay for a search.
                let (end, most) = if first - from > SPARSE && to > segment.end {
                    (self.wall_end(to), most.min(out.len() + SPARSE_BATCH))
                } else {
                    (to.min(segment.first_pass_start()) + segment.offset, most)
                };
                let listed = out.len();
                let outcome = self.walls.list(first + segment.offset + 1, end, out, most, budget);
                let converted = self.convert_plain(&mut out[listed..], segment, to);
                out.truncate(listed + converted);
                outcome?;
            }
            from = out[out.len() - 1] + 1;
        }
        Ok(())
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        let segment = self.zone.segment(from);
        if segment.plain().contains(&from) && to <= segment.plain().end {
            self.walls.shape(from + segment.offset, to + segment.offset, shape, budget)
        } else {
            shape.give_up()
        }
    }

    fn trace(&self, instant: i64, budget: &mut Budget) -> Result<Trace> {
        let segment = self.zone.segment(instant);
        let shown = instant + segment.offset;
        let trace = |wall, dst, budget: &mut Budget| {
            let trace = self.walls.trace(wall, budget)?;
            Ok(Trace {
                dst,
                original: trace.original.map(|wall| instant_of(self.zone, wall, false)),
                ..trace
            })
        };
        if let Some((start, end)) = self.policy.gap_walls(&segment, instant, instant + 1)
            && !self.walls.contains(shown, budget)?
            && let Some(wall) = self.walls.first(start, end, budget)?
        {
            return trace(wall, Some(DstEffect::Gap(wall)), budget);
        }
        let fold = DstEffect::Fold { wall: shown, second_pass: instant < segment.second_pass_end() };
        trace(shown, segment.in_fold(instant).then_some(fold), budget)
    }
}

/// The wall times of some instants; the two passes of a fold merge.
pub(crate) struct Local {
    pub instants: Set,
    pub zone: Zone,
}

impl Local {
    /// For each segment, its offset and the instants in it whose wall times lie from `from` up to `to`.
    fn parts(&self, from: i64, to: i64) -> impl Iterator<Item = (i64, i64, i64)> {
        let part = move |segment: Segment| {
            (segment.offset, segment.start.max(from - segment.offset), segment.end.min(to - segment.offset))
        };
        self.zone.segments(from - DAY, to + DAY).map(part).filter(|(_, start, end)| start < end)
    }

    fn first_among_parts(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let mut found = None;
        for (offset, start, end) in self.parts(from, to) {
            if found.is_none_or(|wall| start + offset < wall) {
                found =
                    earlier(found, self.instants.first(start, end, budget)?.map(|instant| instant + offset));
            }
        }
        Ok(found)
    }

    fn last_among_parts(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let mut found = None;
        for (offset, start, end) in self.parts(from, to) {
            found = found.max(self.instants.last(start, end, budget)?.map(|instant| instant + offset));
        }
        Ok(found)
    }
}

/// A span may hold thousands of segments, so a search of a long one jumps to the next instant and visits
/// only the segments around it.
impl Points for Local {
    fn first(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while to - from > 2 * YEAR {
            let Some(instant) = self.instants.first(from - DAY, to + DAY, budget)? else { return Ok(None) };
            let end = to.min(instant + REORDERING);
            if let Some(wall) = self.first_among_parts(from.max(instant - DAY), end, budget)? {
                return Ok(Some(wall));
            }
            from = end;
        }
        self.first_among_parts(from, to, budget)
    }

    fn last(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        while to - from > 2 * YEAR {
            let Some(instant) = self.instants.last(from - DAY, to + DAY, budget)? else { return Ok(None) };
            let start = from.max(instant - REORDERING);
            if let Some(wall) = self.last_among_parts(start, to.min(instant + DAY), budget)? {
                return Ok(Some(wall));
            }
            to = start;
        }
        self.last_among_parts(from, to, budget)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        let (mut total, mut counted_to) = (0, from);
        for (offset, start, end) in self.parts(from, to) {
            // The second pass of a fold adds only the wall times that the first did not have.
            let (start, fresh) = (start + offset, counted_to.clamp(start + offset, end + offset));
            if start < fresh {
                let first_pass = self.zone.segment(start - offset).before;
                total -= self.instants.count(start - first_pass, fresh - first_pass, budget)?;
                total += count_by_stepping(&|from, budget| self.first(from, fresh, budget), start, budget)?;
            }
            total += self.instants.count(fresh - offset, end, budget)?;
            counted_to = counted_to.max(end + offset);
        }
        Ok(total)
    }
}
