//! A year of dates as a bit set.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::civil::{Day, bits, weekday_bits};

/// Days numbered from 0, usually from 1 January. There is room for a year of 53 weeks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct YearSet([u64; 6]);

impl YearSet {
    pub(crate) const EMPTY: Self = Self([0; 6]);
    const CAPACITY: i32 = 384;

    /// The days from `from` up to, not including, `to`; either may lie outside the set.
    #[inline]
    pub(crate) fn range(from: i32, to: i32) -> Self {
        let below = |end: i32| match end {
            ..=0 => 0,
            64.. => u64::MAX,
            _ => (1 << end) - 1,
        };
        Self(array::from_fn(|word| below(to - 64 * word as i32) & !below(from - 64 * word as i32)))
    }

    /// The days with these weekdays, where day 0 is `first`.
    pub(crate) fn weekdays(weekdays: u8, first: Day) -> Self {
        Self(array::from_fn(|word| {
            let days = weekday_bits(weekdays, first + 64 * word as i32);
            // Nine weeks on, the last bit repeats the first.
            days | days << 63
        }))
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    pub(crate) fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Adds `day` if the set has room for it.
    pub(crate) fn insert(&mut self, day: i32) {
        if (0..Self::CAPACITY).contains(&day) {
            self.0[day as usize / 64] |= 1 << (day % 64);
        }
    }

    /// Adds the days of a mask whose bit 0 is day `first`.
    pub(crate) fn insert_mask(&mut self, first: i32, mask: u32) {
        *self = *self | Self([mask.into(), 0, 0, 0, 0, 0]).shifted(first);
    }

    /// The first member on or after `day`.
    #[inline]
    pub(crate) fn first_from(&self, day: i32) -> Option<i32> {
        let day = day.max(0) as usize;
        let mut mask = u64::MAX << (day % 64);
        for word in day / 64..self.0.len() {
            if self.0[word] & mask != 0 {
                return Some((64 * word) as i32 + (self.0[word] & mask).trailing_zeros() as i32);
            }
            mask = u64::MAX;
        }
        None
    }

    /// The member with `rank` members before it.
    pub(crate) fn nth(&self, mut rank: u32) -> Option<i32> {
        for (index, word) in self.0.iter().enumerate() {
            match rank.checked_sub(word.count_ones()) {
                Some(rest) => rank = rest,
                None => return bits(*word).nth(rank as usize).map(|bit| 64 * index as i32 + bit),
            }
        }
        None
    }

    pub(crate) fn last(&self) -> Option<i32> {
        let word = self.0.iter().rposition(|word| *word != 0)?;
        Some(64 * word as i32 + self.0[word].ilog2() as i32)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = i32> {
        std::iter::successors(self.first_from(0), move |day| self.first_from(day + 1))
    }

    /// The 64 days from `day` on, as a mask.
    pub(crate) fn window(&self, day: i32) -> u64 {
        let word = |index: i32| u128::from(self.0.get(index as usize).copied().unwrap_or(0));
        let index = day.div_euclid(64);
        ((word(index + 1) << 64 | word(index)) >> day.rem_euclid(64)) as u64
    }

    /// Every member `days` later.
    pub(crate) fn shifted(&self, days: i32) -> Self {
        Self(array::from_fn(|word| self.window(64 * word as i32 - days)))
    }
}

macro_rules! word_operator {
    ($($operator:ident $method:ident),+) => {$(
        impl $operator for YearSet {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )+};
}

word_operator!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for YearSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
