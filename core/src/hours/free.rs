//! The open time that no appointment takes.

use chrono::{DateTime, FixedOffset};

use super::Hours;
use super::measure::Exact;
use crate::error::Result;
use crate::points::Spans;
use crate::{Duration, Schedule, Time};

impl Hours {
    /// The open spans from `start` up to `end`, less the [spans](Schedule::spans) of the `busy` schedules.
    /// With `lasting`, only those that are at least that long.
    ///
    /// ```
    /// use kalends::{Hours, Schedule, Time, Value};
    ///
    /// let office = Hours::new(Value::map([("open", "09:00-17:00".into())]))?;
    /// let lunch = Schedule::builder("0 12 * * *").key("lasting", "1h").build()?;
    /// let (start, end) = ("2027-03-02".parse::<Time>()?, "2027-03-03".parse::<Time>()?);
    /// let free = office.free(&[lunch], start, end, Some("4h".parse()?))?;
    /// assert_eq!((free.len(), free[0].0.to_rfc3339().as_str()), (1, "2027-03-02T13:00:00+00:00"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `TooLarge` if there are more than [`Limits::results`](crate::Limits::results).
    pub fn free(
        &self,
        busy: &[Schedule],
        start: impl Into<Time>,
        end: impl Into<Time>,
        lasting: Option<Duration>,
    ) -> Result<Vec<(DateTime<FixedOffset>, DateTime<FixedOffset>)>> {
        let (start, end) = (self.exact(start.into())?, self.exact(end.into())?);
        if (start.millis, start.nanos) >= (end.millis, end.nanos) {
            return Ok(Vec::new());
        }
        let (to, limits) = (end.millis + i64::from(end.nanos > 0), self.limits());
        let spans = self.search().spans(start.millis, to, limits.results)?;
        limits.check_results(spans.len())?;
        let spans = self.without(&spans, busy, lasting.unwrap_or_default())?;
        let exact = |millis: i64, bound: i64, given: Exact| {
            self.to_datetime(if millis == bound { given } else { Exact { millis, nanos: 0 } })
        };
        Ok(spans.iter().map(|span| (exact(span.0, start.millis, start), exact(span.1, to, end))).collect())
    }

    fn without(&self, open: &[(i64, i64)], busy: &[Schedule], shortest: Duration) -> Result<Vec<(i64, i64)>> {
        let (Some((from, _)), Some((_, to))) = (open.first(), open.last()) else { return Ok(Vec::new()) };
        let mut taken = Vec::new();
        for schedule in busy {
            taken.append(&mut schedule.spans_in(*from, *to)?);
        }
        let (taken, mut free) = (Spans::new(taken), Vec::new());
        for &(mut from, to) in open {
            let inside = taken.ending_after(from).iter().copied().take_while(|(start, _)| *start < to);
            for (start, end) in inside.chain([(to, to)]) {
                free.extend(
                    (from < start && shortest.add_to(from, &self.zone()) <= start).then_some((from, start)),
                );
                from = end;
            }
        }
        self.limits().check_results(free.len())?;
        Ok(free)
    }
}
