//! iCalendar's dates and times: all-day, floating, in UTC, or in a named zone.

use super::event::read_duration;
use super::lines::{Line, LineZone};
use super::zone_names::recognise;
use crate::error::{Result, error};
use crate::language::{Meaning, key};
use crate::text::{split, split_once, strip_prefix, strip_suffix, trim, without};
use crate::time::civil::{Day, day_of, start_of};
use crate::time::dst::instant_of;
use crate::time::{Duration, Kind, SECOND, Time, Zone, parse_written};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// As written, so that a time in a gap keeps its wall time on other days.
    pub wall: i64,
    /// `None` for a date or a floating time, which take the zone of whatever they belong to.
    pub zone: Option<Zone>,
    pub is_date: bool,
    /// Written with `Z`: the time is an instant, and says nothing of where it is shown.
    pub is_utc: bool,
    /// How long this one occurrence lasts, where it is a period.
    pub length: Option<Duration>,
}

impl Stamp {
    pub(super) fn floating(wall: i64) -> Self {
        Self { wall, zone: None, is_date: false, is_utc: false, length: None }
    }

    pub(crate) fn in_zone(wall: i64, zone: Zone) -> Self {
        Self { zone: Some(zone), is_utc: zone == Zone::UTC, ..Self::floating(wall) }
    }

    pub(crate) fn of_time(time: Time) -> Self {
        let wall = time.millis.div_euclid(SECOND) * SECOND;
        match time.kind {
            Kind::Instant => Self::in_zone(wall, Zone::UTC),
            kind => Self { is_date: kind == Kind::Date, ..Self::floating(wall) },
        }
    }

    pub(crate) fn to_time(self) -> Time {
        match self.zone {
            _ if self.is_date => Time::of_day(self.day()),
            Some(zone) => Time::from_epoch_millis(self.instant(zone)),
            None => Time::of_wall(self.wall),
        }
    }

    /// Reads one value, which is in `zone` unless it says otherwise.
    pub(crate) fn parse(text: &str, zone: Option<Zone>) -> Result<Self> {
        // Feeds put `Z` after dates, and a zone's closing quote after the value.
        let text = text.strip_suffix('"').unwrap_or(text);
        let text = strip_suffix(text, "Z").filter(|date| trim(date).len() == 8).unwrap_or(text);
        let (time, offset) = parse_written(text).map_err(|error| match error.code() {
            crate::ErrorCode::Syntax => error.hinting(key::STAMP_HINT),
            _ => error,
        })?;
        let is_date = time.kind == Kind::Date;
        Ok(Self {
            // iCalendar has whole seconds.
            wall: (time.millis + offset.unwrap_or(0)).div_euclid(SECOND) * SECOND,
            zone: offset
                .map(|offset| if offset == 0 { Zone::UTC } else { Zone::fixed(offset) })
                .or(zone.filter(|_| !is_date)),
            is_date,
            is_utc: offset == Some(0),
            length: None,
        })
    }

    /// Reads a line that holds one date or time.
    pub(crate) fn from_line(line: &Line) -> Result<Self> {
        let zone = zone_of(line)?;
        line.read(|value| Self::parse(value, zone)).map(|stamp| stamp.as_declared(line))
    }

    /// Some programs write a date as its midnight, and still declare it with VALUE=DATE.
    fn as_declared(self, line: &Line) -> Self {
        let is_date =
            !self.is_date && self.wall == start_of(self.day()) && line.has_parameter("VALUE", "DATE");
        if is_date { Self { is_date, ..Self::floating(self.wall) } } else { self }
    }

    /// Visits each value of a line's list.
    pub(crate) fn each_in_line(line: &Line, visit: &mut dyn FnMut(Self) -> Result<()>) -> Result<()> {
        let zone = zone_of(line)?;
        line.read(|list| {
            split(list, b',').filter(|item| !trim(item).is_empty()).try_for_each(|item| {
                let (start, end) =
                    split_once(item, b'/').map_or((item, None), |(start, end)| (start, Some(end)));
                let start = Self::parse(start, zone).map_err(|error| error.at(list, start))?;
                let length =
                    end.map(|end| start.length_to(end).map_err(|error| error.at(list, end))).transpose()?;
                let length = length.filter(|_| line.is("RDATE"));
                visit(Self { length, ..start.as_declared(line) }).map_err(|error| error.at(list, item))
            })
        })
    }

    pub(crate) fn day(&self) -> Day {
        day_of(self.wall)
    }

    /// The instant, if a time with no zone of its own is in `home`.
    pub(crate) fn instant(&self, home: Zone) -> i64 {
        instant_of(self.zone.unwrap_or(home), self.wall, false)
    }

    /// Whether this is a wall time in `home`, and not an instant given somewhere else.
    pub(crate) fn is_local_to(&self, home: Zone) -> bool {
        self.zone.is_none_or(|zone| zone.same_rules(&home))
    }

    /// What the clock in `home` reads at this time.
    pub(crate) fn wall_in(&self, home: Zone) -> i64 {
        if self.is_local_to(home) { self.wall } else { home.wall(self.instant(home)) }
    }

    /// The length of a period that starts here, from the end or duration after its slash.
    fn length_to(&self, end: &str) -> Result<Duration> {
        if !trim(end).starts_with(|first: char| first.is_ascii_digit()) {
            return read_duration(end);
        }
        let (end, home) = (Self::parse(end, self.zone)?, self.zone.unwrap_or(Zone::UTC));
        let length = if self.is_date { end.wall - self.wall } else { end.instant(home) - self.instant(home) };
        if length < 0 {
            return Err(error!(Invalid, key::END_FIRST));
        }
        Duration::elapsed(length)
    }

    /// A content line's name and parameters for values like this one, up to the colon.
    pub(super) fn heading(&self, name: &str) -> String {
        let name = [name, if self.length.is_some() { ";VALUE=PERIOD" } else { "" }].concat();
        match self.zone.filter(|_| !self.is_utc) {
            _ if self.is_date && self.length.is_none() => format!("{name};VALUE=DATE:"),
            Some(zone) if zone.iana_name().is_none() => format!("{name};TZID=\"{zone}\":"),
            Some(zone) => format!("{name};TZID={zone}:"),
            None => format!("{name}:"),
        }
    }

    pub(crate) fn value(&self) -> String {
        let kind = match (self.is_date, self.is_utc) {
            (true, _) => Kind::Date,
            (_, true) => Kind::Instant,
            _ => Kind::Wall { second_pass: false },
        };
        let start = without(&Time { millis: self.wall, nanos: 0, kind }.to_string(), |mark| {
            matches!(mark, '-' | ':')
        });
        if let Some(length) = self.length { format!("{start}/{length}") } else { start }
    }

    pub(crate) fn to_line(self, name: &str) -> String {
        self.heading(name) + &self.value()
    }
}

/// The value of a line's TZID. Some programs leave out the `=`.
pub(super) fn zone_name<'a>(line: &'a Line) -> Option<&'a str> {
    line.parameters().find_map(tzid).filter(|name| !name.is_empty())
}

fn tzid<'a>((name, value): (&'a str, &'a str)) -> Option<&'a str> {
    strip_prefix(name, "TZID").map(|rest| if rest.is_empty() { value } else { rest })
}

/// The bundled zone that a line's TZID names. Any parameter that could change the meaning unseen is refused.
fn zone_of(line: &Line) -> Result<Option<Zone>> {
    const PARAMETERS: [&str; 3] = ["TZID", "VALUE", "RANGE"];
    let mut zone = None;
    for (name, value) in line.parameters() {
        let is_known = || {
            let known = [PARAMETERS[1], PARAMETERS[2], "LANGUAGE", "TYPE"];
            strip_prefix(name, "X-").is_some() || known.iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        if let Some(named) = tzid((name, value)) {
            zone.get_or_insert(named);
        } else if !is_known() {
            let error = error!(Syntax, key::UNKNOWN_PARAMETER, Meaning::excerpt(name));
            return Err(line.blame(error.suggesting(name, &PARAMETERS), name));
        }
    }
    match (&line.zone, zone.filter(|name| !name.is_empty())) {
        (Some(LineZone::Bundled(zone)), _) => Ok(Some(*zone)),
        (None, Some(name)) => {
            let zone = Zone::named(name).or_else(|error| recognise(name).ok_or(error));
            zone.map(Some).map_err(|error| line.blame(error, name))
        }
        _ => Ok(None),
    }
}
