//! Adding and measuring open time, exactly to the nanosecond, over either a search or a table.

use super::opening::Opening;
use super::points::Side;
use crate::error::{Error, Result};
use crate::points::Budget;

const NANOS_PER_MILLI: i32 = 1_000_000;

/// An instant or a length, as whole milliseconds and the nanoseconds beyond them, which are never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exact {
    pub millis: i64,
    pub nanos: i32,
}

impl Exact {
    /// `nanos` may be up to a millisecond too large or too small.
    #[inline]
    fn carried(millis: i64, nanos: i32) -> Self {
        let carry = i32::from(nanos >= NANOS_PER_MILLI) - i32::from(nanos < 0);
        Self { millis: millis.saturating_add(carry.into()), nanos: nanos - carry * NANOS_PER_MILLI }
    }
}

/// The open milliseconds of some hours. Each bound of a span is a whole one.
pub(crate) trait OpenTime {
    /// Why it cannot say.
    type Miss;

    fn is_open(&mut self, instant: i64) -> std::result::Result<bool, Self::Miss>;

    /// How many there are from `from` up to `to`; negative if that is earlier.
    fn count(&mut self, from: i64, to: i64) -> std::result::Result<i64, Self::Miss>;

    /// The one with `place` others between `from` and it. Place -1 is the last before `from`.
    fn nth(&mut self, from: i64, place: i64) -> std::result::Result<Option<i64>, Self::Miss>;

    /// The first opening or closing strictly after an instant.
    fn edge_after(&mut self, side: Side, instant: i64) -> std::result::Result<Option<i64>, Self::Miss>;

    /// See [`Hours::add`](super::Hours::add).
    #[inline]
    fn add(&mut self, time: Exact, amount: Exact) -> std::result::Result<Option<Exact>, Self::Miss> {
        let Exact { millis, nanos } = Exact::carried(amount.millis, amount.nanos + self.open_nanos(time)?);
        // Going forwards, the time is up as its last millisecond ends, which may be a closing.
        let ends_one = i64::from(nanos == 0 && millis > 0);
        let found = self.nth(time.millis, millis - ends_one)?;
        Ok(found.map(|found| Exact { millis: found + ends_one, nanos }))
    }

    #[inline]
    fn elapsed(&mut self, start: Exact, end: Exact) -> std::result::Result<Exact, Self::Miss> {
        let nanos = self.open_nanos(end)? - self.open_nanos(start)?;
        Ok(Exact::carried(self.count(start.millis, end.millis)?, nanos))
    }

    /// How much of its own millisecond has been open by `time`.
    #[inline]
    fn open_nanos(&mut self, time: Exact) -> std::result::Result<i32, Self::Miss> {
        Ok(if time.nanos > 0 && self.is_open(time.millis)? { time.nanos } else { 0 })
    }
}

/// Goes from span to span.
pub(crate) struct Search<'a> {
    pub opening: &'a Opening,
    pub budget: Budget,
}

impl OpenTime for Search<'_> {
    type Miss = Error;

    fn is_open(&mut self, instant: i64) -> Result<bool> {
        self.opening.is_open(instant, &mut self.budget)
    }

    fn count(&mut self, from: i64, to: i64) -> Result<i64> {
        let (mut searched, mut total) = (from.min(to), 0);
        while let Some((start, end)) = self.opening.first_span(searched, from.max(to), &mut self.budget)? {
            (searched, total) = (end, total + end - start);
        }
        Ok(if to < from { -total } else { total })
    }

    fn nth(&mut self, mut from: i64, mut place: i64) -> Result<Option<i64>> {
        let (first, end) = self.opening.range;
        if !(first - from..end - from).contains(&place) {
            return Ok(None);
        }
        if place >= 0 {
            while let Some((start, end)) = self.opening.first_span(from, end, &mut self.budget)? {
                if start + place < end {
                    return Ok(Some(start + place));
                }
                (from, place) = (end, place - (end - start));
            }
        } else {
            while let Some((start, end)) = self.opening.last_span(first, from, &mut self.budget)? {
                if end + place >= start {
                    return Ok(Some(end + place));
                }
                (from, place) = (start, place + (end - start));
            }
        }
        Ok(None)
    }

    fn edge_after(&mut self, side: Side, instant: i64) -> Result<Option<i64>> {
        self.opening.first_edge(side, instant + 1, self.opening.range.1, &mut self.budget)
    }
}

impl Search<'_> {
    /// The open spans from `from` up to `to`, cut to those bounds, or the first `most` of them and one more.
    pub(crate) fn spans(&mut self, mut from: i64, to: i64, most: usize) -> Result<Vec<(i64, i64)>> {
        let mut spans: Vec<(i64, i64)> = Vec::new();
        while spans.len() <= most
            && let Some((start, end)) = self.opening.first_span(from, to, &mut self.budget)?
        {
            match spans.last_mut() {
                Some(last) if last.1 == start => last.1 = end,
                _ => spans.push((start, end)),
            }
            from = end;
        }
        Ok(spans)
    }
}
