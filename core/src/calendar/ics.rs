//! The dates that an iCalendar file's events cover.

use std::sync::Arc;

use super::dates::{Dates, Edge, Year, YearSource};
use super::derived::Operator;
use crate::Limits;
use crate::error::{Result, error};
use crate::points::{Bounded, Budget, Set, Shifted};
use crate::rrule::{Line, Recurrence, Stamp, events, is_cancelled, property};
use crate::text::{digits, strip_prefix, trim};
use crate::time::civil::{Day, END_DAY, day_of, start_of};
use crate::time::dst::{Policy, instant_of};
use crate::time::{Duration, EARLIEST, END, FOREVER, YearSet, Zone};

pub(super) fn read(text: &str, limits: &Limits) -> Result<Dates> {
    let (outside, components) = events(text, &["VEVENT"])?;
    if strip_prefix(trim(text), "BEGIN:").is_none() {
        let error = error!(Syntax, "this is not an iCalendar file, which starts with BEGIN:VCALENDAR")
            .with_hint("pass the file's text, not its name or address");
        return Err(outside.first().map_or(error.clone(), |line| line.fault(error)));
    }
    let events = components.iter().map(|lines| Event::read(lines, limits)).collect::<Result<Vec<_>>>()?;
    let events = latest_revisions(&events);
    let overrides: Vec<&Event> = events.iter().copied().filter(|event| event.replaces.is_some()).collect();

    let [budget, spare] = [limits.steps; 2].map(Budget::new);
    let mut coverage = Coverage { days: Vec::new(), series: Vec::new(), budget, spare };
    let mut is_dropped = vec![false; overrides.len()];
    let overrides_of = |event: &Event| match event.uid {
        "" => 0..0,
        uid => {
            overrides.partition_point(|other| other.uid < uid)
                ..overrides.partition_point(|other| other.uid <= uid)
        }
    };
    for event in events.iter().filter(|event| event.is_cancelled && event.replaces.is_none()) {
        coverage.budget.spend(overrides_of(event).len() as u64)?;
        is_dropped[overrides_of(event)].fill(true);
    }
    for event in events.iter().filter(|event| !event.is_cancelled && event.replaces.is_none()) {
        coverage.add_series(event, &overrides[overrides_of(event)])?;
    }
    for (event, _) in
        overrides.iter().zip(is_dropped).filter(|(event, is_dropped)| !event.is_cancelled && !is_dropped)
    {
        coverage.add_one(event.start, event.length);
    }
    coverage.series.push(Dates::listed(coverage.days));
    Ok(Dates::combined(Operator::Union, coverage.series).cached())
}

/// The events that no higher SEQUENCE supersedes, by UID and then by the instance that they replace.
fn latest_revisions<'a>(events: &'a [Event<'a>]) -> Vec<&'a Event<'a>> {
    let identity =
        |event: &Event<'a>| (event.uid, event.replaces.map(|replaced| replaced.instant(Zone::UTC)));
    let mut events: Vec<&Event> = events.iter().collect();
    events.sort_unstable_by_key(|event| (identity(event), -event.revision));
    events.dedup_by(|event, kept| {
        !event.uid.is_empty() && identity(event) == identity(kept) && event.revision < kept.revision
    });
    events
}

struct Event<'a> {
    uid: &'a str,
    revision: i64,
    start: Stamp,
    length: Duration,
    recurrence: Recurrence,
    /// RDATE periods, which have lengths of their own.
    periods: Vec<(Stamp, Duration)>,
    is_cancelled: bool,
    /// The instance of a series that this event stands in for.
    replaces: Option<Stamp>,
    /// RANGE=THISANDFUTURE: the change holds for later instances too.
    changes_later_ones: bool,
}

impl<'a> Event<'a> {
    fn read(lines: &'a [Line], limits: &Limits) -> Result<Self> {
        let find = |name: &str| lines.iter().find(|line| line.is(name));
        let (mut recurrence, mut periods) = (Recurrence::default(), Vec::new());
        for line in lines {
            if !line.is("RDATE") {
                recurrence.add_line(line, true, limits)?;
                continue;
            }
            Stamp::each_in_line(line, &mut |start, end| {
                match end {
                    Some(end) => periods.push((start, start.length_to(end)?)),
                    None => recurrence.dates.push(start),
                }
                Ok(())
            })?;
        }
        let replaced = find("RECURRENCE-ID");
        let replaces = replaced.map(Stamp::from_line).transpose()?;
        let Some(start) = recurrence.start.or(replaces) else {
            let error = error!(Invalid, "an event has no DTSTART");
            return Err(lines.first().map_or(error.clone(), |line| line.fault(error)));
        };
        let length = match (find("DTEND"), find("DURATION")) {
            (Some(end), _) => {
                start.length_until(&Stamp::from_line(end)?).map_err(|error| end.fault(error))?
            }
            (_, Some(duration)) => duration.read(str::parse)?,
            _ => Duration::default(),
        };
        Ok(Self {
            uid: property(lines, "UID").unwrap_or_default(),
            revision: property(lines, "SEQUENCE").and_then(digits).unwrap_or(0),
            start,
            length,
            recurrence,
            periods,
            is_cancelled: is_cancelled(lines),
            replaces,
            changes_later_ones: replaced.is_some_and(|line| line.has_parameter("RANGE", "THISANDFUTURE")),
        })
    }
}

struct Coverage {
    /// Half-open spans of days.
    days: Vec<(i64, i64)>,
    series: Vec<Dates>,
    budget: Budget,
    /// For finding where each series starts and ends, which only saves later searches some work.
    spare: Budget,
}

impl Coverage {
    fn add_one(&mut self, start: Stamp, length: Duration) {
        let end = end_day(start.wall, length, start.zone.unwrap_or(Zone::UTC));
        self.days.push((start.day().into(), end.into()));
    }

    fn add_series(&mut self, event: &Event, overrides: &[&Event]) -> Result<()> {
        let zone = event.start.zone.unwrap_or(Zone::UTC);
        let written = &event.recurrence;
        for (start, length) in &event.periods {
            self.budget.spend((written.exdates.len() + overrides.len()) as u64)?;
            let mut removed =
                written.exdates.iter().chain(overrides.iter().flat_map(|event| &event.replaces));
            let names_it = |date: &Stamp| match date.is_date {
                true => date.day() == start.day(),
                false => date.instant(zone) == start.instant(zone),
            };
            if !removed.any(names_it) {
                self.add_one(*start, *length);
            }
        }
        if written.rules.is_empty()
            && written.dates.is_empty()
            && written.exdates.is_empty()
            && overrides.is_empty()
        {
            self.add_one(event.start, event.length);
            return Ok(());
        }
        self.budget.spend(16 * overrides.len() as u64)?;
        let mut recurrence = written.clone();
        recurrence.exdates.extend(overrides.iter().filter_map(|event| event.replaces));
        let walls = recurrence.compile(None, zone, Policy::SHIFT_FIRST, &mut self.budget)?.into_walls(zone);

        let mut piece = Some((-FOREVER, 0, event.length));
        for change in overrides.iter().filter(|event| event.changes_later_ones) {
            let from = change.replaces.map_or(FOREVER, |replaced| replaced.wall_in(zone));
            self.add_piece(&walls, piece, from, zone);
            piece = (!change.is_cancelled).then(|| (from, change.start.wall_in(zone) - from, change.length));
        }
        self.add_piece(&walls, piece, FOREVER, zone);
        Ok(())
    }

    /// Adds the instances from a piece's start up to `to`, moved by its shift and with its length.
    fn add_piece(&mut self, walls: &Set, piece: Option<(i64, i64, Duration)>, to: i64, zone: Zone) {
        let Some((from, by, length)) = piece else { return };
        let starts: Set = Arc::new(Shifted { points: Bounded::of(walls.clone(), from, to), by });
        let ends =
            (starts.first(EARLIEST, END, &mut self.spare), starts.last(EARLIEST, END, &mut self.spare));
        let extent = match ends {
            (Ok(Some(first)), Ok(Some(last))) => (day_of(first), end_day(last, length, zone) + 1),
            (Ok(None), _) => return,
            _ => Dates::ALL_TIME,
        };
        self.series.push(Dates::new(Series { starts, length, zone }, extent));
    }
}

/// The day after the last that an event touches. It covers its first day even if it has no length.
fn end_day(start: i64, length: Duration, zone: Zone) -> Day {
    let end = length.add_to(instant_of(zone, start, false), &zone);
    (day_of(zone.wall(end - 1)).max(day_of(start)) + 1).min(END_DAY)
}

struct Series {
    starts: Set,
    length: Duration,
    zone: Zone,
}

impl YearSource for Series {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        // Of the instances that start on one day, or before the year, the last reaches furthest.
        let mut cover = |from: i64, to: i64, budget: &mut Budget| {
            if let Some(start) = self.starts.last(from, to, budget)? {
                dates = dates | year.between(day_of(start), end_day(start, self.length, self.zone));
            }
            Ok::<_, crate::Error>(())
        };
        cover(start_of(year.first - 1) - self.length.length(31), start_of(year.first), budget)?;
        let mut day = year.first;
        while let Some(start) = self.starts.first(start_of(day), start_of(year.end), budget)? {
            day = day_of(start) + 1;
            cover(start, start_of(day), budget)?;
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let (from, to) = edge.beyond();
        Ok(self.starts.first(start_of(from - 2) - self.length.length(31), start_of(to), budget)?.is_none())
    }
}
