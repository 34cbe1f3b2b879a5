//! "This and following": a series cut in two.

use super::edit::{Edit, Series};
use super::overrides::Override;
use super::{Schedule, Source, Spec};
use crate::error::Result;
use crate::points::{Budget, Set, sorted};
use crate::rrule::{self, Recurrence, Skip, Stamp};
use crate::time::civil::{Month, day_of, start_of};
use crate::time::dst::plain_instant;
use crate::time::{DAY, EARLIEST, END, Zone};
use crate::{Time, interval};

const DAWN: i64 = EARLIEST - DAY;
const DUSK: i64 = END + DAY;

impl Schedule {
    /// The schedule before `time`, and the schedule from it on. Together they have exactly its occurrences.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let lessons = Schedule::builder("FREQ=WEEKLY;COUNT=10").key("start", "2027-03-02T10:00").build()?;
    /// let (_, following) = lessons.split("2027-03-16".parse::<Time>()?)?;
    /// let rest = Schedule::builder("FREQ=WEEKLY;COUNT=8").key("start", "2027-03-16T10:00").build()?;
    /// assert_eq!(following, rest);
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn split(&self, time: impl Into<Time>) -> Result<(Self, Self)> {
        let cut = time.into().ceiling(&self.zone())?.clamp(self.0.range.0, self.0.range.1 - 1);
        let (end, start) = self.with_spec(|spec| self.original_cuts(&Series::new(self, spec)?, cut))?;
        Ok((self.part((DAWN, end), (cut, DUSK))?, self.part((start, DUSK), (DAWN, cut))?))
    }

    /// Where the first half ends and the second starts, among the original times. A half has to hold the original
    /// of an occurrence that was moved into it across the cut, and needs none that was moved out.
    fn original_cuts(&self, series: &Series, cut: i64) -> Result<(i64, i64)> {
        let crossing = |span: (i64, i64)| -> Result<Vec<i64>> {
            let originals = series.moved_into(span)?.into_iter().map(|(was, _)| was);
            Ok(sorted(originals.filter(|was| !(span.0..span.1).contains(was)).collect()))
        };
        let (moved_back, moved_on) = (crossing((DAWN, cut))?, crossing((cut, DUSK))?);
        let (mut end, mut start) =
            (moved_back.last().map_or(cut, |last| last + 1), *moved_on.first().unwrap_or(&cut));
        let (outer, budget) = ((start, end), &mut self.budget());
        while let Some(last) = series.unedited.last(outer.0, end, budget)?
            && moved_on.binary_search(&last).is_ok()
        {
            end = last;
        }
        while let Some(first) = series.unedited.first(start, outer.1, budget)?
            && moved_back.binary_search(&first).is_ok()
        {
            start = first + 1;
        }
        Ok((end, start))
    }

    /// The occurrences whose original times are in `kept`, less those that stand in `foreign`.
    fn part(&self, kept: (i64, i64), foreign: (i64, i64)) -> Result<Self> {
        let part = self.changed(&|spec| {
            let budget = &mut self.budget();
            let series = Series::new(self, spec)?;
            let (overrides, unedited) = (overrides_in(&series, kept, budget)?, series.unedited);
            spec.overrides = overrides;
            spec.keep_exceptions_in(kept, budget)?;
            match kept {
                (DAWN, end) => spec.end_before(end, &unedited, budget),
                (start, _) => spec.start_at(start, &unedited, budget),
            }
        })?;
        if part.instants().first(foreign.0, foreign.1, &mut self.budget())?.is_none() {
            return Ok(part);
        }
        part.with_overrides(&|series| series.after(Edit::Skip, &series.standing_in(&[foreign])?))
    }
}

/// The overrides of the occurrences in a half-open span. One that names none goes by its key.
fn overrides_in(series: &Series, (from, to): (i64, i64), budget: &mut Budget) -> Result<Vec<Override>> {
    let spec = series.spec;
    let mut is_kept: Vec<bool> =
        spec.overrides.iter().map(|one| (from..to).contains(&one.key.instant(spec.zone))).collect();
    for claim in series.claims.iter().filter(|claim| claim.span.0 < to && claim.span.1 > from) {
        is_kept[claim.index] = true;
    }
    // A date at the cut may have all of its occurrences on the other side.
    for (one, is_kept) in spec.overrides.iter().zip(&mut is_kept).filter(|(_, is_kept)| **is_kept) {
        let spans = spec.named_by(one.key);
        if spans.iter().any(|span| span.0 < from || span.1 > to) {
            *is_kept = false;
            for (start, end) in spans {
                *is_kept |= series.unedited.first(start.max(from), end.min(to), budget)?.is_some();
            }
        }
    }
    Ok(spec.overrides.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(one, _)| *one).collect())
}

/// A search jumps over the empty years before the first point, where a count would go through them.
fn count_before(points: &Set, end: i64, budget: &mut Budget) -> Result<u64> {
    points.first(DAWN, end, budget)?.map_or(Ok(0), |first| points.count(first, end, budget))
}

/// The wall time that divides a zone's wall times as `instant` divides their instants, under any policy.
fn dividing_wall(instant: i64, zone: Zone) -> Option<i64> {
    zone.segment(instant).plain().contains(&instant).then(|| zone.wall(instant))
}

impl Spec<'_> {
    /// Whether its occurrences are at the wall times that its source has.
    fn is_in_place(&self) -> bool {
        self.reschedule.is_none() && self.offset.is_none() && self.file_zone().is_none()
    }

    /// Drops the exceptions that cannot remove anything in a half-open span.
    fn keep_exceptions_in(&mut self, (from, to): (i64, i64), budget: &mut Budget) -> Result<()> {
        for exception in std::mem::take(&mut self.except) {
            let windows = Self::exceptions(std::slice::from_ref(&exception), budget)?.into_list();
            if windows.is_none_or(|windows| windows.iter().any(|(start, end)| *start < to && *end > from)) {
                self.except.push(exception);
            }
        }
        let (zone, is_in_place) = (self.running_zone(), self.is_in_place());
        if let Source::Rule(recurrence) = &mut self.source
            && is_in_place
        {
            let is_all_day = recurrence.is_all_day();
            recurrence.exdates.retain(|date| {
                let (start, length) = match date.is_date || is_all_day {
                    true => (start_of(date.day()), DAY),
                    false => (date.wall_in(zone), 1),
                };
                // At a change of clocks, only the policy knows on which side a wall time falls.
                let ends = plain_instant(zone, start).zip(plain_instant(zone, start + length));
                ends.is_none_or(|(start, end)| start < to && end > from)
            });
        }
        Ok(())
    }

    /// `unedited` has its occurrences as they are now.
    fn end_before(&mut self, cut: i64, unedited: &Set, budget: &mut Budget) -> Result<()> {
        let (from, to) = self.bounds()?;
        if cut >= to {
            return Ok(());
        }
        if self.limit.is_some() || cut <= from {
            self.limit = Some(count_before(unedited, cut, budget)?);
        }
        if let Some((recurrence, walls, wall)) = self.rule_cut_at(cut)
            && recurrence.rules[0].count.is_some()
        {
            recurrence.rules[0].set("COUNT", &count_before(&walls, wall, budget)?.to_string())?;
        }
        if cut > from {
            self.end = Some(match self.midnight_for(cut, unedited, budget)? {
                Ok(date) => Time::of_day(day_of(date.millis) - 1),
                Err(last) => Time::local(last, self.zone),
            });
        }
        Ok(())
    }

    fn start_at(&mut self, cut: i64, unedited: &Set, budget: &mut Budget) -> Result<()> {
        let (from, to) = self.bounds()?;
        if cut <= from {
            return Ok(());
        }
        if cut >= to {
            (self.end, self.limit) = (None, Some(0));
        } else if let Some(limit) = self.limit {
            self.limit = Some(limit - count_before(unedited, cut, budget)?);
        }
        let bound = self.midnight_for(cut, unedited, budget)?.unwrap_or(Time::local(cut, self.zone));
        if self.restart_rule(cut, to, bound, budget)? || self.restart_interval(cut, to, budget)? {
            return Ok(());
        }
        if self.counts_from_start() {
            self.anchor = self.start.or(Some(match self.source {
                Source::Every(every) => interval::default_anchor(every, self.zone),
                _ => Time::of_day(0),
            }));
        }
        self.start = Some(bound);
        Ok(())
    }

    /// The date of `cut`, if its start would divide the occurrences alike. That bound still holds when the time
    /// of day changes. Otherwise an instant after which none comes before `cut`.
    fn midnight_for(
        &self,
        cut: i64,
        unedited: &Set,
        budget: &mut Budget,
    ) -> Result<std::result::Result<Time, i64>> {
        let date = Time::of_day(day_of(self.zone.wall(cut)));
        let midnight = date.instant(self.zone);
        let is_inside =
            self.start.is_none_or(|start| start.instant(self.zone) < midnight) && date.millis > EARLIEST;
        Ok(match unedited.last(midnight, cut, budget)? {
            None if midnight <= cut && is_inside => Ok(date),
            last => Err(last.unwrap_or(cut - 1)),
        })
    }

    /// Its recurrence, the wall times of that, and the wall time at `cut`; if it is one rule whose own
    /// occurrences divide there.
    fn rule_cut_at(&mut self, cut: i64) -> Option<(&mut Recurrence, Set, i64)> {
        let wall = dividing_wall(cut, self.running_zone()).filter(|_| self.is_in_place())?;
        let origin = self.origin().map_or(0, |origin| origin.wall_millis(&self.zone));
        let Source::Rule(recurrence) = &mut self.source else { return None };
        let ([rule], []) = (&recurrence.rules[..], &recurrence.exrules[..]) else { return None };
        let walls =
            rrule::walls(rule, recurrence.start.map_or(origin, |start| start.wall), recurrence.is_all_day());
        Some((recurrence, walls, wall))
    }

    /// Has a rule start afresh at its first occurrence from `cut` on, so that a new `start` changes its time.
    /// Says whether that could be done with no occurrence changing. `bound` is a start that only cuts.
    fn restart_rule(&mut self, cut: i64, to: i64, bound: Time, budget: &mut Budget) -> Result<bool> {
        let (zone, has_start) = (self.running_zone(), self.start.is_some());
        let Some((recurrence, walls, wall)) = self.rule_cut_at(cut) else { return Ok(false) };
        let Some(first) = walls.first(wall, END, budget)? else { return Ok(false) };
        let is_clear = |instant: i64| instant < to && dividing_wall(instant, zone).is_some();
        let fits = match recurrence.start {
            Some(start) => !start.is_date || first % DAY == 0,
            None => recurrence.dates.is_empty(),
        };
        let rule = &mut recurrence.rules[0];
        // A day that stands in for a missing one does not say which that was.
        if !(fits && rule.skip == Skip::Omit && plain_instant(zone, first).is_some_and(is_clear)) {
            return Ok(false);
        }
        if let Some(count) = rule.count {
            rule.set("COUNT", &(count - count_before(&walls, first, budget)?).to_string())?;
        }
        recurrence.start = recurrence.start.map(|start| Stamp { wall: first, ..start });
        self.start = match recurrence.start {
            Some(_) => (has_start || !recurrence.dates.is_empty()).then_some(bound),
            None => Some(Time::of_wall(first)),
        };
        self.anchor = None;
        Ok(true)
    }

    /// As [`restart_rule`](Self::restart_rule), for an interval.
    fn restart_interval(&mut self, cut: i64, to: i64, budget: &mut Budget) -> Result<bool> {
        let (zone, &Source::Every(every)) = (self.zone, &self.source) else { return Ok(false) };
        let instants = self.sourced(budget)?.into_instants(zone, self.policy());
        let Some(first) = instants.first(cut, to.min(END - DAY), budget)? else { return Ok(false) };
        let day_of_month = |wall: i64| day_of(wall) - Month::of(day_of(wall)).first;
        let anchor = self.origin().map_or(0, |origin| origin.wall_millis(&zone));
        let keeps_phase = match (every.months(), every.days(), every.millis(), dividing_wall(first, zone)) {
            (0, 0, ..) | (0, _, 0, Some(_)) => true,
            (_, 0, 0, Some(wall)) => day_of_month(wall) == day_of_month(anchor),
            _ => false,
        };
        if keeps_phase && self.is_in_place() {
            (self.anchor, self.start) = (None, Some(Time::local(first, zone)));
        }
        Ok(keeps_phase && self.is_in_place())
    }
}
