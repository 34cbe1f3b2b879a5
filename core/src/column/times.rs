//! The answers of schedules and hours for a batch of rows.

use super::growth::{MISS, Method, Shelf, Tabled};
use super::{Batch, HoursMethod, Kind, NULL, ScheduleMethod};
use crate::calendar::Dates;
use crate::error::{Result, error};
use crate::hours::{Exact, OpenRanks, OpenTime, Side};
use crate::time::civil::{Day, start_of};
use crate::time::dst::reached_at;
use crate::time::{DAY, Kind as TimeKind};
use crate::{Hours, Schedule, Time, Zone};

/// A table of this many spans takes about 8 MB.
const MOST_SPANS: usize = 1 << 18;

impl Tabled for Hours {
    type Table = OpenRanks;

    fn shelf(&self) -> &Shelf<OpenRanks> {
        self.ranks()
    }

    fn unknown(&self) -> Option<Dates> {
        self.search().opening.unknown()
    }

    fn table(&self, from: Day, to: Day) -> Result<OpenRanks> {
        // The night before the first day may be unknown.
        let skipped = Day::from(self.unknown().is_some());
        let [from, to] = [from + skipped, to].map(|day| reached_at(self.zone(), start_of(day)));
        let (from, to) = (from.max(self.search().opening.range.0), to.min(self.search().opening.range.1));
        match self.search().spans(from, to, MOST_SPANS)? {
            spans if spans.len() <= MOST_SPANS => Ok(OpenRanks::new(&spans, from, to.max(from))),
            _ => Err(error!(TooLarge, "the hours have too many spans for a table")),
        }
    }
}

/// A row's answer before it is put in the column's unit. A boolean or a count stands as its milliseconds.
type Found = Option<Exact>;

fn whole(number: impl Into<i64>) -> Exact {
    Exact { millis: number.into(), nanos: 0 }
}

#[inline]
fn ask<T: OpenTime>(
    open: &mut T,
    method: HoursMethod,
    time: Exact,
    other: Exact,
) -> std::result::Result<Found, T::Miss> {
    Ok(match method {
        HoursMethod::Contains => Some(whole(open.is_open(time.millis)?)),
        HoursMethod::NextOpen => open.edge_after(Side::Opens, time.millis)?.map(whole),
        HoursMethod::NextClose => open.edge_after(Side::Closes, time.millis)?.map(whole),
        HoursMethod::Add => open.add(time, other)?,
        HoursMethod::Elapsed => Some(open.elapsed(time, other)?),
    })
}

impl Batch<'_, '_> {
    pub(super) fn hours(&self, hours: &Hours, method: HoursMethod, out: &mut [i64]) -> Result<()> {
        let zone = hours.zone();
        let quick = |mut ranks: &OpenRanks, out: &mut [i64]| {
            for (index, out) in out.iter_mut().enumerate() {
                let row = if self.has_null(index) { None } else { self.row(index, &zone).ok() };
                let found = row.and_then(|(time, other)| ask(&mut ranks, method, time, other).ok());
                *out = found.and_then(|found| self.number(found, &zone)).unwrap_or(MISS);
            }
        };
        let search = |index: usize| {
            let (time, other) = self.row(index, &zone)?;
            let found =
                ask(&mut hours.search(), method, time, other).map_err(|error| self.blame(error, index))?;
            self.checked_number(found, &zone, index)
        };
        let days = |index: usize, answer: Option<i64>, days: &mut Vec<i64>| {
            let Ok((time, other)) = self.row(index, &zone) else { return };
            let reached = match self.kind {
                Kind::Duration(_) => Some(zone.wall(other.millis)),
                Kind::Wall(unit) => answer.map(|wall| unit.exact(wall).millis),
                Kind::Instant(unit, _) => answer.map(|instant| zone.wall(unit.exact(instant).millis)),
                Kind::Boolean | Kind::Integer => None,
            };
            days.extend([zone.wall(time.millis)].into_iter().chain(reached).map(|wall| wall.div_euclid(DAY)));
        };
        self.by_table(hours, Method { quick: &quick, search: &search, days: &days }, out)
    }

    pub(super) fn schedule(
        &self,
        schedule: &Schedule,
        method: ScheduleMethod,
        outs: &mut [Vec<i64>],
    ) -> Result<()> {
        let zone = schedule.zone();
        let time = |Exact { millis, nanos }| Time { millis, nanos: nanos as u32, kind: TimeKind::Instant };
        for index in 0..outs[0].len() {
            let mut found = [None; 2];
            if !self.has_null(index) {
                let (first, second) = self.row(index, &zone)?;
                let (first, second) = (time(first), time(second));
                found = match method {
                    ScheduleMethod::Next => schedule.next_epoch(first).map(|next| [next, None]),
                    ScheduleMethod::Prev => schedule.prev_epoch(first).map(|previous| [previous, None]),
                    ScheduleMethod::Matches => {
                        schedule.matches(first).map(|matches| [Some(matches.into()), None])
                    }
                    ScheduleMethod::Count => {
                        schedule.count(first, second).map(|count| [Some(count as i64), None])
                    }
                    ScheduleMethod::Window => schedule.window_epochs(first),
                }
                .map_err(|error| self.blame(error, index))?;
            }
            for (out, found) in outs.iter_mut().zip(found) {
                out[index] = self.checked_number(found.map(whole), &zone, index)?;
            }
        }
        Ok(())
    }

    /// The arguments in a row that has no null. The second is zero if there is only one.
    #[inline]
    fn row(&self, index: usize, zone: &Zone) -> Result<(Exact, Exact)> {
        let first = self.inputs[0].exact(self.first_row, index, zone)?;
        let second = self.inputs.get(1).map(|input| input.exact(self.first_row, index, zone));
        Ok((first, second.transpose()?.unwrap_or_default()))
    }

    /// An answer as the column holds it, if it can.
    #[inline]
    fn number(&self, found: Found, zone: &Zone) -> Option<i64> {
        let Some(found) = found else { return Some(NULL) };
        match self.kind {
            Kind::Boolean | Kind::Integer => Some(found.millis),
            Kind::Wall(unit) => unit.count(Exact { millis: zone.wall(found.millis), ..found }),
            Kind::Instant(unit, _) | Kind::Duration(unit) => unit.count(found),
        }
    }

    fn checked_number(&self, found: Found, zone: &Zone, index: usize) -> Result<i64> {
        self.number(found, zone).ok_or_else(|| self.too_far(index))
    }
}
