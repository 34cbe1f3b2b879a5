//! The dates that events cover.

use std::sync::Arc;

use crate::Limits;
use crate::calendar::dates::{Dates, Edge, Year, YearSource};
use crate::calendar::derived::Operator;
use crate::error::Result;
use crate::points::{Bounded, Budget, Set, Shifted};
use crate::rrule::{Change, Event, EventReader, FileZone, Recurrence, Stamp};
use crate::time::civil::{Day, END_DAY, day_of, start_of};
use crate::time::dst::{instant_of, reached_at};
use crate::time::{Duration, EARLIEST, END, FOREVER, YearSet, Zone};

pub(super) struct Coverage {
    zone: Option<Zone>,
    /// Half-open spans of days.
    days: Vec<(i64, i64)>,
    series: Vec<Dates>,
    /// For finding where each series starts and ends, which only saves later searches some work.
    spare: Budget,
}

/// How an event's wall times become dates.
#[derive(Clone)]
struct View {
    runs_in: Zone,
    /// In place of `runs_in`.
    file_zone: Option<Arc<FileZone>>,
    /// `None` if the dates are those of the wall times.
    shown_in: Option<Zone>,
}

impl View {
    /// Dates and floating times are the same everywhere.
    fn of(event: &Event, zone: Option<Zone>) -> Self {
        let Recurrence { start, file_zone, .. } = &event.recurrence;
        let is_zoned = file_zone.is_some() || start.is_some_and(|start| start.zone.is_some());
        let shown_in = zone
            .or(event.shown_in)
            .filter(|zone| is_zoned && (file_zone.is_some() || !zone.same_rules(&event.runs_in)));
        Self { runs_in: event.runs_in, file_zone: file_zone.clone(), shown_in }
    }

    fn shown(&self, wall: i64) -> i64 {
        self.shown_in.map_or(wall, |zone| match &self.file_zone {
            Some(own) => zone.wall(own.instant(wall)),
            None => zone.wall(instant_of(self.runs_in, wall, false)),
        })
    }

    /// The event's wall time as a date begins.
    fn dawn(&self, day: Day) -> i64 {
        self.shown_in.map_or(start_of(day), |zone| match &self.file_zone {
            Some(own) => own.wall(reached_at(zone, start_of(day))),
            None => self.runs_in.wall(reached_at(zone, start_of(day))),
        })
    }

    /// The half-open span of days that an instance touches. It has its first even if it has no length.
    fn days(&self, start: i64, length: Duration) -> (Day, Day) {
        let first = day_of(self.shown(start));
        let last = day_of(self.shown(length.add_to(start, &Zone::UTC)) - 1);
        (first, (last.max(first) + 1).min(END_DAY))
    }
}

impl Coverage {
    pub(super) fn new(zone: Option<Zone>, limits: &Limits) -> Self {
        Self { zone, days: Vec::new(), series: Vec::new(), spare: Budget::new(limits.steps) }
    }

    pub(super) fn into_dates(mut self) -> Dates {
        self.series.push(Dates::listed(self.days));
        Dates::combined(Operator::Union, self.series).cached()
    }

    /// Whether an event's dates in `zone` may depend on the offset of a zone that is not known.
    pub(super) fn depends_on_zone(event: &Event, zone: Zone) -> bool {
        let (view, recurrence) = (View::of(event, Some(zone)), &event.recurrence);
        let (Some(start), Some(own), None) = (recurrence.start, &view.file_zone, &event.doubted) else {
            return true;
        };
        let is_single = recurrence.rules.is_empty() && recurrence.dates.is_empty();
        !is_single
            || view.days(start.wall, event.wall_length)
                != view.days(start.wall + own.doubt, event.wall_length)
    }

    fn add_one(&mut self, view: &View, start: i64, length: Duration) {
        let (first, end) = view.days(start, length);
        self.days.push((first.into(), end.into()));
    }

    pub(super) fn add_first(&mut self, event: &Event) {
        if let Some(start) = event.recurrence.start {
            self.add_one(&View::of(event, self.zone), start.wall, event.wall_length);
        }
    }

    /// An instance whose series is not in the file. Lotus Notes lists its further dates there.
    pub(super) fn add_orphan(&mut self, event: &Event, reader: &mut EventReader) -> Result<()> {
        let listed = Recurrence { rules: Vec::new(), ..event.recurrence.clone() };
        self.add_instances(event, listed, &[], reader)
    }

    /// Adds the instances that nothing replaces. Each change comes with its event, if that is shown.
    pub(super) fn add_series(
        &mut self,
        event: &Event,
        changes: &[(Change, Option<Event>)],
        reader: &mut EventReader,
    ) -> Result<()> {
        let written = &event.recurrence;
        if written.rules.len() + written.dates.len() + written.exdates.len() + changes.len() == 0 {
            self.add_first(event);
            return Ok(());
        }
        let mut recurrence = written.clone();
        recurrence.exdates.extend(changes.iter().map(|(change, _)| change.replaces));
        self.add_instances(event, recurrence, changes, reader)
    }

    fn add_instances(
        &mut self,
        event: &Event,
        mut recurrence: Recurrence,
        changes: &[(Change, Option<Event>)],
        reader: &mut EventReader,
    ) -> Result<()> {
        let view = View::of(event, self.zone);
        let periods: Vec<Stamp> =
            recurrence.dates.iter().filter(|date| date.length.is_some()).copied().collect();
        if !periods.is_empty() {
            let all = reader.instances(event, recurrence.clone())?;
            for period in &periods {
                let start = period.wall_in(event.runs_in);
                if all.contains(start, &mut reader.budget)? {
                    self.add_one(&view, start, period.length.unwrap_or_default());
                }
            }
            recurrence.dates.retain(|date| date.length.is_none());
        }
        let walls = reader.instances(event, recurrence)?;

        let mut piece = Some((-FOREVER, 0, event.wall_length));
        for (change, moved) in changes.iter().filter(|(change, _)| change.changes_later_ones) {
            let from = event.walls_of(change.replaces).0;
            self.add_piece(&walls, piece, from, &view);
            let start = |moved: &Event| Some(moved.recurrence.start?.wall_in(event.runs_in));
            piece = moved.as_ref().and_then(|moved| Some((from, start(moved)? - from, moved.wall_length)));
        }
        self.add_piece(&walls, piece, FOREVER, &view);
        Ok(())
    }

    /// Adds the instances from a piece's start up to `to`, moved by its shift and with its length.
    fn add_piece(&mut self, walls: &Set, piece: Option<(i64, i64, Duration)>, to: i64, view: &View) {
        let Some((from, by, length)) = piece else { return };
        let starts: Set = Arc::new(Shifted { points: Bounded::of(walls.clone(), from, to), by });
        let ends =
            (starts.first(EARLIEST, END, &mut self.spare), starts.last(EARLIEST, END, &mut self.spare));
        let extent = match ends {
            (Ok(Some(first)), Ok(Some(last))) => (view.days(first, length).0, view.days(last, length).1 + 1),
            (Ok(None), _) => return,
            _ => Dates::ALL_TIME,
        };
        self.series.push(Dates::new(Instances { starts, length, view: view.clone() }, extent));
    }
}

struct Instances {
    starts: Set,
    length: Duration,
    view: View,
}

impl YearSource for Instances {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let (mut dates, view) = (YearSet::EMPTY, &self.view);
        // Of the instances that start on one day, or before the year, the last reaches furthest.
        let mut cover = |from: i64, to: i64, budget: &mut Budget| {
            if let Some(start) = self.starts.last(from, to, budget)? {
                let (first, end) = view.days(start, self.length);
                dates = dates | year.between(first, end);
            }
            Ok::<_, crate::Error>(())
        };
        let (mut from, to) = (view.dawn(year.first), view.dawn(year.end));
        cover(view.dawn(year.first - 1) - self.length.length(31), from, budget)?;
        while let Some(start) = self.starts.first(from, to, budget)? {
            from = view.dawn(day_of(view.shown(start)) + 1).max(start + 1);
            cover(start, from, budget)?;
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let (from, to) = edge.beyond();
        Ok(self
            .starts
            .first(start_of(from - 3) - self.length.length(31), start_of(to + 2), budget)?
            .is_none())
    }
}
