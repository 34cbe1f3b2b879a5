//! Calendar documents into compiled calendars, with the names that `calendars` defines.

use std::cell::RefCell;

use super::dates::Dates;
use super::derived::{Operator, Per};
use super::ics;
use super::moves::{By, Mover};
use crate::Limits;
use crate::document::{Fields, Value};
use crate::error::{Error, Result, error, nearest};
use crate::points::Budget;
use crate::rrule::Recurrence;
use crate::text::{quoted, split, split_once, strip_prefix, trim};
use crate::time::civil::{Day, END_DAY, FIRST_DAY, WEEKDAY_NAMES, day_of, start_of};
use crate::time::dst::Policy;
use crate::time::{Kind, Zone, parse_day};

const BUILT_IN: [(&str, u8); 3] = [("all", 0x7f), ("weekdays", 0x1f), ("weekends", 0x60)];
const FORMS: [&str; 10] =
    ["dates", "weekdays", "rrule", "easter", "ics", "union", "intersection", "difference", "xor", "source"];
#[rustfmt::skip]
const KEYS: [&str; 17] = [
    "dates", "weekdays", "rrule", "easter", "ics", "union", "intersection", "difference", "xor", "source",
    "reschedule", "offset", "along", "nth", "per", "start", "end",
];

/// A compiled calendar, and how many levels deep its document goes, names and all.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub dates: Dates,
    pub height: usize,
}

/// The calendars that one `calendars` key names, and those of the documents around it.
pub(crate) struct Scope<'a> {
    pub limits: &'a Limits,
    outer: Option<&'a Scope<'a>>,
    /// In order of name.
    names: Vec<Name<'a>>,
    first_fault: RefCell<Option<Error>>,
}

struct Name<'a> {
    name: &'a str,
    document: &'a Value,
    state: RefCell<State>,
}

enum State {
    Unread,
    Reading,
    Read(Compiled),
}

impl<'a> Scope<'a> {
    pub(crate) fn root(limits: &'a Limits) -> Self {
        Self { limits, outer: None, names: Vec::new(), first_fault: RefCell::default() }
    }

    /// Reads a `calendars` key. Each name is compiled once, and every use shares its cached years.
    pub(crate) fn nested(&'a self, calendars: &'a Value, depth: usize) -> Result<Self> {
        let Value::Map(entries) = calendars else {
            return Err(calendars.expected("an object of named calendars"));
        };
        let named = crate::document::in_key_order(entries);
        let names = named
            .map(|(name, document)| Name { name, document, state: RefCell::new(State::Unread) })
            .collect();
        let scope = Self { limits: self.limits, outer: Some(self), names, first_fault: RefCell::default() };
        for (index, name) in scope.names.iter().enumerate() {
            if scope.names.get(index + 1).is_some_and(|next| next.name == name.name) {
                return Err(
                    error!(Invalid, "the calendar {} is named twice", quoted(name.name)).under_key(name.name)
                );
            }
            // One name may lead to another, but a fault belongs to the definition that holds it.
            scope.resolve(name, depth).map_err(|error| scope.first_fault.take().unwrap_or(error))?;
        }
        Ok(scope)
    }

    /// Reads a calendar that stands `depth` levels down in its document.
    pub(crate) fn calendar(&self, document: &Value, depth: usize) -> Result<Compiled> {
        self.limits.check_depth(depth + 1)?;
        let compiled = match document {
            Value::Text(name) => self.lookup(name, depth)?,
            Value::Calendar(calendar) => calendar.compiled().clone(),
            Value::Map(entries) => self.object(Fields::of_entries(entries, &KEYS)?, depth)?,
            Value::List(_) => {
                return Err(document
                    .expected("a calendar")
                    .with_hint("write a list of dates as {dates: […]}"));
            }
            _ => return Err(document.expected("a calendar")),
        };
        self.limits.check_depth(depth + compiled.height)?;
        Ok(compiled)
    }

    /// Reads `{skip, by}`, and how deep its calendar goes.
    pub(crate) fn reschedule(&self, document: &Value, depth: usize) -> Result<(Mover, usize)> {
        let fields = Fields::new(document, &["skip", "by"])?;
        let skip = fields.require("skip", |skip| self.calendar(skip, depth))?;
        Ok((Mover::new(skip.dates, fields.require("by", By::from_value)?), skip.height))
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    fn lookup(&self, name: &str, depth: usize) -> Result<Compiled> {
        for scope in self.scopes() {
            if let Ok(index) = scope.names.binary_search_by(|known| known.name.cmp(name)) {
                let compiled = scope.resolve(&scope.names[index], depth + 1)?;
                return Ok(Compiled { height: compiled.height + 1, ..compiled });
            }
        }
        match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(trim(name))) {
            Some((_, weekdays)) => Ok(Compiled { dates: Dates::weekdays(*weekdays), height: 1 }),
            None => Err(self.unknown(name)),
        }
    }

    fn resolve(&self, name: &Name, depth: usize) -> Result<Compiled> {
        let compiled = match name.state.replace(State::Reading) {
            State::Read(compiled) => compiled,
            State::Reading => {
                return Err(error!(
                    Invalid,
                    "the calendar {} is defined in terms of itself",
                    quoted(name.name)
                ));
            }
            State::Unread => {
                let compiled = self.calendar(name.document, depth).inspect_err(|error| {
                    self.first_fault.borrow_mut().get_or_insert_with(|| error.clone().under_key(name.name));
                })?;
                Compiled { dates: compiled.dates.cached(), ..compiled }
            }
        };
        name.state.replace(State::Read(compiled.clone()));
        Ok(compiled)
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let known = self.scopes().flat_map(|scope| &scope.names).map(|known| known.name);
        let hint = match nearest(name, known.chain(BUILT_IN.map(|(name, _)| name))) {
            Some(nearest) => format!("did you mean \"{nearest}\"?"),
            None if parse_day(name).is_ok() => "write a list of dates as {dates: […]}".to_owned(),
            None => "define it under \"calendars\"; a code calendar has to be supplied again after loading"
                .to_owned(),
        };
        error!(UnknownCalendar, "unknown calendar {}", quoted(name)).with_hint(hint)
    }

    fn object(&self, fields: Fields, depth: usize) -> Result<Compiled> {
        let form = fields.one_of(&FORMS)?.ok_or_else(|| {
            error!(Invalid, "the calendar does not say which dates it has")
                .with_hint(format!("give one of: {}", FORMS.join(", ")))
        })?;
        let (start, end) = (fields.read("start", read_day)?, fields.read("end", read_day)?);
        if start.zip(end).is_some_and(|(start, end)| start > end) {
            return Err(error!(Invalid, "the end comes before the start").under_key("end"));
        }
        if form != "source" {
            ["reschedule", "offset", "along", "nth", "per"]
                .iter()
                .try_for_each(|key| fields.only_with(key, "\"source\""))?;
        }
        let mut height = 0;
        let dates = match Operator::ALL.into_iter().find(|operator| operator.key() == form) {
            Some(operator) => fields.require(form, |members| {
                let members = members.items(|member| self.child(member, depth, &mut height))?;
                if members.is_empty() && matches!(operator, Operator::Intersection | Operator::Difference) {
                    return Err(error!(Invalid, "\"{form}\" needs at least one calendar"));
                }
                Ok(Dates::combined(operator, members))
            })?,
            None if form == "source" => self.derived(fields, depth, &mut height)?,
            None => fields.require(form, |value| self.basic(form, value, start))?,
        };
        Ok(Compiled {
            dates: dates.bounded(start.unwrap_or(FIRST_DAY), end.map_or(END_DAY, |end| end + 1)),
            height: height + 1,
        })
    }

    fn child(&self, document: &Value, depth: usize, height: &mut usize) -> Result<Dates> {
        let child = self.calendar(document, depth + 1)?;
        *height = child.height.max(*height);
        Ok(child.dates)
    }

    fn basic(&self, form: &str, value: &Value, start: Option<Day>) -> Result<Dates> {
        Ok(match form {
            "dates" => Dates::listed(value.items(read_day_span)?),
            "weekdays" => {
                Dates::weekdays(value.items(read_weekday)?.iter().fold(0, |all, weekday| all | 1 << weekday))
            }
            "easter" => Dates::easter(value.integer(-366..=366)? as i32),
            "ics" => ics::read(value.text()?, self.limits)?,
            _ => {
                let recurrence = Recurrence::parse(value.text()?, self.limits)?;
                if start.is_none() {
                    recurrence.check_needs_no_start()?;
                }
                let (zone, mut budget) =
                    (recurrence.zone().unwrap_or(Zone::UTC), Budget::new(self.limits.steps));
                Dates::of_walls(
                    recurrence
                        .compile(start.map(start_of), zone, Policy::SHIFT_FIRST, &mut budget)?
                        .into_walls(zone),
                )
            }
        })
    }

    fn derived(&self, fields: Fields, depth: usize, height: &mut usize) -> Result<Dates> {
        const MOST: i64 = (END_DAY - FIRST_DAY) as i64;
        let source = fields.require("source", |source| self.child(source, depth, height))?;
        let change = fields
            .one_of(&["reschedule", "offset", "nth"])
            .map_err(|error| error.with_hint("nest them: one calendar can be the source of another"))?;
        for (key, partner) in
            [("along", "offset"), ("per", "nth")].into_iter().filter(|(_, partner)| change != Some(partner))
        {
            fields.only_with(key, &format!("\"{partner}\""))?;
        }
        Ok(match change {
            None => source,
            Some("offset") => {
                let along = fields.read("along", |along| self.child(along, depth, height))?;
                source.offset(
                    fields.require("offset", |nth| nth.integer(-MOST..=MOST))?,
                    along.unwrap_or_else(|| Dates::weekdays(0x7f)),
                )
            }
            Some("nth") => source.nth_per(fields.require("nth", read_nth)?, fields.require("per", read_per)?),
            Some(key) => {
                let (mover, skip_height) =
                    fields.require(key, |reschedule| self.reschedule(reschedule, depth + 1))?;
                *height = skip_height.max(*height);
                mover.landings(source)
            }
        })
    }
}

fn read_day(value: &Value) -> Result<Day> {
    match value {
        Value::Text(text) => parse_day(text),
        Value::Time(time) if time.kind == Kind::Date => Ok(day_of(time.storable()?.millis)),
        _ => Err(value
            .expected("a date such as \"2027-01-04\"")
            .with_hint("a calendar has dates, with no time or zone")),
    }
}

/// A date or an inclusive range, as a half-open span of days.
fn read_day_span(value: &Value) -> Result<(i64, i64)> {
    let (first, last) = match value {
        // Two slashes are a date in some other spelling, not a range.
        Value::Text(text) if split(text, b'/').count() == 2 => {
            let (first, last) = split_once(text, b'/').unwrap_or_default();
            let day = |part| parse_day(part).map_err(|error| error.at(text, part));
            (day(first)?, day(last)?)
        }
        _ => read_day(value).map(|day| (day, day))?,
    };
    if first > last {
        return Err(error!(Invalid, "the range of dates ends before it starts"));
    }
    Ok((first.into(), i64::from(last) + 1))
}

/// Two letters or more of a weekday's name.
pub(crate) fn read_weekday(value: &Value) -> Result<usize> {
    let Value::Text(text) = value else {
        return Err(value
            .expected("a weekday's name, such as \"mon\"")
            .with_hint("systems disagree on the numbers"));
    };
    let word = trim(text);
    WEEKDAY_NAMES.iter().position(|name| word.len() >= 2 && strip_prefix(name, word).is_some()).ok_or_else(
        || {
            error!(Invalid, "{} is not a weekday", quoted(word))
                .suggesting(word, &["mon", "tue", "wed", "thu", "fri", "sat", "sun"])
        },
    )
}

fn read_nth(value: &Value) -> Result<i64> {
    match value.integer(-366..=366)? {
        0 => Err(error!(OutOfRange, "there is no 0th date").with_hint("the first is 1 and the last is -1")),
        nth => Ok(nth),
    }
}

fn read_per(value: &Value) -> Result<Per> {
    Ok([Per::Week, Per::Months(1), Per::Months(3), Per::Months(12)]
        [value.choice("a period", &["week", "month", "quarter", "year"])?])
}
