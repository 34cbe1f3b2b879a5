//! iCalendar files as calendars: which events count, and what to do with those that cannot be read.

mod coverage;
mod filter;

use coverage::Coverage;
pub(crate) use filter::Filter;

use super::dates::Dates;
use crate::document::Fields;
use crate::error::{Error, ErrorCode, Result, error};
use crate::points::Budget;
use crate::rrule::{Component, Event, EventReader, File, Series, placed};
use crate::text::{strip_prefix, trim};
use crate::{Limits, Zone};

/// The keys that only a file may have.
pub(super) const KEYS: [&str; 4] = ["timezone", "only", "without", "invalid"];
/// How many of the events that are left out are told one by one.
const MOST_TOLD: usize = 20;

pub(crate) struct Feed {
    /// The zone that decides every timed event's dates.
    pub zone: Option<Zone>,
    pub only: Filter,
    pub without: Filter,
    skips_invalid: bool,
    /// Why each of the first few unreadable events was left out.
    pub skipped: Vec<String>,
    pub skipped_count: usize,
}

impl Feed {
    pub(super) fn read(fields: Fields, limits: &Limits) -> Result<(Self, Dates)> {
        let file = fields.require("ics", |text| read_file(text.text()?))?;
        let filter =
            |key| fields.read(key, |filter| Filter::read(filter, &file)).map(Option::unwrap_or_default);
        let invalid =
            fields.read("invalid", |word| word.choice("a way with invalid events", &["error", "skip"]))?;
        let mut feed = Self {
            zone: fields.read("timezone", |name| Zone::named(name.text()?))?,
            only: filter("only")?,
            without: filter("without")?,
            skips_invalid: invalid == Some(1),
            skipped: Vec::new(),
            skipped_count: 0,
        };
        let mut coverage = Coverage::new(feed.zone, limits);
        let mut reader = EventReader { file: &file, limits, budget: Budget::new(limits.steps) };
        for series in file.series() {
            feed.add(&series, &mut reader, &mut coverage).map_err(|error| error.under_key("ics"))?;
        }
        Ok((feed, coverage.into_dates()))
    }

    fn add(&mut self, series: &Series, reader: &mut EventReader, coverage: &mut Coverage) -> Result<()> {
        let file = reader.file;
        // A cancelled series takes its instances along.
        let has_changes = !series.masters.iter().any(|master| master.is_cancelled());
        let changes = if has_changes { &series.changes[..] } else { &[] };
        let masters = series.masters.iter().copied().filter(|master| !master.is_cancelled());
        for (index, master) in masters.map(Some).chain(series.masters.is_empty().then_some(None)).enumerate()
        {
            let is_chosen = master.is_some_and(|master| self.chooses(master, None));
            let event = match master.filter(|_| is_chosen || !changes.is_empty()) {
                Some(master) => self.event(master, is_chosen, reader)?,
                None => None,
            };
            let fail = &mut |change: &Component, error| {
                let matters = is_chosen || self.chooses(change, master);
                if matters { self.fail(file, change, error) } else { Ok(()) }
            };
            let mut instances = Vec::new();
            for change in reader.changes(changes, master.zip(event.as_ref()), fail)? {
                let is_shown = !change.component.is_cancelled() && self.chooses(change.component, master);
                let moved = if is_shown { self.event(change.component, true, reader)? } else { None };
                if let Some(moved) = moved.as_ref().filter(|_| index == 0) {
                    // An instance that repeats its series' rule is still one instance.
                    match event {
                        Some(_) => coverage.add_first(moved),
                        None => coverage.add_orphan(moved, reader)?,
                    }
                }
                instances.push((change, moved));
            }
            if let Some(event) = event.filter(|_| is_chosen) {
                coverage.add_series(&event, &instances, reader)?;
            }
        }
        Ok(())
    }

    /// A changed instance has its series' properties where it lacks its own.
    fn chooses(&self, event: &Component, series: Option<&Component>) -> bool {
        self.only.tests(event, series).all(|holds| holds)
            && !self.without.tests(event, series).any(|holds| holds)
    }

    /// `None` if it cannot be read, and either does not matter or is skipped.
    fn event(
        &mut self,
        component: &Component,
        matters: bool,
        reader: &mut EventReader,
    ) -> Result<Option<Event>> {
        let event = reader.read(component, component.feed_zone).and_then(|event| {
            let unknown = [&event.recurrence.file_zone, &event.doubted]
                .into_iter()
                .flatten()
                .find(|zone| zone.doubt > 0);
            match (event.recurrence.start, unknown.zip(self.zone), component.find("DTSTART")) {
                (None, ..) => Err(error!(Invalid, "it has no DTSTART")),
                (_, Some((unknown, zone)), Some(line)) if Coverage::depends_on_zone(&event, zone) => {
                    Err(line.fault(unknown.refusal()))
                }
                _ => Ok(event),
            }
        });
        match event {
            Err(error) if matters => self.fail(reader.file, component, error).map(|()| None),
            event => Ok(event.ok()),
        }
    }

    #[cold]
    fn fail(&mut self, file: &File, event: &Component, error: Error) -> Result<()> {
        if error.code() == ErrorCode::SearchLimit {
            return Err(error);
        }
        let told = |error| placed(file.locate(event, error), Some(event));
        if !self.skips_invalid {
            let error = told(error);
            let has_hint = error.hint().is_some();
            return Err(if has_hint {
                error
            } else {
                error.with_hint("to leave such events out, add invalid: \"skip\"")
            });
        }
        self.skipped_count += 1;
        self.skipped.extend((self.skipped_count <= MOST_TOLD).then(|| told(error).message().to_owned()));
        Ok(())
    }
}

fn read_file(text: &str) -> Result<File<'_>> {
    let file = File::read(text, &["VEVENT"]).map_err(|error| placed(error, None))?;
    if strip_prefix(trim(text), "BEGIN:").is_none() {
        let error = error!(Syntax, "this is not an iCalendar file, which starts with BEGIN:VCALENDAR")
            .with_hint("pass the file's text, not its name or address");
        return Err(file.outside.first().map_or(error.clone(), |line| line.fault(error)));
    }
    Ok(file)
}
