//! A zone's offsets as a run of constant-offset segments, unpacked on first use.

use std::ops::Range;
use std::sync::OnceLock;

use super::civil::{CYCLE_DAYS, Month, day_of, nth_weekday, start_of};
use super::{DAY, EARLIEST, END, FOREVER, SECOND};

pub(super) mod tzdb {
    include!(concat!(env!("OUT_DIR"), "/tzdb.rs"));
}
include!("zone_packing.rs");

const CYCLE: i64 = CYCLE_DAYS as i64 * DAY;
/// A bucket of the index spans 99 days, so it seldom holds more than one transition.
const BUCKET_BITS: u32 = 33;

/// A span of instants with one offset. Offsets are in milliseconds east of UTC.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub start: i64,
    pub end: i64,
    pub offset: i64,
    /// The offset before `start`.
    pub before: i64,
    /// The offset from `end` on.
    pub after: i64,
}

impl Segment {
    pub(super) fn endless(offset: i64) -> Self {
        Self { start: -FOREVER, end: FOREVER, offset, before: offset, after: offset }
    }

    /// How much wall time was skipped as the segment began.
    #[inline]
    pub(crate) fn gap(&self) -> i64 {
        (self.offset - self.before).max(0)
    }

    /// Instants before this one are the second pass of a fold.
    #[inline]
    pub(crate) fn second_pass_end(&self) -> i64 {
        self.start + (self.before - self.offset).max(0)
    }

    /// Instants from this one on are the first pass of a fold.
    #[inline]
    pub(crate) fn first_pass_start(&self) -> i64 {
        self.end - (self.offset - self.after).max(0)
    }

    /// The instants that no policy affects: none is in a fold, and no wall time from a gap lands on one.
    #[inline]
    pub(crate) fn plain(&self) -> Range<i64> {
        self.start + (self.offset - self.before).abs()..self.first_pass_start()
    }

    pub(crate) fn in_fold(&self, instant: i64) -> bool {
        instant < self.second_pass_end() || instant >= self.first_pass_start()
    }
}

#[derive(Clone, Copy)]
struct Transition {
    at: i64,
    before: i32,
    after: i32,
}

pub(super) struct Table {
    /// With a sentinel at each end.
    transitions: Vec<Transition>,
    /// For each bucket from `origin` on, the last transition at or before its start.
    buckets: Vec<u16>,
    origin: i64,
    /// From here on the yearly rules repeat what the table holds 400 years earlier.
    repeats_from: i64,
    /// The offsets as year 1 begins and as year 9999 ends, which every new schedule asks for.
    pub outer_offsets: [i64; 2],
}

impl Table {
    pub(super) fn get(index: usize) -> &'static Self {
        static TABLES: [OnceLock<Box<Table>>; tzdb::TABLE_COUNT] =
            [const { OnceLock::new() }; tzdb::TABLE_COUNT];
        TABLES[index].get_or_init(|| {
            let start: usize = tzdb::TABLE_LENGTHS[..index].iter().map(|length| usize::from(*length)).sum();
            let bytes = start..start + usize::from(tzdb::TABLE_LENGTHS[index]);
            Box::new(Self::unpack(Numbers(tzdb::TABLES[bytes].iter())))
        })
    }

    fn unpack(mut numbers: Numbers) -> Self {
        let first_offset = numbers.read() * SECOND;
        let rules = (numbers.read() == 1).then(|| [(); 2].map(|()| YearlyRule::read(&mut numbers)));
        let mut changes: Vec<(i64, i64)> = Vec::new();
        let mut earlier = [Change { day: 0, time: 0, offset: first_offset }; 2];
        while numbers.0.len() > 0 {
            let [like, last] = earlier;
            let (days, news) = numbers.read_signed();
            let change = Change {
                day: like.day + USUAL_DAYS + days,
                time: if news & 2 == 0 { like.time } else { numbers.read() * SECOND },
                offset: if news & 1 == 0 {
                    like.offset
                } else {
                    last.offset_base(SECOND) + numbers.read() * SECOND
                },
            };
            changes.push((change.day * DAY + change.time - last.offset, change.offset));
            earlier = [last, change];
        }
        let origin = changes.first().map_or(0, |first| first.0);
        let last_listed = changes.last().map_or(0, |last| last.0);

        let mut repeats_from = FOREVER;
        if let Some(rules) = rules {
            let year = Month::of(day_of(last_listed)).year;
            for year in year..year + 404 {
                let [one, other] = rules.each_ref().map(|rule| (rule.instant(year), rule.offset));
                changes.extend(
                    [one.min(other), one.max(other)].into_iter().filter(|change| change.0 > last_listed),
                );
            }
            repeats_from = last_listed + super::YEAR + CYCLE;
        }

        let mut offset = first_offset as i32;
        let mut transitions = vec![Transition { at: -FOREVER, before: offset, after: offset }];
        for (at, after) in &changes {
            transitions.push(Transition { at: *at, before: offset, after: *after as i32 });
            offset = *after as i32;
        }
        let mut buckets = Vec::new();
        for (index, transition) in transitions.iter().enumerate().skip(1) {
            while origin + ((buckets.len() as i64) << BUCKET_BITS) < transition.at {
                buckets.push(index as u16 - 1);
            }
        }
        buckets.push(changes.len() as u16);
        transitions.push(Transition { at: FOREVER, before: offset, after: offset });
        let table = Self { transitions, buckets, origin, repeats_from, outer_offsets: [0; 2] };
        Self { outer_offsets: [EARLIEST, END].map(|instant| table.offset(instant)), ..table }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.transitions.len() == 2
    }

    /// The last transition at or before an instant, and how much later than the table has it that happens.
    #[inline]
    fn find(&self, instant: i64) -> (usize, i64) {
        let instant = instant.min(FOREVER - 1);
        let cycles =
            if instant < self.repeats_from { 0 } else { ((instant - self.repeats_from) / CYCLE + 1) * CYCLE };
        let instant = instant - cycles;
        let mut index = 0;
        if instant >= self.origin {
            let bucket = ((instant - self.origin) >> BUCKET_BITS) as usize;
            index = usize::from(self.buckets[bucket.min(self.buckets.len() - 1)]);
        }
        // The first step has no branch, because no predictor could learn it.
        index += usize::from(self.transitions[index + 1].at <= instant);
        while self.transitions[index + 1].at <= instant {
            index += 1;
        }
        (index, cycles)
    }

    #[inline]
    pub(super) fn offset(&self, instant: i64) -> i64 {
        self.transitions[self.find(instant).0].after.into()
    }

    #[inline]
    pub(super) fn segment(&self, instant: i64) -> Segment {
        let (index, cycles) = self.find(instant);
        let (start, end) = (self.transitions[index], self.transitions[index + 1]);
        Segment {
            start: start.at + cycles,
            end: end.at + cycles,
            offset: start.after.into(),
            before: start.before.into(),
            after: end.after.into(),
        }
    }
}

/// A change of offset on the nth weekday of a month, every year.
struct YearlyRule {
    month: u32,
    nth: i32,
    weekday: u32,
    /// From the start of that day in UTC.
    time: i64,
    offset: i64,
}

impl YearlyRule {
    fn read(numbers: &mut Numbers) -> Self {
        Self {
            month: numbers.read() as u32,
            // POSIX writes "last" as week 5.
            nth: Some(numbers.read() as i32).filter(|week| *week < 5).unwrap_or(-1),
            weekday: numbers.read() as u32,
            time: numbers.read() * SECOND,
            offset: numbers.read() * SECOND,
        }
    }

    fn instant(&self, year: i32) -> i64 {
        let month = Month::new(year, self.month);
        start_of(nth_weekday(month.first, month.end(), self.weekday, self.nth)) + self.time
    }
}

/// The numbers that the build script packed.
struct Numbers(std::slice::Iter<'static, u8>);

impl Numbers {
    fn read(&mut self) -> i64 {
        let (number, unit) = self.read_signed();
        number * UNITS[unit]
    }

    /// A number and its two-bit tag.
    fn read_signed(&mut self) -> (i64, usize) {
        let mut bits = 0;
        for (position, byte) in self.0.by_ref().enumerate() {
            bits |= i64::from(byte & 0x7f) << (7 * position);
            if byte & 0x80 == 0 {
                break;
            }
        }
        (if bits & 4 == 0 { bits >> 3 } else { -(bits >> 3) }, bits as usize & 3)
    }
}
