//! One event's times, read as calendar programs read them.

use std::sync::Arc;

use super::compile::walls;
use super::file::{Component, File};
use super::lines::{Line, LineZone};
use super::rule::{Frequency, Rule};
use super::set::Recurrence;
use super::stamp::Stamp;
use super::vtimezone::FileZone;
use crate::Limits;
use crate::error::Result;
use crate::points::Budget;
use crate::text::trim;
use crate::time::civil::day_of;
use crate::time::{DAY, Duration, EARLIEST, END, HOUR, MINUTE, SECOND, Time, Zone};

pub(crate) struct Event {
    /// Its times have bundled zones, or float. Those that float are in its `file_zone`, if it has one.
    pub recurrence: Recurrence,
    /// How far the wall clock moves while it lasts.
    pub wall_length: Duration,
    /// The zone that it is shown in, where that is not its own.
    pub shown_in: Option<Zone>,
    /// The zone of a floating event's wall times, for comparing them with instants.
    pub runs_in: Zone,
    /// Its start as it was written in UTC, if it now has the feed's zone.
    utc_start: Option<i64>,
    /// Whether an RDATE has a length. The times that name such instances are then not dates.
    has_periods: bool,
    /// The unknown zone that its length depends on, though its dates do not.
    pub doubted: Option<Arc<FileZone>>,
}

pub(crate) struct EventReader<'a> {
    pub file: &'a File<'a>,
    pub limits: &'a Limits,
    pub budget: Budget,
}

impl EventReader<'_> {
    /// Times in UTC are read in `feed_zone`.
    pub(crate) fn read(&mut self, component: &Component, feed_zone: Option<Zone>) -> Result<Event> {
        let mut event = Event {
            recurrence: Recurrence::default(),
            wall_length: Duration::default(),
            shown_in: None,
            runs_in: feed_zone.unwrap_or(Zone::UTC),
            utc_start: None,
            has_periods: component
                .lines
                .iter()
                .any(|line| line.value_if("RDATE").is_some_and(|dates| dates.contains('/'))),
            doubted: None,
        };
        let is_list = |line: &&Line| line.is("RDATE") || line.is("EXDATE");
        for line in component.lines.iter().filter(|line| !is_list(line)) {
            event.recurrence.add_line(line, true, self.limits)?;
        }
        let is_all_day = component.has("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE");
        if let Some(line) = component.find("DTSTART").or(component.find("RECURRENCE-ID")) {
            let start = event.recurrence.start.map_or_else(|| Stamp::from_line(line), Ok)?;
            let start = self.midnight(start).filter(|_| is_all_day).unwrap_or(start);
            event.recurrence.start = Some(start);
            event.recurrence.file_zone = own_zone(start, line).cloned();
            self.take_feed_zone(&mut event, feed_zone)?;
        }
        for line in component.lines.iter().filter(is_list) {
            let mut dates = Vec::new();
            Stamp::each_in_line(line, &mut |date| {
                self.localise(&event, date, line).map(|date| dates.push(date))
            })?;
            let Recurrence { dates: added, exdates: removed, .. } = &mut event.recurrence;
            if line.is("RDATE") { added } else { removed }.append(&mut dates);
        }
        self.localise_untils(&mut event, component)?;
        self.read_length(&mut event, component)?;
        Ok(event)
    }

    /// A start in UTC gets the feed's zone, unless its rule names the days or hours of UTC.
    fn take_feed_zone(&mut self, event: &mut Event, feed_zone: Option<Zone>) -> Result<()> {
        let Some(start) = event.recurrence.start else { return Ok(()) };
        event.runs_in = start.zone.unwrap_or(event.runs_in);
        let Some(zone) = feed_zone.filter(|zone| start.is_utc && !zone.same_rules(&Zone::UTC)) else {
            return Ok(());
        };
        let local = zone.wall(start.wall);
        let mut stays = Time::local(start.wall, zone).millis != writable(local);
        for rule in &event.recurrence.rules {
            let mut fits = |wall: i64| walls(rule, wall, false).contains(wall, &mut self.budget);
            stays |= !fits(local)? && fits(start.wall)?;
        }
        if stays {
            event.shown_in = Some(zone);
        } else {
            event.recurrence.start = Some(Stamp::in_zone(local, zone));
            (event.runs_in, event.utc_start) = (zone, Some(start.wall));
        }
        Ok(())
    }

    /// The date of which this time is the local midnight. If it is in UTC, the file's zones say so; with none,
    /// any zone that people live in will do.
    fn midnight(&self, time: Stamp) -> Option<Stamp> {
        let mut local = self.local_walls(time).peekable();
        let wall = match time.wall.rem_euclid(DAY) {
            _ if !time.is_utc => Some(time.wall).filter(|wall| wall % DAY == 0),
            _ if local.peek().is_some() => local.chain([time.wall]).find(|wall| wall % DAY == 0),
            hours if hours % (15 * MINUTE) != 0 => None,
            hours => Some(time.wall + if hours > 12 * HOUR || hours == 11 * HOUR { DAY } else { 0 }),
        };
        wall.map(|wall| Stamp::of_time(Time::of_day(day_of(writable(wall)))))
    }

    /// What the clocks of the file's own zones read at a time in UTC.
    fn local_walls(&self, time: Stamp) -> impl Iterator<Item = i64> {
        let wall = move |home: &LineZone| match home {
            LineZone::Bundled(zone) => (!zone.same_rules(&Zone::UTC)).then(|| zone.wall(time.wall)),
            LineZone::OfFile(zone) => (zone.doubt == 0).then(|| zone.wall(time.wall)),
        };
        self.file.homes.iter().filter_map(wall)
    }

    /// A time from `line`, as the event's own times are written.
    pub(crate) fn localise(&self, event: &Event, time: Stamp, line: &Line) -> Result<Stamp> {
        match self.translate(event, time, own_zone(time, line)) {
            (_, Some(unknown)) => Err(unknown.refusal()),
            (time, None) => Ok(time),
        }
    }

    /// Also gives an unknown zone, if the answer depends on one. The time is then the earliest that it may be.
    fn translate(
        &self,
        event: &Event,
        time: Stamp,
        zone: Option<&Arc<FileZone>>,
    ) -> (Stamp, Option<Arc<FileZone>>) {
        let home = event.recurrence.file_zone.as_ref();
        if event.recurrence.is_all_day() {
            let date = self.midnight(time).filter(|_| time.is_utc && !event.has_periods);
            return (date.unwrap_or(time), None);
        }
        // A program that wrote the start in UTC may have kept to UTC's clock since.
        if let Some((utc, start)) = event.utc_start.zip(event.recurrence.start)
            && time.is_utc
            && (time.wall - utc) % DAY == 0
            && event.recurrence.rules.iter().all(|rule| rule.frequency >= Frequency::Daily)
            && let wall = time.wall + start.wall - utc
            && wall != event.runs_in.wall(time.wall)
        {
            return (Stamp { wall: writable(wall), length: time.length, ..start }, None);
        }
        let instant = match (zone, time.zone, home) {
            (Some(zone), _, Some(home)) if Arc::ptr_eq(zone, home) => return (time, None),
            (Some(zone), ..) => zone.instant(time.wall),
            (None, Some(zone), Some(_)) => time.instant(zone),
            _ => return (time, None),
        };
        let moved =
            home.map_or(Stamp::in_zone(instant, Zone::UTC), |home| Stamp::floating(home.wall(instant)));
        let unknown = zone.into_iter().chain(home).find(|zone| zone.doubt > 0);
        (Stamp { wall: writable(moved.wall), length: time.length, ..moved }, unknown.cloned())
    }

    fn localise_untils(&mut self, event: &mut Event, component: &Component) -> Result<()> {
        let Some(start) = event.recurrence.start else { return Ok(()) };
        for is_exclusion in [false, true] {
            let mut rules = std::mem::take(event.recurrence.rules_mut(is_exclusion));
            let outcome = rules.iter_mut().try_for_each(|rule| self.localise_until(event, start, rule));
            outcome
                .map_err(|error| component.find("DTSTART").map_or(error.clone(), |line| line.fault(error)))?;
            *event.recurrence.rules_mut(is_exclusion) = rules;
        }
        Ok(())
    }

    fn localise_until(&mut self, event: &Event, start: Stamp, rule: &mut Rule) -> Result<()> {
        let Some(written) = rule.until.filter(|until| until.zone.is_some()) else { return Ok(()) };
        let (mut until, unknown) = self.translate(event, written, None);
        if start.is_date
            && written.is_utc
            && let Some(last_second) = self.local_walls(written).find(|wall| (wall + SECOND) % DAY == 0)
        {
            until = Stamp::of_time(Time::of_day(day_of(writable(last_second))));
        } else if let Some(unknown) = unknown
            && let (from, to) = (until.wall + 1, until.wall + 1 + unknown.doubt)
            && walls(rule, start.wall, false).first(from, to, &mut self.budget)?.is_some()
        {
            return Err(unknown.refusal());
        } else if event.utc_start.is_some() && until != written {
            if rule.frequency < Frequency::Daily {
                return Ok(());
            }
            until = Stamp::in_zone(writable(until.instant(event.runs_in).max(written.wall)), Zone::UTC);
        }
        if until == written { Ok(()) } else { rule.set("UNTIL", &until.value()) }
    }

    /// An event that ends before it starts takes no time.
    fn read_length(&mut self, event: &mut Event, component: &Component) -> Result<()> {
        let Some((start, line)) = event.recurrence.start.zip(component.find("DTEND")) else {
            event.recurrence.length =
                component.find("DURATION").map(|line| line.read(read_duration)).transpose()?;
            event.wall_length = event.recurrence.length.unwrap_or_default();
            return Ok(());
        };
        let written = Stamp::from_line(line)?;
        let is_wall = start.zone.is_none() && event.recurrence.file_zone.is_none() && !written.is_utc;
        let (end, unknown) = match () {
            _ if is_wall || (start.is_date && self.midnight(written).is_none()) => {
                (Stamp::floating(written.wall), None)
            }
            _ if written.is_utc && event.utc_start.is_some() => (written, None),
            _ => self.translate(event, written, own_zone(written, line)),
        };
        let wall = end.wall_in(event.runs_in);
        if let Some(unknown) = &unknown
            && day_of(wall - 1).max(start.day()) < day_of(wall - 1 + unknown.doubt)
        {
            return Err(line.fault(unknown.refusal()));
        }
        let elapsed = match &event.recurrence.file_zone {
            Some(zone) => zone.instant(wall) - zone.instant(start.wall),
            None if start.zone.is_some() => end.instant(event.runs_in) - start.instant(event.runs_in),
            None => wall - start.wall,
        };
        let length = |millis: i64| Duration::from_millis(millis.max(0) as u64);
        event.wall_length = length(wall - start.wall);
        event.recurrence.length = Some(match start.is_date && elapsed % DAY == 0 {
            true => Duration::from_days(day_of(elapsed.max(0))),
            false => length(elapsed),
        });
        event.doubted = unknown;
        Ok(())
    }
}

/// Another zone can take a time out of years 1 to 9999, as it does the `99991231T235959Z` that stands for "never".
fn writable(wall: i64) -> i64 {
    wall.clamp(EARLIEST, END - SECOND)
}

/// The zone of a time from this line, if that is not bundled.
fn own_zone<'a>(time: Stamp, line: &'a Line) -> Option<&'a Arc<FileZone>> {
    line.file_zone().filter(|_| !time.is_date && time.zone.is_none())
}

/// Feeds misplace the `T`, as in `PT1D` and `P1DT`. A negative length is none.
pub(super) fn read_duration(text: &str) -> Result<Duration> {
    let text = trim(text);
    let retry = |error| {
        let plain = text.to_ascii_uppercase().replace('T', "");
        let Some(last_day) = plain.rfind(['D', 'W']) else { return Err(error) };
        let (days, time) = plain.split_at(last_day + 1);
        [days, if time.is_empty() { "" } else { "T" }, time].concat().parse().map_err(|_| error)
    };
    if text.starts_with('-') { Ok(Duration::default()) } else { text.parse().or_else(retry) }
}
