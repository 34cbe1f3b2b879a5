//! Occurrences with their lengths, and where two schedules' overlap.

use chrono::{DateTime, FixedOffset};

use super::Schedule;
use crate::Time;
use crate::error::Result;
use crate::points::{Extent, Set};

/// How many spans of each of two schedules show which has fewer.
const SAMPLE: usize = 256;

type Pair = (DateTime<FixedOffset>, DateTime<FixedOffset>);

/// Whether a span holds `instant` or lies after it. One of no length holds its own instant.
fn reaches_to((start, end): (i64, i64), instant: i64) -> bool {
    end > instant || start >= instant
}

impl Schedule {
    /// The start and end of each occurrence that overlaps the span from `start` up to `end`, uncut. One with
    /// no `lasting` ends as it starts, unless it is written as a date alone.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let standup = Schedule::builder("0 9 * * *").key("lasting", "15m").build()?;
    /// let spans = standup.spans("2027-01-04T09:10".parse::<Time>()?, "2027-01-05".parse::<Time>()?)?;
    /// assert_eq!(spans[0].1.to_rfc3339(), "2027-01-04T09:15:00+00:00");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `TooLarge` if there are more than [`Limits::results`](crate::Limits::results).
    pub fn spans(&self, start: impl Into<Time>, end: impl Into<Time>) -> Result<Vec<Pair>> {
        let spans = self.span_epochs(start, end)?;
        Ok(spans.into_iter().map(|(start, end)| (self.to_datetime(start), self.to_datetime(end))).collect())
    }

    /// [`spans`](Self::spans) in epoch milliseconds.
    pub fn span_epochs(&self, start: impl Into<Time>, end: impl Into<Time>) -> Result<Vec<(i64, i64)>> {
        let (from, to) = self.searched(start.into(), end.into())?;
        self.spans_in(from, to)
    }

    /// The starts of each two occurrences, this schedule's and the other's, that overlap each other between
    /// `start` and `end`. Those that only touch do not. Each time is in its own schedule's zone.
    ///
    /// # Errors
    /// `TooLarge` if there are more than [`Limits::results`](crate::Limits::results).
    pub fn conflicts(&self, other: &Self, start: impl Into<Time>, end: impl Into<Time>) -> Result<Vec<Pair>> {
        let pairs = self.conflict_epochs(other, start, end)?;
        Ok(pairs
            .into_iter()
            .map(|(own, others)| (self.to_datetime(own), other.to_datetime(others)))
            .collect())
    }

    /// [`conflicts`](Self::conflicts) in epoch milliseconds.
    pub fn conflict_epochs(
        &self,
        other: &Self,
        start: impl Into<Time>,
        end: impl Into<Time>,
    ) -> Result<Vec<(i64, i64)>> {
        let (from, to) = self.searched(start.into(), end.into())?;
        // The one with fewer is listed, and the other asked about each, so that a dense one costs no more.
        let reaches = [self.sample_end(from, to)?, other.sample_end(from, to)?];
        let is_swapped = reaches[0] < reaches[1];
        let (listed, asked) = if is_swapped { (other, self) } else { (self, other) };
        // If it has few too, one listing takes half the time of the questions.
        let few = (reaches == [to; 2]).then(|| asked.spans_in(from, to)).transpose()?;
        let mut pairs = Vec::new();
        for (start, end) in listed.spans_in(from, to)? {
            let (from, to) = (start.max(from), end.max(start + 1).min(to));
            let answered = if few.is_none() { asked.spans_in(from, to)? } else { Vec::new() };
            let rivals = few.as_ref().unwrap_or(&answered).iter().take_while(|rival| rival.0 < to);
            for &(rival, _) in rivals.filter(|rival| reaches_to(**rival, from)) {
                pairs.push(if is_swapped { (rival, start) } else { (start, rival) });
            }
            self.limits_ref().check_results(pairs.len())?;
        }
        pairs.sort_unstable();
        Ok(pairs)
    }

    fn searched(&self, start: Time, end: Time) -> Result<(i64, i64)> {
        Ok((self.at_or_after(start)?, self.before(end)?))
    }

    /// How far into a half-open span its first few occurrences there reach.
    fn sample_end(&self, from: i64, to: i64) -> Result<i64> {
        let mut sample = Vec::new();
        self.list(self.instants(), from.max(self.0.range.0), to.min(self.0.range.1), &mut sample, SAMPLE)?;
        Ok(sample.get(SAMPLE - 1).map_or(to, |last| *last))
    }

    /// Those that overlap a half-open span, in order.
    pub(crate) fn spans_in(&self, from: i64, to: i64) -> Result<Vec<(i64, i64)>> {
        let ((first, end), zone, mut spans) = (self.0.range, self.zone(), Vec::new());
        for (extent, starts) in self.extents()?.iter().filter(|_| from < to) {
            for start in self.list_all(starts, extent.earliest_start(from, zone).max(first), to.min(end))? {
                let finish =
                    if *extent == Extent::Instant { start } else { extent.end(start, zone).min(end - 1) };
                spans.extend(reaches_to((start, finish), from).then_some((start, finish)));
            }
            self.limits_ref().check_results(spans.len())?;
        }
        // Occurrences that start together are one, and last as long as the longest.
        spans.sort_unstable();
        spans.reverse();
        spans.dedup_by_key(|(start, _)| *start);
        spans.reverse();
        Ok(spans)
    }

    fn extents(&self) -> Result<&[(Extent, Set)]> {
        let gather =
            || Box::new(self.with_spec(|spec| spec.by_extent(Some(self.instants()), &mut self.budget())));
        self.0.extents.get_or_init(gather).as_deref().map_err(Clone::clone)
    }
}
