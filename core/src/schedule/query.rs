//! Asking a schedule when it runs.

use std::iter::FusedIterator;

use chrono::{DateTime, FixedOffset, NaiveDateTime, NaiveTime};

use super::Schedule;
use crate::error::{Error, ErrorCode, Result};
use crate::points::{Budget, Set, Tally, count_by_days};
use crate::time::civil::{day_of, start_of, to_date};
use crate::time::{SECOND, Time, Zone};

/// An answer up to this long is listed straight away; a longer one is counted first, to refuse it at once.
const SHORT_LIST: usize = 1 << 16;

impl Schedule {
    /// The first occurrence strictly after `after`; `None` once the schedule has ended.
    #[inline]
    pub fn next(&self, after: impl Into<Time>) -> Result<Option<DateTime<FixedOffset>>> {
        Ok(self.next_epoch(after)?.map(|instant| self.to_datetime(instant)))
    }

    /// The last occurrence strictly before `before`.
    pub fn prev(&self, before: impl Into<Time>) -> Result<Option<DateTime<FixedOffset>>> {
        Ok(self.prev_epoch(before)?.map(|instant| self.to_datetime(instant)))
    }

    /// The first `n` occurrences strictly after `after`, or as many as there are.
    ///
    /// # Errors
    /// `TooLarge` if `n` is past [`Limits::results`](crate::Limits::results).
    pub fn take(&self, n: usize, after: impl Into<Time>) -> Result<Vec<DateTime<FixedOffset>>> {
        Ok(self.to_datetimes(&self.take_epochs(n, after)?))
    }

    /// The occurrences strictly after `after`, found as they are asked for. It ends after an error.
    pub fn iter(&self, after: impl Into<Time>) -> Occurrences {
        Occurrences { schedule: self.clone(), last: Some(after.into()), is_reversed: false }
    }

    /// The occurrences strictly before `before`, the latest first.
    pub fn iter_back(&self, before: impl Into<Time>) -> Occurrences {
        Occurrences { is_reversed: true, ..self.iter(before) }
    }

    /// The occurrences from `start` up to, not including, `end`.
    ///
    /// # Errors
    /// `TooLarge` if there are more than [`Limits::results`](crate::Limits::results).
    pub fn between(
        &self,
        start: impl Into<Time>,
        end: impl Into<Time>,
    ) -> Result<Vec<DateTime<FixedOffset>>> {
        Ok(self.to_datetimes(&self.epochs(start, end)?))
    }

    /// How many occurrences there are from `start` up to, not including, `end`, without listing them.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let every_second = Schedule::new("* * * * * *")?;
    /// let (start, end) = ("2000-01-01".parse::<Time>()?, "2100-01-01".parse::<Time>()?);
    /// assert_eq!(every_second.count(start, end)?, 3_155_760_000);
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn count(&self, start: impl Into<Time>, end: impl Into<Time>) -> Result<u64> {
        let span = (self.at_or_after(start.into())?, self.before(end.into())?);
        count_by_days(&*self.0.instants, span, self.0.zone, &mut self.budget())
    }

    /// Whether that exact instant is an occurrence.
    pub fn matches(&self, time: impl Into<Time>) -> Result<bool> {
        Ok(self.occurrence_at(time.into())?.is_some())
    }

    /// The occurrence at or before `time`, and the next one: the data interval that it belongs to.
    pub fn window(&self, time: impl Into<Time>) -> Result<[Option<DateTime<FixedOffset>>; 2]> {
        Ok(self.window_epochs(time)?.map(|bound| bound.map(|instant| self.to_datetime(instant))))
    }

    /// [`window`](Self::window) in epoch milliseconds.
    pub fn window_epochs(&self, time: impl Into<Time>) -> Result<[Option<i64>; 2]> {
        let ((first, end), after) = (self.0.range, self.after(time.into())?);
        let start = self.0.instants.last(first, after.min(end), &mut self.budget())?;
        Ok([start, self.0.instants.first(after, end, &mut self.budget())?])
    }

    /// [`next`](Self::next) in epoch milliseconds.
    #[inline]
    pub fn next_epoch(&self, after: impl Into<Time>) -> Result<Option<i64>> {
        self.0.instants.first(self.after(after.into())?, self.0.range.1, &mut self.budget())
    }

    /// [`prev`](Self::prev) in epoch milliseconds.
    #[inline]
    pub fn prev_epoch(&self, before: impl Into<Time>) -> Result<Option<i64>> {
        self.0.instants.last(self.0.range.0, self.before(before.into())?, &mut self.budget())
    }

    /// [`take`](Self::take) in epoch milliseconds.
    pub fn take_epochs(&self, n: usize, after: impl Into<Time>) -> Result<Vec<i64>> {
        self.limits_ref().check_results(n)?;
        let mut instants = Vec::with_capacity(n.min(SHORT_LIST));
        self.list(self.instants(), self.after(after.into())?, self.0.range.1, &mut instants, n)?;
        Ok(instants)
    }

    /// [`between`](Self::between) in epoch milliseconds.
    pub fn epochs(&self, start: impl Into<Time>, end: impl Into<Time>) -> Result<Vec<i64>> {
        self.list_all(self.instants(), self.at_or_after(start.into())?, self.before(end.into())?)
    }

    /// All of `points` in a half-open span, within this schedule's limits.
    pub(super) fn list_all(&self, points: &Set, from: i64, to: i64) -> Result<Vec<i64>> {
        let limits = self.limits_ref();
        let too_many = limits.results.saturating_add(1);
        let mut instants = Vec::new();
        self.list(points, from, to, &mut instants, SHORT_LIST.min(too_many))?;
        if let Some(&last) = instants.get(SHORT_LIST - 1) {
            // A count that fails proves nothing; the listing will find out.
            let surplus = Tally::new(from, too_many as u64).end(&**points, to, &mut self.budget());
            limits.check_results(if matches!(surplus, Ok(Some(_))) { too_many } else { 0 })?;
            self.list(points, last + 1, to, &mut instants, too_many)?;
        }
        limits.check_results(instants.len())?;
        Ok(instants)
    }

    /// The budget is for one search, so it is renewed for as long as occurrences keep coming.
    pub(super) fn list(
        &self,
        points: &Set,
        mut from: i64,
        to: i64,
        instants: &mut Vec<i64>,
        most: usize,
    ) -> Result<()> {
        while instants.len() < most {
            let listed = instants.len();
            match points.list(from, to, instants, most, &mut self.budget()) {
                Err(error) if error.code() == ErrorCode::SearchLimit && instants.len() > listed => {
                    from = instants[instants.len() - 1] + 1;
                }
                // A listing looks ahead, so only a search for each one shows whether the unknown date is needed.
                Err(error) if error.code() == ErrorCode::NotCovered => {
                    from = instants[listed..].last().map_or(from, |last| last + 1);
                    while instants.len() < most
                        && let Some(next) = points.first(from, to, &mut self.budget())?
                    {
                        instants.push(next);
                        from = next + 1;
                    }
                    break;
                }
                outcome => return outcome,
            }
        }
        Ok(())
    }

    pub(super) fn occurrence_at(&self, time: Time) -> Result<Option<i64>> {
        let instant = time.epoch_millis(&self.0.zone)?;
        let is_possible = time.nanos == 0 && (self.0.range.0..self.0.range.1).contains(&instant);
        Ok((is_possible && self.0.instants.contains(instant, &mut self.budget())?).then_some(instant))
    }

    #[inline]
    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.limits_ref().steps)
    }

    #[inline]
    fn after(&self, time: Time) -> Result<i64> {
        Ok((time.epoch_millis(&self.0.zone)? + 1).max(self.0.range.0))
    }

    pub(super) fn at_or_after(&self, time: Time) -> Result<i64> {
        Ok(time.ceiling(&self.0.zone)?.max(self.0.range.0))
    }

    #[inline]
    pub(super) fn before(&self, time: Time) -> Result<i64> {
        Ok(time.ceiling(&self.0.zone)?.min(self.0.range.1))
    }

    #[inline]
    pub(super) fn to_datetime(&self, instant: i64) -> DateTime<FixedOffset> {
        to_datetime(instant, self.0.zone)
    }

    /// Neighbours mostly share their offset and are days apart at most, which makes their dates cheap.
    fn to_datetimes(&self, instants: &[i64]) -> Vec<DateTime<FixedOffset>> {
        let Some(&first) = instants.first() else { return Vec::new() };
        let (mut segment, mut day) = (self.0.zone.segment(first), day_of(first));
        let mut date = to_date(day);
        let convert = |&instant: &i64| {
            if instant >= segment.end {
                segment = self.0.zone.segment(instant);
            }
            let days_on = (instant - start_of(day)) as u64 / crate::time::DAY as u64;
            if days_on > 0 {
                day += days_on as i32;
                date = date + chrono::Days::new(days_on);
            }
            datetime(date, instant - start_of(day), segment.offset)
        };
        instants.iter().map(convert).collect()
    }
}

#[inline]
pub(crate) fn to_datetime(instant: i64, zone: Zone) -> DateTime<FixedOffset> {
    let day = day_of(instant);
    datetime(to_date(day), instant - start_of(day), zone.offset(instant))
}

#[inline]
fn datetime(utc_date: chrono::NaiveDate, utc_time: i64, offset: i64) -> DateTime<FixedOffset> {
    let millis = utc_time as u32;
    let time = NaiveTime::from_num_seconds_from_midnight_opt(millis / 1_000, millis % 1_000 * 1_000_000);
    let offset = FixedOffset::east_opt((offset / SECOND) as i32).expect("offsets are under a day");
    DateTime::from_naive_utc_and_offset(NaiveDateTime::new(utc_date, time.expect("a time of day")), offset)
}

/// A schedule's occurrences, in order: see [`Schedule::iter`].
#[derive(Clone, Debug)]
pub struct Occurrences {
    schedule: Schedule,
    last: Option<Time>,
    is_reversed: bool,
}

impl Iterator for Occurrences {
    type Item = std::result::Result<DateTime<FixedOffset>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let (schedule, last) = (&self.schedule, self.last.take()?);
        let found = if self.is_reversed { schedule.prev_epoch(last) } else { schedule.next_epoch(last) }
            .transpose()?;
        self.last = found.as_ref().ok().map(|instant| Time::from_epoch_millis(*instant));
        Some(found.map(|instant| self.schedule.to_datetime(instant)))
    }
}

impl FusedIterator for Occurrences {}
