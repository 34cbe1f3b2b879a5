//! Rank and select over some years of open time, which make a row of a column a few look-ups.

use super::measure::OpenTime;
use super::points::Side;

/// Numbers in ascending order, with a bucket for about each of them so that a search has little left to do.
#[derive(Default)]
struct Index {
    keys: Vec<i64>,
    /// For each bucket, how many keys come before it.
    buckets: Vec<u32>,
    shift: u32,
}

impl Index {
    /// For keys and questions from 0 to `most`.
    fn new(keys: Vec<i64>, most: i64) -> Self {
        let shift = (most / (2 * keys.len() as i64 + 1)).max(1).ilog2();
        let before = |bucket: i64| keys.partition_point(|key| *key < bucket << shift) as u32;
        Self { buckets: (0..(most >> shift) + 2).map(before).collect(), keys, shift }
    }

    /// The position of the last key that is not above `key`. The first key is 0.
    #[inline]
    fn find(&self, key: i64) -> usize {
        let bucket = (key >> self.shift) as usize;
        let (from, to) = (self.buckets[bucket] as usize, self.buckets[bucket + 1] as usize);
        from + self.keys[from..to].partition_point(|known| *known <= key) - 1
    }
}

/// Its methods miss where the answer lies outside the table.
#[derive(Default)]
pub(crate) struct OpenRanks {
    from: i64,
    length: i64,
    /// Where each span starts, counted from `from`. An empty span comes first.
    starts: Index,
    /// The open time before each span, and then the total.
    before: Index,
}

impl OpenRanks {
    /// `spans` are all those from `from` up to `to`.
    pub(crate) fn new(spans: &[(i64, i64)], from: i64, to: i64) -> Self {
        let (mut starts, mut before, mut total) = (vec![0], vec![0, 0], 0);
        for (start, end) in spans {
            total += end - start;
            starts.push(start - from);
            before.push(total);
        }
        let length = to - from;
        Self { from, length, starts: Index::new(starts, length), before: Index::new(before, total) }
    }

    /// The last span that has started by `instant`, how long ago that was, and the span's length.
    #[inline]
    fn locate(&self, instant: i64) -> Result<(usize, i64, i64), ()> {
        let offset = Some(instant - self.from).filter(|offset| (0..self.length).contains(offset)).ok_or(())?;
        let index = self.starts.find(offset);
        Ok((index, offset - self.starts.keys[index], self.before.keys[index + 1] - self.before.keys[index]))
    }

    #[inline]
    fn rank(&self, instant: i64) -> Result<i64, ()> {
        let (index, since, length) = self.locate(instant)?;
        Ok(self.before.keys[index] + since.min(length))
    }
}

impl OpenTime for &OpenRanks {
    type Miss = ();

    #[inline]
    fn is_open(&mut self, instant: i64) -> Result<bool, ()> {
        self.locate(instant).map(|(_, since, length)| since < length)
    }

    #[inline]
    fn count(&mut self, from: i64, to: i64) -> Result<i64, ()> {
        Ok(self.rank(to)? - self.rank(from)?)
    }

    #[inline]
    fn nth(&mut self, from: i64, place: i64) -> Result<Option<i64>, ()> {
        let rank = self.rank(from)?.saturating_add(place);
        if !(0..self.before.keys[self.starts.keys.len()]).contains(&rank) {
            return Err(());
        }
        let index = self.before.find(rank);
        Ok(Some(self.from + self.starts.keys[index] + rank - self.before.keys[index]))
    }

    #[inline]
    fn edge_after(&mut self, side: Side, instant: i64) -> Result<Option<i64>, ()> {
        let (index, since, length) = self.locate(instant)?;
        let index = index + usize::from(side == Side::Opens || since >= length);
        let mut edge = *self.starts.keys.get(index).ok_or(())?;
        if side == Side::Closes {
            edge += self.before.keys[index + 1] - self.before.keys[index];
        }
        // The last span may have been cut short.
        if edge < self.length { Ok(Some(self.from + edge)) } else { Err(()) }
    }
}
