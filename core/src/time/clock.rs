//! Sets of times of day, in milliseconds since midnight.

use super::civil::bits;

/// Milliseconds in a day, and so the end of every time of day.
pub(crate) const MIDNIGHT: u32 = super::DAY as u32;

/// A set of times of day that can be searched and counted without listing it.
pub(crate) trait Times: Send + Sync {
    /// The earliest time at or after `from`.
    fn first(&self, from: u32) -> Option<u32>;
    /// How many times come before `before`.
    fn rank(&self, before: u32) -> u32;
    /// The time with `rank` times before it, which must exist.
    fn nth(&self, rank: u32) -> u32;

    /// The latest time before `before`.
    fn last(&self, before: u32) -> Option<u32> {
        self.rank(before).checked_sub(1).map(|rank| self.nth(rank))
    }

    /// Appends up to `count` times from `from` on, each added to `midnight`.
    fn append(&self, from: u32, count: usize, midnight: i64, out: &mut Vec<i64>) {
        out.extend(
            (self.rank(from)..self.len()).take(count).map(|rank| midnight + i64::from(self.nth(rank))),
        );
    }

    fn len(&self) -> u32 {
        self.rank(MIDNIGHT)
    }
}

/// Every combination of some hours, minutes and seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clock {
    pub hours: u64,
    pub minutes: u64,
    pub seconds: u64,
}

impl Clock {
    pub(crate) const ALL_HOURS: u64 = (1 << 24) - 1;
    pub(crate) const ALL_SIXTY: u64 = (1 << 60) - 1;

    pub(crate) fn is_empty(&self) -> bool {
        self.hours == 0 || self.minutes == 0 || self.seconds == 0
    }

    pub(crate) fn contains_second(&self, second: u32) -> bool {
        self.hours >> (second / 3_600)
            & self.minutes >> (second / 60 % 60)
            & self.seconds >> (second % 60)
            & 1
            == 1
    }
}

/// The hour, minute and second of the first whole second at or after `time`.
#[inline]
fn split(time: u32) -> (u32, u32, u32) {
    let second = time.div_ceil(1_000);
    (second / 3_600, second / 60 % 60, second % 60)
}

#[inline]
fn join(hour: u32, minute: u32, second: u32) -> u32 {
    (hour * 3_600 + minute * 60 + second) * 1_000
}

#[inline]
fn first_bit_from(mask: u64, from: u32) -> Option<u32> {
    let rest = mask >> from;
    (rest != 0).then(|| from + rest.trailing_zeros())
}

#[inline]
fn last_bit_before(mask: u64, before: u32) -> Option<u32> {
    (mask & ((1 << before) - 1)).checked_ilog2()
}

/// The searches assume that the clock is not empty.
impl Times for Clock {
    #[inline]
    fn first(&self, from: u32) -> Option<u32> {
        let (hour, minute, second) = split(from);
        if self.hours >> hour & 1 == 1 {
            if self.minutes >> minute & 1 == 1
                && let Some(second) = first_bit_from(self.seconds, second)
            {
                return Some(join(hour, minute, second));
            }
            if let Some(minute) = first_bit_from(self.minutes, minute + 1) {
                return Some(join(hour, minute, self.seconds.trailing_zeros()));
            }
        }
        let hour = first_bit_from(self.hours, hour + 1)?;
        Some(join(hour, self.minutes.trailing_zeros(), self.seconds.trailing_zeros()))
    }

    fn last(&self, before: u32) -> Option<u32> {
        let (hour, minute, second) = split(before);
        if self.hours >> hour & 1 == 1 {
            if self.minutes >> minute & 1 == 1
                && let Some(second) = last_bit_before(self.seconds, second)
            {
                return Some(join(hour, minute, second));
            }
            if let Some(minute) = last_bit_before(self.minutes, minute) {
                return Some(join(hour, minute, self.seconds.checked_ilog2()?));
            }
        }
        let hour = last_bit_before(self.hours, hour)?;
        Some(join(hour, self.minutes.checked_ilog2()?, self.seconds.checked_ilog2()?))
    }

    fn rank(&self, before: u32) -> u32 {
        let (hour, minute, second) = split(before);
        let below = |mask: u64, bit: u32| (mask & ((1 << bit) - 1)).count_ones();
        let has = |mask: u64, bit: u32| (mask >> bit & 1) as u32;
        let per_minute = self.seconds.count_ones();
        let in_hour = below(self.minutes, minute) * per_minute
            + has(self.minutes, minute) * below(self.seconds, second);
        below(self.hours, hour) * self.minutes.count_ones() * per_minute + has(self.hours, hour) * in_hour
    }

    fn append(&self, from: u32, count: usize, midnight: i64, out: &mut Vec<i64>) {
        let Some(first) = self.first(from) else { return };
        let ((mut hour, mut minute, mut second), end) = (split(first), out.len() + count);
        // Each field starts at the first time's value once, and at 0 after that.
        let rest = |mask: u64, from: &mut u32| bits(mask & u64::MAX << std::mem::take(from));
        for hour in rest(self.hours, &mut hour) {
            for minute in rest(self.minutes, &mut minute) {
                for second in rest(self.seconds, &mut second) {
                    if out.len() == end {
                        return;
                    }
                    out.push(midnight + i64::from(join(hour as u32, minute as u32, second as u32)));
                }
            }
        }
    }

    fn nth(&self, rank: u32) -> u32 {
        let pick = |mask: u64, rank: u32| bits(mask).nth(rank as usize).unwrap_or(0) as u32;
        let (minutes, seconds) = (self.minutes.count_ones(), self.seconds.count_ones());
        join(
            pick(self.hours, rank / seconds / minutes),
            pick(self.minutes, rank / seconds % minutes),
            pick(self.seconds, rank % seconds),
        )
    }
}

/// Times in ascending order, each once.
pub(crate) struct TimeList(Vec<i64>);

impl TimeList {
    pub(crate) fn new(times: Vec<i64>) -> Self {
        Self(crate::points::sorted(times))
    }
}

impl Times for TimeList {
    fn first(&self, from: u32) -> Option<u32> {
        self.0.get(self.rank(from) as usize).map(|time| *time as u32)
    }

    fn rank(&self, before: u32) -> u32 {
        self.0.partition_point(|time| *time < i64::from(before)) as u32
    }

    fn nth(&self, rank: u32) -> u32 {
        self.0[rank as usize] as u32
    }
}

impl Times for Box<dyn Times> {
    fn first(&self, from: u32) -> Option<u32> {
        (**self).first(from)
    }

    fn last(&self, before: u32) -> Option<u32> {
        (**self).last(before)
    }

    fn rank(&self, before: u32) -> u32 {
        (**self).rank(before)
    }

    fn nth(&self, rank: u32) -> u32 {
        (**self).nth(rank)
    }

    fn append(&self, from: u32, count: usize, midnight: i64, out: &mut Vec<i64>) {
        (**self).append(from, count, midnight, out);
    }
}
