//! Occurrences for display, with the reason where one is not where it was written.

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::Schedule;
use crate::error::Result;
use crate::points::{DstEffect, Trace};
use crate::time::civil::{day_of, to_date};
use crate::time::{Time, write_time_of_day};

/// One occurrence, ready to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preview {
    /// The occurrence.
    pub time: DateTime<FixedOffset>,
    /// The same as ISO text with the bundled zone's offset, such as `2027-01-04T09:00:00-05:00`.
    pub local: String,
    /// The date that `reschedule` moved it from.
    pub origin: Option<NaiveDate>,
    /// When it would be, had neither `overrides` nor `reschedule` moved it. It is `time` if they did not.
    pub original: DateTime<FixedOffset>,
    /// An English sentence about a move or a change of clocks.
    pub note: Option<String>,
}

impl Schedule {
    /// The first `n` occurrences strictly after `after`, for display.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let nightly = Schedule::builder("30 2 * * *").timezone("Europe/Berlin").build()?;
    /// let runs = nightly.preview(1, "2027-03-28".parse::<Time>()?)?;
    /// assert_eq!(runs[0].local, "2027-03-28T03:00:00+02:00");
    /// assert_eq!(runs[0].note.as_deref(), Some("Moved: the clocks skip 02:30 on 2027-03-28 (DST gap)."));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn preview(&self, n: usize, after: impl Into<Time>) -> Result<Vec<Preview>> {
        self.take_epochs(n, after)?.into_iter().map(|instant| self.preview_of(instant)).collect()
    }

    /// The date that `reschedule` moved the occurrence at `time` from. `None` if it was due then anyway, or
    /// if `time` is not an occurrence. Where several moved onto it, the earliest.
    pub fn origin(&self, time: impl Into<Time>) -> Result<Option<NaiveDate>> {
        Ok(self.trace_of(time.into())?.origin.map(to_date))
    }

    /// How the occurrence at `time` came to be there, if the schedule has moves at all.
    pub(crate) fn trace_of(&self, time: Time) -> Result<Trace> {
        let instant = if self.0.has_moves { self.occurrence_at(time)? } else { None };
        instant.map_or(Ok(Trace::default()), |instant| self.trace(instant))
    }

    /// Where the occurrence at `instant` would be, had nothing moved it.
    pub(crate) fn original_of(&self, instant: i64) -> Result<i64> {
        Ok(self.trace(instant)?.original.unwrap_or(instant))
    }

    fn trace(&self, instant: i64) -> Result<Trace> {
        self.0.instants.trace(instant, &mut self.budget())
    }

    fn preview_of(&self, instant: i64) -> Result<Preview> {
        let trace = self.trace(instant)?;
        let origin = trace.origin.map(to_date);
        let original = trace.original.unwrap_or(instant).clamp(self.0.range.0, self.0.range.1 - 1);
        let moved = match origin {
            Some(origin) => Some(format!("Moved from {}, which the calendar skips.", Time::from(origin))),
            None => trace.is_overridden.then(|| {
                let wall = self.0.zone.wall(original);
                format!("Moved from {} at {}.", Time::of_day(day_of(wall)), write_time_of_day(wall))
            }),
        };
        let sentences: Vec<String> = moved.into_iter().chain(trace.dst.map(dst_note)).collect();
        let note = (!sentences.is_empty()).then(|| sentences.join(" "));
        let [time, original] = [instant, original].map(|instant| self.to_datetime(instant));
        Ok(Preview { time, local: self.0.zone.format(instant), origin, original, note })
    }
}

fn dst_note(effect: DstEffect) -> String {
    let (DstEffect::Gap(wall) | DstEffect::Fold { wall, .. }) = effect;
    let (time, date) = (write_time_of_day(wall), Time::of_day(day_of(wall)));
    match effect {
        DstEffect::Gap(_) => format!("Moved: the clocks skip {time} on {date} (DST gap)."),
        DstEffect::Fold { second_pass, .. } => {
            let pass = if second_pass { "second" } else { "first" };
            format!("The clocks show {time} twice on {date} (DST fold); this is the {pass} time.")
        }
    }
}
