//! An iCalendar text as its events, with the zone of each of their times.

use std::sync::Arc;

use super::lines::{Line, LineZone, lines, property};
use super::stamp::{Stamp, zone_name};
use super::vtimezone::FileZone;
use super::zone_names::{at_end_of_path, recognise, split_offset};
use crate::error::{Error, Result, error};
use crate::language::{Meaning, key, mean};
use crate::text::{digits, without};
use crate::time::{Zone, windows_zones};

/// Far more names that are not bundled than any export has. Further ones stay unknown.
const MOST_NAMES: usize = 256;
const COMPONENTS: [&str; 6] = ["VCALENDAR", "VEVENT", "VTODO", "VJOURNAL", "VTIMEZONE", "VALARM"];

pub(crate) struct File<'a> {
    pub source: &'a str,
    /// The lines that are in no component.
    pub outside: Vec<Line<'a>>,
    pub events: Vec<Component<'a>>,
    /// The zones that it has a VTIMEZONE or an X-WR-TIMEZONE for: where it was probably written.
    pub(super) homes: Vec<LineZone>,
}

/// An event's own lines. Those of its alarms are not about when it happens.
pub(crate) struct Component<'a> {
    begin: &'a str,
    pub lines: Vec<Line<'a>>,
    /// The X-WR-TIMEZONE of its calendar.
    pub feed_zone: Option<Zone>,
}

/// Where the lines inside a component go.
#[derive(Clone, Copy)]
enum Target {
    Event(usize),
    Zone(usize),
    /// With how many events came before it.
    Calendar(usize),
    Nowhere,
}

impl<'a> File<'a> {
    /// `wanted` names the components that count as events.
    pub(crate) fn read(source: &'a str, wanted: &[&str]) -> Result<Self> {
        let mut file = Self { source, outside: lines(source), events: Vec::new(), homes: Vec::new() };
        if !file.outside.iter().any(|line| line.is("BEGIN") || line.is("END")) {
            return Ok(file);
        }
        let (mut definitions, mut feed_zone) = (Vec::<Vec<Line>>::new(), None);
        let mut open: Vec<(Line, Target)> = Vec::new();
        for line in std::mem::take(&mut file.outside) {
            let target = open.last().map(|(_, target)| *target);
            if let Some(kind) = line.component("BEGIN") {
                let is = |name: &&str| name.eq_ignore_ascii_case(kind);
                let inner = match target {
                    _ if wanted.iter().any(is) => {
                        file.events.push(Component {
                            begin: line.written,
                            lines: Vec::new(),
                            feed_zone: None,
                        });
                        Target::Event(file.events.len() - 1)
                    }
                    _ if is(&"VTIMEZONE") => {
                        definitions.push(Vec::new());
                        Target::Zone(definitions.len() - 1)
                    }
                    Some(Target::Zone(index)) => {
                        definitions[index].push(line.clone());
                        Target::Zone(index)
                    }
                    _ if is(&"VCALENDAR") => Target::Calendar(file.events.len()),
                    _ => Target::Nowhere,
                };
                open.push((line, inner));
            } else if let Some(kind) = line.component("END") {
                let closed = closed_by(kind, &open);
                let closed =
                    closed.ok_or_else(|| line.fault(error!(Syntax, key::UNPAIRED, "END", "BEGIN")))?;
                if let Target::Calendar(first) = open[closed].1 {
                    let zone = feed_zone.take();
                    file.events[first..].iter_mut().for_each(|event| event.feed_zone = zone);
                    file.homes.extend(zone.map(LineZone::Bundled).filter(|_| file.homes.len() < MOST_NAMES));
                }
                open.truncate(closed);
            } else {
                match target {
                    None => file.outside.push(line),
                    // Feeds write `RRULE:` and `DTEND:` for events that have none.
                    Some(_) if line.is_blank() => {}
                    Some(Target::Event(index)) => file.events[index].lines.push(line.detached()),
                    Some(Target::Zone(index)) => definitions[index].push(line.detached()),
                    Some(Target::Calendar(_)) => {
                        let name = line.value_if("X-WR-TIMEZONE").map(plain_name);
                        feed_zone = name
                            .and_then(|name| Zone::find(&name).or_else(|| recognise(&name)))
                            .or(feed_zone);
                    }
                    Some(Target::Nowhere) => {}
                }
            }
        }
        if let Some((begin, _)) = open.pop() {
            return Err(
                begin.fault(error!(Syntax, key::UNPAIRED, "BEGIN", "END").hinting(key::CUT_SHORT_HINT))
            );
        }
        file.find_zones(&definitions);
        Ok(file)
    }

    /// Makes one event of the lines that are in no component.
    pub(super) fn gather_loose_lines(&mut self) -> Result<()> {
        self.outside
            .iter()
            .filter(|line| !line.is_bare_rule())
            .try_for_each(|line| line.check_name(false))?;
        let lines = self.outside.drain(..).map(Line::detached).collect();
        self.events.push(Component { begin: self.source, lines, feed_zone: None });
        Ok(())
    }

    /// Says what each TZID means: a bundled zone, or else its VTIMEZONE, or else the zone that it seems to name.
    fn find_zones(&mut self, definitions: &[Vec<Line>]) {
        let mut known: Vec<(String, LineZone)> = Vec::new();
        let mut unbundled = 0;
        let mut find = |name: &str, definition: Option<&[Line]>| {
            let place = known.binary_search_by(|(other, _)| other.as_str().cmp(name));
            let Err(place) = place else { return place.ok().map(|place| known[place].1.clone()) };
            let bundled = if name.starts_with('/') { at_end_of_path(name) } else { Zone::find(name) };
            unbundled += usize::from(bundled.is_none());
            let of_file = |zone| LineZone::OfFile(Arc::new(zone));
            let zone = match bundled {
                None if unbundled > MOST_NAMES => return Some(of_file(FileZone::unknown(name, None))),
                _ => (bundled.map(LineZone::Bundled))
                    .or_else(|| FileZone::defined(name, definition?).map(of_file))
                    .or_else(|| recognise(name).map(LineZone::Bundled))
                    .unwrap_or_else(|| of_file(FileZone::unknown(name, split_offset(name).0))),
            };
            if known.len() < 4 * MOST_NAMES {
                known.insert(place, (name.to_owned(), zone.clone()));
            }
            Some(zone)
        };
        for lines in definitions {
            let zone = property(lines, "TZID").and_then(|name| find(&plain_name(name), Some(lines)));
            self.homes.extend(zone.filter(|_| self.homes.len() < MOST_NAMES));
        }
        let of_events = self.events.iter_mut().flat_map(|event| &mut event.lines);
        for line in of_events.chain(&mut self.outside) {
            line.zone = zone_name(line).map(plain_name).and_then(|name| find(&name, None));
        }
    }

    /// Puts a bundled zone in place of each that the file defines, where one agrees with it from the first of its
    /// times on. It must be `only`, if that is given.
    pub(super) fn prefer_bundled_zones(&mut self, only: Option<Zone>) {
        for home in &self.homes {
            let LineZone::OfFile(zone) = home else { continue };
            let of_events = self.events.iter_mut().flat_map(|event| &mut event.lines);
            let is_in_it = |line: &&mut Line| line.file_zone().is_some_and(|own| Arc::ptr_eq(own, zone));
            let lines: Vec<&mut Line> = of_events.chain(&mut self.outside).filter(is_in_it).collect();
            let first = lines.iter().filter_map(|line| Some(Stamp::from_line(line).ok()?.wall)).min();
            let Some(first) = first.filter(|_| zone.doubt == 0) else { continue };
            let (like, is_same) = likeness(zone, first, only);
            if is_same && only.is_none_or(|only| only.same_rules(&like)) {
                lines.into_iter().for_each(|line| line.zone = Some(LineZone::Bundled(like)));
            }
        }
    }

    /// Points an error from reading `event` into the whole text.
    #[cold]
    pub(crate) fn locate(&self, event: &Component, error: Error) -> Error {
        let line = event.lines.iter().find(|line| Some(line.written) == error.text());
        error.at(self.source, line.map_or(event.begin, |line| line.written))
    }
}

/// The bundled zone that is most like this one from the wall time `from` on, and whether it is the same.
pub(super) fn likeness(zone: &FileZone, from: i64, only: Option<Zone>) -> (Zone, bool) {
    let usual =
        recognise(&zone.name).into_iter().chain(windows_zones().filter_map(|(.., zone)| Zone::find(zone)));
    zone.likeness(zone.instant(from), &mut only.into_iter().chain(usual.filter(|_| only.is_none())))
}

/// Which of the open components an END closes. One that was left open ends with that around it, and a misspelt
/// END closes the innermost.
fn closed_by(kind: &str, open: &[(Line, Target)]) -> Option<usize> {
    let is = |name: &str| name.eq_ignore_ascii_case(kind);
    let nearest = open
        .iter()
        .rev()
        .take(COMPONENTS.len())
        .position(|(begin, _)| begin.component("BEGIN").is_some_and(is));
    let depth = nearest.or((!COMPONENTS.into_iter().any(is)).then_some(0))?;
    open.len().checked_sub(depth + 1)
}

/// A zone's name is escaped in a VTIMEZONE, and quoted in a parameter.
fn plain_name(name: &str) -> String {
    without(name, |mark| matches!(mark, '\\' | '"'))
}

impl Component<'_> {
    pub(crate) fn find(&self, name: &str) -> Option<&Line<'_>> {
        self.lines.iter().find(|line| line.is(name))
    }

    pub(crate) fn uid(&self) -> &str {
        property(&self.lines, "UID").unwrap_or_default()
    }

    pub(crate) fn revision(&self) -> i64 {
        property(&self.lines, "SEQUENCE").and_then(digits).unwrap_or(0)
    }

    pub(crate) fn has(&self, name: &str, value: &str) -> bool {
        property(&self.lines, name).is_some_and(|given| given.eq_ignore_ascii_case(value))
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.has("STATUS", "CANCELLED")
    }
}

/// Puts in front of an error's message the line that it points at, and the event there.
#[cold]
pub(crate) fn placed(error: Error, event: Option<&Component>) -> Error {
    let Some(before) = error.text().zip(error.span()).map(|(text, span)| &text.as_bytes()[..span.start])
    else {
        return error;
    };
    let breaks = |mark: u8| before.iter().filter(|byte| **byte == mark).count();
    let line = 1 + breaks(b'\n').max(breaks(b'\r') * usize::from(breaks(b'\n') == 0));
    let uid = event.map(Component::uid).filter(|uid| !uid.is_empty());
    error.within(&|problem| mean!(key::ON_LINE, line, uid.map(shown_whole), problem))
}

/// Outlook's UIDs differ only after a hundred characters.
fn shown_whole(uid: &str) -> Meaning {
    if uid.len() <= 255 && uid.bytes().all(|byte| byte.is_ascii_graphic()) {
        uid.into()
    } else {
        Meaning::excerpt(uid)
    }
}
